//! Seeded random changes to a scratch repository, with every kind of entry that git holds.

use std::fs;
use std::path::PathBuf;

use self::system::{ODD_STEMS, flip_executable, symlink};
use crate::support::*;

/// The working tree's bytes of these files are not the blob's.
const ATTRIBUTES: &str = "*.bat text eol=crlf\n*.psd filter=lfs -text\n";
/// In place of git-lfs: the pointer of each file lies under its path in `pointers`.
const LFS_CLEAN: &str = "cat ../pointers/%f";

const FOLDERS: &[&str] = &["", "src/", "src/deep/er/", "문서/", "with space/"];
const STEMS: &[&str] =
    &["plain", "청구서", "caf\u{e9}", "cafe\u{301}", "😀", ODD_STEMS[0], ".dot", ODD_STEMS[1]];

#[cfg(unix)]
mod system {
    use std::fs;
    use std::os::unix::fs::PermissionsExt as _;
    pub use std::os::unix::fs::symlink;
    use std::path::Path;

    pub const ODD_STEMS: [&str; 2] = ["a \"b\"", "x:y"];

    pub fn flip_executable(path: &Path) {
        let metadata = fs::symlink_metadata(path).unwrap();
        if metadata.is_file() {
            let mode = fs::Permissions::from_mode(metadata.permissions().mode() ^ 0o111);
            fs::set_permissions(path, mode).unwrap();
        }
    }
}

/// Windows has no `"` or `:` in names and no modes, and git checks a link out as a file.
#[cfg(not(unix))]
mod system {
    use std::path::{Path, PathBuf};

    pub const ODD_STEMS: [&str; 2] = ["a 'b'", "x;y"];

    pub fn flip_executable(_: &Path) {}

    pub fn symlink(target: impl AsRef<[u8]>, path: PathBuf) -> std::io::Result<()> {
        std::fs::write(path, target)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Empty,
    Binary,
    CrlfInBlob,
    CrlfInWorkingTree,
    Lfs,
    Link,
    Submodule,
}

impl Kind {
    pub const ALL: &[Self] = &[
        Self::Text,
        Self::Empty,
        Self::Binary,
        Self::CrlfInBlob,
        Self::CrlfInWorkingTree,
        Self::Lfs,
        Self::Link,
        Self::Submodule,
    ];

    fn extension(self) -> &'static str {
        match self {
            Self::CrlfInWorkingTree => "bat",
            Self::Lfs => "psd",
            _ => "x",
        }
    }
}

struct Entry {
    path: String,
    kind: Kind,
    /// What its content is made from.
    lines: Vec<String>,
}

pub struct RandomChanges<'a> {
    scratch: &'a Scratch,
    kinds: &'a [Kind],
    seed: u32,
    draws: u32,
    id_length: usize,
    entries: Vec<Entry>,
}

impl<'a> RandomChanges<'a> {
    /// Makes the first commit of an empty repository, with an entry of each kind.
    pub fn start(scratch: &'a Scratch, seed: u32, kinds: &'a [Kind]) -> Self {
        scratch.git(&["config", "filter.lfs.clean", LFS_CLEAN]);
        let id_length = scratch.git(&["hash-object", "--stdin"]).len();
        let mut changes = Self { scratch, kinds, seed, draws: 0, id_length, entries: Vec::new() };
        kinds.iter().for_each(|kind| changes.add(*kind));
        scratch.commit("Start", &[(".gitattributes", ATTRIBUTES), ("link-target", "target\n")]);
        changes
    }

    /// Changes about half the entries and adds one. Only submodules are staged.
    pub fn change(&mut self) {
        for entry in std::mem::take(&mut self.entries) {
            match self.below(12) {
                0 => self.remove(&entry),
                1 | 2 => self.edit(entry),
                3 => self.rename(entry, 0),
                4 => self.rename(entry, 1),
                5 => self.flip_mode(entry),
                6 => self.change_kind(entry),
                _ => self.entries.push(entry),
            }
        }
        let kind = self.pick(self.kinds);
        self.add(kind);
    }

