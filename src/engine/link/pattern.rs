//! A URL or a path in which `*` stands for anything.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

const STAR: char = '*';
const ESCAPED_STAR: &str = "\\*";

/// Only `*` is special, and `\*` is a star.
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

#[cfg(test)]
mod tests {
    use super::Pattern;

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
}
