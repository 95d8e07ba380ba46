//! Byte scans for the hot path, where strings are too short for a call into `memchr` to pay.

use wide::u8x16;

const LANES: usize = 16;

/// Single bytes, and ranges from their first byte to their last.
pub struct ByteSet<const SINGLES: usize, const RANGES: usize> {
    singles: [u8; SINGLES],
    ranges: [(u8, u8); RANGES],
    /// For texts too short to fill the lanes.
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
        self.find(text.as_bytes()).is_some()
    }

    /// The first place of any of its bytes.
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
        let bytes = u8x16::from_array(*chunk);
        let mut found = u8x16::splat(0);
        for single in self.singles {
            found |= bytes.simd_eq(u8x16::splat(single));
        }
        for (first, last) in self.ranges {
            let above_first = bytes - u8x16::splat(first);
            found |= above_first.min(u8x16::splat(last - first)).simd_eq(above_first);
        }
        let lanes = found.to_bitmask();
        (lanes != 0).then_some(lanes.trailing_zeros() as usize)
    }
}

/// With AVX-512, glibc takes some 100 ns to compare an empty string that was never allocated.
#[inline]
pub fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && (a.is_empty() || a == b)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]
        #[test]
        fn a_scan_equals_the_plain_one(before in "[b-z ]{0,40}", after in "[a-zé€\0\u{1f}]{0,20}") {
            let bytes = (before + &after).into_bytes();
            let place = bytes.iter().position(|byte| matches!(byte, b'a' | 0..b' ' | 0xe0..));
            prop_assert_eq!(ByteSet::new(*b"a", [CONTROLS, (0xe0, 0xff)]).find(&bytes), place);
        }
    }
}
