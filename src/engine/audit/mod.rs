//! Judges each link of a document, and works out its totals, issues and structure.
//! `README.md` beside this file is the manual of findings.

mod accept;
mod causes;
mod companions;
mod compare;
mod facts;
mod findings;
mod finish;
mod hints;
mod job;
mod late_findings;
mod question;
mod redirects;
mod result;
mod structure;
mod tally;

pub(crate) use accept::{exact_rule, names_a_finding_or_alert};
pub use causes::bundles::CauseKind;
pub use causes::{Cause, PageWithLinks};
pub(crate) use compare::alerts::told as told_alerts;
pub use compare::alerts::{Alert, AlertKind};
pub use compare::backlinks::{BacklinkChanges, ChangedBacklink, ChangedHost};
pub use compare::changes::{Change, ChangedLink, ChangedLinks, Comparison};
pub use compare::issue_changes::{Background, IssueChange, IssueChanges, Steps};
pub use compare::moves::{Move, MovedBy, REDIRECTS_HEADING, write_redirects};
pub use compare::pair::PartialCrawl;
pub use compare::problems::{ProblemChange, ProblemCounts, ProblemState, Problems};
pub use facts::Facts;
pub(crate) use facts::older_formats::OlderEntryBytes;
pub(crate) use facts::view::View;
pub use findings::issues::Issue;
pub use findings::references::ReferenceText;
pub use findings::rules::Rules;
pub use findings::table::{Finding, Severity, Subject};
pub use job::{AuditJob, own_site};
pub use question::{Match, Question};
pub use redirects::{LikelyCheck, OldUrl, OldUrlVerdict, RedirectCheck, RedirectCounts};
pub use result::{Audit, Skipped};
pub use structure::sections::SectionFigures;
pub use structure::{CrawledPage, Depth};
pub use tally::backlinks::{Backlinks, LostLink, Ranked};
pub use tally::judge::Link;
pub use tally::pages::is_much_of;
pub use tally::whole::{Recorder, RecorderPart};
