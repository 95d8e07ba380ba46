//! Gathers what a file says of the site's URLs.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::ids::{Key, KeyList};
use super::judge::Link;
use super::urls::{Status, Urls};
use crate::audit::findings::staging::Staging;
use crate::audit::structure::graph::Edge;
use crate::link::{Base, Resolved};
use crate::read::{Folder, RowKind, Served};

/// This many URLs are looked up together, so that their cache misses overlap.
const NUMBERED_AT_ONCE: usize = 512;
const NOT_FOUND: u16 = 404;

/// A destination on the site that has no number yet.
struct Mention {
    url: Key,
    status: Status,
    /// For a hyperlink on a named page, this is the index of that page's run of rows in the chunk.
    run: Option<u32>,
    is_followed: bool,
}

/// A URL under a preview domain, whose host is a copy of the site if the site has the same path.
struct Preview {
    host: Key,
    /// The URL with the same path on the site. Every site has the path `/`, so that one gives `None`.
    on_site: Option<Box<str>>,
}

#[derive(Default)]
pub struct ChunkUrls {
    mentions: Vec<Mention>,
    /// Each redirect and each canonical is paired with the URL that it starts from.
    redirects: Vec<(Key, Pointer)>,
    canonicals: Vec<(Key, Pointer)>,
    inlinks: Vec<(Key, u32)>,
    unchecked: Vec<Key>,
    bare: Vec<Key>,
    disallowed: Vec<(Key, Box<str>)>,
    previews: Vec<(Key, Preview)>,
}

impl ChunkUrls {
    /// Adds a row. `run` is given only for a hyperlink on a named page of the site.
    #[inline(always)]
    pub fn add(&mut self, link: &Link<'_>, run: Option<u32>) {
        let facts = link.raw.facts;
        if matches!(facts.kind, RowKind::Redirect | RowKind::Canonical)
            || !link.raw.final_url.is_empty()
            || link.served.is_some()
        {
            self.add_pointers(link);
        }
        if let Some(inlinks) = facts.inlinks {
            self.inlinks.push((link.target_key, inlinks));
        }
        if link.shape.has_status_column && (facts.status.is_none() || facts.is_disallowed) {
            self.unchecked.push(link.target_key);
        }
        if facts.is_disallowed {
            self.disallowed.push((link.target_key, link.target.into()));
        }
        if link.host_facts.staging == Staging::Preview {
            self.add_preview(link);
        }
        if !link.ends_on_site() || link.is_missing() && facts.kind == RowKind::Embedded {
            return;
        }
        let status = if link.is_missing() { Status::MISSING } else { Status::of(facts.status) };
        if status == Status::UNKNOWN && run.is_none() {
            self.bare.push(link.target_key);
        } else {
            self.mentions.push(Mention { url: link.target_key, status, run, is_followed: !facts.is_nofollow });
        }
    }

    #[cold]
    fn add_preview(&mut self, link: &Link<'_>) {
        let path = link.resolved.path();
        let on_site = (path != "/").then(|| [link.site.base().origin(), path].concat().into());
        let host = Key::of(link.resolved.host().unwrap_or_default());
        self.previews.push((link.target_key, Preview { host, on_site }));
    }

    #[cold]
    fn add_pointers(&mut self, link: &Link<'_>) {
        let (raw, from) = (link.raw, link.page.key);
        if let Some(end) = resolved_against(link.target, raw.final_url) {
            self.redirects.push((link.target_key, pointer_to(&end, raw.facts.final_status, link)));
        }
        if let (Some(folder), Some(Served::Redirect { .. })) = (link.folder, link.served) {
            let (end, is_dead) = folder.follow(link.resolved);
            self.redirects.push((link.target_key, pointer_to(&end, is_dead.then_some(NOT_FOUND), link)));
        }
        if !matches!(raw.facts.kind, RowKind::Redirect | RowKind::Canonical) {
            return;
        }
        let (url, key, is_on_site) = (link.target.into(), link.target_key, link.ends_on_site());
        let pointer = Pointer { url, key, is_on_site, status: raw.facts.status };
        match raw.facts.kind {
            RowKind::Redirect if link.page.is_named => self.redirects.push((from, pointer)),
            RowKind::Canonical if link.page.is_named && from != key && !link.is_missing() => {
                self.canonicals.push((from, pointer))
            }
            _ => {}
        }
    }
}

fn resolved_against(base: &str, url: &str) -> Option<Resolved> {
    if url.is_empty() {
        return None;
    }
    let mut resolved = Resolved::default();
    Base::parse_web(base)?.resolve(url, &mut resolved).ok()?;
    Some(resolved)
}

fn pointer_to(end: &Resolved, status: Option<u16>, link: &Link<'_>) -> Pointer {
    let url = end.without_fragment();
    Pointer { url: url.into(), key: Key::of(url), is_on_site: link.site.covers(link.site.reason(end.host())), status }
}

