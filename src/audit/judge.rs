//! From a raw link to a judged one: which page it stands on, where it goes, and so its direction.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use url::ParseError;

use super::hosts::{HostId, Hosts, Traits};
use crate::link::host::starts_with_host;
use crate::link::{Base, Classification, Direction, Form, Reason, Resolved, Site, has_web_scheme};
use crate::read::RawLink;
use crate::scan::is_same;

#[derive(Debug)]
pub struct Link<'a> {
    pub raw: &'a RawLink<'a>,
    pub resolved: &'a Resolved,
    pub direction: Direction,
    pub form: Form,
    pub(super) page: &'a Page,
    pub(super) host: Option<HostId>,
    pub(super) traits: Traits,
    pub(super) is_moved_by_base: bool,
}

impl Link<'_> {
    pub fn classification(&self) -> Classification {
        self.direction.classification()
    }

    pub fn reason(&self) -> Reason {
        self.traits.reason
    }
}

/// The page that holds a link. Rows come grouped by page, so the last one is kept.
#[derive(Debug)]
pub(super) struct Page {
    written: String,
    pub address: Base,
    pub id: u64,
    pub host: HostId,
    pub is_on_site: bool,
    /// The input names it, so it is not just taken to be the site.
    pub is_named: bool,
    base_written: String,
    base: Option<Base>,
}

pub struct Judge<'a> {
    site: &'a Site,
    page: Page,
    resolved: Resolved,
    without_base: Resolved,
}

/// Makes `a.example/x` a URL, for exports whose URLs are always absolute.
pub fn with_scheme(url: &str, always_absolute: bool) -> Cow<'_, str> {
    if always_absolute && !has_web_scheme(url) && starts_with_host(url) {
        format!("https://{url}").into()
    } else {
        url.into()
    }
}

impl<'a> Judge<'a> {
    pub fn new(site: &'a Site, hosts: &mut Hosts<'_>) -> Self {
        Self {
            site,
            page: Page::new("", site, false, hosts),
            resolved: Resolved::default(),
            without_base: Resolved::default(),
        }
    }

    pub fn judge<'l>(&'l mut self, raw: &'l RawLink<'l>, hosts: &mut Hosts<'_>) -> Result<Link<'l>, ParseError> {
        if !is_same(raw.source, &self.page.written) {
            self.page = Page::new(raw.source, self.site, raw.facts.has_bare_hosts, hosts);
        }
        if !is_same(raw.base, &self.page.base_written) {
            self.page.set_base(raw.base);
        }
        let (page, resolved) = (&self.page, &mut self.resolved);
        let url = with_scheme(raw.url, raw.facts.has_bare_hosts);
        let (host, traits) = match page.base.as_ref().unwrap_or(&page.address).resolve(&url, resolved) {
            Ok(()) => resolved.host().map_or((None, Traits::plain(Reason::NonWeb)), |host| {
                let (host, traits) = hosts.look_up(host);
                (Some(host), traits)
            }),
            // A host whose bytes did not decode is some other host.
            Err(ParseError::IdnaError) if url.contains(char::REPLACEMENT_CHARACTER) => {
                resolved.clear();
                (None, Traits::plain(Reason::OtherSite))
            }
            Err(error) => return Err(error),
        };
        let elsewhere = &mut self.without_base;
        let is_moved_by_base =
            page.base.is_some() && page.address.resolve(&url, elsewhere).is_ok() && elsewhere != resolved;
        let direction = Direction::between(page.is_on_site, self.site.covers(traits.reason));
        let form = raw.facts.form.unwrap_or_else(|| Form::of(raw.url));
        Ok(Link { raw, resolved, direction, form, page, host, traits, is_moved_by_base })
    }
}

impl Page {
    fn new(source: &str, site: &Site, has_bare_hosts: bool, hosts: &mut Hosts<'_>) -> Self {
        let url = with_scheme(source, has_bare_hosts);
        // A file name or `stdin` is no web page.
        let is_web = has_web_scheme(&url) || url.starts_with('/');
        let named = is_web.then(|| site.base().join(&url).ok().map(Base::new)).flatten();
        let (is_named, address) = (named.is_some(), named.unwrap_or_else(|| site.base().clone()));
        let (host, traits) = hosts.look_up(address.host());
        // A web address that does not parse is at least not the site's.
        let is_on_site = site.covers(traits.reason) && (is_named || !is_web);
        let id = FixedState::default().hash_one(address.as_str());
        Self {
            written: source.to_owned(),
            address,
            id,
            host,
            is_on_site,
            is_named,
            base_written: String::new(),
            base: None,
        }
    }

    fn set_base(&mut self, href: &str) {
        href.clone_into(&mut self.base_written);
        let base = Some(href).filter(|href| !href.is_empty()).and_then(|href| self.address.join(href).ok());
        self.base = base.filter(|url| !matches!(url.scheme(), "data" | "javascript")).map(Base::new);
    }
}
