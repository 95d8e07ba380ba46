//! What changed between two files. All of it is worked out from their facts and the site's rules.

pub mod alerts;
pub mod backlinks;
pub mod changes;
mod evidence;
pub mod issue_changes;
pub mod moves;
pub mod pair;
pub mod problems;
mod revisions;
