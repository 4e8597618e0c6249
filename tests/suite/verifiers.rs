//! `conformance --verifier`: what is a grade, and what must never be one.

use std::collections::HashMap;

use agent_receipt::{Format, Grading, Reply};
use serde_json::{Value, json};

use crate::support::*;
use crate::vectors::{assert_valid, shipped_cases, validator};

const SKIP: i32 = 77;

fn exits(code: i32) -> Reply {
    Reply::Exited { code, stdout: "a reason\n".into(), stderr: String::new() }
}

fn right(case: &Value) -> i32 {
    ["accept", "refuse", "cannot-judge"].iter().position(|word| case["expect"] == *word).unwrap()
        as i32
}

fn demands(case: &Value, name: &str) -> bool {
    list(&case["demands"]).iter().any(|demand| demand["name"] == name)
}

fn grading(families: &[&str], strict: bool) -> Grading {
    let mut grading = Grading::default();
    grading.families = families.iter().map(|&name| name.to_owned()).collect();
    grading.strict = strict;
    grading
}

/// The scorecard, as JSON and as text, of an adapter that has the answers at hand.
fn graded(grading: Grading, reply: impl Fn(&Value) -> Reply + Sync) -> (Value, String) {
    let (cases, data) = (shipped_cases(), vector_json("cases.json"));
    // Two cases may ask the same, so a question is known by its address.
    let address = |arguments: &[String]| arguments.as_ptr().addr();
    let by_address: HashMap<_, _> = cases.arguments().map(address).zip(list(&data)).collect();
    let scorecard = cases.grade(grading, &|arguments| reply(by_address[&address(arguments)]));
    let [json, text] = [Format::Json, Format::Text].map(|format| {
        let mut bytes = Vec::new();
        scorecard.write(format, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    });
    (serde_json::from_str(&json).unwrap(), text)
}

fn outcome(grading: Grading, code: impl Fn(&Value) -> i32 + Sync) -> Value {
    graded(grading, |case| exits(code(case))).0["outcome"].clone()
}

fn family<'a>(scorecard: &'a Value, name: &str) -> &'a Value {
    list(&scorecard["families"]).iter().find(|family| family["family"] == name).unwrap()
}

#[test]
fn right_answers_conform_in_every_family() {
    let (scorecard, text) = graded(grading(&[], true), |case| exits(right(case)));
    assert_valid(&validator("scorecard"), &scorecard, "the scorecard");
    let all = list(&vector_json("cases.json")).len();
    assert_eq!(scorecard["counted"], json!({"right": all, "missed": 0, "skipped": 0}));
    assert!(list(&scorecard["families"]).iter().all(|family| family["status"] == "conforms"));
    assert!(text.starts_with("PASS  meets the formats' rules and ours in 15 of 15"), "{text}");
}

#[test]
fn one_answer_to_everything_conforms_in_no_family() {
    for strict in [false, true] {
        for (code, expected) in [(0, "fail"), (1, "fail"), (2, "fail"), (SKIP, "error")] {
            let (scorecard, _) = graded(grading(&[], strict), |_| exits(code));
            assert_eq!(scorecard["outcome"], expected, "exit {code}");
            assert!(list(&scorecard["families"]).iter().all(|one| one["status"] != "conforms"));
        }
    }
}

#[test]
fn a_crash_is_never_a_right_refusal() {
    let stderr = "Traceback:\nKeyError: 'ok'\n    at main\n";
    let silent = |code| Reply::Exited { code, stdout: " \n".into(), stderr: stderr.into() };
    for (crash, words) in [
        (silent(1), "exit 1 with no reason on standard output: KeyError: 'ok'"),
        (silent(2), "exit 2 with no reason"),
        (exits(3), "exit 3"),
        (exits(-1), "exit -1"),
        (Reply::Failed("timed out".into()), "timed out"),
    ] {
        let reply = |case: &Value| match case["name"] == "bundles/truncated" {
            true => crash.clone(),
            false => exits(right(case)),
        };
        let (scorecard, text) = graded(grading(&["work/bundle"], false), reply);
        assert_eq!(
            (&scorecard["outcome"], &scorecard["counted"]["missed"]),
            (&json!("fail"), &json!(1))
        );
        assert!(text.contains(words) && text.contains("work/bundle bundles/truncated\n"), "{text}");
    }
}

