//! The one file that a command about a single receipt means.

use super::companions::{Named, Place};
use crate::input::{Entry, Input, Intake, Opened, Root};
use crate::verdict::{Code, Finding};
use crate::work::names;

pub struct MainFile {
    pub entry: Entry,
    pub envelope: Option<Entry>,
    /// Whether a detached signature lies beside it.
    pub is_signed_whole: bool,
}

impl MainFile {
    pub fn of(input: &Input) -> Result<Self, Finding> {
        let intake = Intake::new(false);
        let folder = match input.open(&intake)? {
            Root::Folder(folder) => folder,
            Root::File(entry) => match entry.open()? {
                Opened::Archive(folder) => folder,
                Opened::Plain(file) => {
                    return Ok(Self::named(
                        file.entry,
                        &Named::new(input, &input.label(), &intake),
                    ));
                }
            },
        };
        let listing = folder.list()?;
        let entry = match &listing.files[..] {
            [only] if listing.folders.is_empty() => Some(only),
            _ => listing.file(names::RECEIPT),
        };
        let entry = entry.ok_or_else(|| {
            Finding::new(Code::NothingToVerify, "the folder has no receipt.json")
                .next("Give one file, or one bundle's folder.")
        })?;
        Ok(Self::with(entry.clone(), |name| listing.file(name).cloned()))
    }

    /// A detached signature stands for the file that it signs.
    fn named(entry: Entry, named: &Named) -> Self {
        let beside = |name: &str| named.beside(name);
        let signed = entry.name().strip_suffix(names::SIGNATURE_END).and_then(beside);
        let mut main = Self::with(signed.unwrap_or(entry), beside);
        let elsewhere = || named.find(&Place::of_envelope(&named.folder(), main.entry.name())?);
        main.envelope = main.envelope.clone().or_else(elsewhere);
        main
    }

    fn with(entry: Entry, beside: impl Fn(&str) -> Option<Entry>) -> Self {
        let envelope = match entry.name() {
            names::RECEIPT => beside(names::ENVELOPE),
            name => names::evidence_envelope_of(name).and_then(|name| beside(&name)),
        };
        let is_signed_whole =
            beside(&format!("{}{}", entry.name(), names::SIGNATURE_END)).is_some();
        Self { entry, envelope, is_signed_whole }
    }
}
