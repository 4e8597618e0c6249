//! Appending to a log while being killed, and while others read or append.

use std::fs;
use std::process::{Child, Stdio};

use crate::support::*;

/// Enough receipts to be past the 64 KiB that are always appended in place.
const MANY: usize = 200;

/// A key, payloads named by their count, and a `log` of `receipts`.
fn with_log(receipts: usize) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("k.pem", test_key("ci").to_pem().unwrap());
    for count in [1, 3, MANY, receipts] {
        let call =
            |n| format!("{{\"type\":\"call\",\"n\":{n},\"note\":\"{}\"}}\n", "x".repeat(200));
        scratch.write(&count.to_string(), String::from_iter((0..count).map(call)));
    }
    if receipts > 0 {
        scratch.run(&sign(receipts, "log")).expect(0, "Appended");
    }
    scratch
}

fn sign(count: usize, log: &str) -> String {
    format!("sign {count} --private-key k.pem --out {log}")
}

fn start(scratch: &Scratch, count: usize, log: &str) -> Child {
    scratch.command(&sign(count, log)).stdout(Stdio::null()).spawn().unwrap()
}

fn hidden(role: &str) -> String {
    format!(".agent-receipt-{}-{role}.tmp", &sha256("log")[..16])
}

#[track_caller]
fn expect_whole(scratch: &Scratch, receipts: usize) {
    scratch.run(&format!("verify log --key @keys/ci.pem --count {receipts}")).expect(0, "pinned");
    assert!(scratch.files("").iter().all(|file| !file.name().contains(".agent-receipt-")));
}

/// A log of two receipts, the three that go on from it, and their journal.
fn about_to_append() -> (Scratch, String, String, String) {
    let scratch = with_log(2);
    let before = scratch.read("log");
    scratch.run(&sign(3, "log")).expect(0, "");
    let batch = scratch.read("log")[before.len()..].to_owned();
    let journal = format!("{batch}{:020} {}\n", before.len(), sha256(&before));
    (scratch, before, batch, journal)
}

#[test]
fn every_state_that_a_kill_can_leave_ends_as_all_or_none() {
    let (scratch, before, batch, journal) = about_to_append();
    for staged in [0, 1, 200, batch.len(), batch.len() + 30, journal.len() - 1, journal.len()] {
        scratch.write("log", &before).write(&hidden("batch"), &journal[..staged]);
        scratch.write(&hidden("whole"), &before[..100]).run(&sign(1, "log")).expect(0, "");
        expect_whole(&scratch, 3);
    }
    let line = batch.find('\n').unwrap();
    for written in [1, line, line + 1, line + 2, batch.len() - 1, batch.len()] {
        scratch.write("log", before.clone() + &batch[..written]).write(&hidden("batch"), &journal);
        let run = scratch.run(&sign(1, "log"));
        assert_eq!(run.stderr.contains("now complete"), written < batch.len(), "{run:?}");
        assert!(scratch.read("log").starts_with(&(before.clone() + &batch)));
        expect_whole(&scratch, 6);
    }
}

#[test]
fn a_stale_or_foreign_journal_changes_nothing() {
    let (scratch, before, batch, journal) = about_to_append();
    scratch.write("log", &before).run(&sign(1, "log")).expect(0, "");
    scratch.run(&sign(1, "log")).expect(0, "");
    let went_another_way = scratch.read("log");
    scratch.write("log", before.clone() + &batch).run(&sign(1, "log")).expect(0, "");
    let went_on = scratch.read("log");
    let shorter = before.split_inclusive('\n').next().unwrap().to_owned();
    let far = format!("{batch}{} {}\n", u64::MAX, sha256(""));
    for (log, journal) in
        [(&went_another_way, &journal), (&went_on, &journal), (&shorter, &journal), (&before, &far)]
    {
        scratch.write("log", log).write(&hidden("batch"), journal);
        scratch.run(&sign(1, "log")).expect(0, "");
        assert!(scratch.read("log").starts_with(log));
        expect_whole(&scratch, log.lines().count() + 1);
    }

    let another_torn_log = before.replace("xx", "yy") + &batch[..10];
    scratch.write("log", &another_torn_log).write(&hidden("batch"), &journal);
    scratch.run(&sign(1, "log")).expect(2, "torn");
    assert_eq!(scratch.read("log"), another_torn_log);

    fs::remove_file(scratch.path("log")).unwrap();
    scratch.write(&hidden("batch"), &journal).run(&sign(1, "log")).expect(0, "");
    expect_whole(&scratch, 1);
}

#[test]
fn a_run_that_is_killed_as_a_file_changes_leaves_all_or_none() {
    for (receipts, watched) in
        [(0, hidden("batch")), (2, hidden("batch")), (2, hidden("whole")), (2, "log".into())]
    {
        let scratch = with_log(receipts);
        let size = || fs::metadata(scratch.path(&watched)).map_or(0, |file| file.len());
        let (first_size, mut child) = (size(), start(&scratch, MANY, "log"));
        while size() == first_size && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        scratch.run(&sign(1, "log")).expect(0, "");
        let held = scratch.read("log").lines().count();
        assert!([receipts + 1, receipts + MANY + 1].contains(&held), "{watched}: {held}");
        expect_whole(&scratch, held);
    }
}

