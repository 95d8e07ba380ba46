//! Tells a site's internal links from its external ones, as a browser would, without fetching any.
//!
//! ```
//! use linktally::{Classification, Reason, Scope, Site};
//!
//! let site: Site = "example.com".parse()?;
//! let counts = site.count(["/about", "https://example.com/", "https://www.example.com/"])?;
//! assert_eq!((counts.internal, counts.external, counts.internal_ratio()), (2, 1, 0.666667));
//!
//! let verdict = site.with_scope(Scope::Www).classify("//www.example.com/a")?;
//! assert_eq!((verdict.classification, verdict.reason), (Classification::Internal, Reason::WwwTwin));
//! # Ok::<(), linktally::Problem>(())
//! ```
//!
//! # Architecture
//!
//! Only the classifier is public. The rest is the `linktally` program, whose imports run down this
//! list and never up. A test holds them to it.
//!
//! | Module | Job |
//! |---|---|
//! | `cli` | Arguments and commands. |
//! | `service` | Loading settings; wiring, supervision and shutdown; `/healthz` and `/metrics`. |
//! | `telegram`, `mail`, `web` | The front ends: receive, who may ask, send. None knows another. |
//! | `queue` | Requests until they are answered: the inbox, the worker and its child processes, the outbox and delivery. |
//! | `history` | Storing each site's earlier reports; teams; `history` and `forget`. |
//! | `store` | The data folder, the database and its migrations, and backups. |
//! | `front_ends`, `sync` | HTTP clients, and lists and mistakes in settings; state that tasks share. |
//! | `reply` | What only bots send: cards, attachments, the chart and mail HTML. |
//!
//! The count itself is the crate `linktally-engine`, in `src/engine`. It knows nothing of this program.
//! Its documentation says where a new option, format, section or finding goes. The crate `linktally-browser`, in
//! `src/browser`, runs it in a Web Worker.

#![warn(missing_docs)]

mod cli;
mod front_ends;
mod history;
mod mail;
mod queue;
mod reply;
mod service;
mod store;
mod sync;
mod telegram;
mod web;

#[doc(hidden)]
pub use cli::main;
pub use linktally_engine::link::{Classification, Counts, Form, Reason, Scope, Site, Verdict};
pub use linktally_engine::words::Problem;
#[doc(hidden)]
pub use queue::CountingAllocator;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
