//! Shares the connections out among the keys, so that none can lock the others out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::sync::lock;

/// The limit is low because each connection may also hold a file open, and the bots need descriptors of their own.
pub const MOST_CONNECTIONS: usize = 384;
/// A key must leave one slot free for every so many that it holds.
const HELD_FOR_EACH_FREE: usize = 4;

/// Counts each key's connections, so that no key can lock the others out.
#[derive(Default, Clone)]
pub struct KeySlots(Arc<Mutex<HashMap<String, usize>>>);

/// A key's claim on one connection. A connection with a slot is never closed to make room.
pub struct KeySlot {
    slots: KeySlots,
    key_name: String,
}

impl KeySlots {
    pub fn take(&self, key_name: &str) -> Option<KeySlot> {
        let mut by_key = lock(&self.0);
        let free = MOST_CONNECTIONS.saturating_sub(by_key.values().sum());
        let held = by_key.entry(key_name.to_owned()).or_default();
        if *held >= HELD_FOR_EACH_FREE * free {
            return None;
        }
        *held += 1;
        Some(KeySlot { slots: self.clone(), key_name: key_name.to_owned() })
    }
}

impl Drop for KeySlot {
    fn drop(&mut self) {
        lock(&self.slots.0).entry(std::mem::take(&mut self.key_name)).and_modify(|held| *held -= 1);
    }
}
