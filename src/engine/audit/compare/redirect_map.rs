//! The redirect map of a migration, and whether two files are of one site at all.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::moves::{Move, MovedBy, pages_with_inlinks};
use super::pair::Pair;
use crate::link::host::www_twin;

/// Every page that has moved or gone, and after a change of host every other old page too. The most linked come first.
pub fn of(pair: &Pair<'_>, moved: &[Move]) -> Vec<Move> {
    let (earlier, later) = (pair.earlier, pair.later);
    let mut map = moved.to_vec();
    if earlier.site.host() == later.site.host() {
        return map;
    }
    let listed: HashSet<&str> = moved.iter().map(|page| page.from.as_str()).collect();
    for (page, inlinks) in pages_with_inlinks(earlier) {
        let Some(from) = earlier.text(page).filter(|from| !listed.contains(from)) else { continue };
        let url = pair.later_key(page);
        let redirect = later.pointer(url).and_then(|pointer| later.text(pointer.redirects_to?));
        let is_there = later.has_crawled(url) || later.links_to_a_page_at(url);
        let (to, by) = match redirect {
            Some(end) => (Some(end.to_owned()), Some(MovedBy::Redirect)),
            None if is_there => (pair.later_address(page).map(String::from), Some(MovedBy::Path)),
            None => (None, None),
        };
        map.push(Move { from: from.to_owned(), to, by, inlinks });
    }
    map.sort_by(|a, b| (Reverse(a.inlinks), &a.from).cmp(&(Reverse(b.inlinks), &b.from)));
    map
}

/// Whether the files are of two hosts, and nothing shows that one site became the other.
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
    matched == 0 || 2 * matched < old_pages().count().min(new_pages)
}
