//! What a static host would answer to a URL.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use unicode_normalization::is_nfc;

use super::files::{FileMatch, FolderFiles, INDEX_NAMES, LooseNames, is_html};
use super::page::BuiltPage;
use super::routing::{Action, GITHUB_PAGES, PathAnswer, RedirectRule, Routing, RuleMatch};
use crate::budget::Budget;
use crate::link::{Base, Resolved, Site, host};
use crate::words::Outcome;

/// Hosts answer these paths themselves, with no file in the build.
const HOSTS_OWN_PATHS: [&str; 4] = ["/_vercel/", "/_next/image", "/.netlify/", "/cdn-cgi/"];
/// Under these domains, each of an owner's other repositories may have a site in a folder of its name.
const SHARED_DOMAINS: [&str; 2] = [".github.io", ".gitlab.io"];
/// The repository of an owner's main site is named `OWNER.github.io`, or in older accounts `OWNER.github.com`.
const MAIN_REPOSITORIES: [&str; 2] = [".github.io", ".github.com"];
/// Browsers give up after this many redirects.
const MOST_HOPS: usize = 20;
/// No host takes a longer URL, and no rule is tried on one.
const LONGEST_URL_BYTES: usize = 1 << 14;
/// A file's name may hold these characters, but in a URL's path they must be percent-encoded.
const SPECIAL_IN_PATH: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#').add(b'\\');

/// The host would answer a URL in one of these ways.
#[derive(Debug)]
pub enum Served<'a> {
    Page(&'a BuiltPage),
    /// A catch-all rule serves this page, whose scripts decide what is shown.
    Fallback(&'a BuiltPage),
    OtherFile,
    Redirect {
        /// The page whose meta refresh redirects. It is `None` where a rule of the host does.
        stub: Option<&'a BuiltPage>,
        to: Resolved,
    },
    Nothing,
    /// No file answers the URL, but routing that is not read, such as a worker's script, may do so.
    PossiblyNothing,
    /// The URL is on the site's host, but not under the site's path.
    Outside,
    /// The URL is in a folder that the build lacks, and that may be another repository's site.
    Sibling,
    /// The folder does not show what the host would answer.
    Unknown,
}

impl Served<'_> {
    /// Returns true if a visitor gets nothing. Call it only at the end of a URL's redirects, where a redirect means a
    /// loop.
    pub fn is_dead_end(&self) -> bool {
        matches!(self, Self::Nothing | Self::Redirect { .. })
    }
}

