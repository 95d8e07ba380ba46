//! What the queue asks of a front end.

use super::setback::Setback;
use super::terms::{Channel, ReplyKind};
use crate::limits::Budget;
use crate::report::Reply;
use crate::store::Payload;

/// A stored request, as its front end gets it back.
#[derive(Debug, Clone)]
pub struct Job {
    pub id: i64,
    pub payload: Payload,
    pub recipient: String,
    /// How often fetching its files has failed.
    pub setbacks: u32,
    /// Replies without a count that its recipient got in the last day.
    pub notices_today: u32,
}

/// A reply that is ready to be committed.
#[derive(Default)]
pub struct Composed {
    pub kind: ReplyKind,
    /// Files of the job's payload, in the order of sending.
    pub parts: Vec<String>,
}

/// Turns a front end's stored request into the parts of its reply.
pub trait Compose: Send + Sync + 'static {
    /// Downloads what a heavy request only points to. A failure here uses up no attempt.
    fn fetch(&self, _job: &Job) -> impl Future<Output = Result<(), Setback>> + Send {
        async { Ok(()) }
    }

    /// Called every few seconds during long work.
    fn show_activity(&self, _job: &Job) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// Runs on a blocking thread. An error uses up an attempt, unless it is the machine's.
    fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed>;

    /// Writes a reply into the job's payload. It must work even where the request cannot be read.
    fn write_parts(&self, job: &Job, reply: &Reply) -> anyhow::Result<Composed>;
}

pub trait Deliver: Send + Sync + 'static {
    const CHANNEL: Channel;

    /// Further replies to one recipient wait.
    fn replies_per_hour(&self) -> Option<u32> {
        None
    }

    /// Waits until a part may be sent. What it returns is held during the send, and shutdown may cancel the wait.
    fn turn(&self, recipient: &str) -> impl Future<Output = impl Send> + Send;

    /// Sends one part. It is never cancelled, since that would repeat it.
    fn deliver(&self, payload: &Payload, part: &str) -> impl Future<Output = Result<(), Setback>> + Send;
}
