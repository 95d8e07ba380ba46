//! URLs as numbers, so that memory does not grow with their text.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

/// A 64-bit hash of a URL or a host. It is stored in history, so its function must never change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(#[serde(with = "postcard::fixint::le")] u64);

impl Key {
    #[inline]
    pub fn of(text: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
    }

    /// Stands for this key and another together.
    pub fn with(self, text: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), self.0))
    }
}

/// Numbers keys from 0 in the order of their first appearance, at about 20 bytes each.
#[derive(Debug, Default)]
pub struct Numbering {
    table: HashTable<Slot>,
    keys: Vec<Key>,
    hasher: RandomState,
}

/// It has enough of its key's hash for the table to grow without a look at each key, which would miss the cache.
#[derive(Debug, Clone, Copy)]
struct Slot {
    hash: u32,
    number: u32,
}

/// The table reads both ends of a hash.
fn doubled(hash: u32) -> u64 {
    u64::from(hash) << u32::BITS | u64::from(hash)
}

impl Numbering {
    #[inline]
    fn hash_of(&self, key: Key) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<u32> {
        let hash = self.hash_of(key);
        let is_it = |slot: &Slot| slot.hash == hash && self.keys[slot.number as usize] == key;
        self.table.find(doubled(hash), is_it).map(|slot| slot.number)
    }

    /// The key's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, key: Key) -> (u32, bool) {
        if let Some(number) = self.get(key) {
            return (number, false);
        }
        let slot = Slot { hash: self.hash_of(key), number: self.keys.len() as u32 };
        self.keys.push(key);
        self.table.insert_unique(doubled(slot.hash), slot, |slot| doubled(slot.hash));
        (slot.number, true)
    }

    pub fn key(&self, number: u32) -> Key {
        self.keys[number as usize]
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_those_of_xxh3_for_good() {
        assert_eq!(Key::of("").0, 0x2d06_8005_38d3_94c2);
    }
}
