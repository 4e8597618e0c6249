//! A disk that fills up is exit 2, and leaves every file as it was. A limit on the size of files
//! stands in for it.
#![cfg(target_os = "linux")]

use crate::support::*;

/// Runs `line` where no file can grow past `blocks` of 512 bytes.
#[track_caller]
fn expect_refusal(scratch: &Scratch, blocks: u32, line: &str, words: &str) {
    let files = || {
        let files = scratch.files("").into_iter();
        Vec::from_iter(files.map(|file| (file.name().to_owned(), sha256(file.bytes()))))
    };
    let before = files();
    let run = scratch.limited(&format!("trap '' XFSZ; export TMPDIR=.; ulimit -f {blocks}"), line);
    run.expect(2, words).expect(2, "File too large");
    assert_eq!(files(), before, "{line}");
}

const NO_SPOOL: &str = "cannot be kept in a temporary file";

#[test]
fn under_standard_input_or_an_inner_archive() {
    let log = vector_text("chains/lesson.jsonl").replacen('\n', &" ".repeat(5 << 20), 1);
    let inner = tar([("log".to_owned(), log.as_bytes())]);
    let scratch = Scratch::new();
    scratch.write("log", log).write("q.tgz", gzip(&inner));
    scratch.write("q.zip", zip([("inner".to_owned(), &inner[..])]));
    // The disk fills as the spool leaves memory, or later.
    for blocks in [0, 9000] {
        for line in ["verify - < log", "verify q.tgz", "verify q.zip"] {
            expect_refusal(&scratch, blocks, line, NO_SPOOL);
        }
    }
}

#[test]
fn under_the_calls_that_are_listed_or_counted_once() {
    let scratch = Scratch::new();
    let call = format!("{{\"type\":\"call\",\"tool_name\":\"{}\"}}\n", "x".repeat(100_000));
    scratch.write("k.pem", test_key("ci").to_pem().unwrap()).write("calls", call.repeat(48));
    scratch.run("sign calls --private-key k.pem --out logs/a").expect(0, "Appended 48");
    scratch.write("logs/b", scratch.read("logs/a"));
    for blocks in [0, 9000] {
        expect_refusal(&scratch, blocks, "list calls logs/a --format jsonl", NO_SPOOL);
        expect_refusal(&scratch, blocks, "verify logs", NO_SPOOL);
    }
}

#[test]
fn under_keygen_and_sign() {
    let scratch = Scratch::new();
    scratch.copy("bundles/unsigned", "in").write("k.pem", test_key("ci").to_pem().unwrap());
    let step = &vector_json("trades/lone-proof.json")["envelope"];
    scratch.write("step.json", step.to_string()).write("calls", "{\"type\":\"call\"}\n");
    scratch.run("sign calls --private-key k.pem --out old.log").expect(0, "Appended");
    expect_refusal(&scratch, 0, "keygen keys", "private.pem");
    for (blocks, file, out) in [
        (0, "in/receipt.json", "bundle"),
        (1, "in/receipt.json", "bundle"),
        (0, "step.json", "proof.json"),
        (0, "calls", "new.log"),
        (0, "calls", "old.log"),
    ] {
        let line = format!("sign {file} --private-key k.pem --out {out}");
        expect_refusal(&scratch, blocks, &line, out);
        assert_eq!(scratch.path(out).exists(), out == "old.log");
    }
}

#[test]
fn under_record() {
    let scratch = Scratch::with_repo("sha1");
    scratch.commit("Start", &[("a", "1\n")]);
    scratch.commit("Edit", &[("a", "2\n")]);
    let line = "record --repo repo --base HEAD~1 --out r.json";
    expect_refusal(&scratch, 1, line, "r.json");
    scratch.run(line).expect(0, "Wrote");
    expect_refusal(&scratch, 1, line, "r.json");
}

#[test]
fn under_a_report() {
    let scratch = Scratch::new();
    scratch.copy("bundles/signed", "b");
    for name in ["r.html", "r.md", "r.xml", "r.csv", "r.json"] {
        let line = format!("verify b --report {name}");
        expect_refusal(&scratch, 0, &line, name);
        scratch.run(&line).expect(0, "PASS");
        expect_refusal(&scratch, 0, &line, name);
    }
}
