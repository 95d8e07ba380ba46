//! Work on several threads, whose results never depend on how many there are.

mod both;
mod in_order;

pub use both::{both, sort_by_key};
pub use in_order::{Steps, in_order};
