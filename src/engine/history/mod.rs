//! What is remembered of a site from one report to the next. Storing it is up to the caller.

mod digest;
mod entry;
mod ledger;
pub mod overview;

pub use entry::{Entry, Packed, Series};
pub use ledger::{FIRST_UNSTORED_ID, Ledger};
