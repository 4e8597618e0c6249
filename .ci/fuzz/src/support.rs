use agent_receipt::{File, Format, Input, Options, Report};

/// A file of the test vectors, as text.
macro_rules! vector {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../test-vectors/", $path))
    };
}
pub(crate) use vector;

pub const ENTRY: &str = vector!("bundles/logged/anchor.rekor.entry.json");
pub const RECEIPT: &str = vector!("bundles/unsigned/receipt.json");

/// Verifies the input, and checks that the text report holds nothing that a terminal acts on.
pub fn verify_input(input: Input, options: &Options) -> Report {
    let report = agent_receipt::verify(&[input], options);
    let mut text = Vec::new();
    report.write(Format::Text, &mut text).unwrap();
    assert!(String::from_utf8(text).unwrap().chars().all(|c| c == '\n' || !c.is_control()));
    report
}

pub fn verify(files: Vec<File>, options: &Options) -> Report {
    verify_input(Input::Files(files), options)
}

/// Verifies the logged example bundle with one of its files replaced.
pub fn verify_bundle_with(name: &str, bytes: &[u8]) -> Report {
    let files = [
        ("receipt.json", vector!("bundles/logged/receipt.json")),
        ("anchor.dsse.json", vector!("bundles/logged/anchor.dsse.json")),
        ("public.pem", vector!("bundles/logged/public.pem")),
        ("anchor.rekor.json", vector!("bundles/logged/anchor.rekor.json")),
        ("anchor.rekor.entry.json", ENTRY),
    ];
    let file = |(own, text): (&str, &str)| {
        File::new(own, if own == name { bytes } else { text.as_bytes() })
    };
    let mut options = Options::default();
    options.trusted_root = Some(File::new("root", vector!("keys/trusted-root.json")));
    verify(files.map(file).into(), &options)
}

/// `honest` with a stretch replaced. The patch's first two bytes say which.
pub fn patched(honest: &[u8], patch: &[u8]) -> Vec<u8> {
    let [start, length, bytes @ ..] = patch else { return honest.into() };
    let start = usize::from(*start).min(honest.len());
    let end = (start + usize::from(*length)).min(honest.len());
    [&honest[..start], bytes, &honest[end..]].concat()
}
