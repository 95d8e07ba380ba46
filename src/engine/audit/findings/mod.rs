//! What is wrong: each finding, the references at which it is raised, and their issues.

pub mod anchors;
pub mod counts;
pub mod issues;
pub mod page_findings;
mod reach;
pub mod references;
pub mod rules;
pub mod staging;
pub mod table;
