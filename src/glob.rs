//! Patterns for paths and tool names.

use std::fmt;
use std::str::FromStr;

use globset::{GlobBuilder, GlobSet};

use crate::limits;

/// A pattern. `*` stays within a path segment, `**` crosses them, both match dot files, and a
/// pattern with no `/` matches at any depth.
#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    matcher: GlobSet,
    /// For what lies in a folder that matches. To try each folder of a path would be quadratic.
    inside: GlobSet,
}

/// Why a text is no [`Glob`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct GlobError(String);

impl Glob {
    /// Whether it matches the whole path, or is that very path.
    pub fn matches(&self, path: &str) -> bool {
        self.text == path || self.matcher.is_match(path)
    }

    /// Whether it matches the path, or a folder above it.
    pub(crate) fn holds_for(&self, path: &str) -> bool {
        let in_that_very_folder =
            path.strip_prefix(&self.text).is_some_and(|rest| rest.starts_with('/'));
        self.matches(path) || in_that_very_folder || self.inside.is_match(path)
    }
}

impl FromStr for Glob {
    type Err = GlobError;

    fn from_str(text: &str) -> Result<Self, GlobError> {
        if text.len() > limits::PATTERN_BYTES {
            return Err(GlobError(format!("it is longer than {} bytes", limits::PATTERN_BYTES)));
        }
        let pattern = text.trim_end_matches('/');
        let pattern = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
            Some(from_the_top) => from_the_top.to_owned(),
            None if pattern.contains('/') => pattern.to_owned(),
            None => format!("**/{pattern}"),
        };
        let refuse = |error: globset::Error| GlobError(error.kind().to_string());
        // Unlike a single matcher, a set reports a pattern that is too large instead of panicking.
        let compile =
            |pattern: &str| glob(pattern).and_then(|one| GlobSet::new([one])).map_err(refuse);
        let (matcher, inside) = (compile(&pattern)?, compile(&format!("{pattern}/**"))?);
        Ok(Self { text: text.to_owned(), matcher, inside })
    }
}

fn glob(pattern: &str) -> Result<globset::Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build()
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Patterns as minimatch reads them with `dot`: the whole path must match.
pub(crate) struct WholePaths {
    texts: Vec<String>,
    /// Nothing if they are too large to compile.
    matcher: Option<GlobSet>,
}

impl WholePaths {
    /// A text that is no pattern stands for itself.
    pub fn new(texts: &[&str]) -> Self {
        let lengths = || texts.iter().map(|text| text.len());
        let is_small = lengths().all(|length| length <= limits::PATTERN_BYTES)
            && lengths().sum::<usize>() + texts.len() <= limits::CONTRACT_PATTERN_BYTES;
        let globs = texts
            .iter()
            .filter_map(|text| glob(text).or_else(|_| glob(&globset::escape(text))).ok());
        Self {
            texts: texts.iter().map(|text| text.to_string()).collect(),
            matcher: is_small.then(|| GlobSet::new(globs).ok()).flatten(),
        }
    }

    pub fn is_made_of(&self, texts: &[&str]) -> bool {
        self.texts == texts
    }

    /// True also if that cannot be worked out.
    pub fn may_match(&self, path: &str) -> bool {
        self.matcher.as_ref().is_none_or(|matcher| matcher.is_match(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_pattern_holds_for_a_path_if_it_matches_that_or_a_folder_above(
            text in r"(a|b|/|/|\*|\*\*|\?|\[!a\]|\{a,b/\*\*\}|\.){1,5}",
            paths in proptest::collection::vec(r"/?\.?[ab\n]{1,2}(//?\.?[ab\n]{1,2}){0,3}/?", 30),
        ) {
            let glob: Glob = text.parse().unwrap();
            for path in paths {
                let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
                let expected = glob.matches(&path) || folders.any(|folder| glob.matches(folder));
                proptest::prop_assert_eq!(glob.holds_for(&path), expected, "{:?}", path);
            }
        }
    }
}
