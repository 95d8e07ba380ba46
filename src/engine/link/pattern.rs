//! Matches URLs and paths against patterns in which `*` stands for anything, one at a time or thousands at once.

use std::fmt;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

const STAR: char = '*';
const ESCAPED_STAR: &str = "\\*";

/// A pattern in which only `*` is special, and `\*` is a star.
///
/// A pattern may have millions of stars and options are often cloned, so its parts are flat and shared.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Pattern {
    /// This is the pattern without its wildcards.
    text: Arc<str>,
    /// A wildcard stands at each of these offsets in `text`.
    wildcards: Arc<[usize]>,
}

impl Pattern {
    pub fn new(written: &str) -> Self {
        let (mut text, mut wildcards) = (String::new(), Vec::new());
        let mut chars = written.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                STAR => wildcards.push(text.len()),
                '\\' => text.push(chars.next_if_eq(&STAR).unwrap_or(c)),
                _ => text.push(c),
            }
        }
        // Several stars in a row mean no more than one.
        wildcards.dedup();
        Self { text: text.into(), wildcards: wildcards.into() }
    }

    /// Returns a pattern that matches this text and no other.
    pub fn exactly(text: &str) -> Self {
        Self { text: text.into(), wildcards: Arc::default() }
    }

    /// Returns the only text that the pattern matches, if it has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        self.wildcards.is_empty().then_some(&self.text)
    }

    /// Returns the pattern if it is a bare host, which stands for every URL on that host and on its www twin.
    pub fn host(&self) -> Option<&str> {
        self.literal().filter(|text| !text.is_empty() && !text.contains(['/', ':']))
    }

    /// Returns the literal text before, between and after the wildcards.
    pub fn pieces(&self) -> impl DoubleEndedIterator<Item = &str> {
        (0..self.wildcards.len() + 1).map(|number| {
            let start = number.checked_sub(1).map_or(0, |before| self.wildcards[before]);
            let end = self.wildcards.get(number).copied().unwrap_or(self.text.len());
            &self.text[start..end]
        })
    }

    /// Returns whether the pattern matches the whole text.
    pub fn matches(&self, text: &str) -> bool {
        let mut middle = self.pieces();
        let (Some(first), Some(last)) = (middle.next(), middle.next_back()) else { return *self.text == *text };
        let rest = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        rest.is_some_and(|rest| middle.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some())
    }
}

/// History stores a pattern as its pieces.
impl From<Pattern> for Vec<String> {
    fn from(pattern: Pattern) -> Self {
        pattern.pieces().map(String::from).collect()
    }
}

impl From<Vec<String>> for Pattern {
    fn from(pieces: Vec<String>) -> Self {
        let (mut text, mut wildcards) = (String::new(), Vec::new());
        for piece in pieces {
            text.push_str(&piece);
            wildcards.push(text.len());
        }
        wildcards.pop();
        Self { text: text.into(), wildcards: wildcards.into() }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, piece) in self.pieces().enumerate() {
            if number > 0 {
                write!(f, "{STAR}")?;
            }
            f.write_str(&piece.replace(STAR, ESCAPED_STAR))?;
        }
        Ok(())
    }
}

/// Finds the few patterns among thousands that can match a text, in one pass over the text.
///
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

    #[test]
    fn only_a_star_is_special_and_the_whole_text_must_match() {
        for (pattern, text, matches) in [
            ("/a", "/a", true),
            ("/a", "/a/", false),
            ("/a*", "/a", true),
            ("/*/b/*.html", "/a/x/b/c.html", true),
            ("/a*a", "/a", false),
            ("/a?b", "/axb", false),
            (r"/a\*", "/a*", true),
            (r"/a\*", "/ab", false),
        ] {
            assert_eq!(Pattern::new(pattern).matches(text), matches, "{pattern} {text}");
            assert_eq!(Pattern::new(pattern).to_string(), pattern);
            assert_eq!(Pattern::from(Vec::from(Pattern::new(pattern))), Pattern::new(pattern));
        }
    }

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
