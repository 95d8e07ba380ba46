//! The service's side: it starts a child, follows it, and ends it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, bail};
use linktally_engine::say;
use linktally_engine::words::{Problem, size};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::allocator::OUT_OF_MEMORY;
use super::{Assignment, COMMAND, Kind, Message};
use crate::sync::lock;

const WHAT_TO_DO: &str = "Send it in smaller parts, or run `linktally count` on it, which has no such limit.";

/// What every child is started with.
pub struct Children {
    /// They hold secrets, so they go through a pipe and never into arguments or the environment.
    pub settings: SecretString,
}

/// What one child may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Allowance {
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
            Overrun::Time(time) => format!("{} seconds", time.as_secs()),
        };
        Self::too_large(say!(
            "Nothing was counted, because this needs more than the limit of {}. {}",
            limit,
            WHAT_TO_DO
        ))
    }
}

impl Children {
    /// Dropping this future ends the child.
    pub async fn run<T: DeserializeOwned + Send + 'static>(
        &self,
        (kind, details): (Kind, &impl Serialize),
        allowance: Allowance,
        scratch_space: &Path,
        progress: &Progress,
    ) -> anyhow::Result<Result<Finished<T>, Overrun>> {
        let scratch = TempDir::new_in(scratch_space)?;
        let assignment = Assignment {
            settings: self.settings.expose_secret().to_owned(),
            scratch: scratch.path().to_owned(),
            memory_bytes: allowance.memory_bytes,
            kind,
            details: serde_json::to_value(details)?,
        };
        let started = Command::new(own_program()?).arg(COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = EndedOnDrop(started.context("cannot start a child process")?);
        let (input, output) = child.0.stdin.take().zip(child.0.stdout.take()).context("the child has no pipes")?;
        let progress = progress.clone();
        let followed = tokio::task::spawn_blocking(move || follow(input, output, &assignment, &progress));
        let Ok(followed) = tokio::time::timeout(allowance.time, followed).await else {
            return Ok(Err(Overrun::Time(allowance.time)));
        };
        if let Some(result) = followed?? {
            return Ok(Ok(Finished { result, scratch }));
        }
        let status = child.0.wait()?;
        if status.code() != Some(OUT_OF_MEMORY) {
            bail!("the child process crashed ({status})");
        }
        Ok(Err(Overrun::Memory(allowance.memory_bytes)))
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
            Message::Progress(share) => *lock(&progress.0) = Some(share),
            Message::Done(result) => return Ok(Some(result)),
            Message::Failed(failure) => return Err(failure.into()),
        }
        line.clear();
    }
    Ok(None)
}
