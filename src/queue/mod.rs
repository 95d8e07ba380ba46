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
mod attempts;
pub mod child;
mod context;
mod counting;
mod delivery;
mod follow_ups;
mod history_edits;
mod inbox;
mod lanes;
mod metrics;
mod new_task;
pub mod operator;
mod outbox;
mod pool;
mod replier;
mod run;
mod setback;
pub mod tasks;
mod terms;
mod ticket;
mod upkeep;
mod worker;

pub use adapter::{Compose, Composed, Deliver, Handover, Job, JobContext, WriteToChat};
pub use context::{Queue, Rules};
pub use counting::HandedRequest;
pub use follow_ups::{About, Kept};
pub use inbox::{Arrival, Earlier, Intake, accept, has_seen};
pub use metrics::{Liveness, Metrics};
pub use new_task::{Admission, NewTask};
pub use replier::Replier;
pub use run::run;
pub use setback::Setback;
pub use terms::{Channel, ReplyKind, State};
pub use ticket::Ticket;
pub use upkeep::Upkeep;
