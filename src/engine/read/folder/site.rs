//! A built site as a whole: its pages and their links.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use super::files::{FolderFiles, Found, dot_folder_of, is_html};
use super::page::{BuiltPage, PageRole, StoredLink};
use super::pages::PageParser;
use super::server::{Served, Server};
use crate::budget::{Budget, check_folder_files};
use crate::link::{Base, Resolved, Site};
use crate::read::raw::{Facts, RawLink, Reading, RowKind, Sink};
use crate::scratch::{RecordWriter, Records};
use crate::words::{Note, Outcome, Problem};

/// Browsers give up here, so a longer chain has no end that matters.
const MOST_HOPS: usize = 20;

#[derive(Debug)]
pub struct Folder {
    server: Server,
    /// The links of all pages, in the order of the pages.
    links: Records,
    notes: Vec<Note>,
}

impl Folder {
    pub fn open(content: FolderFiles, site: Option<&Site>, budget: &Budget) -> Outcome<Self> {
        check_folder_files(content.files.len() as u64)?;
        let (mut hidden, shown): (BTreeSet<String>, BTreeSet<String>) =
            content.files.keys().filter(|file| is_html(file)).cloned().partition(|file| dot_folder_of(file).is_some());
        if shown.is_empty() {
            return Err(
                Problem::no_links("This folder has no HTML file. Name a built site's folder, or the files.").into()
            );
        }
        let site = site.ok_or_else(|| Problem::no_site("The input does not name it."))?;
        let mut server = Server::new(content, site)?;
        let mut links = RecordWriter::new(budget.scratch());
        let mut opened = Vec::new();
        let mut files = Vec::from_iter(shown);
        while !files.is_empty() {
            let (mut pages, mut linked) = (Vec::new(), BTreeSet::new());
            let parser = PageParser {
                content: &server.content,
                home: &server.home,
                lists_hyperlinks: !hidden.is_empty(),
                budget,
            };
            parser.parse_all(&files, &mut links, |file, parsed| {
                linked.extend(parsed.leads_to.iter().filter_map(|url| hidden.take(server.file_at(url)?)));
                opened.extend(parsed.opens.iter().filter_map(|url| server.file_at(url)).map(str::to_owned));
                pages.push((file.to_owned(), parsed.page));
            })?;
            server.pages.extend(pages);
            files = Vec::from_iter(linked);
        }
        for file in opened {
            if let Some(page) = server.pages.get_mut(&file).filter(|page| page.role == PageRole::Ordinary) {
                page.role = PageRole::Aside;
            }
        }
        Ok(Self { notes: server.notes(&hidden), server, links: links.finish()? })
    }

    /// The URL at which the folder is served.
    pub fn home(&self) -> &Base {
        &self.server.home
    }

    pub fn pages(&self) -> impl Iterator<Item = &BuiltPage> {
        self.server.pages.values()
    }

    pub fn read(&self, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
        let mut links = self.links.reader()?;
        let mut consumed = 0;
        budget.begin_pass(self.links.count());
        for page in self.pages() {
            if sink.has_enough() {
                break;
            }
            for _ in 0..page.rows {
                sink.link(links.next::<StoredLink<'_>>()?.on(page))?;
            }
            consumed += page.rows;
            budget.advance(page.rows as usize)?;
        }
        for (line, source, url) in self.server.exact_redirects() {
            let facts = Facts { kind: RowKind::Redirect, ..Facts::default() };
            sink.link(RawLink { line, url: &url, source: &source, row_type: "Redirect", facts, ..RawLink::default() })?;
            consumed += 1;
        }
        Ok(Reading { notes: self.notes.clone(), ..Reading::of(consumed) })
    }

    pub fn serve(&self, url: &Resolved) -> Served<'_> {
        self.server.serve(url)
    }

    /// Where the redirects from a URL end, as the page there is called, and whether nothing answers there.
    /// In a loop, that is where the last hop leads.
    pub fn follow(&self, url: &Resolved) -> (Resolved, bool) {
        let mut at = url.clone();
        for _ in 0..MOST_HOPS {
            match self.serve(&at) {
                Served::Redirect { to, .. } => at = to,
                Served::Page(page) => return (self.server.resolve(&page.url).unwrap_or(at), false),
                other => return (at, matches!(other, Served::Nothing)),
            }
        }
        (at, false)
    }

    /// The start of a missing URL's path, without which a file would answer it.
    pub fn path_above_the_files<'u>(&self, url: &'u Resolved) -> Option<&'u str> {
        let path = url.path();
        let mut ends =
            path.match_indices('/').map(|(at, _)| at + 1).filter(|end| *end > self.home().url().path().len());
        let finds_file = |rest: &str| {
            matches!(self.server.content.find(&percent_decode_str(rest).decode_utf8_lossy()), Found::File(_))
        };
        path.get(..ends.find(|end| path.get(*end..).is_some_and(finds_file))?)
    }
}
