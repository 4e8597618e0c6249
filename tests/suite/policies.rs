//! Policies: keys with roles, path rules and required checks.

use agent_receipt::{File, Format, Options, Outcome, Policy};
use serde_json::{Value, json};

use crate::facts::signed;
use crate::support::*;

pub const EXAMPLE: &str = include_str!("../../docs/policy.toml");

fn key(name: &str, roles: &str) -> String {
    let pem = vector_text(&format!("keys/{name}.pem"));
    format!("[[key]]\nname = 'the {name}'\nsigns = [{roles}]\nvalue = '''{pem}'''\n")
}

fn run(policy: &str, line: &str) -> Run {
    Scratch::new().write("p.toml", policy).run(&format!("{line} --policy p.toml"))
}

fn example() -> Options {
    let policy = Policy::parse(File::new("policy.toml", EXAMPLE)).unwrap();
    let mut options = Options::default();
    options.policy = Some(
        policy.with_key_files(|name| Ok(File::new(name, test_key("ci").public_pem()))).unwrap(),
    );
    options
}

/// A bundle that keeps to the example, but for these members.
fn bundle(changes: Value) -> Vec<File> {
    let mut receipt = json!({
        "touched": ["src/migrations/1.sql"],
        "contentHashes": [{"path": "src/migrations/1.sql", "sha256": format!("sha256:{}", sha256(""))}],
        "checks": [{"name": "test", "exitCode": 0, "requiredExit": 0, "ok": true}],
        "contractSnapshot": {"checkCommands": {"test": "make test"}},
    });
    receipt.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    signed(receipt, &[], "ci")
}

#[test]
fn the_example_passes_work_that_keeps_to_it_and_reports_name_the_key() {
    let report = verify_files(bundle(json!({})), &example());
    assert_eq!(report.outcome(), Outcome::Pass);
    let json = as_json(&report);
    assert_eq!(json["items"][0]["key_names"], json!(["CI"]));
    assert_eq!(json["items"][0]["critical_paths"], json!(["src/migrations/1.sql"]));
    assert_eq!(json["items"][0]["receipt"]["checks"][0]["command"], "make test");
    let named = format!("sha256:{} (CI)", sha256(test_key("ci").public_pem()));
    for format in [Format::Text, Format::Html, Format::Markdown, Format::Csv] {
        let text = rendered(&report, format);
        assert!(text.contains(&named) && text.contains("Critical"), "{text}");
    }
}

#[test]
fn each_rule_of_the_example_can_fail() {
    let at = |path| json!({"touched": [path], "contentHashes": [{"path": path, "sha256": null}]});
    let test =
        |ok: bool| json!({"name": "test", "exitCode": u8::from(!ok), "requiredExit": 0, "ok": ok});
    for (changes, check, code) in [
        (at("src/.env.local"), "policy-paths", "path-denied"),
        (at("Makefile"), "policy-paths", "path-not-allowed"),
        (json!({"checks": []}), "policy-checks", "check-missing"),
        (json!({"checks": [test(true), test(false)]}), "policy-checks", "check-failed"),
        (
            json!({"contractSnapshot": {"checkCommands": {"test": "true"}}}),
            "policy-checks",
            "check-command",
        ),
        (json!({"contentHashes": []}), "policy-content", "content-missing"),
        (json!({"touched": [], "contentHashes": []}), "policy-content", "content-missing"),
        (
            json!({"touched": ["src/a", "src/migrations/1.sql"]}),
            "policy-content",
            "content-missing",
        ),
    ] {
        let report = as_json(&verify_files(bundle(changes), &example()));
        assert_eq!((findings(&report)[0].0, codes(&report)), (check, vec![code]));
        assert_eq!(report["outcome"], "fail");
    }
}

#[test]
fn a_command_that_is_not_sealed_is_not_called_compared() {
    let check = json!({"name": "test", "exitCode": 0, "requiredExit": 0, "ok": true, "command": "make test"});
    let files = bundle(json!({"contractSnapshot": null, "checks": [check]}));
    let report = verify_files(files, &example());
    assert_eq!(report.outcome(), Outcome::Pass);
    assert!(rendered(&report, Format::Text).contains("only the name was compared for test"));
}

