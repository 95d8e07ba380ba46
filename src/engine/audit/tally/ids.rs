//! Stands in for URLs with hashes and numbers, so that memory does not grow with their text.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use serde::{Deserialize, Serialize};

const FIRST_SLOTS: usize = 16;
const KEY_SET_PARTS: usize = 256;

/// A 64-bit hash of a URL or a host. It is stored in history, so its function must never change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(#[serde(with = "postcard::fixint::le")] u64);

impl Key {
    #[inline]
    pub fn of(text: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
    }

    /// Returns a key for this key and a text together.
    pub fn with(self, text: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), self.0))
    }

    /// Returns a key for a set of keys, which must be sorted and distinct.
    pub fn of_set(keys: &[Self]) -> Self {
        let bytes: Vec<u8> = keys.iter().flat_map(|key| key.0.to_le_bytes()).collect();
        Self(xxhash_rust::xxh3::xxh3_64(&bytes))
    }

    /// Divides all keys into equal ranges, and returns the index of the range that this key is in.
    pub fn part_among(self, parts: usize) -> usize {
        ((u128::from(self.0) * parts as u128) >> u64::BITS) as usize
    }
}

/// Returns the items sorted and without duplicates. It takes less memory and time than a `BTreeSet`.
pub fn sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// Numbers keys from 0 in the order of their first appearance, at about 20 bytes each.
///
/// This is a hash table of our own, with linear probing. With a million distinct URLs nearly every lookup misses the
/// cache, and no library's table lets [`Self::fetch`] overlap those misses.
#[derive(Debug)]
pub struct Numbering {
    /// The number of slots is a power of two, and at most three quarters of them are used.
    slots: Vec<Slot>,
    keys: Vec<Key>,
    /// The hasher has a random seed, so that no input can be made to collide.
    hasher: RandomState,
}

#[derive(Debug, Clone, Copy, Default)]
struct Slot {
    /// The stored hash saves reading the key when the table grows, and on nearly every miss.
    hash: u32,
    /// This is 0 in a free slot.
    number_plus_one: u32,
}

impl Default for Numbering {
    fn default() -> Self {
        Self { slots: vec![Slot::default(); FIRST_SLOTS], keys: Vec::new(), hasher: RandomState::default() }
    }
}

impl Numbering {
    #[inline]
    fn hash_of(&self, key: Key) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    /// The top bits of the hash choose the slot, so that growing writes the new table from start to end.
    #[inline]
    fn first_place(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> u32::BITS) as usize
    }

    /// Returns the index of the first slot that is free or holds the wanted key.
    #[inline]
    fn place_of(&self, hash: u32, is_wanted: impl Fn(usize) -> bool) -> usize {
        let mut place = self.first_place(hash);
        while let Some(number) = self.slots[place].number_plus_one.checked_sub(1) {
            if self.slots[place].hash == hash && is_wanted(number as usize) {
                break;
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
        place
    }

    /// Brings the slots of keys that are about to be looked up into the cache.
    pub fn fetch(&self, keys: impl Iterator<Item = Key>) {
        std::hint::black_box(keys.fold(0, |all, key| all ^ self.slots[self.first_place(self.hash_of(key))].hash));
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<u32> {
        self.slots[self.place_of(self.hash_of(key), |number| self.keys[number] == key)].number_plus_one.checked_sub(1)
    }

    /// Returns the key's number, and whether the key is new.
    #[inline]
    pub fn insert(&mut self, key: Key) -> (u32, bool) {
        let hash = self.hash_of(key);
        let place = self.place_of(hash, |number| self.keys[number] == key);
        if let Some(number) = self.slots[place].number_plus_one.checked_sub(1) {
            return (number, false);
        }
        let number = self.keys.len() as u32;
        self.keys.push(key);
        self.slots[place] = Slot { hash, number_plus_one: number + 1 };
        if 4 * self.keys.len() > 3 * self.slots.len() {
            self.grow();
        }
        (number, true)
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.number_plus_one > 0) {
            let place = self.place_of(slot.hash, |_| false);
            self.slots[place] = slot;
        }
    }

    pub fn key(&self, number: u32) -> Key {
        self.keys[number as usize]
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }
}

/// Collects the keys of a [`KeySet`].
#[derive(Default)]
pub struct KeyList(Vec<Vec<Key>>);

impl KeyList {
    pub fn extend(&mut self, keys: impl Iterator<Item = Key>) {
        for key in keys {
            if self.0.is_empty() {
                self.0 = vec![Vec::new(); KEY_SET_PARTS];
            }
            self.0[key.part_among(KEY_SET_PARTS)].push(key);
        }
    }

    pub fn finish(self) -> KeySet {
        let made_later = |keys: Vec<Key>| -> Part { LazyLock::new(Box::new(move || keys.into_iter().collect())) };
        KeySet(self.0.into_iter().map(made_later).collect())
    }
}

type Part = LazyLock<HashSet<Key>, Box<dyn FnOnce() -> HashSet<Key> + Send>>;

/// A set of keys that is filled first and asked later.
///
/// Most counts ask about only a few keys, so each part becomes a hash set only when it is first asked.
#[derive(Debug, Default)]
pub struct KeySet(Vec<Part>);

impl KeySet {
    pub fn contains(&self, key: Key) -> bool {
        self.0.get(key.part_among(KEY_SET_PARTS)).is_some_and(|keys| keys.contains(&key))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]
        #[test]
        fn numbering_equals_an_index_set(keys in prop::collection::vec(0..300u64, 0..500)) {
            let (mut ours, mut theirs) = (Numbering::default(), indexmap::IndexSet::new());
            for key in keys {
                prop_assert_eq!(ours.get(Key(key)), theirs.get_index_of(&key).map(|number| number as u32));
                let (number, is_new) = theirs.insert_full(key);
                prop_assert_eq!(ours.insert(Key(key)), (number as u32, is_new));
            }
        }
    }

    #[test]
    fn keys_are_those_of_xxh3_for_good() {
        assert_eq!(Key::of("").0, 0x2d06_8005_38d3_94c2);
    }

    proptest! {
        #![proptest_config(crate::seeded(100))]
        #[test]
        fn holds_just_what_was_added(added in prop::collection::vec(0..300u32, 0..200)) {
            let key = |number: &u32| Key::of(&number.to_string());
            let mut list = KeyList::default();
            list.extend(added.iter().map(key));
            let set = list.finish();
            prop_assert!((0..300).all(|number| set.contains(key(&number)) == added.contains(&number)));
        }
    }
}
