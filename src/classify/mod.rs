//! Sorts everything under an input into typed artifacts (SPEC.md section 2, "Finding items").
//! Nothing is verified here.

mod artifact;
mod bundle;
mod companions;
mod content;
mod foreign;
mod issuer_folder;
mod main_file;

use std::sync::Arc;

pub use artifact::{Artifact, Document, LogFile, SigningFiles, WorkFiles};
pub use bundle::take_evidence;
pub use content::MOVE_IT_AWAY;
pub use main_file::MainFile;

use self::bundle::EvidencePair;
use self::companions::{Named, Place};
use self::content::Content;
use crate::glob::Glob;
use crate::input::{self, Entry, Folder, Input, Intake, Listing, Root, relative};
use crate::parallel;
use crate::report::{Excluded, Exclusion};
use crate::verdict::{Code, Family, Finding};
use crate::work::names;

/// Everything under the input, by path. Unless all of it was excluded, something in it is an item.
pub fn classify(input: &Input, exclude: &[Glob], intake: &Arc<Intake>) -> Vec<Artifact> {
    let label = input.label();
    let walk = Walk { top: &label, exclude };
    let mut found = Found::default();
    match input.open(intake) {
        _ if walk.set_aside(&label, "", &mut found) => return found.artifacts,
        Ok(Root::Folder(folder)) => found.folders.push(folder),
        Ok(Root::File(entry)) => {
            walk.named_file(entry, &Named::new(input, &label, intake), &mut found)
        }
        Err(why) => found.artifacts.push(Artifact::unreadable(&label, why)),
    }
    // A level at a time, so that no depth of folders can fill the stack.
    while !found.folders.is_empty() {
        let level = std::mem::take(&mut found.folders);
        parallel::map_owned(level, |folder| walk.folder(folder))
            .into_iter()
            .for_each(|more| found.add(more));
        if let Err(why) = intake.check_file_count() {
            return vec![Artifact::unreadable(&label, why)];
        }
    }
    let mut artifacts = found.artifacts;
    issuer_folder::join(&mut artifacts, &found.companions);
    if artifacts.iter().all(|one| matches!(one, Artifact::Other(_) | Artifact::Excluded(_))) {
        let why = Finding::new(Code::NothingToVerify, "no receipt.json, and no other receipt");
        artifacts.push(Artifact::unreadable(&label, why));
    }
    artifacts.sort_by(|a, b| a.path().cmp(b.path()));
    artifacts
}

#[derive(Default)]
struct Found {
    artifacts: Vec<Artifact>,
    /// Still to be looked into. An archive is one.
    folders: Vec<Folder>,
    /// The artifacts that may turn out to belong to a receipt.
    companions: Vec<Entry>,
}

impl Found {
    fn add(&mut self, more: Self) {
        self.artifacts.extend(more.artifacts);
        self.folders.extend(more.folders);
        self.companions.extend(more.companions);
    }

    fn add_file(&mut self, entry: &Entry, content: Result<Content, Finding>) {
        let path = entry.path();
        if !stands_alone(entry, &content) && issuer_folder::may_be_wanted(entry) {
            self.companions.push(entry.clone());
        }
        self.artifacts.push(match content {
            Ok(Content::Archive(folder)) => return self.folders.push(folder),
            Ok(Content::Receipt(Family::Work, entry)) => Artifact::work(WorkFiles::loose(entry)),
            Ok(Content::Receipt(Family::Trade, entry)) => {
                Artifact::Document(Document::Trade(entry))
            }
            Ok(Content::Receipt(_, entry)) => Artifact::evidence(entry, SigningFiles::default()),
            Ok(Content::Log(entry, wrapper)) => Artifact::Log(LogFile { entry, wrapper }),
            Ok(Content::Ledger(entry)) => Artifact::Ledger(entry),
            // The reference issuer's record of actions is empty until the first.
            Ok(Content::Empty)
                if content::has_json_name(entry.name()) && entry.name() != "capture.jsonl" =>
            {
                Artifact::Empty(path.to_owned())
            }
            Ok(Content::Empty | Content::Other) => Artifact::Other(path.to_owned()),
            Err(why) => Artifact::unreadable(path, why),
        });
    }
}

