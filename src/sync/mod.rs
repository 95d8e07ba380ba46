//! State that several tasks share.

mod by_name;
mod mutex;
mod pruned_map;

pub use by_name::ByName;
pub use mutex::lock;
pub use pruned_map::PrunedMap;
