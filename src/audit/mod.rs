//! One run: open, classify, verify, cross-check, and make the report.

mod call_spool;
mod calls;
mod change;
mod commit_list;
mod copies;
mod documents;
mod empty_files;
mod history;
mod ledgers;
mod logs;
mod policy;
mod repo;
mod roles;
mod settings;
mod stream;
mod values;

use self::settings::{GateRequest, Settings, usage};
use crate::classify::{Artifact, classify};
use crate::digest::Digest;
use crate::input::{Input, Intake};
use crate::options::{Options, Progress};
use crate::parallel;
use crate::report::{InputDigest, Item, Method, Report};
use crate::verdict::{CheckId, Code, Family, Finding};
use crate::work::gate::{self, Gate};

/// Verifies every receipt under `inputs`.
///
/// It never fails as a call: whatever could not be read or judged is in the report, and keeps
/// [`Report::outcome`] from being a pass.
pub fn verify(inputs: &[Input], options: &Options) -> Report {
    run(inputs, options, None)
}

/// Verifies as [`verify`] does, and passes only if every item is a bundle that a key in
/// [`Options::keys`] signed, and that records passing work on `commit`.
pub fn gate(inputs: &[Input], options: &Options, commit: &str, require_logged: bool) -> Report {
    run(inputs, options, Some(GateRequest { commit, require_logged }))
}

fn run(inputs: &[Input], options: &Options, gate: Option<GateRequest>) -> Report {
    let mut report = Report { method: method(inputs, options, gate), ..Report::default() };
    let mut settings = match check_inputs(inputs).and_then(|()| Settings::read(options, gate)) {
        Ok(settings) => settings,
        Err(finding) => {
            report.errors.push(finding);
            return report;
        }
    };
    report.method.keys = settings.fingerprints();

    let opened = Vec::from_iter(inputs.iter().map(|input| (input, Intake::new(options.digests))));
    let found = parallel::map(&opened, |(input, intake)| classify(input, &options.exclude, intake));
    let mut artifacts = Vec::from_iter(found.into_iter().flatten());
    report.notes = empty_files::settle(&mut artifacts);

    // The heads that ledgers take are no demand on anything else.
    let is_log = |artifact: &Artifact| matches!(artifact, Artifact::Log(_));
    let ledgers = Vec::from_iter(artifacts.iter().filter_map(|artifact| match artifact {
        Artifact::Ledger(file) => Some(file.clone()),
        _ => None,
    }));
    let [ledger_heads, head] =
        ledgers::share_heads(&ledgers, artifacts.iter().any(is_log), &options.head);
    let beyond_ledgers = (!ledgers.is_empty()).then(|| Options { head, ..options.clone() });
    settings.options = beyond_ledgers.as_ref().unwrap_or(options);

    report.notes.extend(settings.key_notes());
    verify_all(artifacts, ledger_heads, &settings, &mut report);
    cross_check(&settings, &mut report);

    let digests = opened.iter().filter_map(|(input, intake)| {
        let (of, sha256) = intake.take_digest(&input.label())?;
        Some(InputDigest { path: input.label(), of, sha256 })
    });
    report.method.inputs.splice(..0, digests);
    report
}

fn check_inputs(inputs: &[Input]) -> Result<(), Finding> {
    match inputs.iter().filter(|input| matches!(input, Input::Stdin)).count() {
        _ if inputs.is_empty() => Err(Finding::new(Code::NothingToVerify, "no path was given")),
        0 | 1 => Ok(()),
        _ => Err(usage("`-` can be given only once")),
    }
}

/// The artifacts of one kind are verified together.
enum Kind {
    Document,
    Log,
    Ledger,
}

