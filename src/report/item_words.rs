//! The words for one item. None of this bears on its outcome.

use super::{Facts, Item, Recorded, Section};
use crate::verdict::{CheckId, Finding, Outcome, Status};

impl Item {
    /// Its signer, as the reports for people put it.
    pub(crate) fn signer_word(&self) -> &'static str {
        match self.revoked_at() {
            Some(_) => "pinned (since revoked)",
            None => self.signer().word(self.outcome() == Outcome::Pass),
        }
    }

    /// Each fingerprint, with the key's name if it has one.
    pub(crate) fn named_keys(&self) -> Vec<String> {
        let named = |(index, key): (usize, &String)| match self.key_names().get(index) {
            Some(Some(name)) => format!("{key} ({name})"),
            _ => key.clone(),
        };
        self.keys().iter().enumerate().map(named).collect()
    }

    /// The finding that best explains the outcome, with the check that made it.
    pub(crate) fn cause(&self) -> Option<(Option<CheckId>, &Finding)> {
        let decisive = self.checks().iter().filter(|check| check.outcome() == self.outcome());
        let firsts = decisive.filter_map(|check| Some((Some(check.id), check.findings.first()?)));
        // In a log the earliest fault comes first, whichever check found it.
        let earliest = firsts.min_by_key(|(_, finding)| (finding.at.is_none(), finding.at));
        self.error.as_deref().map(|error| (None, error)).or(earliest)
    }

    /// Why it did not pass, in one line.
    pub(crate) fn reason(&self) -> String {
        match self.cause() {
            Some((_, Finding { at: Some(at), message, .. })) => format!("{at}: {message}"),
            Some((_, finding)) => finding.message.to_string(),
            None if self.outcome() == Outcome::Pass => String::new(),
            None => self
                .checks()
                .iter()
                .find(|check| check.status == Status::Skip)
                .map(|check| check.message.to_string())
                .unwrap_or_default(),
        }
    }

    pub(crate) fn recorded(&self) -> Option<Recorded> {
        self.facts.as_ref().map(|facts| match facts {
            Facts::Work(receipt) => receipt.recorded(),
            Facts::Evidence(receipt) => receipt.recorded(),
            Facts::ToolCall(facts) => facts.recorded(),
            Facts::Trade(facts) => facts.recorded(),
            Facts::Ledger(facts) => facts.recorded(),
        })
    }

    /// Whether it is authentic, but what it records is not good.
    pub(crate) fn records_failed_work(&self) -> bool {
        self.outcome() == Outcome::Pass
            && self.recorded().is_some_and(|recorded| recorded.failed_work)
    }

    /// What it records if it passed, and otherwise why it did not.
    pub(crate) fn gist(&self) -> String {
        match self.recorded().filter(|_| self.outcome() == Outcome::Pass) {
            Some(recorded) => recorded.summary,
            None => self.reason(),
        }
    }

    pub(crate) fn sections(&self) -> Vec<Section> {
        match &self.facts {
            Some(Facts::Work(receipt)) => receipt.sections(),
            Some(Facts::Evidence(receipt)) => receipt.sections(),
            Some(Facts::ToolCall(facts)) => facts.sections(),
            Some(Facts::Trade(facts)) => facts.sections(),
            Some(Facts::Ledger(facts)) => facts.sections(),
            None => Vec::new(),
        }
    }
}