/// A companion's name does not excuse a file that holds, or may hold, receipts of its own.
fn stands_alone(file: &Entry, content: &Result<Content, Finding>) -> bool {
    match content {
        Ok(Content::Receipt(Family::Evidence, _)) => !file.name().ends_with(names::COMPLETION_END),
        Ok(Content::Other | Content::Empty) => false,
        Ok(_) => true,
        Err(why) => !why.code.is_failure(),
    }
}

struct Walk<'a> {
    /// The path given.
    top: &'a str,
    exclude: &'a [Glob],
}

impl Walk<'_> {
    fn folder(&self, folder: Folder) -> Found {
        let (mut found, path) = (Found::default(), folder.path().to_owned());
        let sorted = self.list(folder, &mut found).and_then(|mut listing| {
            let bundle = bundle::take(&path, &mut listing);
            let evidence = match bundle {
                Some(_) => self.evidence_folder(&mut listing, &mut found),
                None => Ok(Default::default()),
            };
            found.add(loose_files(listing));
            let (evidence, beside_evidence) = evidence?;
            for entry in &beside_evidence.files {
                found.add_file(entry, content::of(entry));
            }
            found.folders.extend(beside_evidence.folders);
            Ok(bundle.map(|bundle| bundle.map(|files| WorkFiles { evidence, ..files })))
        });
        match sorted {
            Ok(Some(Ok(mut files))) => {
                let others =
                    found.artifacts.extract_if(.., |one| matches!(one, Artifact::Other(_)));
                files.not_covered =
                    others.map(|other| relative(&path, other.path()).to_owned()).collect();
                found.artifacts.push(Artifact::work(files));
            }
            Ok(Some(Err(unreadable))) => found.artifacts.push(unreadable),
            Ok(None) => {}
            Err(why) => found.artifacts.push(Artifact::unreadable(&path, why)),
        }
        found
    }

    /// A bundle's evidence receipts, and what else lies with them.
    fn evidence_folder(
        &self,
        bundle: &mut Listing,
        found: &mut Found,
    ) -> Result<(Vec<Entry>, Listing), Finding> {
        let folder = bundle.take_folder(names::EVIDENCE);
        let mut listing =
            folder.map(|folder| self.list(folder, found)).transpose()?.unwrap_or_default();
        Ok((take_evidence(&mut listing), listing))
    }

    /// A receipt that was named means it with its companions, and so does each of those.
    fn named_file(&self, entry: Entry, named: &Named, found: &mut Found) {
        if let Some(place) = named.receipt_of(&entry) {
            let Some(receipt) = named.find(&place) else {
                let why = place.receipt_missing();
                return found.artifacts.push(Artifact::unreadable(entry.path(), why));
            };
            let path = &named.path_of(&place);
            return self.named_file(receipt, &Named { path, ..*named }, found);
        }
        self.given_file(entry, named, found);
        found.companions.clear();
        let Some(Artifact::Document(mut document)) =
            found.artifacts.pop_if(|last| matches!(last, Artifact::Document(_)))
        else {
            return;
        };
        let (folder, mut uses_key) = (named.folder(), false);
        let mut find = |place: Place| {
            uses_key |= matches!(place, Place::In(names::KEY_FOLDER, _));
            named.find(&place).filter(|file| !self.set_aside(file.path(), file.name(), found))
        };
        match &mut document {
            Document::Work(files) => companions::gather(files, &folder, find),
            Document::Evidence(receipt, signing) if signing.envelope.is_none() => {
                let place = Place::of_envelope(&folder, receipt.name());
                signing.envelope = place.and_then(&mut find);
                signing.public_key =
                    signing.envelope.as_ref().and_then(|_| find(Place::public_key()));
            }
            _ => {}
        }
        let private_key = Place::In(names::KEY_FOLDER, names::PRIVATE_KEY.to_owned());
        let private_key = uses_key.then(|| named.find(&private_key)).flatten();
        found.artifacts.extend(private_key.map(|file| Artifact::Other(file.path().to_owned())));
        found.artifacts.push(Artifact::Document(document));
    }

    /// A file that was given means that file and those that belong to it, and no others.
    fn given_file(&self, entry: Entry, named: &Named, found: &mut Found) {
        let folder = || input::folder_of(&entry, named.on_disk.then_some(named.path), named.intake);
        if entry.name() == names::RECEIPT
            && let Some(bundle) = self.given_bundle(&entry, folder(), found)
        {
            return found.artifacts.push(bundle);
        }
        match bundle::evidence_pair(&entry, |name| named.beside(name)) {
            Some(EvidencePair::Receipt(artifact)) => found.artifacts.push(artifact),
            Some(EvidencePair::Envelope(receipt)) => self.given_file(receipt, named, found),
            None => match (content::of(&entry), entry.obstacle()) {
                (_, Some(obstacle)) => found.add_file(&entry, Err(obstacle.why.clone())),
                (Ok(Content::Empty), _) => {
                    found.artifacts.push(Artifact::Empty(entry.path().to_owned()))
                }
                (Ok(Content::Other), _) => found.add_file(&entry, Err(crate::shape::unknown())),
                (content, _) => found.add_file(&entry, content),
            },
        }
    }

    fn given_bundle(&self, receipt: &Entry, folder: Folder, found: &mut Found) -> Option<Artifact> {
        let path = folder.path().to_owned();
        let gather = || {
            let mut listing = self.list(folder, found)?;
            listing.put_file(receipt.clone());
            let Some(bundle) = bundle::take(&path, &mut listing) else { return Ok(None) };
            let (evidence, beside_evidence) = self.evidence_folder(&mut listing, found)?;
            let rest = [&listing, &beside_evidence];
            let files = rest.iter().flat_map(|rest| &rest.files).map(|file| file.path().to_owned());
            let folders = rest
                .iter()
                .flat_map(|rest| &rest.folders)
                .map(|folder| format!("{}/", folder.path()));
            let not_covered =
                files.chain(folders).map(|other| relative(&path, &other).to_owned()).collect();
            let whole = |files| Artifact::work(WorkFiles { evidence, not_covered, ..files });
            Ok(Some(bundle.map_or_else(|unreadable| unreadable, whole)))
        };
        gather().unwrap_or_else(|why| Some(Artifact::unreadable(&path, why)))
    }

    /// The folder's listing, less what is excluded.
    fn list(&self, folder: Folder, found: &mut Found) -> Result<Listing, Finding> {
        let mut listing = folder.list()?;
        listing.files.retain(|file| !self.set_aside(file.path(), file.name(), found));
        listing.folders.retain(|inner| !self.set_aside(inner.path(), inner.name(), found));
        Ok(listing)
    }

    /// Records the path as excluded, if it is. A pattern is for the way from the path given, or for
    /// the whole path as reports show it.
    fn set_aside(&self, path: &str, name: &str, found: &mut Found) -> bool {
        let matches = |glob: &Glob| glob.matches(relative(self.top, path)) || glob.matches(path);
        let reason = match name.strip_prefix(".agent-receipt-") {
            _ if self.exclude.iter().any(matches) => Exclusion::Exclude,
            Some(rest) if rest.ends_with(".tmp") => Exclusion::Staging,
            _ => return false,
        };
        found.artifacts.push(Artifact::Excluded(Excluded { path: path.to_owned(), reason }));
        true
    }
}

fn loose_files(listing: Listing) -> Found {
    let sorted = parallel::map(&listing.files, |entry| {
        let mut found = Found::default();
        match bundle::evidence_pair(entry, |name| listing.file(name).cloned()) {
            Some(EvidencePair::Receipt(artifact)) => {
                // An envelope's receipt may yet be found in another folder.
                let is_unpaired = matches!(artifact, Artifact::Document(Document::Unreadable(..)));
                if is_unpaired && issuer_folder::may_be_wanted(entry) {
                    found.companions.push(entry.clone());
                }
                found.artifacts.push(artifact);
            }
            Some(EvidencePair::Envelope(_)) => {}
            None => found.add_file(entry, content::of(entry)),
        }
        found.artifacts.shrink_to_fit();
        found
    });
    let mut found = Found { folders: listing.folders, ..Found::default() };
    sorted.into_iter().for_each(|one| found.add(one));
    found
}
