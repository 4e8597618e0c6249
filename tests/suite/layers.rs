//! The table of layers in docs/contributing.md, held against what each module imports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const PAGE: &str = include_str!("../../docs/contributing.md");
/// The rows from this one on may read files.
const FIRST_ROW_WITH_EFFECTS: u8 = 6;
const EFFECTS: [&str; 6] =
    ["std::fs", "std::env", "std::process", "std::net", "SystemTime", "Timestamp::now"];

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The source files outside tests, each with its top module and its code.
fn sources(folder: &Path, module: Option<&str>) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name.ends_with("tests") || module.is_none() && matches!(name, "lib" | "main") {
            continue;
        } else if path.is_dir() {
            all.extend(sources(&path, module.or(Some(name))));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.lines().take_while(|line| !line.starts_with("mod tests {"));
            let code = code.filter(|line| !line.trim_start().starts_with("//"));
            all.push((module.unwrap_or(name).to_owned(), Vec::from_iter(code).join("\n")));
        }
    }
    all
}

fn library() -> Vec<(String, String)> {
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), None)
}

/// The first name of each path that starts at the crate's top.
fn imported_by(code: &str) -> impl Iterator<Item = String> {
    let first_name = |path: &str| {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').take(1).collect()
    };
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => Vec::from_iter(group.split('}').next().unwrap().split(',')),
        None => vec![rest],
    });
    paths.map(first_name)
}

fn imports() -> Imports {
    let mut imports = Imports::new();
    for (module, code) in library() {
        let others = imported_by(&code).filter(|other| *other != module && !other.is_empty());
        imports.entry(module.clone()).or_default().extend(others);
    }
    imports
}

fn rows() -> BTreeMap<&'static str, u8> {
    let layers = PAGE.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let row = |line: &'static str| {
        let mut cells = line.split('|').skip(1);
        let number = cells.next()?.trim().parse().ok()?;
        let names = cells.next()?.split('`').skip(1).step_by(2);
        Some(names.map(move |name| (name.trim_end_matches('/'), number)))
    };
    layers.lines().filter_map(row).flatten().collect()
}

/// The modules that are left once those that import none of the rest are taken away, in turn.
fn in_a_cycle(mut imports: Imports) -> Vec<String> {
    while let Some(leaf) = imports
        .iter()
        .find(|(_, others)| others.iter().all(|other| !imports.contains_key(other)))
        .map(|(module, _)| module.clone())
    {
        imports.remove(&leaf);
    }
    imports.into_keys().collect()
}

#[test]
fn a_module_imports_only_from_its_own_row_and_those_above() {
    let rows = rows();
    let row = |module: &str| *rows.get(module).unwrap_or_else(|| panic!("{module} has no row"));
    for (module, others) in imports() {
        let own = row(&module);
        others.iter().for_each(|other| assert!(row(other) <= own, "{module} imports {other}"));
    }
}

#[test]
fn no_modules_import_one_another_in_a_cycle() {
    assert_eq!(in_a_cycle(imports()), [""; 0]);

    let module = |name: &str, code| (name.to_owned(), imported_by(code).collect());
    let circle = [
        module("a", "use crate::{b::B, c};"),
        module("b", "fn f() { crate::a::g() }"),
        module("c", ""),
    ];
    assert_eq!(in_a_cycle(circle.into()), ["a", "b"]);
}

#[test]
fn the_rules_touch_no_file_process_clock_or_environment() {
    let rows = rows();
    for (module, code) in library() {
        for effect in EFFECTS.iter().filter(|_| rows[&*module] < FIRST_ROW_WITH_EFFECTS) {
            assert!(!code.contains(effect), "{module} uses {effect}");
        }
    }
}
