//! The classifier: a site, a link, and the verdict a browser would lead to.

mod counts;
pub mod host;
mod resolve;
mod shortcut;
mod site;
mod verdict;

pub use counts::{Counts, Ratio};
pub use resolve::{Base, Resolved, has_web_scheme, scheme_of, without_fragment};
pub use site::{Scope, Site};
pub use verdict::{Classification, Direction, Form, Reason, Verdict};
