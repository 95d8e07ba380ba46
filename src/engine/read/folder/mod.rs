//! A built site, read as a static host would serve it.
//!
//! Each [`page`] is parsed once, on all threads, and its [`links`] wait in scratch space. They are judged afterwards,
//! when the [`server`] knows every page's ids and redirects. The [`routing`] says how the site's host differs from
//! others.

mod files;
mod links;
mod marks;
mod packed;
mod page;
mod routing;
mod server;

use std::collections::BTreeSet;
use std::io::{self, Write};

use percent_encoding::percent_decode_str;

use self::files::{dot_folder_of, is_html, is_read};
use self::links::LinkBatches;
use self::page::{BuiltPage, PageParser, ParsedPage};
use self::server::Server;
use crate::budget::{Budget, check_folder_files};
use crate::link::{Base, Resolved, Site};
use crate::read::raw::{LinkFacts, RawLink, Reading, RowKind, Sink};
use crate::scratch::{RecordWriter, Records};
use crate::words::{Mentions, Note, Outcome, Problem};

pub use files::FolderFiles;
pub use links::LinkBatch;
pub(super) use packed::{is_part_of_site, site_root};
pub use page::PageRole;
pub use routing::{FUNCTION_FOLDERS, is_settings_file, settings_files};
pub use server::Served;

#[derive(Debug)]
pub struct Folder {
    server: Server,
    /// The links of all pages, in the order of the pages.
    links: Records,
    notes: Vec<Note>,
    has_saved_page: bool,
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
        let mut server = Server::new(content, site, budget)?;
        let mut links = RecordWriter::new(budget.scratch());
        let mut opened = BTreeSet::new();
        let mut oddities = Oddities::default();
        let mut has_saved_page = false;
        let mut files = Vec::from_iter(shown);
        while !files.is_empty() {
            let (mut pages, mut linked) = (Vec::new(), BTreeSet::new());
            let parser = PageParser { server: &server, lists_hyperlinks: !hidden.is_empty(), budget };
            parser.parse_all(&files, &mut links, |file, parsed| {
                linked.extend(parsed.linked_files.iter().filter_map(|file| hidden.take(*file)));
                opened.extend(parsed.opened_files.iter().map(|file| (*file).to_owned()));
                oddities.add(file, &parsed);
                has_saved_page |= parsed.is_saved_by_a_browser;
                if !parsed.is_feed {
                    pages.push((file.to_owned(), parsed.page));
                }
            })?;
            server.pages.extend(pages);
            files = Vec::from_iter(linked);
        }
        for file in opened {
            if let Some(page) = server.pages.get_mut(&file).filter(|page| page.role == PageRole::Ordinary) {
                page.role = PageRole::Aside;
            }
        }
        Ok(Self { notes: oddities.into_notes(&server, &hidden), server, links: links.finish()?, has_saved_page })
    }

    /// Returns the URL at which the folder is served.
    pub fn home(&self) -> &Base {
        &self.server.home
    }

    /// Returns each page together with the path of its file.
    pub fn pages(&self) -> impl Iterator<Item = (&str, &BuiltPage)> {
        self.server.pages.iter().map(|(file, page)| (file.as_str(), page))
    }

    pub fn read(&self, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
        let (mut batches, mut batch) = (self.link_batches(budget)?, LinkBatch::default());
        while !sink.has_enough() && batches.fill(&mut batch)? {
            batch.read(sink)?;
        }
        self.finish_reading(sink)
    }

    /// Returns the pages' links in batches, which can be judged side by side. [`Self::finish_reading`] follows them.
    pub fn link_batches<'a>(&'a self, budget: &'a Budget) -> Outcome<LinkBatches<'a>> {
        Ok(LinkBatches::new(self.server.pages.values(), &self.links, budget)?)
    }

    /// Sends the host's redirect rules to the sink, as the rows that follow the pages' links.
    pub fn finish_reading(&self, sink: &mut impl Sink) -> Outcome<Reading> {
        let mut consumed = self.links.count();
        for (line, source, url) in self.server.exact_redirects() {
            let facts = LinkFacts { kind: RowKind::Redirect, ..LinkFacts::default() };
            sink.link(RawLink { line, url: &url, source: &source, row_type: "Redirect", facts, ..RawLink::default() })?;
            consumed += 1;
        }
        Ok(Reading { notes: self.notes.clone(), ..Reading::new(consumed) })
    }

    /// Writes all that the report depends on: every path, and the bytes of the pages and the settings.
    pub fn add_to_digest(&self, digest: &mut impl Write) -> io::Result<()> {
        let content = &self.server.content;
        for (path, file) in content.files.iter().chain(&content.above) {
            writeln!(digest, "{path}")?;
            if is_read(path) {
                file.copy_to(0, digest)?;
            }
        }
        Ok(())
    }

    /// Returns what a visitor gets who opens a URL.
    pub fn serve(&self, url: &Resolved) -> Served<'_> {
        self.server.serve(url, false)
    }

    /// Returns what a page gets that loads a URL as an image, a script or the like.
    pub fn serve_embedded(&self, url: &Resolved) -> Served<'_> {
        match self.server.serve(url, true) {
            Served::Redirect { .. } if self.server.end_of(url, true).1.is_dead_end() => Served::Nothing,
            served => served,
        }
    }

    /// Returns where the redirects from a URL end, and what is served there. That is still a redirect if they never
    /// end.
    pub fn end_of(&self, url: &Resolved) -> (Resolved, Served<'_>) {
        self.server.end_of(url, false)
    }

    /// Returns the address of the page at which a URL's redirects end, and whether that is a dead end.
    pub fn follow(&self, url: &Resolved) -> (Resolved, bool) {
        match self.end_of(url) {
            (end, Served::Page(page) | Served::Fallback(page)) => (self.resolve(&page.url).unwrap_or(end), false),
            // A loop has no end, so the URL stands for itself.
            (_, Served::Redirect { .. }) => (url.clone(), true),
            (end, served) => (end, served.is_dead_end()),
        }
    }

    /// Returns true if a file answers a URL with no redirect.
    pub fn answers(&self, url: &str) -> bool {
        self.resolve(url).is_some_and(|url| matches!(self.serve(&url), Served::Page(_) | Served::OtherFile))
    }

    pub fn resolve(&self, link: &str) -> Option<Resolved> {
        self.server.resolve(link)
    }

    /// Returns the URL of the file that a missing URL was probably meant to find, such as one in another letter case.
    pub fn near_miss(&self, url: &Resolved) -> Option<Resolved> {
        self.server.near_miss(url)
    }

    /// Returns the name of a file whose routing is not read, such as `_worker.js`, if there is one.
    pub fn unread_routing(&self) -> Option<&str> {
        self.server.routing.unread.as_ref().map(|unread| unread.file.as_str())
    }

    /// Returns the start of a missing URL's path, if a file would answer the rest. For `/docs/a.html` that may be
    /// `/docs/`.
    pub fn path_above_the_files<'u>(&self, url: &'u Resolved) -> Option<&'u str> {
        let path = url.path();
        let mut ends =
            path.match_indices('/').map(|(at, _)| at + 1).filter(|end| *end > self.home().url().path().len());
        let finds_file =
            |rest: &str| self.server.content.find(&percent_decode_str(rest).decode_utf8_lossy()).file().is_some();
        path.get(..ends.find(|end| path.get(*end..).is_some_and(finds_file))?)
    }
}

