//! Runs work in a child process of this binary, where its memory can be measured and it can be ended.
//!
//! The service writes one [`Assignment`] to the child's standard input, and keeps that open. The child writes one
//! [`Message`] on each line of its standard output. It only reads the store: the service commits what it returns.

mod allocator;
mod inside;
mod outside;

use std::path::PathBuf;

pub use allocator::CountingAllocator;
pub use inside::{read_assignment, work_and_exit};
pub use outside::{Allowance, Children, Finished, Overrun, Progress};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::setback::ErrorCause;
use super::terms::Channel;

/// The hidden command of this binary that does an assignment.
pub const COMMAND: &str = "work";

#[derive(Serialize, Deserialize)]
pub struct Assignment {
    /// The service's settings as it read them. Its files may have been edited since.
    pub settings: String,
    /// A folder for temporary files, which the service deletes however the child ends.
    pub scratch: PathBuf,
    pub memory_bytes: u64,
    pub kind: Kind,
    /// What the work is done on. Its form depends on the kind.
    pub details: Value,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Kind {
    /// The reply to a stored request.
    Reply(Channel),
    /// A file that a caller of the web front end waits for.
    WebFile,
}

#[derive(Serialize, Deserialize)]
enum Message<T> {
    /// The share of its current file that the work has read.
    Progress(f64),
    Done(T),
    Failed(Failure),
}

/// An error of the work, as it reaches the service.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{cause}")]
pub struct Failure {
    cause: String,
    pub kind: ErrorCause,
}
