//! Gathers issues into causes. A cause is all the issues that one edit or one ticket would fix.

pub mod bundles;
pub mod cause;
pub mod places;
mod rewrite;
pub mod sorter;
