//! The inside of the `linktally` program: a request in, reports out. Its interface may change with any release.
//! Programs should use the classifier that the `linktally` crate exports.
//!
//! Imports run down this list and never up. A test holds them to it.
//!
//! | Module | Job |
//! |---|---|
//! | `answer` | A request in, reports out: the one door for every front end. |
//! | `report` | Summary, CSV, JSON, xlsx and the HTML report. |
//! | `audit` | Tallies by host and page, findings, comparison. |
//! | `read` | Bytes to raw links: typed text, tables, JSON, HTML, sitemaps, archives, mail. |
//! | `link` | Site, scope and verdict. |
//! | `budget` | Limits, what a request has used, and what the engine is handed of the machine. |
//! | `parallel` | Work on several threads, merged in order. |
//! | `scratch` | Lists and bytes, in temporary files or in memory. |
//! | `words` | Problems, notes and advice. |
//! | `scan` | Scans of bytes for the hot path. |
//!
//! From `answer` down the code is synchronous. Links stream in batches through three threads: one
//! reads, one judges and tallies, and one writes to a temporary file. So no link's text stays in
//! memory, and a link costs some tens of bytes, as numbers. Only a mail, Markdown and a workbook's
//! strings are held whole.

pub mod answer;
pub mod audit;
pub mod budget;
pub mod link;
mod parallel;
pub mod read;
pub mod report;
mod scan;
pub mod scratch;
pub mod words;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
