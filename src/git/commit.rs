//! Commits and tags, read as leniently as git reads them: real histories have odd authors and dates.

use crate::history::repository::CommitFacts;
use crate::object_id::{Commit, ObjectId};

/// More than any report shows, so that cached commits stay small.
const SUBJECT_BYTES: usize = 1000;

pub fn id(digits: impl AsRef<[u8]>) -> Option<ObjectId> {
    ObjectId::from_bytes(&faster_hex::hex_decode_vec(digits.as_ref()).ok()?)
}

pub fn parse(bytes: &[u8], id_bytes: usize) -> Option<CommitFacts> {
    let id = |digits: &[u8]| id(digits).filter(|id| id.as_bytes().len() == id_bytes);
    let mut lines = bytes.split(|&byte| byte == b'\n').peekable();
    let tree = id(lines.next()?.strip_prefix(b"tree ")?)?;
    // A `parent` line anywhere else is no parent to git.
    let mut parents = Vec::new();
    while let Some(digits) = lines.peek().and_then(|line| line.strip_prefix(b"parent ")) {
        parents.push(Commit(id(digits)?));
        lines.next();
    }
    let headers = lines.by_ref().take_while(|line| !line.is_empty());
    let committers: Vec<_> = headers.filter(|line| line.starts_with(b"committer ")).collect();
    let subject = lines.map(<[u8]>::trim_ascii_end).find(|line| !line.is_empty());
    let subject = subject.map(|line| &line[..line.len().min(SUBJECT_BYTES)]).unwrap_or_default();
    Some(CommitFacts {
        tree,
        parents,
        subject: String::from_utf8_lossy(subject).into_owned(),
        time: committers.first().and_then(|line| time(line)),
    })
}

fn time(committer: &[u8]) -> Option<jiff::Timestamp> {
    let after_address = str::from_utf8(committer.rsplit(|&byte| byte == b'>').next()?).ok()?;
    jiff::Timestamp::from_second(after_address.split_whitespace().next()?.parse().ok()?).ok()
}

/// The object that an annotated tag names.
pub fn tagged(tag: &[u8]) -> Option<ObjectId> {
    id(tag.split(|&byte| byte == b'\n').next()?.strip_prefix(b"object ")?)
}
