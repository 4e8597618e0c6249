//! A log that was just rotated is empty, and that is no fault.

use std::collections::BTreeSet;

use crate::classify::{Artifact, MOVE_IT_AWAY};
use crate::file::empty_input;

/// Makes each empty file an error, unless a rotated sibling is among the logs. Gives the notes.
pub fn settle(artifacts: &mut [Artifact]) -> Vec<String> {
    let is_empty = |artifact: &Artifact| matches!(artifact, Artifact::Empty(_));
    let any_empty = artifacts.iter().any(is_empty);
    let logs = artifacts.iter().filter(|one| any_empty && matches!(one, Artifact::Log(_)));
    let logs: BTreeSet<String> = logs.map(|log| log.path().to_owned()).collect();
    let mut notes = Vec::new();
    for artifact in artifacts.iter_mut().filter(|artifact| is_empty(artifact)) {
        let path = artifact.path().to_owned();
        *artifact = match rotated_sibling(&path, &logs) {
            Some(sibling) => {
                notes.push(format!("{path} is empty, as after a rotation to {sibling}."));
                Artifact::Other(path)
            }
            None => Artifact::unreadable(&path, empty_input().next(MOVE_IT_AWAY)),
        };
    }
    notes
}

/// The same name with a number or a date, before or after its extension.
fn rotated_sibling<'a>(path: &str, logs: &'a BTreeSet<String>) -> Option<&'a str> {
    let stem = path.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map(|(stem, _)| stem);
    let starts = [Some(path), stem].into_iter().flatten();
    let mut starts = starts.flat_map(|start| ['.', '-', '_'].map(|mark| format!("{start}{mark}")));
    starts.find_map(|start| {
        let mut numbered = logs.range(format!("{start}0")..format!("{start}:"));
        numbered.find(|log| !log[start.len()..].contains('/')).map(String::as_str)
    })
}
