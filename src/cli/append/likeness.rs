//! Whether two files are one, and who may use them: what differs between systems.

pub use system::{create, is_at, is_replaceable, open, owner_may_write, share_access};

#[cfg(unix)]
mod system {
    use std::fs::{self, File, Metadata};
    use std::io;
    use std::os::unix::fs::{MetadataExt as _, OpenOptionsExt as _, fchown};
    use std::path::Path;

    /// A new file with no wider a mode than `model`.
    pub fn create(path: &Path, model: Option<&Metadata>) -> io::Result<File> {
        let mode = model.map_or(0o666, |model| model.mode() & 0o666);
        File::options().read(true).write(true).create_new(true).mode(mode).open(path)
    }

    pub fn open(path: &Path) -> io::Result<File> {
        File::options().read(true).write(true).open(path)
    }

    /// Gives `file` the group, mode and owner of `model`, as far as it can.
    pub fn share_access(file: &File, model: &Metadata) -> io::Result<()> {
        fchown(file, None, Some(model.gid()))?;
        file.set_permissions(model.permissions())?;
        fchown(file, Some(model.uid()), None)
    }

    pub fn is_at(file: &File, path: &Path) -> bool {
        let identity = |metadata: Metadata| (metadata.dev(), metadata.ino());
        let (open, named) = (file.metadata().map(identity), fs::metadata(path).map(identity));
        matches!((open, named), (Ok(open), Ok(named)) if open == named)
    }

    /// A rename would leave the log's other hard links behind.
    pub fn is_replaceable(log: &Metadata) -> bool {
        log.nlink() == 1
    }

    /// In a shared folder such as /tmp, anyone can leave a file under a journal's name.
    pub fn owner_may_write(journal: &Metadata, log: &Metadata) -> bool {
        journal.uid() == log.uid()
            || (journal.gid() == log.gid() && log.mode() & 0o020 != 0)
            || log.mode() & 0o002 != 0
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{self, File, Metadata};
    use std::io::{self, ErrorKind};
    use std::path::Path;
    use std::time::{Duration, SystemTime};

    pub fn create(path: &Path, _: Option<&Metadata>) -> io::Result<File> {
        let file = past_deletion(|| File::create_new(path))?;
        // For `is_at`. The system's own times are coarse, and NTFS gives a file the creation time
        // of one that just had its name, so two empty files would look like one.
        let _ = file.set_modified(SystemTime::now());
        Ok(file)
    }

    pub fn open(path: &Path) -> io::Result<File> {
        past_deletion(|| File::options().read(true).write(true).open(path))
    }

    /// Windows denies access to a name for the moment in which a rival's file is being deleted.
    fn past_deletion(open: impl Fn() -> io::Result<File>) -> io::Result<File> {
        for _ in 0..50 {
            match open() {
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                opened => return opened,
            }
        }
        open()
    }

    pub fn share_access(_: &File, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    /// The standard library gives no file identity here, so this goes by times and length.
    pub fn is_at(file: &File, path: &Path) -> bool {
        let marks = |of: Metadata| (of.created().ok(), of.modified().ok(), of.len());
        let (open, named) = (file.metadata().map(marks), fs::metadata(path).map(marks));
        matches!((open, named), (Ok(open), Ok(named)) if open == named)
    }

    /// A copy would not have the log's access rules.
    pub fn is_replaceable(_: &Metadata) -> bool {
        false
    }

    pub fn owner_may_write(_: &Metadata, _: &Metadata) -> bool {
        true
    }
}
