//! `list`, `--values` and `deny_tools`.

use serde_json::{Value, json};

use crate::support::*;

const TOOLS: [&str; 6] = ["read", "wire_money", "read", "=cmd()\u{1b}[2J", "drop_database", "read"];

/// One call a day from 1 July, of which `wire_money` is denied. Its arguments are `{"n": day}`.
fn signed_log() -> Scratch {
    let call = |(index, tool): (usize, &&str)| {
        let day = index + 1;
        let call = json!({
            "type": "agent.tool_call.v1", "agent_id": "bot", "tool_name": tool,
            "decision": if *tool == "wire_money" { "deny" } else { "allow" },
            "timestamp": format!("2026-07-0{day}T00:00:00Z"),
            "tool_args_hash": format!("sha256:{}", sha256(format!(r#"{{"n":{day}}}"#))),
        });
        format!("{call}\n")
    };
    let scratch = Scratch::new();
    scratch.write("calls", String::from_iter(TOOLS.iter().enumerate().map(call)));
    scratch.run("keygen k").expect(0, "");
    scratch.run("sign calls --private-key k/private.pem --out log.jsonl").expect(0, "");
    scratch
}

fn rows(scratch: &Scratch, line: &str, exit: i32) -> Vec<Value> {
    let run = scratch.run(&format!("list {line} --format jsonl"));
    assert_eq!(run.exit, exit, "{run:?}");
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn column(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn a_row_has_its_call_and_the_hash_that_the_next_receipt_links_to() {
    let scratch = signed_log();
    let all = rows(&scratch, "calls log.jsonl --key k/public.pem", 0);
    let third: Value =
        serde_json::from_str(scratch.read("log.jsonl").lines().nth(2).unwrap()).unwrap();
    let second = json!({
        "time": "2026-07-02T00:00:00Z", "agent": "bot", "tool": "wire_money", "decision": "deny",
        "approved_by": null, "signer": "pinned", "hash": third["previous_receipt_hash"],
        "path": "log.jsonl", "line": 2,
    });
    assert_eq!((&all[1], column(&all, "tool")), (&second, json!(TOOLS)));
    scratch.run("verify log.jsonl").expect(0, "wire_money (1, all DENIED)");
}

#[test]
fn filters_narrow_the_rows_and_one_that_cannot_is_refused() {
    let scratch = signed_log();
    for (filter, lines) in [
        ("--tool drop_* --tool wire_*", json!([2, 5])),
        ("--decision DENY", json!([2])),
        ("--agent nobody", json!([])),
        ("--from 2026-07-02 --until 2026-07-04", json!([2, 3])),
        ("--tool read --from 2026-07-03T02:00:00+02:00", json!([3, 6])),
    ] {
        let found = rows(&scratch, &format!("calls log.jsonl {filter}"), 0);
        assert_eq!(column(&found, "line"), lines, "{filter}");
    }
    for line in
        ["files log.jsonl --tool x", "calls log.jsonl --from 2026-07-01T09:00", "commits log.jsonl"]
    {
        assert!(rows(&scratch, line, 2).is_empty());
    }
}

#[test]
fn a_copy_is_one_row_and_an_edited_receipt_is_none() {
    let scratch = signed_log();
    let log = scratch.read("log.jsonl");
    scratch.write("q/1.jsonl", String::from_iter(log.split_inclusive('\n').take(4)));
    scratch.write("q/2.jsonl", &log).write("q/3.jsonl", &log);
    assert_eq!(column(&rows(&scratch, "calls q", 0), "tool"), json!(TOOLS));
    for paths in ["q", "q/2.jsonl q/3.jsonl"] {
        let report = scratch.run(&format!("verify {paths} --json")).json();
        assert_eq!(report["tool_calls"]["activity"]["calls"], 6);
    }
    scratch.write("edited.jsonl", log.replace("drop_database", "read"));
    assert_eq!(column(&rows(&scratch, "calls edited.jsonl", 1), "line"), json!([1, 2, 3, 4, 6]));
    assert!(scratch.run("list calls edited.jsonl").stderr.contains("line 5"));
}

#[test]
fn a_sample_is_the_rows_that_hash_lowest_with_the_seed() {
    let scratch = signed_log();
    let mut all = rows(&scratch, "calls log.jsonl", 0);
    all.sort_by_key(|row| sha256(format!("q3\n{}", row["hash"].as_str().unwrap())));
    assert_eq!(rows(&scratch, "calls log.jsonl --sample 3 --seed q3", 0), all[..3]);

    let mut all = rows(&scratch, "files @bundles/signed", 0);
    let text = |row: &Value, name: &str| row[name].as_str().unwrap().to_owned();
    all.sort_by_key(|row| sha256(format!("q3\n{}\n{}", text(row, "hash"), text(row, "file"))));
    assert_eq!(rows(&scratch, "files @bundles/signed --sample 2 --seed q3", 0), all[..2]);
}

#[test]
fn text_from_a_receipt_stays_text_in_every_format() {
    let scratch = signed_log();
    for format in ["table", "csv", "jsonl"] {
        let printed = scratch.run(&format!("list calls log.jsonl --format {format}")).stdout;
        assert!(!printed.contains('\u{1b}') && printed.contains("\\u001b[2J"), "{printed}");
        assert_eq!(printed.contains(",'=cmd()"), format == "csv");
    }
}

#[test]
fn files_and_approved_actions_are_rows() {
    let (scratch, receipt) = (Scratch::new(), vector_json("bundles/signed/receipt.json"));
    let files = rows(&scratch, "files @bundles/unsigned @bundles/signed", 0);
    assert_eq!(column(&files, "file"), receipt["touched"]);
    assert!(files.iter().all(|row| row["signer"] == "self-attested"));
    let critical = rows(&scratch, "files @bundles/signed --path migrations", 0);
    assert_eq!(column(&critical, "critical"), json!([true]));
    assert!(rows(&scratch, "files @bundles/backdated", 1).is_empty());

    let calls = |file, exit| {
        rows(&scratch, &format!("calls @approvals/{file} --policy @approvals/roles.toml"), exit)
    };
    assert_eq!(column(&calls("approved.jsonl", 0), "approved_by"), json!(["refunds-desk"]));
    assert!(calls("expired.jsonl", 1).is_empty());
}

#[test]
fn each_stored_value_must_be_hashed_by_a_verified_call() {
    let scratch = signed_log();
    scratch.write("v/one.json", "\u{feff}{ \"n\": 1.0 }\r\n").write("v/README", "Values");
    scratch.write("v/more.jsonl.gz", gzip("{\"n\":2}\r\n\r\n{\"n\":3}"));
    scratch.run("verify log.jsonl --values v").expect(0, "3 calls with no stored value");

    scratch.write("v/late.jsonl", "[1]\n{\"n\":4}\n{\"n\":7}\n");
    let report = scratch.run("verify log.jsonl --values v --json").expect(1, "").json();
    let places = findings(&report).into_iter().map(|(_, one)| json!([one["file"], one["line"]]));
    assert_eq!(Value::from_iter(places), json!([["v/late.jsonl", 1], ["v/late.jsonl", 3]]));

    scratch.write("edited.jsonl", scratch.read("log.jsonl").replacen("allow", "deny", 1));
    scratch.run("verify edited.jsonl --values v/one.json").expect(1, "value-unmatched");
    scratch.write("torn.jsonl", "{\"n\":1}\n{\"n\"");
    scratch.run("verify log.jsonl --values torn.jsonl").expect(2, "line 2");
}

#[test]
fn a_stored_value_that_cannot_be_read_is_an_error_under_any_name() {
    let scratch = signed_log();
    scratch.write("v/one.json", "{\"n\":1}");
    let cut = gzip(format!("[{}0]", "1,".repeat(50_000)));
    for (content, cause) in [
        (&cut[..cut.len() - 9], "cut short"),
        (br#"{"n":1,"n":2}"#, "appears twice"),
        ("[".repeat(100).as_bytes(), "nested"),
    ] {
        scratch.write("v/call-2", content).run("verify log.jsonl --values v").expect(2, cause);
    }
}

#[test]
fn a_listed_tool_fails_unless_it_was_denied() {
    let scratch = signed_log();
    scratch.write("p.toml", "[tool_calls]\ndeny_tools = ['wire_*']");
    scratch.run("verify log.jsonl --policy p.toml").expect(0, "policy-tools");
    scratch.write("p.toml", "[tool_calls]\ndeny_tools = ['drop_*']");
    scratch
        .run("verify log.jsonl --policy p.toml")
        .expect(1, "line 5: the policy denies drop_database");
    assert_eq!(rows(&scratch, "calls log.jsonl --policy p.toml", 1).len(), TOOLS.len());
}

/// Goes on from the log's first three receipts with two other calls.
fn fork(scratch: &Scratch, key: &str, members: Value) {
    let start = String::from_iter(scratch.read("log.jsonl").split_inclusive('\n').take(3));
    let mut call = json!({"type": "agent.tool_call.v1", "agent_id": "bot", "tool_name": "other"});
    call.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    scratch.write("fork.jsonl", start).write("more", format!("{call}\n{call}\n"));
    scratch
        .run(&format!("sign more --private-key {key}/private.pem --out fork.jsonl"))
        .expect(0, "");
}

#[test]
fn both_sides_of_a_fork_are_rows_and_their_beginning_is_so_once() {
    let scratch = signed_log();
    fork(&scratch, "k", json!({}));
    for paths in ["log.jsonl fork.jsonl", "fork.jsonl log.jsonl"] {
        assert_eq!(rows(&scratch, &format!("calls {paths}"), 1).len(), 6 + 2);
    }
}

#[test]
fn what_a_stranger_appends_is_no_row() {
    let scratch = signed_log();
    scratch.run("keygen stranger").expect(0, "");
    fork(&scratch, "stranger", json!({}));
    assert_eq!(column(&rows(&scratch, "calls fork.jsonl", 1), "line"), json!([1, 2, 3]));
}

#[test]
fn a_tool_name_that_is_no_string_could_be_any() {
    let scratch = signed_log();
    fork(&scratch, "k", json!({"tool_name": ["drop_table"]}));
    scratch.write("p.toml", "[tool_calls]\ndeny_tools = ['drop_*']");
    scratch.run("verify fork.jsonl --policy p.toml").expect(1, "tool-denied");
}

#[test]
fn a_malformed_flag_still_gets_its_report() {
    let scratch = signed_log();
    scratch.run("list calls log.jsonl --head 12 --report r.json").expect(2, "--head is malformed");
    assert!(scratch.read("r.json").contains("--head is malformed"));
}

#[test]
fn the_idle_half_of_a_policy_is_named() {
    let scratch = signed_log();
    scratch.write("p.toml", "[work]\ndeny_paths = ['.env']\n[tool_calls]\ndeny_tools = ['wire_*']");
    scratch.run("verify log.jsonl --policy p.toml").expect(0, "[work] rules apply to nothing");
}