/// Signs under a file size limit just past the log's end. The system kills a run that goes past it,
/// or, after `trap '' XFSZ`, fails the write as a full disk would.
#[cfg(target_os = "linux")]
fn sign_past_limit(scratch: &Scratch, count: usize, trap: &str) -> Option<i32> {
    let blocks = scratch.read("log").len() / 512 + 1;
    let script =
        format!("{trap}\nulimit -c 0; ulimit -f {blocks}; exec \"$0\" {}", sign(count, "log"));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, BINARY]).current_dir(scratch.path(""));
    shell.env("POSIXLY_CORRECT", "1").output().unwrap().status.code()
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_that_is_cut_off_halfway_leaves_all_or_none() {
    let scratch = with_log(MANY + 10);
    let before = scratch.read("log");
    for (count, trap, exit) in
        [(3, "trap '' XFSZ", Some(2)), (MANY, "trap '' XFSZ", Some(2)), (MANY, "", None)]
    {
        assert_eq!(sign_past_limit(&scratch, count, trap), exit);
        assert!(scratch.read("log") == before, "{count} {trap}");
    }
    assert_eq!(sign_past_limit(&scratch, 3, ""), None);
    assert!(scratch.read("log").len() > before.len());
    scratch.run(&sign(1, "log")).expect(0, "now complete");
    expect_whole(&scratch, MANY + 14);
}

#[test]
#[cfg(unix)]
fn a_log_keeps_its_mode_and_links() {
    use std::os::unix::fs::{MetadataExt as _, PermissionsExt as _, symlink};
    let scratch = with_log(2);
    let metadata = || scratch.path("log").metadata().unwrap();
    fs::set_permissions(scratch.path("log"), fs::Permissions::from_mode(0o660)).unwrap();
    symlink("log", scratch.path("soft")).unwrap();
    let inode = metadata().ino();
    scratch.run(&sign(3, "soft")).expect(0, "");
    assert_eq!(metadata().ino(), inode, "a few receipts are appended in place");
    scratch.run(&sign(MANY, "soft")).expect(0, "");
    assert!(metadata().ino() != inode && scratch.path("soft").is_symlink());
    assert_eq!(metadata().mode() & 0o777, 0o660);

    fs::hard_link(scratch.path("log"), scratch.path("hard")).unwrap();
    scratch.run(&sign(MANY, "hard")).expect(0, "");
    expect_whole(&scratch, 5 + 2 * MANY);

    symlink("nowhere", scratch.path("dangling")).unwrap();
    scratch.run(&sign(1, "dangling")).expect(2, "cannot be written");
    symlink("k.pem", scratch.path(&hidden("batch"))).unwrap();
    scratch.run(&sign(1, "log")).expect(2, "is in the way");
}

#[test]
fn runs_that_replace_and_append_at_once_by_any_name_lose_nothing() {
    // On Windows, a symbolic link needs a privilege.
    let links: &[fn(_, _) -> _] = &[
        fs::hard_link,
        #[cfg(unix)]
        std::os::unix::fs::symlink,
    ];
    for link in links {
        let scratch = with_log(2);
        link(scratch.path("log"), scratch.path("other")).unwrap();
        let runs =
            [(MANY, "log"), (1, "other"), (3, "log"), (MANY, "other"), (1, "log"), (3, "other")];
        for mut child in runs.map(|(count, log)| start(&scratch, count, log)) {
            assert!(child.wait().unwrap().success());
        }
        expect_whole(&scratch, 10 + 2 * MANY);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn what_was_saved_is_exit_0_whatever_becomes_of_the_output() {
    let scratch = with_log(1);
    let full = || fs::File::options().write(true).open("/dev/full").unwrap();
    for (line, words) in [(sign(1, "log"), "Appended 1 "), ("keygen keys".into(), "Fingerprint")] {
        let output = scratch.command(&line).stdout(full()).output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains(words));
    }
    let (_, unread) = std::io::pipe().unwrap();
    for stdout in [Stdio::from(unread), full().into()] {
        let status = scratch.command(&sign(1, "log")).stdout(stdout).stderr(full()).status();
        assert!(status.unwrap().success());
    }
    expect_whole(&scratch, 4);
}

#[test]
fn verify_never_fails_a_log_that_is_being_appended_to() {
    let scratch = with_log(2);
    let mut children = [3, 1, MANY, 3, 1, 3, 3, 1].map(|count| start(&scratch, count, "log"));
    while children.iter_mut().any(|child| child.try_wait().unwrap().is_none()) {
        scratch.run("verify log --key @keys/ci.pem").expect(0, "pinned");
    }
    expect_whole(&scratch, 17 + MANY);
}

#[test]
fn verify_waits_for_a_write_that_is_under_way() {
    use std::io::Write as _;
    let (scratch, before, batch, _) = about_to_append();
    scratch.write("log", before + &batch[..100]);
    let mut log = fs::File::options().read(true).append(true).open(scratch.path("log")).unwrap();
    log.lock().unwrap();
    std::thread::scope(|scope| {
        let verify = scope.spawn(|| scratch.run("verify log --key @keys/ci.pem --count 5"));
        // Time for a verify that does not wait to go wrong. One that waits passes at any speed.
        std::thread::sleep(std::time::Duration::from_millis(200));
        log.write_all(&batch.as_bytes()[100..]).unwrap();
        log.unlock().unwrap();
        verify.join().unwrap().expect(0, "pinned");
    });
}

#[test]
fn verify_names_what_a_killed_run_left_and_does_not_read_it() {
    let (scratch, before, _, journal) = about_to_append();
    let folder = ".agent-receipt-a1B2c3.tmp";
    scratch.write("tree/log.jsonl", before).write(&format!("tree/{}", hidden("batch")), journal);
    scratch.copy("bundles/edited", &format!("tree/{folder}"));
    scratch.run("verify tree --key @keys/ci.pem").expect(0, folder).expect(0, &hidden("batch"));
}
