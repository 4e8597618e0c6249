//! The orders in which programs write an object's keys.

use super::spelled::Spelled;
use crate::conformance::mistake::Mistake;
use crate::json::{Text, is_array_index};
use crate::verdict::Family;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Utf16,
    CodePoint,
    AsInFile,
    TopLevelOnly,
    IgnoringCase,
}

#[derive(Clone, Copy, PartialEq)]
pub struct KeyOrder {
    sort: Sort,
    /// As a JavaScript object lists them.
    integers_first: bool,
}

impl KeyOrder {
    pub fn right_for(family: Option<Family>) -> Self {
        match family {
            Some(Family::Work) => Self { sort: Sort::Utf16, integers_first: true },
            Some(Family::Evidence | Family::Ledger) => {
                Self { sort: Sort::AsInFile, integers_first: true }
            }
            _ => Self { sort: Sort::Utf16, integers_first: false },
        }
    }

    /// Every other order, from the nearest on.
    pub fn others(self) -> impl Iterator<Item = Self> {
        use Sort::*;
        let sorts = [Utf16, CodePoint, AsInFile, TopLevelOnly, IgnoringCase];
        let sorts =
            [self.sort].into_iter().chain(sorts.into_iter().filter(move |s| *s != self.sort));
        let both_ways = move |sort| {
            [self.integers_first, !self.integers_first]
                .map(|integers_first| Self { sort, integers_first })
        };
        sorts.flat_map(both_ways).skip(1)
    }

    /// What is wrong with using it where `right` is wanted.
    pub fn mistakes(self, right: Self) -> impl Iterator<Item = Mistake> {
        let of_sort = match (self.sort, right.sort) {
            (used, wanted) if used == wanted => None,
            (_, Sort::AsInFile) => Some(Mistake::SortedKeys),
            (Sort::CodePoint, _) => Some(Mistake::CodePointOrder),
            (Sort::AsInFile | Sort::TopLevelOnly, _) => Some(Mistake::UnsortedKeys),
            _ => Some(Mistake::KeyOrder),
        };
        let of_integers = self.integers_first != right.integers_first;
        of_sort.into_iter().chain(of_integers.then_some(Mistake::IntegerKeyOrder))
    }

    /// `origin` is the same object in the file.
    pub fn arrange(self, names: &mut [&Text], origin: Option<&Spelled>, is_top: bool) {
        match self.sort {
            Sort::Utf16 => names.sort(),
            Sort::TopLevelOnly if is_top => names.sort(),
            Sort::CodePoint => names.sort_by_cached_key(|name| code_points(name)),
            Sort::IgnoringCase => names.sort_by_cached_key(|name| name.to_string().to_lowercase()),
            Sort::AsInFile | Sort::TopLevelOnly => names.sort_by_cached_key(|name| {
                origin.and_then(|origin| origin.place(name)).unwrap_or(usize::MAX)
            }),
        }
        if self.integers_first {
            names.sort_by_cached_key(|name| {
                let index = name.as_str().filter(|_| is_array_index(name));
                index.and_then(|index| index.parse().ok()).unwrap_or(u32::MAX)
            });
        }
    }
}

/// What Python, Go and Rust sort a string by.
pub fn code_points(text: &Text) -> Vec<u32> {
    match text {
        Text::Unicode(text) => text.chars().map(u32::from).collect(),
        Text::Torn(units) => char::decode_utf16(units.iter().copied())
            .map(|unit| unit.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from))
            .collect(),
    }
}
