//! Input past a limit, files that are not files, and output that cannot be written.

use std::fs;

use agent_receipt::Code;
use serde_json::json;

use crate::support::*;

#[test]
fn deep_nesting_is_past_the_limit_wherever_it_stands() {
    let deep = format!("{{\"a\":{}", "[".repeat(100_000));
    for name in [
        "receipt.json",
        "anchor.dsse.json",
        "anchor.rekor.json",
        "evidence/claims.json",
        "loose.json",
    ] {
        let scratch = Scratch::new();
        scratch
            .copy("bundles/signed", "b")
            .write(&format!("b/{name}"), &deep)
            .run("verify b")
            .expect(2, "more than 64 deep");
    }
    Scratch::new().pipe(vector_text("chains/lesson.jsonl") + &deep, "verify -").expect(2, "line 7");
}

#[test]
fn a_file_past_64_mib_is_refused_unread() {
    let scratch = Scratch::new();
    fs::File::options()
        .write(true)
        .open(scratch.copy("bundles/signed", "b").path("b/receipt.json"))
        .unwrap()
        .set_len((64 << 20) + 1)
        .unwrap();
    scratch.run("verify b").expect(2, "limit of 64 MiB");
    scratch.run("verify @bundles/signed --key b/receipt.json").expect(2, "limit of 64 MiB");
}

#[test]
fn millions_of_tiny_values_are_refused_before_they_fill_memory() {
    let zeros = format!("[{}0]", "0,".repeat(5_000_000));
    Scratch::new()
        .copy("bundles/signed", "b")
        .write("b/receipt.json", format!("{{\"touched\":{zeros}}}"))
        .run("verify b")
        .expect(2, "5000000 values");
}

#[test]
fn a_file_from_memory_is_held_to_the_same_size() {
    let mut options = pinning("keys/ci.pem");
    options.commits = Some(agent_receipt::File::new("list", vec![b' '; (64 << 20) + 1]));
    let report = verify_files(vector_files("bundles/signed"), &options);
    assert_eq!(Vec::from_iter(report.errors().iter().map(|error| error.code)), [Code::PastLimit]);
}

#[test]
fn an_endless_line_of_a_log_is_refused() {
    let log = format!("{}{{\"a\":\"{}", vector_text("chains/lesson.jsonl"), "x".repeat(64 << 20));
    Scratch::new()
        .write("log.jsonl", log)
        .run("verify log.jsonl")
        .expect(2, "line 7: a JSON value is larger than the limit");
}

#[test]
fn the_search_for_a_receipt_ends_at_the_limit() {
    let filler = format!("\"{}\"\n", "x".repeat(1 << 20)).repeat(65);
    Scratch::new()
        .copy("bundles/signed", "t/b")
        .write("t/data.jsonl", filler)
        .run("verify t")
        .expect(2, "no receipt within the limit of 64 MiB");
}

#[test]
fn long_standard_input_is_judged_as_a_file_is() {
    let log = vector_text("chains/lesson-forked-late.jsonl");
    let padded = log.replacen('\n', &format!("\n{}", " ".repeat(9 << 20)), 1);
    let report = Scratch::new().pipe(padded, "verify - --json").expect(1, "").json();
    assert_eq!((codes(&report), &report["items"][0]["count"]), (vec!["forked"], &json!(7)));
}

#[test]
fn packed_input_that_unpacks_without_end_is_refused() {
    let header = &tar([("log.jsonl".to_owned(), &[][..])])[..512];
    let bomb = [gzip(header), gzip(vec![0; 8 << 20]).repeat(64)].concat();
    Scratch::new().write("q.tgz", bomb).run("verify q.tgz").expect(2, "unpacks past the limit");
}

#[test]
fn a_zip_entry_is_held_to_its_stated_size() {
    let honest = zip([("log.jsonl".to_owned(), vector_text("chains/lesson.jsonl").as_bytes())]);
    let size = honest.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    for (stated, words) in [(3 << 30, "stated size"), (100_u32, "stated size")] {
        let mut bytes = honest.clone();
        bytes[size..size + 4].copy_from_slice(&stated.to_le_bytes());
        Scratch::new().write("z.zip", bytes).run("verify z.zip").expect(2, words);
    }
}

