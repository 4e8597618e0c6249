//! The members of a tar. Their bytes stay where they are until they are read.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use tar::{Archive, EntryType, Header};

use super::archive::{Content, Member, ambiguous, check_length, damaged};
use super::container::UNPACK_IT;
use super::entry::Obstacle;
use super::intake::Intake;
use super::source::{Part, Source};
use super::store::Reader;
use crate::encoding::shown;
use crate::limits;
use crate::verdict::{Code, Finding};

const BLOCK: u64 = 512;
const MAGIC_AT: usize = 257;

/// Whether a file starts with a tar header. The oldest kind has only its checksum to show that.
pub fn starts(start: &[u8]) -> bool {
    let Some(block) = start.get(..BLOCK as usize) else {
        return start
            .get(MAGIC_AT..)
            .is_some_and(|cut| cut.starts_with(b"ustar") && start.contains(&0));
    };
    let header = Header::from_byte_slice(block);
    let mut summed = header.clone();
    let has_checksum = header.cksum().is_ok_and(|stated| {
        summed.set_cksum();
        summed.cksum().ok() == Some(stated)
    });
    has_checksum || header.as_ustar().is_some() || header.as_gnu().is_some()
}

pub fn members(tar: &Part, intake: &Arc<Intake>) -> Result<Vec<Member>, Finding> {
    let broken = |error: io::Error| error.downcast().unwrap_or_else(|error| damaged("tar", error));
    let (tar, read) = (without_label(tar)?, Cell::new(0));
    let mut archive = Archive::new(Headers { tar: tar.open()?, read: &read });
    // Whatever follows the end marker is read too: some unpackers do.
    archive.set_ignore_zeros(true);
    let (mut members, mut end) = (Vec::new(), 0);
    for entry in archive.entries_with_seek().map_err(broken)? {
        intake.count_file()?;
        let mut entry = entry.map_err(broken)?;
        let stored = entry.header().entry_size().map_err(broken)?;
        let size = if entry.header().entry_type().is_gnu_sparse() { stored } else { entry.size() };
        let data = tar.part(entry.raw_file_position(), size);
        let data = data.ok_or_else(|| damaged("tar", "it ends inside a file"))?;
        end = (entry.raw_file_position() + size).next_multiple_of(BLOCK);
        members.extend(member_of(&mut entry, data)?);
        read.set(0);
    }
    match tar.part(end, BLOCK) {
        Some(_) => Ok(members),
        None => Err(damaged("tar", "it has no end marker")),
    }
}

/// `tar -V` starts with a header that names the volume, and leaves its size blank.
fn without_label(tar: &Part) -> io::Result<Part> {
    let Some(rest) = tar.part(BLOCK, tar.length().saturating_sub(BLOCK)) else {
        return Ok(tar.clone());
    };
    let mut first = Header::new_old();
    tar.open()?.read_exact(first.as_mut_bytes())?;
    let is_empty = first.as_old().size.iter().all(|byte| b"\0 0".contains(byte));
    Ok(if first.entry_type().as_byte() == b'V' && is_empty { rest } else { tar.clone() })
}

/// The `tar` crate holds a member's headers in memory, however long they say they are.
struct Headers<'a> {
    tar: Reader,
    /// Since the last member. Its data is skipped, and so does not count.
    read: &'a Cell<u64>,
}

impl Read for Headers<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.tar.read(out)?;
        self.read.update(|read| read + length as u64);
        if self.read.get() <= limits::TAR_HEADER_BYTES {
            return Ok(length);
        }
        let mib = limits::TAR_HEADER_BYTES >> 20;
        let message = format!("a header or the padding of the tar is past the limit of {mib} MiB");
        Err(io::Error::other(Finding::new(Code::PastLimit, message)))
    }
}

impl Seek for Headers<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.tar.seek(to)
    }
}

/// Nothing for a header that only describes the archive.
fn member_of(entry: &mut tar::Entry<Headers>, data: Part) -> Result<Option<Member>, Finding> {
    let (spelling, kind) = (entry.path_bytes().into_owned(), entry.header().entry_type());
    check_length(&spelling)?;
    check_length(&entry.link_name_bytes().unwrap_or_default())?;
    let name = shown(&spelling);
    let mut sparse = kind.is_gnu_sparse();
    for record in entry.pax_extensions()?.into_iter().flatten() {
        let record = record.map_err(|error| damaged("tar", error))?;
        sparse |= record.key_bytes().starts_with(b"GNU.sparse.");
        let second_name = record.key_bytes() == b"path" && record.value_bytes() != spelling;
        let for_all =
            kind.is_pax_global_extensions() && matches!(record.key_bytes(), b"size" | b"linkpath");
        if second_name || for_all {
            return Err(ambiguous(&name, "is described twice, in different ways"));
        }
    }
    let unread = |what: &str| {
        let why = Finding::new(Code::UnsupportedFormat, format_args!("the tar entry is {what}"));
        Content::File(Err(Obstacle::hiding_content(why.next(UNPACK_IT))))
    };
    let target = || shown(&entry.link_name_bytes().unwrap_or_default());
    let content = match kind {
        EntryType::XGlobalHeader => return Ok(None),
        _ if sparse => unread("a sparse file"),
        EntryType::Regular | EntryType::Continuous if !name.ends_with('/') => {
            Content::File(Ok(Source::Part(data.into())))
        }
        // An incremental backup lists a folder's names as its content.
        _ if kind.as_byte() == b'D' => Content::Folder,
        _ if data.length() > 0 => return Err(ambiguous(&name, "is no file's, but has content")),
        EntryType::Regular | EntryType::Directory => Content::Folder,
        EntryType::Symlink => Content::SymbolicLink(target()),
        EntryType::Link => Content::HardLink(target()),
        EntryType::Fifo | EntryType::Char | EntryType::Block => {
            Content::File(Err(Obstacle::not_a_file("a pipe or a device")))
        }
        _ => unread("of an unknown kind"),
    };
    Ok(Some(Member { name, content }))
}
