//! What a reply says about how its input was read.

use serde::{Serialize, Serializer};

use super::phrase::{clip, some_of};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub text: String,
    /// The count may not be the one that the sender meant, so no reply folds this note away.
    pub is_doubt: bool,
}

impl Note {
    pub fn routine(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_doubt: false }
    }

    pub fn doubt(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_doubt: true }
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

/// Counts things of one kind and remembers the first few, for a note.
#[derive(Debug, Default, Clone)]
pub struct Mentions {
    pub count: u64,
    first: Vec<String>,
}

impl Mentions {
    const KEPT: usize = 8;
    const KEPT_CHARS: usize = 60;

    pub fn add(&mut self, text: &str) {
        self.count += 1;
        if self.first.len() < Self::KEPT {
            self.first.push(clip(text, Self::KEPT_CHARS));
        }
    }

    /// "`what`: `a`, `b`.", unless nothing was added.
    pub fn sentence(&self, what: &str) -> Option<String> {
        (self.count > 0).then(|| format!("{what}: {}.", some_of(&self.first, self.count)))
    }

    pub fn routine(&self, what: &str) -> Option<Note> {
        self.sentence(what).map(Note::routine)
    }

    pub fn doubt(&self, what: &str) -> Option<Note> {
        self.sentence(what).map(Note::doubt)
    }
}
