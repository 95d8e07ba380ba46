//! What a reply says, in what order, and what it may fold away.

mod alerts;
mod backlink_changes;
mod cards;
mod changes;
mod headline;
mod issues;
mod matches;
mod names;
mod news;
mod notes;
mod opening;
mod overview;
mod rankings;
pub mod redirects;
mod ticket;
mod words;

pub use cards::{in_reply, of_answer, of_comparison, of_report};
pub use headline::{headline, headline_of_comparison, problem_findings};
pub use issues::{Setting, card, fix_line, numbered_causes, short_name};
pub use matches::one_line_answer;
pub use names::heading_of;
pub use opening::{shares, shorten};
pub use overview::{is_detailed, overview};
pub use ticket::{Ticket, ticket, tickets};
pub use words::SHOWN;
