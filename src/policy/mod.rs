//! One file of keys and rules, which serves several commands (SPEC.md section 9).

mod calls;
mod pattern;
mod syntax;
mod work;

pub(crate) use calls::CallRules;
pub(crate) use pattern::Pattern;
pub use work::WorkRules;

use crate::file::File;
use crate::key::Holder;
use crate::limits;
use crate::verdict::{Code, Finding};

/// Named keys with roles, and rules for work and tool calls.
///
/// ```
/// use agent_receipt::issue::PrivateKey;
/// use agent_receipt::{File, Options, Policy};
///
/// let text = "[[key]]\nname = 'CI'\nsigns = ['work']\nfile = 'ci.pem'";
/// let pem = PrivateKey::from_seed(&[7; 32]).public_pem();
/// let policy = Policy::parse(File::new("policy.toml", text))?
///     .with_key_files(|name| Ok(File::new(name, pem.clone())))?;
///
/// let mut options = Options::default();
/// options.policy = Some(policy);
/// # Ok::<(), agent_receipt::Finding>(())
/// ```
#[derive(Clone, Debug)]
pub struct Policy {
    file: File,
    keys: Vec<(Holder, KeySource)>,
    work: WorkRules,
    calls: CallRules,
}

#[derive(Clone, Debug)]
enum KeySource {
    /// Written in the policy itself.
    Value(File),
    /// The name of a file that has not been supplied.
    Named(String),
    Supplied(File),
}

impl Policy {
    /// Reads the policy's own text. If it names key files, a run needs [`Self::with_key_files`].
    pub fn parse(file: File) -> Result<Self, Finding> {
        if file.bytes().len() > limits::POLICY_BYTES {
            let kib = limits::POLICY_BYTES >> 10;
            let message = format!("the policy is larger than the limit of {kib} KiB");
            let advice = "Name its keys by `file`, or use fewer patterns.";
            let finding = Finding::new(Code::PastLimit, message).next(advice);
            return Err(file.blame(finding));
        }
        let (keys, work, calls) = syntax::read(&file).map_err(|finding| file.blame(finding))?;
        Ok(Self { file, keys, work, calls })
    }

    /// The key files that are still to be supplied, as the policy spells them.
    pub fn missing_key_files(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().filter_map(|(_, source)| match source {
            KeySource::Named(name) => Some(name.as_str()),
            KeySource::Value(_) | KeySource::Supplied(_) => None,
        })
    }

    /// Supplies the key files. `read` is given each `file` as the policy spells it.
    pub fn with_key_files(
        mut self,
        mut read: impl FnMut(&str) -> Result<File, Finding>,
    ) -> Result<Self, Finding> {
        for (_, source) in &mut self.keys {
            if let KeySource::Named(name) = source {
                *source = KeySource::Supplied(read(name)?);
            }
        }
        Ok(self)
    }

    /// Its `[work]` table.
    pub fn work(&self) -> &WorkRules {
        &self.work
    }

    pub(crate) fn calls(&self) -> &CallRules {
        &self.calls
    }

    pub(crate) fn file(&self) -> &File {
        &self.file
    }

    /// The policy itself, and the key files that were supplied.
    pub(crate) fn files(&self) -> Vec<&File> {
        let key_files = self.keys.iter().filter_map(|(_, source)| match source {
            KeySource::Supplied(file) => Some(file),
            KeySource::Value(_) | KeySource::Named(_) => None,
        });
        [&self.file].into_iter().chain(key_files).collect()
    }

    pub(crate) fn keys(&self) -> Result<Vec<(&File, &Holder)>, Finding> {
        let each = self.keys.iter().map(|(holder, source)| match source {
            KeySource::Value(file) | KeySource::Supplied(file) => Ok((file, holder)),
            KeySource::Named(name) => {
                let message = format_args!("its key file {name} was not supplied");
                Err(self.file.blame(
                    Finding::new(Code::BadPolicy, message)
                        .next("Supply it with `Policy::with_key_files`, or use `Policy::read`."),
                ))
            }
        });
        each.collect()
    }
}
