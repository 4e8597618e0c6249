//! A repository of two commits, with one of its parts patched before the ids are worked out.

use std::fs;
use std::io::Write as _;
use std::path::Path;

use agent_receipt::{File, Options};
use sha2::{Digest as _, Sha256};

use crate::support::*;

const CONFIG: &str = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
const PEOPLE: &str = "author a <a> 1700000000 +0000\ncommitter a <a> 1700000000 +0000\n\nx\n";
const PARTS: u8 = 9;

/// The first byte chooses the part.
pub fn repository(data: &[u8]) {
    let (chosen, patch) = data.split_first().unwrap_or((&0, &[]));
    let part = |number: u8, honest: &[u8]| {
        patched(honest, if chosen % PARTS == number { patch } else { &[] })
    };
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(".git").join(name);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).unwrap();
        fs::write(path, bytes).unwrap();
    };
    let loose = |kind: &str, bytes: &[u8]| {
        let (id, object) = object(kind, bytes);
        let name = hex::encode(id);
        write(&format!("objects/{}/{}", &name[..2], &name[2..]), &deflated(&object));
        id
    };

    let (blob, empty) = (loose("blob", b"text\n"), loose("tree", b""));
    let tree = loose("tree", &part(0, &[&b"100644 a\0"[..], &blob, b"40000 b\0", &empty].concat()));
    let base = format!("tree {}\n{PEOPLE}", hex::encode(empty)).into_bytes();
    let base_id = object("commit", &base).0;
    let links = format!("tree {}\nparent {}\n", hex::encode(tree), hex::encode(base_id));
    let tip = part(1, [&links, PEOPLE].concat().as_bytes());
    let tip_id = object("commit", &tip).0;
    let tag = format!("object {}\ntype commit\ntag v1\n\nx\n", hex::encode(base_id));
    let tag = loose("tag", &part(2, tag.as_bytes()));

    // The base is packed whole, and the tip as a delta on it.
    let mut delta = [size(base.len()), size(tip.len())].concat();
    tip.chunks(0x7f).for_each(|bytes| delta.extend([&[bytes.len() as u8], bytes].concat()));
    let mut pack = [&b"PACK\0\0\0\x02\0\0\0\x02"[..], &entry(1, &[], &base)].concat();
    let mut offsets = [(base_id, 12), (tip_id, pack.len() as u32)];
    pack.extend(part(3, &entry(7, &base_id, &part(4, &delta))));
    write("objects/pack/p.pack", &[&pack[..], &[0; 32]].concat());

    offsets.sort_unstable();
    let up_to = |first| offsets.iter().filter(|(id, _)| id[0] <= first).count() as u32;
    let fan_out = Vec::from_iter((0..=255).flat_map(|first| up_to(first).to_be_bytes()));
    let rows = offsets.map(|(id, offset)| [&offset.to_be_bytes()[..], &id].concat()).concat();
    write("objects/pack/p.idx", &[fan_out, part(5, &rows), vec![0; 64]].concat());

    write("config", &part(6, CONFIG.as_bytes()));
    write("HEAD", b"ref: refs/heads/main\n");
    write("refs/heads/main", hex::encode(tip_id).as_bytes());
    write("packed-refs", &part(7, format!("{} refs/tags/v1\n", hex::encode(tag)).as_bytes()));

    let mut options = Options::default();
    options.repo = Some(folder.path().into());
    options.range = Some(String::from_utf8_lossy(&part(8, b"v1..HEAD")).into());
    // A receipt for the tip has its trees read.
    let mut receipt: serde_json::Value = serde_json::from_str(RECEIPT).unwrap();
    receipt["headHash"] = hex::encode(tip_id).into();
    receipt.as_object_mut().unwrap().remove("contentHash");
    let key = agent_receipt::issue::PrivateKey::from_seed(&[7; 32]);
    let receipt = File::new("receipt.json", receipt.to_string());
    options.keys.push(File::new("key", key.public_pem()));
    let report = verify(agent_receipt::issue::bundle(&receipt, &[], &key).unwrap(), &options);
    assert!(!patch.is_empty() || report.commits().len() == 1, "{:?}", report.errors());
}

/// Its id, and the bytes that this is the hash of.
fn object(kind: &str, bytes: &[u8]) -> ([u8; 32], Vec<u8>) {
    let object = [format!("{kind} {}\0", bytes.len()).as_bytes(), bytes].concat();
    (Sha256::digest(&object).into(), object)
}

fn entry(kind: u8, base_id: &[u8], bytes: &[u8]) -> Vec<u8> {
    let first = 0x80 | kind << 4 | bytes.len() as u8 & 0x0f;
    [&[first][..], &size(bytes.len() >> 4), base_id, &deflated(bytes)].concat()
}

fn size(number: usize) -> Vec<u8> {
    match number {
        0..0x80 => vec![number as u8],
        _ => [vec![number as u8 | 0x80], size(number >> 7)].concat(),
    }
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}
