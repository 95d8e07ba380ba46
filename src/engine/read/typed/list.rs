//! Surveys the lines of a list before they are counted, to find its settings and the evidence that it is a list.

use super::grammar::{Grammar, Role};
use super::head::{DomainLine, Head, Naming};
use super::line::{self, without_bullet};
use super::words::{is_page_name, starts_as_link};
use crate::budget::Budget;
use crate::link::{host, scheme_of};
use crate::read::chunks::for_each_line;
use crate::read::lines::TextLine;
use crate::read::refusal::Seems;
use crate::read::skip::Skip;
use crate::say;
use crate::scan::ByteSet;
use crate::scratch::Blob;
use crate::words::{Note, Outcome, Problem};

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

/// Only the start of a long list is surveyed before it is counted, unless its later lines prove to be different.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SurveyExtent {
    Start,
    Whole,
}

#[derive(Debug, Clone, Copy)]
pub struct Unsurveyed {
    pub below_line: u64,
    /// The list has no domain line, so its other lines must show that it is a list.
    pub needs_evidence: bool,
}

/// A survey of the lines finds the list's head and the evidence that it is a list at all.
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

/// Any list may have this many lines that are not links, such as a title and a remark.
const FREE_REMARKS: u64 = 2;
/// A list with more remarks than that needs this many links for each of them.
const LINKS_PER_REMARK: u64 = 4;
/// If this many lines in ten hold the same separator, they are the rows of a table.
const TENTHS_WITH_SEPARATOR: u64 = 9;
const SEPARATORS: ByteSet<2, 0> = ByteSet::new(*b",;", []);

pub fn are_mostly_links(links: u64, remarks: u64) -> bool {
    links > 0 && (remarks * LINKS_PER_REMARK <= links || remarks <= FREE_REMARKS.min(links))
}

/// The lines of a file, counted by kind. They are the evidence for whether the file is a list.
#[derive(Debug, Default)]
pub struct LineCounts {
    pub opens_with_site: bool,
    links: u64,
    /// Links without a scheme, which Markdown would show as plain text.
    bare_paths: u64,
    /// Bare words are no evidence for or against a list, and nor are headings.
    words: u64,
    headings: u64,
    /// Lines that have several cells, or a link followed by more text.
    rows: u64,
    remarks: u64,
    with_comma: u64,
    with_semicolon: u64,
}

impl LineCounts {
    /// Returns whether further lines can change nothing: the file opens with a domain line, so it is a list, and too
    /// few links hold a comma or a semicolon for a warning.
    #[inline]
    fn is_settled(&self) -> bool {
        self.opens_with_site && self.links > self.with_comma.max(self.with_semicolon) * 2
    }

    #[inline]
    pub(super) fn add(&mut self, text: &str, role: &Role<'_>) {
        if self.is_settled() {
            return;
        }
        match role {
            Role::Blank | Role::Option { .. } | Role::Command(_) => {}
            Role::Site(site) => self.add_site(site),
            Role::Link(url) => self.add_link(url),
            Role::Links(_) if is_markdown_prose(text) => self.remarks += 1,
            Role::Links(links) => {
                self.links += 1;
                let has_bare_path = !text.contains("](") && links.iter().any(|link| link.url.starts_with('/'));
                self.bare_paths += u64::from(has_bare_path);
            }
            Role::LinkWithSpaces(_) | Role::Cells(_) => self.rows += 1,
            Role::BareWord(word) if has_only_url_characters(word) => self.words += 1,
            Role::Skip(Skip::Signature | Skip::StartsSignature | Skip::Boilerplate | Skip::Heading) => {
                self.headings += 1
            }
            Role::Skip(_) if text.starts_with("# ") || text.starts_with("##") => self.headings += 1,
            Role::BareWord(_) | Role::Skip(_) => self.remarks += 1,
        }
    }

    /// Adds the counts of the next chunk of lines, which cannot hold a domain line.
    pub(super) fn append(&mut self, later: &Self) {
        self.links += later.links;
        self.bare_paths += later.bare_paths;
        self.words += later.words;
        self.headings += later.headings;
        self.rows += later.rows;
        self.remarks += later.remarks;
        self.with_comma += later.with_comma;
        self.with_semicolon += later.with_semicolon;
    }

    fn add_site(&mut self, site: &DomainLine) {
        let is_first = self.links + self.rows + self.words == 0 && !site.is_below_prose;
        // The line needs more checks, because `main.go` parses as a host and `a.example,200` as a URL.
        let is_known_host = site.naming != Naming::BareHost || host::is_plausible(site.site.host());
        if is_first && is_known_host && site.is_surely_a_site() {
            self.opens_with_site = true;
        } else if site.naming != Naming::Labelled {
            self.add_link(&site.text);
        }
    }

    fn add_link(&mut self, url: &str) {
        let has_scheme = scheme_of(url).is_some();
        let is_clear = starts_as_link(url) || has_scheme;
        let is_path = || has_only_url_characters(url) && (url.contains(['/', '?']) || is_page_name(url));
        if url.starts_with("/*") || !(is_clear || is_path()) {
            let count = if has_only_url_characters(url) { &mut self.words } else { &mut self.remarks };
            *count += 1;
            return;
        }
        self.links += 1;
        self.bare_paths += u64::from(!has_scheme);
        if SEPARATORS.is_in(url) {
            self.with_comma += u64::from(url.contains(','));
            self.with_semicolon += u64::from(url.contains(';'));
        }
    }

    /// Returns the separator that nearly every link holds, as the rows of a table would.
    fn separator(&self) -> Option<char> {
        let is_everywhere = |lines: u64| lines > 1 && lines * 10 >= self.links * TENTHS_WITH_SEPARATOR;
        [(',', self.with_comma), (';', self.with_semicolon)]
            .into_iter()
            .find_map(|(separator, lines)| is_everywhere(lines).then_some(separator))
    }

    pub fn has_only_links(&self) -> bool {
        self.is_plainly_a_list() && self.rows + self.remarks + self.headings == 0
    }

    pub fn has_bare_paths(&self) -> bool {
        self.bare_paths > 0
    }

    pub fn is_plainly_a_list(&self) -> bool {
        let most_neutral = self.links * LINKS_PER_REMARK + FREE_REMARKS;
        are_mostly_links(self.links, self.remarks + self.rows)
            && self.words + self.headings <= most_neutral
            && self.separator().is_none()
    }

    pub fn seems_to_be_rows(&self) -> bool {
        self.separator().is_some() || self.rows > self.remarks
    }

    /// Returns what the text seems to be. Call it only for a text that is not a list.
    pub fn seems(&self) -> Seems {
        if self.seems_to_be_rows() {
            Seems::RowsWithoutHeader
        } else if self.links > 0 && self.remarks > 0 {
            Seems::Report
        } else if self.words > self.remarks {
            Seems::Words
        } else {
            Seems::Prose
        }
    }

    /// Returns a warning if the list could also be a table without a header.
    pub fn separator_note(&self) -> Option<Note> {
        Some(Note::doubt(say!(
            "Each `{}` was read as part of its URL. If this is a table, add a header row that names the column `url`.",
            self.separator()?
        )))
    }
}

fn has_only_url_characters(word: &str) -> bool {
    word.chars().all(|c| c.is_alphanumeric() || "-._~/%?=&#+@".contains(c))
}

/// Returns whether the line is a Markdown image, or a sentence with a Markdown link in it.
fn is_markdown_prose(text: &str) -> bool {
    let item = without_bullet(text);
    let is_just_links = (item.starts_with('[') || starts_as_link(item)) && !item.contains("![");
    text.contains("](") && !is_just_links
}
