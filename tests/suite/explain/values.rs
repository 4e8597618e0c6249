//! `explain` on JSON that is no receipt, or is not to be read as one.

use serde_json::json;

use crate::support::*;

#[test]
fn any_value_gives_the_bytes_of_rfc_8785_and_their_hash() {
    let deep = "[".repeat(64) + &"]".repeat(64);
    for (given, canonical) in [
        ("null", "null"),
        (" true\n", "true"),
        ("-0.0", "0"),
        ("1E30", "1e+30"),
        ("[ ]", "[]"),
        ("{ }", "{}"),
        (r#""""#, r#""""#),
        (r#""\u00e9\/\u000A\u001F""#, r#""é/\n\u001f""#),
        ("[4.50, 2e-3, 1e-7]", "[4.5,0.002,1e-7]"),
        ("\u{feff}{\r\n\"9\": 1, \"10\": null}\r\n", r#"{"10":null,"9":1}"#),
        (r#"{"～": 1, "😀": 2}"#, r#"{"😀":2,"～":1}"#),
        (r#"[{"type": "text", "text": "a"}]"#, r#"[{"text":"a","type":"text"}]"#),
        (r#"{"type": "refund"}"#, r#"{"type":"refund"}"#),
        (&deep, &deep),
    ] {
        let scratch = Scratch::new();
        for flag in ["", "--value"] {
            let run = scratch.pipe(given, &format!("explain - --raw {flag}"));
            assert_eq!(run.expect(0, "").stdout, canonical);
            let run = scratch.write("v.json", given).run(&format!("explain v.json {flag}"));
            run.expect(0, "v.json: a JSON value").expect(0, &sha256(canonical));
        }
    }
}

#[test]
fn the_hash_is_the_one_that_verify_wants_for_arguments() {
    let scratch = Scratch::new();
    let hash = format!("sha256:{}", sha256(r#"{"a":[1],"b":"é"}"#));
    scratch
        .write("k.pem", test_key("ci").to_pem().unwrap())
        .write("args.json", r#"{"b": "\u00e9", "a": [1.0]}"#)
        .pipe(
            json!({"type": "call", "tool_args_hash": hash}).to_string(),
            "sign - --private-key k.pem --out log",
        )
        .expect(0, "");
    scratch.run("verify log --args args.json").expect(0, "call-args");
    scratch.run(&format!("explain args.json --against {hash}")).expect(0, "PASS");
}

#[test]
fn what_looks_like_a_receipt_is_a_value_only_when_asked() {
    let (scratch, receipt) = (Scratch::new(), vector_json("chains/lesson-lone.json"));
    for (value, words) in [
        (json!({"signature": {"sig": "a"}, "tool": "b"}), "damaged"),
        (json!({"tool_args_hash": "a"}), "damaged"),
        (json!({"contentHash": "a", "ok": true}), "damaged"),
        (json!({"payloadType": "a", "signatures": []}), "damaged"),
        (json!({"receipts": [receipt]}), "may hold one"),
        (json!([1, receipt]), "may hold one"),
        (json!([receipt, receipt]), "several receipts"),
        (json!({"headHash": 1, "touched": 2, "contractId": 3}), "must be"),
        (json!({"action": "a", "actor_id": "b", "payload": {}}), "must be"),
    ] {
        scratch.write("v.json", format!("{value:#}"));
        scratch.run("explain v.json --raw").expect(2, words).expect(2, "--value");
        assert_eq!(scratch.run("explain v.json --raw --value").stdout, value.to_string());
    }
    scratch.pipe(json!([receipt]).to_string(), "explain -").expect(0, "add --value");
    assert_eq!(
        scratch.pipe(receipt.to_string(), "explain - --raw --value").stdout,
        receipt.to_string()
    );
    scratch.write("b/receipt.json", "{}").run("explain b").expect(2, "damaged");
    scratch.run("explain b/receipt.json").expect(2, "damaged");
    scratch.run("explain b --value").expect(2, "is a folder");
}

#[test]
fn what_has_no_canonical_form_is_refused() {
    for (text, words) in [
        ("", "empty"),
        ("plain words", "jq -Rs"),
        (r#"{"a":1,"a":2}"#, "twice"),
        (r#"["\ud83d"]"#, "lone surrogate"),
        ("1e999", "too large"),
        ("[1,", ""),
        ("{}\n{}", "one"),
        ("NaN", "no NaN"),
        (r#"{"a": NaN}"#, "no NaN"),
    ] {
        for flag in ["", "--value"] {
            let run = Scratch::new().pipe(text, &format!("explain - {flag}"));
            let run = run.expect(2, words);
            let said = format!("{}{}", run.stdout, run.stderr);
            assert_eq!(said.contains("jq -Rs"), text == "plain words", "{said}");
        }
    }
    Scratch::new()
        .pipe(r#"{"id": 9007199254740993}"#, "explain -")
        .expect(0, r#"{"id":9007199254740992}"#)
        .expect(0, "Not covered\n  id");
}
