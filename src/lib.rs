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
//! | `queue` | Requests until they are answered: the inbox, the worker, the outbox and delivery. |
//! | `history` | Each site's earlier reports, `history` and `forget`. |
//! | `store` | The data folder, the database and its migrations, and backups. |
//! | `front_ends`, `sync` | HTTP clients and lists in settings; state that tasks share. |
//! | `reply` | What only bots send: cards, attachments, the chart and mail HTML. |
//! | `answer` | A request in, reports out: the one door for every front end. |
//! | `report` | Summary, CSV, JSON, xlsx and the HTML report. |
//! | `audit` | Tallies by host and page, findings, comparison. |
//! | `read` | Bytes to raw links: typed text, tables, JSON, HTML, sitemaps, archives, mail. |
//! | `link` | Site, scope and verdict. |
//! | `scratch` | Lists and bytes in temporary files. |
//! | `budget`, `words`, `scan` | The budget; what a sender can be told; byte scans. |
//!
//! From `answer` down the code is synchronous. Links stream in batches through three threads: one
//! reads, one judges and tallies, and one writes to a temporary file. So no link's text stays in
//! memory, and a link costs some tens of bytes, as numbers. Only a mail, Markdown and a workbook's
//! strings are held whole.

#![warn(missing_docs)]

mod answer;
mod audit;
mod budget;
mod cli;
mod front_ends;
mod history;
mod link;
mod mail;
mod queue;
mod read;
mod reply;
mod report;
mod scan;
mod scratch;
mod service;
mod store;
mod sync;
mod telegram;
mod web;
mod words;

#[doc(hidden)]
pub use cli::main;
pub use link::{Classification, Counts, Form, Reason, Scope, Site, Verdict};
pub use words::Problem;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
