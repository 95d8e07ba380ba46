//! The typed request: a domain line, option lines, then one link a line.
//!
//! The grammar has two layers: [`line`] says what a line is when taken alone, and [`grammar`] gives it its role among
//! the others. A first pass, the survey, puts the site and the options into a [`Head`], wherever they stand. A
//! [`ListReader`] then counts or skips every other line. For a long list, the survey may read only the start.

mod command;
mod decoration;
mod domain_line;
mod evidence;
mod grammar;
mod head;
mod labels;
pub mod line;
mod list;
mod paragraphs;
pub mod phrases;
mod reader;
pub mod words;

pub use command::Command;
pub use decoration::{clean, trimmed};
pub use domain_line::{DomainLine, Naming};
pub use evidence::{LineCounts, are_mostly_links};
pub use head::Head;
pub use labels::{is_autolink, labelled_link};
pub use list::{List, Look, SetAside};
pub use reader::ListReader;
