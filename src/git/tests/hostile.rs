use super::*;
use crate::object_id::ObjectId;

impl Scratch {
    fn store(&self, kind: &str, bytes: &[u8]) -> String {
        self.feed(&format!("hash-object -w --literally -t {kind} --stdin"), bytes)
    }

    /// Each entry is a mode and a name, and all have one id.
    fn tree(&self, entries: &[impl AsRef<str>], id: &str) -> String {
        let id = hex::decode(id).unwrap();
        let bytes =
            entries.iter().flat_map(|entry| [entry.as_ref().as_bytes(), b"\0", &id].concat());
        self.store("tree", &Vec::from_iter(bytes))
    }

    fn change_to(&self, tree: &str) -> Result<Vec<Changed>, Finding> {
        let commit = self.store("commit", format!("tree {tree}\n\nx\n").as_bytes());
        self.open().change(None, Commit::parse(&commit).unwrap())
    }

    fn overwrite(&self, path: PathBuf, bytes: &[u8]) {
        fs::remove_file(&path).and_then(|()| fs::write(&path, bytes)).unwrap();
    }
}

#[test]
fn replace_refs_grafts_and_the_shallow_list_change_nothing() {
    let scratch = Scratch::new("sha1");
    let commits = scratch.line(["a", "b", "c", "d"].map(|name| vec![file(name, name)]));
    scratch.git("replace c3 c1");
    fs::write(scratch.path(".git/info/grafts"), format!("{} {}\n", commits[2], commits[0]))
        .unwrap();
    fs::write(scratch.path(".git/shallow"), format!("{}\n", commits[2])).unwrap();
    let git = scratch.open();
    assert_eq!(git.between(commits[0], commits[3]).unwrap(), [commits[3], commits[2], commits[1]]);
    assert_eq!(git.change(Some(commits[0]), commits[3]).unwrap().len(), 3);
}

#[test]
fn trees_that_could_be_read_in_two_ways_are_refused() {
    let scratch = Scratch::new("sha1");
    let empty = scratch.store("tree", b"");
    for (entries, fault) in [
        ("100644 a,100644 a", "repeated"),
        ("100644 b,100644 a", "out of order"),
        ("40000 a,100644 a.b", "out of order"),
        ("100644 a,100644 a.b,40000 a", "one name"),
        ("100644 a/b", "does not allow"),
        ("40000 ..", "does not allow"),
        ("40000 .GIT", "does not allow"),
        ("100644 ", "does not allow"),
        ("644 a", "malformed"),
        ("+100644 a", "malformed"),
    ] {
        let tree = scratch.tree(&Vec::from_iter(entries.split(',')), &empty);
        refused(scratch.change_to(&tree), Code::Unreadable, fault);
    }
    refused(scratch.change_to(&scratch.store("tree", b"100644 a\0x")), Code::Unreadable, "short");
}

#[test]
fn endless_and_deep_trees_are_past_a_limit() {
    let scratch = Scratch::new("sha1");
    let empty = scratch.store("tree", b"");
    let wide = Vec::from_iter((1000..2000).map(|name| format!("40000 {name}")));
    let billion = (0..3).fold(empty.clone(), |inner, _| scratch.tree(&wide, &inner));
    refused(scratch.change_to(&billion), Code::PastLimit, "too many");
    let long = [format!("40000 {}", "n".repeat(1000))];
    let deep = (0..5).fold(empty, |inner, _| scratch.tree(&long, &inner));
    refused(scratch.change_to(&deep), Code::PastLimit, "bytes long");
}

