//! Small inputs that ask for a great deal, each under a cap of 1 GiB. Those of a repository are in
//! `src/git/tests/hostile.rs`.
#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::json;
use tar::EntryType;

use crate::support::*;

const END: [u8; 1024] = [0; 1024];

impl Scratch {
    /// Runs `line` in a shell, after `limits`.
    pub fn limited(&self, limits: &str, line: &str) -> Run {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits} && exec \"$0\" {line}"), BINARY]);
        self.hide_git_settings(&mut shell);
        // Each thread reserves address space of its own, and bash counts in blocks of 1,024.
        shell.env("RAYON_NUM_THREADS", "2").env("POSIXLY_CORRECT", "1");
        Run::of(shell.current_dir(self.path("")), b"")
    }

    fn capped(&self, line: &str) -> Run {
        self.limited("ulimit -v 1048576", line)
    }
}

fn verify(bytes: impl AsRef<[u8]>) -> Run {
    Scratch::new().write("q", bytes).capped("verify q")
}

fn header(kind: EntryType, name: &str, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(kind);
    header.set_path(name).unwrap();
    header.set_size(size);
    header.set_cksum();
    header
}

fn member(kind: EntryType, name: &str, data: &[u8]) -> Vec<u8> {
    let padding = vec![0; data.len().next_multiple_of(512) - data.len()];
    [header(kind, name, data.len() as u64).as_bytes(), data, &padding].concat()
}

fn log_member(name: &str) -> Vec<u8> {
    member(EntryType::Regular, name, vector_text("chains/lesson.jsonl").as_bytes())
}

#[test]
fn a_gzip_of_four_gigabytes_is_not_read_to_its_end() {
    for filler in [0, b'\n'] {
        verify(gzip(vec![filler; 1 << 20]).repeat(4096)).expect(2, "limit of 64 MiB");
    }
}

#[test]
fn a_tar_of_gigabytes_of_repeated_receipts_is_not_unpacked() {
    let start = gzip(header(EntryType::Regular, "log", 4 << 30).as_bytes());
    let receipts = gzip(vector_text("chains/lesson-lone.json").repeat(1024));
    let twice_packed = [gzip(start), gzip(receipts.repeat(64)).repeat(128)].concat();
    verify(twice_packed).expect(2, "unpacks past the limit");
}

#[test]
fn a_tar_header_of_gigabytes_is_refused_unread() {
    use EntryType::{GNULongLink, GNULongName, Regular, XGlobalHeader, XHeader};
    for kind in [GNULongName, GNULongLink, XHeader, XGlobalHeader] {
        let scratch = Scratch::new();
        scratch.write("q", header(kind, "h", 2 << 30).as_bytes());
        let file = std::fs::File::options().write(true).open(scratch.path("q")).unwrap();
        file.set_len(3 << 30).unwrap();
        scratch.capped("verify q").expect(2, "past the limit of 8 MiB");
    }
    for kind in [GNULongName, GNULongLink] {
        let long = member(kind, "h", &[b'a'; 4097]);
        verify([long, member(Regular, "a", b""), END.into()].concat()).expect(2, "4096 bytes");
    }
    verify([log_member("a"), vec![0; 9 << 20]].concat()).expect(2, "past the limit of 8 MiB");
    let padded = |name| [log_member(name), vec![0; 5 << 20]].concat();
    verify([padded("a"), padded("b")].concat()).expect(0, "2 passed");
}

#[test]
fn a_sparse_file_is_not_filled_in() {
    let mut gnu = header(EntryType::GNUSparse, "a", 0);
    let fields = gnu.as_gnu_mut().unwrap();
    fields.set_real_size(1 << 32);
    fields.sparse[0].set_offset(1 << 32);
    fields.sparse[0].set_length(0);
    gnu.set_cksum();
    let pax = member(EntryType::XHeader, "h", b"34 GNU.sparse.realsize=4294967296\n");
    for sparse in [gnu.as_bytes().to_vec(), [pax, member(EntryType::Regular, "a", b"")].concat()] {
        verify([log_member("log"), sparse, END.into()].concat()).expect(2, "a sparse file");
    }
}

