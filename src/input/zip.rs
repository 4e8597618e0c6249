//! The members of a zip. Their bytes stay where they are until they are read.

use std::collections::HashSet;
use std::io::Read as _;
use std::ops::Range;
use std::sync::Arc;

use rawzip::extra_fields::{ExtraFieldId, ExtraFields};
use rawzip::{CompressionMethod, ZipFileHeaderRecord, ZipLocator};

use super::archive::{Content, Member, ambiguous, damaged};
use super::container::UNPACK_IT;
use super::entry::Obstacle;
use super::intake::Intake;
use super::source::{Part, Source, Zipped};
use crate::encoding::shown;
use crate::limits;
use crate::verdict::{Code, Finding};

/// The longest data descriptor, which is all that may stand between two entries.
const DESCRIPTOR_BYTES: u64 = 24;

/// Whether a file starts as a zip with entries, or an empty one, does.
pub fn starts(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

/// Whether an entry's header, with a known version of the format, stands further in.
pub fn starts_later(start: &[u8]) -> bool {
    memchr::memmem::find_iter(start, b"PK\x03\x04")
        .any(|at| matches!(start[at + 4..], [10 | 20 | 45, 0, ..]))
}

/// The record that ends a zip, with its longest comment.
pub const END_BYTES: usize = 22 + u16::MAX as usize;

/// Whether that record stands where unpackers look for it.
pub fn ends(end: &[u8]) -> bool {
    memchr::memmem::find(&end[end.len().saturating_sub(END_BYTES)..], b"PK\x05\x06").is_some()
}

pub fn members(zip: &Part, intake: &Arc<Intake>) -> Result<Vec<Member>, Finding> {
    let broken = |error: rawzip::Error| damaged("zip", error);
    let [mut buffer, mut header] = [(); 2].map(|()| vec![0; rawzip::RECOMMENDED_BUFFER_SIZE]);
    let archive = ZipLocator::new()
        .locate_in_reader(zip.open()?, &mut buffer, zip.length())
        .map_err(|(_, error)| broken(error))?;
    let (mut members, mut extents, mut spellings) = (Vec::new(), Vec::new(), HashSet::new());
    let mut records = archive.entries(&mut buffer);
    while let Some(record) = records.next_entry().map_err(broken)? {
        intake.count_file()?;
        let entry = archive.get_entry(record.wayfinder()).map_err(broken)?;
        let local = entry.local_header(&mut header).map_err(broken)?;
        let spelling = record.file_path().as_bytes().to_vec();
        let name = name_of(&spelling, record.extra_fields())?;
        // An unpacker that streams goes by the local header.
        if local.file_path().as_bytes() != spelling
            || ![shown_name(&spelling), name.clone()]
                .contains(&name_of(&spelling, local.extra_fields())?)
        {
            return Err(ambiguous(&name, "is another in the entry's own header"));
        }
        if !spelling.is_ascii() && !spellings.insert(spelling) && !name.ends_with('/') {
            return Err(ambiguous(&name, "is repeated"));
        }
        let (start, end) = entry.compressed_data_range();
        let data = zip.part(start, end - start).ok_or_else(|| damaged("zip", OVERLAP))?;
        extents.push(record.local_header_offset()..end);
        members.push(Member { content: content_of(&record, &name, data, intake)?, name });
    }
    extents.push(archive.directory_offset()..archive.end_offset());
    check_extents(extents).map(|()| members)
}

const OVERLAP: &str = "its entries overlap";

/// Entries that share bytes multiply a small zip without end, and room between them could hold an
/// entry that the directory does not list.
fn check_extents(mut extents: Vec<Range<u64>>) -> Result<(), Finding> {
    extents.sort_unstable_by_key(|extent| extent.start);
    let mut end = 0;
    for extent in extents {
        match extent.start.checked_sub(end) {
            None => return Err(damaged("zip", OVERLAP)),
            Some(0..=DESCRIPTOR_BYTES) => end = extent.end,
            Some(_) => {
                return Err(damaged("zip", "it holds data that its directory does not list"));
            }
        }
    }
    Ok(())
}

/// A Unicode Path field may spell out a name that is in a legacy code page, and no more.
fn name_of(spelling: &[u8], mut fields: ExtraFields) -> Result<String, Finding> {
    let name = shown_name(spelling);
    let Some((_, field)) = fields.find(|(id, _)| *id == ExtraFieldId::INFO_ZIP_UNICODE_PATH) else {
        return Ok(name);
    };
    // A version and a CRC come first. An empty name says that the other is UTF-8 already.
    let unicode = shown_name(field.get(5..).filter(|name| !name.is_empty()).unwrap_or(spelling));
    let respells = |(legacy, unicode): (&str, &str)| {
        legacy == unicode || legacy.contains('\u{fffd}') && !unicode.is_ascii()
    };
    let same_depth = name.matches('/').count() == unicode.matches('/').count();
    match same_depth && name.split('/').zip(unicode.split('/')).all(respells) {
        true => Ok(unicode),
        false => Err(ambiguous(&name, &format!("has a second name, {unicode}"))),
    }
}

/// Windows tools may separate folders with `\`. But in Shift-JIS and GBK that byte can be half of a
/// character, so it separates nothing in a name that is not UTF-8 and has `/` for that.
fn shown_name(spelling: &[u8]) -> String {
    match str::from_utf8(spelling) {
        Err(_) if spelling.contains(&b'/') => shown(spelling),
        _ => shown(spelling).replace('\\', "/"),
    }
}

fn content_of(
    record: &ZipFileHeaderRecord,
    name: &str,
    data: Part,
    intake: &Arc<Intake>,
) -> Result<Content, Finding> {
    let refuse = |what: &str| {
        let why = Finding::new(Code::UnsupportedFormat, format_args!("the zip entry is {what}"));
        Ok(Content::File(Err(Obstacle::hiding_content(why.next(UNPACK_IT)))))
    };
    let (size, method) = (record.uncompressed_size_hint(), record.compression_method());
    let deflated = method == CompressionMethod::DEFLATE;
    if name.ends_with('/') {
        return if size == 0 {
            Ok(Content::Folder)
        } else {
            Err(ambiguous(name, "is a folder's, with content"))
        };
    } else if record.flags().is_encrypted() {
        return refuse("encrypted");
    } else if !deflated && method != CompressionMethod::STORE {
        return refuse(&format!("packed with {method}; only deflate is read"));
    }
    let source = Source::Zipped(Zipped { data, deflated, size, crc: record.crc32() }.into());
    if !record.mode().is_symlink() {
        return Ok(Content::File(Ok(source)));
    }
    let mut target = Vec::new();
    source.open(intake)?.0.take(limits::PATH_BYTES as u64).read_to_end(&mut target)?;
    Ok(Content::SymbolicLink(shown(&target)))
}
