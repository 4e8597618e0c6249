//! How JSON is spelled, which its tree does not keep. It only ever explains a failure.

use std::collections::HashMap;

use super::Json;

impl Json<'_> {
    /// The names, strings and numbers of text that parses, in order and as they are written.
    pub fn literals_in(text: &str) -> impl Iterator<Item = &str> {
        let mut end = 0;
        tokens(text).filter_map(move |token| {
            let start = end - usize::from(text[..end].ends_with('-'));
            end += token.len();
            token.starts_with(|c: char| c == '"' || c.is_ascii_digit()).then(|| &text[start..end])
        })
    }

    /// Whether text that parses has white space outside its strings.
    pub fn has_spaces(text: &str) -> bool {
        tokens(text).any(|token| token.trim_ascii().is_empty())
    }
}

/// With each character outside printable ASCII escaped, as Python's `json.dumps` does by default.
pub fn with_ascii_escapes(canonical: &str) -> String {
    let mut text = String::with_capacity(canonical.len());
    for unit in canonical.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => text.push(byte.into()),
            _ => text.push_str(&format!("\\u{unit:04x}")),
        }
    }
    text
}

/// With each large integer spelled as in `source`, and not as its double.
pub fn with_digits_of(source: &str, canonical: &str) -> String {
    let is_large = |token: &&str| token.len() > 15 && token.bytes().all(|b| b.is_ascii_digit());
    let as_double =
        |digits: &str| Some(ryu_js::Buffer::new().format::<f64>(digits.parse().ok()?).to_owned());
    let spellings: HashMap<String, &str> = tokens(source)
        .filter(is_large)
        .filter_map(|digits| Some((as_double(digits)?, digits)))
        .collect();
    tokens(canonical).map(|token| spellings.get(token).copied().unwrap_or(token)).collect()
}

/// Whole strings, whole numbers without their sign, and every other character by itself.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut escaped = false;
        let length = match text.chars().next()? {
            '"' => text[1..]
                .find(|c| {
                    let closes = c == '"' && !escaped;
                    escaped = c == '\\' && !escaped;
                    closes
                })
                .map(|at| at + 2),
            '0'..='9' => text.find(|c| !matches!(c, '0'..='9' | '.' | 'e' | 'E' | '+' | '-')),
            other => Some(other.len_utf8()),
        };
        let token;
        (token, text) = text.split_at(length.unwrap_or(text.len()));
        Some(token)
    })
}
