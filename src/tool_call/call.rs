//! What a receipt says of its call, and `call-args` and `call-result`, which hold that against the
//! values that were stored apart from it.

use jiff::Timestamp;

use super::approval::Half;
use crate::digest::Digest;
use crate::file::File;
use crate::json::Position;
use crate::key::{PublicKey, Role};
use crate::verdict::{Check, CheckId, Code, Finding};

pub fn is_denial(decision: Option<&str>) -> bool {
    decision.is_some_and(|word| word.eq_ignore_ascii_case("deny"))
}

/// One call, in the same terms for every dialect.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub time: Option<Timestamp>,
    pub agent: Option<String>,
    pub tool: Option<String>,
    /// `allow`, `deny`, or another signed word as it stands.
    pub decision: Option<String>,
    pub args_hash: Option<Digest>,
    /// Whether `args_hash` may also be of the value as Python spells it.
    pub has_python_args: bool,
    pub result_hash: Option<Digest>,
    /// Only in an approval, or an action that names one.
    pub half: Option<Box<Half>>,
}

impl Call {
    pub fn was_denied(&self) -> bool {
        is_denial(self.decision.as_deref())
    }

    /// An approval permits a call, and is none itself.
    pub fn is_approval(&self) -> bool {
        matches!(self.half.as_deref(), Some(Half::Approval { .. }))
    }

    pub fn role(&self) -> Role {
        if self.is_approval() { Role::Approval } else { Role::ToolCall }
    }
}

/// The call of a receipt whose signature held, under a key that counts.
#[derive(Clone)]
pub struct VerifiedCall {
    pub at: Position,
    /// What the next receipt links to.
    pub hash: Digest,
    pub key: PublicKey,
    pub call: Call,
}

/// The arguments or the result of a call, as the user holds them.
pub struct StoredValue {
    check: CheckId,
    file: String,
    digest: Digest,
    python_digest: Option<Digest>,
}

impl StoredValue {
    pub fn args(file: &File) -> Result<Self, Finding> {
        Self::read(CheckId::CallArgs, file)
    }

    pub fn result(file: &File) -> Result<Self, Finding> {
        Self::read(CheckId::CallResult, file)
    }

    fn read(check: CheckId, file: &File) -> Result<Self, Finding> {
        let source = file.text()?;
        let (digest, python_digest) = file.read_json(|root| root.or_null().hashes(source))?;
        Ok(Self { check, file: file.name().to_owned(), digest, python_digest })
    }

    /// Compares with the call of a receipt, if that verified. Nothing if it has no such hash.
    pub fn check(&self, call: Option<&Call>) -> Option<Check> {
        let Self { check, file, digest, python_digest } = self;
        let Some(call) = call else {
            return Some(Check::skip(*check, "the receipt did not verify"));
        };
        let (what, signed, may_be_python) = match check {
            CheckId::CallArgs => ("arguments", call.args_hash?, call.has_python_args),
            _ => ("result", call.result_hash?, false),
        };
        let digest = python_digest.filter(|it| may_be_python && *it == signed).unwrap_or(*digest);
        let message = format_args!("this is not the value that the receipt hashed as its {what}");
        let mismatch = Finding::unless_equal(
            Code::HashMismatch,
            message,
            signed.prefixed(),
            digest.prefixed(),
        );
        let advice = "Check that the file holds this call's value, as JSON.";
        let findings = mismatch.err().map(|finding| finding.in_file(file).next(advice));
        Some(Check::unless(
            *check,
            findings.into_iter().collect(),
            format!("{file} holds the call's {what}"),
        ))
    }
}