#[derive(Default)]
pub struct UrlTally {
    urls: Urls,
    redirects: HashMap<Key, Pointer>,
    canonicals: HashMap<Key, Pointer>,
    /// Each hyperlink within the site, from the number of its page to that of its URL.
    edges: Vec<Edge>,
    bare: KeyList,
    previews: HashMap<Key, Preview>,
}

impl UrlTally {
    /// Takes over a chunk's URLs, and leaves the chunk empty. `pages` has the page number of each of its runs.
    pub fn append(&mut self, chunk: &mut ChunkUrls, pages: &[u32]) {
        let urls = &mut self.urls;
        for mentions in chunk.mentions.chunks(NUMBERED_AT_ONCE) {
            urls.numbers.fetch(mentions.iter().map(|mention| mention.url));
            for mention in mentions {
                let number = urls.insert(mention.url, mention.status);
                if let Some(run) = mention.run {
                    self.edges.push(Edge::new(pages[run as usize], number, mention.is_followed));
                }
            }
        }
        chunk.mentions.clear();
        for (_, pointer) in chunk.redirects.iter().chain(&chunk.canonicals).filter(|(_, pointer)| pointer.is_on_site) {
            urls.insert(pointer.key, Status::of(pointer.status));
        }
        add_pointers(&mut self.redirects, &mut chunk.redirects);
        add_pointers(&mut self.canonicals, &mut chunk.canonicals);
        urls.inlinks.extend(chunk.inlinks.drain(..));
        urls.unchecked.extend(chunk.unchecked.drain(..));
        self.bare.extend(chunk.bare.drain(..));
        for (key, url) in chunk.disallowed.drain(..) {
            urls.disallowed.entry(key).or_insert(url);
        }
        for (key, preview) in chunk.previews.drain(..) {
            self.previews.entry(key).or_insert(preview);
        }
    }

    /// Follows the redirects and canonicals to their ends. The pages are numbered too, since some have no link to them.
    pub fn finish<'a>(self, pages: impl Iterator<Item = &'a str>, folder: Option<&Folder>) -> (Urls, Vec<Edge>) {
        let Self { mut urls, redirects, canonicals, edges, bare, previews, .. } = self;
        for page in pages {
            urls.insert(Key::of(page), Status::UNKNOWN);
        }
        let on_site = |pointer: &&Pointer| pointer.is_on_site;
        let fold = |from: Key| redirects.get(&from).filter(on_site).or(canonicals.get(&from).filter(on_site));
        let mut folds = ends_of(redirects.keys().chain(canonicals.keys()).copied(), fold);
        folds.retain(|_, end| matches!(end, End::At(_)));
        let redirects = ends_of(redirects.keys().copied(), |from| redirects.get(&from));
        let mut urls = Urls { bare: bare.finish(), redirects, folds, are_of_a_folder: folder.is_some(), ..urls };
        let has_url = |url: &str| match folder {
            Some(folder) => folder.answers(url),
            None => urls.is_sound(Key::of(&urls.known_form(url))),
        };
        let shares_a_path = |preview: &&Preview| preview.on_site.as_deref().is_some_and(has_url);
        let copies: HashSet<Key> = previews.values().filter(shares_a_path).map(|preview| preview.host).collect();
        urls.previews = previews.iter().map(|(url, preview)| (*url, copies.contains(&preview.host))).collect();
        (urls, edges)
    }
}

/// Where two rows disagree on a URL's target, the alphabetically first wins, so that their order does not matter.
fn add_pointers(known: &mut HashMap<Key, Pointer>, new: &mut Vec<(Key, Pointer)>) {
    for (from, pointer) in new.drain(..) {
        let wins = |earlier: &Pointer| (&pointer.url, earlier.status) < (&earlier.url, pointer.status);
        if known.get(&from).is_none_or(wins) {
            known.insert(from, pointer);
        }
    }
}

/// A pointer is the target of one redirect or canonical.
#[derive(Debug, Clone)]
pub struct Pointer {
    pub url: Arc<str>,
    pub key: Key,
    pub is_on_site: bool,
    /// The status of the URL that it points at, if its row gives that.
    pub status: Option<u16>,
}

#[derive(Debug, Clone)]
pub enum End {
    /// The last pointer of the chain.
    At(Pointer),
    Loop,
}

/// Returns the end of the chain from each start that has a step. Each step is taken once, however many chains share it.
fn ends_of<'a>(starts: impl Iterator<Item = Key>, step: impl Fn(Key) -> Option<&'a Pointer>) -> HashMap<Key, End> {
    let mut ends: HashMap<Key, End> = HashMap::default();
    let mut path = Vec::new();
    for start in starts {
        let (mut at, mut end) = (start, End::Loop);
        while let Some(pointer) = step(at) {
            if let Some(known) = ends.get(&at) {
                end = known.clone();
                break;
            }
            // The URL is marked as a loop for now, which is right if the chain comes back to it.
            ends.insert(at, End::Loop);
            path.push(at);
            (at, end) = (pointer.key, End::At(pointer.clone()));
        }
        ends.extend(path.drain(..).map(|url| (url, end.clone())));
    }
    ends
}
