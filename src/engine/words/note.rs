//! Notes, in which a reply says how its input was read.

use serde::{Serialize, Serializer};

use super::phrase::{clip, some_of};
use super::sentence::Sentence;
use crate::say;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub text: Sentence,
    /// The count may not be the one that the sender meant, so no reply folds this note away.
    pub is_doubt: bool,
}

impl Note {
    pub fn routine(text: impl Into<Sentence>) -> Self {
        Self { text: text.into(), is_doubt: false }
    }

    pub fn doubt(text: impl Into<Sentence>) -> Self {
        Self { text: text.into(), is_doubt: true }
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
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

    pub fn append(&mut self, later: Self) {
        self.count += later.count;
        self.first.extend(later.first);
        self.first.truncate(Self::KEPT);
    }

    /// Returns `what`, a colon and the first few things. Returns `None` if nothing was added.
    pub fn sentence(&self, what: impl Into<Sentence>) -> Option<Sentence> {
        (self.count > 0).then(|| say!("{}: {}.", what.into(), some_of(&self.first, self.count)))
    }

    pub fn routine(&self, what: impl Into<Sentence>) -> Option<Note> {
        self.sentence(what).map(Note::routine)
    }

    pub fn doubt(&self, what: impl Into<Sentence>) -> Option<Note> {
        self.sentence(what).map(Note::doubt)
    }
}