#[test]
fn patterns_match_as_the_manual_says() {
    for (pattern, matched, unmatched) in [
        (".env*", "app/.env.local", "app.env"),
        ("/README.md", "README.md", "docs/README.md"),
        ("src/*.rs", "src/.b.rs", "src/cli/a.rs"),
        ("src/**", "src/cli/a\nb.rs", "app/src/a.rs"),
        ("vendor", "app/vendor/b/c.c", "vendors/a.c"),
        ("a/b/", "a/b/c/d", "a/bc"),
    ] {
        for rule in ["allow_paths", "deny_paths"] {
            let policy = Policy::parse(File::new("p", format!("work.{rule} = ['{pattern}']")));
            let allows = |path| policy.as_ref().unwrap().work().check_path(path).is_ok();
            let expected = (rule == "allow_paths", rule == "deny_paths");
            assert_eq!((allows(matched), allows(unmatched)), expected, "{rule} {pattern}");
        }
    }
    run("work.allow_paths = []", "verify @bundles/signed").expect(1, "[path-not-allowed]");
}

#[test]
fn a_key_counts_only_in_its_roles() {
    let log = "verify @chains/lesson.jsonl";
    run(&key("ci", "'work'"), "verify @bundles/signed").expect(0, "(the ci)");
    run(&key("ci", "'tool-call'"), log).expect(0, "(the ci)");
    run(&key("ci", "'work', 'approval'"), log).expect(1, "[wrong-role]");
    run(&(key("ci", "'work'") + &key("ci", "'tool-call'")), log).expect(0, "pinned");
    for line in ["verify @bundles/signed", &format!("gate @bundles/signed --commit {COMMIT}")] {
        run(&key("ci", "'tool-call'"), line).expect(1, "[wrong-role]");
        let with_flag = format!("{line} --key @keys/ci.pem");
        run(&key("ci", "'tool-call'"), &with_flag).expect(1, "[wrong-role]");
        run(&key("other", "'work'"), &with_flag).expect(0, "PASS");
    }

    let trade = "verify @trades/accepted.json";
    let (requester, worker) = (key("requester", "'requester'"), key("worker", "'worker'"));
    run(&(requester.clone() + &worker), trade).expect(0, "(the worker)");
    let swapped = key("requester", "'worker'") + &key("worker", "'requester'");
    run(&swapped, trade).expect(1, "[wrong-role]");
    let flags = "--requester-key @keys/requester.pem --worker-key @keys/worker.pem";
    run(&swapped, &format!("{trade} {flags}")).expect(1, "[wrong-role]");

    // A role without a key is not left to self-attestation.
    run(&requester, trade).expect(1, "[other-signer]");
    run(&requester, log).expect(1, "[other-signer]");
    run(&requester, "verify @bundles/signed").expect(1, "[other-signer]");
}

