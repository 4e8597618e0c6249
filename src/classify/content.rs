//! What one file is. Its content decides; a JSON name only obliges it to parse.

use super::artifact::Wrapper;
use super::foreign;
use crate::file::parse_utf8;
use crate::input::{Entry, Folder, Opened, Pieces};
use crate::json::{self, Json, Piece, Position};
use crate::limits;
use crate::shape::{family_of, names_a_receipt, receipt_inside};
use crate::verdict::{Code, Family, Finding};
use crate::work::names::has_extension;
use crate::work::pack;

/// An [`Entry`] here gives the file's content unpacked.
pub enum Content {
    Archive(Folder),
    /// One work, evidence or trade receipt.
    Receipt(Family, Entry),
    /// It holds a tool-call receipt, so all of it must be a log.
    Log(Entry, Option<Box<Wrapper>>),
    Ledger(Entry),
    Empty,
    Other,
}

pub const MOVE_IT_AWAY: &str =
    "If it should hold receipts, get it again. If not, move it away or use `verify --exclude`.";

pub fn has_json_name(name: &str) -> bool {
    has_extension(name.strip_suffix(".gz").unwrap_or(name), &["json", "jsonl", "ndjson"])
}

pub fn of(entry: &Entry) -> Result<Content, Finding> {
    let json_name = has_json_name(entry.name());
    if entry.obstacle().is_some_and(|obstacle| !obstacle.may_hide_content) && !json_name {
        return Ok(Content::Other);
    }
    let file = match entry.open()? {
        Opened::Archive(folder) => return Ok(Content::Archive(folder)),
        Opened::Plain(file) => file,
    };
    let start = ascii_of(&file.start);
    let must_parse = json_name || resembles_receipts(&start);
    let may_hold_more = !must_parse && file.is_longer_than_start();
    let mut content = match start.trim_ascii_start() {
        [first, ..] if !must_parse && !b"{[".contains(first) => Ok(Content::Other),
        _ => of_values(file.entry.clone(), file.into_pieces(), must_parse),
    };
    if may_hold_more && matches!(content, Ok(Content::Other)) {
        content = past_the_start(entry, &start);
    }
    if json_name || !matches!(content, Ok(Content::Other | Content::Empty)) {
        entry.identify_input();
    }
    content
}

