//! Finds the pages that are gone from a site, matches each with its new address, and makes the redirect map.
//!
//! A wrong match would send visitors to the wrong page, so a page stays unmatched wherever there is a choice.

use std::cmp::Reverse;
use std::hash::Hash;
use std::io::{self, Write};

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::alerts::HiddenPages;
use super::pair::Pair;
use crate::audit::facts::{Facts, UrlId};
use crate::audit::structure::sections::path_in;
use crate::link::host::www_twin;
use crate::read::is_page_name;

const INDEX_FILE: &str = "index.html";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum MovedBy {
    Redirect,
    Slug,
    /// The page has the same path on the new host. Only a redirect map lists such pages.
    Path,
}

impl From<MovedBy> for &'static str {
    fn from(by: MovedBy) -> Self {
        match by {
            MovedBy::Redirect => "redirect",
            MovedBy::Slug => "slug",
            MovedBy::Path => "path",
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Move {
    pub from: String,
    pub to: Option<String>,
    pub by: Option<MovedBy>,
    /// This many pages linked to the old address. Only a file with a structure shows that.
    pub inlinks: Option<u32>,
}

impl Move {
    pub fn ends(&self) -> impl Iterator<Item = &str> {
        [&*self.from].into_iter().chain(self.to.as_deref())
    }

    fn match_with(&mut self, new_page: &str) {
        self.to = Some(new_page.to_owned());
        self.by = Some(MovedBy::Slug);
    }
}

/// Returns the pages that are gone or have moved, with the most linked first.
///
/// Both files must show all their pages. A crawl does if it has a structure, and a folder always does.
pub fn find(pair: &Pair<'_>, hidden: &HiddenPages) -> Vec<Move> {
    let (earlier, later) = (pair.earlier, pair.later);
    let shows_all_pages = |file: &Facts| file.shows.structure || file.shows.is_folder;
    if !shows_all_pages(earlier) || !shows_all_pages(later) {
        return Vec::new();
    }
    let (earlier_pages, later_pages) = (pages_with_inlinks(earlier), pages_with_inlinks(later));
    let is_gone = |page: UrlId| {
        let is_still_there = later.id(pair.later_key(page)).is_some_and(|page| later_pages.contains_key(&page));
        !is_still_there && !hidden.contains(page)
    };
    let gone_pages = earlier_pages.iter().filter(|(page, _)| is_gone(**page));
    let mut moves: Vec<Move> = gone_pages.filter_map(|(page, inlinks)| move_of(*page, *inlinks, pair)).collect();
    if moves.is_empty() {
        return moves;
    }
    moves.sort_by(|a, b| a.from.cmp(&b.from));

    let is_new = |page: UrlId| pair.earlier_id(page).is_none_or(|page| !earlier_pages.contains_key(&page));
    let new_pages = later_pages.iter().filter(|(page, _)| is_new(**page));
    let new_pages = new_pages.filter_map(|(page, inlinks)| Some((later.text(*page)?, *inlinks)));
    let new_pages = without_copies(new_pages.collect());
    match_by(&mut moves, &new_pages, |url| (!url.contains('?')).then(|| without_ending(path_in(url))));
    match_by(&mut moves, &new_pages, slug);
    follow_children(&mut moves, &new_pages);
    match_only_children(&mut moves, &new_pages, pair);
    moves.sort_by_key(|page| Reverse(page.inlinks));
    moves
}

/// Returns a file's pages, each with its inlinks if the file has a structure.
fn pages_with_inlinks(file: &Facts) -> HashMap<UrlId, Option<u32>> {
    if file.shows.structure {
        return file.nodes().map(|(page, node)| (page, Some(node.inlinks))).collect();
    }
    let stands_for_another =
        |page: UrlId| file.redirect_or_canonical(file.key(page)).is_some_and(|to| to.folds_to.is_some());
    let crawled = file.pages().filter(|(_, page)| file.shows.names_pages && page.is_crawled);
    crawled.filter(|(page, _)| !stands_for_another(*page)).map(|(page, _)| (page, None)).collect()
}

/// Keeps the most linked of the addresses that differ only in their ending.
///
/// Some generators write each page twice, as `intro.html` and `intro/index.html`, which would make every slug ambiguous.
/// If the inlinks are not known, `intro.html` is kept, since a link to `/intro` finds that file too.
fn without_copies(mut pages: Vec<(&str, Option<u32>)>) -> HashSet<&str> {
    pages.sort_unstable_by_key(|(url, inlinks)| (without_ending(url), Reverse(*inlinks), url.ends_with('/'), *url));
    pages.dedup_by_key(|(url, _)| without_ending(url));
    pages.into_iter().map(|(url, _)| url).collect()
}

/// Returns the move of a page that the later file lacks, or `None` if the crawler may only have left it out.
fn move_of(page: UrlId, inlinks: Option<u32>, pair: &Pair<'_>) -> Option<Move> {
    let (later, from, url) = (pair.later, pair.earlier.text(page)?, pair.later_key(page));
    let is_still_a_source =
        later.has_crawled(url) && later.destination(url).status.is_below_redirect() && !later.redirects(url);
    if later.links_to_a_page_at(url) || is_still_a_source || is_pagination(from) {
        return None;
    }
    let end = [url, pair.earlier.key(page)].into_iter().find_map(|url| later.redirect_or_canonical(url)?.redirects_to);
    let to = end.and_then(|end| later.text(end)).map(str::to_owned);
    Some(Move { from: from.to_owned(), by: to.is_some().then_some(MovedBy::Redirect), to, inlinks })
}

fn is_pagination(url: &str) -> bool {
    let tail = url.trim_end_matches(INDEX_FILE).trim_end_matches('/');
    let before_number = tail.trim_end_matches(|c: char| c.is_ascii_digit());
    before_number.len() < tail.len()
        && ["/page/", "?page=", "&page=", "?paged="].iter().any(|mark| before_number.ends_with(mark))
}

/// Drops what generators add to a path: `/guide/intro.html`, `/guide/intro/` and `/guide/intro/index.php` all give
/// `/guide/intro`.
fn without_ending(url: &str) -> &str {
    let url = url.trim_end_matches('/');
    let has_ending = is_page_name(path_in(url));
    let stem = url.rsplit_once('.').filter(|_| has_ending).map_or(url, |(stem, _)| stem);
    stem.strip_suffix("/index").filter(|_| has_ending).unwrap_or(stem)
}

/// Returns the last segment of a page's path, unless it is a number or `index`, which many pages share.
fn slug(url: &str) -> Option<&str> {
    let name = path_in(url).trim_end_matches('/').rsplit('/').next()?;
    let slug = name.rsplit_once('.').filter(|_| is_page_name(name)).map_or(name, |(stem, _)| stem);
    let tells_nothing = url.contains('?') || slug == "index" || slug.bytes().all(|byte| byte.is_ascii_digit());
    (!tells_nothing).then_some(slug)
}

/// Returns the value of each name that has only one value.
fn unambiguous<Name: Hash + Eq, Value: PartialEq>(pairs: impl Iterator<Item = (Name, Value)>) -> HashMap<Name, Value> {
    let mut values: HashMap<Name, Option<Value>> = HashMap::default();
    for (key, value) in pairs {
        let is_first_or_same = values.get(&key).is_none_or(|known| known.as_ref() == Some(&value));
        values.insert(key, is_first_or_same.then_some(value));
    }
    values.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// Matches each page that is gone with the new page that has its name, if no other page on either side has that name.
///
/// Two old addresses that differ only in their ending are one page, so both are matched.
fn match_by(moves: &mut [Move], new: &HashSet<&str>, name_of: fn(&str) -> Option<&str>) {
    let new_by_name = unambiguous(new.iter().filter_map(|page| Some((name_of(page)?, *page))));
    let old_by_name = unambiguous(moves.iter().filter_map(|page| {
        let name = name_of(&page.from)?;
        Some((name.to_owned(), without_ending(&page.from).to_owned()))
    }));
    for page in moves.iter_mut().filter(|page| page.to.is_none()) {
        let name = name_of(&page.from).filter(|name| old_by_name.contains_key(*name));
        if let Some(to) = name.and_then(|name| new_by_name.get(name).copied()) {
            page.match_with(to);
        }
    }
}

/// Matches a folder's index with the index of the new folder to which all its pages have moved.
fn follow_children(moves: &mut [Move], new: &HashSet<&str>) {
    let as_folder = |url: &str| without_ending(url).to_owned();
    let parent = |url: &str| Some(as_folder(url).rsplit_once('/')?.0.to_owned());
    let folders = unambiguous(moves.iter().filter_map(|page| Some((parent(&page.from)?, parent(page.to.as_ref()?)?))));
    let new: HashMap<String, &str> = new.iter().map(|page| (as_folder(page), *page)).collect();
    for page in moves.iter_mut().filter(|page| page.to.is_none()) {
        if let Some(to) = folders.get(&as_folder(&page.from)).and_then(|folder| new.get(folder)) {
            page.match_with(to);
        }
    }
}

/// Matches a folder's only page with that folder's new index, as when `/talk/slides.html` becomes `/talk/`.
///
/// The index must be the folder's only page too. Otherwise it may be a list of other pages.
fn match_only_children(moves: &mut [Move], new: &HashSet<&str>, pair: &Pair<'_>) {
    let (pages_before, pages_now) = (pages_by_folder(pair.earlier), pages_by_folder(pair.later));
    let taken: HashSet<String> = moves.iter().filter_map(|page| page.to.clone()).collect();
    let free = new.iter().copied().filter(|page| !taken.contains(*page));
    let new_by_path = unambiguous(free.map(|page| (without_ending(path_in(page)), page)));
    for page in moves.iter_mut().filter(|page| page.to.is_none() && slug(&page.from).is_some()) {
        let Some((folder, _)) = without_ending(path_in(&page.from)).rsplit_once('/') else { continue };
        let is_alone = pages_before.get(folder) == Some(&1) && pages_now.get(folder) == Some(&1);
        if let Some(index) = new_by_path.get(folder).copied().filter(|_| is_alone) {
            page.match_with(index);
        }
    }
}

/// Counts the pages at or below each path other than the root. The paths have no closing slash.
fn pages_by_folder(file: &Facts) -> HashMap<&str, usize> {
    let mut counts = HashMap::default();
    for url in pages_with_inlinks(file).into_keys().filter_map(|page| file.text(page)) {
        let mut path = without_ending(path_in(url));
        while let Some((parent, _)) = path.rsplit_once('/') {
            *counts.entry(path).or_default() += 1;
            path = parent;
        }
    }
    counts
}

/// A new `_redirects` file starts with this comment.
pub const REDIRECTS_HEADING: &str =
    "# Check these before you publish: a new URL may be a guess from the last part of the old path.";

/// Writes the moves that have no redirect yet as the rules of a `_redirects` file.
pub fn write_redirects(moves: &[Move], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{REDIRECTS_HEADING}")?;
    moves.iter().filter_map(Move::redirect_rule).try_for_each(|rule| writeln!(out, "{rule}"))
}

impl Move {
    /// Returns the page's line for a `_redirects` file, unless it has no new URL or is redirected already.
    pub fn redirect_rule(&self) -> Option<String> {
        let to = self.to.as_deref().filter(|_| self.by != Some(MovedBy::Redirect))?;
        let [from_path, to_path] = [&self.from, to].map(path_in);
        let is_same_origin = self.from.strip_suffix(from_path) == to.strip_suffix(to_path);
        // In that file, a star or a colon would stand for any text.
        let literal = |path: &str| path.replace('*', "%2A").replace("/:", "/%3A");
        Some(format!("{} {} 301", literal(from_path), literal(if is_same_origin { to_path } else { to })))
    }
}

/// Returns every page that has moved or gone, and after a change of host every other old page too. The most linked come
/// first.
pub fn redirect_map(pair: &Pair<'_>, moved: &[Move]) -> Vec<Move> {
    let (earlier, later) = (pair.earlier, pair.later);
    let mut map = moved.to_vec();
    if earlier.site.host() == later.site.host() {
        return map;
    }
    let listed: HashSet<&str> = moved.iter().map(|page| page.from.as_str()).collect();
    for (page, inlinks) in pages_with_inlinks(earlier) {
        let Some(from) = earlier.text(page).filter(|from| !listed.contains(from)) else { continue };
        let url = pair.later_key(page);
        let redirect = later.redirect_or_canonical(url).and_then(|pointer| later.text(pointer.redirects_to?));
        let is_there = later.has_crawled(url) || later.links_to_a_page_at(url);
        let (to, by) = match redirect {
            Some(end) => (Some(end.to_owned()), Some(MovedBy::Redirect)),
            None if is_there => (pair.later_address(page).map(String::from), Some(MovedBy::Path)),
            None => (None, None),
        };
        map.push(Move { from: from.to_owned(), to, by, inlinks });
    }
    map.sort_by(|a, b| b.inlinks.cmp(&a.inlinks).then_with(|| a.from.cmp(&b.from)));
    map
}

/// Returns whether the files are of two hosts, and nothing shows that one site became the other.
///
/// Any two sites have a home page and perhaps an `/about/`, so at least half of the smaller one's other pages must match.
pub fn are_unrelated(pair: &Pair<'_>, map: &[Move]) -> bool {
    let (earlier, later) = (pair.earlier, pair.later);
    let old_host = earlier.site.host();
    let is_old_host = |host: &str| host == old_host || www_twin(host).is_some_and(|twin| twin == old_host);
    if is_old_host(later.site.host()) || later.old_hosts.iter().any(|host| is_old_host(host)) {
        return false;
    }
    let home = earlier.home.and_then(|home| earlier.text(home));
    let old_pages = || map.iter().filter(|page| Some(page.from.as_str()) != home);
    let new_pages = later.source_pages().filter(|page| Some(*page) != later.home).count();
    let matched = old_pages().filter(|page| page.to.is_some()).count();
    let pages_of_smaller_site = old_pages().count().min(new_pages);
    matched == 0 || 2 * matched < pages_of_smaller_site
}
