//! Finds the few patterns among thousands that can match a text, in one pass over the text.

use aho_corasick::AhoCorasick;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// Each pattern is filed under one piece of text that all of its matches hold: the piece that the fewest others share.
#[derive(Debug, Default)]
pub struct Sieve {
    pieces: Option<AhoCorasick>,
    /// For each of `pieces`, the numbers of the patterns that are filed under it.
    filed: Vec<Vec<usize>>,
    /// These patterns are only wildcards, so they can match any text.
    unfiled: Vec<usize>,
}

impl Sieve {
    /// Takes each pattern's number, with the literal text between its wildcards.
    pub fn new(patterns: &[(usize, &[String])]) -> Self {
        let mut uses: IndexMap<&str, usize, RandomState> = IndexMap::default();
        for piece in patterns.iter().flat_map(|(_, pieces)| *pieces) {
            *uses.entry(piece).or_default() += 1;
        }
        let mut filed: IndexMap<&str, Vec<usize>, RandomState> = IndexMap::default();
        let mut unfiled = Vec::new();
        for (number, pieces) in patterns {
            let pieces = pieces.iter().map(String::as_str).filter(|piece| !piece.is_empty());
            match pieces.min_by_key(|piece| (uses[piece], usize::MAX - piece.len())) {
                Some(rarest) => filed.entry(rarest).or_default().push(*number),
                None => unfiled.push(*number),
            }
        }
        // The library refuses only gigabytes of patterns. Trying each of them then is slow, but still right.
        let pieces = AhoCorasick::new(filed.keys()).ok();
        if pieces.is_none() {
            unfiled.extend(filed.values().flatten());
        }
        Self { pieces, filed: filed.into_values().collect(), unfiled }
    }

    /// Returns the numbers of all patterns that match the text, and of some that do not, in ascending order.
    pub fn candidates(&self, text: &str) -> Vec<usize> {
        let found = self.pieces.iter().flat_map(|pieces| pieces.find_overlapping_iter(text));
        let mut found: Vec<usize> = found.map(|piece| piece.pattern().as_usize()).collect();
        found.sort_unstable();
        found.dedup();
        let mut numbers: Vec<usize> =
            found.into_iter().flat_map(|piece| &self.filed[piece]).chain(&self.unfiled).copied().collect();
        numbers.sort_unstable();
        numbers
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::link::Pattern;

    fn sieve_of(patterns: &[Pattern]) -> Sieve {
        let pieces: Vec<Vec<String>> = patterns.iter().cloned().map(Vec::from).collect();
        Sieve::new(&pieces.iter().map(Vec::as_slice).enumerate().collect::<Vec<_>>())
    }

    #[test]
    fn patterns_that_share_their_longest_piece_are_told_apart() {
        let patterns: Vec<Pattern> = (0..100).map(|n| Pattern::new(&format!("/blog/archive/*/{n}/*"))).collect();
        assert_eq!(sieve_of(&patterns).candidates("/blog/archive/a/57/b"), [57]);
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn no_matching_pattern_is_missed(written in prop::collection::vec("[abé/*]{0,5}", 0..8), text in "[abé/]{0,6}") {
            let patterns: Vec<Pattern> = written.iter().map(|written| Pattern::new(written)).collect();
            let matching = |numbers: Vec<usize>| numbers.into_iter().filter(|n| patterns[*n].matches(&text)).collect::<Vec<_>>();
            prop_assert_eq!(matching(sieve_of(&patterns).candidates(&text)), matching((0..patterns.len()).collect()));
        }
    }
}