/// Searches a file that starts as something else for a zip, or a line that is a receipt.
fn past_the_start(entry: &Entry, start: &[u8]) -> Result<Content, Finding> {
    let Opened::Plain(file) = entry.open()? else { return Ok(Content::Other) };
    let is_utf16 = matches!(file.start[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    let mut is_plain_text = (is_utf16 || !file.start.contains(&0)) && !is_markup(start);
    let unpacked = file.entry.clone();
    let has_receipt = file.search(|stretch| {
        let text = if is_plain_text { ascii_of(stretch) } else { return false };
        is_plain_text = !lines(&text).any(is_code_fence);
        // The first line may have lost its beginning.
        is_plain_text && lines(&text).skip(1).any(is_receipt_line)
    })?;
    if !has_receipt {
        return Ok(Content::Other);
    }
    let (pieces, _) = unpacked.pieces()?;
    of_values(unpacked, pieces, true)
}

/// Enough to find JSON's marks, in UTF-8 or UTF-16 and behind any byte-order mark.
fn ascii_of(start: &[u8]) -> Vec<u8> {
    let is_text = start.iter().take(256).filter(|byte| (1..9).contains(*byte)).count() < 16;
    start.iter().copied().filter(|byte| is_text && (1..128).contains(byte)).collect()
}

/// Whether text is receipts that are damaged or framed, rather than prose or a page that quotes one.
fn resembles_receipts(start: &[u8]) -> bool {
    let is_json = |line: &&[u8]| {
        memchr::memmem::find(line, b"\":").is_some()
            || line.iter().all(|byte| b"{}[],".contains(byte))
    };
    !is_markup(start)
        && names_a_receipt(start)
        && !lines(start).any(is_code_fence)
        && (2 * lines(start).filter(is_json).count() >= lines(start).count()
            || lines(start).any(is_receipt_line))
}

fn is_markup(start: &[u8]) -> bool {
    matches!(start.trim_ascii_start(), [b'<', b'!' | b'?' | b'a'..=b'z', ..])
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}

fn is_code_fence(line: &[u8]) -> bool {
    line.starts_with(b"```")
}

fn is_receipt_line(line: &[u8]) -> bool {
    line.starts_with(b"{") && names_a_receipt(line)
}

/// Reads until it knows what the file is.
fn of_values(entry: Entry, mut pieces: Pieces, must_parse: bool) -> Result<Content, Finding> {
    let (mut fault, mut bytes_read) = (None, 0);
    while let Some(piece) = pieces.next() {
        let Piece { at, bytes } = match piece.map_err(Finding::from) {
            Ok(piece) => piece,
            Err(broken) if broken.code == Code::NotJson && !must_parse => break,
            Err(broken) => return Err(fault.unwrap_or(broken)),
        };
        let is_first = bytes_read == 0 && matches!(at, Position::Line(_));
        let strict = parse_utf8(&bytes);
        let lenient = strict.is_err().then(|| json::parse_for_recognition(&bytes)).flatten();
        let json = strict.as_ref().ok().or(lenient.as_ref());
        json.map(foreign::refuse).transpose()?;
        match (json.and_then(family_of), strict) {
            (Some(Family::ToolCall), _) => return Ok(Content::Log(entry, None)),
            (Some(Family::Ledger), _) => return Ok(Content::Ledger(entry)),
            (None, Ok(json)) if pack::is_manifest(&json) => {
                let message = "an audit pack's manifest, without its pack's receipt.json";
                return Err(Finding::new(Code::ReceiptMissing, message)
                    .next("Ask the issuer for the whole pack, with its files' own names."));
            }
            (Some(family), _) if is_first && pieces.next().transpose()?.is_none() => {
                return Ok(Content::Receipt(family, entry));
            }
            (Some(family), _) => return Err(fault.unwrap_or(not_alone(family).at(at))),
            (None, Ok(json)) => match wrapper_of(&json) {
                Ok(None) => {}
                Ok(wrapper) if is_first && pieces.next().transpose()?.is_none() => {
                    return Ok(Content::Log(entry, wrapper.map(Box::new)));
                }
                Ok(Some(_)) => return Err(not_alone("object that holds a").at(at)),
                Err(finding) => return Err(finding.at(at)),
            },
            (None, Err(finding)) if must_parse || names_a_receipt(&bytes) => {
                let advice = if finding.code.is_failure() { MOVE_IT_AWAY } else { finding.next };
                fault.get_or_insert(finding.at(at).next(advice));
            }
            // Many a plain log starts with a bracket.
            (None, Err(_)) if bytes_read == 0 => return Ok(Content::Other),
            (None, Err(_)) => {}
        }
        // Each piece counts for more than its bytes, so that tiny ones cannot drag this out.
        bytes_read += bytes.len() + 16;
        if bytes_read > limits::DOCUMENT_BYTES {
            let message =
                format!("no receipt within the limit of {} MiB", limits::DOCUMENT_BYTES >> 20);
            return Err(fault.unwrap_or(Finding::new(Code::PastLimit, message).next(MOVE_IT_AWAY)));
        }
    }
    fault.map_or(Ok(if pieces.is_blank() { Content::Empty } else { Content::Other }), Err)
}

/// For JSON that is no receipt itself. An error if it holds one anywhere but in a top-level array.
fn wrapper_of(json: &Json) -> Result<Option<Wrapper>, Finding> {
    json.members().iter().flat_map(|(_, value)| value.items()).try_for_each(foreign::refuse)?;
    let holds_calls =
        |value: &Json| value.items().iter().any(|item| family_of(item) == Some(Family::ToolCall));
    let (arrays, others): (Vec<_>, Vec<_>) =
        json.members().iter().partition(|(_, value)| holds_calls(value));
    let inside = match arrays.is_empty() {
        true => receipt_inside(json),
        false => receipt_inside(&Json::Object(others.iter().copied().cloned().collect())),
    };
    if let Some(way) = inside {
        let message = format!("it holds a receipt at `{way}`, where none is verified");
        return Err(Finding::new(Code::UnknownShape, message).next(
            "Save such receipts by themselves, as `jq -c` can, and leave this file out with `verify --exclude`.",
        ));
    }
    let names =
        |members: Vec<&json::Member>| members.iter().map(|(name, _)| name.to_string()).collect();
    Ok((!arrays.is_empty()).then(|| Wrapper { arrays: names(arrays), others: names(others) }))
}

fn not_alone(what: impl std::fmt::Display) -> Finding {
    Finding::new(
        Code::UnknownShape,
        format_args!("each {what} receipt must be the only JSON value in its file"),
    )
    .next("Save each as a file of its own, with nothing around it.")
}
