//! What a reply says, in what order, and what it may fold away.

mod alerts;
mod cards;
mod changes;
mod issues;
mod matches;
mod notes;
mod opening;
mod overview;
mod rankings;
mod ticket;
mod words;

pub use alerts::in_words as alert_in_words;
pub use cards::{of_answer, of_comparison, of_report};
pub use issues::{card, fix_line};
pub use overview::{is_detailed, overview};
pub use ticket::{Ticket, tickets};
pub use words::{SHOWN, path_of};
