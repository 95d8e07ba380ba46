//! Work on several threads whose results are taken in order.

mod in_order;

pub use in_order::{Steps, in_order};
