//! Holds a run's items against its policy. Roles are judged with each signature, in `key/`.

use super::history::History;
use super::settings::{Settings, usage};
use crate::key::Keyring;
use crate::policy::WorkRules;
use crate::report::{Item, Report};
use crate::verdict::Family;
use crate::verdict::wording::{counted, listed};

pub fn check(settings: &Settings, report: &mut Report) {
    let Some(policy) = &settings.options.policy else { return };
    let rules = policy.work();
    // What `history/` holds against the landed or proposed changes is not judged by each receipt's word.
    let is_audit = settings.history.as_ref().is_some_and(History::has_population);
    let git_decides_paths =
        settings.options.repo.is_some() && (is_audit || settings.gate.is_some());
    for item in &mut report.items {
        name_keys(item, &settings.trust.keys);
        hold_work(item, rules, !is_audit, !git_decides_paths);
    }

    let critical = report.items.iter().filter(|item| !item.critical_paths().is_empty());
    let critical = Vec::from_iter(critical.map(Item::path));
    if !critical.is_empty() && report.items.len() > 1 {
        let (count, paths) = (counted(critical.len(), "receipt"), listed(critical, 3));
        report.notes.push(format!("Critical paths are changed in {count}: {paths}."));
    }

    let families = Vec::from_iter(report.items.iter().filter_map(Item::family));
    let tables = [
        ("[work]", !rules.is_empty(), is_audit || families.contains(&Family::Work)),
        // A gate takes no tool calls.
        (
            "[tool_calls]",
            !settings.call_rules.is_empty() && settings.gate.is_none(),
            families.contains(&Family::ToolCall),
        ),
    ];
    let has_work_to_do = tables.iter().any(|(_, has_rules, applies)| *has_rules && *applies);
    let idle = tables.iter().find(|(_, has_rules, applies)| *has_rules && !applies);
    let Some((name, ..)) = idle.filter(|_| !families.is_empty()) else { return };
    let message = format!("policy's {name} rules apply to nothing in the input");
    // One policy serves a whole team, so it is enough that some of its rules apply.
    if has_work_to_do {
        return report.notes.push(format!("The {message}."));
    }
    let idle = usage(format_args!("the {message}"))
        .next("Check that the paths hold those receipts, or give a policy without these rules.");
    report.errors.push(policy.file().blame(idle));
}

fn name_keys(item: &mut Item, keys: &Keyring) {
    let name = |key: &String| Some(keys.holder_of(key)?.name.clone());
    item.name_keys(item.keys().iter().map(name).collect());
}

fn hold_work(item: &mut Item, rules: &WorkRules, with_checks: bool, with_paths: bool) {
    let Some(receipt) = item.work_facts() else { return };
    let mut checks = Vec::from_iter(rules.check_recorded_checks(receipt).filter(|_| with_checks));
    if with_paths {
        checks.extend(rules.check_touched(receipt));
        checks.extend(rules.check_content_hashes(receipt));
    }
    let critical = receipt.touched.iter().filter(|path| rules.is_critical(path));
    item.mark_critical(critical.map(ToString::to_string).collect());
    for check in checks {
        item.add_check(check.in_file(item.path()));
    }
}
