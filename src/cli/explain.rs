use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use agent_receipt::{Digest, Explanation, File, Format, Outcome};
use anyhow::{Context as _, ensure};

use super::{input, output};

pub const HELP: &str = "\
Examples:
  agent-receipt explain ./bundle
  agent-receipt explain receipt.json --raw | sha256sum
  agent-receipt explain receipt.json --against my-preimage.txt
  agent-receipt explain args.json --value --against \"$(jq -r .tool_args_hash receipt.json)\"

Exit codes:
  0  explained; with --against, the hash is the same, or the bytes are, apart from a final newline
  1  with --against, they differ
  2  the input cannot be explained";

/// As for any other file.
const STDIN_MIB: u64 = 64;

#[derive(clap::Args)]
pub struct Args {
    /// A bundle folder, a receipt of any family (signed or not), any JSON value, or - for standard input
    path: PathBuf,

    /// Take it as a plain JSON value, such as a tool's arguments, even if it looks like a receipt
    #[arg(long)]
    value: bool,

    /// For --raw and --against, take the bytes that the next receipt's link is the hash of
    #[arg(long, conflicts_with = "value")]
    link: bool,

    /// Write only the bytes that are hashed or signed, with no newline
    #[arg(long, conflicts_with = "against")]
    raw: bool,

    /// Compare with what your own code made, and name the mistake: a file of its bytes (- for
    /// standard input), or its SHA-256 in hex
    #[arg(long, value_name = "FILE|HASH")]
    against: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    ensure!(
        !(is_stdin(&args.path) && args.against.as_deref().is_some_and(is_stdin)),
        "only one of the input and --against can be standard input"
    );
    let explanation = match args.value {
        true => Explanation::of_value(&read(&args.path)?)?,
        false if args.link => agent_receipt::explain(&input(&args.path))?.link()?,
        false => agent_receipt::explain(&input(&args.path))?,
    };
    let format = output::format(false);
    Ok(match &args.against {
        Some(theirs) => {
            let (outcome, text) = match as_hash(theirs)? {
                Some(hash) => explanation.compare_hash(hash, format)?,
                None => explanation.compare(&read(theirs)?, format)?,
            };
            output::print(outcome, format, |out| out.write_all(text.as_bytes()))
        }
        None if args.raw => {
            let bytes = explanation.bytes()?;
            output::print(Outcome::Pass, Format::Text, |out| out.write_all(bytes))
        }
        None => output::print(Outcome::Pass, format, |out| explanation.write(format, out)),
    })
}

/// The spelling decides, whatever files there are. One that is named like a hash is `./NAME`.
fn as_hash(argument: &Path) -> anyhow::Result<Option<Digest>> {
    let text = argument.to_string_lossy();
    // Without -r, jq leaves the quotes on.
    let text = text.trim_matches('"');
    let hash = Digest::from_typed(text);
    let is_hex = text.len() >= 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(
        hash.is_some() || !(is_hex || text.starts_with("sha256:")) || argument.exists(),
        "--against is neither a file nor a SHA-256, which has 64 hex digits, with or without `sha256:`"
    );
    Ok(hash)
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn read(path: &Path) -> anyhow::Result<File> {
    if !is_stdin(path) {
        ensure!(!path.is_dir(), "{path:?} is a folder, and --value and --against each take a file");
        return Ok(File::read(path)?);
    }
    let (mut bytes, most) = (Vec::new(), STDIN_MIB << 20);
    io::stdin().take(most + 1).read_to_end(&mut bytes).context("standard input cannot be read")?;
    ensure!(
        bytes.len() as u64 <= most,
        "standard input is larger than the limit of {STDIN_MIB} MiB"
    );
    Ok(File::new("-", bytes))
}
