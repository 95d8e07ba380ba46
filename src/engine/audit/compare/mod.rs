//! Works out what changed between two files, from their facts and the rules of the site.

pub mod alerts;
pub mod backlinks;
pub mod changes;
mod evidence;
pub mod issue_changes;
pub mod moves;
pub mod pair;
pub mod problems;
mod revisions;
