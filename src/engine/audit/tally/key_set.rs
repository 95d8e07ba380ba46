//! A set of URLs' keys that is filled first and asked later, at eight bytes a key.

use super::ids::Key;

/// A binary search over all of a million keys would miss the cache a dozen times.
const KEYS_IN_A_RUN: usize = 16;

#[derive(Debug, Default)]
pub struct KeySet {
    keys: Vec<Key>,
    /// Where each run of keys starts, and where the last one ends. Keys are hashes, so the runs are about even.
    runs: Vec<u32>,
}

impl KeySet {
    #[inline]
    pub fn add(&mut self, key: Key) {
        self.keys.push(key);
    }

    /// Until this is called, the set seems empty.
    pub fn finish(&mut self) {
        self.keys.sort_unstable();
        self.keys.dedup();
        let runs = self.keys.len() / KEYS_IN_A_RUN + 1;
        self.runs = vec![0; runs + 1];
        for (key, end) in self.keys.iter().zip(1..) {
            self.runs[key.part_among(runs) + 1] = end;
        }
        // An empty run ends where the one before it does.
        for run in 1..=runs {
            self.runs[run] = self.runs[run].max(self.runs[run - 1]);
        }
    }

    pub fn contains(&self, key: Key) -> bool {
        let Some(runs) = self.runs.len().checked_sub(1) else { return false };
        let run = key.part_among(runs);
        self.keys[self.runs[run] as usize..self.runs[run + 1] as usize].binary_search(&key).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(100))]
        #[test]
        fn holds_just_what_was_added(added in prop::collection::vec(0..300u32, 0..200)) {
            let key = |number: &u32| Key::of(&number.to_string());
            let mut set = KeySet::default();
            added.iter().for_each(|number| set.add(key(number)));
            set.finish();
            prop_assert!((0..300).all(|number| set.contains(key(&number)) == added.contains(&number)));
        }
    }
}