/// The files that were not read in the usual way.
#[derive(Default)]
struct Oddities {
    feeds: Mentions,
    open_comments: Mentions,
    undecoded: Mentions,
}

impl Oddities {
    fn add(&mut self, file: &str, parsed: &ParsedPage<'_>) {
        if parsed.is_feed {
            self.feeds.add(file);
        }
        if parsed.ends_in_comment {
            self.open_comments.add(file);
        }
        if parsed.has_undecoded_link {
            self.undecoded.add(file);
        }
    }

    fn into_notes(self, server: &Server, unread_pages: &BTreeSet<String>) -> Vec<Note> {
        let (mut dot_folders, mut leaving) = (Mentions::default(), Mentions::default());
        let folders: BTreeSet<&str> = unread_pages.iter().filter_map(|file| dot_folder_of(file)).collect();
        folders.iter().for_each(|folder| dot_folders.add(folder));
        server.content.links.iter().filter(|(_, target)| target.is_none()).for_each(|(link, _)| leaving.add(link));
        let mut undecoded_names = Mentions::default();
        let names = server.content.files.keys();
        names.filter(|file| file.contains(char::REPLACEMENT_CHARACTER)).for_each(|file| undecoded_names.add(file));
        let notes = [
            undecoded_names
                .doubt("These file names are not UTF-8, so links with letters outside ASCII were not checked"),
            dot_folders.routine("Pages in these dot-folders were not read, since nothing links to them"),
            leaving.doubt("These symbolic links lead out of the folder, or nowhere, and were not followed"),
            self.feeds.routine("These files are feeds and not pages, so their links were not counted"),
            self.open_comments.doubt("These pages end inside a comment, so browsers show nothing after its `<!--`"),
            self.undecoded.doubt(
                "Some links could not be checked, because they hold bytes that are not text in their page's charset. \
                 Save these pages as UTF-8",
            ),
        ];
        server.routing.notes().chain(notes.into_iter().flatten()).collect()
    }
}
