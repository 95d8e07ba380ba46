//! Parses the HTML files of a built site on all threads: their links and assets, their ids, and their roles.

use std::ops::{ControlFlow, Range};

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use xxhash_rust::xxh3::xxh3_64;

use super::links::ParsedLinks;
use super::marks::{PageMarks, further_assets};
use super::server::Server;
use crate::budget::Budget;
use crate::link::{Base, Resolved, without_fragment};
use crate::parallel::{Pipeline, in_order};
use crate::read::markup::{self, Token};
use crate::read::page::{Address, PageLinks, PendingLink, cut_short};
use crate::read::raw::{RawLink, RowKind, Sink};
use crate::say;
use crate::scratch::RecordWriter;
use crate::words::{Outcome, Problem, Stop, quote};

/// A file that starts with one of these elements is XML, which a mirroring tool or a generator has saved as `.html`.
const FEED_ELEMENTS: [&str; 5] = ["rss", "feed", "rdf:rdf", "urlset", "sitemapindex"];
/// Search engines check who owns a site by a file whose name starts with one of these.
const OWNERSHIP_FILES: [&str; 5] = ["google", "yandex_", "baidu_verify", "naver", "pinterest-"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PageRole {
    Ordinary,
    /// The page asks search engines not to list it.
    Noindex,
    /// A form or a frame opens the page, so no click is meant to lead to it.
    Aside,
    /// The file only redirects, or is a scrap of markup or text.
    NoPage,
}

#[derive(Debug)]
pub struct BuiltPage {
    /// The page's path on the site, of which `url` is the absolute form.
    pub path: String,
    pub url: String,
    pub role: PageRole,
    /// The `href` of the page's `base` element.
    pub(super) base: String,
    /// The page's meta refresh sends a visitor to this URL.
    pub(super) refresh: Option<Resolved>,
    /// The number of the page's links and assets in the folder's list of all links.
    pub(super) rows: u64,
    /// The hashes of the page's ids and anchor names, sorted.
    ids: Box<[u64]>,
}

impl BuiltPage {
    /// Returns true if a browser would find nothing at this fragment, which starts with its `#`.
    pub fn lacks(&self, fragment: &str) -> bool {
        let name = fragment.strip_prefix('#').unwrap_or_default();
        let name = name.split_once(":~:").map_or(name, |(name, _directive)| name);
        // Scripts read routes (`#/cart`) and parameters (`#tag=news`), and a stub's script passes the fragment on.
        let is_for_a_script = name.starts_with(['!', '/']) || name.contains('=') || self.role == PageRole::NoPage;
        let has = |id: &str| self.ids.binary_search(&xxh3_64(id.as_bytes())).is_ok();
        if name.is_empty() || is_for_a_script || has(name) {
            return false;
        }
        let decoded = percent_decode_str(name).decode_utf8_lossy();
        // A script on a page of source code marks a range of lines, such as `#L2-L5` or `#2-5`.
        let is_line = |id: &str| id.trim_start_matches('L').parse::<u64>().is_ok() && has(id);
        let is_range = name.split_once('-').is_some_and(|(first, last)| is_line(first) && is_line(last));
        !has(&decoded) && !decoded.eq_ignore_ascii_case("top") && !is_range
    }
}

pub struct ParsedPage<'a> {
    pub page: BuiltPage,
    /// The files that the page's forms and frames open.
    pub opened_files: HashSet<&'a str>,
    /// The files that the page's refresh leads to and, if [`PageParser::lists_hyperlinks`] is set, those that it links
    /// to.
    pub linked_files: HashSet<&'a str>,
    /// The file is a feed, which was not read.
    pub is_feed: bool,
    pub ends_in_comment: bool,
    pub is_saved_by_a_browser: bool,
    /// Some link holds bytes that the page's charset does not decode.
    pub has_undecoded_link: bool,
}

struct PageSink<'a, 'b> {
    links: &'a mut ParsedLinks<'b>,
    has_hyperlink: bool,
    has_undecoded_link: bool,
    hyperlinks: Option<HashSet<String>>,
}

impl Sink for PageSink<'_, '_> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        self.links.push(&link)?;
        self.has_undecoded_link |= !link.url.is_ascii() && link.url.contains(char::REPLACEMENT_CHARACTER);
        if link.facts.kind == RowKind::Hyperlink {
            self.has_hyperlink = true;
            if let Some(hyperlinks) = &mut self.hyperlinks {
                hyperlinks.insert(without_fragment(link.url).to_owned());
            }
        }
        Ok(())
    }
}

