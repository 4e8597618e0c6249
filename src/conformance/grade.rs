//! From an adapter's answers to a grade, for each case, each family and the whole run.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::cases::{Answer, Case, Cases, Reply, Source, Verdict};
use crate::parallel;
use crate::verdict::wording::listed;
use crate::verdict::{Code, Finding, Outcome};

/// What a verifier is graded on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Grading {
    /// Only these families, and none of them may be skipped. `tool-call` stands for every
    /// `tool-call/…`. With none, all are tried.
    pub families: Vec<String>,
    /// Count our own rules too.
    pub strict: bool,
    /// Ask one case at a time.
    pub serial: bool,
    /// The adapter's command, which is only shown.
    pub command: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Mark {
    Right,
    Missed,
    Skipped,
}

#[derive(Debug, Serialize)]
pub(super) struct Graded {
    pub name: String,
    pub family: String,
    pub rule: String,
    pub source: Source,
    pub counted: bool,
    pub expect: Verdict,
    pub answer: Answer,
    pub result: Mark,
    pub message: String,
    pub arguments: Vec<String>,
    #[serde(skip)]
    demands: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Tally {
    pub right: usize,
    pub missed: usize,
    pub skipped: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Standing {
    Conforms,
    Fails,
    /// Nothing was missed, but the skips leave the family unproven.
    Incomplete,
    /// Every case that counts was skipped.
    Unsupported,
    /// It has only rules of ours, and those do not count.
    Ungraded,
}

#[derive(Debug, Serialize)]
pub(super) struct RuleScore {
    pub rule: String,
    pub source: Source,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Debug, Serialize)]
pub(super) struct FamilyScore {
    pub family: String,
    pub status: Standing,
    /// The demands for which every case that counts was skipped.
    pub unsupported_demands: BTreeSet<String>,
    /// The skipped cases that have no such demand.
    pub unexcused_skips: Vec<String>,
    pub rules: Vec<RuleScore>,
}

/// How a verifier did on the cases, by family and rule.
#[derive(Debug, Default)]
pub struct Scorecard {
    pub(super) grading: Grading,
    pub(super) families: Vec<FamilyScore>,
    pub(super) cases: Vec<Graded>,
    pub(super) errors: Vec<Finding>,
}

type Adapter<'a> = &'a (dyn Fn(&[String]) -> Reply + Sync);

impl Cases {
    /// Gives `adapter` the [arguments](Self::arguments) of each case, and grades its replies.
    pub fn grade(&self, grading: Grading, adapter: Adapter) -> Scorecard {
        match self.ask(&grading, adapter) {
            Ok(cases) => {
                let by_family = group(&cases, |case| case.family.as_str());
                let families = by_family.iter().map(|(name, cases)| score(name, cases)).collect();
                Scorecard { grading, families, cases, errors: Vec::new() }
            }
            Err(error) => Scorecard { grading, ..error.into() },
        }
    }

    fn ask(&self, grading: &Grading, adapter: Adapter) -> Result<Vec<Graded>, Finding> {
        let ask = |case: &&Case| Ok(grade(case, grading, adapter(&case.arguments).answer()?));
        let ask_all = |cases: Vec<&Case>| -> Result<Vec<Graded>, Finding> {
            match grading.serial {
                true => cases.iter().map(ask).collect(),
                false => parallel::try_map(&cases, ask),
            }
        };
        // What counts is asked first, so that giving up on an adapter that hangs on the rest
        // cannot cost it its grade.
        let selected = self.select(&grading.families)?;
        let (counted, rest) = selected.into_iter().partition(|case| grading.counts(case.source));
        Ok(ask_all(counted)?.into_iter().chain(ask_all(rest)?).collect())
    }

