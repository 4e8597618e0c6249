use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use agent_receipt::issue::PrivateKey;
use agent_receipt::{File, Format, Input, Options, Report};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_agent-receipt");
/// The `headHash` of the example bundles.
pub const COMMIT: &str = "3d8603db9857664fb0ad3a31ba22130ad545555d";

pub fn vector(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("test-vectors").join(path)
}

pub fn vector_text(path: &str) -> String {
    fs::read_to_string(vector(path)).unwrap()
}

pub fn vector_json(path: &str) -> Value {
    serde_json::from_str(&vector_text(path)).unwrap()
}

/// The files of a vector folder, named by their paths in it.
pub fn vector_files(path: &str) -> Vec<File> {
    files_under(&vector(path), "")
}

fn files_under(folder: &Path, prefix: &str) -> Vec<File> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().to_str().unwrap());
        match entry.path().is_dir() {
            true => files.extend(files_under(&entry.path(), &format!("{name}/"))),
            false => files.push(File::new(name, fs::read(entry.path()).unwrap())),
        }
    }
    files.sort_by(|a, b| a.name().cmp(b.name()));
    files
}

/// The files with one of them added or replaced.
pub fn with_file(files: &[File], name: &str, bytes: impl Into<Vec<u8>>) -> Vec<File> {
    let others = files.iter().filter(|file| file.name() != name).cloned();
    others.chain([File::new(name, bytes)]).collect()
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A private key of the vectors, which follows from its label.
pub fn test_seed(label: &str) -> [u8; 32] {
    Sha256::digest(format!("agent-receipt test key: {label}")).into()
}

pub fn test_key(label: &str) -> PrivateKey {
    PrivateKey::from_seed(&test_seed(label))
}

pub fn pinning(key: &str) -> Options {
    let mut options = Options::default();
    options.keys.push(File::read(vector(key)).unwrap());
    options
}

pub fn verify_files(files: Vec<File>, options: &Options) -> Report {
    agent_receipt::verify(&[Input::Files(files)], options)
}

pub fn rendered(report: &Report, format: Format) -> String {
    let mut bytes = Vec::new();
    report.write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

pub fn as_json(report: &Report) -> Value {
    serde_json::from_str(&rendered(report, Format::Json)).unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Every finding of a JSON report in order, each with its check's id if it has one.
pub fn findings(report: &Value) -> Vec<(&str, &Value)> {
    let items = list(&report["items"]);
    let checks = items.iter().flat_map(|item| list(&item["checks"])).chain(list(&report["checks"]));
    let of_checks = checks.flat_map(|check| {
        list(&check["findings"]).iter().map(|f| (check["id"].as_str().unwrap(), f))
    });
    let errors = items.iter().filter_map(|item| item.get("error")).chain(list(&report["errors"]));
    of_checks.chain(errors.map(|error| ("", error))).collect()
}

pub fn codes(report: &Value) -> Vec<&str> {
    findings(report).iter().map(|(_, finding)| finding["code"].as_str().unwrap()).collect()
}

#[derive(Debug)]
pub struct Run {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that refuses its input may close the pipe early.
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            exit: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    pub fn expect(&self, exit: i32, words: &str) -> &Self {
        assert!(
            self.exit == exit && (self.stdout.contains(words) || self.stderr.contains(words)),
            "wanted {exit} and {words:?}: {self:#?}"
        );
        self
    }
}

/// A temporary folder in which commands run.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self, folder: &str) -> Vec<File> {
        files_under(&self.path(folder), "")
    }

    /// Copies a folder of the vectors to `name`.
    pub fn copy(&self, folder: &str, name: &str) -> &Self {
        vector_files(folder)
            .iter()
            .fold(self, |_, file| self.write(&format!("{name}/{}", file.name()), file.bytes()))
    }

    /// The words of `line` are the arguments. One that starts with `@` is a path in the vectors.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        let argument = |word: &str| {
            word.strip_prefix('@').map_or_else(|| word.replace("''", "").into(), vector)
        };
        command.current_dir(self.0.path()).args(line.split_whitespace().map(argument));
        self.hide_git_settings(&mut command);
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.pipe(b"", line)
    }

    pub fn pipe(&self, stdin: impl AsRef<[u8]>, line: &str) -> Run {
        Run::of(&mut self.command(line), stdin.as_ref())
    }
}

/// A deflated zip with these names, exactly as they are spelled.
pub fn zip<'a>(files: impl IntoIterator<Item = (String, &'a [u8])>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, content) in files {
        let file = archive.new_file(rawzip::path::EntryPath::verbatim(name.into_bytes()));
        let (mut entry, config) =
            file.compression_method(rawzip::CompressionMethod::DEFLATE).start().unwrap();
        let mut writer = config
            .wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::new(2)));
        writer.write_all(content).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

pub fn tar<'a>(files: impl IntoIterator<Item = (String, &'a [u8])>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, name, content).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(2));
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