/// Parses one file, and adds its links to `links`.
fn parse<'a>(file: &str, parser: &PageParser<'a>, links: &mut ParsedLinks<'_>) -> Outcome<ParsedPage<'a>> {
    let PageParser { server, lists_hyperlinks, budget } = *parser;
    let path = server.path_of(file);
    let is_redirected_away = path.is_err();
    let (Ok(path) | Err(path)) = path;
    let address =
        server.home.join(&path).map_err(|error| Problem::invalid(say!("Its name makes no URL: {}.", error)))?;
    let address = Base::new(address);
    let hyperlinks = lists_hyperlinks.then(HashSet::default);
    let mut sink = PageSink { links, has_hyperlink: false, has_undecoded_link: false, hyperlinks };
    let mut page = PageLinks::new(Address { source: "", base: "" }, &mut sink);
    let mut marks = PageMarks::default();
    let (mut has_element, mut is_feed, mut ends_in_comment) = (false, false, false);
    markup::walk(server.content.files[file].html_text(budget)?, budget, |token| {
        match token {
            Token::CutShort => return Err(cut_short().into()),
            Token::OpenComment => ends_in_comment = true,
            Token::Start(tag) if !has_element && FEED_ELEMENTS.contains(&tag.name.as_str()) => {
                is_feed = true;
                return Ok(ControlFlow::Break(()));
            }
            Token::Start(_) => has_element = true,
            _ => {}
        }
        let is_part_of_the_page = !page.is_in_template();
        if is_part_of_the_page {
            marks.take(token, page.is_in_shadow_root());
        }
        page.take(token, 0)?;
        if is_part_of_the_page && let Token::Start(tag) = token {
            for (url, row_type) in further_assets(tag) {
                page.add_asset(&pending(tag.line, url, page.position()), RowKind::Embedded, row_type)?;
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    page.close_link()?;

    let base = marks.base.take().unwrap_or_default();
    let links_base = address.join(&base).map_or_else(|_| address.clone(), Base::new);
    let resolved = |url: &String| {
        let mut resolved = Resolved::default();
        links_base.resolve(url, &mut resolved).ok().map(|()| resolved)
    };
    let written_refresh = marks.refresh();
    let mut refresh = written_refresh.and_then(|refresh| resolved(&refresh.url));
    refresh.take_if(|target| server.file_at(target) == Some(file));
    if let (Some(written), Some(_)) = (written_refresh, &refresh) {
        page.add_asset(&pending(written.line, &written.url, "head"), RowKind::Redirect, "Meta Refresh")?;
    }
    let rows = page.consumed;
    let is_scrap = !marks.has_page_element && !sink.has_hyperlink;
    let is_stub = refresh.is_some() || (rows == 0 && marks.has_redirecting_script());
    let is_proof_of_ownership = rows == 0 && OWNERSHIP_FILES.iter().any(|start| file.starts_with(start));
    let role = if is_stub || is_redirected_away || is_scrap || is_proof_of_ownership {
        PageRole::NoPage
    } else if marks.is_noindex {
        PageRole::Noindex
    } else {
        PageRole::Ordinary
    };
    marks.ids.sort_unstable();
    let files_at = |urls: &HashSet<String>| -> Outcome<HashSet<&'a str>> {
        let mut files = HashSet::default();
        for url in urls {
            budget.spend_address(base.len())?;
            files.extend(resolved(url).and_then(|url| server.file_at(&url)));
        }
        Ok(files)
    };
    let mut linked_files = files_at(&sink.hyperlinks.unwrap_or_default())?;
    linked_files.extend(refresh.as_ref().and_then(|target| server.file_at(target)));
    Ok(ParsedPage {
        opened_files: files_at(&marks.opens)?,
        linked_files,
        is_feed,
        ends_in_comment,
        is_saved_by_a_browser: marks.is_saved_by_a_browser,
        has_undecoded_link: sink.has_undecoded_link,
        page: BuiltPage { path, url: address.as_str().to_owned(), role, base, refresh, rows, ids: marks.ids.into() },
    })
}

fn pending(line: u64, url: &str, position: &'static str) -> PendingLink {
    PendingLink { line, url: url.to_owned(), position, ..PendingLink::default() }
}

/// A thread takes this many pages at a time, which evens out their sizes.
const PAGES_AT_ONCE: usize = 8;

pub struct PageParser<'a> {
    pub server: &'a Server,
    /// Each page's `linked_files` are wanted, to find the pages in dot-folders that something links to.
    pub lists_hyperlinks: bool,
    pub budget: &'a Budget,
}

struct PageWorker<'a> {
    files: Range<usize>,
    links: ParsedLinks<'a>,
    parsed: Vec<ParsedPage<'a>>,
}

impl<'a> PageParser<'a> {
    /// Gives each file's page to `take`, in order, and adds its links to `links`.
    pub fn parse_all(
        &self,
        files: &[String],
        links: &mut RecordWriter,
        mut take: impl FnMut(&str, ParsedPage<'a>) + Send,
    ) -> Outcome<()> {
        for file in files {
            self.budget.spend_bytes(self.server.content.files[file].size()?)?;
        }
        let mut starts = (0..files.len()).step_by(PAGES_AT_ONCE);
        let threads = self.budget.machine.threads.get().min(starts.len());
        let pipeline = Pipeline {
            new_state: || PageWorker { files: 0..0, links: ParsedLinks::new(self.budget), parsed: Vec::new() },
            take: |worker: &mut PageWorker<'a>| {
                let Some(start) = starts.next() else { return Ok(false) };
                worker.files = start..files.len().min(start + PAGES_AT_ONCE);
                Ok(true)
            },
            work: |worker: &mut PageWorker<'a>| {
                let parse_one =
                    |file: &String| parse(file, self, &mut worker.links).map_err(|stop| in_file(stop, file));
                worker.parsed = files[worker.files.clone()].iter().map(parse_one).collect::<Outcome<_>>()?;
                Ok(())
            },
            merge: |worker: &mut PageWorker<'a>| {
                let parsed = worker.parsed.drain(..);
                files[worker.files.clone()].iter().zip(parsed).for_each(|(file, page)| take(file, page));
                worker.links.move_to(links)
            },
        };
        in_order(threads, pipeline)
    }
}

fn in_file(stop: Stop, file: &str) -> Stop {
    match stop {
        Stop::Refused(problem) => Problem::new(problem.kind, say!("In {}: {}", quote(file), problem)).into(),
        failed @ Stop::Failed(_) => failed,
    }
}
