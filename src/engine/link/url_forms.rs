//! The forms in which people read a URL, and in which their patterns may name it.

use std::borrow::Cow;
use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::host::{is_file_name, is_plausible, without_www};
use super::pattern::Pattern;
use super::site::Site;
use crate::words::{Sentence, quote_up_to};

pub struct UrlForms<'a> {
    whole: Cow<'a, str>,
    /// The place of the host in `whole`. The range is empty for a link such as `mailto:`.
    host: Range<usize>,
    /// The start of the path in `whole`, if the URL is on the site.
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

    /// Returns the whole URL, and also its path if it is on the site.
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
    if written.starts_with(['/', '*']) || super::address::scheme_of(written).is_some() {
        return Some(Pattern::new(&readable(written).replace(' ', "%20")));
    }
    let site: Site = written.parse().ok().filter(|_| !written.contains(['/', '*', '?', '#', '@']))?;
    (is_plausible(site.host()) && !is_file_name(written)).then(|| Pattern::exactly(site.host()))
}

const SHORT_URL_CHARS: usize = 80;

/// Returns the path and query of a URL, if the URL has this origin.
pub fn path_on<'a>(url: &'a str, origin: &str) -> Option<&'a str> {
    url.strip_prefix(origin).filter(|path| path.starts_with('/'))
}

impl Site {
    /// Returns a URL as people read it. A URL on the site is shown as its path alone.
    pub fn path_of<'a>(&self, url: &'a str) -> Cow<'a, str> {
        let path = path_on(url, self.base().origin()).filter(|path| !path.starts_with("//"));
        readable(path.unwrap_or(url))
    }

    /// Returns [`Self::path_of`] in quotes, cut short enough for a phone.
    pub fn short_url(&self, url: &str) -> Sentence {
        quote_up_to(&self.path_of(url), SHORT_URL_CHARS)
    }
}

/// Shows `/caf%C3%A9/` as `/café/`. Only letters and digits beyond ASCII are decoded, so the URL keeps its meaning.
pub fn readable(url: &str) -> Cow<'_, str> {
    if !url.contains('%') {
        return url.into();
    }
    let mut shown = String::with_capacity(url.len());
    let mut rest = url;
    while let Some(first) = rest.chars().next() {
        let (c, length) = encoded_letter(rest).unwrap_or((first, first.len_utf8()));
        shown.push(c);
        rest = &rest[length..];
    }
    shown.into()
}

/// Returns the percent-encoded letter that a text starts with, and the length of its escapes.
fn encoded_letter(text: &str) -> Option<(char, usize)> {
    const ESCAPE_BYTES: usize = "%C3".len();
    let lead = u8::from_str_radix(text.strip_prefix('%')?.get(..2)?, 16).ok()?;
    let length = ESCAPE_BYTES * lead.leading_ones() as usize;
    let letter = percent_decode_str(text.get(..length)?).decode_utf8().ok()?.chars().next()?;
    letter.is_alphanumeric().then_some((letter, length))
}

#[cfg(test)]
mod tests {

    use super::readable;

    #[test]
    fn only_letters_are_decoded() {
        assert_eq!(readable("/caf%C3%A9/%e6%97%a5"), "/café/日");
        for kept in ["/a%20b%2F%41", "/%E2%80%AE", "/%C3", "/%E9", "/100%", "/%C2%A0"] {
            assert_eq!(readable(kept), kept);
        }
    }
}
