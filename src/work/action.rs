//! The sealed `actions` of a work receipt: what its issuer saw the agent do.

use crate::json::Json;

/// The flags that the format defines, the gravest first, each with its meaning.
const FLAGS: [(&str, &str); 6] = [
    (READ_SECRET, "read a secret"),
    (REACH_HOST, "reach a host"),
    ("CREATED_THEN_DELETED", "create, then delete"),
    ("COMMAND_RUN", "run a command"),
    ("FILE_WRITE", "write a file"),
    ("FILE_READ", "read a file"),
];
pub const READ_SECRET: &str = "READ_SECRET_FILE";
pub const REACH_HOST: &str = "EXTERNAL_NETWORK_CALL";

/// One entry of a work receipt's `actions`. A member that it lacks is empty.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Action {
    /// Five members in one allocation, since a delivery can hold millions of actions.
    members: Box<str>,
    bounds: [u32; 6],
    /// Whether it is marked as `failed`.
    pub failed: bool,
    /// Whether it is marked as `denied`.
    pub denied: bool,
}

impl Action {
    pub(super) fn read(entry: &Json) -> Self {
        let (mut members, mut bounds) = (String::new(), [0; 6]);
        let member = |name: &str| entry.get(name).filter(|value| !matches!(value, Json::Null));
        let path = member("path").or(member("target"));
        let values = [member("tool"), member("op"), member("flag"), path, member("host")];
        for (value, end) in values.into_iter().zip(&mut bounds[1..]) {
            members.extend(value.map(Json::plain));
            *end = members.len().try_into().unwrap_or(u32::MAX);
        }
        let is_marked = |name| matches!(entry.get(name), Some(Json::Bool(true)));
        let (failed, denied) = (is_marked("failed"), is_marked("denied"));
        Self { members: members.as_str().into(), bounds, failed, denied }
    }

    fn member(&self, index: usize) -> &str {
        let range = self.bounds[index] as usize..self.bounds[index + 1] as usize;
        self.members.get(range).unwrap_or_default()
    }

    /// The agent's tool, such as `Bash`.
    pub fn tool(&self) -> &str {
        self.member(0)
    }

    /// The issuer's word for the operation.
    pub fn op(&self) -> &str {
        self.member(1)
    }

    /// The issuer's class for it, such as `READ_SECRET_FILE` or `EXTERNAL_NETWORK_CALL`.
    pub fn flag(&self) -> &str {
        self.member(2)
    }

    /// The file that it concerns, or else its `target`.
    pub fn path(&self) -> &str {
        self.member(3)
    }

    /// The host that it concerns.
    pub fn host(&self) -> &str {
        self.member(4)
    }

    /// Its rank, with the gravest lowest, and its kind in plain words. An unknown flag stands as
    /// it is, before the routine ones.
    pub(crate) fn kind(&self) -> (usize, &str) {
        let known = FLAGS.iter().enumerate().find(|(_, (flag, _))| *flag == self.flag());
        let unknown = [self.flag(), self.op()].into_iter().find(|word| !word.is_empty());
        known.map_or((2, unknown.unwrap_or("unclassified")), |(rank, (_, meaning))| (rank, meaning))
    }

    /// `denied`, `failed` or nothing.
    pub(crate) fn mark(&self) -> &'static str {
        match (self.denied, self.failed) {
            (true, _) => "denied",
            (false, true) => "failed",
            (false, false) => "",
        }
    }
}
