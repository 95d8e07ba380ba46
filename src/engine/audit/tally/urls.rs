//! What a file says of the site's URLs: which it holds, their statuses, and where they redirect.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::ids::{Key, KeySet, Numbering};
use super::url_tally::{End, Pointer};
use crate::link::{Resolved, Site, without_fragment};

/// An HTTP status, or else `UNKNOWN`, `NO_RESPONSE` or `MISSING`. Where rows disagree, the greater value wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Status(u16);

impl Status {
    pub const UNKNOWN: Self = Self(0);
    const NO_RESPONSE: Self = Self(1);
    const OK: Self = Self(200);
    const NOT_MODIFIED: u16 = 304;
    /// No file of the folder answers the URL.
    pub const MISSING: Self = Self(u16::MAX);
    const FIRST_REDIRECT: Self = Self(300);
    const FIRST_ERROR: Self = Self(400);

    /// A 304 tells a crawler that its copy of a page is still good, so it counts as a 200.
    #[inline]
    pub fn of(status: Option<u16>) -> Self {
        match status {
            None => Self::UNKNOWN,
            Some(Self::NOT_MODIFIED) => Self::OK,
            Some(status) => Self(status).max(Self::NO_RESPONSE),
        }
    }

    #[inline]
    pub fn is_good(self) -> bool {
        (Self::OK..Self::FIRST_REDIRECT).contains(&self)
    }

    /// A URL that neither redirects nor fails may be a page of its own.
    pub fn is_below_redirect(self) -> bool {
        self < Self::FIRST_REDIRECT
    }

    pub fn is_redirect(self) -> bool {
        (Self::FIRST_REDIRECT..Self::FIRST_ERROR).contains(&self)
    }

    #[inline]
    pub fn is_broken(self) -> bool {
        matches!(self.0, 404 | 410 | 500..=599) || self == Self::MISSING
    }
}

#[derive(Debug, Default)]
pub struct Urls {
    pub(super) numbers: Numbering,
    /// Each URL's status, indexed by its number.
    pub(super) statuses: Vec<Status>,
    /// Maps each URL that redirects to the end of its redirects.
    pub(super) redirects: HashMap<Key, End>,
    /// Maps each URL that has a redirect or a canonical to the URL on the site that it stands for.
    pub(super) folds: HashMap<Key, End>,
    /// The numbers of inlinks that a table of URLs states.
    pub(super) inlinks: HashMap<Key, u32>,
    /// Destinations on any host that an export with statuses did not check.
    pub(super) unchecked: HashSet<Key>,
    /// Destinations with neither a status nor a page, as in a list, need no number.
    pub(super) bare: KeySet,
    /// The URLs that robots.txt kept the crawler from.
    pub(super) disallowed: HashMap<Key, Box<str>>,
    /// The URLs under a preview domain, each with whether its host turned out to be a copy of the site.
    pub(super) previews: HashMap<Key, bool>,
    /// The suggested URLs that a file of the folder answers.
    pub(crate) answered: HashSet<Key>,
    /// The redirects are a folder's, so a loop cannot depend on a cookie that a crawler lacked.
    pub(super) are_of_a_folder: bool,
}

/// A suggested URL, checked against the file.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Suggestion {
    pub url: Option<String>,
    /// The file holds the suggested URL, with no error status.
    pub is_seen: bool,
}

