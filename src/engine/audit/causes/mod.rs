//! Gathers issues into causes: what one edit or one ticket ends.

pub mod bundles;
pub mod cause;
mod first;
mod rewrite;
mod sorter;
