//! Stores what the service remembers of each site: its entries, its settings, and its latest files.
//!
//! A request reads its owner's history through a [`OwnerHistory`], which only gathers edits. The queue commits those
//! [`Changes`] together with the reply, so a crash neither loses nor doubles an entry. What the figures are, the
//! engine's `history` works out.

mod changes;
mod commands;
mod conversion;
mod expiry;
mod owner;
pub mod rhythm;
mod room;
mod rows;
mod teams;

pub use changes::Changes;
pub use conversion::convert_older_data;
pub use linktally_engine::history::Trust;
pub use owner::{History, HowToForget, OwnerHistory, Settings};
pub use teams::{Member, Team, Teams};
