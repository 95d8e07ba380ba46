//! What a file says of the site's URLs: which it holds, their statuses, and where they redirect.

use foldhash::{HashMap, HashSet};

use super::ids::{Key, Numbering};
use super::key_set::{KeyList, KeySet};
use super::link::Link;
use crate::audit::structure::graph::Edge;
use crate::link::{Resolved, without_fragment};
use crate::read::RowKind;

/// A longer chain is taken for a loop. Browsers give up after twenty.
const LONGEST_CHAIN: usize = 100;
/// Numbered in a row, their cache misses overlap.
const NUMBERED_AT_ONCE: usize = 512;

/// Where a redirect or a canonical points.
#[derive(Debug)]
struct Pointer {
    url: Box<str>,
    key: Key,
    is_on_site: bool,
}

#[derive(Debug, Default)]
pub struct Urls {
    numbers: Numbering,
    /// By number. 0 where none is known.
    statuses: Vec<u16>,
    redirects: HashMap<Key, Pointer>,
    canonicals: HashMap<Key, Pointer>,
    /// Destinations on any host that an export with statuses did not check.
    unchecked: HashSet<Key>,
    /// Destinations with neither a status nor a page, as in a list, need no number.
    bare: KeySet,
}

/// A destination on the site that has no number yet.
struct Mention {
    url: Key,
    status: u16,
    /// Set for a hyperlink on a named page: the run of that page.
    run: Option<u32>,
    is_followed: bool,
}

#[derive(Default)]
pub struct ChunkUrls {
    mentions: Vec<Mention>,
    /// Each with the URL that it starts from.
    redirects: Vec<(Key, Pointer)>,
    canonicals: Vec<(Key, Pointer)>,
    unchecked: Vec<Key>,
    bare: Vec<Key>,
}

#[derive(Default)]
pub struct UrlTally {
    urls: Urls,
    /// Each hyperlink within the site, from the number of its page to that of its URL.
    edges: Vec<Edge>,
    bare: KeyList,
}

/// A suggested URL, checked against the file.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Suggestion {
    pub url: Option<String>,
    /// The file holds it, with no error status.
    pub is_seen: bool,
    pub is_loop: bool,
}

impl ChunkUrls {
    /// `run` is given for a hyperlink on a named page of the site.
    #[inline(always)]
    pub fn add(&mut self, link: &Link<'_>, run: Option<u32>) {
        let facts = link.raw.facts;
        if matches!(facts.kind, RowKind::Redirect | RowKind::Canonical) || !link.raw.final_url.is_empty() {
            self.add_pointer(link);
        }
        if link.shape.has_status_column && (facts.status.is_none() || facts.is_disallowed) {
            self.unchecked.push(link.target_key);
        }
        if !link.ends_on_site() || link.is_missing && !link.is_counted {
            return;
        }
        let status = if link.is_missing { MISSING } else { facts.status.unwrap_or_default() };
        if status == 0 && run.is_none() {
            self.bare.push(link.target_key);
        } else {
            self.mentions.push(Mention { url: link.target_key, status, run, is_followed: !facts.is_nofollow });
        }
    }

    #[cold]
    fn add_pointer(&mut self, link: &Link<'_>) {
        let mut end = Resolved::default();
        let (from, to, is_on_site) = if link.raw.final_url.is_empty() {
            (link.page.address.without_fragment(), link.target, link.ends_on_site())
        } else if end.parse(link.raw.final_url).is_ok() {
            (link.target, end.without_fragment(), link.site.covers(link.site.reason(end.host())))
        } else {
            return;
        };
        let is_canonical = link.raw.facts.kind == RowKind::Canonical;
        if is_canonical && from == to || !link.page.is_named {
            return;
        }
        let pointers = if is_canonical { &mut self.canonicals } else { &mut self.redirects };
        pointers.push((Key::of(from), Pointer { url: to.into(), key: Key::of(to), is_on_site }));
    }
}

impl UrlTally {
    /// `pages` has the page of each run. Leaves the chunk empty.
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
            urls.insert(pointer.key, 0);
        }
        add_pointers(&mut urls.redirects, &mut chunk.redirects);
        add_pointers(&mut urls.canonicals, &mut chunk.canonicals);
        urls.unchecked.extend(chunk.unchecked.drain(..));
        self.bare.extend(chunk.bare.drain(..));
    }

    /// Numbers the pages too, which no link may lead to.
    pub fn finish<'a>(mut self, pages: impl Iterator<Item = &'a str>) -> (Urls, Vec<Edge>) {
        for page in pages {
            self.urls.insert(Key::of(without_fragment(page)), 0);
        }
        (Urls { bare: self.bare.finish(), ..self.urls }, self.edges)
    }
}

