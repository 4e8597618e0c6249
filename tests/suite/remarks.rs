//! The headline of a run says what its totals leave unsaid.

use crate::support::*;

/// What follows the totals in the headline of the text report.
fn remarks(scratch: &Scratch, words: &str) -> String {
    let run = scratch.run(&format!("verify {words}"));
    let (_, after) = run.stdout.split_once("could not be judged").expect(words);
    let lines = after.trim_start_matches([';', '\n']).lines().map(str::trim);
    // Below the remarks comes a blank line, or a sentence on what a pass means.
    Vec::from_iter(lines.take_while(|line| !line.is_empty() && !line.ends_with('.'))).join("; ")
}

#[test]
fn each_weakness_of_a_pass_is_remarked_on_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.copy("issuer-folders/envelope", "leaked");
    scratch.write("leaked/keys/private.pem", "-----BEGIN PRIVATE KEY-----\n");
    scratch.copy("bundles/signed", "drafts").write("drafts/draft.json", "{");
    for (words, signer, remark) in [
        ("@bundles/logged --trusted-root @keys/trusted-root.json", "self-attested", ""),
        ("@bundles/unsigned", "unsigned", ""),
        ("@chains/lesson.jsonl --key @keys/ci.pem", "pinned", ""),
        ("leaked", "self-attested", "; a PRIVATE KEY came with them"),
        (
            "@bundles/signed --key @keys/ci-revoked-later.jwk.json",
            "pinned",
            "; 2 under a key since revoked",
        ),
        ("@bundles/failed-work", "self-attested", "; 1 recording FAILED work"),
        ("@chains/acta-unlinked.jsonl --key @keys/ci.pem", "pinned", "; 1 log unlinked"),
        (
            "@bundles/no-public-key @issuer-folders/detached-without-key",
            "unsigned",
            "; 2 with a signature that no key was given to check",
        ),
        ("@issuer-folders/rejected", "self-attested", "; 1 REJECTED by an unsigned review"),
        ("@issuer-folders/whole", "unsigned", "; 1 of the ledgers unproven without --head"),
        ("drafts --exclude draft.json", "self-attested", "; 1 path excluded, and not read"),
        ("@bundles/signed --count 3", "self-attested", "; 1 error in the run itself"),
    ] {
        let found = remarks(&scratch, &format!("@bundles/saved-with-crlf {words}"));
        assert_eq!(found, format!("weakest signer: {signer}{remark}"), "{words}");
    }
}

#[test]
fn a_ledger_that_nothing_backs_is_remarked_on() {
    let ledger = vector_text("issuer-folders/ledger.jsonl");
    let last: serde_json::Value = serde_json::from_str(ledger.lines().last().unwrap()).unwrap();
    let head = last["entryHash"].as_str().unwrap();
    let words = format!("@issuer-folders/ledger.jsonl @evidence/signed --head {head}");
    let expected = "weakest signer: unsigned; 1 of the ledgers given without any receipt";
    assert_eq!(remarks(&Scratch::new(), &words), expected);
}

#[test]
fn the_weakest_signer_is_that_of_the_items_that_passed() {
    let found = remarks(&Scratch::new(), "@bundles/signed @bundles/edited");
    assert_eq!(found, "weakest signer of those that passed: self-attested");
}
