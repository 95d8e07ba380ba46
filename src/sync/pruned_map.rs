//! A map that drops its stale values as it grows, so that it needs no timer.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;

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
