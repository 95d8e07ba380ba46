//! The forms of a URL that a sender's pattern may name.

use std::borrow::Cow;

use super::pattern::Pattern;
use super::readable::readable;
use super::site::Site;

pub struct UrlForms<'a> {
    whole: Cow<'a, str>,
    /// Where its path starts, if it is on the site.
    path_start: Option<usize>,
}

impl<'a> UrlForms<'a> {
    pub fn new(url: &'a str, site: &Site) -> Self {
        let whole = readable(url);
        let path_start = whole.split_once("://").and_then(|(_, rest)| {
            let (authority, path) = rest.split_at(rest.find('/')?);
            let host = authority
                .rsplit_once(':')
                .filter(|(_, port)| port.parse::<u16>().is_ok())
                .map_or(authority, |(host, _)| host);
            site.covers(site.reason(Some(host))).then(|| whole.len() - path.len())
        });
        Self { whole, path_start }
    }

    /// The whole URL, and on the site its path.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        [0].into_iter().chain(self.path_start).map(|start| &self.whole[start..])
    }

    pub fn are_matched_by(&self, pattern: &Pattern) -> bool {
        self.all().any(|form| pattern.matches(form))
    }
}

/// A URL, or a path on the site. `None` for any other text.
pub fn url_pattern(written: &str) -> Option<Pattern> {
    let is_url = written.starts_with(['/', '*']) || super::syntax::scheme_of(written).is_some();
    is_url.then(|| Pattern::new(&readable(written).replace(' ', "%20")))
}
