//! What the files chosen for one field stand for.

use std::collections::BTreeMap;

use agent_receipt::{File, Finding, Input, Policy};

pub enum Refusal {
    /// The command line would say the same.
    Finding(Finding),
    Unclear(String),
}

impl From<Finding> for Refusal {
    fn from(finding: Finding) -> Self {
        Self::Finding(finding)
    }
}

/// One file or one folder keeps its name. Several are taken as the contents of a folder, so that a
/// bundle's files can be chosen together.
pub fn input(files: Vec<File>) -> Input {
    let top = files.first().and_then(|file| file.name().split_once('/')).map(|(top, _)| top);
    let inside = |file: &File| {
        let (folder, path) = file.name().split_once('/')?;
        (Some(folder) == top).then(|| file.renamed(path))
    };
    match (top, &files[..], files.iter().map(inside).collect()) {
        (None, [only], _) => Input::File(only.clone()),
        (Some(top), _, Some(inside)) => Input::Folder(top.to_owned(), inside),
        _ => Input::Files(files),
    }
}

/// A policy, and the key files that it names. A browser tells only their last names.
pub fn policy(mut files: Vec<File>) -> Result<Policy, Refusal> {
    let unclear = |message: String| Err(Refusal::Unclear(message));
    let is_alone = files.len() == 1;
    let is_policy = |file: &mut File| is_alone || file.name().to_lowercase().ends_with(".toml");
    let Ok([policy]) = <[File; 1]>::try_from(Vec::from_iter(files.extract_if(.., is_policy)))
    else {
        return unclear(
            "Under Policy, choose one .toml file, and the key files that it names.".into(),
        );
    };
    let policy = Policy::parse(policy)?;

    let mut wanted = BTreeMap::new();
    for name in policy.missing_key_files() {
        if let Some(other) = wanted.insert(last_name(name), name).filter(|other| *other != name) {
            return unclear(format!(
                "The policy names both {other} and {name}, which this page cannot tell apart. \
                Rename one, or use the command line."
            ));
        }
    }
    let mut supplied = BTreeMap::new();
    for file in &files {
        let Some(name) = wanted.remove(last_name(file.name())) else {
            return unclear(format!(
                "The policy does not name {}, or it was chosen twice. Remove it from Policy.",
                file.name()
            ));
        };
        supplied.insert(name.to_owned(), file.renamed(name));
    }
    if let Some(name) = wanted.into_values().next() {
        return unclear(format!("The policy names the key file {name}. Add it under Policy."));
    }
    Ok(policy.with_key_files(|name| Ok(supplied[name].clone()))?)
}

fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
