//! Shares the connections out among the keys, so that none can lock the others out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::sync::lock;

/// Each may hold a file open too, and the bots need descriptors of their own.
pub const MOST_CONNECTIONS: usize = 384;
/// A key leaves one place free for every so many that it holds.
const HELD_FOR_EACH_FREE: usize = 4;

/// How many connections each key holds.
#[derive(Default, Clone)]
pub struct Places(Arc<Mutex<HashMap<String, usize>>>);

/// A connection that has one is never closed to make room.
pub struct Place {
    places: Places,
    key_name: String,
}

impl Places {
    pub fn take(&self, key_name: &str) -> Option<Place> {
        let mut by_key = lock(&self.0);
        let free = MOST_CONNECTIONS.saturating_sub(by_key.values().sum());
        let held = by_key.entry(key_name.to_owned()).or_default();
        if *held >= HELD_FOR_EACH_FREE * free {
            return None;
        }
        *held += 1;
        Some(Place { places: self.clone(), key_name: key_name.to_owned() })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.places.0).entry(std::mem::take(&mut self.key_name)).and_modify(|held| *held -= 1);
    }
}
