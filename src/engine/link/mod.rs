//! The classifier: a site, a link, and the verdict a browser would lead to.

mod address;
pub mod host;
mod pattern;
mod shortcut;
mod site;
mod url_forms;
mod verdict;

pub use address::{Base, Resolved, has_web_scheme, scheme_of, without_fragment};
pub use pattern::{Pattern, Sieve};
pub use site::{Scope, Site};
pub use url_forms::{UrlForms, path_on, readable, url_pattern};
pub use verdict::{Classification, Counts, Direction, Form, Ratio, Reason, Verdict};
