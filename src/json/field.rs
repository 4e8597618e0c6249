//! Typed reading of a tree, with errors that name the member at fault.

use super::{Json, Text, stringify};

/// A member that is absent, or is not what the format requires.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path} must be {expected}")]
pub struct ShapeError {
    pub path: String,
    pub expected: &'static str,
    pub found: String,
}

/// A place in a tree, which may be empty. An error searches the tree for its path, so where none is
/// wanted, use an `as_` method.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    root: &'a Json<'a>,
    /// The value itself or, when it is absent, the nearest value above it.
    reached: &'a Json<'a>,
    absent: Option<&'a str>,
}

/// The largest whole number that a double holds without a neighbour rounding to it.
pub(super) const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

impl<'a> Field<'a> {
    pub fn root(json: &'a Json<'a>) -> Self {
        Self { root: json, reached: json, absent: None }
    }

    pub fn get(self, name: &'a str) -> Self {
        match self.value().map(|value| value.get(name)) {
            Some(Some(member)) => self.at(member),
            Some(None) => Self { absent: Some(name), ..self },
            None => self,
        }
    }

    fn at(self, reached: &'a Json<'a>) -> Self {
        Self { reached, ..self }
    }

    pub fn value(self) -> Option<&'a Json<'a>> {
        self.absent.is_none().then_some(self.reached)
    }

    /// The value, with an absent one read as null.
    pub fn or_null(self) -> &'a Json<'a> {
        self.value().unwrap_or(&Json::Null)
    }

    /// The field, unless it is absent or null.
    pub fn present(self) -> Option<Self> {
        (!matches!(self.or_null(), Json::Null)).then_some(self)
    }

    /// Reads the field unless it is absent or null.
    pub fn optional<T>(
        self,
        read: impl FnOnce(Self) -> Result<T, ShapeError>,
    ) -> Result<Option<T>, ShapeError> {
        self.present().map(read).transpose()
    }

    /// Reads the field with `read`, which refuses whatever is not `expected`.
    pub fn read<T>(
        self,
        expected: &'static str,
        read: impl FnOnce(&'a Json<'a>) -> Option<T>,
    ) -> Result<T, ShapeError> {
        self.value().and_then(read).ok_or_else(|| self.wrong(expected))
    }

    /// Reads a string with `parse`, which refuses whatever is not `expected`.
    pub fn parse<T>(
        self,
        expected: &'static str,
        parse: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, ShapeError> {
        self.read(expected, |json| parse(json.as_str()?))
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.value()?.as_str()
    }

    pub fn str(self) -> Result<&'a str, ShapeError> {
        self.parse("a string", Some)
    }

    pub fn non_empty_str(self) -> Result<&'a str, ShapeError> {
        self.parse("a string that is not empty", |text| (!text.is_empty()).then_some(text))
    }

    /// Any string, even one with a lone surrogate.
    pub fn text(self) -> Result<&'a Text<'a>, ShapeError> {
        self.read("a string", |json| if let Json::String(text) = json { Some(text) } else { None })
    }

    pub fn bool(self) -> Result<bool, ShapeError> {
        self.read("true or false", |json| if let Json::Bool(b) = json { Some(*b) } else { None })
    }

    pub fn number(self) -> Result<f64, ShapeError> {
        self.read("a number", |json| match json {
            Json::Number(n) | Json::Rounded(n) => Some(*n),
            _ => None,
        })
    }

    pub fn whole_number(self) -> Result<u64, ShapeError> {
        self.as_whole_number().ok_or_else(|| self.wrong("a whole number"))
    }

    pub fn as_whole_number(self) -> Option<u64> {
        match *self.value()? {
            Json::Number(n @ 0.0..=MAX_SAFE_INTEGER) if n.fract() == 0.0 => Some(n as u64),
            _ => None,
        }
    }

    pub fn as_time(self) -> Option<jiff::Timestamp> {
        parse_time(self.as_str()?)
    }

    pub fn time(self) -> Result<jiff::Timestamp, ShapeError> {
        self.parse("an RFC 3339 time, such as 2026-01-31T09:00:00Z", parse_time)
    }

    pub fn object(self) -> Result<&'a Json<'a>, ShapeError> {
        self.read("an object", |json| matches!(json, Json::Object(_)).then_some(json))
    }

    pub fn array(self) -> Result<&'a Json<'a>, ShapeError> {
        self.read("an array", |json| matches!(json, Json::Array(_)).then_some(json))
    }

    /// Reads every item of an array.
    pub fn each<T>(
        self,
        read: impl FnMut(Self) -> Result<T, ShapeError>,
    ) -> Result<Vec<T>, ShapeError> {
        self.array()?;
        self.children().map(read).collect()
    }

    /// The items of an array, or the values of an object.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let json = self.or_null();
        let values = json.members().iter().map(|(_, value)| value);
        json.items().iter().chain(values).map(move |child| self.at(child))
    }

    /// The error for a field that is not `expected`.
    pub fn wrong(self, expected: &'static str) -> ShapeError {
        let mut path = path_to(self.root, self.reached).unwrap_or_default();
        path.extend(self.absent.map(|name| format!(".{name}")));
        let path = match path.strip_prefix('.').unwrap_or(&path) {
            "" => "the top level".to_owned(),
            path => format!("`{path}`"),
        };
        ShapeError { path, expected, found: self.value().map_or("nothing".to_owned(), stringify) }
    }
}

/// `Timestamp` ends a day short of `9999-12-31T23:59:59Z`, the usual way to write "never".
fn parse_time(text: &str) -> Option<jiff::Timestamp> {
    text.parse().ok().or_else(|| {
        let pieces = jiff::fmt::temporal::Pieces::parse(text).ok()?;
        (pieces.date().year() == 9999 && pieces.offset().is_some()).then_some(jiff::Timestamp::MAX)
    })
}

fn path_to(from: &Json, target: &Json) -> Option<String> {
    if std::ptr::eq(from, target) {
        return Some(String::new());
    }
    let in_item = |(index, item)| Some(format!("[{index}]{}", path_to(item, target)?));
    let in_member =
        |(name, value): &(Text, Json)| Some(format!(".{name}{}", path_to(value, target)?));
    let mut items = from.items().iter().enumerate();
    items.find_map(in_item).or_else(|| from.members().iter().find_map(in_member))
}
