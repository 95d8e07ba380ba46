//! Looks at 64 bytes at once, and gives one bit for each.

use wide::u8x16;

pub const BLOCK_BYTES: usize = 64;
const LANES: usize = 16;

pub struct Block([u8x16; BLOCK_BYTES / LANES]);

impl Block {
    /// The first 64 bytes. Fewer are filled up with `padding`.
    #[inline(always)]
    pub fn of(bytes: &[u8], padding: u8) -> Self {
        let whole: [u8; BLOCK_BYTES] = bytes.first_chunk().copied().unwrap_or_else(|| padded(bytes, padding));
        let (quarters, _) = whole.as_chunks::<LANES>();
        Self(std::array::from_fn(|quarter| u8x16::from_array(quarters[quarter])))
    }

    /// A bit for each byte that is one of these, with the first byte's lowest.
    #[inline(always)]
    pub fn places_of<const WANTED: usize>(&self, wanted: [u8; WANTED]) -> u64 {
        let mut places = 0;
        for (quarter, bytes) in self.0.iter().enumerate() {
            let mut found = u8x16::splat(0);
            for byte in wanted {
                found |= bytes.simd_eq(u8x16::splat(byte));
            }
            places |= u64::from(found.to_bitmask()) << (quarter * LANES);
        }
        places
    }
}

#[cold]
fn padded(bytes: &[u8], padding: u8) -> [u8; BLOCK_BYTES] {
    let mut whole = [padding; BLOCK_BYTES];
    whole[..bytes.len()].copy_from_slice(bytes);
    whole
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
    // Summed as bytes, in runs too short to overflow one, so that the compiler uses vectors.
    const RUN: usize = 192;
    let Some((last, others)) = bytes.split_last() else { return 0 };
    let in_run = |(run, following): (&[u8], &[u8])| {
        let ends =
            run.iter().zip(following).map(|(byte, next)| (*byte == b'\n') | ((*byte == b'\r') & (*next != b'\n')));
        u64::from(ends.map(u8::from).sum::<u8>())
    };
    others.chunks(RUN).zip(bytes[1..].chunks(RUN)).map(in_run).sum::<u64>() + u64::from(matches!(last, b'\n' | b'\r'))
}
