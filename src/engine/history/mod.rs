//! Remembers a site from one report to the next.
//!
//! An entry holds facts, and a site has settings: its rules, old hosts and sections. Every figure, comparison and alert
//! is worked out from those two, so none can disagree with them. This module only reads what is stored, through
//! [`HistoryReader`]. It returns [`Edit`]s, and the service or the app commits them.

mod additions;
mod entry;
mod figures;
mod kept;
mod ledger;
pub mod overview;
mod records;

pub(crate) use additions::{Addition, SEARCH_FIGURES_DAYS};
pub use entry::{Entry, Holds, Series, convert_older_entry, hash_of_facts};
pub use figures::Figures;
pub(crate) use kept::KeptFiles;
pub use ledger::{Ledger, Place, Trust};
pub use records::{Edit, HistoryReader, NewEntry, PackedClicks, PackedFacts, SiteEdit};
