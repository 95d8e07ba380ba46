//! SIMD scans of bytes for the hot path, where texts are too short for a call into `memchr` to pay.

use memchr::memchr_iter;
use wide::u8x16;

const LANES: usize = 16;

/// A set of bytes to look for: single bytes, and ranges that include both of their ends.
pub struct ByteSet<const SINGLES: usize, const RANGES: usize> {
    singles: [u8; SINGLES],
    ranges: [(u8, u8); RANGES],
    /// This table serves texts that are too short to fill the lanes.
    has: [bool; 256],
}

pub const CONTROLS: (u8, u8) = (0, b' ' - 1);

impl<const SINGLES: usize, const RANGES: usize> ByteSet<SINGLES, RANGES> {
    pub const fn new(singles: [u8; SINGLES], ranges: [(u8, u8); RANGES]) -> Self {
        let mut has = [false; 256];
        let mut index = 0;
        while index < SINGLES {
            has[singles[index] as usize] = true;
            index += 1;
        }
        let mut index = 0;
        while index < RANGES {
            let (mut byte, last) = (ranges[index].0 as usize, ranges[index].1 as usize);
            while byte <= last {
                has[byte] = true;
                byte += 1;
            }
            index += 1;
        }
        Self { singles, ranges, has }
    }

    #[inline(always)]
    pub fn is_in(&self, text: &str) -> bool {
        let bytes = text.as_bytes();
        if let Some(last) = bytes.last_chunk() {
            let mut found = self.lanes(last);
            for chunk in bytes.as_chunks().0 {
                found |= self.lanes(chunk);
            }
            return found.to_bitmask() != 0;
        }
        bytes.iter().any(|byte| self.has[usize::from(*byte)])
    }

    /// Returns the index of the first byte that is in the set.
    #[inline(always)]
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        let Some(last) = bytes.last_chunk() else { return bytes.iter().position(|byte| self.has[usize::from(*byte)]) };
        let mut start = 0;
        for chunk in bytes.as_chunks().0 {
            if let Some(lane) = self.first_lane(chunk) {
                return Some(start + lane);
            }
            start += LANES;
        }
        self.first_lane(last).map(|lane| bytes.len() - LANES + lane)
    }

    #[inline(always)]
    fn first_lane(&self, chunk: &[u8; LANES]) -> Option<usize> {
        let lanes = self.lanes(chunk).to_bitmask();
        (lanes != 0).then_some(lanes.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn lanes(&self, chunk: &[u8; LANES]) -> u8x16 {
        let bytes = u8x16::from_array(*chunk);
        let mut found = u8x16::splat(0);
        for single in self.singles {
            found |= bytes.simd_eq(u8x16::splat(single));
        }
        for (first, last) in self.ranges {
            let above_first = bytes - u8x16::splat(first);
            found |= above_first.min(u8x16::splat(last - first)).simd_eq(above_first);
        }
        found
    }
}

pub const BLOCK_BYTES: usize = 64;

/// Returns a bit for each byte that equals `wanted`. The lowest bit stands for the first byte.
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

/// Counts each LF, and each CR that no LF follows.
pub fn count_line_ends(bytes: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n')).count();
    (memchr_iter(b'\n', bytes).count() + lone_returns) as u64
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]
        #[test]
        fn a_scan_equals_the_plain_one(before in "[b-z ]{0,40}", after in "[a-zé€\0\u{1f}]{0,20}") {
            let text = before + &after;
            let (bytes, set) = (text.as_bytes(), ByteSet::new(*b"a", [CONTROLS, (0xe0, 0xff)]));
            let place = bytes.iter().position(|byte| matches!(byte, b'a' | 0..b' ' | 0xe0..));
            prop_assert_eq!((set.find(bytes), set.is_in(&text)), (place, place.is_some()));
        }

        #[test]
        fn each_kind_of_line_end_counts_once(text in "[a\r\n]{0,8}\n{0,300}[a\r\n]{0,200}") {
            let line_ends = text.replace("\r\n", "\n").matches(['\r', '\n']).count();
            prop_assert_eq!(count_line_ends(text.as_bytes()), line_ends as u64);
        }
    }
}
