//! What is remembered of a site from one report to the next. Storing it is up to the caller.

mod entry;
mod ledger;

pub use entry::{Entry, Series, unpack};
pub use ledger::{FIRST_UNSTORED_ID, Ledger};
