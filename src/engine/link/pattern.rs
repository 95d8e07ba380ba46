//! A URL or a path in which `*` stands for anything.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

const STAR: char = '*';
const ESCAPED_STAR: &str = "\\*";

/// Only `*` is special, and `\*` is a star.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern {
    /// What stands between its stars. There is at least one. Options are often cloned, so the pieces are shared.
    pieces: Arc<[String]>,
}

impl Pattern {
    pub fn new(written: &str) -> Self {
        let mut pieces = vec![String::new()];
        let mut chars = written.chars().peekable();
        while let Some(c) = chars.next() {
            let literal = match c {
                // Several stars in a row mean no more than one.
                STAR if pieces.len() > 1 && pieces.last().is_some_and(String::is_empty) => continue,
                STAR => {
                    pieces.push(String::new());
                    continue;
                }
                '\\' => chars.next_if_eq(&STAR).unwrap_or(c),
                _ => c,
            };
            pieces.last_mut().into_iter().for_each(|piece| piece.push(literal));
        }
        Self { pieces: pieces.into() }
    }

    /// Matches this text and no other.
    pub fn exactly(text: &str) -> Self {
        Self { pieces: [text.to_owned()].into() }
    }

    /// Set for a bare host, which stands for every URL on that host and on its www twin.
    pub fn host(&self) -> Option<&str> {
        let [only] = self.pieces() else { return None };
        (!only.is_empty() && !only.contains(['/', ':'])).then_some(only)
    }

    /// The literal text before, between and after its stars.
    pub fn pieces(&self) -> &[String] {
        &self.pieces
    }

    /// Whether it matches the whole text.
    pub fn matches(&self, text: &str) -> bool {
        let [first, middle @ .., last] = self.pieces() else { return self.pieces[0] == text };
        let rest = text.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
        rest.is_some_and(|rest| {
            middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece.as_str())?.1)).is_some()
        })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, piece) in self.pieces.iter().enumerate() {
            if place > 0 {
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
        }
    }
}
