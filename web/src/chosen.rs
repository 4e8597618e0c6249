//! What the files chosen for one field stand for.

use std::collections::{BTreeMap, BTreeSet};

use agent_receipt::{Family, File, Finding, Input, Policy, Report, Signer};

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
        _ => Input::Folder("chosen".to_owned(), files),
    }
}

/// What the way of choosing leaves open, which the report cannot know.
pub fn caveats(names: &[String], report: &Report) -> Vec<String> {
    let mut caveats = Vec::new();
    let (in_folders, loose): (Vec<_>, Vec<_>) = names.iter().partition(|name| name.contains('/'));
    if !in_folders.is_empty() {
        caveats.push(
            "A browser listed the folder, and leaves out symbolic links and names that are not \
            UTF-8. To be sure that nothing went unread, verify a zip or tar of it."
                .to_owned(),
        );
    }
    let was_chosen = |path: &str| loose.iter().any(|name| *name == last_name(path));
    let lacks_its_signature = report.items().iter().any(|item| {
        matches!(item.family(), Some(Family::Work | Family::Evidence))
            && item.signer() == Signer::Unsigned
            && (matches!(item.path(), "." | "chosen") || was_chosen(item.path()))
    });
    if lacks_its_signature {
        caveats.push(
            "Only the chosen files were read. If a signature lies beside a receipt, choose their folder."
                .to_owned(),
        );
    }
    let other = report.other_files().iter().find(|path| was_chosen(path));
    caveats.extend(other.map(|path| {
        format!(
            "{:?} is no receipt. If it is a key or a policy, it belongs in that box.",
            last_name(path)
        )
    }));
    caveats
}

/// A policy, and the key files that it names: found from its folder, or chosen by themselves.
pub fn policy(mut files: Vec<File>) -> Result<Policy, Refusal> {
    let unclear = |message: String| Err(Refusal::Unclear(message));
    let is_policy = |file: &mut File| file.name().to_lowercase().ends_with(".toml");
    let Ok([policy]) = <[File; 1]>::try_from(Vec::from_iter(files.extract_if(.., is_policy)))
    else {
        return unclear(
            "Under Policy, choose one .toml file, and the key files that it names.".into(),
        );
    };
    let folder =
        policy.name().strip_suffix(last_name(policy.name())).unwrap_or_default().to_owned();
    let policy = Policy::parse(policy)?;

    let (in_folders, mut loose): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.name().contains('/'));
    let mut supplied = BTreeMap::new();
    for name in BTreeSet::from_iter(policy.missing_key_files()) {
        let path = format!("{folder}{}", name.trim_start_matches("./"));
        let has_namesake = policy
            .missing_key_files()
            .any(|other| other != name && last_name(other) == last_name(name));
        let file = match in_folders.iter().find(|file| file.name() == path) {
            Some(file) => file.clone(),
            // Of a file that is chosen by itself, a browser tells only the last name.
            None => match loose.iter().position(|file| file.name() == last_name(name)) {
                Some(index) if !has_namesake => loose.remove(index).renamed(name),
                _ => {
                    return unclear(format!(
                        "The policy names the key file {name}. Add it under Policy, or choose the folder that holds them both."
                    ));
                }
            },
        };
        supplied.insert(name.to_owned(), file);
    }
    if let Some(unused) = loose.first() {
        return unclear(format!(
            "The policy does not name {}, or it was chosen twice. Remove it from Policy.",
            unused.name()
        ));
    }
    Ok(policy.with_key_files(|name| Ok(supplied[name].clone()))?)
}

fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