/// A dispatch says where the host sends a request, going by its rules and the files' names alone. So it is known before
/// pages are parsed.
enum Dispatch<'a> {
    File(&'a str),
    Fallback(&'a str),
    /// The host redirects to this file's own address.
    ToFile(&'a str),
    Other(Served<'a>),
}

#[derive(Debug)]
pub struct Server {
    /// The URL at which the folder is served. It ends in a slash.
    pub home: Base,
    twin: Option<String>,
    pub content: FolderFiles,
    pub routing: Routing,
    /// The parsed pages, by the paths of their files.
    pub pages: IndexMap<String, BuiltPage, RandomState>,
    /// Some file's name is not UTF-8, as in a zip from an old Windows, so it may be any name outside ASCII.
    has_undecoded_names: bool,
    /// This index is built only when the first link finds no file.
    loose_names: OnceLock<LooseNames>,
}

impl Server {
    pub fn new(content: FolderFiles, site: &Site, budget: &Budget) -> Outcome<Self> {
        let mut home = site.base().url().clone();
        home.set_path(&format!("{}/", home.path().trim_end_matches('/')));
        home.set_query(None);
        home.set_fragment(None);
        let home = Base::new(home);
        let routing = Routing::read(&content, &home, budget)?;
        let (pages, loose_names) = Default::default();
        let has_undecoded_names = content.files.keys().any(|file| file.contains(char::REPLACEMENT_CHARACTER));
        Ok(Self { home, twin: host::www_twin(site.host()), content, routing, pages, has_undecoded_names, loose_names })
    }

    pub fn resolve(&self, link: &str) -> Option<Resolved> {
        let mut resolved = Resolved::default();
        self.home.resolve(link, &mut resolved).ok().map(|()| resolved)
    }

    /// The folder serves only the site's host and its www twin, on the site's own port.
    fn has_origin_of(&self, url: &Resolved) -> bool {
        let is_own_host = url.host().is_some_and(|host| host == self.home.host() || Some(host) == self.twin.as_deref());
        is_own_host && url.port() == self.home.url().port()
    }

    /// Returns what follows the folder's own path, from the slash on, or `None` for a path outside the folder.
    fn within<'p>(&self, path: &'p str) -> Option<&'p str> {
        let rest = path.strip_prefix(self.own_path())?;
        if rest.is_empty() { Some("/") } else { rest.starts_with('/').then_some(rest) }
    }

    /// Returns the path at which the folder is served, without its closing slash.
    fn own_path(&self) -> &str {
        self.home.url().path().trim_end_matches('/')
    }

    fn decoded_within<'u>(&self, url: &'u Resolved) -> Option<Cow<'u, str>> {
        self.within(url.path()).filter(|_| self.has_origin_of(url)).map(decoded)
    }

    pub fn file_at(&self, url: &Resolved) -> Option<&str> {
        self.content.find(&self.decoded_within(url)?).file()
    }

    /// Returns the URL of the file that a missing URL would find on a host that forgives letter case and Unicode form.
    pub fn near_miss(&self, url: &Resolved) -> Option<Resolved> {
        let file = self.find_loosely(&self.decoded_within(url)?)?;
        self.url_of(file)
    }

    fn find_loosely(&self, path: &str) -> Option<&str> {
        self.loose_names.get_or_init(|| LooseNames::new(&self.content)).find(path)
    }

    fn url_of(&self, file: &str) -> Option<Resolved> {
        self.pages.get(file).map_or_else(|| self.resolve(&self.plain_path_of(file)), |page| self.resolve(&page.url))
    }

    fn plain_path_of(&self, file: &str) -> String {
        let name = file.rsplit('/').next().unwrap_or(file);
        let within = if INDEX_NAMES.contains(&name) { file.strip_suffix(name).unwrap_or(file) } else { file };
        format!("{}/{}", self.own_path(), utf8_percent_encode(within, SPECIAL_IN_PATH))
    }

    /// Returns the path at which visitors see a file, such as `/about` where the host redirects `/about.html` there. If
    /// a rule sends visitors from the file to something else, its plain path is returned as the error.
    pub fn path_of(&self, file: &str) -> Result<String, String> {
        let plain_path = self.plain_path_of(file);
        let Some(mut url) = self.resolve(&plain_path) else { return Ok(plain_path) };
        for hops in 0..MOST_HOPS {
            match self.route(&url, false) {
                Dispatch::Other(Served::Redirect { to, .. }) => url = to,
                _ if hops == 0 => return Ok(plain_path),
                Dispatch::File(served) if served == file => return Ok(url.path().to_owned()),
                _ => break,
            }
        }
        Err(plain_path)
    }

    /// Returns the host's answer to a URL. `is_embedded` says that an image, a script or the like is asked for.
    pub fn serve(&self, url: &Resolved, is_embedded: bool) -> Served<'_> {
        match self.route(url, is_embedded) {
            Dispatch::File(file) => self.serve_file(file, Served::Page),
            Dispatch::Fallback(file) => self.serve_file(file, Served::Fallback),
            Dispatch::ToFile(file) => {
                self.url_of(file).map_or(Served::Unknown, |to| Served::Redirect { stub: None, to })
            }
            Dispatch::Other(served) => served,
        }
    }

    fn serve_file<'a>(&'a self, file: &str, as_page: fn(&'a BuiltPage) -> Served<'a>) -> Served<'a> {
        match self.pages.get(file) {
            Some(stub @ BuiltPage { refresh: Some(to), .. }) => Served::Redirect { stub: Some(stub), to: to.clone() },
            Some(page) => as_page(page),
            None => Served::OtherFile,
        }
    }

    /// Returns where the redirects from a URL end, and what is served there. That is still a redirect if they never
    /// end. As in a browser, the URL keeps its fragment until a redirect gives another.
    pub fn end_of(&self, url: &Resolved, is_embedded: bool) -> (Resolved, Served<'_>) {
        let (mut at, mut hops) = (url.clone(), 0);
        loop {
            match self.serve(&at, is_embedded) {
                Served::Redirect { to, .. } if hops < MOST_HOPS && to.as_str().len() <= LONGEST_URL_BYTES => {
                    let fragment = if to.fragment().is_empty() { at.fragment() } else { "" };
                    at = self.resolve(&[to.as_str(), fragment].concat()).unwrap_or(to);
                    hops += 1;
                }
                served => return (at, served),
            }
        }
    }

    fn route(&self, url: &Resolved, is_embedded: bool) -> Dispatch<'_> {
        if !self.has_origin_of(url) || is_hosts_own(url.path()) {
            return Dispatch::Other(Served::Unknown);
        }
        let Some(within) = self.within(url.path()) else { return Dispatch::Other(Served::Outside) };
        if let Some(styled) = self.routing.url_style.redirect(within) {
            return self.redirect_to(&[self.own_path(), &styled].concat());
        }
        let path = decoded(within);
        let by_file = self.route_by_file(&path);
        let mut matches = self.matching_rules(url, &path, by_file.is_some()).into_iter();
        let by_rule = matches.find_map(|found| self.route_by_rule(&found, url, by_file.is_some(), is_embedded));
        by_rule.or(by_file).unwrap_or_else(|| Dispatch::Other(self.without_file(&path)))
    }

    fn redirect_to(&self, target: &str) -> Dispatch<'_> {
        Dispatch::Other(self.resolve(target).map_or(Served::Unknown, |to| Served::Redirect { stub: None, to }))
    }

    fn route_by_file(&self, path: &str) -> Option<Dispatch<'_>> {
        let host = self.routing.host;
        let (file, answer) = match self.content.find(path) {
            FileMatch::File(file) => (file, PathAnswer::File),
            // A host that does not supply the ending may still find `name/index.html`.
            FileMatch::WithoutEnding(_) if host.without_ending == PathAnswer::NotFound => {
                return self.route_by_file(&format!("{path}/"));
            }
            FileMatch::WithoutEnding(file) => (file, host.without_ending),
            FileMatch::WithSlash(file) => (file, host.with_slash),
            FileMatch::Elsewhere => return Some(Dispatch::Other(Served::Unknown)),
            FileMatch::Nothing if host.other_case == PathAnswer::NotFound => return None,
            FileMatch::Nothing => {
                let file = self.find_loosely(path).filter(|file| is_nfc(file) == is_nfc(path))?;
                (file, if is_html(file) { host.other_case } else { PathAnswer::File })
            }
        };
        match answer {
            PathAnswer::File => Some(Dispatch::File(file)),
            PathAnswer::Redirect => Some(Dispatch::ToFile(file)),
            PathAnswer::NotFound => None,
        }
    }

    /// Where the site has a path, rules may be written with that path or without it.
    fn matching_rules(&self, url: &Resolved, within: &str, has_file: bool) -> Vec<RuleMatch<'_>> {
        if within.len() > LONGEST_URL_BYTES {
            return Vec::new();
        }
        let Routing { rules, host, .. } = &self.routing;
        let may_apply = |rule: &RedirectRule| !has_file || rule.is_forced || host.redirects_win;
        let mut matches = Vec::new();
        if !self.own_path().is_empty() {
            let has_own_path = |rule: &RedirectRule| self.within(rule.source.folder()).is_some();
            matches = rules.matching(&decoded(url.path()), |rule| may_apply(rule) && has_own_path(rule));
        }
        for found in rules.matching(within, may_apply) {
            matches.push(RuleMatch { target: self.with_own_path(&found.target), ..found });
        }
        matches
    }

    /// Returns `None` to pass the request on to the next rule, and at last to the file.
    fn route_by_rule(
        &self,
        found: &RuleMatch<'_>,
        url: &Resolved,
        has_file: bool,
        is_embedded: bool,
    ) -> Option<Dispatch<'_>> {
        let action = found.rule.action();
        let wins_over_a_file = match action {
            Action::Redirect => found.rule.is_forced || !found.differs_in_slash,
            Action::Rewrite | Action::AnswerNothing => found.rule.is_forced,
            // The rule applies only to some visitors, and the others get the file.
            Action::Unknown => false,
        };
        if has_file && !wins_over_a_file {
            return None;
        }
        let Some(to) = self.resolve(&found.target) else { return Some(Dispatch::Other(Served::Unknown)) };
        let target_file = self.file_at(&to);
        match action {
            Action::Unknown => Some(Dispatch::Other(Served::Unknown)),
            Action::AnswerNothing => Some(Dispatch::Other(Served::Nothing)),
            Action::Redirect if !found.rule.is_forced && self.has_origin_of(&to) && to.path() == url.path() => None,
            Action::Redirect if is_embedded && found.is_fallback && target_file.is_some_and(is_html) => None,
            Action::Redirect => Some(Dispatch::Other(Served::Redirect { stub: None, to })),
            Action::Rewrite if !self.has_origin_of(&to) || is_hosts_own(to.path()) => {
                Some(Dispatch::Other(Served::Unknown))
            }
            Action::Rewrite => match target_file {
                Some(_) if is_embedded && found.is_fallback => None,
                Some(file) if found.is_fallback => Some(Dispatch::Fallback(file)),
                Some(file) => Some(Dispatch::File(file)),
                None => {
                    self.may_be_routed(&self.decoded_within(&to)?).then_some(Dispatch::Other(Served::PossiblyNothing))
                }
            },
        }
    }

    fn may_be_routed(&self, path: &str) -> bool {
        self.routing.unread.as_ref().is_some_and(|unread| unread.may_answer(path))
    }

    fn without_file(&self, path: &str) -> Served<'_> {
        if is_hosts_own(path) || (!path.is_ascii() && self.has_undecoded_names) {
            Served::Unknown
        } else if self.may_be_routed(path) {
            Served::PossiblyNothing
        } else if self.may_be_sibling(path) {
            Served::Sibling
        } else {
            Served::Nothing
        }
    }

    fn may_be_sibling(&self, path: &str) -> bool {
        // An owner's main site shares its host in the same way when it has a domain of its own.
        let is_main_site = MAIN_REPOSITORIES.iter().any(|ending| self.content.repository.contains(ending));
        let is_shared = SHARED_DOMAINS.iter().any(|domain| self.home.host().ends_with(domain))
            || (is_main_site && self.routing.host == GITHUB_PAGES);
        let path = path.trim_start_matches('/');
        // A repository's site also answers without its closing slash.
        let first_folder = path.split_once('/').map(|(folder, _)| folder).or((!path.contains('.')).then_some(path));
        is_shared
            && self.own_path().is_empty()
            && first_folder.is_some_and(|folder| !folder.is_empty() && !self.content.has_folder(folder))
            && self.find_loosely(path).is_none()
    }

    fn with_own_path(&self, link: &str) -> String {
        let lacks_it = link.starts_with('/') && !link.starts_with("//") && self.within(link).is_none();
        [if lacks_it { self.own_path() } else { "" }, link].concat()
    }

    /// Returns the line, the path and the target of each rule that redirects one exact path, unless something overrides
    /// it.
    pub fn exact_redirects(&self) -> impl Iterator<Item = (u64, String, String)> {
        self.routing.rules.all.iter().filter(|rule| rule.action() == Action::Redirect).filter_map(|rule| {
            let (from, to) = (self.with_own_path(rule.source.exact_path()?), self.with_own_path(&rule.target));
            let Served::Redirect { stub: None, to: actual } = self.serve(&self.resolve(&from)?, false) else {
                return None;
            };
            (Some(actual) == self.resolve(&to)).then_some((rule.line, from, to))
        })
    }
}

fn decoded(path: &str) -> Cow<'_, str> {
    percent_decode_str(path).decode_utf8_lossy()
}

fn is_hosts_own(path: &str) -> bool {
    HOSTS_OWN_PATHS.iter().any(|own| path.starts_with(own))
}
