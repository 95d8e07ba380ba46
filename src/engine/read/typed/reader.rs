//! Counts or skips each line of a typed request.

use super::grammar::{Grammar, Role, role_of_word};
use super::head::{Head, Naming};
use super::line;
use super::list::{LineCounts, List};
use crate::link::host::is_file_name;
use crate::read::chunks::ChunkReader;
use crate::read::lines::Lines;
use crate::read::raw::{RawLink, Reading, Sink};
use crate::read::skip::Skip;
use crate::say;
use crate::words::{Mentions, Note, Outcome, Problem};

pub struct ListReader<'a> {
    list: &'a List,
    head: &'a Head,
    grammar: Grammar,
    paragraphs: Paragraphs,
    /// Lines are counted here only if the survey stopped before it had the evidence for a list.
    counts: LineCounts,
    consumed: u64,
    with_spaces: Mentions,
    with_cells: Mentions,
}

impl<'a> ListReader<'a> {
    pub fn new(list: &'a List, head: &'a Head) -> Self {
        let (grammar, paragraphs, counts, with_spaces, with_cells) = Default::default();
        Self { list, head, grammar, paragraphs, counts, consumed: 0, with_spaces, with_cells }
    }

    #[inline]
    fn check_unsurveyed(&mut self, number: u64, text: &str, role: &Role<'_>) -> Result<(), Problem> {
        let Some(unsurveyed) = self.list.unsurveyed else { return Ok(()) };
        if unsurveyed.needs_evidence {
            self.counts.add(text, role);
        }
        let is_setting = matches!(role, Role::Site(_) | Role::Option { .. } | Role::Command(_));
        if is_setting && number > unsurveyed.below_line { Err(unlike_its_start()) } else { Ok(()) }
    }

    #[inline]
    fn take(&mut self, number: u64, text: &str, role: Role<'_>, sink: &mut impl Sink) -> Outcome<()> {
        let paragraphs = &mut self.paragraphs;
        match role {
            Role::Blank => paragraphs.end_paragraph(sink),
            Role::Command(_) => paragraphs.skip(number, text, Skip::Command, sink),
            Role::Option { .. } => Ok(()),
            // The head chose another line as the domain line.
            Role::Site(site) if site.naming == Naming::Labelled => {
                paragraphs.skip(number, text, Skip::SecondDomainLine, sink)
            }
            Role::Site(site) => self.take(number, text, role_of_word(&site.text), sink),
            Role::Link(url) => {
                if url.starts_with(char::is_alphanumeric) && !url.contains(['/', ':']) && is_file_name(url) {
                    paragraphs.bare_words.add(url);
                }
                paragraphs.link(number, url, "", sink)
            }
            Role::LinkWithSpaces(url) => {
                self.with_spaces.add(url);
                paragraphs.link(number, url, "", sink)
            }
            Role::Links(links) => links.iter().try_for_each(|link| paragraphs.link(number, link.url, link.label, sink)),
            Role::Cells(urls) => {
                self.with_cells.add(text);
                urls.iter().try_for_each(|url| paragraphs.link(number, url, "", sink))
            }
            Role::BareWord(word) => paragraphs.word(number, word, sink),
            Role::Skip(Skip::StartsSignature) => {
                paragraphs.end_paragraph(sink)?;
                paragraphs.skip(number, text, Skip::StartsSignature, sink)
            }
            Role::Skip(why) => paragraphs.skip(number, text, why, sink),
        }
    }
}

/// No user sees this problem: a list that fails after a survey of its start is opened again and surveyed whole.
fn unlike_its_start() -> Problem {
    Problem::invalid("The list does not go on as it starts.")
}

