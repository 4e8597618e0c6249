//! Runs a vendor's sealer or adapter once, within a time limit.

use std::ffi::OsString;
use std::io::{self, Read, Write as _};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use agent_receipt::{Reply, SealerFault};

/// More than any preimage. A program that writes without end is cut off here.
const MOST_OUTPUT: u64 = 65 << 20;
/// After this many time-outs in a row, waiting for every other run would teach nothing.
const MOST_HANGS: u32 = 2;

pub struct Program<'a> {
    name: &'a OsString,
    args: &'a [OsString],
    limit: Duration,
    hangs: AtomicU32,
}

/// Why a program has no exit status.
enum Fault {
    Hung(String),
    Unusable(String),
}

impl<'a> Program<'a> {
    /// Nothing for an empty command.
    pub fn new(command: &'a [OsString], limit: Duration) -> Option<Self> {
        command.split_first().map(|(name, args)| Self { name, args, limit, hangs: 0.into() })
    }

    pub fn seal(&self, receipt: &str) -> Result<Vec<u8>, SealerFault> {
        match self.run("sealer", &[], receipt) {
            Err(Fault::Hung(why)) => Err(SealerFault::Failed(why)),
            Err(Fault::Unusable(why)) => Err(SealerFault::Unusable(why)),
            Ok(Output { status, stdout, .. }) if status.success() => Ok(stdout),
            Ok(output) => Err(SealerFault::Failed(crash("sealer", &output))),
        }
    }

    pub fn ask(&self, arguments: &[String]) -> Reply {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        match self.run("adapter", arguments, "") {
            Err(Fault::Hung(why)) => Reply::Failed(why),
            Err(Fault::Unusable(why)) => Reply::Unusable(why),
            Ok(output) => match output.status.code() {
                Some(code) => Reply::Exited {
                    code,
                    stdout: text(&output.stdout),
                    stderr: text(&output.stderr),
                },
                None => Reply::Failed(crash("adapter", &output)),
            },
        }
    }

    fn run(&self, role: &str, arguments: &[String], input: &str) -> Result<Output, Fault> {
        if self.hangs.load(Ordering::Relaxed) >= MOST_HANGS {
            return Err(Fault::Hung(format!("not run, since the {role} keeps hanging")));
        }
        let mut command = Command::new(self.name);
        command.args(self.args).args(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let unusable =
            |error| Fault::Unusable(format!("{} cannot be run: {error}", self.name.display()));
        let mut child = command.spawn().map_err(unusable)?;

        let (stdin, input) = (child.stdin.take(), input.to_owned());
        // A program that does not read its input is judged by its output all the same.
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let (stdout, stderr) = (collect(child.stdout.take()), collect(child.stderr.take()));

        let deadline = Instant::now() + self.limit;
        let stdout = stdout.recv_timeout(self.limit).ok();
        let status = wait_until(&mut child, deadline).map_err(unusable)?;
        let (Some(stdout), Some(status)) = (stdout, status) else {
            self.hangs.fetch_add(1, Ordering::Relaxed);
            let seconds = self.limit.as_secs();
            return Err(Fault::Hung(format!(
                "the {role} hung: it timed out after {seconds} s (see --timeout)"
            )));
        };
        self.hangs.store(0, Ordering::Relaxed);
        let patience = Duration::from_millis(if status.success() { 0 } else { 200 });
        Ok(Output { status, stdout, stderr: stderr.recv_timeout(patience).unwrap_or_default() })
    }
}

fn crash(role: &str, Output { status, stderr, .. }: &Output) -> String {
    let complaint = String::from_utf8_lossy(stderr);
    let last_line = complaint.trim().lines().next_back().unwrap_or("it said nothing");
    format!("the {role} crashed ({status}): {last_line:.300}")
}

/// Reads on a thread of its own, since a process that the program started can hold the pipe open.
fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe?.take(MOST_OUTPUT).read_to_end(&mut bytes).ok()?;
        sender.send(bytes).ok()
    });
    receiver
}

/// The exit status, or nothing if the process had to be killed.
fn wait_until(child: &mut Child, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(Duration::from_millis(1));
    }
    child.kill()?;
    child.wait().map(|_| None)
}
