//! The pages that are no longer crawled, and where each went.

use std::cmp::Reverse;
use std::io::{self, Write};

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::alerts::HiddenPages;
use super::pair::Pair;
use crate::audit::facts::UrlId;
use crate::audit::structure::section_names::path_in;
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
    pub inlinks: u32,
}

impl Move {
    pub fn ends(&self) -> impl Iterator<Item = &str> {
        [&*self.from].into_iter().chain(self.to.as_deref())
    }
}

/// The pages with the most inlinks come first. Without a structure on both sides there are none.
pub fn between(pair: &Pair<'_>, hidden: &HiddenPages) -> Vec<Move> {
    let (earlier, later) = (pair.earlier, pair.later);
    if !earlier.shows.structure || !later.shows.structure {
        return Vec::new();
    }
    let is_uncrawled = |page: UrlId| later.node(pair.later_key(page)).is_none() && !hidden.contains(page);
    let uncrawled = earlier.nodes().filter(|(page, _)| is_uncrawled(*page));
    let mut moves: Vec<Move> = uncrawled.filter_map(|(page, node)| gone(page, node.inlinks, pair)).collect();
    let was_node = |page: UrlId| pair.earlier_id(page).is_some_and(|id| earlier.node(earlier.key(id)).is_some());
    let new = later.nodes().filter(|(page, _)| !was_node(*page));
    let new: HashSet<&str> = new.filter_map(|(page, _)| later.text(page)).collect();
    moves.sort_by(|a, b| a.from.cmp(&b.from));
    match_by(&mut moves, &new, |url| (!url.contains('?')).then(|| without_ending(path_in(url))));
    match_by(&mut moves, &new, slug);
    follow_children(&mut moves, &new);
    moves.sort_by_key(|page| Reverse(page.inlinks));
    moves
}

/// Returns `None` for a page that the crawler may only have left out.
fn gone(page: UrlId, inlinks: u32, pair: &Pair<'_>) -> Option<Move> {
    let (later, from, url) = (pair.later, pair.earlier.text(page)?, pair.later_key(page));
    let is_still_a_source =
        later.has_crawled(url) && later.destination(url).status.is_below_redirect() && !later.redirects(url);
    if later.links_to_a_page_at(url) || is_still_a_source || is_pagination(from) {
        return None;
    }
    let end = [url, pair.earlier.key(page)].into_iter().find_map(|url| later.pointer(url)?.redirects_to);
    let to = end.and_then(|end| later.text(end)).map(str::to_owned);
    Some(Move { from: from.to_owned(), by: to.is_some().then_some(MovedBy::Redirect), to, inlinks })
}

fn is_pagination(url: &str) -> bool {
    let tail = url.trim_end_matches(INDEX_FILE).trim_end_matches('/');
    let before_number = tail.trim_end_matches(|c: char| c.is_ascii_digit());
    before_number.len() < tail.len()
        && ["/page/", "?page=", "&page=", "?paged="].iter().any(|mark| before_number.ends_with(mark))
}

/// `/guide/intro.html`, `/guide/intro/` and `/guide/intro/index.php` are all `/guide/intro`.
fn without_ending(url: &str) -> &str {
    let url = url.trim_end_matches('/');
    let has_ending = is_page_name(path_in(url));
    let stem = url.rsplit_once('.').filter(|_| has_ending).map_or(url, |(stem, _)| stem);
    stem.strip_suffix("/index").filter(|_| has_ending).unwrap_or(stem)
}

/// The last segment of a page's path, if that can tell it from other pages.
fn slug(url: &str) -> Option<&str> {
    let name = path_in(url).trim_end_matches('/').rsplit('/').next()?;
    let slug = name.rsplit_once('.').filter(|_| is_page_name(name)).map_or(name, |(stem, _)| stem);
    let tells_nothing = url.contains('?') || slug == "index" || slug.bytes().all(|byte| byte.is_ascii_digit());
    (!tells_nothing).then_some(slug)
}

/// The value of each key that has just one.
fn unique<Value: PartialEq>(pairs: impl Iterator<Item = (String, Value)>) -> HashMap<String, Value> {
    let mut values: HashMap<String, Option<Value>> = HashMap::default();
    for (key, value) in pairs {
        let is_first_or_same = values.get(&key).is_none_or(|known| known.as_ref() == Some(&value));
        values.insert(key, is_first_or_same.then_some(value));
    }
    values.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// Matches each page that is gone with the new page that has its name, if no other page on either side has that name.
fn match_by(moves: &mut [Move], new: &HashSet<&str>, name_of: fn(&str) -> Option<&str>) {
    let new = unique(new.iter().filter_map(|page| Some((name_of(page)?.to_owned(), *page))));
    let named = moves.iter().enumerate().filter_map(|(index, page)| Some((name_of(&page.from)?.to_owned(), index)));
    for (name, index) in unique(named) {
        if let Some(to) = new.get(&name)
            && moves[index].to.is_none()
        {
            (moves[index].to, moves[index].by) = (Some((*to).to_owned()), Some(MovedBy::Slug));
        }
    }
}

/// A folder's index goes where all the pages in it have gone.
fn follow_children(moves: &mut [Move], new: &HashSet<&str>) {
    let as_folder = |url: &str| without_ending(url).to_owned();
    let parent = |url: &str| Some(as_folder(url).rsplit_once('/')?.0.to_owned());
    let folders = unique(moves.iter().filter_map(|page| Some((parent(&page.from)?, parent(page.to.as_ref()?)?))));
    let new: HashMap<String, &str> = new.iter().map(|page| (as_folder(page), *page)).collect();
    for page in moves.iter_mut().filter(|page| page.to.is_none()) {
        if let Some(to) = folders.get(&as_folder(&page.from)).and_then(|folder| new.get(folder)) {
            (page.to, page.by) = (Some((*to).to_owned()), Some(MovedBy::Slug));
        }
    }
}

/// The moves that have no redirect yet, as the rules of a `_redirects` file.
pub fn write_redirects(moves: &[Move], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "# Each page was matched by the last part of its path. Check them before you publish.")?;
    for page in moves.iter().filter(|page| page.by == Some(MovedBy::Slug)) {
        let to = page.to.as_deref().unwrap_or_default();
        let [from_path, to_path] = [&page.from, to].map(path_in);
        let is_same_origin = page.from.strip_suffix(from_path) == to.strip_suffix(to_path);
        // There a star or a colon would stand for any text.
        let literal = |path: &str| path.replace('*', "%2A").replace("/:", "/%3A");
        writeln!(out, "{} {} 301", literal(from_path), literal(if is_same_origin { to_path } else { to }))?;
    }
    Ok(())
}
