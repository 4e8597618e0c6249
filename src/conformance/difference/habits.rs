//! Writes a preimage as a program with other habits would.

use std::collections::HashMap;

use super::order::{KeyOrder, code_points};
use super::spelled::{Preimage, Spelled};
use crate::digest::Digest;
use crate::json::{self, Json, Text, python_float, python_number, with_ascii_escapes};
use crate::verdict::Family;

#[derive(Clone, Copy, PartialEq)]
pub enum Habit {
    Keys(KeyOrder),
    /// Python's `", "` and `": "`.
    Spaces,
    Indent(&'static str),
    AsciiEscapes,
    /// Go's, which include U+2028 and U+2029.
    HtmlEscapes,
    /// Go's with `SetEscapeHTML(false)`.
    SeparatorEscapes,
    /// PHP's.
    SlashEscapes,
    PythonNumbers,
    JavaScriptNumbers,
    NumbersAsInFile,
    /// As Python's, with every number a float.
    Floats,
    NullsDropped,
    NullsKept,
    /// Only those of [`OPTIONAL`].
    OptionalNullsKept,
    ProofKept,
    /// Of the proof's members, only `signature` is removed.
    RestOfProofKept,
    /// The proof's members are there, with this in place of each value.
    ProofBlank(&'static str),
    WholeReceipt,
    ListsAsInFile,
    ListsByCodePoint,
    DuplicatesDropped,
    PythonWords,
}

/// What the formats that pick their members leave out when it is null.
const OPTIONAL: [&str; 4] = ["verdict", "contractSnapshot", "parent_receipt_hash", "session_id"];

/// A program has at most one habit of each group.
pub fn groups(family: Option<Family>) -> Vec<Vec<Habit>> {
    use Habit::*;
    vec![
        KeyOrder::right_for(family).others().map(Keys).collect(),
        vec![Spaces, Indent("  "), Indent("    "), Indent("\t")],
        vec![AsciiEscapes],
        vec![HtmlEscapes, SeparatorEscapes, SlashEscapes],
        vec![PythonNumbers, JavaScriptNumbers, NumbersAsInFile, Floats],
        vec![NullsDropped, NullsKept, OptionalNullsKept],
        vec![ProofKept, RestOfProofKept, ProofBlank("null"), ProofBlank("\"\"")],
        vec![WholeReceipt],
        vec![ListsAsInFile, ListsByCodePoint],
        vec![DuplicatesDropped],
        vec![PythonWords],
    ]
}

pub fn write(preimage: Preimage, habits: &[Habit]) -> String {
    let file = preimage.file.filter(|_| habits.contains(&Habit::WholeReceipt));
    let file = file.map(|(file, _)| file);
    let mut writer = Writer { preimage, habits, is_whole: file.is_some(), out: String::new() };
    writer.value(file.unwrap_or(preimage.right), file.or(preimage.origin), 0);
    writer.out
}

struct Writer<'a> {
    preimage: Preimage<'a>,
    habits: &'a [Habit],
    is_whole: bool,
    out: String,
}

impl Writer<'_> {
    fn has(&self, habit: Habit) -> bool {
        self.habits.contains(&habit)
    }

    /// `origin` is the same value in the file.
    fn value(&mut self, value: &Spelled, origin: Option<&Spelled>, depth: usize) {
        match value.json {
            Json::Object(_) => self.object(value, origin, depth),
            Json::Array(_) => self.list(
                ['[', ']'],
                value.items().iter().enumerate(),
                depth,
                |this, (index, item)| {
                    this.value(item, origin.and_then(|origin| origin.items().get(index)), depth + 1)
                },
            ),
            Json::String(text) => self.string(text),
            Json::Number(number) | Json::Rounded(number) => {
                let in_file = origin.map(|origin| origin.literal).filter(|text| !text.is_empty());
                let text = self.number(*number, value, in_file.unwrap_or(value.literal));
                self.out.push_str(&text);
            }
            word => self.out.push_str(&json::stringify(word)),
        }
    }

    fn number(&self, number: f64, value: &Spelled, in_file: &str) -> String {
        let spelled = self.habits.iter().find_map(|habit| match habit {
            Habit::JavaScriptNumbers => Some(json::stringify(value.json)),
            Habit::Floats => Some(python_float(number)),
            Habit::PythonNumbers => Some(python_number(number, in_file)),
            Habit::NumbersAsInFile => Some(in_file.to_owned()),
            _ => None,
        });
        spelled.unwrap_or_else(|| value.literal.to_owned())
    }

    fn string(&mut self, text: &Text) {
        let escape = |literal: &str, characters: &str| {
            characters.chars().fold(literal.to_owned(), |literal, character| {
                literal.replace(character, &format!("\\u{:04x}", u32::from(character)))
            })
        };
        let mut literal = json::stringify(&Json::String(text.into()));
        for habit in self.habits {
            literal = match habit {
                Habit::AsciiEscapes => with_ascii_escapes(&literal),
                Habit::HtmlEscapes => escape(&literal, "<>&\u{2028}\u{2029}"),
                Habit::SeparatorEscapes => escape(&literal, "\u{2028}\u{2029}"),
                Habit::SlashEscapes => literal.replace('/', "\\/"),
                _ => literal,
            };
        }
        self.out.push_str(&literal);
    }

