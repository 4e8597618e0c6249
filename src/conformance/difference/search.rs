//! Looks for the text behind a wrong hash, by making the usual mistakes until one gives it.

use std::collections::{HashSet, VecDeque};

use super::habits::{self, Habit};
use super::spelled::{Preimage, inside};
use crate::digest::Digest;
use crate::json;

/// No habits are tried on a larger file.
const LARGEST: usize = 1 << 20;
/// The bytes that may be written in all. Each attempt counts for at least [`LEAST`].
const BUDGET: usize = 128 << 20;
const LEAST: usize = 2 << 10;

pub fn text_with_hash(preimage: Preimage, hash: Digest) -> Option<String> {
    let with_ending = |text: &str| {
        let mut endings = ["", "\n", "\r\n"].into_iter();
        let has_hash = |end: &&str| Digest::of_parts(&[text.as_bytes(), end.as_bytes()]) == hash;
        endings.find(has_hash).map(|end| format!("{text}{end}"))
    };
    let (file, twice) =
        (preimage.file.map(|(_, text)| text), json::stringify(&preimage.text.into()));
    let inner = inside(preimage.right.json).and_then(|inner| json::canonical(&inner).ok());
    let ready = [
        Some(preimage.text),
        file.map(str::trim_ascii),
        preimage.right.json.as_str(),
        Some(&twice),
        inner.as_deref(),
    ];
    if let Some(text) = ready.into_iter().flatten().find_map(with_ending) {
        return Some(text);
    }
    if file.unwrap_or(preimage.text).len() > LARGEST {
        return None;
    }

    // Each set of habits, with the first group that it can still draw from. Small sets come first.
    let mut waiting = VecDeque::from([(Vec::new(), 0)]);
    let (groups, mut budget) = (habits_that_show(preimage), BUDGET);
    while let Some((habits, next_group)) = waiting.pop_front() {
        let text = habits::write(preimage, &habits);
        if let Some(text) = with_ending(&text) {
            return Some(text);
        }
        budget = budget.checked_sub(text.len().max(LEAST))?;
        for (index, group) in groups.iter().enumerate().skip(next_group) {
            waiting
                .extend(group.iter().map(|habit| ([&habits[..], &[*habit]].concat(), index + 1)));
        }
    }
    None
}

/// Without those that change nothing in this value, or nothing more than an earlier one.
fn habits_that_show(preimage: Preimage) -> Vec<Vec<Habit>> {
    let effect = |habit: &[Habit]| {
        [&[][..], &[Habit::WholeReceipt, Habit::ProofKept]]
            .map(|others| Digest::of(habits::write(preimage, &[habit, others].concat())))
    };
    let (mut groups, none) = (habits::groups(preimage.family), effect(&[]));
    for group in &mut groups {
        let mut seen = HashSet::from([none]);
        group.retain(|habit| seen.insert(effect(&[*habit])));
    }
    groups
}
