//! What a run trusts and demands. Each flag is declared once, here.

mod progress;
mod value;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

pub use progress::Progress;
pub(crate) use value::parsed;

use self::value::{Given, Slot, Value};
use crate::digest::Digest;
use crate::file::File;
use crate::glob::Glob;
use crate::input::Input;
use crate::policy::Policy;
use crate::trade::Address;
use crate::verdict::{Family, Finding};

/// A member of [`Options`], as a command line spells it.
#[non_exhaustive]
pub struct Flag {
    /// With its dashes, such as `--key`.
    pub name: &'static str,
    /// What the help calls its value.
    pub value_name: &'static str,
    /// What it does.
    pub help: &'static str,
    /// The family that it is for. Nothing stands for every family.
    pub family: Option<Family>,
    /// Whether it may be given more than once.
    pub repeats: bool,
    /// The commands that take it.
    pub commands: &'static [&'static str],
    set: fn(&mut Options, Given) -> Result<(), Finding>,
    values: fn(&Options) -> Vec<&dyn Value>,
}

macro_rules! options {
    ($($(#[doc = $help:literal])+ $member:ident: $slot:ty = $name:literal $value_name:literal, $family:expr, $commands:expr;)*) => {
        /// What a run trusts and demands. Each member is the flag of the same name.
        ///
        /// No demand is ever ignored: one that is malformed, or applies to nothing in the input,
        /// makes the outcome an error.
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct Options {
            $($(#[doc = $help])+ pub $member: $slot,)*
            /// Whether to hash the inputs as they are read, for the report's `method`.
            pub digests: bool,
            /// Whether to keep each verified call in a temporary file, for `Report::rows`.
            pub keep_calls: bool,
            /// Updated while the run goes on.
            pub progress: Arc<Progress>,
        }

        /// Every flag that sets a member of [`Options`].
        pub static FLAGS: &[Flag] = &[$(Flag {
            name: $name,
            value_name: $value_name,
            help: concat!($($help),+),
            family: $family,
            repeats: <$slot>::REPEATS,
            commands: $commands,
            set: |options, given| Slot::set(&mut options.$member, $name, given),
            values: |options| Slot::values(&options.$member),
        },)*];
    };
}

const ANY: Option<Family> = None;
const WORK: Option<Family> = Some(Family::Work);
const CALLS: Option<Family> = Some(Family::ToolCall);
const TRADES: Option<Family> = Some(Family::Trade);
const GATE_TOO: &[&str] = &["verify", "gate"];
const NOT_GATE: &[&str] = &["verify"];
const ONLY_GATE: &[&str] = &["gate"];

options! {
    /// Demand this signer: SPKI PEM, a JWK or JWK Set, ssh-ed25519, did:key, hex or base64
    keys: Vec<File> = "--key" "FILE", ANY, GATE_TOO;
    /// Demand the keys, roles, paths and checks of this TOML file
    policy: Option<Policy> = "--policy" "FILE", ANY, GATE_TOO;
    /// Do not read the files and folders that match. Every report names them
    exclude: Vec<Glob> = "--exclude" "GLOB", ANY, NOT_GATE;

    /// Hold the receipts against this git repository
    repo: Option<PathBuf> = "--repo" "DIR", WORK, GATE_TOO;
    /// Demand a receipt of passing work for each change on the first-parent line; needs --repo
    range: Option<String> = "--range" "A..B", WORK, NOT_GATE;
    /// The branch that the change is to be merged into; needs --repo
    base: Option<String> = "--base" "REV", WORK, ONLY_GATE;
    /// Demand a receipt of passing work for each commit listed, one full hash a line
    commits: Option<File> = "--commits" "FILE", WORK, NOT_GATE;
    /// Trust the Rekor logs of this Sigstore trusted root, in place of the public one
    trusted_root: Option<File> = "--trusted-root" "FILE", WORK, GATE_TOO;

    /// The hash of the receipt just before those given, one for each chain that goes on
    after: Vec<Digest> = "--after" "HASH", CALLS, NOT_GATE;
    /// The hash that ends a chain or a ledger, which proves its end. Each then needs one
    head: Vec<Digest> = "--head" "HASH", CALLS, NOT_GATE;
    /// The number of receipts. It proves the end if they are all one chain
    count: Option<u64> = "--count" "N", CALLS, NOT_GATE;
    /// The call's arguments as JSON, to check against a single receipt
    args: Option<File> = "--args" "FILE", CALLS, NOT_GATE;
    /// The call's result as JSON, to check against a single receipt
    result: Option<File> = "--result" "FILE", CALLS, NOT_GATE;
    /// Stored arguments and results, each of which a verified call must hash: a file, folder or archive
    values: Vec<Input> = "--values" "PATH", CALLS, NOT_GATE;

    /// The exchange's batch, which must list every trade
    batch: Option<File> = "--batch" "FILE", TRADES, NOT_GATE;
    /// The service that every step must be signed for
    service: Option<String> = "--service" "ID", TRADES, NOT_GATE;
    /// Demand this key of the requester
    requester_key: Vec<File> = "--requester-key" "FILE", TRADES, NOT_GATE;
    /// Demand this key of the worker
    worker_key: Vec<File> = "--worker-key" "FILE", TRADES, NOT_GATE;
    /// The contract that must have recorded the batch on Base Sepolia
    contract: Option<Address> = "--contract" "ADDRESS", TRADES, NOT_GATE;
    /// A node's saved answers about that record; needs --contract and --batch
    chain_record: Option<File> = "--chain-record" "FILE", TRADES, NOT_GATE;
}

impl Options {
    /// Takes one use of a flag. A file is read here.
    pub fn set(&mut self, flag: &Flag, value: &OsStr) -> Result<(), Finding> {
        (flag.set)(self, Given::Text(value))
    }

    /// Takes one use of a flag whose value is a file, from memory.
    pub fn set_file(&mut self, flag: &Flag, file: File) -> Result<(), Finding> {
        (flag.set)(self, Given::File(file))
    }

    /// Every file among the options.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        FLAGS.iter().flat_map(|flag| (flag.values)(self)).flat_map(Value::files)
    }

    /// The flags that were given, each with its values.
    pub(crate) fn given(&self) -> impl Iterator<Item = (&'static Flag, Vec<String>)> {
        let shown = |flag: &'static Flag| {
            (flag, Vec::from_iter((flag.values)(self).into_iter().map(Value::shown)))
        };
        FLAGS.iter().map(shown).filter(|(_, values)| !values.is_empty())
    }
}