    fn object(&mut self, object: &Spelled, origin: Option<&Spelled>, depth: usize) {
        let (is_top, preimage) = (depth == 0, self.preimage);
        let blank = self.habits.iter().find_map(|habit| match habit {
            Habit::ProofBlank(blank) => Some(*blank),
            _ => None,
        });
        let left_out = origin.map_or(&[][..], Spelled::members).iter();
        let left_out = left_out.filter(|member| object.get(member.name).is_none());
        let is_proof = |name: &Text| {
            is_top && preimage.is_proof(name) && (self.is_whole || object.get(name).is_none())
        };
        let is_written = |name: &Text, value: &Spelled| match object.get(name) {
            _ if is_proof(name) && self.has(Habit::RestOfProofKept) => *name != "signature",
            _ if is_proof(name) => self.has(Habit::ProofKept) || blank.is_some(),
            Some(_) => !(value.is_null() && self.has(Habit::NullsDropped)),
            None => {
                let is_optional = OPTIONAL.iter().any(|optional| name == optional);
                let is_kept =
                    self.has(Habit::NullsKept) || is_optional && self.has(Habit::OptionalNullsKept);
                value.is_null() && is_kept
            }
        };
        let members = object.members().iter().chain(left_out);
        let written = members.filter(|member| is_written(member.name, &member.value));
        let mut names = Vec::from_iter(written.map(|member| member.name));
        if let Some(order) = self.key_order(is_top) {
            order.arrange(&mut names, origin, is_top);
        }
        let names = Vec::from_iter(names.into_iter().map(|name| (name, is_proof(name))));

        self.list(['{', '}'], names.into_iter(), depth, |this, (name, is_proof)| {
            this.string(name);
            let is_spaced = this.has(Habit::Spaces) || this.indent().is_some();
            this.out.push_str(if is_spaced { ": " } else { ":" });
            let in_file = origin.and_then(|origin| origin.get(name));
            let Some(value) = object.get(name).or(in_file) else { return };
            match blank.filter(|_| is_proof) {
                Some(blank) => this.out.push_str(blank),
                None if is_top && !this.is_whole => this.top_member(name, value, in_file),
                None => this.value(value, in_file, depth + 1),
            }
        });
    }

    /// Nothing for a ledger's own list of members.
    fn key_order(&self, is_top: bool) -> Option<KeyOrder> {
        let family = self.preimage.family;
        let is_listed = is_top && !self.is_whole && family == Some(Family::Ledger);
        let habit = self.habits.iter().find_map(|habit| match habit {
            Habit::Keys(order) => Some(*order),
            _ => None,
        });
        habit.or((!is_listed).then(|| KeyOrder::right_for(family)))
    }

    /// The work seal makes some of its members itself, and the same habits go into those.
    fn top_member(&mut self, name: &Text, value: &Spelled, in_file: Option<&Spelled>) {
        let habits = self.habits;
        let inner = self.preimage.with_inner(name, |inner| Digest::of(write(inner, habits)));
        if let Some(digest) = inner {
            return self.string(&digest.prefixed().into());
        }
        if !self.preimage.is_sorted_list(name) {
            return self.value(value, in_file, 1);
        }
        let mut lines = Vec::from_iter(value.json.items().iter().filter_map(|line| match line {
            Json::String(line) => Some(Text::from(line)),
            _ => None,
        }));
        if self.has(Habit::DuplicatesDropped) {
            lines.dedup();
        }
        if self.has(Habit::ListsByCodePoint) {
            lines.sort_by_cached_key(code_points);
        } else if self.has(Habit::ListsAsInFile) {
            self.restore_file_order(name, &mut lines);
        }
        let has_words =
            self.has(Habit::PythonWords) && (*name == "checks" || *name == "contentHashes");
        self.list(['[', ']'], lines.iter(), 1, |this, line| match line.as_str() {
            Some(line) if has_words => this.string(&with_python_words(line).into()),
            _ => this.string(line),
        });
    }

    fn restore_file_order(&self, list: &Text, lines: &mut [Text]) {
        let items = |name: &str| {
            self.preimage.origin.and_then(|file| file.json.get(name)).map_or(&[][..], Json::items)
        };
        let critical = items("criticalPaths").iter().filter_map(|rule| rule.get("touched"));
        let items = match list.as_str().unwrap_or_default() {
            "criticalTouched" => critical.flat_map(Json::items).collect(),
            name => Vec::from_iter(items(name)),
        };
        // A line is a path, or starts with a check's name or a file's path.
        let starts = items.iter().map(|item| item.get("name").or(item.get("path")).unwrap_or(item));
        let places: HashMap<_, _> = starts.map(Json::as_str).zip(0_usize..).collect();
        lines.sort_by_cached_key(|line| {
            let line = line.as_str()?;
            let ends = [line.len()].into_iter().chain(line.rmatch_indices(':').map(|(at, _)| at));
            ends.take(4).find_map(|end| places.get(&Some(&line[..end])).copied())
        });
    }

    fn indent(&self) -> Option<&'static str> {
        self.habits.iter().find_map(|habit| match habit {
            Habit::Indent(indent) => Some(*indent),
            _ => None,
        })
    }

    fn list<T>(
        &mut self,
        [open, close]: [char; 2],
        items: impl ExactSizeIterator<Item = T>,
        depth: usize,
        write: impl Fn(&mut Self, T),
    ) {
        let indent = self.indent().filter(|_| items.len() > 0);
        let line = |depth| indent.map(|indent| format!("\n{}", indent.repeat(depth)));
        let comma = if self.has(Habit::Spaces) { ", " } else { "," };
        self.out.push(open);
        for (index, item) in items.enumerate() {
            self.out.extend((index > 0).then_some(comma));
            self.out.extend(line(depth + 1));
            write(self, item);
        }
        self.out.extend(line(depth));
        self.out.push(close);
    }
}

/// `test:0:0:true` as a Python f-string makes it.
fn with_python_words(line: &str) -> String {
    let parts = line.split(':').enumerate().map(|(index, part)| match part {
        "true" if index > 0 => "True",
        "false" if index > 0 => "False",
        "null" if index > 0 => "None",
        other => other,
    });
    Vec::from_iter(parts).join(":")
}
