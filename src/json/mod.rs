//! JSON as JavaScript reads and writes it. Hashes and displayed values come from this one tree.

mod field;
mod parse;
mod respell;
mod rounded;
mod split;
#[cfg(test)]
mod tests;
mod text;
mod write;

pub use field::{Field, ShapeError};
pub use parse::{ParseError, parse, parse_for_recognition};
pub use respell::{python_float, python_number, with_ascii_escapes, with_digits_of};
pub use split::{Piece, Position, SplitError, Splitter};
pub use text::Text;
pub use write::{
    LoneSurrogate, canonical, canonical_without, canonical_without_nulls, is_array_index, stable,
    stable_digest, stringify,
};

/// A JSON value that borrows its strings from the source text where it can.
#[derive(Clone, Debug)]
pub enum Json<'a> {
    Null,
    Bool(bool),
    /// Always finite.
    Number(f64),
    /// A number whose double does not keep all the digits that the text gave it.
    Rounded(f64),
    String(Text<'a>),
    Array(Box<[Json<'a>]>),
    /// Members in file order, no two with the same name.
    Object(Box<[Member<'a>]>),
}

pub type Member<'a> = (Text<'a>, Json<'a>);

impl<'a> Json<'a> {
    pub fn object(members: impl IntoIterator<Item = (&'a str, Json<'a>)>) -> Self {
        Self::Object(members.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    pub fn array<T: Into<Json<'a>>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }

    /// The members of an object; nothing for any other value.
    pub fn members(&self) -> &[Member<'a>] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    /// The items of an array; nothing for any other value.
    pub fn items(&self) -> &[Json<'a>] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    pub fn get(&self, name: &str) -> Option<&Json<'a>> {
        self.members().iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => text.as_str(),
            _ => None,
        }
    }

    /// A copy of an object with more members at its end. They must be new to it.
    pub fn with(&self, more: impl IntoIterator<Item = (&'a str, Json<'a>)>) -> Self {
        let more = more.into_iter().map(|(name, value)| (name.into(), value));
        Self::Object(self.members().iter().cloned().chain(more).collect())
    }

    /// A copy of an object without the named members.
    pub fn without(&self, names: &[&str]) -> Self {
        Self::Object(self.other_members(names).cloned().collect())
    }

    /// The members of an object apart from the named ones.
    pub fn other_members(&self, names: &[&str]) -> impl Iterator<Item = &Member<'a>> {
        self.members().iter().filter(|(key, _)| !names.iter().any(|name| key == name))
    }

    /// Whether an object at any depth has a member of this name.
    pub fn holds_member(&self, name: &str) -> bool {
        self.items().iter().any(|item| item.holds_member(name))
            || self.members().iter().any(|(key, value)| *key == name || value.holds_member(name))
    }

    /// A string without its quotes, and any other value as JSON.
    pub fn plain(&self) -> String {
        match self {
            Self::String(text) => text.to_string(),
            other => stringify(other),
        }
    }
}

/// Equal in meaning: the order of an object's members does not count.
impl PartialEq for Json<'_> {
    fn eq(&self, other: &Self) -> bool {
        stable(self) == stable(other)
    }
}

impl From<bool> for Json<'_> {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<u64> for Json<'_> {
    fn from(value: u64) -> Self {
        Self::Number(value as f64)
    }
}

impl<'a, T: Into<Text<'a>>> From<T> for Json<'a> {
    fn from(text: T) -> Self {
        Self::String(text.into())
    }
}
