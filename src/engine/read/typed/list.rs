//! The two passes through a typed request: one for its head, and one that counts or skips each line.

use super::domain_line::{DomainLine, Naming};
use super::evidence::LineCounts;
use super::grammar::{Grammar, Role, role_of_word};
use super::head::Head;
use super::line;
use super::paragraphs::Paragraphs;
use crate::budget::Budget;
use crate::link::host::is_file_name;
use crate::read::lines::Lines;
use crate::read::raw::{Reading, Sink};
use crate::read::skip::Skip;
use crate::say;
use crate::scratch::Blob;
use crate::words::{Mentions, Note, Outcome};

/// A line that is known from outside the grammar to be no part of the list.
#[derive(Debug, Clone, Copy)]
pub struct SetAside {
    pub line: u64,
    pub why: Skip,
}

#[derive(Debug, Default)]
pub struct List {
    /// In order of line.
    pub set_aside: Vec<SetAside>,
    /// The separator with which a spreadsheet padded every line.
    pub padding: Option<char>,
}

impl List {
    /// Finds the padding, where a spreadsheet saved the list with empty columns.
    pub fn in_file(blob: &Blob, budget: &Budget) -> Outcome<Self> {
        let mut lines = Lines::new(blob, budget)?;
        let mut padding = None;
        let mut padded_lines = 0;
        while lines.advance_over_gaps()? {
            let Some(last) = lines.text().chars().next_back() else { continue };
            if !matches!(last, ',' | ';') || *padding.get_or_insert(last) != last {
                return Ok(Self::default());
            }
            padded_lines += 1;
        }
        Ok(Self { set_aside: Vec::new(), padding: padding.filter(|_| padded_lines > 1) })
    }

    pub fn survey(&self, blob: &Blob, budget: &Budget) -> Outcome<(Head, LineCounts)> {
        let mut head = Head::default();
        let mut counts = LineCounts::default();
        let mut pass = Pass::new(self, blob, budget)?;
        while pass.lines.advance_over_gaps()? {
            // Such a line is no setting, and there is nothing else left to learn.
            if head.has_links && counts.is_settled() && line::starts_as_url(pass.lines.text()) {
                continue;
            }
            let (_, text, role) = pass.current()?;
            head.take(&role)?;
            counts.add(text, &role);
        }
        Ok((head, counts))
    }

    pub fn read(&self, blob: &Blob, head: &Head, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
        let domain_line = head.domain.as_ref().map(|domain| domain.line);
        let mut counter = Counter::new(sink);
        let mut consumed = 0;
        let mut pass = Pass::new(self, blob, budget)?;
        while !counter.paragraphs.sink.has_enough() && pass.lines.advance_over_gaps()? {
            if let Some(url) = pass.plain_link() {
                consumed += 1;
                counter.paragraphs.link(pass.lines.number(), url, "")?;
                continue;
            }
            let (number, text, role) = pass.current()?;
            if Some(number) == domain_line {
                counter.paragraphs.pass_domain_line()?;
            } else {
                consumed += role.rows();
                counter.take(number, text, role)?;
            }
        }
        counter.paragraphs.end_paragraph()?;
        let padding = self.padding.map(|padding| {
            Note::routine(say!("Empty spreadsheet cells (`{}`) at the end of each line were ignored.", padding))
        });
        let notes = [
            counter.paragraphs.bare_words.doubt("Bare words counted as relative links"),
            counter.with_spaces.doubt("Counted as one link each, spaces and all"),
            counter.with_cells.routine("Only the links were read from these spreadsheet rows"),
            padding,
        ];
        Ok(Reading { notes: notes.into_iter().flatten().collect(), ..Reading::of(consumed) })
    }
}

/// Takes a list's lines through the grammar.
struct Pass<'a> {
    list: &'a List,
    lines: Lines<'a>,
    grammar: Grammar,
    buffer: String,
}

impl<'a> Pass<'a> {
    fn new(list: &'a List, blob: &Blob, budget: &'a Budget) -> Outcome<Self> {
        Ok(Self { list, lines: Lines::new(blob, budget)?, grammar: Grammar::default(), buffer: String::new() })
    }

    /// The fast path for nearly every line of a long list. A property test holds it to [`Self::current`].
    #[inline]
    fn plain_link(&self) -> Option<&str> {
        let is_ordinary = self.list.padding.is_none() && self.list.set_aside.is_empty() && self.grammar.is_in_body();
        Some(self.lines.text()).filter(|text| is_ordinary && line::is_plain_link(text))
    }

    /// The number, the cleaned text and the role of the line that was last advanced to.
    #[inline]
    fn current(&mut self) -> Outcome<(u64, &str, Role<'_>)> {
        let number = self.lines.number();
        let text = self.lines.text();
        let text = self.list.padding.map_or(text, |padding| text.trim_end_matches(padding));
        if let Ok(index) = self.list.set_aside.binary_search_by_key(&number, |aside| aside.line) {
            let text = text.trim();
            let role = if text.is_empty() { Role::Blank } else { Role::Skip(self.list.set_aside[index].why) };
            return Ok((number, text, role));
        }
        let (text, line) = line::read(text, &mut self.buffer);
        Ok((number, text, self.grammar.role(number, line)?))
    }
}

struct Counter<'a, S> {
    paragraphs: Paragraphs<'a, S>,
    with_spaces: Mentions,
    with_cells: Mentions,
}

impl<'a, S: Sink> Counter<'a, S> {
    fn new(sink: &'a mut S) -> Self {
        Self { paragraphs: Paragraphs::new(sink), with_spaces: Mentions::default(), with_cells: Mentions::default() }
    }

    #[inline]
    fn take(&mut self, number: u64, text: &str, role: Role<'_>) -> Outcome<()> {
        let paragraphs = &mut self.paragraphs;
        match role {
            Role::Blank => paragraphs.end_paragraph(),
            Role::Command(_) => paragraphs.skip(number, text, Skip::Command),
            Role::Option { .. } => Ok(()),
            Role::Site(site) => self.take_other_site(number, text, &site),
            Role::Link(url) => {
                if url.starts_with(char::is_alphanumeric) && !url.contains(['/', ':']) && is_file_name(url) {
                    paragraphs.bare_words.add(url);
                }
                paragraphs.link(number, url, "")
            }
            Role::LinkWithSpaces(url) => {
                self.with_spaces.add(url);
                paragraphs.link(number, url, "")
            }
            Role::Links(links) => links.iter().try_for_each(|link| paragraphs.link(number, link.url, link.label)),
            Role::Cells(urls) => {
                self.with_cells.add(text);
                urls.iter().try_for_each(|url| paragraphs.link(number, url, ""))
            }
            Role::BareWord(word) => paragraphs.word(number, word),
            Role::Skip(Skip::StartsSignature) => {
                paragraphs.end_paragraph()?;
                paragraphs.skip(number, text, Skip::StartsSignature)
            }
            Role::Skip(why) => paragraphs.skip(number, text, why),
        }
    }

    /// A line that could have named the site, where something else did.
    #[cold]
    fn take_other_site(&mut self, number: u64, text: &str, site: &DomainLine) -> Outcome<()> {
        match site.naming {
            Naming::Labelled => self.paragraphs.skip(number, text, Skip::SecondDomainLine),
            _ => self.take(number, text, role_of_word(&site.text)),
        }
    }
}