#[test]
fn a_loose_object_must_match_its_id_and_the_limit() {
    for format in FORMATS {
        let scratch = Scratch::new(format);
        let id = scratch.store("blob", b"true");
        for (content, code, fault) in [
            ("blob 4\0fake", Code::Unreadable, "does not match its id"),
            ("blob 4\0true and more", Code::Unreadable, "does not match its id"),
            ("blob 99999999999\0", Code::PastLimit, "too large"),
            ("nonsense", Code::Unreadable, "damaged"),
        ] {
            let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
            packed.write_all(content.as_bytes()).unwrap();
            let path = scratch.path(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
            scratch.overwrite(path, &packed.finish().unwrap());
            refused(scratch.open().blob(Commit::parse(&id).unwrap().0), code, fault);
        }
    }
}

#[test]
fn a_damaged_pack_gives_the_true_answer_or_an_error() {
    let scratch = Scratch::new("sha1");
    let text = |step| Vec::from_iter((step..60).map(|line| format!("line {line}\n"))).concat();
    let commits = scratch.line((0..4).map(|step| vec![file("f", text(step))]));
    scratch.git("repack -adfq");
    let read = || -> Result<Vec<Vec<u8>>, Finding> {
        let git = open(scratch.0.path())?;
        commits.iter().map(|&at| git.blob(git.version(at, "f")?.unwrap().id)).collect()
    };
    let mut errors = 0;
    for entry in fs::read_dir(scratch.path(".git/objects/pack")).unwrap() {
        let path = entry.unwrap().path();
        let whole = fs::read(&path).unwrap();
        for at in (0..whole.len()).step_by(7) {
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << (at % 8);
            for bytes in [&flipped[..], &whole[..at]] {
                scratch.overwrite(path.clone(), bytes);
                match read() {
                    Ok(blobs) => assert!((0..4).all(|step| blobs[step] == text(step).as_bytes())),
                    Err(_) => errors += 1,
                }
            }
        }
        scratch.overwrite(path, &whole);
    }
    assert!(errors > 200, "{errors}");
}

/// Writes a pack and its index of version 1. Object N has the id of twenty bytes N + 1. The first is
/// a blob of `base`, and each other is a delta on the object with the number given.
fn write_pack(scratch: &Scratch, base: &[u8], deltas: &[(u8, Vec<u8>)]) -> ObjectId {
    let count = 1 + deltas.len() as u32;
    let mut pack = [*b"PACK", 2_u32.to_be_bytes(), count.to_be_bytes()].concat();
    let mut index = Vec::from_iter((0..256).flat_map(|first| count.min(first).to_be_bytes()));
    let deltas = deltas.iter().map(|(on, delta)| (7, vec![on + 1; 20], &delta[..]));
    for (id, (kind, on, bytes)) in (1..).zip([(3, Vec::new(), base)].into_iter().chain(deltas)) {
        index.extend([&(pack.len() as u32).to_be_bytes()[..], &[id; 20]].concat());
        pack.push(0x80 | kind << 4 | bytes.len() as u8 & 0x0f);
        pack.extend([size(bytes.len() as u64 >> 4), on].concat());
        let mut packed = flate2::write::ZlibEncoder::new(&mut pack, Default::default());
        packed.write_all(bytes).and_then(|()| packed.try_finish()).unwrap();
    }
    for (name, bytes) in [("p.pack", [pack, vec![0; 20]]), ("p.idx", [index, vec![0; 40]])] {
        fs::write(scratch.path(".git/objects/pack").join(name), bytes.concat()).unwrap();
    }
    ObjectId::from_bytes(&[count as u8; 20]).unwrap()
}

fn size(number: u64) -> Vec<u8> {
    match number {
        0..0x80 => vec![number as u8],
        _ => [vec![number as u8 | 0x80], size(number >> 7)].concat(),
    }
}

#[test]
fn deltas_that_swell_or_never_end_are_refused() {
    const PART: u64 = 64 << 10;
    // Each byte 0x80 copies the first 64 KiB of the base.
    let delta = |from, to, copies| [size(from), size(to), vec![0x80; copies]].concat();
    let most = 384 * PART;
    let swell = |on: u8| (on, delta(if on == 0 { PART } else { most }, most, 384));
    for (deltas, code, fault) in [
        (vec![(0, delta(PART, 1 << 36, 1 << 20))], Code::PastLimit, "too large"),
        (vec![(0, delta(PART, PART, 1 << 20))], Code::Unreadable, "a delta is malformed"),
        (Vec::from_iter((0..200).map(swell)), Code::PastLimit, "too large"),
        (vec![(2, delta(PART, PART, 1)), (1, delta(PART, PART, 1))], Code::Unreadable, "not end"),
        (vec![(0, delta(PART, PART, 1))], Code::Unreadable, "does not match its id"),
    ] {
        let scratch = Scratch::new("sha1");
        let last = write_pack(&scratch, &[0; PART as usize], &deltas);
        refused(scratch.open().blob(last), code, fault);
    }
}
