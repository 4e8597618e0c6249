//! How a flag's text becomes a typed value, and how a report repeats it.

use std::ffi::OsStr;
use std::path::PathBuf;

use crate::digest::Digest;
use crate::file::File;
use crate::glob::Glob;
use crate::input::Input;
use crate::key::looks_like_a_key;
use crate::policy::Policy;
use crate::trade::Address;
use crate::verdict::{Code, Finding};

/// One use of a flag.
pub enum Given<'a> {
    Text(&'a OsStr),
    File(File),
}

impl Given<'_> {
    fn into_value<T: Value>(self, flag: &str) -> Result<T, Finding> {
        match self {
            Self::Text(text) => T::read(flag, text),
            Self::File(file) => T::of_file(flag, file),
        }
    }
}

pub trait Value {
    fn read(flag: &str, text: &OsStr) -> Result<Self, Finding>
    where
        Self: Sized;

    fn of_file(flag: &str, _: File) -> Result<Self, Finding>
    where
        Self: Sized,
    {
        Err(Finding::new(Code::Usage, format_args!("{flag} takes no file")))
    }

    fn shown(&self) -> String;

    fn files(&self) -> Vec<&File> {
        Vec::new()
    }
}

/// A member of [`super::Options`]: an `Option` for a flag that is given once, or a `Vec`.
pub trait Slot {
    const REPEATS: bool;

    fn set(&mut self, flag: &str, given: Given) -> Result<(), Finding>;

    fn values(&self) -> Vec<&dyn Value>;
}

impl<T: Value> Slot for Option<T> {
    const REPEATS: bool = false;

    fn set(&mut self, flag: &str, given: Given) -> Result<(), Finding> {
        given.into_value(flag).map(|value| *self = Some(value))
    }

    fn values(&self) -> Vec<&dyn Value> {
        self.iter().map(|value| value as _).collect()
    }
}

impl<T: Value> Slot for Vec<T> {
    const REPEATS: bool = true;

    fn set(&mut self, flag: &str, given: Given) -> Result<(), Finding> {
        given.into_value(flag).map(|value| self.push(value))
    }

    fn values(&self) -> Vec<&dyn Value> {
        self.iter().map(|value| value as _).collect()
    }
}

/// Reads the text, trimmed, with `parse`, which refuses whatever is not `expected`.
pub fn parsed<T>(
    flag: &str,
    text: &OsStr,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<T, Finding> {
    let text = text.to_string_lossy();
    let given = Some(text.trim()).filter(|text| !text.is_empty());
    given.and_then(parse).ok_or_else(|| {
        let fault = if given.is_some() { "malformed" } else { "empty" };
        Finding::new(Code::Usage, format_args!("{flag} is {fault}"))
            .values(expected, given.unwrap_or("nothing"))
            .next("Give the whole value. If it comes from a CI variable, check that the variable is set.")
    })
}

impl Value for File {
    fn read(flag: &str, text: &OsStr) -> Result<Self, Finding> {
        parsed(flag, text, "a file", |_| Some(()))?;
        Self::read(text).map_err(|unread| {
            if !looks_like_a_key(&text.to_string_lossy()) || !flag.ends_with("key") {
                return unread;
            }
            // The text is not repeated, because it may be a private key.
            let message = format_args!("{flag} takes a file, but was given what looks like a key");
            Finding::new(Code::Usage, message)
                .next("Save the public key in a file, and give that file's name.")
        })
    }

    fn of_file(_: &str, file: File) -> Result<Self, Finding> {
        Ok(file)
    }

    fn shown(&self) -> String {
        self.name().to_owned()
    }

    fn files(&self) -> Vec<&File> {
        vec![self]
    }
}

impl Value for Policy {
    fn read(flag: &str, text: &OsStr) -> Result<Self, Finding> {
        parsed(flag, text, "a file", |_| Some(()))?;
        Self::read(text)
    }

    fn of_file(_: &str, file: File) -> Result<Self, Finding> {
        Self::parse(file)
    }

    fn shown(&self) -> String {
        self.file().name().to_owned()
    }

    fn files(&self) -> Vec<&File> {
        self.files()
    }
}

impl Value for Input {
    fn read(flag: &str, text: &OsStr) -> Result<Self, Finding> {
        PathBuf::read(flag, text).map(Self::Path)
    }

    fn of_file(_: &str, file: File) -> Result<Self, Finding> {
        Ok(Self::File(file))
    }

    fn shown(&self) -> String {
        self.label()
    }
}

impl Value for PathBuf {
    fn read(flag: &str, text: &OsStr) -> Result<Self, Finding> {
        parsed(flag, text, "a path", |_| Some(text.into()))
    }

    fn shown(&self) -> String {
        self.display().to_string()
    }
}

macro_rules! text_values {
    ($($type:ty: $expected:literal, $parse:expr, $show:expr;)*) => {
        $(impl Value for $type {
            fn read(flag: &str, text: &OsStr) -> Result<Self, Finding> {
                parsed(flag, text, $expected, $parse)
            }

            fn shown(&self) -> String {
                $show(self)
            }
        })*
    };
}

text_values! {
    Digest: "64 hex digits, with or without `sha256:`", Digest::from_typed, Digest::prefixed;
    Address: "0x and 40 hex digits", Address::parse, ToString::to_string;
    Glob: "a pattern, such as `*.json` or `docs/**`", |text| text.parse().ok(), ToString::to_string;
    u64: "a whole number", |text| text.parse().ok(), ToString::to_string;
    String: "a name", |text| Some(text.to_owned()), ToString::to_string;
}
