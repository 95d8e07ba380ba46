//! The typed request: a domain line, option lines, then one link a line.
//!
//! The grammar has two layers: [`line`] says what a line is when taken alone, and [`grammar`] gives it its role among
//! the others. A first pass, the survey, puts the site and the options into a [`Head`], wherever they stand. A
//! [`ListReader`] then counts or skips every other line. For a long list, the survey may read only the start.

mod grammar;
mod head;
mod labels;
pub mod line;
mod list;
mod reader;
pub mod words;

pub use head::{Command, DomainLine, Head, Naming};
pub use labels::{is_autolink, labelled_link};
pub use line::{clean, trimmed};
pub use list::{LineCounts, List, SetAside, SurveyExtent, are_mostly_links};
pub use reader::ListReader;
