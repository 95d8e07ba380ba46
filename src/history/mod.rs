//! What the service remembers of each site: totals and issues, never an export.
//!
//! A request reads its owner's entries through a [`Memory`], which only collects what is to change. The queue
//! commits those [`Changes`] together with the reply, so a crash neither loses nor doubles an entry.

mod changes;
mod commands;
mod memory;
mod overview;
mod remember;
pub mod rhythm;
mod rows;
mod shared;
mod site_options;
mod teams;

pub use changes::Changes;
pub use memory::{Memory, Trust, Undo};
pub use shared::{History, Settings};
pub use teams::{Member, Teams};
