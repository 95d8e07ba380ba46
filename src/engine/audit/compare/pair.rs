//! Two files side by side, with each URL of the earlier one matched to what it is in the later one.
//!
//! A site may have moved to another host or to https, and single pages may have moved too. Neither hides any progress.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::moves::Move;
use crate::audit::facts::{Facts, UrlId};
use crate::audit::result::Audit;
use crate::audit::tally::ids::Key;
use crate::link::path_on;

/// A crawl is partial only if this many of the pages that it lacks are still linked to, or half of them.
const FEWEST_STILL_LINKED: usize = 5;
/// A site of this many pages does not shrink to one. A firewall's or a maintenance page has then stopped the crawler.
const TOO_MANY_TO_SHRINK_TO_ONE: u64 = 10;

pub struct Pair<'a> {
    pub earlier: &'a Facts,
    pub later: &'a Facts,
    /// This holds each earlier URL's key in the later file, indexed by its earlier id.
    later_keys: Vec<Key>,
    /// This finds a URL's earlier id from its key in the later file.
    earlier_ids: HashMap<Key, UrlId>,
    /// This holds the new address of each earlier page that has moved.
    moved_to: HashMap<UrlId, String>,
    is_earlier_partial: bool,
}

/// A crawl that seems to have stopped early.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartialCrawl {
    /// The crawl has this many source pages.
    pub pages: u64,
    /// The crawl that it was compared with has this many source pages.
    pub before: u64,
}

/// A page's age says whether the earlier file crawled it, only knew of it, or did not have it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Age {
    CrawledBefore,
    /// The page may well have been there, but the earlier crawl did not get to it.
    NotReachedBefore,
    New,
}

impl<'a> Pair<'a> {
    pub fn new(earlier: &'a Facts, later: &'a Facts) -> Self {
        let mut pair = Self {
            earlier,
            later,
            later_keys: Vec::new(),
            earlier_ids: HashMap::default(),
            moved_to: HashMap::default(),
            is_earlier_partial: false,
        };
        // The match runs from the later file's side too, since older formats kept only the hashes of some URLs.
        let mut relocated: HashMap<Key, Key> = HashMap::default();
        for id in 0..later.urls.len() as UrlId {
            let former_keys = later.text(id).into_iter().flat_map(|url| pair.former_keys(url));
            relocated.extend(former_keys.map(|former| (former, later.key(id))));
        }
        for id in 0..earlier.urls.len() as UrlId {
            let own = earlier.key(id);
            let key = match (relocated.get(&own), earlier.text(id)) {
                (Some(relocated), _) => *relocated,
                (None, Some(url)) if later.id(own).is_none() => Key::of(&pair.on_later_origin(url)),
                (None, _) => own,
            };
            pair.later_keys.push(key);
            pair.earlier_ids.insert(key, id);
        }
        // A URL that is a page in both files is matched with itself, even if another URL has moved to it.
        pair.earlier_ids.extend(earlier.pages().map(|(id, _)| (earlier.key(id), id)));
        pair.is_earlier_partial = pair.partial_earlier_crawl().is_some();
        pair
    }

    /// Matches each page that has moved with its new address from now on.
    pub fn follow(&mut self, moves: &[Move]) {
        for page in moves {
            let (Some(id), Some(to)) = (self.earlier.id(Key::of(&page.from)), &page.to) else { continue };
            self.later_keys[id as usize] = Key::of(to);
            self.earlier_ids.entry(Key::of(to)).or_insert(id);
            self.moved_to.insert(id, to.clone());
        }
    }

    pub fn later_key(&self, earlier_url: UrlId) -> Key {
        self.later_keys[earlier_url as usize]
    }

    pub fn earlier_id(&self, later_url: UrlId) -> Option<UrlId> {
        self.earlier_ids.get(&self.later.key(later_url)).copied()
    }

