//! What changed between two audits.

pub mod changes;
mod evidence;
pub mod issue_changes;
mod revisions;
pub mod snapshot;