#[test]
fn a_batch_holds_at_most_10_000_receipts() {
    let (scratch, trade) = (Scratch::new(), vector_json("trades/accepted.json"));
    for (count, exit) in [(10_000, 0), (10_001, 1)] {
        let filler = (1..count).map(|index| format!("{index:064x}"));
        let hashes: Vec<String> =
            filler.chain([trade["receipt_hash"].as_str().unwrap().to_owned()]).collect();
        let manifest = json!({"service_id": "agtx:example", "receipt_hashes": hashes});
        let hash = sha256(manifest.to_string());
        scratch.write(
            "batch.json",
            json!({"batch_id": hash, "batch_hash": hash, "manifest": manifest}).to_string(),
        );
        scratch.run("verify @trades/accepted.json --batch batch.json").expect(exit, "trade-batch");
    }
}

#[test]
fn a_folder_in_the_place_of_a_file_is_not_its_absence() {
    let scratch = Scratch::new();
    scratch
        .copy("bundles/unsigned", "b")
        .write("b/anchor.dsse.json/x", "")
        .run("verify b")
        .expect(2, "a folder, not a regular file");
}

#[test]
fn a_closed_pipe_never_changes_the_exit_code() {
    for (line, exit) in
        [("verify @bundles/signed", 0), ("verify @bundles/edited", 1), ("verify absent --json", 2)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            Scratch::new().command(line).stdout(writer).status().unwrap().code(),
            Some(exit)
        );
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use super::*;

    #[test]
    fn a_named_pipe_is_never_opened() {
        let scratch = Scratch::new();
        assert!(
            Command::new("mkfifo")
                .arg(scratch.write("b/x", "").path("b/receipt.json"))
                .status()
                .unwrap()
                .success()
        );
        for line in ["verify b", "verify b/receipt.json", "explain b"] {
            scratch.run(line).expect(2, "not a regular file");
        }
    }

    #[test]
    fn a_flags_file_may_be_a_pipe() {
        Scratch::new()
            .pipe(vector_text("keys/ci.pem"), "verify @bundles/signed --key /dev/stdin")
            .expect(0, "pinned");
    }

    #[test]
    fn a_run_that_can_start_no_thread_goes_on_with_one() {
        let scratch = Scratch::new();
        let mut command = scratch.command("verify @chains/daily @bundles/signed @bundles/edited");
        // No system has room for a stack of this size.
        Run::of(command.env("RUST_MIN_STACK", (1_u64 << 60).to_string()), b"")
            .expect(1, "4 passed, 1 failed");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn folders_whose_names_look_alike_are_each_read() {
        use std::os::unix::ffi::OsStrExt as _;
        for name in ["%FF", "\u{fffd}FF", "\u{fffd}"] {
            for (plain, raw) in [("signed", "evidence-edited"), ("evidence-edited", "signed")] {
                let scratch = Scratch::new();
                scratch
                    .copy(&format!("bundles/{plain}"), &format!("t/{name}"))
                    .copy(&format!("bundles/{raw}"), "raw");
                fs::rename(
                    scratch.path("raw"),
                    scratch.path("t").join(std::ffi::OsStr::from_bytes(b"\xFF")),
                )
                .unwrap();
                let report = scratch.run("verify t --json").expect(1, "").json();
                assert_eq!(report["totals"], json!({"pass": 1, "fail": 1, "error": 0}));
                assert_ne!(report["items"][0]["path"], report["items"][1]["path"]);
            }
        }
    }

    #[test]
    fn links_are_followed_only_inside_the_path_given() {
        let scratch = Scratch::new();
        scratch.copy("bundles/unsigned", "t/b").copy("bundles/evidence-edited", "outside");
        let link = |target: &str, name: &str| symlink(target, scratch.path(name)).unwrap();
        link("..", "t/b/up");
        link("b/receipt.json", "t/latest.json");
        link("t", "given");
        scratch.run("verify given").expect(0, "2 items: 2 passed");

        link("../../outside/public.pem", "t/b/public.pem");
        scratch.write("t/b/anchor.dsse.json", vector_text("bundles/signed/anchor.dsse.json"));
        scratch.run("verify t/b/receipt.json").expect(2, "outside the path given");
        scratch.run("verify t/b/receipt.json --key @keys/ci.pem").expect(0, "pinned");
        ["public.pem", "anchor.dsse.json"]
            .iter()
            .for_each(|name| fs::remove_file(scratch.path("t/b").join(name)).unwrap());

        for (target, name, words) in [
            ("../outside", "t/more", "outside the path given"),
            ("../outside/receipt.json", "t/r.txt", "outside the path given"),
            ("self.json", "t/self.json", "a link to nothing"),
            ("../../outside/anchor.dsse.json", "t/b/anchor.dsse.json", "outside the path given"),
            (".", "t/b/evidence", "in the place of evidence"),
        ] {
            link(target, name);
            scratch.run("verify t").expect(2, words);
            fs::remove_file(scratch.path(name)).unwrap();
        }
    }

    #[test]
    fn a_folder_that_cannot_be_listed_is_one_error_and_stops_nothing() {
        // Permissions do not stop root, but a path that is too long for the system does.
        let (scratch, name) = (Scratch::new(), "d".repeat(200));
        scratch.copy("bundles/signed", "t/b").write("t/deep/x", "");
        for _ in 0..25 {
            fs::create_dir(scratch.path("outer")).unwrap();
            fs::rename(scratch.path("t/deep"), scratch.path("outer").join(&name)).unwrap();
            fs::rename(scratch.path("outer"), scratch.path("t/deep")).unwrap();
        }
        let report = scratch.run("verify t --json").expect(2, "cannot be read").json();
        assert_eq!(report["totals"], json!({"pass": 1, "fail": 0, "error": 1}));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_long_array_of_the_wrong_things_is_refused_within_a_gibibyte() {
        let scratch = Scratch::new();
        scratch.write("root.json", format!("{{\"tlogs\":[{}0]}}", "0,".repeat(4_900_000)));
        let mut capped = Command::new("sh");
        capped.args(["-c", "ulimit -v 1048576 && exec \"$@\"", "sh", BINARY, "verify"]);
        capped.arg(vector("bundles/signed")).arg("--trusted-root").arg(scratch.path("root.json"));
        // Each thread reserves address space of its own.
        Run::of(capped.env("RAYON_NUM_THREADS", "2"), b"").expect(2, "tlogs[0]");
    }

    /// Windows gives the main thread 1 MiB, and its frames are somewhat larger.
    #[cfg(target_os = "linux")]
    #[test]
    fn the_deepest_input_fits_a_small_stack() {
        let (scratch, mut receipt) = (Scratch::new(), vector_json("bundles/unsigned/receipt.json"));
        receipt.as_object_mut().unwrap().remove("contentHash");
        receipt["actions"] = json!([(1..55).fold(json!(1.0), |inner, _| json!({"a": inner}))]);
        scratch
            .write("r.json", receipt.to_string())
            .write("k.pem", test_key("ci").to_pem().unwrap());
        scratch
            .write("v.json", (0..64).fold(json!(1.0), |inner, _| json!({"a": inner})).to_string());
        for (line, exit) in [
            ("sign r.json --private-key k.pem --out b", 0),
            ("verify b --report r.html", 0),
            (&format!("explain b --against {}", sha256("")), 1),
            (&format!("explain v.json --against {}", sha256(scratch.read("v.json"))), 1),
        ] {
            let mut capped = Command::new("sh");
            capped.args(["-c", &format!("ulimit -s 768 && exec \"$0\" {line}"), BINARY]);
            Run::of(capped.current_dir(scratch.path("")), b"").expect(exit, "");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_disk_spoils_a_pass_and_keeps_a_failure() {
        for (line, exit) in [
            ("verify @bundles/signed", 2),
            ("verify @bundles/edited", 1),
            ("explain @bundles/signed --raw", 2),
        ] {
            let full = fs::File::options().write(true).open("/dev/full").unwrap();
            assert_eq!(
                Scratch::new()
                    .command(line)
                    .stdout(full)
                    .stderr(std::process::Stdio::null())
                    .status()
                    .unwrap()
                    .code(),
                Some(exit)
            );
        }
    }
}
