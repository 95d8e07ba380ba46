//! Resolves a link against the address of its page, as a browser does.

use std::ops::Range;
use std::sync::LazyLock;

use url::{ParseError, Position, Url};

use super::shortcut;
use super::verdict::Form;

const MARKS: [char; 2] = ['?', '#'];

/// An address that links are resolved against.
#[derive(Debug, Clone)]
pub struct Base {
    url: Url,
    /// The place of the host in the URL. The range is empty unless the address is http(s).
    pub(super) host: Range<usize>,
    pub(super) origin_end: usize,
    pub(super) directory_end: usize,
}

/// An absolute URL. One value is reused from link to link, so that resolving allocates nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Resolved {
    pub(super) text: String,
    pub(super) host: Range<usize>,
    /// The URL has a `?` or a `#`. Most URLs have neither, and this saves searching them.
    pub(super) has_mark: bool,
}

impl Resolved {
    /// Reads an absolute URL.
    pub fn parse(&mut self, url: &str) -> Result<(), ParseError> {
        static NOWHERE: LazyLock<Option<Base>> = LazyLock::new(|| Url::parse("about:blank").ok().map(Base::new));
        NOWHERE.as_ref().ok_or(ParseError::RelativeUrlWithoutBase)?.resolve(url, self)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns `None` unless the URL is http(s).
    #[inline]
    pub fn host(&self) -> Option<&str> {
        self.text.get(self.host.clone()).filter(|host| !host.is_empty())
    }

    /// Returns `None` if the URL has the usual port of its scheme.
    pub fn port(&self) -> Option<u16> {
        self.text.get(self.host.end..)?.strip_prefix(':')?.split('/').next()?.parse().ok()
    }

    /// Returns the path, query and fragment of an http(s) URL.
    #[inline]
    pub fn tail(&self) -> &str {
        let after_host = self.text.get(self.host.end..).unwrap_or_default();
        // A port may stand between the host and the path.
        if after_host.starts_with('/') { after_host } else { after_host.trim_start_matches(|c: char| c != '/') }
    }

    /// Returns the path of an http(s) URL.
    #[inline]
    pub fn path(&self) -> &str {
        let tail = self.tail();
        let end = memchr::memchr2(b'?', b'#', tail.as_bytes());
        end.and_then(|end| tail.get(..end)).unwrap_or(tail)
    }

    /// Returns the query without its `?`.
    #[inline]
    pub fn query(&self) -> &str {
        if !self.has_mark {
            return "";
        }
        let first_mark = memchr::memchr2(b'?', b'#', self.text.as_bytes());
        let query = first_mark.and_then(|mark| self.text.get(mark..)?.strip_prefix('?'));
        query.map_or("", without_fragment)
    }

    #[inline]
    pub fn without_fragment(&self) -> &str {
        if self.has_mark { without_fragment(&self.text) } else { &self.text }
    }

    /// Returns the fragment with its `#`.
    pub fn fragment(&self) -> &str {
        self.text.get(self.without_fragment().len()..).unwrap_or_default()
    }

    pub fn drop_fragment(&mut self) {
        self.text.truncate(self.without_fragment().len());
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.host = 0..0;
        self.has_mark = false;
    }
}

impl From<&Base> for Resolved {
    fn from(base: &Base) -> Self {
        Self { text: base.as_str().to_owned(), host: base.host.clone(), has_mark: base.as_str().contains(MARKS) }
    }
}

impl Base {
    pub fn new(url: Url) -> Self {
        let origin_end = url[..Position::BeforePath].len();
        let directory_end = origin_end + url.path().rfind('/').map_or(0, |slash| slash + 1);
        Self { host: web_host(&url), origin_end, directory_end, url }
    }

    /// Returns `None` unless the text is an absolute http(s) URL.
    pub fn parse_web(text: &str) -> Option<Self> {
        Url::parse(text).ok().map(Self::new).filter(|base| !base.host.is_empty())
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn as_str(&self) -> &str {
        self.url.as_str()
    }

    #[inline]
    pub fn host(&self) -> &str {
        self.as_str().get(self.host.clone()).unwrap_or_default()
    }

    #[inline]
    pub fn origin(&self) -> &str {
        self.as_str().get(..self.origin_end).unwrap_or_default()
    }

    #[inline]
    pub fn resolve(&self, link: &str, out: &mut Resolved) -> Result<(), ParseError> {
        if shortcut::resolve(self, link, out).is_none() {
            *out = self.resolve_in_full(link)?;
        }
        Ok(())
    }

    pub fn join(&self, link: &str) -> Result<Url, ParseError> {
        if Form::of(link) == Form::ProtocolRelative && !self.host.is_empty() {
            // Browsers ignore any further slashes (`///host`). `url` does so only after a scheme.
            return Url::parse(&format!("{}:{}", self.url.scheme(), link.trim_start_matches(|c| c <= ' ')));
        }
        self.url.join(link)
    }

    pub(super) fn resolve_in_full(&self, link: &str) -> Result<Resolved, ParseError> {
        let url = self.join(link)?;
        Ok(Resolved { host: web_host(&url), has_mark: url.as_str().contains(MARKS), text: url.into() })
    }
}

fn web_host(url: &Url) -> Range<usize> {
    match url.scheme() {
        "http" | "https" => url[..Position::BeforeHost].len()..url[..Position::AfterHost].len(),
        _ => 0..0,
    }
}

/// Returns a link's bytes without the leading spaces, the tabs and the line breaks, which browsers ignore.
pub(super) fn significant(link: &str) -> impl Iterator<Item = u8> {
    link.bytes().skip_while(|byte| *byte <= b' ').filter(|byte| !matches!(byte, b'\t' | b'\n' | b'\r'))
}

/// Returns the scheme that a link starts with, without its colon.
pub fn scheme_of(link: &str) -> Option<&str> {
    let end = link.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'-' | b'.'))?;
    let (scheme, rest) = link.split_at_checked(end)?;
    (rest.starts_with(':') && scheme.starts_with(|c: char| c.is_ascii_alphabetic())).then_some(scheme)
}

/// Checks for `http://` or `https://` in any letter case.
#[inline(always)]
pub fn has_web_scheme(link: &str) -> bool {
    let starts = |prefix: &str| link.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    // The exact comparison is much faster, and settles nearly every link.
    link.starts_with("https://") || starts("https://") || starts("http://")
}

#[inline]
pub fn without_fragment(url: &str) -> &str {
    memchr::memchr(b'#', url.as_bytes()).and_then(|mark| url.get(..mark)).unwrap_or(url)
}
