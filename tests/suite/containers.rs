//! Archives as tools really write them, and those that tools would unpack in different ways.

use serde_json::json;
use tar::EntryType;

use crate::support::*;

/// A tar whose names are not checked. A link's content is its target.
fn raw_tar(members: &[(EntryType, &str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (kind, name, content) in members {
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*kind);
        let is_link = kind.is_symlink() || kind.is_hard_link();
        if is_link {
            header.set_link_name_literal(content).unwrap();
        }
        let data = if is_link { "" } else { content };
        header.set_size(data.len() as u64);
        header.set_cksum();
        builder.append(&header, data.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap()
}

fn verify(bytes: impl AsRef<[u8]>) -> Run {
    Scratch::new().write("q", bytes).run("verify q")
}

#[test]
fn links_in_a_tar_are_followed_as_in_a_folder() {
    let log = vector_text("chains/lesson.jsonl");
    let with = |kind, target| {
        verify(raw_tar(&[(EntryType::Regular, "a/log", &log), (kind, "b/l", target)]))
    };
    with(EntryType::Symlink, "../a/log").expect(0, "2 items: 2 passed");
    with(EntryType::Link, "a/log").expect(0, "2 items: 2 passed");
    with(EntryType::Symlink, "../a").expect(0, "not checked: 1 file");
    for target in ["../../a/log", "/a/log", "l", "absent"] {
        with(EntryType::Symlink, target).expect(2, "outside the path given");
    }
}

#[test]
fn a_tar_that_unpackers_would_disagree_about_is_refused() {
    let log = vector_text("chains/lesson.jsonl");
    let file = |name| (EntryType::Regular, name, log.as_str());
    for (second, words) in
        [("./a", "is repeated"), ("../b", "leads out"), ("a/b", "both a file and a folder")]
    {
        verify(raw_tar(&[file("a"), file(second)])).expect(2, words);
    }
    let whole = raw_tar(&[file("a")]);
    verify(&whole[..1000]).expect(2, "ends inside a file");
    verify(&whole[..whole.len() - 1024]).expect(2, "no end marker");
    let edited = vector_text("chains/lesson-edited.jsonl");
    verify([whole, raw_tar(&[(EntryType::Regular, "b", &edited)])].concat()).expect(1, "q/b");
}

#[test]
fn a_volume_label_is_no_member() {
    let mut label = tar::Header::new_old();
    label.as_old_mut().name[..2].copy_from_slice(b"Q3");
    label.as_old_mut().linkflag = *b"V";
    label.as_old_mut().size = [0; 12];
    label.set_cksum();
    let members = raw_tar(&[(EntryType::Regular, "a", &vector_text("chains/lesson.jsonl"))]);
    let run = verify([label.as_bytes(), &members[..]].concat());
    assert!(!run.expect(0, "6 tool calls").stdout.contains("Q3"));
}

#[test]
fn a_receipt_or_a_zip_is_seen_however_far_into_a_file_it_starts() {
    let log = vector_text("chains/lesson.jsonl");
    let archive = zip([("a".to_owned(), log.as_bytes())]);
    // The second puts it across the end of the first stretch that is searched.
    for length in [20_000, (1 << 20) + (16 << 10) - 4] {
        let filler = |line: &str| line.repeat(length)[..length - 1].to_owned() + "\n";
        let text = filler("started\n");
        let utf16 = format!("\u{feff}{text}{log}");
        for (bytes, exit) in [
            ((text.clone() + &log).into_bytes(), 1),
            ((filler("[INFO] started\n") + &log).into(), 1),
            (gzip(text.clone() + &log), 1),
            (utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(), 1),
            ([text.as_bytes(), &archive].concat(), 2),
            ([&vec![0; length], &archive[..]].concat(), 2),
            ([text.as_bytes(), &archive[..30]].concat(), 0),
            (format!("{text}```\n{log}```\n").into(), 0),
            (format!("<html>{text}{log}").into(), 0),
        ] {
            let scratch = Scratch::new();
            scratch.copy("bundles/signed", "t/b").write("t/x", bytes);
            scratch.run("verify t").expect(exit, "t/x");
        }
    }
}

#[test]
fn every_member_of_a_gzip_is_read() {
    let log = vector_text("chains/lesson.jsonl");
    let (start, rest) = log.as_bytes().split_at(700);
    let members = [gzip(start), gzip(rest)].concat();
    verify([&members[..], &[0; 600]].concat()).expect(0, "6 tool calls");
    verify([gzip("").repeat(1000), members.clone()].concat()).expect(0, "6 tool calls");
    verify([&members[..], b"more"].concat()).expect(2, "damaged or cut short");
    verify(&members[..members.len() - 4]).expect(2, "damaged or cut short");
}

#[test]
fn containers_are_opened_three_deep_and_no_deeper() {
    let mut bytes = vector_text("chains/lesson.jsonl").into_bytes();
    for _ in 0..3 {
        bytes = zip([("inner".to_owned(), &bytes[..])]);
    }
    verify(&bytes).expect(0, "q/inner/inner/inner");
    verify(gzip(&bytes)).expect(2, "more than 3 deep");
}

#[test]
fn a_zip_hides_no_entry_and_gives_none_a_second_name() {
    let log = vector_text("chains/lesson.jsonl");
    let honest = zip([("a.log".to_owned(), log.as_bytes())]);
    verify([&honest[..], &honest].concat()).expect(2, "the zip is damaged");
    let mut renamed = honest.clone();
    renamed[30] = b'b';
    verify(renamed).expect(2, "another in the entry's own header");

    let with_unicode_path = |name: &[u8], unicode: &str| {
        let mut bytes = Vec::new();
        let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
        let field = [&[1, 0, 0, 0, 0], unicode.as_bytes()].concat();
        let file = archive.new_file(rawzip::path::EntryPath::verbatim(name.to_vec()));
        let id = rawzip::extra_fields::ExtraFieldId::INFO_ZIP_UNICODE_PATH;
        let (mut entry, config) =
            file.extra_field(id, &field, rawzip::Header::default()).unwrap().start().unwrap();
        let mut writer = config.wrap(&mut entry);
        std::io::Write::write_all(&mut writer, log.as_bytes()).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
        archive.finish().unwrap();
        verify(bytes)
    };
    with_unicode_path(b"\x82.log", "é.log").expect(0, "q/é.log");
    with_unicode_path(b"a.log", "b.log").expect(2, "has a second name");
    with_unicode_path(b"\x82.log", "receipt.json").expect(2, "has a second name");
}

#[test]
fn a_folder_in_the_place_of_a_bundles_file_is_an_error_in_an_archive_too() {
    let receipt = vector_text("bundles/unsigned/receipt.json");
    for name in ["anchor.dsse.json/", "anchor.dsse.json/x"] {
        let files = [("receipt.json".to_owned(), receipt.as_bytes()), (name.to_owned(), &[][..])];
        verify(zip(files)).expect(2, "a folder, not a regular file");
    }
}

#[test]
fn a_gzipped_envelope_does_not_read_as_an_absent_one() {
    let scratch = Scratch::new();
    let envelope = gzip(vector_text("bundles/backdated/anchor.dsse.json").as_bytes());
    scratch
        .write("b/receipt.json", vector_text("bundles/backdated/receipt.json"))
        .write("b/anchor.dsse.json.gz", envelope);
    scratch.run("verify b").expect(2, "gunzip");
}

#[test]
fn a_receipt_where_none_is_verified_is_an_error_unless_prose_quotes_it() {
    let line = vector_text("chains/lesson.jsonl").lines().next().unwrap().to_owned();
    for (text, exit) in [
        (format!("{{\"data\": {{\"calls\": [{line}]}}}}"), 2),
        (json!({"level": "info", "message": line}).to_string(), 2),
        (format!("2026-01-01 INFO {line}\n"), 2),
        ("started\n".repeat(20) + &line, 1),
        ("#!/bin/sh\nPK\x03\x04\x14\0".to_owned(), 2),
        (format!("# Notes\n```\n{line}\n```\n"), 0),
        (format!("<!doctype html><script>{line}</script>"), 0),
        ("[INFO] started\n[INFO] done\n".to_owned(), 0),
    ] {
        let scratch = Scratch::new();
        scratch
            .copy("bundles/signed", "t/b")
            .write("t/x", &text)
            .run("verify t")
            .expect(exit, "t/x");
        scratch.run("verify t --exclude x").expect(0, "1 path excluded");
    }
}

#[test]
fn every_report_names_what_was_excluded_and_what_was_no_receipt() {
    let scratch = Scratch::new();
    scratch.copy("bundles/signed", "t/b").write("t/vendor/x.json", "{").write("t/memo.txt", "");
    let reports = ["r.html", "r.md", "r.xml", "r.csv", "r.json"];
    let flags = reports.map(|name| format!("--report {name}")).join(" ");
    let text =
        scratch.run(&format!("verify t --exclude vendor {flags}")).expect(0, "").stdout.clone();
    for report in reports.map(|name| scratch.read(name)).into_iter().chain([text]) {
        assert!(report.contains("t/vendor") && report.contains("t/memo.txt"), "{report}");
    }
}
