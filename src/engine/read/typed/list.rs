//! A typed request's lines: a survey for its head, and the role of each line.

use super::evidence::LineCounts;
use super::grammar::{Grammar, Role};
use super::head::Head;
use super::line;
use crate::budget::Budget;
use crate::read::chunks::for_each_line;
use crate::read::lines::TextLine;
use crate::read::skip::Skip;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem};

/// A line that is no part of the list for a reason that the grammar cannot see, such as a mail's quoted history.
#[derive(Debug, Clone, Copy)]
pub struct SetAside {
    pub line: u64,
    pub why: Skip,
}

#[derive(Debug, Default)]
pub struct List {
    /// These lines are sorted by their number.
    pub set_aside: Vec<SetAside>,
    /// The separator that a spreadsheet added to the end of every line, for its empty columns.
    pub padding: Option<char>,
    /// This is set if the survey stopped early. The reader then fails at any line that would have changed the survey's
    /// result.
    pub unsurveyed: Option<Unsurveyed>,
}

/// How much of a long list is surveyed before it is counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Look {
    AtTheStart,
    AtAll,
}

#[derive(Debug, Clone, Copy)]
pub struct Unsurveyed {
    pub below_line: u64,
    /// The list has no domain line, so its other lines must show that it is a list.
    pub needs_evidence: bool,
}

/// What a survey of the lines found.
#[derive(Default)]
pub struct Surveyed {
    head: Head,
    pub counts: LineCounts,
    /// The first bad setting. It matters only if the text is a list: Markdown may have a line `summary: A post`.
    mistake: Option<Problem>,
}

impl Surveyed {
    pub fn into_head(self) -> Result<Head, Problem> {
        self.mistake.map_or(Ok(self.head), Err)
    }
}

const LINES_AT_THE_START: u64 = 1000;

impl List {
    /// Describes the list in a file, which has padding if a spreadsheet saved it with empty columns.
    pub fn in_file(blob: &Blob, budget: &Budget) -> Outcome<Self> {
        let mut padding = None;
        let mut padded_lines = 0;
        let is_all_padded = for_each_line(blob, budget, |line| {
            let Some(last) = line.text.chars().next_back() else { return Ok(true) };
            padded_lines += 1;
            Ok(matches!(last, ',' | ';') && *padding.get_or_insert(last) == last)
        })?;
        Ok(if is_all_padded && padded_lines > 1 { Self { padding, ..Self::default() } } else { Self::default() })
    }

    pub fn survey(&self, blob: &Blob, budget: &Budget) -> Outcome<Surveyed> {
        self.survey_until(blob, budget, |_, _| false)
    }

    /// Surveys only the first lines, if they show a list. `may_lack_site` allows that for a list without a domain line
    /// too.
    pub fn survey_start(&mut self, may_lack_site: bool, blob: &Blob, budget: &Budget) -> Outcome<Surveyed> {
        let mut unsurveyed = None;
        let found = self.survey_until(blob, budget, |below_line, counts| {
            let needs_evidence = may_lack_site && !counts.opens_with_site && counts.has_only_links();
            if below_line >= LINES_AT_THE_START && (counts.is_settled() || needs_evidence) {
                unsurveyed = Some(Unsurveyed { below_line, needs_evidence });
            }
            unsurveyed.is_some()
        })?;
        self.unsurveyed = unsurveyed;
        Ok(found)
    }

    /// Surveys the lines until `is_enough` returns true. It is called for each line from the first link on.
    fn survey_until(
        &self,
        blob: &Blob,
        budget: &Budget,
        mut is_enough: impl FnMut(u64, &LineCounts) -> bool,
    ) -> Outcome<Surveyed> {
        let Surveyed { mut head, mut counts, mut mistake } = Surveyed::default();
        let (mut grammar, mut buffer) = (Grammar::default(), String::new());
        for_each_line(blob, budget, |line| {
            // Once the evidence is settled, a line that starts as a URL can add nothing: it cannot be a setting.
            let says_nothing = head.has_links && counts.is_settled() && line::starts_as_url(line.text);
            if !says_nothing {
                let taken = self.role_of(line, &mut grammar, &mut buffer).and_then(|(text, role)| {
                    counts.add(text, &role);
                    head.take(&role)
                });
                mistake = mistake.take().or(taken.err());
            }
            Ok(!(head.has_links && is_enough(line.number, &counts)))
        })?;
        Ok(Surveyed { head, counts, mistake })
    }

    /// Returns the line's cleaned text, which may borrow from `buffer`, and its role.
    #[inline]
    pub(super) fn role_of<'a>(
        &self,
        line: TextLine<'a>,
        grammar: &mut Grammar,
        buffer: &'a mut String,
    ) -> Result<(&'a str, Role<'a>), Problem> {
        let text = self.padding.map_or(line.text, |padding| line.text.trim_end_matches(padding));
        if let Ok(index) = self.set_aside.binary_search_by_key(&line.number, |aside| aside.line) {
            let (text, why) = (text.trim(), self.set_aside[index].why);
            return match why.loss() {
                _ if text.is_empty() => Ok((text, Role::Blank)),
                Some(loss) if !grammar.is_below_closing() => Err(loss),
                _ => Ok((text, Role::Skip(why))),
            };
        }
        let (text, parsed) = line::read(text, buffer);
        Ok((text, grammar.role(line.number, parsed)?))
    }
}
