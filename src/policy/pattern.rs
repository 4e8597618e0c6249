//! A policy's pattern for paths.

use serde::Deserialize;

use crate::glob::Glob;

/// A [`Glob`] that also holds for everything in a folder that it matches.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Glob);

impl Pattern {
    pub fn holds_for(&self, path: &str) -> bool {
        self.0.holds_for(path)
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    /// A spelling that would match nothing is refused, since it would switch its rule off.
    fn try_from(text: String) -> Result<Self, String> {
        let from_the_top = text.strip_prefix("./").or(text.strip_prefix('/')).unwrap_or(&text);
        let mut names = from_the_top.trim_end_matches('/').split('/');
        let fault = if text.contains('\\') {
            "has a backslash: write `/` between folders, and `[*]` for a star itself".to_owned()
        } else if text.starts_with('!') {
            "starts with `!`, but no pattern makes an exception to another".to_owned()
        } else if text.trim() != text {
            "starts or ends with white space".to_owned()
        } else if names.any(|name| matches!(name, "" | "." | "..")) {
            "matches no path in a repository: `**` stands for all of them".to_owned()
        } else {
            match text.parse() {
                Ok(glob) => return Ok(Self(glob)),
                Err(error) => format!("is malformed: {error}"),
            }
        };
        // A long pattern would push its fault out of the message.
        let start = &text[..text.floor_char_boundary(80)];
        let cut = if start.len() < text.len() { "..." } else { "" };
        Err(format!("the pattern `{start}{cut}` {fault}"))
    }
}
