//! A log's receipts as a stream: examined on every core and taken in order, in bounded memory.

use std::collections::HashMap;
use std::io::Cursor;

use serde_json::value::RawValue;

use crate::classify::LogFile;
use crate::json::{ParseError, Piece, SplitError, Splitter};
use crate::key::Keyring;
use crate::options::Progress;
use crate::parallel;
use crate::tool_call::dialect;
use crate::verdict::Finding;

/// A block is read while the one before it is examined. It ends at this many receipts or bytes.
const BLOCK_PIECES: usize = 1024;
const BLOCK_BYTES: usize = 1 << 20;

pub type Pieces = Box<dyn Iterator<Item = Result<Piece, SplitError>> + Send>;

/// The log's entries, and its size in bytes if that is known.
pub fn pieces(log: &LogFile) -> Result<(Pieces, Option<u64>), Finding> {
    let Some(wrapper) = &log.wrapper else {
        return log.entry.pieces().map(|(pieces, size)| (Box::new(pieces) as _, size));
    };
    let file = log.entry.read()?;
    let members: HashMap<String, &RawValue> = serde_json::from_str(file.text()?)
        .map_err(|error| ParseError::Syntax(error.to_string()))?;
    let text_of = |name| members.get(name).map_or("null", |array| array.get()).to_owned();
    let arrays = Vec::from_iter(wrapper.arrays.iter().map(text_of));
    let pieces = arrays.into_iter().flat_map(|array| Splitter::new(Cursor::new(array)));
    Ok((Box::new(pieces), Some(file.bytes().len() as u64)))
}

/// The keys that a wrapping object lists beside its receipts.
pub fn listed_keys(log: &LogFile) -> Option<Keyring> {
    dialect::listed_keys(&log.wrapper.as_ref()?.others, || log.entry.read().ok())
}

/// An error is why the log could not be read to its end.
pub fn each<T: Send>(
    log: &LogFile,
    progress: &Progress,
    examine: impl Fn(&[Piece]) -> Vec<T> + Sync + Send,
    mut take: impl FnMut(T) -> Result<(), Finding> + Send,
) -> Result<(), Finding> {
    let (mut pieces, size) = pieces(log)?;
    progress.plan(size.unwrap_or_default());
    // The first blocks are small, so that the right key and rule are known before the large ones.
    let (mut ending, mut most) = (Ok(()), 1);
    let mut next_block = || {
        let (mut block, mut bytes) = (Vec::new(), 0);
        while block.len() < most && bytes < BLOCK_BYTES {
            match pieces.next() {
                Some(Ok(piece)) => {
                    bytes += piece.bytes.len();
                    block.push(piece);
                }
                Some(Err(error)) => ending = Err(error),
                None => break,
            }
        }
        most = BLOCK_PIECES.min(most * 4);
        progress.advance(bytes as u64);
        block
    };
    let (mut block, mut results) = (next_block(), Vec::<Vec<T>>::new());
    while !block.is_empty() {
        let (next, examined) = parallel::map_batches_during(&block, &examine, || {
            results.into_iter().flatten().try_for_each(&mut take).map(|()| next_block())
        });
        (block, results) = (next?, examined);
    }
    results.into_iter().flatten().try_for_each(take)?;
    Ok(ending?)
}
