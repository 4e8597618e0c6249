//! The members of a zip, a tar or a list of files, as every unpacker would lay them out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::disk::link_leads_out;
use super::entry::Obstacle;
use super::intake::Intake;
use super::source::Source;
use crate::limits;
use crate::verdict::{Code, Finding};

/// A member as the archive spells it, with `/` between folders.
pub struct Member {
    pub name: String,
    pub content: Content,
}

pub enum Content {
    File(Result<Source, Arc<Obstacle>>),
    Folder,
    /// Its target, from the folder that it lies in.
    SymbolicLink(String),
    /// Its target, from the top of the archive.
    HardLink(String),
}

/// A member under its one true name, with any link followed. A folder has no `file`.
pub struct Resolved {
    pub name: String,
    pub file: Option<Result<Source, Arc<Obstacle>>>,
}

/// Refuses the archive if unpackers would disagree about it.
pub fn normalised(members: Vec<Member>) -> Result<Vec<Resolved>, Finding> {
    let mut by_name = BTreeMap::new();
    for Member { name, content } in members {
        let parts = Vec::from_iter(name.split('/').filter(|part| !matches!(*part, "" | ".")));
        if parts.contains(&"..") {
            return Err(ambiguous(&name, "leads out of its folder"));
        }
        if name.contains('\0') {
            return Err(ambiguous(&name, "holds a zero byte"));
        }
        check_length(name.as_bytes())?;
        if parts.len() > limits::FOLDER_DEPTH + 1 {
            let message =
                format!("a name in it is more than {} folders deep", limits::FOLDER_DEPTH);
            return Err(Finding::new(Code::PastLimit, message));
        }
        let is_folder = matches!(content, Content::Folder);
        match by_name.insert(parts.join("/"), content) {
            _ if parts.is_empty() && !is_folder => return Err(ambiguous(&name, "is empty")),
            Some(Content::Folder) if is_folder => {}
            Some(_) => return Err(ambiguous(&name, "is repeated")),
            None => {}
        }
    }
    by_name.remove("");
    let resolved = |(name, content): (&String, &Content)| Resolved {
        name: name.clone(),
        file: (!matches!(content, Content::Folder)).then(|| follow(name, &by_name)),
    };
    Ok(by_name.iter().map(resolved).collect())
}

pub fn check_length(name: &[u8]) -> Result<(), Finding> {
    if name.len() <= limits::PATH_BYTES {
        return Ok(());
    }
    let message = format!("a name in it is longer than {} bytes", limits::PATH_BYTES);
    Err(Finding::new(Code::PastLimit, message))
}

/// Counts what unpacking would make beyond the archive's own entries: the folders that names only
/// imply, and a copy of a file for each link to it.
pub fn count_implied(members: &[Resolved], length: u64, intake: &Intake) -> Result<(), Finding> {
    let is_listed = |name| members.binary_search_by_key(&name, |member| &*member.name).is_ok();
    let (mut previous, mut stored) = ("", 0_u64);
    for Resolved { name, file } in members {
        // The names are sorted, so those in one folder follow one another.
        let shared = name.bytes().zip(previous.bytes()).take_while(|(a, b)| a == b).count();
        for (end, _) in name.match_indices('/').filter(|(end, _)| *end >= shared) {
            if !is_listed(&name[..end]) {
                intake.count_file()?;
            }
        }
        previous = name;
        stored = stored.saturating_add(match file {
            Some(Ok(Source::Part(data))) => data.length(),
            Some(Ok(Source::Zipped(entry))) => entry.data.length(),
            _ => 0,
        });
    }
    let copied = usize::try_from(stored.saturating_sub(length)).unwrap_or(usize::MAX);
    Ok(intake.count_unpacked(copied)?)
}

fn follow(name: &str, members: &BTreeMap<String, Content>) -> Result<Source, Arc<Obstacle>> {
    const MOST_LINKS: usize = 8;
    let mut name = name.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = format!("{name}/");
        let holds_members = || {
            members
                .range(folder.clone()..)
                .next()
                .is_some_and(|(next, _)| next.starts_with(&folder))
        };
        let target = match members.get(&name) {
            Some(Content::File(file)) => return file.clone(),
            Some(Content::SymbolicLink(target)) if target.starts_with('/') => None,
            Some(Content::SymbolicLink(target)) => without_dots(&format!("{name}/../{target}")),
            Some(Content::HardLink(target)) => without_dots(target),
            None if !name.is_empty() && !holds_members() => None,
            Some(Content::Folder) | None => return Err(Obstacle::not_a_file("a link to a folder")),
        };
        let Some(target) = target else { break };
        name = target;
    }
    Err(link_leads_out(Code::Unreadable))
}

/// Nothing if the path climbs out of the archive.
fn without_dots(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

pub fn ambiguous(name: &str, why: &str) -> Finding {
    Finding::new(Code::Unreadable, format_args!("the name {name} {why}"))
        .next("Unpackers disagree about such an archive. Ask for it to be packed again.")
}

pub fn damaged(kind: &str, cause: impl std::fmt::Display) -> Finding {
    Finding::new(Code::Unreadable, format_args!("the {kind} is damaged or cut short: {cause}"))
        .next("Get the archive again.")
}
