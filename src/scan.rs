//! Byte scans for the hot path, where strings are too short for a library call to pay.

/// Whether any byte passes a test without branches, which the compiler then runs on 16 at once.
#[inline(always)]
pub fn any_byte(text: &str, test: impl Fn(u8) -> bool) -> bool {
    let bytes = text.as_bytes();
    let mut marks = [0; 16];
    let mut mark = |chunk: &[u8; 16]| (0..16).for_each(|at| marks[at] |= u8::from(test(chunk[at])).wrapping_neg());
    if let Some(last) = bytes.last_chunk() {
        mark(last);
        for chunk in bytes.as_chunks().0 {
            mark(chunk);
        }
    } else if let (Some(first), Some(last)) = (bytes.first_chunk::<8>(), bytes.last_chunk::<8>()) {
        mark(&std::array::from_fn(|at| if at < 8 { first[at] } else { last[at - 8] }));
    } else {
        return bytes.iter().fold(false, |found, byte| found | test(*byte));
    }
    u128::from_ne_bytes(marks) != 0
}

/// The first place of a byte, looking at eight at once.
#[inline]
pub fn find_byte(bytes: &[u8], wanted: u8) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let zero_where_equal = u64::from_le_bytes(*word) ^ (ONES * u64::from(wanted));
        let marks = zero_where_equal.wrapping_sub(ONES) & !zero_where_equal & (ONES << 7);
        if marks != 0 {
            return Some(8 * index + marks.trailing_zeros() as usize / 8);
        }
    }
    rest.iter().position(|byte| *byte == wanted).map(|at| 8 * words.len() + at)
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
        fn scans_equal_the_plain_ones(text in "[a-zé\0\u{1}]{0,50}", wanted in prop::sample::select(vec![0, 1, b'a', 0xc3])) {
            let place = text.bytes().position(|byte| byte == wanted);
            prop_assert_eq!(find_byte(text.as_bytes(), wanted), place);
            prop_assert_eq!(any_byte(&text, |byte| byte == wanted), place.is_some());
        }
    }
}
