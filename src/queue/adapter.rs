//! What the queue asks of a front end.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use linktally_engine::budget::Budget;
use linktally_engine::report::Brand;
use linktally_engine::words::Problem;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::runtime::Handle;

use super::setback::Setback;
use super::tasks::TaskAccess;
use super::{Channel, ReplyKind};
use crate::history::rhythm::Crawl;
use crate::history::{Changes, History, OwnerHistory};
use crate::reply::Reply;
use crate::store::{DAY, Payload, Store, now};

/// A request that waits for a confirming reply is kept this long after it was answered.
pub(super) const TIME_TO_CONFIRM: i64 = DAY;

/// The parts of the service that every job uses. A child process has these, and no queue.
#[derive(Clone)]
pub struct JobContext {
    pub store: Arc<Store>,
    pub history: History,
    pub public_url: Option<Arc<str>>,
    pub brand: Brand,
    /// A published report is kept for this long.
    pub keep_results: Duration,
}

/// A stored request, as the worker hands it to its front end.
#[derive(Clone)]
pub struct Job {
    pub id: i64,
    pub payload: Payload,
    /// The request was large, or had files to fetch, when it arrived.
    pub is_heavy: bool,
    pub recipient: String,
    /// This counts the failed tries to fetch the request's files.
    pub setbacks: u32,
    /// These two count the error replies and the answers to small talk that the recipient got in the last day.
    pub notices_today: u32,
    pub small_talk_today: u32,
    pub received_at: i64,
    pub context: JobContext,
}

impl Job {
    /// Returns an owner's history, for the length of this request.
    pub fn history_of(&self, owner: &str) -> OwnerHistory {
        OwnerHistory::new(&self.context.history, owner, self.received_at)
    }

    /// Returns the same sender's earlier counted requests that are still kept, the latest first. It blocks.
    pub fn earlier_counts(&self, channel: Channel) -> sqlx::Result<Vec<Payload>> {
        const MOST: u32 = 50;
        Handle::current().block_on(async {
            let mut database = self.context.store.connection().await?;
            let names = sqlx::query_scalar(
                "SELECT folder FROM requests
                 WHERE channel = ?1 AND reply = 'counts' AND folder IS NOT NULL AND NOT is_forgotten
                   AND (sender, recipient) = (SELECT sender, recipient FROM requests WHERE id = ?2) AND id < ?2
                 ORDER BY id DESC LIMIT ?3",
            );
            let names: Vec<String> = names.bind(channel).bind(self.id).bind(MOST).fetch_all(&mut *database).await?;
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            self.context.store.payloads_named(&mut database, &names).await
        })
    }

    /// Returns the same sender's request that waits for a confirmation code which `text` holds. It blocks.
    pub fn confirmed_by(&self, text: &str) -> sqlx::Result<Option<Self>> {
        Handle::current().block_on(async {
            let mut database = self.context.store.connection().await?;
            let held = sqlx::query_as(
                "SELECT id, folder, received_at FROM requests
                 WHERE (channel, sender) = (SELECT channel, sender FROM requests WHERE id = ?)
                   AND folder IS NOT NULL AND instr(?, confirmation_code) AND ifnull(finished_at > ?, TRUE)
                 ORDER BY id DESC LIMIT 1",
            );
            let held = held.bind(self.id).bind(text).bind(now() - TIME_TO_CONFIRM);
            let Some((id, folder, received_at)) = held.fetch_optional(&mut *database).await? else { return Ok(None) };
            let payload = self.context.store.payload(&mut database, folder).await?;
            Ok(Some(Self { id, payload, received_at, ..self.clone() }))
        })
    }
}

/// A reply that is ready to be committed.
#[derive(Default, Serialize, Deserialize)]
pub struct Composed {
    pub kind: ReplyKind,
    pub is_small_talk: bool,
    /// These name files of the job's payload, in the order of sending.
    pub parts: Vec<String>,
    /// These are replies to anyone other than the job's recipient.
    pub handovers: Vec<Handover>,
    pub history: Vec<Changes>,
    pub route_crawls: Vec<Crawl>,
    /// The reply links to these reports.
    pub published: Vec<(TaskAccess, Payload)>,
    /// This says what part of the request reached nobody. The operator then sees the request as failed.
    pub failure: Option<String>,
    /// This is set if the request is to be run again once a reply brings the code back.
    pub confirmation_code: Option<String>,
    /// This is the id of the earlier request that this one has confirmed.
    pub confirmed: Option<i64>,
    /// The child process wrote the files that history is to keep into this folder, so it must last until the commit.
    #[serde(skip)]
    pub _scratch: Option<TempDir>,
}

/// A reply that is stored as a request of its own, so that its recipient holds up no other.
#[derive(Serialize, Deserialize)]
pub struct Handover {
    pub channel: Channel,
    pub recipient: String,
    /// A handover with the same key is sent only once, however often the job is retried.
    pub key: String,
    pub payload: Payload,
    pub parts: Vec<String>,
}

/// Writes a reply for a chat that asked nothing, and returns the names of its parts.
pub type WriteToChat = fn(&Reply, i64, &Payload) -> io::Result<Vec<String>>;

/// Turns a front end's stored request into the parts of its reply.
pub trait Compose: Send + Sync + 'static {
    /// This many light requests of one sender may share their commits. It must be 1 if a reply can depend on the one
    /// before.
    const IN_A_GROUP: u32 = 1;

    /// Downloads what a heavy request only points to. A failure here uses up no attempt.
    fn fetch(&self, _job: &Job) -> impl Future<Output = Result<(), Setback>> + Send {
        async { Ok(()) }
    }

    /// Shows the sender that work goes on. The worker calls it every few seconds.
    fn show_activity(&self, _job: &Job) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// Returns whether the request is too short to take much memory or time. Any other is composed in a child process.
    fn is_short(&self, job: &Job) -> bool;

    /// Composes the reply to a short request, on a blocking thread. It only reads the store. An error uses up an
    /// attempt, unless the machine is at fault.
    fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed>;

    /// May replace a composed reply. It runs in the service's own process, so it can use state that a child lacks.
    fn review(&self, _job: &Job, composed: Composed) -> anyhow::Result<Composed> {
        Ok(composed)
    }

    /// Writes the reply to a request whose work was ended.
    fn refuse(&self, job: &Job, problem: Problem) -> anyhow::Result<Composed> {
        self.write_parts(job, &Reply::notice([problem.message]))
    }

    /// Writes a reply into the job's payload. It must work even where the request cannot be read.
    fn write_parts(&self, job: &Job, reply: &Reply) -> anyhow::Result<Composed>;

    /// The worker calls this once the reply is committed.
    fn completed(&self, _job: &Job) {}
}

pub trait Deliver: Send + Sync + 'static {
    const CHANNEL: Channel;

    /// Returns how many replies one recipient may get in an hour. Further replies wait.
    fn replies_per_hour(&self) -> Option<u32> {
        None
    }

    /// Waits until a part may be sent. What it returns is held during the send, and shutdown may cancel the wait.
    fn turn(&self, recipient: &str) -> impl Future<Output = impl Send> + Send;

    /// Sends one part. It is never cancelled, since that would repeat it.
    fn deliver(&self, payload: &Payload, part: &str) -> impl Future<Output = Result<(), Setback>> + Send;
}
