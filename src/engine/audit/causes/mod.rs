//! Gathers issues into causes: what one edit or one ticket ends.

pub mod bundles;
pub mod cause;
pub mod places;
mod rewrite;
pub mod sorter;
