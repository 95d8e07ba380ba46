//! Turns the cells of a row into links.

use super::cells::{self, ITEM_JOINER, RowType, hyperlink_formula, is_link};
use super::layout::{Layout, UnknownTypes};
use super::record::Record;
use super::survey::is_placeholder;
use crate::link::host::starts_with_host;
use crate::link::{Form, has_web_scheme, scheme_of};
use crate::read::observed::Observed;
use crate::read::raw::{Facts, RawLink, Reading, RowKind, Sink, says_nofollow};
use crate::read::shape::Evidence;
use crate::read::skip::Skip;
use crate::read::typed::trimmed;
use crate::read::typed::words::is_path;
use crate::scan::is_same;
use crate::words::{Mentions, Note, Outcome};

/// The first few distinct values that were not understood, for a note.
#[derive(Default)]
struct UnknownValues(Vec<String>);

impl UnknownValues {
    const KEPT: usize = 8;

    fn add(&mut self, value: &str) {
        if self.0.len() < Self::KEPT && !self.0.iter().any(|known| known == value) {
            self.0.push(value.to_owned());
        }
    }

    fn mentions(&self) -> Mentions {
        let mut mentions = Mentions::default();
        self.0.iter().for_each(|value| mentions.add(value));
        mentions
    }
}

/// What a column's last value meant. Columns such as the type repeat a few values over and over.
struct Last<T> {
    cell: String,
    meaning: T,
    read: fn(&str) -> T,
}

impl<T: Copy> Last<T> {
    fn new(read: fn(&str) -> T) -> Self {
        Self { cell: String::new(), meaning: read(""), read }
    }

    #[inline]
    fn meaning_of(&mut self, cell: &str) -> T {
        if !is_same(cell, &self.cell) {
            cell.clone_into(&mut self.cell);
            self.meaning = (self.read)(cell);
        }
        self.meaning
    }
}

/// One pass over a table's rows.
pub struct Rows<'a> {
    layout: &'a Layout,
    /// The rows, and the links beyond the first of a row.
    consumed: u64,
    row_type: Last<RowType>,
    path_type: Last<Form>,
    is_unfollowed: Last<bool>,
    is_nofollow: Last<bool>,
    is_lost: Last<bool>,
    bare_words: Mentions,
    unknown_types: UnknownValues,
    unknown_statuses: UnknownValues,
    has_bare_hosts: bool,
    crawl_time: Last<Option<Observed>>,
    crawled_at: Option<Observed>,
}

