//! The cells of a table that a note must quote, because they were not read or not read literally.

use super::layout::UnknownTypes;
use super::statuses::StatusCell;
use crate::say;
use crate::words::{Mentions, Note, Sentence, quote};

/// The first few different values that a note will quote.
#[derive(Default)]
pub struct Values(Vec<String>);

impl Values {
    const KEPT: usize = 8;

    pub fn add(&mut self, value: &str) {
        if self.0.len() < Self::KEPT && !self.0.iter().any(|known| known == value) {
            self.0.push(value.to_owned());
        }
    }

    fn append(&mut self, later: &Self) {
        later.0.iter().for_each(|value| self.add(value));
    }

    fn mentions(&self) -> Mentions {
        let mut mentions = Mentions::default();
        self.0.iter().for_each(|value| mentions.add(value));
        mentions
    }
}

#[derive(Default)]
pub struct Quoted {
    pub unknown_types: Values,
    pub status_words: Values,
    pub unknown_statuses: Values,
    pub unknown_numbers: Values,
}

impl Quoted {
    pub fn append(&mut self, later: &Self) {
        self.unknown_types.append(&later.unknown_types);
        self.status_words.append(&later.status_words);
        self.unknown_statuses.append(&later.unknown_statuses);
        self.unknown_numbers.append(&later.unknown_numbers);
    }

    pub fn notes(&self, unknown_types: UnknownTypes) -> impl Iterator<Item = Note> + use<> {
        let reading =
            |word: &String| say!("The status {} was read as {}.", quote(word), StatusCell::read(word).meaning());
        let readings = Sentence::join(self.status_words.0.iter().map(reading), " ");
        let notes = [
            (!readings.is_empty()).then(|| Note::routine(readings)),
            self.unknown_statuses.mentions().doubt("These are no HTTP statuses, so their links count as having none"),
            self.unknown_numbers.mentions().routine("These cells could not be read as figures, and were left out"),
            self.unknown_types.mentions().doubt(match unknown_types {
                UnknownTypes::Assets => "Rows of these unknown types were taken for assets",
                UnknownTypes::Links => "Rows of these unknown types were counted as links",
            }),
        ];
        notes.into_iter().flatten()
    }
}