#[test]
fn our_rules_count_only_when_asked_for() {
    let lax = |case: &Value| if case["source"] == "ours" { 0 } else { right(case) };
    assert_eq!(outcome(grading(&[], false), lax), "pass");
    assert_eq!(outcome(grading(&[], true), lax), "fail");
    assert_eq!(outcome(grading(&["work/gate"], false), right), "error");
}

#[test]
fn either_refusal_will_do_only_where_the_format_leaves_it_open() {
    let answer = |name: &'static str, code| {
        move |case: &Value| if case["name"] == name { code } else { right(case) }
    };
    assert_eq!(outcome(grading(&[], false), answer("bundles/truncated", 2)), "pass");
    assert_eq!(outcome(grading(&[], true), answer("bundles/truncated", 2)), "fail");
    assert_eq!(outcome(grading(&[], false), answer("bundles/truncated", 0)), "fail");
    assert_eq!(outcome(grading(&[], false), answer("bundles/edited", 2)), "fail");
}

#[test]
fn a_whole_family_or_demand_may_be_skipped_and_the_pass_says_so() {
    let trades = |case: &Value| match case["family"] == "trade" && !demands(case, "batch") {
        true => right(case),
        false => SKIP,
    };
    let (scorecard, text) = graded(grading(&[], false), |case| exits(trades(case)));
    assert_eq!(family(&scorecard, "trade")["unsupported_demands"], json!(["batch"]));
    assert_eq!(family(&scorecard, "ledger")["status"], "unsupported");
    let skipped = format!("0 missed, {} skipped\n", scorecard["counted"]["skipped"]);
    for words in ["PASS", "in 1 of 12 families", &skipped, "Conforms: trade (without --batch)\n"] {
        assert!(text.contains(words), "{words}: {text}");
    }
    assert_eq!(outcome(grading(&["trade"], false), trades), "pass");
    assert_eq!(outcome(grading(&["trade", "ledger"], false), trades), "error");
}

#[test]
fn any_other_skip_leaves_no_grade() {
    for (member, value) in [
        ("expect", "accept"),
        ("expect", "refuse"),
        ("rule", "binding"),
        ("name", "trades/terms-edited"),
        ("name", "trades/batch-edited"),
    ] {
        let skips = |case: &Value| case["family"] == "trade" && case[member] == value;
        let reply = |case: &Value| exits(if skips(case) { SKIP } else { right(case) });
        let (scorecard, text) = graded(grading(&[], false), reply);
        assert_eq!(family(&scorecard, "trade")["status"], "incomplete", "{value}");
        assert!(text.starts_with("ERROR") && text.contains("Answer these"), "{text}");
    }
    // Without `--key`, all that is left of Acta is one case that cannot be judged.
    let keyless = |case: &Value| if demands(case, "key") { SKIP } else { right(case) };
    assert_eq!(outcome(grading(&["tool-call/acta-flat"], false), keyless), "error");
}

#[test]
fn a_family_is_chosen_by_its_whole_name_or_its_first_part() {
    let names = |wanted| {
        let (scorecard, _) = graded(grading(&[wanted], false), |case| exits(right(case)));
        Vec::from_iter(list(&scorecard["families"]).iter().map(|one| one["family"].clone()))
    };
    assert_eq!(names("work"), ["work/bundle", "work/folder", "work/gate"]);
    assert_eq!(names("tool-call/lesson"), ["tool-call/lesson"]);
    let (_, text) = graded(grading(&["trade", "wor"], false), |_| exits(0));
    assert!(text.starts_with("ERROR") && text.contains("work/bundle"), "{text}");
}

/// The family comes first among an adapter's arguments, so with one named `verify` this program
/// is its own adapter on every system.
fn two_cases() -> (Scratch, Value) {
    let case = |input: &str, expect: &str| {
        json!({
            "name": format!("must {expect}"), "family": "verify", "rule": "seal", "source": "format",
            "input": [input], "demands": [{"name": "key", "file": "a/public.pem"}], "expect": expect,
        })
    };
    let (scratch, cases) = (Scratch::new(), json!([case("a", "accept"), case("b", "refuse")]));
    scratch.copy("bundles/signed", "set/a").copy("bundles/edited", "set/b");
    scratch.write("set/cases.json", format!("\u{feff}{cases}\r\n"));
    (scratch, cases)
}

