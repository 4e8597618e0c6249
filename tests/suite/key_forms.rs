//! Keys as people hold and type them, and the trusted roots that Sigstore's tools write.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_typed_key_gets_advice_and_is_never_printed() {
    let (hex, base64) = (vector_text("keys/ci.hex"), vector_text("keys/ci.base64url"));
    let (hex, base64) = (hex.trim(), base64.trim());
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{base64}\n-----END PRIVATE KEY-----");
    let (jwk, openssh) = (json!({ "d": base64 }).to_string(), format!("ssh-ed25519 AAAA{base64}"));
    for typed in [hex, base64, &pem, &jwk, &openssh] {
        for flags in ["--key", "--json --key", "--worker-key"] {
            let scratch = Scratch::new();
            let mut command = scratch.command(&format!("verify @bundles/signed {flags}"));
            let run = Run::of(command.arg(typed), b"");
            run.expect(2, "Save the public key in a file");
            let printed = format!("{}{}", run.stdout, run.stderr);
            assert!(!printed.contains(hex) && !printed.contains(base64), "{printed}");
        }
    }
}

#[test]
fn a_gateway_file_with_its_private_key_is_refused() {
    let (scratch, hex) = (Scratch::new(), vector_text("keys/ci.hex"));
    let file = json!({ "kid": "k", "public_key": hex.trim(), "privateKey": "5ec2e7" });
    let run = scratch.write("k", file.to_string()).run("verify @bundles/signed --key k");
    run.expect(2, "a private key");
    assert!(!format!("{}{}", run.stdout, run.stderr).contains("5ec2e7"));
}

#[test]
fn a_policy_value_takes_every_form() {
    for name in ["ci.pub", "ci.did", "ci.gateway.json"] {
        let key = vector_text(&format!("keys/{name}"));
        let policy = format!("[[key]]\nname = \"ci\"\nsigns = [\"work\"]\nvalue = '''{key}'''\n");
        let scratch = Scratch::new();
        scratch.write("p.toml", policy).run("verify @bundles/signed --policy p.toml").expect(0, "");
    }
}

#[test]
fn a_key_that_is_passed_over_gets_a_note() {
    let run = Scratch::new().run("verify @bundles/signed --key @keys/ci-beside-broken.jwks.json");
    run.expect(0, "passed over: a key that is not 32 bytes");
}

#[test]
fn a_pem_block_hides_no_line_beside_it() {
    let key = |name: &str| vector_text(&format!("keys/{name}")).trim().to_owned();
    let (other, line) = (key("other.pem"), key("ci.pub"));
    for (file, exit, words) in [
        (format!("{other}\n{line}\n"), 0, "pinned"),
        (format!("{line}\r\n{other}\r\n"), 0, "pinned"),
        (format!("{other}\n{}\n", key("ci.did")), 0, "pinned"),
        (format!("{other}\n# {line}\n"), 1, "[other-signer]"),
        (format!("{}\n@revoked * {line}\n", key("ci.pem")), 2, "revoked or limited in time"),
    ] {
        Scratch::new().write("k", file).run("verify @bundles/signed --key k").expect(exit, words);
    }
}

#[test]
fn each_member_of_a_set_is_judged_by_its_own_marks() {
    let ci = |members| crate::key_rules::jwk("ci", members);
    for (second, exit, words) in [
        (ci(json!({"key_ops": ["deriveKey", "verify"]})), 0, "pinned"),
        (ci(json!({"d": "5ec2e7"})), 2, "a private key"),
        (json!({"public_key": vector_text("keys/ci.hex").trim()}), 1, "[other-signer]"),
    ] {
        let set = json!({ "keys": [crate::key_rules::jwk("other", json!({})), second] });
        let scratch = Scratch::new();
        scratch
            .write("k", set.to_string())
            .run("verify @bundles/signed --key k")
            .expect(exit, words);
    }
}

fn public_rekor(name: &str) -> Value {
    let folder = std::env::var_os("PUBLIC_RECEIPTS").expect("PUBLIC_RECEIPTS is not set");
    let bytes = std::fs::read(PathBuf::from(folder).join("rekor").join(name)).unwrap();
    serde_json::from_slice(&bytes).unwrap()
}

/// Verifies a bundle of ours that holds a public entry, under public roots written one a line.
fn with_roots(entry: &str, roots: &[&str]) -> Run {
    let roots: String = roots.iter().map(|root| format!("{}\n", public_rekor(root))).collect();
    Scratch::new()
        .copy("bundles/signed", "b")
        .write("b/anchor.rekor.entry.json", public_rekor(entry).to_string())
        .write("roots", roots)
        .run("verify b --json --trusted-root roots")
}

#[test]
#[ignore = "needs PUBLIC_RECEIPTS"]
fn a_real_intoto_entry_is_unsupported() {
    let run = with_roots("intoto.bundle.json", &["intoto.trusted_root.json"]);
    assert_eq!(codes(&run.expect(1, "--type dsse").json()), ["entry-unsupported"]);
}

#[test]
#[ignore = "needs PUBLIC_RECEIPTS"]
fn real_roots_may_come_one_a_line_but_need_a_start() {
    let entry = "public-good-dsse-2023.bundle.json";
    let run = with_roots(entry, &["trusted_root.staging.json", "trusted_root.json"]);
    assert_eq!(codes(&run.expect(1, "").json()), ["entry-binding"]);
    with_roots(entry, &["trusted_root.no-start.json"]).expect(2, "validFor.start");
}
