//! State that several tasks share.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, Weak};

pub use linktally_engine::lock;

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

/// A map that drops its stale values as it grows, so that it needs no timer.
pub struct PrunedMap<K, V>(HashMap<K, V>);

impl<K, V> Default for PrunedMap<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, V: Default> PrunedMap<K, V> {
    /// Returns the key's value, which may be stale.
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.0.get(key)
    }

    /// Returns the key's value, which may be stale, or else inserts the default.
    pub fn get_or_default(&mut self, key: K, is_stale: impl Fn(&V) -> bool) -> &mut V {
        // Pruning only a full map, and leaving it half empty, makes each call cost the same on average.
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, value| !is_stale(value));
            self.0.reserve(self.0.len());
        }
        self.0.entry(key).or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stale_values_do_not_pile_up_and_others_stay() {
        let mut map: PrunedMap<u32, bool> = PrunedMap::default();
        for key in 0..10_000 {
            *map.get_or_default(key, |is_stale| *is_stale) = key != 7;
        }
        assert!(map.0.len() < 100);
        assert_eq!(map.get(&7), Some(&false));
    }
}
