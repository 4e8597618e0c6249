//! The reference issuer keeps a receipt's companions beside it, and in the folders beside its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::artifact::{SigningFiles, WorkFiles};
use crate::input::{self, Entry, Input, Intake};
use crate::verdict::{Code, Finding};
use crate::work::names::{self, ANCHOR_FOLDER, EVIDENCE_FOLDER, KEY_FOLDER, RECEIPT_FOLDER};

/// Where a file lies, as seen from another.
pub enum Place {
    Beside(String),
    /// In this folder beside the other's own.
    In(&'static str, String),
}

impl Place {
    pub fn public_key() -> Self {
        Self::In(KEY_FOLDER, names::PUBLIC_KEY.to_owned())
    }

    /// The receipt of the file `name` in `folder`, if that name is a companion's.
    pub fn of_receipt(folder: &str, name: &str) -> Option<Self> {
        if let Some(receipt) = names::receipt_of_companion(name) {
            return Some(Self::Beside(receipt.to_owned()));
        }
        let stem = name.strip_suffix(names::ENVELOPE_END).filter(|_| folder == ANCHOR_FOLDER)?;
        Some(match names::evidence_receipt_of(name) {
            Some(receipt) => Self::In(EVIDENCE_FOLDER, receipt),
            None => Self::In(RECEIPT_FOLDER, format!("{stem}.json")),
        })
    }

    /// The envelope of the receipt `name` in `folder`.
    pub fn of_envelope(folder: &str, name: &str) -> Option<Self> {
        let envelope = match folder {
            RECEIPT_FOLDER => format!("{}{}", name.strip_suffix(".json")?, names::ENVELOPE_END),
            EVIDENCE_FOLDER => names::evidence_envelope_of(name)?,
            _ => return None,
        };
        Some(Self::In(ANCHOR_FOLDER, envelope))
    }

    /// The error for a companion whose receipt should be here.
    pub fn receipt_missing(&self) -> Finding {
        let place = match self {
            Self::Beside(name) => name.clone(),
            Self::In(folder, name) => format!("{folder}/{name}"),
        };
        Finding::new(Code::ReceiptMissing, format!("it belongs to the receipt {place}, not given"))
            .next("Give the folder that holds both, or ask the issuer for that receipt.")
    }
}

/// Gives a work receipt in `folder` the companions that `find` finds. A bundle's own come first.
pub fn gather(files: &mut WorkFiles, folder: &str, mut find: impl FnMut(Place) -> Option<Entry>) {
    let name = files.receipt.name();
    let mut fill = |slot: &mut Option<Entry>, place: Option<Place>| {
        if slot.is_none() {
            *slot = place.and_then(&mut find);
        }
    };
    let beside = |end| Some(Place::Beside(format!("{name}{end}")));
    let SigningFiles { envelope, public_key, detached } = &mut files.signing;
    fill(envelope, Place::of_envelope(folder, name).filter(|_| folder == RECEIPT_FOLDER));
    fill(detached, beside(names::SIGNATURE_END));
    let is_signed = folder == RECEIPT_FOLDER && (envelope.is_some() || detached.is_some());
    fill(public_key, is_signed.then(Place::public_key));
    fill(&mut files.sidecar, beside(names::SIDECAR_END));
    fill(&mut files.log_entry, beside(names::ENTRY_END));
    fill(&mut files.completion, beside(names::COMPLETION_END));
    fill(&mut files.approval, beside(names::APPROVAL_END));
    files.not_covered.retain(|other| names::receipt_of_companion(other) != Some(name));
}

/// A file that was named, and the way to the files around it.
pub struct Named<'a> {
    pub path: &'a Path,
    /// In memory or on standard input, nothing lies around it.
    pub on_disk: bool,
    pub intake: &'a Arc<Intake>,
}

impl<'a> Named<'a> {
    pub fn new(input: &'a Input, label: &'a str, intake: &'a Arc<Intake>) -> Self {
        let path = input.path().unwrap_or(Path::new(label));
        Self { path, on_disk: input.path().is_some(), intake }
    }

    pub fn beside(&self, name: &str) -> Option<Entry> {
        self.find(&Place::Beside(name.to_owned()))
    }

    /// The name of its folder, even where the path does not spell that.
    pub fn folder(&self) -> String {
        let path = self.on_disk.then(|| std::path::absolute(self.path).ok()).flatten();
        let path = path.unwrap_or_default();
        path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Where the receipt is that `file`, the named one, is a companion of.
    pub fn receipt_of(&self, file: &Entry) -> Option<Place> {
        if super::bundle::is_manifest(file) {
            return Some(Place::Beside(names::RECEIPT.to_owned()));
        }
        let is_paired = names::evidence_receipt_of(file.name())
            .is_some_and(|name| self.beside(&name).is_some());
        Place::of_receipt(&self.folder(), file.name())
            .filter(|_| !is_paired && !super::stands_alone(file, &super::content::of(file)))
    }

    pub fn path_of(&self, place: &Place) -> PathBuf {
        match place {
            Place::Beside(name) => self.path.with_file_name(name),
            Place::In(folder, name) => self.own_folder().with_file_name(folder).join(name),
        }
    }

    pub fn find(&self, place: &Place) -> Option<Entry> {
        let (Place::Beside(name) | Place::In(_, name)) = self.on_disk.then_some(place)?;
        let file = input::beside(&self.path_of(place), name, self.intake)?;
        let Place::In(folder, _) = place else { return Some(file) };
        // A link that leads out is not followed: it stands in for the file, and cannot be read.
        let folder = input::beside(&self.own_folder(), folder, self.intake)?;
        let leads_out = folder.obstacle().is_some_and(|obstacle| obstacle.may_hide_content);
        Some(if leads_out { folder } else { file })
    }

    /// A path that ends in the folder's name.
    fn own_folder(&self) -> PathBuf {
        let spelled = self.path.parent().filter(|folder| folder.file_name().is_some());
        spelled.map_or_else(|| Path::new("..").join(self.folder()), Path::to_owned)
    }
}
