//! Looks at 64 bytes at once, and gives one bit for each.

use memchr::memchr_iter;
use wide::u8x16;

pub const BLOCK_BYTES: usize = 64;
const LANES: usize = 16;

/// A bit for each byte that equals `wanted`, with the first byte's lowest.
#[inline(always)]
pub fn places_of(wanted: u8, block: &[u8; BLOCK_BYTES]) -> u64 {
    let (quarters, _) = block.as_chunks::<LANES>();
    let mut places = 0;
    for (quarter, bytes) in quarters.iter().enumerate() {
        let found = u8x16::from_array(*bytes).simd_eq(u8x16::splat(wanted));
        places |= u64::from(found.to_bitmask()) << (quarter * LANES);
    }
    places
}

/// Sets each bit that has an odd number of set bits at or below it. For quotes, those are the bytes inside them.
#[inline(always)]
pub fn between_pairs(mut places: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        places ^= places << shift;
    }
    places
}

/// Each LF, and each CR that no LF follows.
pub fn count_line_ends(bytes: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n')).count();
    (memchr_iter(b'\n', bytes).count() + lone_returns) as u64
}
