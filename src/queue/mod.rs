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
mod metrics;
pub mod operator;
mod outbox;
mod pool;
mod replier;
mod setback;
pub mod tasks;
mod terms;
mod upkeep;
mod worker;

use std::sync::Arc;

pub use adapter::{Compose, Composed, Deliver, Handover, Job, JobContext, WriteToChat};
pub use admission::{Admission, NewTask};
pub use allocator::CountingAllocator;
pub use context::{Queue, QueueSettings};
pub use inbox::{Arrival, Earlier, Intake, accept, has_seen};
pub use metrics::{Liveness, Metrics};
pub use pool::HandedRequest;
pub use replier::{Kept, Replier, Topic};
pub use setback::{ErrorCause, Setback};
pub use tasks::Ticket;
pub use terms::{Channel, ReplyKind, State};
pub use upkeep::Upkeep;

use self::delivery::Delivery;
use self::worker::Worker;

/// Runs one front end until shutdown: it receives requests, works on them and sends their replies.
pub async fn run<A: Compose + Deliver>(queue: &Queue, adapter: &Arc<A>, receive: impl Future<Output = ()>) {
    tokio::join!(
        queue.shutdown.run_until_cancelled(receive),
        lanes::run(queue, Worker { queue: queue.clone(), adapter: Arc::clone(adapter) }),
        lanes::run(queue, Delivery { queue: queue.clone(), adapter: Arc::clone(adapter) }),
    );
}
