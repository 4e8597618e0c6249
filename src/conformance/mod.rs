//! Checks seal vectors against this verifier, or against another program's sealer, and grades
//! another verifier on the cases.

mod cases;
mod difference;
mod grade;
mod mistake;
mod scorecard;

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use cases::{Cases, Reply};
pub use difference::{BESIDE_PROOFS, Difference, PROOFS};
pub use grade::{Grading, Scorecard};

use crate::digest::Digest;
use crate::file::File;
use crate::json;
use crate::report::{Format, Page, Totals, status_label, write_json};
use crate::verdict::wording::{counted, grouped};
use crate::verdict::{Code, Finding, Outcome};
use crate::work::{self, Receipt};

const BUILT_IN: &str = include_str!("../../test-vectors/vectors.json");

/// A program under test: from a receipt's text to its seal's preimage.
pub type Sealer<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, SealerFault>;

/// Why a [`Sealer`] gave no preimage.
#[derive(Clone, Debug)]
pub enum SealerFault {
    /// It crashed or hung on this vector, which fails.
    Failed(String),
    /// It cannot be run at all, so nothing can be judged.
    Unusable(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Vector<'a> {
    name: String,
    expected_content_hash: String,
    preimage: Option<String>,
    /// Kept as the file spells it, since the spelling is what trips a sealer.
    #[serde(borrow)]
    receipt: &'a RawValue,
}

#[derive(Debug, Serialize)]
struct Case {
    name: String,
    outcome: Outcome,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Difference>,
}

/// The result of a conformance run.
#[derive(Debug, Default)]
pub struct Conformance {
    cases: Vec<Case>,
    errors: Vec<Finding>,
}

/// Checks every vector of `vectors`, or of the built-in set, against `sealer` or this verifier.
pub fn conformance(vectors: Option<&File>, sealer: Option<Sealer>) -> Conformance {
    let built_in = File::new("the built-in vectors", BUILT_IN);
    let file = vectors.unwrap_or(&built_in);
    match run(file, sealer) {
        Ok(cases) => Conformance { cases, errors: Vec::new() },
        Err(finding) => finding.into(),
    }
}

fn run(file: &File, mut sealer: Option<Sealer>) -> Result<Vec<Case>, Finding> {
    let advice = "Give a JSON array of objects with `name`, `expectedContentHash` and `receipt`. \
                  To grade a verifier on cases, add --verifier.";
    let vectors: Vec<Vector> = read_list(file, "vectors", advice)?;
    let case = |vector: &Vector| match (vector.own_preimage(), &mut sealer) {
        (Err(why), _) => Ok(vector.case(Outcome::Fail, why, None)),
        (Ok(_), None) => Ok(vector.case(Outcome::Pass, "the seal matches".to_owned(), None)),
        (Ok(preimage), Some(sealer)) => vector.try_on(sealer, &preimage),
    };
    vectors.iter().map(case).collect()
}

/// A JSON array that is not empty.
fn read_list<'a, T: Deserialize<'a>>(
    file: &'a File,
    what: &str,
    advice: &'static str,
) -> Result<Vec<T>, Finding> {
    file.json().map_err(|finding| finding.next(advice))?;
    let (code, message) = match serde_json::from_str::<Vec<T>>(file.text()?) {
        Ok(list) if !list.is_empty() => return Ok(list),
        Ok(_) => (Code::NothingToVerify, format!("the file holds no {what}")),
        Err(error) => (Code::UnknownShape, format!("not a {what} file: {error}")),
    };
    Err(file.blame(Finding::new(code, message).next(advice)))
}

fn unusable(why: String) -> Finding {
    Finding::new(Code::Usage, why).next("Check the command after `--`.")
}

impl Vector<'_> {
    fn case(&self, outcome: Outcome, message: String, difference: Option<Difference>) -> Case {
        Case { name: self.name.clone(), outcome, message, difference }
    }

    /// This verifier's preimage, if it is the one that the vector expects.
    fn own_preimage(&self) -> Result<String, String> {
        let receipt = json::parse(self.receipt.get()).map_err(|error| error.to_string())?;
        let preimage =
            work::preimage(&Receipt::read(&receipt).map_err(|finding| finding.to_string())?);
        let (expected, seal) = (&self.expected_content_hash, Digest::of(&preimage).prefixed());
        match self
            .preimage
            .as_ref()
            .and_then(|stated| Difference::between(&preimage, stated.as_bytes()))
        {
            Some(difference) => {
                Err(format!("the vector's own preimage is wrong from byte {}", difference.offset))
            }
            None if seal != *expected => {
                Err(format!("the vector expects {expected}, but its receipt seals to {seal}"))
            }
            None => Ok(preimage),
        }
    }

    fn try_on(&self, sealer: Sealer, preimage: &str) -> Result<Case, Finding> {
        Ok(match sealer(self.receipt.get()) {
            Err(SealerFault::Unusable(why)) => return Err(unusable(why)),
            Err(SealerFault::Failed(why)) => self.case(Outcome::Fail, why, None),
            Ok(output) => match Difference::between(preimage, &output) {
                None => self.case(Outcome::Pass, "the preimage matches".to_owned(), None),
                Some(difference) => {
                    self.case(Outcome::Fail, difference.to_string(), Some(difference))
                }
            },
        })
    }
}

impl From<Finding> for Conformance {
    fn from(error: Finding) -> Self {
        Self { cases: Vec::new(), errors: vec![error] }
    }
}

impl Conformance {
    /// A pass only if there were vectors and every one matched.
    pub fn outcome(&self) -> Outcome {
        self.cases.iter().map(|case| case.outcome).max().unwrap_or(Outcome::Error)
    }

    /// How many vectors had each outcome.
    pub fn totals(&self) -> Totals {
        self.cases.iter().map(|case| case.outcome).collect()
    }

    /// Writes JSON for [`Format::Json`], and otherwise text.
    pub fn write(&self, format: Format, out: &mut dyn io::Write) -> io::Result<()> {
        let (outcome, totals) = (self.outcome(), self.totals());
        if format == Format::Json {
            #[derive(Serialize)]
            struct Json<'a> {
                schema: &'static str,
                outcome: Outcome,
                totals: Totals,
                cases: &'a [Case],
                errors: &'a [Finding],
            }
            let (schema, cases, errors) =
                ("agent-receipt/conformance/1", &self.cases, &self.errors);
            return write_json(&Json { schema, outcome, totals, cases, errors }, out);
        }
        let mut page = Page::new(format == Format::Terminal);
        match self.errors.first() {
            Some(error) => page.error(error),
            None => page.headline(
                outcome,
                format_args!(
                    "{} of {} passed",
                    grouped(totals.pass),
                    counted(self.cases.len(), "vector")
                ),
            ),
        }
        for case in &self.cases {
            match case.outcome {
                Outcome::Pass => page.row(2, ("pass", anstyle::Style::new()), 6, &case.name),
                failed => page.row(
                    2,
                    status_label(failed),
                    6,
                    format_args!("{}: {}", case.name, case.message),
                ),
            }
            case.difference.iter().for_each(|difference| difference.show(&mut page, 10));
        }
        out.write_all(page.into_text().as_bytes())
    }
}
