//! One shared value for each name, for as long as anyone holds it.

use std::sync::{Arc, Mutex, Weak};

use super::mutex::lock;
use super::pruned_map::PrunedMap;

/// Keeps one shared value for each name, for as long as anyone holds that value.
pub struct ByName<T>(Mutex<PrunedMap<String, Weak<T>>>);

impl<T> Default for ByName<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> ByName<T> {
    pub fn get(&self, name: &str) -> Option<Arc<T>> {
        lock(&self.0).get(name)?.upgrade()
    }

    pub fn get_or(&self, name: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let mut values = lock(&self.0);
        let shared = values.get_or_default(name.to_owned(), |value| value.strong_count() == 0);
        if let Some(held) = shared.upgrade() {
            return held;
        }
        let value = Arc::new(make());
        *shared = Arc::downgrade(&value);
        value
    }
}