impl ChunkReader for ListReader<'_> {
    fn midway(&self) -> Self {
        let paragraphs = Paragraphs { is_among_links: true, ..Paragraphs::default() };
        Self { grammar: Grammar::in_body(), paragraphs, ..Self::new(self.list, self.head) }
    }

    fn read(&mut self, lines: &mut Lines<'_>, sink: &mut impl Sink) -> Outcome<()> {
        let domain_line = self.head.domain.as_ref().map(|domain| domain.line);
        let is_ordinary = self.list.padding.is_none() && self.list.set_aside.is_empty();
        let mut buffer = String::new();
        while !sink.has_enough()
            && let Some(line) = lines.next_over_gaps()?
        {
            // Nearly every line of a long list takes this fast path. A property test checks it against the full one.
            if is_ordinary && self.grammar.is_in_body() && line::is_plain_link(line.text) {
                self.check_unsurveyed(line.number, line.text, &Role::Link(line.text))?;
                self.consumed += 1;
                self.paragraphs.link(line.number, line.text, "", sink)?;
                continue;
            }
            let (text, role) = self.list.role_of(line, &mut self.grammar, &mut buffer)?;
            self.check_unsurveyed(line.number, text, &role)?;
            if Some(line.number) == domain_line {
                self.paragraphs.pass_domain_line(sink)?;
            } else {
                self.consumed += role.rows();
                self.take(line.number, text, role, sink)?;
            }
        }
        Ok(())
    }

    fn leads_into(&self, _: &Self) -> bool {
        self.grammar.is_in_body() && self.paragraphs.is_among_links
    }

    fn append(&mut self, later: Self) {
        self.grammar.append(&later.grammar);
        self.paragraphs.append(later.paragraphs);
        self.counts.append(&later.counts);
        self.consumed += later.consumed;
        self.with_spaces.append(later.with_spaces);
        self.with_cells.append(later.with_cells);
    }

    fn finish(mut self, sink: &mut impl Sink) -> Outcome<Reading> {
        if self.list.unsurveyed.is_some_and(|rest| rest.needs_evidence) && !self.counts.is_plainly_a_list() {
            return Err(unlike_its_start().into());
        }
        self.paragraphs.end_paragraph(sink)?;
        let padding = self.list.padding.map(|padding| {
            Note::routine(say!("Empty spreadsheet cells (`{}`) at the end of each line were ignored.", padding))
        });
        let notes = [
            self.paragraphs.bare_words.doubt("Bare words counted as relative links"),
            self.with_spaces.doubt("Counted as one link each, spaces and all"),
            self.with_cells.routine("Only the links were read from these spreadsheet rows"),
            padding,
        ];
        Ok(Reading { notes: notes.into_iter().flatten().collect(), ..Reading::new(self.consumed) })
    }
}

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
struct Paragraphs {
    bare_words: Mentions,
    /// While this is true, no line is held back.
    is_among_links: bool,
    held: Vec<Held>,
}

impl Paragraphs {
    /// Continues with the state of the next chunk of lines, which began among links.
    fn append(&mut self, later: Self) {
        self.bare_words.append(later.bare_words);
        self.is_among_links = later.is_among_links;
        self.held = later.held;
    }

    #[inline]
    fn link(&mut self, line: u64, url: &str, anchor: &str, sink: &mut impl Sink) -> Outcome<()> {
        if !self.is_among_links {
            self.decide(true, sink)?;
        }
        sink.link(RawLink { line, url, anchor, ..RawLink::default() })
    }

    fn word(&mut self, line: u64, word: &str, sink: &mut impl Sink) -> Outcome<()> {
        if !self.is_among_links {
            return self.hold(Held { line, text: word.to_owned(), skipped_for: None }, sink);
        }
        self.bare_words.add(word);
        sink.link(RawLink { line, url: word, ..RawLink::default() })
    }

    fn skip(&mut self, line: u64, text: &str, why: Skip, sink: &mut impl Sink) -> Outcome<()> {
        if self.held.is_empty() {
            return sink.skip(line, text, why);
        }
        self.hold(Held { line, text: text.to_owned(), skipped_for: Some(why) }, sink)
    }

    fn end_paragraph(&mut self, sink: &mut impl Sink) -> Outcome<()> {
        self.decide(false, sink)
    }

    /// Lone words above the domain line are a salutation, and those below it are links.
    fn pass_domain_line(&mut self, sink: &mut impl Sink) -> Outcome<()> {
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
