//! How JSON is spelled, which its tree does not keep, and how Python spells it.

use std::collections::HashMap;

use super::{Json, LoneSurrogate, canonical, stringify};
use crate::digest::Digest;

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

    /// The hash of its RFC 8785 bytes, and that of Python's `json.dumps` with sorted keys and no
    /// spaces, if that may be another. `source` is the text that it was parsed from.
    pub fn hashes(&self, source: &str) -> Result<(Digest, Option<Digest>), LoneSurrogate> {
        let canonical = canonical(self)?;
        let is_plain = |literal: &str| {
            literal.starts_with('"') || literal.len() <= 15 && !is_python_float(literal)
        };
        let is_same =
            canonical.bytes().all(|byte| byte < 0x7f) && Self::literals_in(source).all(is_plain);
        let python = (!is_same).then(|| python_dumps(self, &mut Self::literals_in(source)));
        Ok((Digest::of(canonical), python.map(Digest::of)))
    }
}

/// `literals` are those of the value's own text, since the tree does not tell `1.0` from `1`.
fn python_dumps<'a>(json: &Json, literals: &mut impl Iterator<Item = &'a str>) -> String {
    match json {
        Json::Null | Json::Bool(_) => stringify(json),
        Json::Number(number) | Json::Rounded(number) => {
            python_number(*number, literals.next().unwrap_or_default())
        }
        Json::String(_) => {
            literals.next();
            with_ascii_escapes(&stringify(json))
        }
        Json::Array(items) => {
            let items = Vec::from_iter(items.iter().map(|item| python_dumps(item, literals)));
            format!("[{}]", items.join(","))
        }
        Json::Object(members) => {
            let mut members = Vec::from_iter(members.iter().map(|(name, value)| {
                let quoted = python_dumps(&Json::String(name.into()), literals);
                (name.to_string(), format!("{quoted}:{}", python_dumps(value, literals)))
            }));
            // Like Rust, Python sorts by code point.
            members.sort();
            format!("{{{}}}", Vec::from_iter(members.into_iter().map(|(_, text)| text)).join(","))
        }
    }
}

fn is_python_float(literal: &str) -> bool {
    literal.contains(['.', 'e', 'E'])
}

/// What Python writes for the number that it read from `literal`. An integer keeps every digit.
pub fn python_number(number: f64, literal: &str) -> String {
    match literal {
        "-0" => "0".to_owned(),
        _ if is_python_float(literal) => python_float(number),
        _ => literal.to_owned(),
    }
}

/// Python's `repr`, which changes notation where Rust does, but signs and pads the exponent.
pub fn python_float(number: f64) -> String {
    let text = format!("{number:?}");
    match text.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) => format!("{digits}e{power:+03}"),
        _ => text,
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
