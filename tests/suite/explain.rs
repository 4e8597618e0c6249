//! `explain`: its bytes are the ones that the vectors' hashes were made from.

mod mistakes;
mod values;

use crate::support::*;

#[test]
fn raw_bytes_hash_to_what_each_receipt_states() {
    for (path, file, member) in [
        ("bundles/signed", "bundles/signed/receipt.json", "contentHash"),
        ("evidence/completion/claims.json", "evidence/completion/claims.json", "contentHash"),
        ("chains/agt-lone.json", "chains/agt-lone.json", "payload_hash"),
        ("trades/accepted.json", "trades/accepted.json", "receipt_hash"),
    ] {
        let run = Scratch::new().run(&format!("explain @{path} --raw"));
        assert_eq!(
            sha256(&run.expect(0, "").stdout),
            vector_json(file)[member].as_str().unwrap().trim_start_matches("sha256:")
        );
    }
}

#[test]
fn signed_bytes_are_the_same_for_a_draft() {
    let (scratch, receipt) = (Scratch::new(), vector_json("chains/lesson-lone.json"));
    let (proof, acta) =
        (vector_json("trades/lone-proof.json"), vector_json("chains/acta-lone.json"));
    let mut payload = receipt.clone();
    payload.as_object_mut().unwrap().remove("signature");
    // For these values, `serde_json` writes what RFC 8785 does.
    for (given, signed) in [
        (&receipt, &payload),
        (&payload, &payload),
        (&acta, &acta["payload"]),
        (&proof, &proof["envelope"]),
        (&proof["envelope"], &proof["envelope"]),
    ] {
        assert_eq!(
            scratch.pipe(format!("{given:#}"), "explain - --raw").stdout,
            signed.to_string()
        );
    }
    scratch.run("explain @chains/lesson.jsonl").expect(0, "the first of several");
    scratch.run("explain @chains/lesson.jsonl --raw").expect(2, "several receipts");
}

#[test]
fn a_member_that_differs_from_what_was_signed_is_still_shown_as_covered() {
    Scratch::new().run("explain @bundles/covered-title-edited").expect(0, "Not covered\n  none");
}

#[test]
fn against_finds_the_first_wrong_byte_and_names_the_mistake() {
    let scratch = Scratch::new();
    let right = scratch.run("explain @bundles/signed --raw").stdout;
    let against =
        |text: &str| scratch.write("mine", text).run("explain @bundles/signed --against mine");
    assert!(!against(&right).expect(0, "the same").stdout.contains("must not be"));
    against(&format!("{right}\r\n")).expect(0, "must not be hashed");
    against(&right.replace('청', "\\uccad"))
        .expect(1, &format!("offset {}", right.find('청').unwrap()));
    for (wrong, mistake) in [
        (right.replace('청', "\\uCCAD"), "escaped-non-ascii"),
        (right.replace('/', "\\/"), "escape-spelling"),
        (right.replace("\":", "\": "), "spaces"),
        (right.replace(":86", ":86.0"), "number-spelling"),
        (right.replace(":0:true", ":0:True"), "check-spelling"),
        (right.replace("\"added\":86,\"deleted\":19", "\"deleted\":19,\"added\":86"), "key-order"),
        (
            right.replace(
                "\"lint:0:0:true\",\"test:0:0:true\"",
                "\"test:0:0:true\",\"lint:0:0:true\"",
            ),
            "array-order",
        ),
        (right.replace("\"staged\":[],", ""), "member-set"),
        (right.replace("Digest\":\"sha256:", "Digest\":\"sha256:0"), "inner-digest"),
        (right.replace(":86", ":87"), "value"),
        (right[..right.len() - 1].to_owned(), "not-json"),
        (sha256(&right), "hash-not-preimage"),
        (String::new(), "no-output"),
    ] {
        against(&wrong).expect(1, &format!("[{mistake}]"));
    }
}

#[test]
fn a_signers_own_spelling_fails_and_points_here() {
    for (file, cause) in
        [("large-integer", "kept the digits"), ("escaped-text", "escaped non-ASCII")]
    {
        Scratch::new()
            .run(&format!("verify @producers/{file}.json"))
            .expect(1, cause)
            .expect(1, "agent-receipt explain");
    }
}
