//! The forms of a URL that a sender's pattern may name.

use std::borrow::Cow;
use std::ops::Range;

use super::host::{is_file_name, is_plausible, without_www};
use super::pattern::Pattern;
use super::readable::readable;
use super::site::Site;

pub struct UrlForms<'a> {
    whole: Cow<'a, str>,
    /// Where its host stands in `whole`. The range is empty for a link such as `mailto:`.
    host: Range<usize>,
    /// Where its path starts, if it is on the site.
    path_start: Option<usize>,
}

impl<'a> UrlForms<'a> {
    pub fn new(url: &'a str, site: &Site) -> Self {
        let whole = readable(url);
        let parts = whole.split_once("://").and_then(|(_, rest)| {
            let (authority, path) = rest.split_at(rest.find('/')?);
            let host = authority
                .rsplit_once(':')
                .filter(|(_, port)| port.parse::<u16>().is_ok())
                .map_or(authority, |(host, _)| host);
            let host_start = whole.len() - rest.len();
            let path_start = site.covers(site.reason(Some(host))).then(|| whole.len() - path.len());
            Some((host_start..host_start + host.len(), path_start))
        });
        let (host, path_start) = parts.unwrap_or_default();
        Self { whole, host, path_start }
    }

    pub fn host(&self) -> &str {
        &self.whole[self.host.clone()]
    }

    /// The whole URL, and on the site its path.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        [0].into_iter().chain(self.path_start).map(|start| &self.whole[start..])
    }

    pub fn are_matched_by(&self, pattern: &Pattern) -> bool {
        match pattern.host() {
            Some(host) => without_www(host) == without_www(self.host()),
            None => self.all().any(|form| pattern.matches(form)),
        }
    }
}

/// Reads a URL, a path on the site, or a bare host. Returns `None` for any other text.
pub fn url_pattern(written: &str) -> Option<Pattern> {
    if written.starts_with(['/', '*']) || super::syntax::scheme_of(written).is_some() {
        return Some(Pattern::new(&readable(written).replace(' ', "%20")));
    }
    let site: Site = written.parse().ok().filter(|_| !written.contains(['/', '*', '?', '#', '@']))?;
    (is_plausible(site.host()) && !is_file_name(written)).then(|| Pattern::exactly(site.host()))
}