/// Fills in the items, in the order of the artifacts.
fn verify_all(
    artifacts: Vec<Artifact>,
    ledger_heads: Vec<Digest>,
    settings: &Settings,
    report: &mut Report,
) {
    let (mut documents, mut logs, mut ledgers) = (Vec::new(), Vec::new(), Vec::new());
    let mut order = Vec::new();
    for artifact in artifacts {
        match artifact {
            Artifact::Document(document) => {
                order.push(Kind::Document);
                documents.push(document);
            }
            Artifact::Log(log) => {
                order.push(Kind::Log);
                logs.push(log);
            }
            Artifact::Ledger(ledger) => {
                order.push(Kind::Ledger);
                ledgers.push(ledger);
            }
            Artifact::Other(path) | Artifact::Empty(path) => report.other_files.push(path),
            Artifact::Excluded(excluded) => report.excluded.push(excluded),
        }
    }
    let progress = &settings.options.progress;
    progress.plan(documents.len() as u64 * Progress::PER_DOCUMENT);
    let documents = parallel::map_owned(documents, |document| {
        progress.advance(Progress::PER_DOCUMENT);
        documents::examine(document, settings)
    });
    let logs = logs::examine(logs, order.len() == 1, settings, report);
    let ledgers = ledgers::examine(&ledgers, ledger_heads, &documents);
    // A run of one kind is spared a second list of its items.
    report.items = match order.len() {
        all if all == logs.len() => logs,
        all if all == documents.len() => documents,
        _ => {
            let mut kinds = [documents, logs, ledgers].map(Vec::into_iter);
            order.into_iter().filter_map(|kind| kinds[kind as usize].next()).collect()
        }
    };
}

/// The rules that concern several items, or the run as a whole.
fn cross_check(settings: &Settings, report: &mut Report) {
    if settings.gate.is_some() {
        report.items.iter_mut().for_each(hold_at_gate);
    }
    roles::check(&mut report.items, &settings.trust.keys, &settings.trades);
    let is_discredited_log =
        |item: &Item| item.chain_facts().and(item.check(CheckId::KeyRole)).is_some();
    if let Some(totals) =
        report.tool_calls.as_mut().filter(|_| report.items.iter().any(is_discredited_log))
    {
        totals.activity = Default::default();
    }
    policy::check(settings, report);
    copies::check(report);
    let compared = match (&settings.change, &settings.history) {
        (Some(change), _) => change.check(&settings.work_rules, report),
        (_, Some(history)) => history.check(settings, report),
        (None, None) => Ok(()),
    };
    report.errors.extend(compared.err());
    report.errors.extend(settings.idle_flags(&report.items));
    report.errors.extend(ledgers::idle_key(settings.options, &report.items));
    let warnings = Vec::from_iter(report.private_keys().map(|path| {
        format!("PRIVATE KEY: {path} came with these receipts. Whoever had this delivery can sign as the issuer, who should replace the key.")
    }));
    report.notes.splice(..0, warnings);
    if report.items.is_empty() {
        report.errors.push(Finding::new(Code::NothingToVerify, "every path given is excluded"));
    }
}

fn hold_at_gate(item: &mut Item) {
    if item.family().is_some_and(|family| family != Family::Work) {
        item.add_check(Gate::not_a_bundle(item.path()));
    }
    item.require(gate::MANDATORY);
}

fn method(inputs: &[Input], options: &Options, gate: Option<GateRequest>) -> Method {
    let each_use = options.given().flat_map(|(flag, values)| {
        values.into_iter().map(move |value| format!("{} {value}", flag.name))
    });
    let mut flags = Vec::from_iter(each_use);
    if let Some(GateRequest { commit, require_logged }) = gate {
        flags.push(format!("--commit {commit}"));
        flags.extend(require_logged.then(|| "--require-logged".to_owned()));
    }
    let files = options.files().filter(|_| options.digests);
    let digests = files.map(|file| InputDigest {
        path: file.name().into(),
        of: "file",
        sha256: Digest::of(file.bytes()),
    });
    Method {
        paths: inputs.iter().map(Input::label).collect(),
        flags,
        inputs: digests.collect(),
        ..Method::new(if gate.is_some() { "gate" } else { "verify" })
    }
}
