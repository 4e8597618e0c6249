//! `--against` names what another program did wrong, from its bytes and from its hash alone.

use agent_receipt::{Digest, Explanation, File, Format, Outcome};
use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

/// The names in brackets on the lines of advice, in order of name.
fn named(output: &str) -> Vec<&str> {
    let advice = output.lines().map(str::trim_start);
    let advice = advice.filter(|line| line.starts_with("likely ") || line.starts_with("and "));
    let mut names =
        Vec::from_iter(advice.filter_map(|line| Some(line.split_once(" [")?.1.split_once(']')?.0)));
    names.sort_unstable();
    names
}

fn against(input: &str, theirs: &str) -> Run {
    Scratch::new().write("in", input).pipe(theirs, "explain in --against -")
}

fn against_hash_of(input: &str, theirs: &str) -> Run {
    Scratch::new().pipe(input, &format!("explain - --against {}", sha256(theirs)))
}

/// Each case has the bytes that Python or Node wrote for an input `v`, and the code that did.
/// Bytes that are right for the receipt's link show no mistake.
#[test]
fn what_python_and_node_get_wrong_in_every_family() {
    let file: Value = serde_json::from_str(include_str!("mistakes.json")).unwrap();
    for case in list(&file["cases"]) {
        let input = file["inputs"][case["input"].as_str().unwrap()].as_str().unwrap();
        let wrote = case["wrote"].as_str().unwrap();
        for run in [against(input, wrote), against_hash_of(input, wrote)] {
            let names = named(&run.expect(1, "").stdout);
            assert_eq!(names, list(&case["mistakes"]), "{}\n{}", case["by"], run.stdout);
        }
    }
}