impl<'a> Rows<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            consumed: 0,
            row_type: Last::new(cells::row_type),
            path_type: Last::new(cells::form),
            is_unfollowed: Last::new(cells::is_unfollowed),
            is_nofollow: Last::new(cells::is_nofollow),
            is_lost: Last::new(cells::is_lost),
            bare_words: Mentions::default(),
            unknown_types: UnknownValues::default(),
            unknown_statuses: UnknownValues::default(),
            has_bare_hosts: false,
            crawl_time: Last::new(Observed::in_text),
            crawled_at: None,
        }
    }

    #[inline]
    pub fn take(&mut self, record: &Record<'_>, sink: &mut impl Sink) -> Outcome<()> {
        self.consumed += 1;
        let layout = self.layout;
        let cell = |column: Option<usize>| column.map_or("", |column| record.get(column).trim_ascii());
        if let Some(time) = self.crawl_time.meaning_of(cell(layout.crawl_time)) {
            self.crawled_at = Some(self.crawled_at.map_or(time, |earliest| earliest.min(time)));
        }
        let source = trimmed(cell(layout.source));
        let written = trimmed(cell(layout.destination));
        let formula = written.starts_with('=').then(|| hyperlink_formula(written)).flatten();
        let url = match &formula {
            Some(Some(target)) => target,
            Some(None) => return sink.skip(record.line, &record.joined(), Skip::ComputedLink),
            None => written,
        };
        if let Some(why) = self.why_not(if layout.shape.has_only_sources { source } else { url }, source) {
            return sink.skip(record.line, &record.joined(), why);
        }
        let row_type = cell(layout.row_type);
        let kind = self.kind(row_type);
        let rel = cell(layout.rel);
        let status = self.status(cell(layout.status));
        let has_bare_hosts = self.names_bare_hosts(source, url);
        let facts = Facts {
            kind,
            status,
            form: self.form(url, cell(layout.path_type), has_bare_hosts),
            rating: layout.rating.and_then(|column| cells::rating(record.get(column))),
            is_nofollow: self.is_unfollowed.meaning_of(cell(layout.follow))
                || self.is_nofollow.meaning_of(cell(layout.nofollow))
                || says_nofollow(rel)
                || row_type.eq_ignore_ascii_case("nofollow"),
            is_lost: self.is_lost.meaning_of(cell(layout.lost)),
            is_disallowed: status == Some(0) && cell(layout.status_text).to_lowercase().contains("robots"),
            has_bare_hosts,
        };
        let link = RawLink {
            line: record.line,
            url,
            source,
            base: cell(layout.base),
            anchor: cell(layout.anchor),
            alt: cell(layout.alt),
            rel,
            position: cell(layout.position),
            row_type: if kind == RowKind::Hyperlink { "" } else { row_type },
            final_url: cell(layout.final_url),
            facts,
        };
        match layout.joiner {
            Some(joiner) => self.take_joined(link, cell(layout.nofollow), joiner, sink),
            None => sink.link(link),
        }
    }

    /// One row holds all the links of a page.
    fn take_joined(&mut self, row: RawLink<'_>, nofollows: &str, joiner: &str, sink: &mut impl Sink) -> Outcome<()> {
        let urls: Vec<&str> = split_urls(row.url, joiner).collect();
        self.consumed += urls.len().saturating_sub(1) as u64;
        let mut anchors = row.anchor.split(joiner);
        let mut nofollows = nofollows.split(joiner);
        for url in urls {
            let anchor = anchors.next().unwrap_or_default().trim();
            let is_nofollow = nofollows.next().is_some_and(cells::is_nofollow);
            let facts = Facts { is_nofollow, form: self.form(url, "", row.facts.has_bare_hosts), ..row.facts };
            sink.link(RawLink { url, anchor, facts, ..row })?;
        }
        Ok(())
    }

    /// Takes in what was noticed in the rows that follow.
    pub fn append(&mut self, later: Self) {
        self.consumed += later.consumed;
        self.bare_words.append(later.bare_words);
        later.unknown_types.0.iter().for_each(|value| self.unknown_types.add(value));
        later.unknown_statuses.0.iter().for_each(|value| self.unknown_statuses.add(value));
        self.has_bare_hosts |= later.has_bare_hosts;
        self.crawled_at = self.crawled_at.into_iter().chain(later.crawled_at).min();
    }

    pub fn finish(self) -> Reading {
        let bare_hosts = "This export leaves the scheme off its URLs, so each was read as starting with a host.";
        let notes = [
            self.has_bare_hosts.then(|| Note::routine(bare_hosts)),
            self.bare_words.doubt("Bare words counted as relative links"),
            self.unknown_statuses.mentions().routine("These are no HTTP statuses, so their links count as having none"),
            self.unknown_types.mentions().doubt(match self.layout.unknown_types {
                UnknownTypes::Assets => "Rows of these unknown types were taken for assets",
                UnknownTypes::Links => "Rows of these unknown types were counted as links",
            }),
        ];
        Reading { consumed: self.consumed, notes: notes.into_iter().flatten().collect(), crawled_at: self.crawled_at }
    }

    #[inline]
    fn why_not(&mut self, url: &str, source: &str) -> Option<Skip> {
        let layout = self.layout;
        if layout.profile.has_start_row && source.is_empty() {
            return Some(Skip::StartOfCrawl);
        }
        if layout.profile.is_as_written || has_web_scheme(url) || url == "#" {
            return None;
        }
        let is_bare_word = !is_link(url) && !url.contains(['/', '.', '#']);
        if url.trim_matches(['-', '`', '\u{1f}']).is_empty() || layout.joiner.is_some_and(|joiner| joiner == url) {
            Some(Skip::EmptyRow)
        } else if url.eq_ignore_ascii_case(&layout.destination_name) {
            Some(Skip::RepeatedHeader)
        } else if is_placeholder(url) || (url.contains(' ') && !is_link(url) && !is_path(url)) {
            Some(Skip::NoLinkInCell)
        } else if is_bare_word && layout.labels_may_hide_links {
            Some(Skip::LabelOfUnreadLink)
        } else {
            if is_bare_word {
                self.bare_words.add(url);
            }
            None
        }
    }

    #[inline]
    fn status(&mut self, cell: &str) -> Option<u16> {
        let status = cells::status(cell);
        // Xenu gives a negative number to what it did not check.
        if status.is_none() && !cell.is_empty() && !cell.starts_with('-') && !is_placeholder(cell) {
            self.unknown_statuses.add(cell);
        }
        status
    }

    #[inline]
    fn kind(&mut self, row_type: &str) -> RowKind {
        let is_backlink = self.layout.shape.evidence == Evidence::Destinations;
        match self.row_type.meaning_of(row_type) {
            RowType::CrawlersHyperlink | RowType::Hyperlink | RowType::Empty => RowKind::Hyperlink,
            // A backlink of the type `image` is a hyperlink around a picture.
            RowType::Asset(_) if is_backlink && row_type.eq_ignore_ascii_case("image") => RowKind::Hyperlink,
            RowType::Asset(kind) => kind,
            RowType::Unknown => {
                self.unknown_types.add(row_type);
                match self.layout.unknown_types {
                    UnknownTypes::Assets => RowKind::Other,
                    UnknownTypes::Links => RowKind::Hyperlink,
                }
            }
        }
    }

    /// A page's address is never relative, so a row whose source lacks a scheme leaves it off both ends.
    #[inline]
    fn names_bare_hosts(&mut self, source: &str, url: &str) -> bool {
        let is_bare = |url: &str| !has_web_scheme(url) && starts_with_host(url);
        let is_backlink = self.layout.shape.evidence == Evidence::Destinations;
        let has_bare_hosts = is_bare(source) || (is_backlink && is_bare(url));
        self.has_bare_hosts |= has_bare_hosts;
        has_bare_hosts || is_backlink
    }

    #[inline]
    fn form(&mut self, url: &str, path_type: &str, has_bare_hosts: bool) -> Option<Form> {
        let is_resolved = has_web_scheme(url) || has_bare_hosts || scheme_of(url).is_some();
        (is_resolved && !self.layout.profile.is_as_written).then(|| self.path_type.meaning_of(path_type))
    }
}

/// A path may hold `@@` too, so that joiner counts only where a scheme follows.
fn split_urls<'a>(cell: &'a str, joiner: &'a str) -> impl Iterator<Item = &'a str> {
    let starts_url =
        move |at: &usize| joiner == ITEM_JOINER || cell.get(at + joiner.len()..).and_then(scheme_of).is_some();
    let ends = cell.match_indices(joiner).map(|(at, _)| at).filter(starts_url).chain([cell.len()]);
    let mut start = 0;
    let urls = ends.filter_map(move |end| cell.get(std::mem::replace(&mut start, end + joiner.len())..end));
    urls.filter(|url| !url.is_empty())
}