fn grade_ourselves(scratch: &Scratch, words: &str) -> Run {
    Run::of(scratch.command(&format!("conformance {words} --verifier --")).arg(BINARY), b"")
}

#[test]
fn an_adapter_is_run_on_a_cases_file_or_its_folder() {
    let (scratch, _) = two_cases();
    grade_ourselves(&scratch, "set").expect(0, "in 1 of 1 family: 2 cases right");
    let scorecard = grade_ourselves(&scratch, "set/cases.json --serial --json").json();
    for case in list(&scorecard["cases"]) {
        let arguments: Vec<_> = list(&case["arguments"]).iter().flat_map(Value::as_str).collect();
        let [family, input, key] = arguments[..] else { panic!("{arguments:?}") };
        assert!(family == "verify" && key.starts_with("--key="), "{arguments:?}");
        assert!(std::path::Path::new(input).is_absolute());
    }
    assert_eq!(scorecard["counted"]["right"], 2);

    // A usage error exits 2, and writes only to standard error.
    let mut misused = scratch.command("conformance set --verifier --");
    Run::of(misused.args([BINARY, "--no-such-flag"]), b"").expect(1, "0 cases right, 2 missed");
    scratch.run("conformance set --verifier -- ./no-such-adapter").expect(2, "cannot be run");
    scratch.run("conformance set --verifier").expect(2, "COMMAND");
    scratch.run("conformance set --strict").expect(2, "--verifier");
    scratch.run("conformance set").expect(2, "add --verifier");
    scratch.run("conformance set/cases.json").expect(2, "add --verifier");
}

#[test]
fn cases_that_could_prove_nothing_give_no_grade() {
    let (scratch, cases) = two_cases();
    let with = |member: &str, value: Value| {
        let mut cases = cases.clone();
        cases[1][member] = value;
        cases
    };
    let schema = validator("scorecard");
    for (cases, words) in [
        (json!([]), "no cases"),
        (json!({}), "not a cases file"),
        (json!([cases[0]]), "both an accepted and a refused"),
        (json!([cases[1]]), "both an accepted and a refused"),
        (json!([cases[0], cases[1], cases[0]]), "two cases are named"),
        (with("input", json!([])), "no input"),
        (with("input", json!(["gone"])), "needs gone"),
        (with("demands", json!([{"name": "key", "file": "gone.pem"}])), "needs gone.pem"),
        (with("demands", json!([{"name": "key", "path": "a/public.pem"}])), "unknown field"),
        (with("demands", json!([{"name": "key", "file": "a", "value": "a"}])), "both `file`"),
        (with("expect", json!("reject")), "unknown variant"),
    ] {
        scratch.write("set/cases.json", cases.to_string());
        grade_ourselves(&scratch, "set").expect(2, words);
        assert_valid(&schema, &grade_ourselves(&scratch, "set --json").json(), words);
    }
}

#[cfg(unix)]
#[test]
fn a_signal_or_a_time_out_is_a_miss_and_an_adapters_words_stay_text() {
    let (scratch, _) = two_cases();
    let on_the_forgery = |act: &str| {
        let script = format!("case $1 in */b) {act};; esac");
        let mut command = scratch.command("conformance set --verifier --timeout 1 -- sh -c");
        Run::of(command.arg(script), b"")
    };
    on_the_forgery("echo forged; exit 1").expect(0, "PASS");
    on_the_forgery("echo forged; kill -9 $$").expect(1, "crashed (signal: 9");
    on_the_forgery("echo forged; exec sleep 3").expect(1, "timed out");
    let run = on_the_forgery(r"printf '\033[2Jcleared'; exit 2");
    assert!(!run.expect(1, "cleared").stdout.contains('\x1b'));
}

#[test]
fn a_typo_in_a_cases_file_points_to_its_schema() {
    for text in ["[{", r#"[{"nmae": "a"}]"#] {
        Scratch::new()
            .write("mine.json", text)
            .run("conformance mine.json --verifier -- true")
            .expect(2, "generate schema cases");
    }
}
