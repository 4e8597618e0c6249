//! The options with their files read and checked, once for the whole run.

use super::change::Change;
use super::history::History;
use super::values::Values;
use crate::key::{Keyring, PublicKey};
use crate::object_id::Commit;
use crate::options::{Flag, Options, parsed};
use crate::policy::{CallRules, Policy, WorkRules};
use crate::rekor::TrustedLogs;
use crate::report::Item;
use crate::tool_call::StoredValue;
use crate::trade::{self, Batch, ChainRecord};
use crate::trust::Trust;
use crate::verdict::{Code, Family, Finding, Outcome};
use crate::work::gate::Gate;

/// What `gate` is given beyond the options.
#[derive(Clone, Copy)]
pub(super) struct GateRequest<'a> {
    pub commit: &'a str,
    pub require_logged: bool,
}

pub(super) struct Settings<'a> {
    pub options: &'a Options,
    pub trust: Trust,
    pub gate: Option<Gate>,
    pub change: Option<Change>,
    /// The policy's, or none.
    pub work_rules: WorkRules,
    pub call_rules: CallRules,
    pub history: Option<History>,
    pub stored_values: Vec<StoredValue>,
    pub values: Option<Values>,
    pub trades: trade::Expectations,
}

impl<'a> Settings<'a> {
    pub fn read(options: &'a Options, gate: Option<GateRequest>) -> Result<Self, Finding> {
        let command = if gate.is_some() { "gate" } else { "verify" };
        if let Some((flag, _)) = options.given().find(|(flag, _)| !flag.commands.contains(&command))
        {
            return Err(usage(format_args!("{command} does not take {}", flag.name)));
        }
        let logs = options.trusted_root.as_ref().map(TrustedLogs::read).transpose()?;
        let held = options.policy.as_ref().map(Policy::keys).transpose()?;
        let trust = Trust {
            keys: Keyring::read_with_holders(&options.keys, held.unwrap_or_default())?,
            logs: logs.unwrap_or_default(),
            verifier: Default::default(),
        };
        let args = options.args.as_ref().map(StoredValue::args);
        let result = options.result.as_ref().map(StoredValue::result);
        Ok(Self {
            options,
            gate: gate.map(|request| read_gate(request, options, &trust)).transpose()?,
            change: gate.map_or(Ok(None), |request| read_change(request, options))?,
            trust,
            work_rules: options
                .policy
                .as_ref()
                .map(|policy| policy.work().clone())
                .unwrap_or_default(),
            call_rules: options.policy.as_ref().map(Policy::calls).cloned().unwrap_or_default(),
            history: if gate.is_some() { None } else { History::read(options)? },
            stored_values: args.into_iter().chain(result).collect::<Result<_, _>>()?,
            values: Values::read(&options.values)?,
            trades: read_trade_flags(options)?,
        })
    }

    /// Of every pinned key, whichever flag gave it.
    pub fn fingerprints(&self) -> Vec<String> {
        self.keyrings().flat_map(Keyring::keys).copied().map(PublicKey::fingerprint).collect()
    }

    /// One for each key that was given but passed over.
    pub fn key_notes(&self) -> impl Iterator<Item = String> {
        self.keyrings().flat_map(Keyring::notes).cloned()
    }

    fn keyrings(&self) -> impl Iterator<Item = &Keyring> {
        [&self.trust.keys, &self.trades.requester_keys, &self.trades.worker_keys].into_iter()
    }

    /// An error for each demand that had nothing to act on. If no item was even recognised, that is
    /// the error.
    pub fn idle_flags(&self, items: &[Item]) -> Vec<Finding> {
        let recognised = || items.iter().filter(|item| item.family().is_some());
        let pins_a_party = |item: &Item| {
            item.outcome() != Outcome::Pass
                || item.trade_facts().is_some_and(|facts| !facts.pinned_parties.is_empty())
        };
        let both_parties_pinned =
            !self.trades.requester_keys.is_empty() && !self.trades.worker_keys.is_empty();
        let acts_on = |flag: &Flag, item: &Item| match (flag.name, item.family()) {
            ("--key", Some(Family::Trade)) => !both_parties_pinned,
            // Without any work receipt it fails every commit, which says more.
            ("--commits" | "--range", _) => true,
            ("--repo", _) if self.history.as_ref().is_some_and(History::has_population) => true,
            ("--requester-key" | "--worker-key", Some(Family::Trade)) => pins_a_party(item),
            (_, family) => flag.family.is_none() || family == flag.family,
        };
        let idle = |flag: &&Flag| {
            recognised().next().is_some() && !recognised().any(|item| acts_on(flag, item))
        };
        let error = |flag: &Flag| {
            usage(format_args!("{} applies to nothing in the input", flag.name))
                .next("Check that the paths hold what you meant to verify, or leave the flag out.")
        };
        self.options.given().map(|(flag, _)| flag).filter(idle).map(error).collect()
    }
}

pub(super) fn usage(message: impl std::fmt::Display) -> Finding {
    Finding::new(Code::Usage, message)
}

fn read_gate(request: GateRequest, options: &Options, trust: &Trust) -> Result<Gate, Finding> {
    if trust.keys.is_empty() {
        return Err(usage("a gate needs --key, or a --policy with a key")
            .next("Give the key that signs, from outside the change's own tree."));
    }
    let expected = "a full commit hash of 40 or 64 hex digits";
    let read_commit = || parsed("--commit", request.commit.as_ref(), expected, Commit::parse);
    let commit = options.repo.is_none().then(read_commit).transpose()?;
    Ok(Gate { commit, require_logged: request.require_logged })
}

fn read_change(request: GateRequest, options: &Options) -> Result<Option<Change>, Finding> {
    let (path, base) = match (&options.repo, &options.base) {
        (Some(path), Some(base)) => (path, base),
        (None, None) => return Ok(None),
        _ => {
            return Err(usage("--repo and --base need each other")
                .next("Give both, such as `--repo . --base origin/main`."));
        }
    };
    let commit =
        parsed("--commit", request.commit.as_ref(), "a commit", |text| Some(text.to_owned()))?;
    let repo = super::repo::open(path)?;
    let trusted_paths =
        options.files().filter_map(|file| repo.path_in_work_tree(file.name().as_ref())).collect();
    Ok(Some(Change {
        target: repo.resolve(base)?,
        commit: repo.resolve(&commit)?,
        trusted_paths,
        repo,
    }))
}

fn read_trade_flags(options: &Options) -> Result<trade::Expectations, Finding> {
    let batch = options.batch.as_ref().map(Batch::read).transpose()?;
    let chain = match (options.contract, &options.chain_record, &batch) {
        (None, None, _) => None,
        (Some(contract), Some(record), Some(batch)) => {
            Some(ChainRecord(record).check(contract, batch.hash)?)
        }
        _ => return Err(usage("--contract and --chain-record need each other, and --batch")),
    };
    Ok(trade::Expectations {
        service: options.service.clone(),
        requester_keys: Keyring::read(&options.requester_key)?,
        worker_keys: Keyring::read(&options.worker_key)?,
        batch,
        chain,
    })
}
