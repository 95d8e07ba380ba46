//! Judges each link of a document, and works out its totals, issues and structure.
//! `README.md` beside this file is the manual of findings.

mod anchors;
mod backlinks;
mod batch;
mod compare;
mod finding;
mod finish;
mod graph;
mod hosts;
mod ids;
mod issues;
mod job;
mod judge;
mod key_set;
mod outbound;
mod page_findings;
mod pages;
mod pipeline;
mod progress;
mod recorder;
mod references;
mod result;
mod site_vote;
mod snapshot;
mod staging;
mod structure;
mod tally;
mod totals;
mod urls;

pub use backlinks::{Backlinks, Ranked};
pub use compare::{Change, ChangedLink, ChangedLinks, Comparison};
pub use finding::{Finding, Severity, Subject};
pub use issues::Issue;
pub use job::{Job, own_site};
pub use progress::{IssueProgress, Progress, Steps};
pub use recorder::{CountedLink, Recorder, Wanted};
pub use references::Fix;
pub use result::{Audit, Skipped};
pub use snapshot::Snapshot;
pub use structure::{Depth, PagePlace};
