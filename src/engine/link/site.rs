//! The site that links are held against.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Base, Counts, Direction, Form, Reason, Resolved, Verdict, has_web_scheme, host};
use crate::say;
use crate::words::{Problem, quote};

/// The scope decides which hosts count as the site.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scope {
    /// The exact hostname.
    #[default]
    Host,
    /// The hostname and its www twin.
    Www,
    /// The whole registrable domain, by the public suffix list with private suffixes.
    Domain,
}

impl Scope {
    /// The name used in option lines, flags and JSON.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Www => "www",
            Self::Domain => "domain",
        }
    }

    #[doc(hidden)]
    pub const fn wider(self) -> &'static [Self] {
        match self {
            Self::Host => &[Self::Www, Self::Domain],
            Self::Www => &[Self::Domain],
            Self::Domain => &[],
        }
    }
}

impl FromStr for Scope {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        [Self::Host, Self::Www, Self::Domain]
            .into_iter()
            .find(|scope| scope.as_str().eq_ignore_ascii_case(text))
            .ok_or_else(|| Problem::invalid(say!("{} is not a scope. Use `host`, `www` or `domain`.", quote(text))))
    }
}

/// A site, parsed from an http(s) URL or a bare host. Its path is the base for relative links.
#[derive(Debug, Clone)]
pub struct Site {
    base: Base,
    twin: Option<String>,
    registrable: Option<String>,
    scope: Scope,
}

impl FromStr for Site {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let text = text.trim();
        let base = if has_web_scheme(text) { Base::parse_web(text) } else { parse_bare_host(text) };
        let is_name = |host: &str| host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._[]:".contains(&byte));
        base.filter(|base| is_name(base.host()) && !base.host().starts_with('.') && !host::is_a_scheme(base.host()))
            .map(Self::at)
            .ok_or_else(|| {
                let hint = if text.contains('\u{fffd}') { " Save the file as UTF-8." } else { "" };
                Problem::invalid(say!(
                    "{} is not a site. Give a host such as `example.com`, or an http(s) URL.{}",
                    quote(text),
                    hint
                ))
            })
    }
}

fn parse_bare_host(text: &str) -> Option<Base> {
    let authority = text.split(['/', '?', '#']).next()?;
    // `url` would read a host out of a mail address, of `ftp://x` and of a lone number.
    let is_odd = authority.is_empty() || authority.contains(['@', '\\']) || authority.ends_with(':');
    let is_number = authority.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if is_odd || text.contains(char::is_whitespace) || (is_number && host::ip_address(authority).is_none()) {
        return None;
    }
    Base::parse_web(&format!("https://{text}"))
}

impl Site {
    pub(crate) fn at(base: Base) -> Self {
        let twin = host::www_twin(base.host());
        let registrable = host::registrable_domain(base.host()).map(str::to_owned);
        Self { base, twin, registrable, scope: Scope::default() }
    }

    /// The same site, with `scope` deciding which hosts belong to it.
    #[must_use]
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// The hostname, in lower case and punycode.
    pub fn host(&self) -> &str {
        self.base.host()
    }

    /// The verdict on a link that stands on this site.
    ///
    /// # Errors
    /// When no browser could parse the link.
    pub fn classify(&self, link: &str) -> Result<Verdict, Problem> {
        let mut resolved = Resolved::default();
        self.base
            .resolve(link, &mut resolved)
            .map_err(|error| Problem::invalid(say!("{} is not a link: {}.", quote(link), error)))?;
        let reason = self.reason(resolved.host());
        let classification = Direction::between(true, self.covers(reason)).classification();
        Ok(Verdict { classification, resolved: resolved.text, reason, form: Form::of(link) })
    }

    /// Counts every occurrence of every link.
    ///
    /// # Errors
    /// When there is no link, or one that no browser could parse.
    pub fn count(&self, links: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Counts, Problem> {
        let mut counts = Counts::default();
        for link in links {
            counts.add(self.classify(link.as_ref())?.classification);
        }
        if counts.total() == 0 {
            return Err(Problem::no_links("There are no links to count."));
        }
        Ok(counts)
    }

    #[doc(hidden)]
    pub fn base(&self) -> &Base {
        &self.base
    }

    #[doc(hidden)]
    pub fn scope(&self) -> Scope {
        self.scope
    }

    pub(crate) fn twin(&self) -> Option<&str> {
        self.twin.as_deref()
    }

    #[doc(hidden)]
    pub fn reason(&self, host: Option<&str>) -> Reason {
        let shares_domain = |host: &str| {
            let own = self.registrable.as_deref();
            own.is_some_and(|own| host.ends_with(own)) && host::registrable_domain(host) == own
        };
        match host {
            None => Reason::NonWeb,
            Some(host) if host == self.host() => Reason::SameHost,
            Some(_) if host == self.twin() => Reason::WwwTwin,
            Some(host) if shares_domain(host) => Reason::Subdomain,
            Some(_) => Reason::OtherSite,
        }
    }

    #[doc(hidden)]
    pub fn covers(&self, reason: Reason) -> bool {
        match reason {
            Reason::SameHost => true,
            Reason::WwwTwin => self.scope != Scope::Host,
            Reason::Subdomain => self.scope == Scope::Domain,
            Reason::OtherSite | Reason::NonWeb => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_go_where_a_browser_would() {
        let site: Site = "Example.com/blog/".parse().unwrap();
        for (link, resolved, reason, form) in [
            ("team", "https://example.com/blog/team", Reason::SameHost, Form::PathRelative),
            ("?p=2", "https://example.com/blog/?p=2", Reason::SameHost, Form::QueryOnly),
            ("#a", "https://example.com/blog/#a", Reason::SameHost, Form::FragmentOnly),
            ("///other.org/x", "https://other.org/x", Reason::OtherSite, Form::ProtocolRelative),
            (" /\t\\/other.org", "https://other.org/", Reason::OtherSite, Form::ProtocolRelative),
            ("https:///other.org", "https://other.org/", Reason::OtherSite, Form::Absolute),
            ("https://example.com@other.org", "https://example.com@other.org/", Reason::OtherSite, Form::Absolute),
            ("HTTP://EXAMPLE.com:81", "http://example.com:81/", Reason::SameHost, Form::Absolute),
            ("//www.example.com", "https://www.example.com/", Reason::WwwTwin, Form::ProtocolRelative),
            ("https://a.example.com", "https://a.example.com/", Reason::Subdomain, Form::Absolute),
            ("https://notexample.com", "https://notexample.com/", Reason::OtherSite, Form::Absolute),
            ("ftp://example.com/", "ftp://example.com/", Reason::NonWeb, Form::Absolute),
        ] {
            let verdict = site.classify(link).unwrap();
            assert_eq!((verdict.resolved.as_str(), verdict.reason, verdict.form), (resolved, reason, form), "{link}");
        }
    }

    #[test]
    fn addresses_share_no_domain() {
        let site = "10.0.0.1".parse::<Site>().unwrap().with_scope(Scope::Domain);
        assert_eq!(site.classify("http://11.0.0.1/").unwrap().reason, Reason::OtherSite);
    }

    #[test]
    fn what_is_no_site_is_refused() {
        for text in ["", "/a", "sam@example.com", "ftp://example.com", "two words", "42", "a.com,b.com", "*.a.com"] {
            assert!(text.parse::<Site>().is_err(), "{text}");
        }
    }

    #[test]
    fn no_links_is_an_error() {
        let site: Site = "example.com".parse().unwrap();
        assert_eq!(site.count([""; 0]).unwrap_err().code(), "invalid_input");
    }
}
