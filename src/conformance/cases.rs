//! The cases that a verifier is graded on, and the adapter protocol: how one is asked, and what
//! counts as an answer.

use std::collections::BTreeSet;
use std::io;

use serde::{Deserialize, Serialize};

use crate::file::File;
use crate::verdict::wording::clip;
use crate::verdict::{Code, Finding};

/// The exit code for a case that the verifier does not support, as in Automake and Meson.
const UNSUPPORTED: i32 = 77;

const ADVICE: &str = "`agent-receipt generate schema cases` gives the shape of a cases file. \
    The one in the `test-vectors` folder is an example.";

/// What a verifier made of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Verdict {
    Accept,
    Refuse,
    CannotJudge,
}

/// Whose rule a case tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Source {
    Format,
    Ours,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Demand {
    pub name: String,
    file: Option<String>,
    value: Option<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Case {
    pub name: String,
    pub family: String,
    pub rule: String,
    pub source: Source,
    input: Vec<String>,
    pub demands: Vec<Demand>,
    pub expect: Verdict,
    /// The format does not say whether this is refused or cannot be judged.
    #[serde(default)]
    pub either_refusal: bool,
    #[serde(skip)]
    pub arguments: Vec<String>,
}

/// The cases of a `cases.json`, each with all of its files at hand.
#[derive(Debug)]
pub struct Cases(pub(super) Vec<Case>);

type Locate<'a> = &'a dyn Fn(&str) -> io::Result<String>;

impl Cases {
    /// `locate` gives the path by which an adapter finds a file that the cases name, or says why
    /// there is none.
    pub fn read(file: &File, locate: Locate) -> Result<Self, Finding> {
        let mut cases: Vec<Case> = super::read_list(file, "cases", ADVICE)?;
        let mut names = BTreeSet::new();
        for case in &mut cases {
            if !names.insert(case.name.clone()) {
                return Err(file.blame(malformed(format!("two cases are named {}", case.name))));
            }
            case.arguments = case.question(locate).map_err(|finding| file.blame(finding))?;
        }
        Ok(Self(cases))
    }

    /// What an adapter is given for each case, in the file's order: the family, each input, and
    /// each demand as `--name=value`.
    pub fn arguments(&self) -> impl Iterator<Item = &[String]> {
        self.0.iter().map(|case| case.arguments.as_slice())
    }
}

fn malformed(message: String) -> Finding {
    Finding::new(Code::UnknownShape, message).next(ADVICE)
}

impl Case {
    /// Neither the name, the rule nor the expected verdict is among the arguments.
    fn question(&self, locate: Locate) -> Result<Vec<String>, Finding> {
        let has = |what| malformed(format!("the case {} has {what}", self.name));
        // A verifier rightly refuses a file that is not there, which would prove nothing.
        let path = |name: &str| {
            locate(name).map_err(|cause| {
                let message = format_args!("the case {} needs {name}: {cause}", self.name);
                Finding::new(Code::Unreadable, message)
                    .next("Keep the cases file in its folder, with everything that came with it.")
            })
        };
        if self.input.is_empty() {
            return Err(has("no input"));
        }
        let inputs = self.input.iter().map(|name| path(name));
        let demands = self.demands.iter().map(|Demand { name, file, value }| match (file, value) {
            (Some(file), None) => Ok(format!("--{name}={}", path(file)?)),
            (None, Some(value)) => Ok(format!("--{name}={value}")),
            (None, None) => Ok(format!("--{name}")),
            (Some(_), Some(_)) => Err(has("a demand with both `file` and `value`")),
        });
        [Ok(self.family.clone())].into_iter().chain(inputs).chain(demands).collect()
    }
}

/// How one run of an adapter ended.
#[derive(Clone, Debug)]
pub enum Reply {
    /// It exited by itself.
    Exited {
        /// Its exit code.
        code: i32,
        /// What it wrote to standard output.
        stdout: String,
        /// What it wrote to standard error.
        stderr: String,
    },
    /// It was ended by a signal or ran out of time, as these words say.
    Failed(String),
    /// It cannot be run at all, so nothing can be judged.
    Unusable(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Answer {
    Unsupported,
    Crash,
    #[serde(untagged)]
    Verdict(Verdict),
}

impl Reply {
    /// The answer, with the adapter's reason or what went wrong.
    pub(super) fn answer(self) -> Result<(Answer, String), Finding> {
        let (code, stdout, stderr) = match self {
            Self::Exited { code, stdout, stderr } => (code, stdout, stderr),
            Self::Failed(why) => return Ok((Answer::Crash, why)),
            Self::Unusable(why) => return Err(super::unusable(why)),
        };
        let reason = clip(stdout.trim().lines().next().unwrap_or_default(), 200).into_owned();
        let crash = |what: String| match complaint(&stderr) {
            Some(line) => (Answer::Crash, format!("{what}: {}", clip(line, 200))),
            None => (Answer::Crash, what),
        };
        Ok(match code {
            0 => (Answer::Verdict(Verdict::Accept), reason),
            // Interpreters exit 1 on an uncaught error and 2 on a missing script, but say so on
            // standard error.
            1 | 2 if reason.is_empty() => {
                crash(format!("exit {code} with no reason on standard output"))
            }
            1 => (Answer::Verdict(Verdict::Refuse), reason),
            2 => (Answer::Verdict(Verdict::CannotJudge), reason),
            UNSUPPORTED => (Answer::Unsupported, reason),
            _ => crash(format!("exit {code}")),
        })
    }
}

/// The line of a stack trace that names the error, or else the last one.
fn complaint(stderr: &str) -> Option<&str> {
    let mut lines = stderr.trim().lines();
    let names_error =
        |line: &&str| line.split([' ', ':']).next().is_some_and(|word| word.ends_with("Error"));
    lines.clone().rfind(names_error).or_else(|| lines.next_back())
}
