//! What changed between two audits.

pub mod changes;
pub mod issue_changes;
pub mod snapshot;
