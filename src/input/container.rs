//! Tells a container by its first bytes, and opens it.

use std::io::{self, Cursor, Read as _};

use super::entry::{Entry, Pieces, pieces_of};
use super::folder::Folder;
use super::source::{Bytes, Source};
use super::{archive, tar, zip};
use crate::limits;
use crate::verdict::{Code, Finding};

/// How much of every file is read to tell what it is.
const START: u64 = 16 << 10;

/// Containers that are known and not read, by their first bytes.
const UNREAD: [(&[u8], &str); 10] = [
    (b"\xFD7zXZ\0", "xz"),
    (b"\x28\xB5\x2F\xFD", "zstd"),
    (b"\x50\x2A\x4D\x18", "zstd"),
    (b"7z\xBC\xAF\x27\x1C", "7z"),
    (b"Rar!\x1A\x07", "rar"),
    (b"\x04\x22\x4D\x18", "lz4"),
    (b"\x5D\0\0", "lzma"),
    (b"LZIP\x01", "lzip"),
    (b"\x1F\x9D", "compress"),
    (b"PK\x07\x08", "split zip"),
];

/// The same for encrypted files.
const ENCRYPTED: [&[u8]; 4] = [
    b"age-encryption.org/",
    b"-----BEGIN AGE ENCRYPTED FILE",
    b"-----BEGIN PGP MESSAGE",
    b"Salted__",
];

pub enum Opened {
    Archive(Folder),
    Plain(Plain),
}

/// A file that is no container, or no longer one: `entry` gives what a gzip holds.
pub struct Plain {
    pub entry: Entry,
    /// Its first 16 KiB.
    pub start: Vec<u8>,
    rest: Bytes,
}

impl Plain {
    pub fn into_pieces(self) -> Pieces {
        pieces_of(Box::new(Cursor::new(self.start).chain(self.rest)))
    }

    pub fn is_longer_than_start(&self) -> bool {
        self.start.len() as u64 == START
    }

    /// Whether `is_found` holds for some stretch of its first 64 MiB. The stretches overlap, so
    /// that any 64 KiB lie wholly in one. An error if the file turns out to end as a zip.
    pub fn search(mut self, mut is_found: impl FnMut(&[u8]) -> bool) -> Result<bool, Finding> {
        const STEP: usize = 1 << 20;
        let (mut stretch, mut has_zip_entry) = (self.start, false);
        for _ in 0..limits::DOCUMENT_BYTES / STEP {
            stretch.drain(..stretch.len().saturating_sub(zip::END_BYTES));
            let length = self.rest.by_ref().take(STEP as u64).read_to_end(&mut stretch)?;
            has_zip_entry |= zip::starts_later(&stretch);
            if is_found(&stretch) {
                return Ok(true);
            } else if length < STEP {
                // Many a program has an entry's first bytes among its constants.
                has_zip_entry &= zip::ends(&stretch);
                break;
            }
        }
        if has_zip_entry { Err(unsupported(ZIP_BEHIND)) } else { Ok(false) }
    }
}

impl Entry {
    pub fn open(&self) -> Result<Opened, Finding> {
        self.intake.check_file_count()?;
        let (mut entry, mut just_gunzipped) = (self.clone(), false);
        loop {
            let source = entry.source()?.clone();
            let (mut rest, _) = source.open(&entry.intake)?;
            let mut start = Vec::with_capacity(START as usize);
            rest.by_ref().take(START).read_to_end(&mut start)?;

            let list_members = match &start[..] {
                [0x1F, 0x8B, 8, ..] => {
                    entry.depth = one_deeper(entry.depth)?;
                    (entry.source, just_gunzipped) = (Ok(Source::Gzipped(source.into())), true);
                    continue;
                }
                start if zip::starts(start) => zip::members,
                start if tar::starts(start) => tar::members,
                _ => {
                    refuse_unread_container(&start)?;
                    refuse_database(&start)?;
                    return Ok(Opened::Plain(Plain { entry, start, rest }));
                }
            };
            // A .tar.gz is one container to its users.
            let is_tar_gz = just_gunzipped && tar::starts(&start);
            let depth = if is_tar_gz { entry.depth } else { one_deeper(entry.depth)? };
            let stored = source.stored(&entry.intake)?;
            let members = list_members(&stored, &entry.intake)?;
            if entry.intake.wants_digest() && matches!(source, Source::Whole(_)) {
                io::copy(&mut rest, &mut io::sink())?;
            }
            entry.identify_input();
            let (path, members) = (entry.path().to_owned(), archive::normalised(members)?);
            archive::count_implied(&members, stored.length(), &entry.intake)?;
            return Ok(Opened::Archive(Folder::in_archive(path, members, depth, &entry.intake)));
        }
    }

    /// Whether it is what Finder leaves in folders and archives: known by name and content both.
    pub(super) fn is_litter(&self) -> bool {
        let magic: &[u8] = match self.name() {
            ".DS_Store" => b"\0\0\0\x01Bud1",
            name if name.starts_with("._") => b"\0\x05\x16\x07",
            _ => return false,
        };
        matches!(self.open(), Ok(Opened::Plain(file)) if file.start.starts_with(magic))
    }
}

fn one_deeper(depth: u8) -> Result<u8, Finding> {
    if depth < limits::CONTAINER_DEPTH {
        return Ok(depth + 1);
    }
    let message = format!("containers are nested more than {} deep", limits::CONTAINER_DEPTH);
    Err(Finding::new(Code::PastLimit, message)
        .next("Unpack the outer ones, and verify the folder that this gives."))
}

fn refuse_unread_container(start: &[u8]) -> Result<(), Finding> {
    let is_bzip2 = matches!(start, [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..]);
    let packed = UNREAD.iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, name)| *name);
    let message = match packed.or(is_bzip2.then_some("bzip2")) {
        Some(name) => format!("packed with {name}; only zip, tar and gzip are opened"),
        None if ENCRYPTED.iter().any(|magic| start.starts_with(magic)) => "encrypted".to_owned(),
        None if zip::starts_later(start) => ZIP_BEHIND.to_owned(),
        None => return Ok(()),
    };
    Err(unsupported(&message))
}

const ZIP_BEHIND: &str = "a zip behind other data, as in a self-extracting one";

fn unsupported(container: &str) -> Finding {
    Finding::new(Code::UnsupportedFormat, container).next(UNPACK_IT)
}

/// SQLite keeps its tables' definitions at the start of the file.
fn refuse_database(start: &[u8]) -> Result<(), Finding> {
    let holds = |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some();
    if start.starts_with(b"SQLite format 3\0") && (holds("receipt_json") || holds("TABLE receipts"))
    {
        let message = "a SQLite database of receipts, as Obsigna keeps, which is not opened";
        return Err(Finding::new(Code::UnsupportedFormat, message).next(
            "Export it, and verify the output: sqlite3 receipts.db 'select receipt_json from receipts order by chain_id, sequence'",
        ));
    }
    Ok(())
}

pub(super) const UNPACK_IT: &str = "Put what it holds in its place, and verify again. If it holds \
    no receipts, leave it out with `verify --exclude`.";
