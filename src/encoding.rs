//! Bytes as text: the hex and base64 of keys, signatures and payloads, and the names of files.

use base64::Engine as _;
use base64::engine::general_purpose::{
    STANDARD, STANDARD_PAD_INDIFFERENT, URL_SAFE_NO_PAD, URL_SAFE_PAD_INDIFFERENT,
};

/// Hex of exactly `N` bytes, in either letter case.
pub fn hex_array<const N: usize>(text: &str) -> Option<[u8; N]> {
    faster_hex::hex_decode_array(text.as_bytes()).ok()
}

/// Unpadded base64url of exactly `N` bytes. It is strict, so each value has one spelling.
pub fn base64url_array<const N: usize>(text: &str) -> Option<[u8; N]> {
    URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok()
}

/// Either alphabet, padded or not, as DSSE and protobuf JSON allow.
pub fn any_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT.decode(text).or_else(|_| URL_SAFE_PAD_INDIFFERENT.decode(text)).ok()
}

pub fn to_base64(bytes: impl AsRef<[u8]>) -> String {
    STANDARD.encode(bytes)
}

pub fn to_base64url(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

/// A name as text. A byte that is not UTF-8 is U+FFFD and its hex digits. A real U+FFFD is spelled
/// out as its bytes too, so that no two names look alike.
pub fn shown(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        text.push_str(&chunk.valid().replace('\u{fffd}', "\u{fffd}EF\u{fffd}BF\u{fffd}BD"));
        text.extend(chunk.invalid().iter().map(|byte| format!("\u{fffd}{byte:02X}")));
    }
    text
}
