//! A verifier's scorecard, as text and as JSON.

use std::borrow::Cow;
use std::io;

use serde::Serialize;

use super::cases::{Answer, Source, Verdict};
use super::grade::{FamilyScore, Graded, Mark, RuleScore, Scorecard, Standing, Tally};
use crate::report::{Format, Page, write_json};
use crate::verdict::wording::{counted, grouped, listed};
use crate::verdict::{Finding, Outcome};

/// How many misses of one rule the text names, if they count and if they do not.
const NAMED_IF_COUNTED: usize = 10;
const NAMED_OTHERWISE: usize = 2;

impl Scorecard {
    /// Writes JSON for [`Format::Json`], and otherwise text.
    pub fn write(&self, format: Format, out: &mut dyn io::Write) -> io::Result<()> {
        if format == Format::Json {
            return self.write_json(out);
        }
        let mut page = Page::new(format == Format::Terminal);
        match self.errors.first() {
            Some(error) => page.error(error),
            None => {
                page.headline(self.outcome(), self.headline());
                self.remarks().iter().for_each(|remark| page.line(6, remark));
                self.families.iter().for_each(|family| self.show_family(family, &mut page));
                self.show_rerun(&mut page);
            }
        }
        out.write_all(page.into_text().as_bytes())
    }

    fn write_json(&self, out: &mut dyn io::Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Json<'a> {
            schema: &'static str,
            outcome: Outcome,
            strict: bool,
            command: &'a [String],
            counted: Tally,
            not_counted: Tally,
            families: &'a [FamilyScore],
            cases: &'a [Graded],
            errors: &'a [Finding],
        }
        let json = Json {
            schema: "agent-receipt/scorecard/1",
            outcome: self.outcome(),
            strict: self.grading.strict,
            command: &self.grading.command,
            counted: self.tally(true),
            not_counted: self.tally(false),
            families: &self.families,
            cases: &self.cases,
            errors: &self.errors,
        };
        write_json(&json, out)
    }

    fn tally(&self, counted: bool) -> Tally {
        Tally::of(self.cases.iter().filter(|case| case.counted == counted))
    }

    fn standing(&self, status: Standing) -> Vec<&str> {
        let families = self.families.iter().filter(|family| family.status == status);
        families.map(|family| family.family.as_str()).collect()
    }

    fn headline(&self) -> String {
        let rules = match self.grading.strict {
            true => "the formats' rules and ours",
            false => "the formats' rules",
        };
        let tried = self.families.len() - self.standing(Standing::Ungraded).len();
        let share = |status| {
            let chosen = if self.grading.families.is_empty() { "" } else { "chosen " };
            let noun = if tried == 1 { "family" } else { "families" };
            format!("{} of {tried} {chosen}{noun}", self.standing(status).len())
        };
        let Tally { right, missed, skipped } = self.tally(true);
        let verdict = match self.outcome() {
            Outcome::Pass => format!("meets {rules} in {}", share(Standing::Conforms)),
            Outcome::Fail => format!("does not meet {rules} in {}", share(Standing::Fails)),
            Outcome::Error if tried == 0 => {
                return "no grade: these cases test only rules of ours, which need --strict".into();
            }
            Outcome::Error => "no grade, since too little was tested".to_owned(),
        };
        let (missed, skipped) = (grouped(missed), grouped(skipped));
        format!("{verdict}: {} right, {missed} missed, {skipped} skipped", counted(right, "case"))
    }

    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        for (status, label) in [
            (Standing::Fails, "Fails"),
            (Standing::Incomplete, "Incomplete"),
            (Standing::Conforms, "Conforms"),
            (Standing::Unsupported, "Not supported"),
            (Standing::Ungraded, "Not graded, since every rule is ours"),
        ] {
            let families = self.families.iter().filter(|family| family.status == status);
            let names: Vec<_> = families.map(FamilyScore::qualified_name).collect();
            if !names.is_empty() {
                remarks.push(format!("{label}: {}", names.join(", ")));
            }
        }
        let Tally { right, missed, skipped } = self.tally(false);
        if right + missed + skipped > 0 {
            let [right, missed, skipped] = [right, missed, skipped].map(grouped);
            remarks.push(format!(
                "Our own rules count only with --strict: {right} right, {missed} missed, \
                 {skipped} skipped"
            ));
        }
        remarks
    }

    fn show_family(&self, family: &FamilyScore, page: &mut Page) {
        let was_answered = |rule: &RuleScore| rule.tally.right + rule.tally.missed > 0;
        if !family.rules.iter().any(was_answered) {
            return;
        }
        page.gap();
        page.line(0, family.qualified_name());
        let width = family.rules.iter().map(|rule| rule.rule.len()).fold(4, usize::max);
        let mut row = |[rule, source, right, missed, skipped]: [&str; 5]| {
            page.line(2, format_args!("{rule:width$}  {source:6}{right:>7}{missed:>8}{skipped:>9}"))
        };
        row(["Rule", "Source", "Right", "Missed", "Skipped"]);
        let matters = |rule: &&RuleScore| self.grading.counts(rule.source) || was_answered(rule);
        for rule in family.rules.iter().filter(matters) {
            let Tally { right, missed, skipped } = rule.tally;
            let [right, missed, skipped] = [right, missed, skipped].map(grouped);
            let source = if rule.source == Source::Format { "format" } else { "ours" };
            row([&rule.rule, source, &right, &missed, &skipped]);
        }
        if !family.unexcused_skips.is_empty() {
            let names = listed(&family.unexcused_skips, NAMED_IF_COUNTED);
            page.detail(2, "skipped", names);
            page.detail(2, "next", "Answer these. Skip only a whole family, or a whole demand.");
        } else if family.status == Standing::Incomplete {
            page.detail(2, "next", "A grade needs both an accepted and a refused case that count.");
        }
        self.show_misses(family, page);
    }

    fn show_misses(&self, family: &FamilyScore, page: &mut Page) {
        for rule in family.rules.iter().filter(|rule| rule.tally.missed > 0) {
            let of_rule = |case: &&Graded| {
                (&case.family, &case.rule, case.source) == (&family.family, &rule.rule, rule.source)
            };
            let (label, most) = match self.grading.counts(rule.source) {
                true => ("MISSED", NAMED_IF_COUNTED),
                false => ("ours", NAMED_OTHERWISE),
            };
            for case in self.misses().filter(of_rule).take(most) {
                page.detail(2, label, format_args!("{}: {} {}", rule.rule, case.name, case.miss()));
            }
            if rule.tally.missed > most {
                let more = grouped(rule.tally.missed - most);
                page.detail(2, "", format_args!("{}: and {more} more", rule.rule));
            }
        }
    }

    /// Those that count come first.
    fn misses(&self) -> impl Iterator<Item = &Graded> {
        self.cases.iter().filter(|case| case.result == Mark::Missed)
    }

    fn show_rerun(&self, page: &mut Page) {
        let Some(case) = self.misses().next() else { return };
        let words = self.grading.command.iter().chain(&case.arguments);
        let quoted = words.map(|word| shlex::try_quote(word).unwrap_or(Cow::Borrowed(word)));
        page.gap();
        page.line(
            0,
            format_args!("To run {} again (--json has every case's arguments):", case.name),
        );
        page.line(2, quoted.collect::<Vec<_>>().join(" "));
    }
}

impl FamilyScore {
    fn qualified_name(&self) -> String {
        let demands = self.unsupported_demands.iter().map(|name| format!("--{name}"));
        match self.unsupported_demands.is_empty() {
            true => self.family.clone(),
            false => format!("{} (without {})", self.family, listed(demands, usize::MAX)),
        }
    }
}

impl Graded {
    fn miss(&self) -> String {
        let must = match self.expect {
            Verdict::Accept => "must be accepted",
            Verdict::Refuse => "must be refused",
            Verdict::CannotJudge => "cannot be judged",
        };
        let was = match self.answer {
            Answer::Verdict(Verdict::Accept) => return format!("{must}, but was accepted"),
            Answer::Verdict(Verdict::Refuse) => "was refused",
            Answer::Verdict(Verdict::CannotJudge) => "was not judged",
            Answer::Crash | Answer::Unsupported => "got no verdict",
        };
        format!("{must}, but {was} ({})", self.message)
    }
}
