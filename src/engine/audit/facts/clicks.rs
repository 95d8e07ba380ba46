//! Search Console's clicks for each URL, as facts hold them.
//!
//! A table may be far larger than the crawl that it ranks, and a comparison may ask about any of its URLs. So all
//! crawls with the same table share it in memory, and it is packed apart from their facts, so that it is stored once.

use std::io::{self, Write};
use std::sync::OnceLock;

use xxhash_rust::xxh3::xxh3_128;

use super::look_up;
use crate::audit::tally::ids::Key;
use crate::scratch::{Blob, Buffer, Scratch};

#[derive(Debug)]
pub struct ClickTable {
    /// These are the clicks of each URL that has any, before folding, sorted by key.
    by_url: Vec<(Key, u64)>,
    pub total: u64,
    /// This hash of the packed table identifies it, and shows whether a stored copy is damaged.
    pub hash: u128,
    packed: OnceLock<Blob>,
}

impl ClickTable {
    pub fn new(by_url: Vec<(Key, u64)>) -> io::Result<Self> {
        Ok(Self::with_hash(xxh3_128(&encode(&by_url)?), by_url))
    }

    /// Returns `None` unless the bytes are those of the table with this hash.
    pub fn unpack(packed: &[u8], hash: u128) -> Option<Self> {
        if xxh3_128(packed) != hash {
            return None;
        }
        Some(Self::with_hash(hash, postcard::from_bytes(packed).ok()?))
    }

    fn with_hash(hash: u128, by_url: Vec<(Key, u64)>) -> Self {
        let total = by_url.iter().map(|(_, clicks)| clicks).sum();
        Self { by_url, total, hash, packed: OnceLock::new() }
    }

    /// Packs the table on the first call. It is mostly hashes, so compressing it would gain little.
    pub fn pack(&self, scratch: &Scratch) -> io::Result<Blob> {
        if let Some(packed) = self.packed.get() {
            return Ok(packed.clone());
        }
        let mut buffer = Buffer::new(scratch);
        buffer.write_all(&encode(&self.by_url)?)?;
        let packed = buffer.finish()?;
        Ok(self.packed.get_or_init(|| packed).clone())
    }

    /// Returns `None` for a URL with no clicks.
    pub fn get(&self, url: Key) -> Option<u64> {
        look_up(&self.by_url, url)
    }
}

fn encode(by_url: &[(Key, u64)]) -> io::Result<Vec<u8>> {
    postcard::to_stdvec(by_url).map_err(io::Error::other)
}
