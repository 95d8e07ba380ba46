//! Turns the cells of a row into links.

use super::cells::{self, ITEM_JOINER, RowType, hyperlink_formula, is_link};
use super::chains::ChainColumns;
use super::layout::{self, Layout, UnknownTypes};
use super::numbers;
use super::quoted::Quoted;
use super::record::Record;
use super::statuses::{REDIRECT_CLASS, StatusCell};
use super::survey::{is_label, is_placeholder};
use crate::link::host::starts_with_host;
use crate::link::{Form, has_web_scheme, scheme_of};
use crate::read::document::Evidence;
use crate::read::observed::Observed;
use crate::read::raw::{Indexing, LinkFacts, RawLink, Reading, RowKind, Sink, says_nofollow};
use crate::read::refusal::{computed_link, label_in_xls};
use crate::read::skip::Skip;
use crate::read::typed::trimmed;
use crate::read::typed::words::is_path;
use crate::words::{Mentions, Note, Outcome};

/// A column's last value is cached with its meaning, because columns such as the type repeat a few values over and
/// over.
struct Last<T> {
    column: Option<usize>,
    cell: Vec<u8>,
    meaning: T,
    read: fn(&str) -> T,
}

impl<T: Copy> Last<T> {
    fn new(column: Option<usize>, read: fn(&str) -> T) -> Self {
        Self { column, cell: Vec::new(), meaning: read(""), read }
    }

    #[inline(always)]
    fn meaning_in(&mut self, record: &Record<'_>) -> T {
        if let Some(column) = self.column
            && record.bytes(column) != self.cell
        {
            self.change_to(record.get(column));
        }
        self.meaning
    }

    #[cold]
    fn change_to(&mut self, cell: &str) {
        cell.as_bytes().clone_into(&mut self.cell);
        self.meaning = (self.read)(cell.trim_ascii());
    }
}

/// One pass over a table's rows.
pub struct Rows<'a> {
    layout: &'a Layout,
    /// The rows, and the links beyond the first of a row.
    consumed: u64,
    /// The flag beside the row's type is set if the type is the word `nofollow`.
    row_type: Last<(RowType, bool)>,
    status: Last<StatusCell>,
    status_text: Last<StatusCell>,
    path_type: Last<Form>,
    is_unfollowed: Last<bool>,
    is_nofollow: Last<bool>,
    is_lost: Last<bool>,
    is_spam: Last<bool>,
    bare_words: Mentions,
    quoted: Quoted,
    has_bare_hosts: bool,
    crawl_time: Last<Option<Observed>>,
    crawled_at: Option<Observed>,
}