#[test]
fn a_tar_that_is_cut_anywhere_is_an_error_in_a_folder_too() {
    let (one, whole) = (log_member("a").len(), [log_member("a"), log_member("b")].concat());
    for length in [300, 512, 700, one, one + 100, one + 512, one + 700, whole.len()] {
        let scratch = Scratch::new();
        scratch.copy("bundles/signed", "t/b").write("t/q", &whole[..length]);
        scratch.capped("verify t").expect(2, "the tar is damaged or cut short");
    }
}

#[test]
fn each_link_counts_as_a_copy_of_its_file() {
    let mut bytes = member(EntryType::Regular, "a", &vec![b' '; 1 << 20]);
    for number in 0..4096 {
        let mut link = header(EntryType::Link, &number.to_string(), 0);
        link.set_link_name("a").unwrap();
        link.set_cksum();
        bytes.extend(link.as_bytes());
    }
    verify([bytes, END.into()].concat()).expect(2, "unpacks past the limit");
}

#[test]
fn archives_that_multiply_share_one_limit() {
    let copies =
        |bytes: Vec<u8>, count| zip((0..count).map(|name| (format!("{name}"), &bytes[..])));
    let unread = [&b"LZIP\x01"[..], &vec![0; 16 << 20]].concat();
    let padded = tar([("a".to_owned(), &unread[..])]);
    verify(copies(copies(gzip(padded), 16), 16)).expect(2, "unpacks past the limit");
}

#[test]
fn the_folders_that_names_imply_count_towards_a_million_files() {
    let deep =
        |top: usize, folders: usize| (format!("{top}/{}x", "a/".repeat(folders - 1)), &[][..]);
    let files = |count| (0..count).map(|top| deep(top, 99));
    let scratch = Scratch::new();
    scratch.write("q.zip", zip(files(10_001))).write("t/a", tar(files(5000)));
    scratch.write("t/b", scratch.files("t")[0].bytes());
    for path in ["q.zip", "t"] {
        scratch.capped(&format!("verify {path}")).expect(2, "limit of 1,000,000 files");
    }
    verify(tar([deep(0, 100)])).expect(2, "no other receipt");
    verify(tar([deep(0, 101)])).expect(2, "more than 100 folders deep");
}

#[test]
fn a_runaway_pattern_is_refused() {
    let scratch = Scratch::new();
    scratch.copy("bundles/signed", "b");
    for (pattern, fault) in [
        ("?".repeat(100_000), "longer than 4096 bytes"),
        ("{a,".repeat(1000) + &"}".repeat(1000), "is malformed"),
    ] {
        scratch.write("p.toml", format!("[work]\ndeny_paths = ['{pattern}']"));
        scratch.capped("verify b --policy p.toml").expect(2, fault);
        scratch.capped(&format!("verify b --exclude '{pattern}'")).expect(2, "is malformed");
    }
}

#[test]
fn a_huge_policy_is_refused_unparsed() {
    let scratch = Scratch::new();
    scratch.copy("bundles/signed", "b").write("p.toml", format!("a = [{}]", "0,".repeat(30 << 20)));
    scratch.capped("verify b --policy p.toml").expect(2, "limit of 256 KiB");
}

#[test]
fn a_receipts_own_paths_and_patterns_cannot_stall_a_run() {
    let scratch = Scratch::new();
    scratch.write("k.pem", test_key("ci").to_pem().unwrap());
    scratch.write("p.toml", "[work]\ndeny_paths = ['*x*y?']");
    let mut receipt = vector_json("bundles/unsigned/receipt.json");
    receipt.as_object_mut().unwrap().remove("contentHash");
    receipt["touched"] = json!(["a/".repeat(500_000) + "xyz/b"]);
    receipt["contractSnapshot"] = json!({"deniedGlobs": ["?".repeat(8 << 20)]});
    scratch.write("r.json", receipt.to_string());
    scratch.capped("sign r.json --private-key k.pem --out b").expect(0, "");
    scratch.capped("verify b --policy p.toml").expect(1, "path-denied");
}

#[test]
fn a_log_of_endless_faults_is_not_read_to_its_end() {
    let scratch = Scratch::new();
    let first =
        vector_text("chains/lesson.jsonl").split_inclusive('\n').take(1).collect::<String>();
    scratch.write("calls.jsonl", first + &"x\n".repeat(5_000_000));
    scratch.capped("verify calls.jsonl").expect(1, "over 100,000 entries are refused or repeated");
}