/// Of two rows that disagree, the same one wins in any order.
fn add_pointers(known: &mut HashMap<Key, Pointer>, new: &mut Vec<(Key, Pointer)>) {
    for (from, pointer) in new.drain(..) {
        if known.get(&from).is_none_or(|earlier| pointer.url < earlier.url) {
            known.insert(from, pointer);
        }
    }
}

impl Urls {
    /// The worst status wins, so that the order of rows does not matter.
    #[inline]
    fn insert(&mut self, url: Key, status: u16) -> u32 {
        let (number, _) = self.numbers.insert(url);
        match self.statuses.get_mut(number as usize) {
            Some(known) => *known = status.max(*known),
            None => self.statuses.push(status),
        }
        number
    }

    pub(crate) fn len(&self) -> usize {
        self.numbers.len()
    }

    pub(crate) fn number(&self, url: Key) -> Option<u32> {
        self.numbers.get(url)
    }

    pub(crate) fn key(&self, number: u32) -> Key {
        self.numbers.key(number)
    }

    pub(crate) fn status(&self, number: u32) -> u16 {
        Some(self.statuses[number as usize]).filter(|status| *status != MISSING).unwrap_or_default()
    }

    pub(crate) fn is_unchecked(&self, url: Key) -> bool {
        self.unchecked.contains(&url)
    }

    pub(crate) fn has_redirect(&self, url: Key) -> bool {
        self.redirects.contains_key(&url)
    }

    /// The URL on the site that another stands for, unless it stands for itself.
    #[inline]
    pub(crate) fn fold(&self, url: Key) -> Option<(Key, &str)> {
        let on_site = |pointer: &&Pointer| pointer.is_on_site;
        let step = |from: Key| self.redirects.get(&from).filter(on_site).or(self.canonicals.get(&from).filter(on_site));
        end_of_chain(url, step).ok()?.map(|end| (end.key, &*end.url))
    }

    /// `link` is where the link goes now, and `guess` what its finding makes of that.
    pub(crate) fn suggest(&self, link: &str, guess: &str) -> Suggestion {
        let address = without_fragment(guess);
        let fragment = guess.get(address.len()..).unwrap_or_default();
        let follow = |url: &str| end_of_chain(Key::of(url), |from| self.redirects.get(&from));
        // Where the link's own redirects end on the site, that is the answer.
        let own_end = follow(link).ok().flatten().filter(|end| end.is_on_site && self.is_sound(end.key));
        let start = own_end.map_or_else(|| self.known_form(address), |end| end.url.to_string());
        let Ok(end) = follow(&start) else { return Suggestion { is_loop: true, ..Suggestion::default() } };
        let end = end.map_or(start.as_str(), |end| &end.url);
        let is_new = !end.is_empty() && end != link;
        Suggestion {
            url: is_new.then(|| [end, fragment].concat()),
            is_seen: is_new && self.is_sound(Key::of(end)),
            is_loop: false,
        }
    }

    /// Takes or drops a closing slash if only that form is known.
    fn known_form(&self, url: &str) -> String {
        let is_known = |url: &str| self.holds(Key::of(url)) || self.has_redirect(Key::of(url));
        if is_known(url) {
            return url.to_owned();
        }
        let (path, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let other = path.strip_suffix('/').map_or_else(|| [path, "/", query].concat(), |path| [path, query].concat());
        if is_known(&other) { other } else { url.to_owned() }
    }

    fn is_sound(&self, url: Key) -> bool {
        const FIRST_ERROR: u16 = 400;
        match self.number(url) {
            Some(number) => self.statuses[number as usize] < FIRST_ERROR,
            None => self.bare.contains(url),
        }
    }

    fn holds(&self, url: Key) -> bool {
        self.number(url).is_some() || self.bare.contains(url)
    }
}

/// Stands for the status of a URL that no file of a folder answers.
const MISSING: u16 = u16::MAX;

struct Loop;

fn end_of_chain<'a>(start: Key, step: impl Fn(Key) -> Option<&'a Pointer>) -> Result<Option<&'a Pointer>, Loop> {
    let chain = std::iter::successors(step(start), |pointer| step(pointer.key));
    match chain.take(LONGEST_CHAIN + 1).enumerate().last() {
        Some((LONGEST_CHAIN, _)) => Err(Loop),
        end => Ok(end.map(|(_, pointer)| pointer)),
    }
}