impl<'a> Rows<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            consumed: 0,
            row_type: Last::new(layout.row_type, |cell| (cells::row_type(cell), cell.eq_ignore_ascii_case("nofollow"))),
            status: Last::new(layout.status, StatusCell::read),
            status_text: Last::new(layout.status_text, StatusCell::read),
            path_type: Last::new(layout.path_type, cells::form),
            is_unfollowed: Last::new(layout.follow, cells::is_unfollowed),
            is_nofollow: Last::new(layout.nofollow, cells::is_nofollow),
            is_lost: Last::new(layout.lost, cells::is_lost),
            is_spam: Last::new(layout.spam, cells::is_yes),
            bare_words: Mentions::default(),
            quoted: Quoted::default(),
            has_bare_hosts: false,
            crawl_time: Last::new(layout.crawl_time, Observed::in_text),
            crawled_at: None,
        }
    }

    #[inline]
    pub fn take(&mut self, record: &Record<'_>, sink: &mut impl Sink) -> Outcome<()> {
        self.consumed += 1;
        let layout = self.layout;
        if let Some(time) = self.crawl_time.meaning_in(record) {
            self.crawled_at = Some(self.crawled_at.map_or(time, |earliest| earliest.min(time)));
        }
        let source = trimmed(record.trimmed(layout.source));
        let written = trimmed(record.trimmed(layout.destination));
        let formula = written.starts_with('=').then(|| hyperlink_formula(written)).flatten();
        let url = match &formula {
            Some(Some(target)) => target,
            Some(None) => return Err(computed_link(record.line).into()),
            None => written,
        };
        if layout.labels_may_hide_links && is_label(url) && !url.eq_ignore_ascii_case(&layout.destination_name) {
            return Err(label_in_xls(record.line, url).into());
        }
        if let Some(why) = self.why_not(if layout.shape.has_only_sources { source } else { url }, source) {
            return sink.skip(record.line, &record.joined(), why);
        }
        let (row_type, is_typed_nofollow) = self.row_type.meaning_in(record);
        let kind = self.kind(row_type, record);
        let mut rel = record.trimmed(layout.rel);
        let is_marked_nofollow =
            self.is_unfollowed.meaning_in(record) || self.is_nofollow.meaning_in(record) || is_typed_nofollow;
        if layout.shape.evidence != Evidence::SourcePages && rel.is_empty() && layout.joiner.is_none() {
            rel = layout::backlink_rel(record, layout, is_marked_nofollow);
        }
        let status_cell = self.status(record);
        let status = status_cell.code();
        let has_bare_hosts = self.names_bare_hosts(source, url);
        let facts = LinkFacts {
            kind,
            status,
            is_status_a_class: matches!(status_cell, StatusCell::Class(_)),
            is_status_unread: status_cell == StatusCell::Unreadable,
            final_status: None,
            indexing: if layout.shape.shows_noindex { indexing(record, layout, status) } else { Indexing::Unknown },
            is_labelled: false,
            form: self.is_resolved(url, has_bare_hosts).then(|| self.path_type.meaning_in(record)),
            rating: layout.rating.and_then(|column| self.figure(record, column, numbers::rating)),
            inlinks: layout.inlinks.and_then(|column| self.figure(record, column, numbers::count)),
            is_nofollow: is_marked_nofollow || says_nofollow(rel),
            is_spam: self.is_spam.meaning_in(record),
            is_lost: self.is_lost.meaning_in(record),
            is_disallowed: status == Some(0) && record.trimmed(layout.status_text).to_lowercase().contains("robots"),
            has_bare_hosts,
        };
        let mut link = RawLink {
            line: record.line,
            url,
            source,
            base: record.trimmed(layout.base),
            anchor: record.trimmed(layout.anchor),
            alt: record.trimmed(layout.alt),
            rel,
            position: record.trimmed(layout.position),
            row_type: match kind {
                RowKind::Hyperlink => "",
                _ if layout.asset_kind.is_some() => &layout.destination_name,
                _ => record.trimmed(layout.row_type),
            },
            final_url: record.trimmed(layout.redirect_url),
            facts,
        };
        if let Some(columns) = layout.chain.as_ref().filter(|columns| columns.has_whole_chains()) {
            add_chain(&mut link, columns, record);
        }
        match layout.joiner {
            Some(joiner) => self.take_joined(link, record.trimmed(layout.nofollow), joiner, sink),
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
            let response = self.layout.responses.as_ref().and_then(|responses| responses.for_url(url));
            let final_url = response.map_or("", |response| &response.final_url);
            let facts = LinkFacts {
                status: response.and_then(|response| response.status),
                final_status: response.and_then(|response| response.final_status),
                is_nofollow,
                form: self.is_resolved(url, row.facts.has_bare_hosts).then_some(Form::Unknown),
                ..row.facts
            };
            sink.link(RawLink { url, anchor, final_url, facts, ..row })?;
        }
        Ok(())
    }

    /// Takes in what was noticed in the rows that follow.
    pub fn append(&mut self, later: Self) {
        self.consumed += later.consumed;
        self.bare_words.append(later.bare_words);
        self.quoted.append(&later.quoted);
        self.has_bare_hosts |= later.has_bare_hosts;
        self.crawled_at = self.crawled_at.into_iter().chain(later.crawled_at).min();
    }

    pub fn finish(self) -> Reading {
        let bare_hosts = "This export leaves the scheme off its URLs, so each was read as starting with a host.";
        let notes = [
            self.has_bare_hosts.then(|| Note::routine(bare_hosts)),
            self.bare_words.doubt("Bare words counted as relative links"),
        ];
        let notes = notes.into_iter().flatten().chain(self.quoted.notes(self.layout.unknown_types)).collect();
        Reading { consumed: self.consumed, notes, crawled_at: self.crawled_at }
    }

    #[inline(always)]
    fn why_not(&mut self, url: &str, source: &str) -> Option<Skip> {
        let layout = self.layout;
        if layout.profile.has_start_row && source.is_empty() {
            return Some(Skip::StartOfCrawl);
        }
        if layout.profile.is_as_written || has_web_scheme(url) || url == "#" {
            return None;
        }
        self.why_no_link(url)
    }

    #[inline(never)]
    fn why_no_link(&mut self, url: &str) -> Option<Skip> {
        let layout = self.layout;
        let is_bare_word = !is_link(url) && !url.contains(['/', '.', '#']);
        if url.trim_matches(['-', '`', '\u{1f}']).is_empty() || layout.joiner.is_some_and(|joiner| joiner == url) {
            Some(Skip::EmptyRow)
        } else if url.eq_ignore_ascii_case(&layout.destination_name) {
            Some(Skip::RepeatedHeader)
        } else if is_placeholder(url) || (url.contains(' ') && !is_link(url) && !is_path(url)) {
            Some(Skip::NoLinkInCell)
        } else {
            if is_bare_word {
                self.bare_words.add(url);
            }
            None
        }
    }

    #[inline(always)]
    fn status(&mut self, record: &Record<'_>) -> StatusCell {
        match self.status.meaning_in(record) {
            code @ StatusCell::Code(_) => code,
            StatusCell::Empty => {
                let status = self.status_text.meaning_in(record);
                self.quote_status(status, record.trimmed(self.layout.status_text))
            }
            status => self.quote_status(status, record.trimmed(self.layout.status)),
        }
    }

    #[inline]
    fn quote_status(&mut self, status: StatusCell, cell: &str) -> StatusCell {
        match status {
            StatusCell::Empty | StatusCell::Code(_) | StatusCell::Word { is_plain: true, .. } => {}
            StatusCell::Word { .. } | StatusCell::Class(_) => self.quoted.status_words.add(cell),
            StatusCell::Unreadable => self.quoted.unknown_statuses.add(cell),
        }
        status
    }

    fn figure<T>(&mut self, record: &Record<'_>, column: usize, read: fn(&str) -> Option<T>) -> Option<T> {
        let cell = record.trimmed(Some(column));
        let figure = read(cell);
        if figure.is_none() && !is_placeholder(cell) {
            self.quoted.unknown_numbers.add(cell);
        }
        figure
    }

    #[inline(always)]
    fn kind(&mut self, row_type: RowType, record: &Record<'_>) -> RowKind {
        let written = || record.trimmed(self.layout.row_type);
        match row_type {
            RowType::CrawlersHyperlink | RowType::Hyperlink => RowKind::Hyperlink,
            RowType::Empty => self.layout.asset_kind.unwrap_or(RowKind::Hyperlink),
            RowType::Asset(RowKind::Embedded) | RowType::Unknown
                if self.layout.images_are_links && layout::is_text_or_image_link(written()) =>
            {
                RowKind::Hyperlink
            }
            RowType::Asset(kind) => kind,
            RowType::Unknown => {
                self.quoted.unknown_types.add(written());
                match self.layout.unknown_types {
                    UnknownTypes::Assets => RowKind::Other,
                    UnknownTypes::Links => RowKind::Hyperlink,
                }
            }
        }
    }

    /// A page's address is never relative, so a row whose source lacks a scheme leaves it off both ends.
    #[inline(always)]
    fn names_bare_hosts(&mut self, source: &str, url: &str) -> bool {
        let is_bare = |url: &str| !has_web_scheme(url) && starts_with_host(url);
        let is_backlink = self.layout.shape.evidence == Evidence::Destinations;
        let has_bare_hosts = is_bare(source) || (is_backlink && is_bare(url));
        self.has_bare_hosts |= has_bare_hosts;
        has_bare_hosts || is_backlink
    }

    /// Returns whether the crawler has made a URL absolute, so that it no longer shows how the page wrote it.
    #[inline(always)]
    fn is_resolved(&self, url: &str, has_bare_hosts: bool) -> bool {
        let is_absolute = has_web_scheme(url) || has_bare_hosts || scheme_of(url).is_some();
        self.layout.shape.has_only_sources || (is_absolute && !self.layout.profile.is_as_written)
    }
}

/// Gives a link the end of its redirects. A loop is given as a redirect to the link itself.
#[inline(never)]
fn add_chain<'a>(link: &mut RawLink<'a>, columns: &ChainColumns, record: &Record<'a>) {
    let chain = columns.chain_in(record);
    let [first, .., last] = chain.steps[..] else {
        link.final_url = "";
        link.facts.status = link.facts.status.or(chain.steps.first().and_then(|only| only.status));
        return;
    };
    link.final_url = if chain.is_loop { link.url } else { last.url };
    link.facts.final_status = last.status;
    if first.status.is_none() && columns.has_statuses() {
        link.facts.status = Some(REDIRECT_CLASS);
        link.facts.is_status_a_class = true;
    }
}

#[inline(never)]
fn indexing(record: &Record<'_>, layout: &Layout, status: Option<u16>) -> Indexing {
    let obstacle = record.trimmed(layout.indexability).to_lowercase();
    let is_html = layout.content_type.is_none_or(|column| record.get(column).contains("html"));
    if obstacle.contains("noindex") {
        Indexing::Noindex
    } else if obstacle.is_empty() && is_html && matches!(status, Some(200..=299)) {
        Indexing::Indexable
    } else {
        Indexing::Other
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
