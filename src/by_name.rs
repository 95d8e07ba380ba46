//! One shared value for each name, for as long as anyone holds it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use crate::mutex::lock;

pub struct ByName<T>(Mutex<HashMap<String, Weak<T>>>);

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
        if let Some(held) = values.get(name).and_then(Weak::upgrade) {
            return held;
        }
        // Only when the map would grow, or each new name would cost a walk through all.
        if values.len() == values.capacity() {
            values.retain(|_, value| value.strong_count() > 0);
        }
        let value = Arc::new(make());
        values.insert(name.to_owned(), Arc::downgrade(&value));
        value
    }
}
