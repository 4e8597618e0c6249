//! The only reads of what is to be verified. Disk, memory, standard input and the containers in
//! them all become the same [`Folder`]s and [`Entry`]s. Nothing here knows a receipt format.

mod archive;
mod container;
mod disk;
mod entry;
mod folder;
mod intake;
mod path;
mod source;
mod spool;
mod store;
mod tar;
mod text;
mod unpack;
mod zip;

use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use container::Opened;
pub(crate) use disk::beside;
pub(crate) use entry::{Entry, Pieces};
pub(crate) use folder::{Folder, Listing};
pub(crate) use intake::Intake;
pub(crate) use path::relative;
pub(crate) use spool::Spool;

use self::archive::{Content, Member};
use self::source::Source;
use self::store::Store;
use crate::file::{File, too_large};
use crate::limits;
use crate::policy::Policy;
use crate::verdict::Finding;

/// Something to verify.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A file or a folder. Zip, tar and gzip are opened wherever they are met.
    Path(PathBuf),
    /// One file on standard input.
    Stdin,
    /// One file in memory, such as a log or an archive, with nothing beside it.
    File(File),
    /// A folder in memory. Each file's name is its path, with `/` between folders.
    Files(Vec<File>),
    /// The same, with a name for the folder.
    Folder(String, Vec<File>),
}

impl<P: Into<PathBuf>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::Path(path.into())
    }
}

/// What an [`Input`] turns out to be.
pub(crate) enum Root {
    File(Entry),
    Folder(Folder),
}

impl Input {
    /// The name that reports use.
    pub(crate) fn label(&self) -> String {
        match self {
            Self::Path(path) => path::label_of(path),
            Self::Stdin => "-".to_owned(),
            Self::File(file) => file.name().to_owned(),
            Self::Files(_) => ".".to_owned(),
            Self::Folder(name, _) => name.clone(),
        }
    }

    /// Where it lies on disk, if it does.
    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    pub(crate) fn open(&self, intake: &Arc<Intake>) -> Result<Root, Finding> {
        match self {
            Self::Path(path) => disk::open(path, self.label(), intake),
            Self::Stdin => {
                let source = Source::Whole(Store::spooled(Spool::of(std::io::stdin())));
                Ok(Root::File(Entry::new(self.label(), Ok(source), 0, intake)))
            }
            Self::File(file) => {
                let source = Source::Whole(Store::memory(file));
                Ok(Root::File(Entry::new(self.label(), Ok(source), 0, intake)))
            }
            Self::Files(files) | Self::Folder(_, files) => {
                let member = |file: &File| {
                    intake.count_file().map(|()| Member {
                        name: file.name().replace('\\', "/"),
                        content: Content::File(Ok(Source::Whole(Store::memory(file)))),
                    })
                };
                let members = files.iter().map(member).collect::<Result<_, _>>()?;
                let members = archive::normalised(members)?;
                Ok(Root::Folder(Folder::in_archive(self.label(), members, 0, intake)))
            }
        }
    }
}

/// The folder that a file was given in. One that is not on disk has nothing beside it.
pub(crate) fn folder_of(file: &Entry, on_disk: Option<&Path>, intake: &Arc<Intake>) -> Folder {
    match on_disk {
        Some(path) => disk::folder_of(path, intake),
        None => Folder::in_archive(path::parent(file.path()).to_owned(), Vec::new(), 0, intake),
    }
}

impl Policy {
    /// Reads a policy, and the key files that it names, which are found from its own folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Finding> {
        let folder = path.as_ref().parent().unwrap_or(Path::new(""));
        Self::parse(File::read(&path)?)?.with_key_files(|name| {
            File::read(folder.join(name)).map_err(|finding| {
                finding.next(
                    "A key's `file` is found from the policy's own folder. Put it there, or \
                     write the key into the policy as its `value`.",
                )
            })
        })
    }
}

impl File {
    /// Reads a file or a pipe of at most 64 MiB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Finding> {
        let label = path::label_of(path.as_ref());
        let read = || {
            let mut bytes = Vec::new();
            let file = std::fs::File::open(&path)?;
            file.take(limits::DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            if bytes.len() > limits::DOCUMENT_BYTES { Err(too_large()) } else { Ok(bytes) }
        };
        read().map(|bytes| Self::new(&label, bytes)).map_err(|finding| finding.in_file(&label))
    }
}
