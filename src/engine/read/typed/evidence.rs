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

/// A list may have a title and a remark, however short it is.
const FREE_REMARKS: u64 = 2;
/// Beyond those, it has this many links for each line that is none.
const LINKS_PER_REMARK: u64 = 4;
/// Separators on this many lines in ten are a table's.
const TENTHS_WITH_SEPARATOR: u64 = 9;
const SEPARATORS: ByteSet<2, 0> = ByteSet::new(*b",;", []);

pub fn are_mostly_links(links: u64, remarks: u64) -> bool {
    links > 0 && (remarks * LINKS_PER_REMARK <= links || remarks <= FREE_REMARKS.min(links))
}

#[derive(Debug, Default)]
pub struct LineCounts {
    pub opens_with_site: bool,
    links: u64,
    /// Links that Markdown would show as plain text.
    bare_paths: u64,
    /// Bare words and headings, which say nothing either way.
    words: u64,
    headings: u64,
    /// Lines of several cells, or of a link with more text behind it.
    rows: u64,
    remarks: u64,
    with_comma: u64,
    with_semicolon: u64,
}

impl LineCounts {
    /// Under a domain line, all that is left to ask is whether to warn of commas.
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

    /// Takes in the lines that follow, none of which names a site.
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
        // `main.go` and `self.name` read as hosts, and `a.example,200` as a URL.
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

    /// The separator that nearly every link holds, as a table's rows would.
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

    /// What the text is, given that it is no list.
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

/// A sentence with a Markdown link in it, or an image.
fn is_markdown_prose(text: &str) -> bool {
    let item = without_bullet(text);
    let is_just_links = (item.starts_with('[') || starts_as_link(item)) && !item.contains("![");
    text.contains("](") && !is_just_links
}