#[test]
fn a_newline_is_a_mistake_only_where_it_was_hashed() {
    let input = "{\"b\": 1, \"a\": 2}\n";
    against(input, "{\"a\":2,\"b\":1}\n").expect(0, "must not be hashed");
    for (hashed, mistakes) in [
        ("{\"a\":2,\"b\":1}\n", &["trailing-newline"][..]),
        ("{\"a\":2,\"b\":1}\r\n", &["trailing-newline"]),
        (input, &["spaces", "trailing-newline", "unsorted-keys"]),
    ] {
        assert_eq!(named(&against_hash_of(input, hashed).expect(1, "").stdout), mistakes);
    }
    assert_eq!(named(&against_hash_of(r#""a\n""#, "a\n").stdout), ["unquoted-string"]);
}

#[test]
fn other_content_is_not_blamed_on_a_habit() {
    let input = r#"{"b": "x y", "a": 1, "10": [1, 2], "c": true}"#;
    for (theirs, mistake, place) in [
        (r#"{"10":[1,2],"a":1,"b":"x  y","c":true}"#, "value", "at .b"),
        (r#"{"10":[1,2],"a":1.5,"b":"x y","c":true}"#, "value", "at .a"),
        (r#"{"10":[1,3],"a":1,"b":"x y","c":true}"#, "value", "at .10[1]"),
        (r#"{"10":[2,1],"a":1,"b":"x y","c":true}"#, "array-order", "at .10"),
        (r#"{"10":[1,2],"b":"x y","c":true}"#, "member-set", "at .a"),
        (r#"{"10":[1,2],"a":1,"b":"x y","c":true,"signature":1}"#, "member-set", "at .signature"),
        (r#"{"c":true,"10":[1,2],"a":1,"b":"x y"}"#, "key-order", ""),
    ] {
        assert_eq!(named(&against(input, theirs).expect(1, place).stdout), [mistake]);
        let run = against_hash_of(input, theirs);
        assert!(named(&run.expect(1, "None of the mistakes").stdout).is_empty());
    }
}

#[test]
fn a_hash_is_told_from_a_file_by_its_spelling_alone() {
    let (scratch, hash) = (Scratch::new(), sha256("[1]"));
    scratch.write("in", "[ 1.0 ]").write(&hash, "[2]").write("sum", &hash);
    let run = |theirs: &str| scratch.run(&format!("explain in --against {theirs}"));
    for spelled in [hash.clone(), format!("sha256:{hash}"), hash.to_uppercase()] {
        run(&spelled).expect(0, "is the hash of the same 3 bytes");
    }
    run(&format!("./{hash}")).expect(1, "[value]");
    run("sum").expect(1, "in place of the file");
    run(&hash[1..]).expect(2, "64 hex digits");
    scratch.run("explain - --against -").expect(2, "only one");
}

#[test]
fn a_stated_hash_passes_and_a_link_is_called_one() {
    let scratch = Scratch::new();
    let seal = &vector_json("bundles/signed/receipt.json")["contentHash"];
    scratch
        .run(&format!("explain @bundles/signed --against {}", seal.as_str().unwrap()))
        .expect(0, "");

    let log = vector_text("chains/lesson.jsonl");
    let [first, second] = [0, 1].map(|index| log.lines().nth(index).unwrap());
    let link = &serde_json::from_str::<Value>(second).unwrap()["previous_receipt_hash"];
    let against = format!("explain - --against {link}");
    let run = scratch.pipe(first, &against);
    assert!(named(&run.expect(1, "add --link").stdout).is_empty());
    scratch.pipe(first, &format!("{against} --link")).expect(0, "PASS");
    let bytes = scratch.pipe(first, "explain - --link --raw").stdout;
    assert_eq!(*link, format!("sha256:{}", sha256(&bytes)));
    let hash = &vector_json("chains/agt-lone.json")["payload_hash"];
    scratch.run(&format!("explain @chains/agt-lone.json --link --against {hash}")).expect(0, "");
    scratch.run("explain @bundles/signed --link").expect(2, "nothing can link");
}

#[test]
fn members_that_agt_does_not_sign_are_called_so() {
    let (scratch, mut receipt) = (Scratch::new(), vector_json("chains/agt-lone.json"));
    receipt.as_object_mut().unwrap().remove("signature");
    scratch.write("mine", receipt.to_string());
    for theirs in ["mine".to_owned(), sha256(receipt.to_string())] {
        let run = scratch.run(&format!("explain @chains/agt-lone.json --against {theirs}"));
        assert_eq!(Vec::from_iter(named(&run.expect(1, "").stdout)), ["unsigned-member"]);
    }
}

#[test]
fn other_encodings_and_lookalikes_are_named() {
    let (scratch, right) = (Scratch::new(), r#"{"to":"Zoë"}"#);
    let marked = format!("\u{feff}{right}\r\n");
    let against = |theirs: &[u8]| {
        scratch.write("in", right).write("mine", theirs).run("explain in --value --against mine")
    };
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = Vec::from_iter(marked.encode_utf16().flat_map(to_bytes));
        against(&utf16).expect(1, "UTF-16").expect(1, "PowerShell");
    }
    against(marked.as_bytes()).expect(0, "byte-order mark");
    against(b"{\"to\":\"Zo\xeb\"}").expect(1, "[not-utf8]");
    against("{'to': 'Zoë'}".as_bytes()).expect(1, "[python-repr]");
    against(&Digest::of(right).0).expect(1, "[hash-not-preimage]");
    against("{\"to\":\"Zoe\u{308}\"}".as_bytes()).expect(1, "[unicode-form] at .to");

    scratch.write("in", Value::from(r#"{"to": "Zoë"}"#).to_string()).write("mine", right);
    for theirs in ["mine", &sha256(right)] {
        scratch
            .run(&format!("explain in --value --against {theirs}"))
            .expect(1, "[json-in-string]");
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let text = "[a-c0-9\"\\\\<é～😀\n -]{0,3}";
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        (-3..3).prop_map(|whole| Value::from(f64::from(whole))),
        text.prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 20, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    /// `serde_json` sorts by code point, writes `1.0` and keeps every digit.
    #[test]
    fn the_hash_of_serde_json_gives_what_its_bytes_do(value in any_json(), other in any_json()) {
        let explanation = Explanation::of_value(&File::new("in", format!("{value:#}"))).unwrap();
        let compare = |text: &str| explanation.compare(&File::new("f", text), Format::Text).unwrap();
        let theirs = value.to_string();
        let (by_bytes, by_hash) =
            (compare(&theirs), explanation.compare_hash(Digest::of(&theirs), Format::Text).unwrap());
        prop_assert_eq!((by_bytes.0, named(&by_bytes.1)), (by_hash.0, named(&by_hash.1)));
        let its_habits = ["code-point-order", "large-integer", "number-spelling"];
        prop_assert!(named(&by_bytes.1).iter().all(|name| its_habits.contains(name)), "{}", by_bytes.1);

        let (outcome, text) = compare(&other.to_string());
        prop_assert_eq!(outcome == Outcome::Pass, named(&text).is_empty());
    }
}