impl Urls {
    /// The worst status wins, so that the order of rows does not matter.
    #[inline(always)]
    pub(super) fn insert(&mut self, url: Key, status: Status) -> u32 {
        let (number, _) = self.numbers.insert(url);
        match self.statuses.get_mut(number as usize) {
            Some(known) => *known = status.max(*known),
            None => self.statuses.push(status),
        }
        number
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn number(&self, url: Key) -> Option<u32> {
        self.numbers.get(url)
    }

    pub fn key(&self, number: u32) -> Key {
        self.numbers.key(number)
    }

    pub fn status(&self, number: u32) -> Status {
        self.statuses[number as usize]
    }

    pub fn status_of(&self, url: Key) -> Status {
        self.number(url).map_or(Status::UNKNOWN, |number| self.status(number))
    }

    pub fn inlinks(&self, url: Key) -> Option<u32> {
        self.inlinks.get(&url).copied()
    }

    pub fn is_unchecked(&self, url: Key) -> bool {
        self.unchecked.contains(&url)
    }

    pub fn unchecked(&self) -> impl Iterator<Item = Key> {
        self.unchecked.iter().copied()
    }

    pub fn redirecting(&self) -> impl Iterator<Item = Key> {
        self.redirects.keys().copied()
    }

    pub fn is_disallowed(&self, url: Key) -> bool {
        self.disallowed.contains_key(&url)
    }

    /// Returns the URLs that robots.txt kept the crawler from, in no particular order.
    pub fn disallowed(&self) -> impl Iterator<Item = &str> {
        self.disallowed.values().map(|url| &**url)
    }

    /// Returns true if a URL is under a preview domain, and nothing shows that its host is a copy of the site.
    pub fn is_others_preview(&self, url: Key) -> bool {
        self.previews.get(&url) == Some(&false)
    }

    pub fn is_loop(&self, url: Key) -> bool {
        matches!(self.redirects.get(&url), Some(End::Loop))
    }

    /// Returns true if a URL's redirects end at a broken URL or with no response, or if they loop in a folder.
    pub fn has_broken_redirect(&self, url: Key) -> bool {
        self.broken_end(url).is_some() || (self.are_of_a_folder && self.is_loop(url))
    }

    /// Returns the URLs whose redirects are broken although their own status is no 3xx, as with a meta refresh.
    pub fn broken_refreshes(&self) -> HashSet<Key> {
        let is_refresh = |url: &Key| self.number(*url).is_some_and(|url| self.status(url).is_below_redirect());
        self.redirects.keys().copied().filter(|url| is_refresh(url) && self.has_broken_redirect(*url)).collect()
    }

    pub fn has_redirect(&self, url: Key) -> bool {
        self.redirects.contains_key(&url)
    }

    /// Returns `None` for a URL that does not redirect, or that redirects in a loop.
    pub fn end_of_redirects(&self, url: Key) -> Option<&Pointer> {
        match self.redirects.get(&url)? {
            End::At(end) => Some(end),
            End::Loop => None,
        }
    }

    /// Returns the end of a URL's redirects, if that end is broken.
    pub fn broken_end(&self, url: Key) -> Option<&str> {
        let end = self.end_of_redirects(url)?;
        let status = Status::of(end.status).max(self.status_of(end.key));
        let has_no_response = status == Status::NO_RESPONSE && !self.is_disallowed(end.key);
        (status.is_broken() || has_no_response).then_some(&end.url)
    }

    /// Returns the URL that this one redirects to or names as its canonical, at the end of any chain on the site.
    #[inline]
    pub fn fold(&self, url: Key) -> Option<(Key, &str)> {
        match self.folds.get(&url)? {
            End::At(end) => Some((end.key, &end.url)),
            End::Loop => None,
        }
    }

    pub fn folded_key(&self, url: Key) -> Key {
        self.fold(url).map_or(url, |(end, _)| end)
    }

    /// Returns each URL that stands for another, together with that other URL.
    pub fn folded(&self) -> impl Iterator<Item = (Key, &str)> {
        self.folds.keys().filter_map(|url| Some((*url, self.fold(*url)?.1)))
    }

    /// Checks a suggestion against the file. `link` is where the link goes now, and `guess` is what its finding
    /// suggests.
    pub fn suggest(&self, link: &str, guess: &str, site: &Site) -> Suggestion {
        let address = without_fragment(guess);
        let fragment = guess.get(address.len()..).unwrap_or_default();
        // Where the link's own redirects end on the site, that is the answer.
        let own_end = self.end_of_redirects(Key::of(link)).filter(|end| end.is_on_site && self.is_sound(end.key));
        let start = own_end.map_or_else(|| self.known_form(address), |end| end.url.to_string());
        if self.has_broken_redirect(Key::of(link)) && !self.is_sound(Key::of(&start)) {
            return Suggestion::default();
        }
        let end = match self.redirects.get(&Key::of(&start)) {
            Some(End::Loop) => return Suggestion::default(),
            Some(End::At(_)) if self.broken_end(Key::of(&start)).is_some() => return Suggestion::default(),
            Some(End::At(end)) => &end.url,
            None => start.as_str(),
        };
        let end = &*with_origin_of(site, end);
        let is_new = !end.is_empty() && end != link;
        Suggestion { url: is_new.then(|| [end, fragment].concat()), is_seen: is_new && self.is_sound(Key::of(end)) }
    }

    /// Adds or drops a closing slash if the file has only that form of the URL.
    pub(super) fn known_form(&self, url: &str) -> String {
        let is_known = |url: &str| self.holds(Key::of(url)) || self.has_redirect(Key::of(url));
        if is_known(url) {
            return url.to_owned();
        }
        let (path, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let other = path.strip_suffix('/').map_or_else(|| [path, "/", query].concat(), |path| [path, query].concat());
        if is_known(&other) { other } else { url.to_owned() }
    }

    pub fn is_sound(&self, url: Key) -> bool {
        match self.number(url).map(|number| self.status(number)) {
            Some(status) => status < Status::FIRST_ERROR && status != Status::NO_RESPONSE,
            None => self.bare.contains(url) || self.answered.contains(&url),
        }
    }

    fn holds(&self, url: Key) -> bool {
        self.number(url).is_some() || self.bare.contains(url) || self.answered.contains(&url)
    }
}

/// Gives a URL on the site's host the site's scheme and port, since a redirect may lead to `http://`.
fn with_origin_of<'a>(site: &Site, url: &'a str) -> Cow<'a, str> {
    let mut resolved = Resolved::default();
    let is_own_host = resolved.parse(url).is_ok() && resolved.host() == Some(site.host());
    if is_own_host { [site.base().origin(), resolved.tail()].concat().into() } else { url.into() }
}
