//! The classifier: a site, a link, and the verdict a browser would lead to.

mod address;
mod counts;
pub mod host;
mod pattern;
mod shortcut;
mod sieve;
mod site;
mod url_forms;
mod verdict;

pub use address::{Base, Resolved, has_web_scheme, scheme_of, without_fragment};
pub use counts::{Counts, Ratio};
pub use pattern::Pattern;
pub use sieve::Sieve;
pub use site::{Scope, Site};
pub use url_forms::{UrlForms, path_on, readable, url_pattern};
pub use verdict::{Classification, Direction, Form, Reason, Verdict};
