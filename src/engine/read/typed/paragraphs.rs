//! Decides bare words by their paragraph: `team` is a link only among links.

use crate::read::raw::{RawLink, Sink};
use crate::read::skip::Skip;
use crate::words::{Mentions, Outcome};

/// How many lines may wait to learn what kind of paragraph they stand in.
const MOST_HELD_LINES: usize = 1000;

/// A line held back behind a bare word, so that the order of lines is kept.
struct Held {
    line: u64,
    text: String,
    /// `None` for a bare word.
    skipped_for: Option<Skip>,
}

pub struct Paragraphs<'a, S> {
    pub sink: &'a mut S,
    pub bare_words: Mentions,
    is_among_links: bool,
    held: Vec<Held>,
}

impl<'a, S: Sink> Paragraphs<'a, S> {
    pub fn new(sink: &'a mut S) -> Self {
        Self { sink, bare_words: Mentions::default(), is_among_links: false, held: Vec::new() }
    }

    #[inline]
    pub fn link(&mut self, line: u64, url: &str, anchor: &str) -> Outcome<()> {
        if !self.is_among_links {
            self.decide(true)?;
        }
        self.sink.link(RawLink { line, url, anchor, ..RawLink::default() })
    }

    pub fn word(&mut self, line: u64, word: &str) -> Outcome<()> {
        if !self.is_among_links {
            return self.hold(Held { line, text: word.to_owned(), skipped_for: None });
        }
        self.bare_words.add(word);
        self.sink.link(RawLink { line, url: word, ..RawLink::default() })
    }

    pub fn skip(&mut self, line: u64, text: &str, why: Skip) -> Outcome<()> {
        if self.held.is_empty() {
            return self.sink.skip(line, text, why);
        }
        self.hold(Held { line, text: text.to_owned(), skipped_for: Some(why) })
    }

    pub fn end_paragraph(&mut self) -> Outcome<()> {
        self.decide(false)
    }

    /// Lone words above the domain line are a salutation, and those below it are links.
    pub fn pass_domain_line(&mut self) -> Outcome<()> {
        self.end_paragraph()?;
        self.is_among_links = true;
        Ok(())
    }

    fn hold(&mut self, line: Held) -> Outcome<()> {
        self.held.push(line);
        if self.held.len() < MOST_HELD_LINES {
            return Ok(());
        }
        // Nobody writes this many lone words as prose.
        self.decide(self.held.iter().all(|held| held.skipped_for.is_none()))
    }

    fn decide(&mut self, is_among_links: bool) -> Outcome<()> {
        self.is_among_links = is_among_links;
        for held in std::mem::take(&mut self.held) {
            match held.skipped_for {
                None if is_among_links => self.word(held.line, &held.text)?,
                why => self.sink.skip(held.line, &held.text, why.unwrap_or(Skip::LoneWord))?,
            }
        }
        Ok(())
    }
}
