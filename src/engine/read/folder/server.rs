//! What a static host would answer to a URL.

use std::collections::BTreeSet;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use percent_encoding::percent_decode_str;

use super::files::{FolderFiles, Found, dot_folder_of};
use super::page::BuiltPage;
use super::redirects::{self, Action, Rules};
use crate::link::{Base, Resolved, Site, host};
use crate::read::blob::decode;
use crate::words::{Mentions, Note, Outcome};

/// Hosts answer these themselves.
const HOSTS_OWN_PATHS: [&str; 4] = ["/_vercel/", "/_next/image", "/.netlify/", "/cdn-cgi/"];

/// What a URL leads to.
#[derive(Debug)]
pub enum Served<'a> {
    Page(&'a BuiltPage),
    OtherFile,
    Redirect {
        /// The file that redirects, if it is one.
        stub: Option<&'a BuiltPage>,
        to: Resolved,
    },
    Nothing,
    /// It is on the site's host, but not under its path.
    Outside,
    /// That depends on the host, or the folder cannot tell.
    Unknown,
}

#[derive(Debug)]
pub struct Server {
    /// The URL at which the folder is served. It ends in a slash.
    pub home: Base,
    pub twin: Option<String>,
    pub content: FolderFiles,
    pub rules: Rules,
    /// By their files.
    pub pages: IndexMap<String, BuiltPage, RandomState>,
}

impl Server {
    pub fn new(content: FolderFiles, site: &Site) -> Outcome<Self> {
        let mut home = site.base().url().clone();
        home.set_path(&format!("{}/", home.path().trim_end_matches('/')));
        home.set_query(None);
        home.set_fragment(None);
        let home = Base::new(home);
        let rules = content.files.get(redirects::FILE).map(|file| file.to_vec()).transpose()?.unwrap_or_default();
        let rules = Rules::parse(decode(&rules).trim_start_matches('\u{feff}'), &home);
        Ok(Self { home, twin: host::www_twin(site.host()), content, rules, pages: IndexMap::default() })
    }

    pub fn resolve(&self, link: &str) -> Option<Resolved> {
        let mut resolved = Resolved::default();
        self.home.resolve(link, &mut resolved).ok().map(|()| resolved)
    }

    /// Another host or port is another server's.
    fn has_origin_of(&self, url: &Resolved) -> bool {
        let is_own_host = url.host() == Some(self.home.host()) || url.host() == self.twin.as_deref();
        is_own_host && url.port() == self.home.url().port()
    }

    /// What follows the folder's own path, from the slash on. `None` outside it.
    fn within<'p>(&self, path: &'p str) -> Option<&'p str> {
        let rest = path.strip_prefix(self.home.url().path().trim_end_matches('/'))?;
        if rest.is_empty() { Some("/") } else { rest.starts_with('/').then_some(rest) }
    }

    pub fn file_at(&self, url: &Resolved) -> Option<&str> {
        let path = percent_decode_str(self.within(url.path())?).decode_utf8_lossy();
        match self.content.find(path.trim_start_matches('/')) {
            Found::File(file) | Found::FileWithoutSlash(file) if self.has_origin_of(url) => Some(file),
            _ => None,
        }
    }

    pub fn serve(&self, url: &Resolved) -> Served<'_> {
        let is_hosts_own = |path: &str| HOSTS_OWN_PATHS.iter().any(|own| path.starts_with(own));
        if !self.has_origin_of(url) || is_hosts_own(url.path()) {
            return Served::Unknown;
        }
        let Some(within) = self.within(url.path()) else { return Served::Outside };
        let path = percent_decode_str(within).decode_utf8_lossy();
        let found = self.content.find(path.trim_start_matches('/'));
        match self.rule_for(url, &path, matches!(found, Found::File(_))) {
            None if is_hosts_own(within) => Served::Unknown,
            None => self.serve_found(found),
            Some((Action::Redirect, Some(to))) => Served::Redirect { stub: None, to },
            Some((Action::Rewrite, Some(to))) if self.has_origin_of(&to) && !is_hosts_own(to.path()) => {
                self.file_at(&to).map_or(Served::Nothing, |file| self.serve_found(Found::File(file)))
            }
            Some((Action::AnswerNothing, _)) => Served::Nothing,
            Some((Action::Redirect | Action::Rewrite | Action::Unknown, _)) => Served::Unknown,
        }
    }

    /// Under a path, rules may be written with that path or without it.
    fn rule_for(&self, url: &Resolved, within: &str, has_file: bool) -> Option<(Action, Option<Resolved>)> {
        if self.rules.all.is_empty() {
            return None;
        }
        if url.path() != within
            && self.home.url().path() != "/"
            && let Some((rule, to)) =
                self.rules.first_for(&percent_decode_str(url.path()).decode_utf8_lossy(), has_file)
            && self.within(&rule.from).is_some()
        {
            return Some((rule.action, self.resolve(&to)));
        }
        let (rule, to) = self.rules.first_for(within, has_file)?;
        Some((rule.action, self.resolve(&self.with_own_path(&to))))
    }

    fn with_own_path(&self, link: &str) -> String {
        let lacks_it = link.starts_with('/') && !link.starts_with("//") && self.within(link).is_none();
        [if lacks_it { self.home.url().path().trim_end_matches('/') } else { "" }, link].concat()
    }

    fn serve_found(&self, found: Found<'_>) -> Served<'_> {
        match found {
            Found::File(file) => match self.pages.get(file) {
                Some(stub @ BuiltPage { refresh: Some(to), .. }) => {
                    Served::Redirect { stub: Some(stub), to: to.clone() }
                }
                Some(page) => Served::Page(page),
                None => Served::OtherFile,
            },
            Found::FileWithoutSlash(file) => {
                let to = self.pages.get(file).and_then(|page| self.resolve(&page.url));
                to.map_or(Served::Unknown, |to| Served::Redirect { stub: None, to })
            }
            Found::Elsewhere => Served::Unknown,
            Found::Nothing => Served::Nothing,
        }
    }

    /// The line, the path and the target of each rule that redirects one path, and that nothing overrides.
    pub fn exact_redirects(&self) -> impl Iterator<Item = (u64, String, String)> {
        let exact = self.rules.all.iter().filter(|rule| rule.action == Action::Redirect && rule.is_exact());
        exact.filter_map(|rule| {
            let (from, to) = (self.with_own_path(&rule.from), self.with_own_path(&rule.to));
            let Served::Redirect { stub: None, to: actual } = self.serve(&self.resolve(&from)?) else { return None };
            (Some(actual) == self.resolve(&to)).then_some((rule.line, from, to))
        })
    }

    pub fn notes(&self, unread_pages: &BTreeSet<String>) -> Vec<Note> {
        let (mut dot_folders, mut leaving) = (Mentions::default(), Mentions::default());
        let folders: BTreeSet<&str> = unread_pages.iter().filter_map(|file| dot_folder_of(file)).collect();
        folders.iter().for_each(|folder| dot_folders.add(folder));
        self.content.links.iter().filter(|(_, target)| target.is_none()).for_each(|(link, _)| leaving.add(link));
        let notes = [
            dot_folders.routine("Pages in these dot-folders were not read, since nothing links to them"),
            leaving.doubt("These symbolic links lead out of the folder, or nowhere, and were not followed"),
            self.rules.unread.doubt("These lines of `_redirects` were not understood"),
        ];
        notes.into_iter().flatten().collect()
    }
}
