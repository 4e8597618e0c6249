//! Every bound on input, with the reason for its number. Input past one is exit 2.

/// One JSON document or chain entry. A receipt that lists 100,000 paths is about 20 MiB.
pub const DOCUMENT_BYTES: usize = 64 << 20;

/// Arrays and objects inside one another. Real receipts stay under 10, and 64 fits any stack.
pub const NESTING: usize = 64;

/// Refused or repeated entries of one log, which has long failed by then. A small gzip can hold a
/// hundred million.
pub const LOG_FAULTS: u64 = 100_000;

/// Signatures in one envelope. Each costs a pass over the payload for each key.
pub const SIGNATURES: usize = 64;

/// Files and folders under one path, those in its archives too: room for over 100,000 bundles.
pub const FILES: usize = 1_000_000;

/// A name in an archive, with its folders. No common file system could unpack a longer one.
pub const PATH_BYTES: usize = 4096;

/// Folders around a name in an archive. The whole name is handled once for each of them.
pub const FOLDER_DEPTH: usize = 100;

/// What a tar holds between two members' data: long names, extended attributes and padding. The
/// largest of those in use is the padding, at a few MiB.
pub const TAR_HEADER_BYTES: u64 = 8 << 20;

/// A policy's own text: room for over a thousand keys. Parsed, it can take 1,000 times its size.
pub const POLICY_BYTES: usize = 256 << 10;

/// One pattern, which may be a whole path. Compiled, each byte of it can take a kilobyte.
pub const PATTERN_BYTES: usize = PATH_BYTES;

/// The patterns of one receipt's contract together. Real contracts have a few dozen short ones.
pub const CONTRACT_PATTERN_BYTES: usize = 64 << 10;

/// Containers inside one another, such as a gzipped log in a CI artifact in a quarter's zip.
pub const CONTAINER_DEPTH: u8 = 3;

/// What one path may unpack however small it is: the largest document, read a few times.
pub const UNPACKED_BYTES: u64 = 256 << 20;

/// What it may unpack beyond that, for each packed byte. Hashes and signatures keep receipts under
/// 20 to 1, while deflate reaches 1,000 to 1.
pub const EXPANSION: u64 = 100;

/// Receipt hashes in one trade batch, as the exchange's protocol fixes it.
pub const BATCH_RECEIPTS: usize = 10_000;

/// Values in one document. A receipt of 100,000 paths has 500,000, and one of 64 MiB under two
/// million. Without this, 64 MiB of `0,` would take a gigabyte of memory.
pub const VALUES: usize = 5_000_000;

/// One file of a repository, which is held in memory to be hashed. Git hosts refuse larger ones.
pub const BLOB_BYTES: u64 = 256 << 20;

/// One commit, tag or tree, or the file of packed refs. A folder of a million files is 50 MiB.
pub const TREE_BYTES: u64 = 64 << 20;

/// Deltas on top of one another in a pack. Git writes no longer chain.
pub const DELTAS: usize = 4095;

/// The bytes made on the way to one packed object: git's usual 50 deltas, on a file of 80 MiB.
pub const DELTA_BYTES: u64 = 4 << 30;

/// The trees read and the paths listed for one change. A million files need about 150 MiB, while
/// a few small trees that name one another many times can spell out any number.
pub const CHANGE_BYTES: usize = 256 << 20;

/// Visits to commits for one question about ancestry: the Linux kernel's history ten times over.
pub const COMMIT_VISITS: usize = 15_000_000;

/// Deleted files times added files that are compared for likeness, as git's default has it.
pub const RENAME_PAIRS: usize = 1000 * 1000;

/// Lines that those comparisons pass over: that many pairs of files with 1,000 lines each.
pub const RENAME_LINES: usize = 2_000_000_000;
