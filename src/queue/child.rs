//! Runs work in a child process of this binary, where its memory can be measured and it can be ended.
//!
//! The service writes one [`Assignment`] to the child's standard input, and keeps that open. The child writes one
//! [`ChildMessage`] on each line of its standard output. It only reads the store: the service commits what it returns.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Context, bail};
use linktally_engine::budget::Budget;
use linktally_engine::say;
use linktally_engine::words::{Problem, counted, size};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::TempDir;

use super::Channel;
use super::allocator::{OUT_OF_MEMORY, exit_at_once, limit_to};
use super::setback::ErrorCause;
use crate::sync::lock;

/// This hidden command of the binary does an assignment.
pub const COMMAND: &str = "work";

#[derive(Serialize, Deserialize)]
pub struct Assignment {
    /// These are the settings as the service read them, because their files may have been edited since.
    pub settings: String,
    /// The child keeps its temporary files here. The service deletes the folder however the child ends.
    pub scratch: PathBuf,
    pub memory_bytes: u64,
    pub kind: WorkKind,
    /// This names the request or the file. Its form depends on `kind`.
    pub details: Value,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum WorkKind {
    /// The child composes the reply to a stored request.
    Reply(Channel),
    /// The child makes a file that a caller of the web front end waits for.
    WebFile,
}

#[derive(Serialize, Deserialize)]
enum ChildMessage<T> {
    /// The work has read this share of its current file.
    Progress(f64),
    Done(T),
    Failed(ChildFailure),
}

/// An error of the work, as it reaches the service.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{cause}")]
pub struct ChildFailure {
    cause: String,
    pub kind: ErrorCause,
}

/// Splitting a crawl is not advised, because each part would be audited and remembered as if it were the whole site.
const WHAT_TO_DO: &str = "If you sent several files, send each on its own. Otherwise run `linktally count` on your own \
    computer, where there is no such limit, or ask whoever runs this service to raise it.";

/// Every child process is started with the same settings, which are held here.
pub struct Children {
    /// The settings hold secrets, so they go through a pipe and never into arguments or the environment.
    pub settings: SecretString,
}

/// A child process is ended when it passes one of these limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ChildLimits {
    pub memory_bytes: u64,
    pub time: Duration,
}

/// The limit at which a child was ended.
#[derive(Debug)]
pub enum Overrun {
    Memory(u64),
    Time(Duration),
}

/// The share of its current file that a child has read. It is `None` until a child is started.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Option<f64>>>);

pub struct Finished<T> {
    pub result: T,
    /// The result may name files in this folder, which is deleted when it is dropped.
    pub scratch: TempDir,
}

impl Progress {
    pub fn share(&self) -> Option<f64> {
        *lock(&self.0)
    }
}

impl From<Overrun> for Problem {
    fn from(overrun: Overrun) -> Self {
        let limit = match overrun {
            Overrun::Memory(bytes) => format!("{} of memory", size(bytes)),
            Overrun::Time(time) => counted(time.as_secs(), "second"),
        };
        Self::too_large(say!("This was stopped, because it needs more than the limit of {}. {}", limit, WHAT_TO_DO))
    }
}

impl Children {
    /// Dropping this future ends the child.
    pub async fn run<T: DeserializeOwned + Send + 'static>(
        &self,
        (kind, details): (WorkKind, &impl Serialize),
        limits: ChildLimits,
        scratch_space: &Path,
        progress: &Progress,
    ) -> anyhow::Result<Result<Finished<T>, Overrun>> {
        let scratch = TempDir::new_in(scratch_space)?;
        let assignment = Assignment {
            settings: self.settings.expose_secret().to_owned(),
            scratch: scratch.path().to_owned(),
            memory_bytes: limits.memory_bytes,
            kind,
            details: serde_json::to_value(details)?,
        };
        let started = Command::new(own_program()?).arg(COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = EndedOnDrop(started.context("cannot start a child process")?);
        let (input, output) = child.0.stdin.take().zip(child.0.stdout.take()).context("the child has no pipes")?;
        let progress = progress.clone();
        let followed = tokio::task::spawn_blocking(move || follow(input, output, &assignment, &progress));
        let Ok(followed) = tokio::time::timeout(limits.time, followed).await else {
            return Ok(Err(Overrun::Time(limits.time)));
        };
        if let Some(result) = followed?? {
            return Ok(Ok(Finished { result, scratch }));
        }
        let status = child.0.wait()?;
        if status.code() != Some(OUT_OF_MEMORY) {
            bail!("the child process crashed ({status})");
        }
        Ok(Err(Overrun::Memory(limits.memory_bytes)))
    }
}

/// The child must be gone before its folder is deleted, and before another takes its place in the pool.
struct EndedOnDrop(Child);

impl Drop for EndedOnDrop {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// On Linux, this path still names the running program after an upgrade has replaced its file.
fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// Returns `None` if the child has ended without a result.
fn follow<T: DeserializeOwned>(
    mut input: ChildStdin,
    output: ChildStdout,
    assignment: &Assignment,
    progress: &Progress,
) -> anyhow::Result<Option<T>> {
    *lock(&progress.0) = Some(0.0);
    // If the child has ended already, its exit status says why.
    input.write_all(format!("{}\n", serde_json::to_string(assignment)?).as_bytes()).ok();
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    // A child that is ended as it writes leaves half a line.
    while output.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        // The parser's own message may quote the input.
        match serde_json::from_slice(&line).ok().context("cannot read the child's answer")? {
            ChildMessage::Progress(share) => *lock(&progress.0) = Some(share),
            ChildMessage::Done(result) => return Ok(Some(result)),
            ChildMessage::Failed(failure) => return Err(failure.into()),
        }
        line.clear();
    }
    Ok(None)
}

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

/// Reads the assignment, and starts to hold this process to its limit of memory.
pub fn read_assignment() -> anyhow::Result<Assignment> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let assignment: Assignment = serde_json::from_str(&line)?;
    // However the service ends, the system then closes this pipe.
    thread::Builder::new().spawn(|| {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        exit_at_once(1);
    })?;
    limit_to(assignment.memory_bytes);
    Ok(assignment)
}

/// Does the work and hands over its result. Nothing is dropped first, since the result may name temporary files.
pub fn work_and_exit<T: Serialize>(budget: Budget, work: impl FnOnce(&Budget) -> anyhow::Result<T>) -> ! {
    let budget = Arc::new(budget);
    let watched = Arc::clone(&budget);
    let reporter = thread::Builder::new().spawn(move || report_progress(&watched));
    let message = match reporter.map_err(anyhow::Error::from).and_then(|_| work(&budget)) {
        Ok(result) => ChildMessage::Done(result),
        Err(error) => {
            ChildMessage::Failed(ChildFailure { cause: format!("{error:#}"), kind: ErrorCause::from_chain(&error) })
        }
    };
    exit_at_once(send(&message).is_err().into())
}

fn report_progress(budget: &Budget) -> io::Result<()> {
    loop {
        thread::sleep(PROGRESS_EVERY);
        let (position, length) = budget.progress();
        send(&ChildMessage::<()>::Progress((position as f64 / length.max(1) as f64).min(1.0)))?;
    }
}

fn send<T: Serialize>(message: &ChildMessage<T>) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, message)?;
    out.write_all(b"\n")?;
    out.flush()
}
