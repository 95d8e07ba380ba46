//! The inside of the `linktally` program: a request in, reports out. Its interface may change with any release.
//! Programs should use the classifier that the `linktally` crate exports.
//!
//! Imports run down this list and never up. A test holds them to it.
//!
//! | Module | Job |
//! |---|---|
//! | `answer` | A request in, reports out: the one door for every front end. |
//! | `history` | A site's entries, the figures that are worked out from them, and the edits that a request asks for. |
//! | `report` | The summary, and each output format. |
//! | `audit` | Tallies, findings, causes, structure and sections, comparison. |
//! | `read` | Bytes to raw links: typed text, tables, JSON, HTML, sitemaps, archives, mail. |
//! | `link` | Site, scope and verdict. |
//! | `budget` | Limits, what a request has used, and what the engine is handed of the machine. |
//! | `parallel` | Work on several threads, merged in order. |
//! | `scratch` | Lists and bytes, in temporary files or in what a browser holds. |
//! | `words` | Problems, notes and advice. |
//! | `scan` | Scans of bytes for the hot path. |
//!
//! The code is synchronous, and is handed the date, its scratch space, a folder's files and a number of threads.
//!
//! A CSV file or a list is cut into chunks at line ends. Each thread takes a chunk through reading, judging and
//! writing, and the chunks' tallies merge in their order, so the output does not depend on the cuts or the threads.
//! A chunk that starts inside a quoted cell is read again. No link's text stays in memory, and a link costs some tens
//! of bytes, as numbers. Only a mail, Markdown and a workbook's strings are held whole.
//!
//! # Where a change goes
//!
//! | A new | Is |
//! |---|---|
//! | Option | A field, its line in `with_fallback` and a row in `read/options/table.rs`. See below. |
//! | Output format | A row in `read/format.rs`, its writer in `report/`, and an arm in `report/mod.rs`. |
//! | Section of a reply | A row in `report/summary/cards.rs`, and the function that words it. Every medium shows it. |
//! | Finding | An entry in `audit/findings/table.rs`. One about pages is raised in `page_findings.rs` beside it. |
//! | Change to a finding | Also the revision in `audit/facts/recording.rs`, and a line in `audit/compare/revisions.rs`. |
//! | Alert | A row in `audit/compare/alerts/mod.rs`, and the function that raises and words it. |
//! | Kind of export | A row in `read/table/profiles.rs`. |
//! | Static host | A `Host`, a branch and its settings file's name in `read/folder/routing/mod.rs`. See below. |
//!
//! An option's row gives it its typed line, flag, keys, help and form field, and says whether it is a list that stays
//! with a site. Only the code that acts on the option is left to write. A host whose rules have a new syntax takes a
//! file in `read/folder/routing/` that parses them.
//!
//! After adding a form field or a host's settings file, run `INSTA_UPDATE=always tests/run page_sources`. It writes
//! them into the page's `index.html` and `folders.js`. Another test fails until the manual names each flag and finding.

pub mod answer;
pub mod audit;
pub mod budget;
pub mod history;
pub mod link;
mod parallel;
pub mod read;
pub mod report;
mod scan;
pub mod scratch;
pub mod words;

pub use parallel::lock;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
