//! Whether a file is plainly a list, judged by every one of its lines.

use super::decoration::without_bullet;
use super::domain_line::{DomainLine, Naming};
use super::grammar::Role;
use super::words::{is_page_name, starts_as_link};
use crate::link::{host, scheme_of};
use crate::read::refusal::Seems;
use crate::read::skip::Skip;
use crate::say;
use crate::scan::ByteSet;
use crate::words::Note;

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
    pub(super) fn is_settled(&self) -> bool {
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
                self.bare_paths +=
                    u64::from(!text.contains("](") && links.iter().any(|link| link.url.starts_with('/')));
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
            *(if has_only_url_characters(url) { &mut self.words } else { &mut self.remarks }) += 1;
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

    /// For a list that could also be a table without a header.
    pub fn notes(&self) -> Vec<Note> {
        let note = |mark: char| {
            Note::doubt(say!(
                "Each `{}` was read as part of its URL. If this is a table, add a header row that names the column `url`.",
                mark
            ))
        };
        self.separator().map(note).into_iter().collect()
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
