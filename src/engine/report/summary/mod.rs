//! Words the summary of a report or a comparison, as sections that each medium lays out in its own way.

mod cards;
mod changes;
mod headline;
mod issues;
mod matches;
mod names;
mod news;
mod notes;
mod opening;
mod rankings;
pub mod redirects;
mod ticket;

pub use cards::{in_reply, is_detailed, of_answer, of_comparison, of_report, overview};
pub use headline::{headline, headline_of_comparison, problem_findings};
pub use issues::{FileContext, card, fix_line, numbered_causes, short_name};
pub use matches::one_line_answer;
pub use names::heading_of;
pub use opening::{shares, shorten};
pub use ticket::{Ticket, ticket, tickets};

use crate::report::section::{Body, Section};
use crate::say;
use crate::words::{Sentence, clip, counted, grouped, printable};

/// A summary shows this many items of a longer list.
pub const SHOWN: usize = 5;
const NAME_CHARS: usize = 160;

/// Adds "(5 of 12)" to the title of a list that is cut short.
fn titled(title: &str, total: usize) -> String {
    if total > SHOWN { format!("{title} ({SHOWN} of {})", grouped(total as u64)) } else { title.to_owned() }
}

/// Returns a section with the first few rows. Each row is a figure and the name that it belongs to.
fn ranking<Name: AsRef<str>>(title: impl Into<String>, rows: impl IntoIterator<Item = (String, Name)>) -> Section {
    let rows = rows.into_iter().take(SHOWN).map(|(figure, name)| (figure, printable(&clip(name.as_ref(), NAME_CHARS))));
    Section::new(title, Body::Ranking(rows.collect()))
}

/// Returns "And 3 more problems.", or `None` if there are no more.
pub(crate) fn and_more(count: u64, noun: &str) -> Option<Sentence> {
    (count > 0).then(|| say!("And {}.", counted(count, &format!("more {noun}"))))
}

/// Returns a clause for each count above zero, such as "1 problem is new" and "2 were fixed".
///
/// Each count comes with its words in the singular and in the plural. Only the first clause has the noun.
fn counted_clauses(noun: &str, counts: &[(u64, &str, &str)]) -> Vec<Sentence> {
    let mut clauses = Vec::new();
    for (count, singular, plural) in counts.iter().copied().filter(|(count, ..)| *count > 0) {
        let subject = if clauses.is_empty() { counted(count, noun) } else { grouped(count) };
        clauses.push(say!("{} {}", subject, if count == 1 { singular } else { plural }));
    }
    clauses
}