    fn select(&self, wanted: &[String]) -> Result<Vec<&Case>, Finding> {
        let is_in = |case: &Case, name: &str| {
            let rest = case.family.strip_prefix(name);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if let Some(unknown) = wanted.iter().find(|name| !self.0.iter().any(|c| is_in(c, name))) {
            let known = listed(BTreeSet::from_iter(self.0.iter().map(|case| &case.family)), 30);
            let message = format_args!("no case is of the family `{unknown}`; there are {known}");
            return Err(Finding::new(Code::Usage, message).next("Give one of those to --family."));
        }
        let is_wanted = |case: &&Case| wanted.iter().any(|name| is_in(case, name));
        Ok(self.0.iter().filter(|case| wanted.is_empty() || is_wanted(case)).collect())
    }
}

impl Grading {
    pub(super) fn counts(&self, source: Source) -> bool {
        self.strict || source == Source::Format
    }
}

fn grade(case: &Case, grading: &Grading, (answer, message): (Answer, String)) -> Graded {
    let either_will_do = case.either_refusal && !grading.strict && case.expect != Verdict::Accept;
    let result = match answer {
        Answer::Unsupported => Mark::Skipped,
        Answer::Verdict(verdict) if verdict == case.expect => Mark::Right,
        Answer::Verdict(Verdict::Refuse | Verdict::CannotJudge) if either_will_do => Mark::Right,
        Answer::Verdict(_) | Answer::Crash => Mark::Missed,
    };
    Graded {
        name: case.name.clone(),
        family: case.family.clone(),
        rule: case.rule.clone(),
        source: case.source,
        counted: grading.counts(case.source),
        expect: case.expect,
        answer,
        result,
        message,
        arguments: case.arguments.clone(),
        demands: case.demands.iter().map(|demand| demand.name.clone()).collect(),
    }
}

/// A verifier may skip a whole family, or all of its cases that make some demand. Were any other
/// skip allowed, it could skip just what it gets wrong.
fn score(family: &str, cases: &[&Graded]) -> FamilyScore {
    let counted = cases.iter().copied().filter(|case| case.counted);
    let (skipped, answered): (Vec<_>, Vec<_>) =
        counted.partition(|case| case.result == Mark::Skipped);

    let demands_of = |cases: &[&Graded]| -> BTreeSet<String> {
        cases.iter().flat_map(|case| case.demands.iter().cloned()).collect()
    };
    let mut unsupported_demands = BTreeSet::new();
    let mut unexcused_skips = Vec::new();
    if !answered.is_empty() {
        unsupported_demands = &demands_of(&skipped) - &demands_of(&answered);
        let is_excused =
            |case: &Graded| case.demands.iter().any(|name| unsupported_demands.contains(name));
        let unexcused = skipped.iter().filter(|case| !is_excused(case));
        unexcused_skips.extend(unexcused.map(|case| case.name.clone()));
    }

    let met = |verdict| answered.iter().any(|case| case.expect == verdict);
    let status = if answered.is_empty() {
        if skipped.is_empty() { Standing::Ungraded } else { Standing::Unsupported }
    } else if answered.iter().any(|case| case.result == Mark::Missed) {
        Standing::Fails
    } else if unexcused_skips.is_empty() && met(Verdict::Accept) && met(Verdict::Refuse) {
        Standing::Conforms
    } else {
        Standing::Incomplete
    };

    let by_rule = group(cases.iter().copied(), |case| (case.source, case.rule.clone()));
    let rules = by_rule
        .into_iter()
        .map(|((source, rule), cases)| RuleScore { rule, source, tally: Tally::of(cases) })
        .collect();
    FamilyScore { family: family.to_owned(), status, unsupported_demands, unexcused_skips, rules }
}

fn group<'a, K: Ord>(
    cases: impl IntoIterator<Item = &'a Graded>,
    key: impl Fn(&'a Graded) -> K,
) -> BTreeMap<K, Vec<&'a Graded>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    cases.into_iter().for_each(|case| groups.entry(key(case)).or_default().push(case));
    groups
}

impl Tally {
    pub fn of<'a>(cases: impl IntoIterator<Item = &'a Graded>) -> Self {
        let mut tally = Self::default();
        for case in cases {
            match case.result {
                Mark::Right => tally.right += 1,
                Mark::Missed => tally.missed += 1,
                Mark::Skipped => tally.skipped += 1,
            }
        }
        tally
    }
}

impl From<Finding> for Scorecard {
    fn from(error: Finding) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }
}

impl Scorecard {
    /// A pass only if a family conforms, none fails or is incomplete, and none that was asked for
    /// by name was skipped.
    pub fn outcome(&self) -> Outcome {
        let outcomes = self.families.iter().filter_map(|family| match family.status {
            Standing::Conforms => Some(Outcome::Pass),
            Standing::Fails => Some(Outcome::Fail),
            Standing::Incomplete => Some(Outcome::Error),
            Standing::Unsupported if !self.grading.families.is_empty() => Some(Outcome::Error),
            Standing::Unsupported | Standing::Ungraded => None,
        });
        outcomes.max().unwrap_or(Outcome::Error)
    }
}