    /// Returns the address that an earlier URL has now, or `None` if an older data format kept only its hash.
    pub fn later_address(&self, earlier_url: UrlId) -> Option<Cow<'_, str>> {
        match self.moved_to.get(&earlier_url) {
            Some(to) => Some(to.into()),
            None => self.earlier.text(earlier_url).map(|url| self.on_later_origin(url)),
        }
    }

    pub fn on_later_origin<'u>(&self, url: &'u str) -> Cow<'u, str> {
        let path = self.former_origins().find_map(|origin| path_on(url, origin));
        path.map_or(url.into(), |path| [self.later.origin(), path].concat().into())
    }

    fn former_origins(&self) -> impl Iterator<Item = &str> {
        self.earlier.origins.iter().map(String::as_str).filter(|origin| *origin != self.later.origin())
    }

    /// Returns the keys that a later URL may have had before the site moved.
    fn former_keys(&self, url: &str) -> impl Iterator<Item = Key> {
        let path = path_on(url, self.later.origin());
        self.former_origins().filter_map(move |origin| Some(Key::of(&[origin, path?].concat())))
    }

    /// Returns whether `test` holds for a later URL under any key that the earlier file may know it by.
    pub fn under_any_earlier_key(&self, later_url: UrlId, test: impl Fn(Key) -> bool) -> bool {
        let mut former_keys = self.later.text(later_url).into_iter().flat_map(|url| self.former_keys(url));
        test(self.later.key(later_url)) || former_keys.any(test)
    }

    pub fn age_of(&self, later_page: UrlId) -> Age {
        let earlier = self.earlier;
        if self.earlier_id(later_page).is_some_and(|id| earlier.has_crawled(earlier.key(id))) {
            return Age::CrawledBefore;
        }
        // Every page of a folder is crawled, so a page that it lacked was not there.
        let was_linked =
            !earlier.shows.is_folder && self.under_any_earlier_key(later_page, |url| earlier.links_to_a_page_at(url));
        if was_linked || self.is_earlier_partial { Age::NotReachedBefore } else { Age::New }
    }

    /// Returns the sizes of both crawls, if the later one seems to have stopped early.
    pub fn partial_later_crawl(&self) -> Option<PartialCrawl> {
        let later = self.later;
        let pages = self.earlier.source_pages().map(|page| self.later_key(page));
        let lacking = pages.filter(|page| !later.has_crawled(*page));
        judge_partial(later, self.earlier, lacking.map(|page| could_have_crawled(later, page)))
    }

    fn partial_earlier_crawl(&self) -> Option<PartialCrawl> {
        let earlier = self.earlier;
        let was_crawled = |page: UrlId| self.under_any_earlier_key(page, |url| earlier.has_crawled(url));
        let lacking = self.later.source_pages().filter(|page| !was_crawled(*page));
        judge_partial(
            earlier,
            self.later,
            lacking.map(|page| self.under_any_earlier_key(page, |url| could_have_crawled(earlier, url))),
        )
    }
}

fn could_have_crawled(crawl: &Facts, page: Key) -> bool {
    crawl.links_to_a_page_at(page) && !crawl.destination(page).is_blocked_by_robots
}

/// Decides whether `crawl` stopped early. `lacking` says, for each page that only `other` has, whether `crawl` could
/// have gone on to it.
fn judge_partial(crawl: &Facts, other: &Facts, lacking: impl Iterator<Item = bool>) -> Option<PartialCrawl> {
    let (pages, before) = (crawl.source_pages().count() as u64, other.source_pages().count() as u64);
    let has_under_two_thirds = 3 * pages < 2 * before;
    if !has_under_two_thirds || crawl.shows.is_folder || crawl.shows.is_filtered || other.shows.is_filtered {
        return None;
    }
    let lacking: Vec<bool> = lacking.collect();
    let still_linked = lacking.iter().filter(|is_linked| **is_linked).count();
    let is_half_still_linked = still_linked > 0 && 2 * still_linked >= lacking.len();
    let has_stopped = still_linked >= FEWEST_STILL_LINKED || is_half_still_linked;
    let partial = PartialCrawl { pages, before };
    (has_stopped || partial.has_shrunk_to_one_page()).then_some(partial)
}

impl PartialCrawl {
    /// Returns whether this short crawl repeats the `first` one, with as many pages within a tenth. The site is then
    /// taken to have shrunk.
    pub fn repeats(self, first: Self) -> bool {
        let is_within_a_tenth = 10 * self.pages.abs_diff(first.pages) <= first.pages;
        is_within_a_tenth && !self.has_shrunk_to_one_page()
    }

    fn has_shrunk_to_one_page(self) -> bool {
        self.pages == 1 && self.before >= TOO_MANY_TO_SHRINK_TO_ONE
    }
}

impl Audit {
    /// Returns whether the crawler saw only one page, which leads nowhere on the site, as a firewall's page does.
    ///
    /// No comparison calls such a crawl partial, because a file without internal links counts as a filtered export. It
    /// may also be a site's first crawl, with nothing to be compared with.
    pub fn was_turned_away(&self) -> bool {
        let is_a_crawl = self.totals.names_pages && self.backlinks.is_none();
        is_a_crawl && self.totals.counts.internal == 0 && self.pages.counted().len() == 1
    }
}
