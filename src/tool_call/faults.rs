//! A log's findings, by the check that each belongs to.

use crate::verdict::{Code, Finding, Findings};

#[derive(Default)]
pub(super) struct Faults {
    pub parse: Findings,
    pub signature: Findings,
    pub link: Findings,
    pub end: Findings,
}

impl Faults {
    pub fn push(&mut self, finding: Finding) {
        use Code::*;
        match finding.code {
            Edited | OtherSigner | WrongRole | KeyWindow | KeyRevoked | KeyNeeded
            | SignatureMissing | UnsupportedAlgorithm | BadRotation | Undecidable => {
                self.signature.push(finding)
            }
            Sequence | AfterEnd | Inserted | Repeated => self.link.push(finding),
            _ => self.parse.push(finding),
        }
    }

    pub fn any_failure(&self) -> bool {
        [&self.parse, &self.signature, &self.link, &self.end].iter().any(|all| all.any_failure())
    }
}