#[test]
fn a_policy_that_could_be_misread_is_refused() {
    for (policy, words) in [
        ("", "no key and no rule"),
        ("[work]\ndeny_path = ['.env']", "line 2: unknown field `deny_path`"),
        ("[tool_calls]\nban_tools = ['drop_*']", "unknown field `ban_tools`"),
        ("[work]\ndeny_paths = '.env'", "line 2"),
        ("[work]\ndeny_paths = ['a']\ndeny_paths = []", "duplicate key"),
        ("work.deny_paths = ['src\\**']", "backslash"),
        ("work.deny_paths = ['!a']", "exception"),
        ("work.deny_paths = ['.env ']", "pattern"),
        ("work.checks.' ' = 'true'", "needs a name and a command"),
        ("key = [{name = ' ', signs = ['work'], file = 'a'}]", "`name` is empty"),
        ("key = [{name = 'a', signs = ['work'], file = ' '}]", "either a `file` or a `value`"),
        ("work.deny_paths = ['../a']", "matches no path"),
        ("work.deny_paths = ['a[']", "malformed"),
        ("work.checks.test = ' '", "needs a name and a command"),
        (&key("ci", "'works'"), "unknown variant `works`"),
        (&key("ci", ""), "no role"),
        (&(key("ci", "'work'") + "file = 'a'"), "either a `file` or a `value`"),
        (&(key("ci", "'work'") + "role = 'a'"), "unknown field `role`"),
        ("key = [{name = 'a', signs = ['work'], value = 'x'}]", "key `a`: not a key"),
        (EXAMPLE, "the policy's own folder"),
    ] {
        run(policy, "verify @bundles/signed").expect(2, words);
    }
    run("work.deny_paths = ['.env']", "verify @trades/accepted.json").expect(2, "apply to nothing");

    let mut options = Options::default();
    options.policy = Some(Policy::parse(File::new("p", EXAMPLE)).unwrap());
    assert_eq!(codes(&as_json(&verify_files(bundle(json!({})), &options))), ["bad-policy"]);
}

#[test]
fn a_policy_saved_on_windows_works_and_its_key_files_are_inputs() {
    let scratch = Scratch::new();
    let pem = test_key("ci").public_pem();
    scratch.write("rules/ci.pem", &pem);
    for file in bundle(json!({})) {
        scratch.write(&format!("b/{}", file.name()), file.bytes());
    }
    let text = format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"));
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        scratch.write("rules/p.toml", &bytes);
        let report = scratch.run("verify b --policy rules/p.toml --json").expect(0, "").json();
        let inputs = [
            json!({"path": "rules/p.toml", "of": "file", "sha256": sha256(&bytes)}),
            json!({"path": "rules/ci.pem", "of": "file", "sha256": sha256(&pem)}),
        ];
        assert_eq!(list(&report["method"]["inputs"])[1..], inputs);
    }
    scratch.run("verify b --policy rules/p.toml").expect(0, "(CI)");
}

#[test]
fn the_schema_takes_the_example_and_no_unknown_name() {
    let schema = Scratch::new().run("generate schema policy").json();
    let fits = |text: &str| jsonschema::is_valid(&schema, &toml::from_str(text).unwrap());
    assert!(fits(EXAMPLE) && fits(&key("ci", "'work', 'approval'")));
    for (right, wrong) in [("deny_paths", "deny"), ("signs", "sign"), ("[work]", "[works]")] {
        assert!(!fits(&EXAMPLE.replace(right, wrong)));
    }
}

#[test]
fn only_the_word_deny_in_any_letter_case_is_a_denial() {
    let verify = |call: Value, rule: &str| {
        let log = crate::chains::log_of(None, &[call], "ci").join("\n");
        let scratch = Scratch::new();
        scratch.write("p.toml", format!("tool_calls.{rule} = ['shell', 'drop_*']"));
        scratch.pipe(log, "verify - --policy p.toml")
    };
    for (rule, code) in [("deny_tools", "[tool-denied]"), ("approve_tools", "[approval-missing]")] {
        let call = |word| json!({"type": "call", "tool_name": "drop_table", "decision": word});
        for word in ["deny", "DENY", "Deny"] {
            verify(call(word), rule).expect(0, "each verified call keeps to the policy");
        }
        for word in ["allow", "denied", "deny ", ""] {
            verify(call(word), rule).expect(1, code);
        }
        verify(json!({"type": "call"}), rule).expect(1, code);
    }
}

#[test]
fn a_path_is_critical_if_any_pattern_holds_for_it() {
    let mut options = Options::default();
    let policy = File::new("p", "work.critical_paths = ['*.sql', 'deploy']");
    options.policy = Some(Policy::parse(policy).unwrap());
    let report = verify_files(bundle(json!({"touched": ["a.sql", "b.rs", "deploy/c"]})), &options);
    assert_eq!(report.items()[0].critical_paths(), ["a.sql", "deploy/c"]);
}
