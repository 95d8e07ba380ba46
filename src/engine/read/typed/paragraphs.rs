//! Decides bare words by their paragraph: `team` is a link only among links.

use crate::read::raw::{RawLink, Sink};
use crate::read::skip::Skip;
use crate::words::{Mentions, Outcome};

/// At most this many lines are held back until it is known whether their paragraph is one of links.
const MOST_HELD_LINES: usize = 1000;

/// A line that is held back behind a bare word, so that the lines reach the sink in order.
struct Held {
    line: u64,
    text: String,
    /// This is `None` for a bare word.
    skipped_for: Option<Skip>,
}

/// Decides bare words by their paragraph: `team` is a link only among other links.
#[derive(Default)]
pub struct Paragraphs {
    pub bare_words: Mentions,
    is_among_links: bool,
    held: Vec<Held>,
}

impl Paragraphs {
    pub fn among_links() -> Self {
        Self { is_among_links: true, ..Self::default() }
    }

    /// If so, no line is held back either.
    pub fn is_among_links(&self) -> bool {
        self.is_among_links
    }

    /// Continues with the state of the next chunk of lines, which began among links.
    pub fn append(&mut self, later: Self) {
        self.bare_words.append(later.bare_words);
        self.is_among_links = later.is_among_links;
        self.held = later.held;
    }

    #[inline]
    pub fn link(&mut self, line: u64, url: &str, anchor: &str, sink: &mut impl Sink) -> Outcome<()> {
        if !self.is_among_links {
            self.decide(true, sink)?;
        }
        sink.link(RawLink { line, url, anchor, ..RawLink::default() })
    }

    pub fn word(&mut self, line: u64, word: &str, sink: &mut impl Sink) -> Outcome<()> {
        if !self.is_among_links {
            return self.hold(Held { line, text: word.to_owned(), skipped_for: None }, sink);
        }
        self.bare_words.add(word);
        sink.link(RawLink { line, url: word, ..RawLink::default() })
    }

    pub fn skip(&mut self, line: u64, text: &str, why: Skip, sink: &mut impl Sink) -> Outcome<()> {
        if self.held.is_empty() {
            return sink.skip(line, text, why);
        }
        self.hold(Held { line, text: text.to_owned(), skipped_for: Some(why) }, sink)
    }

    pub fn end_paragraph(&mut self, sink: &mut impl Sink) -> Outcome<()> {
        self.decide(false, sink)
    }

    /// Lone words above the domain line are a salutation, and those below it are links.
    pub fn pass_domain_line(&mut self, sink: &mut impl Sink) -> Outcome<()> {
        self.end_paragraph(sink)?;
        self.is_among_links = true;
        Ok(())
    }

    fn hold(&mut self, line: Held, sink: &mut impl Sink) -> Outcome<()> {
        self.held.push(line);
        if self.held.len() < MOST_HELD_LINES {
            return Ok(());
        }
        // Nobody writes this many lone words as prose.
        self.decide(self.held.iter().all(|held| held.skipped_for.is_none()), sink)
    }

    fn decide(&mut self, is_among_links: bool, sink: &mut impl Sink) -> Outcome<()> {
        self.is_among_links = is_among_links;
        for held in std::mem::take(&mut self.held) {
            match held.skipped_for {
                None if is_among_links => self.word(held.line, &held.text, sink)?,
                why => sink.skip(held.line, &held.text, why.unwrap_or(Skip::LoneWord))?,
            }
        }
        Ok(())
    }
}
