//! What changed between two audits.

pub mod alerts;
pub mod changes;
mod crawls;
mod evidence;
pub mod issue_changes;
pub mod moves;
mod outline;
mod relocation;
mod revisions;
pub mod snapshot;