    fn token(&mut self) -> String {
        self.draws += 1;
        sha256(format!("{} {}", self.seed, self.draws))
    }

    fn below(&mut self, bound: usize) -> usize {
        usize::from_str_radix(&self.token()[..6], 16).unwrap() % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn new_path(&mut self, kind: Kind) -> String {
        let (folder, stem) = (self.pick(FOLDERS), self.pick(STEMS));
        format!("{folder}{stem}-{}.{}", self.draws, kind.extension())
    }

    fn new_lines(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.token()[..24].to_owned()).collect()
    }

    fn add(&mut self, kind: Kind) {
        let count = 2 + self.below(10);
        let entry = Entry { path: self.new_path(kind), kind, lines: self.new_lines(count) };
        self.put(entry);
    }

    fn edit(&mut self, mut entry: Entry) {
        let (place, count) = (self.below(entry.lines.len()), 1 + self.below(3));
        entry.lines.splice(place..=place, self.new_lines(count));
        self.remove(&entry);
        self.put(entry);
    }

    fn rename(&mut self, mut entry: Entry, added_lines: usize) {
        self.remove(&entry);
        entry.path = self.new_path(entry.kind);
        entry.lines.extend(self.new_lines(added_lines));
        self.put(entry);
    }

    fn flip_mode(&mut self, entry: Entry) {
        flip_executable(&self.place(&entry));
        self.entries.push(entry);
    }

    /// Keeps the path, so only kinds that no attribute selects can take each other's place.
    fn change_kind(&mut self, mut entry: Entry) {
        let kind = self.pick(self.kinds);
        if kind.extension() != entry.kind.extension() {
            return self.edit(entry);
        }
        self.remove(&entry);
        entry.kind = kind;
        self.put(entry);
    }

    fn place(&self, entry: &Entry) -> PathBuf {
        self.scratch.path(&format!("repo/{}", entry.path))
    }

    fn remove(&self, entry: &Entry) {
        if entry.kind == Kind::Submodule {
            self.scratch.git(&["update-index", "--force-remove", &entry.path]);
            fs::remove_dir(self.place(entry)).unwrap();
        } else {
            fs::remove_file(self.place(entry)).unwrap();
        }
    }

    fn put(&mut self, entry: Entry) {
        let place = self.place(&entry);
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        let text = |end: &str| entry.lines.join(end) + end;
        let binary = format!("\0{}", text("\n"));
        let digest = sha256(&binary);
        match entry.kind {
            // Every other one lacks its last line break.
            Kind::Text if entry.lines.len() % 2 == 1 => fs::write(place, entry.lines.join("\n")),
            Kind::Text => fs::write(place, text("\n")),
            Kind::Empty => fs::write(place, ""),
            Kind::Binary => fs::write(place, binary),
            Kind::CrlfInBlob | Kind::CrlfInWorkingTree => fs::write(place, text("\r\n")),
            Kind::Lfs => {
                let version = "version https://git-lfs.github.com/spec/v1";
                let pointer = format!("{version}\noid sha256:{digest}\nsize {}\n", binary.len());
                self.scratch.write(&format!("pointers/{}", entry.path), pointer);
                fs::write(place, binary)
            }
            Kind::Link if entry.lines.len() % 2 == 1 => symlink(&digest[..8], place),
            Kind::Link => {
                symlink("../".repeat(entry.path.matches('/').count()) + "link-target", place)
            }
            Kind::Submodule => {
                let gitlink = format!("160000,{},{}", &digest[..self.id_length], entry.path);
                self.scratch.git(&["update-index", "--add", "--cacheinfo", &gitlink]);
                fs::create_dir(place)
            }
        }
        .unwrap();
        self.entries.push(entry);
    }
}
