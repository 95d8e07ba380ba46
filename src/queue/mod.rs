//! The durable path: every accepted request is answered, at least once.
//!
//! 1. A front end stores a request ([`inbox`]) before it confirms it to Telegram or the mailbox.
//! 2. The [`worker`] counts the attempt, then computes the reply and commits its parts. Unless the request is short,
//!    a [`child`] process computes it.
//! 3. [`delivery`] sends the parts in order and records each. A crash between a send and its
//!    record repeats that one part: neither Telegram nor SMTP has an idempotency key.
//! 4. [`upkeep`] deletes payloads once they are no longer needed.

mod adapter;
pub mod admission;
mod allocator;
mod attempts;
pub mod child;
mod context;
mod delivery;
mod history_edits;
mod inbox;
mod lanes;
pub mod operator;
mod outbox;
mod pool;
mod replier;
mod setback;
pub mod tasks;
mod upkeep;
mod worker;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::delivery::Delivery;
use self::worker::Worker;
use crate::reply::Reply;

pub use adapter::{Compose, Composed, Deliver, Handover, Job, JobContext, WriteToChat};
pub use admission::{Admission, NewTask};
pub use allocator::CountingAllocator;
pub use context::{Queue, QueueSettings};
pub use inbox::{Arrival, Earlier, Intake, accept, has_seen};
pub use operator::{Liveness, Metrics};
pub use pool::HandedRequest;
pub use replier::{KeptFile, Replier, Topic};
pub use setback::{ErrorCause, Setback};
pub use tasks::TaskAccess;
pub use upkeep::Upkeep;

/// Runs one front end until shutdown: it receives requests, works on them and sends their replies.
pub async fn run<A: Compose + Deliver>(queue: &Queue, adapter: &Arc<A>, receive: impl Future<Output = ()>) {
    tokio::join!(
        queue.shutdown.run_until_cancelled(receive),
        lanes::run(queue, Worker { queue: queue.clone(), adapter: Arc::clone(adapter) }),
        lanes::run(queue, Delivery { queue: queue.clone(), adapter: Arc::clone(adapter) }),
    );
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, sqlx::Type, Serialize, Deserialize)]
#[sqlx(rename_all = "lowercase")]
pub enum Channel {
    #[default]
    Telegram,
    Mail,
    Web,
}

impl Channel {
    pub const ALL: [Self; 3] = [Self::Telegram, Self::Mail, Self::Web];

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Telegram => "telegram",
            Self::Mail => "mail",
            Self::Web => "web",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum State {
    Waiting,
    Working,
    Sending,
    Done,
    Failed,
}

impl State {
    pub const UNFINISHED: [Self; 4] = [Self::Waiting, Self::Working, Self::Sending, Self::Failed];

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Working => "working",
            Self::Sending => "sending",
            Self::Done => "done",
            Self::Failed => "failed",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, sqlx::Type, Serialize, Deserialize)]
#[sqlx(rename_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum ReplyKind {
    /// The reply has counts, or whatever a command asked for.
    Counts,
    /// The reply asks for the site.
    Question,
    Notice,
    /// The work failed three times.
    Apology,
    #[default]
    None,
}

impl ReplyKind {
    pub fn for_reply(reply: &Reply) -> Self {
        if reply.cards.is_empty() {
            Self::None
        } else if reply.needs_site {
            Self::Question
        } else if reply.has_counts || reply.is_to_a_command {
            Self::Counts
        } else {
            Self::Notice
        }
    }
}
