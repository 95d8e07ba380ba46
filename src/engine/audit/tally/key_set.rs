//! A set of URLs' keys that is filled first and asked later.
//!
//! Most counts ask it of only a few keys, so each of its parts becomes a hash set when it is first asked.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::ids::Key;

const PARTS: usize = 256;

#[derive(Default)]
pub struct KeyList(Vec<Vec<Key>>);

impl KeyList {
    pub fn extend(&mut self, keys: impl Iterator<Item = Key>) {
        for key in keys {
            if self.0.is_empty() {
                self.0 = vec![Vec::new(); PARTS];
            }
            self.0[key.part_among(PARTS)].push(key);
        }
    }

    pub fn finish(self) -> KeySet {
        let made_later = |keys: Vec<Key>| -> Part { LazyLock::new(Box::new(move || keys.into_iter().collect())) };
        KeySet(self.0.into_iter().map(made_later).collect())
    }
}

type Part = LazyLock<HashSet<Key>, Box<dyn FnOnce() -> HashSet<Key> + Send>>;

#[derive(Debug, Default)]
pub struct KeySet(Vec<Part>);

impl KeySet {
    pub fn contains(&self, key: Key) -> bool {
        self.0.get(key.part_among(PARTS)).is_some_and(|keys| keys.contains(&key))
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
            let mut list = KeyList::default();
            list.extend(added.iter().map(key));
            let set = list.finish();
            prop_assert!((0..300).all(|number| set.contains(key(&number)) == added.contains(&number)));
        }
    }
}
