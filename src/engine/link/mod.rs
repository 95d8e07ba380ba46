//! The classifier: a site, a link, and the verdict a browser would lead to.

mod address;
mod counts;
pub mod host;
mod pattern;
mod readable;
mod resolve;
mod shortcut;
mod sieve;
mod site;
mod syntax;
mod url_forms;
mod verdict;

pub use address::{Base, Resolved};
pub use counts::{Counts, Ratio};
pub use pattern::Pattern;
pub use readable::{path_on, readable};
pub use sieve::Sieve;
pub use site::{Scope, Site};
pub use syntax::{has_web_scheme, scheme_of, without_fragment};
pub use url_forms::{UrlForms, url_pattern};
pub use verdict::{Classification, Direction, Form, Reason, Verdict};
