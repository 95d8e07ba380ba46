//! From a raw link to a judged one: which page it stands on, where it goes, and so its direction.

use std::borrow::Cow;
use std::cell::OnceCell;

use url::ParseError;

use super::hosts::{HostFacts, HostId, Hosts};
use super::ids::Key;
use crate::link::host::starts_with_host;
use crate::link::{Base, Classification, Direction, Form, Reason, Resolved, Site, has_web_scheme};
use crate::read::{Document, RawLink, Served, Shape};
use crate::scan::is_same;

#[derive(Debug)]
pub struct Link<'a> {
    pub raw: &'a RawLink<'a>,
    pub resolved: &'a Resolved,
    pub direction: Direction,
    pub form: Form,
    /// In lower case.
    pub position: &'a str,
    /// Without its fragment. In a folder, the page that the link finds.
    pub(crate) target: &'a str,
    pub(crate) site: &'a Site,
    pub(crate) shape: &'a Shape,
    pub(crate) page: &'a Page,
    pub(crate) host: Option<HostId>,
    pub(crate) host_facts: HostFacts,
    pub(crate) is_counted: bool,
    pub(crate) is_moved_by_base: bool,
    /// No file of the folder answers it.
    pub(crate) is_missing: bool,
}

impl Link<'_> {
    pub fn classification(&self) -> Classification {
        self.direction.classification()
    }

    pub fn reason(&self) -> Reason {
        self.host_facts.reason
    }

    /// The same for a page however its source is written.
    pub fn page_name(&self) -> &str {
        if self.page.is_named || self.raw.source.is_empty() { self.page.address.as_str() } else { self.raw.source }
    }

    pub(crate) fn is_internal(&self) -> bool {
        self.direction == Direction::Internal
    }

    pub(crate) fn ends_on_site(&self) -> bool {
        matches!(self.direction, Direction::Internal | Direction::Incoming)
    }
}

/// The page that holds a link. Rows mostly come grouped by page, so the last one is kept.
#[derive(Debug, Default)]
pub(crate) struct Page {
    written: String,
    pub address: Resolved,
    /// Of its address.
    pub key: Key,
    pub host: HostId,
    pub is_on_site: bool,
    /// The input names it, so it is not just taken to be the site.
    pub is_named: bool,
    /// Parsed only once a relative link needs it.
    as_base: OnceCell<Option<Base>>,
    base_written: String,
    /// From a `base` element.
    base: Option<Base>,
}

impl Page {
    fn go_to(&mut self, source: &str, has_bare_host: bool, site: &Site, hosts: &mut Hosts<'_>) {
        let url = with_scheme(source, has_bare_host);
        // A file name or `stdin` is no web page.
        let is_web = has_web_scheme(&url) || url.starts_with('/');
        self.is_named = is_web && site.base().resolve(&url, &mut self.address).is_ok();
        if !self.is_named {
            self.address = site.base().into();
        }
        let (host, host_facts) = hosts.look_up(self.address.host().unwrap_or_default());
        self.host = host;
        // A web address that does not parse is at least not the site's.
        self.is_on_site = site.covers(host_facts.reason) && (self.is_named || !is_web);
        self.key = Key::of(self.address.as_str());
        source.clone_into(&mut self.written);
        self.as_base.take();
        self.base_written.clear();
        self.base = None;
    }

    fn as_base<'a>(&'a self, site: &'a Site) -> &'a Base {
        self.as_base.get_or_init(|| Base::parse_web(self.address.as_str())).as_ref().unwrap_or(site.base())
    }

    fn set_base(&mut self, href: &str, site: &Site) {
        href.clone_into(&mut self.base_written);
        let base = Some(href).filter(|href| !href.is_empty()).and_then(|href| self.as_base(site).join(href).ok());
        self.base = base.filter(|url| !matches!(url.scheme(), "data" | "javascript")).map(Base::new);
    }
}

/// Makes `a.example/x` a URL, for rows that leave out the scheme.
#[inline]
pub fn with_scheme(url: &str, has_bare_hosts: bool) -> Cow<'_, str> {
    if has_bare_hosts && !has_web_scheme(url) && starts_with_host(url) {
        format!("https://{url}").into()
    } else {
        url.into()
    }
}

pub struct Judge<'a> {
    site: &'a Site,
    document: &'a Document,
    page: Page,
    resolved: Resolved,
    /// Where the link would go without a `base` element, or the page that it finds in a folder.
    other: Resolved,
    position_written: String,
    position: String,
}

impl<'a> Judge<'a> {
    pub fn new(site: &'a Site, document: &'a Document, hosts: &mut Hosts<'_>) -> Self {
        let mut page = Page::default();
        page.go_to("", false, site, hosts);
        Self {
            site,
            document,
            page,
            resolved: Resolved::default(),
            other: Resolved::default(),
            position_written: String::new(),
            position: String::new(),
        }
    }

    #[inline]
    pub fn judge<'l>(
        &'l mut self,
        raw: &'l RawLink<'l>,
        is_counted: bool,
        hosts: &mut Hosts<'_>,
    ) -> Result<Link<'l>, ParseError> {
        let site = self.site;
        if !is_same(raw.source, &self.page.written) {
            self.page.go_to(raw.source, raw.facts.has_bare_hosts, site, hosts);
        }
        if !is_same(raw.base, &self.page.base_written) {
            self.page.set_base(raw.base, site);
        }
        if !is_same(raw.position, &self.position_written) {
            raw.position.clone_into(&mut self.position_written);
            self.position = raw.position.to_lowercase();
        }
        let url = with_scheme(raw.url, raw.facts.has_bare_hosts);
        let (host, host_facts) = self.resolve(&url, hosts)?;
        let is_moved_by_base = self.page.base.is_some()
            && self.page.as_base(site).resolve(&url, &mut self.other).is_ok()
            && self.other != self.resolved;
        let ends_on_site = site.covers(host_facts.reason);
        let served = self.document.folder().filter(|_| ends_on_site).map(|folder| folder.serve(self.resolved.path()));
        let finds_page =
            matches!(&served, Some(Served::Page(path)) if site.base().resolve(path, &mut self.other).is_ok());
        Ok(Link {
            raw,
            resolved: &self.resolved,
            direction: Direction::between(self.page.is_on_site, ends_on_site),
            form: raw.facts.form.unwrap_or_else(|| Form::of(raw.url)),
            position: &self.position,
            target: if finds_page { self.other.as_str() } else { self.resolved.without_fragment() },
            site,
            shape: &self.document.shape,
            page: &self.page,
            host,
            host_facts,
            is_counted,
            is_moved_by_base,
            is_missing: served == Some(Served::Nothing),
        })
    }

    #[inline]
    fn resolve(&mut self, url: &str, hosts: &mut Hosts<'_>) -> Result<(Option<HostId>, HostFacts), ParseError> {
        let is_absolute = url.starts_with("https://") || url.starts_with("http://");
        let base = match &self.page.base {
            _ if is_absolute => self.site.base(),
            Some(base) => base,
            None => self.page.as_base(self.site),
        };
        match base.resolve(url, &mut self.resolved) {
            Ok(()) => Ok(self.resolved.host().map_or((None, HostFacts::plain(Reason::NonWeb)), |host| {
                let (host, host_facts) = hosts.look_up(host);
                (Some(host), host_facts)
            })),
            // A host whose bytes did not decode is some other host.
            Err(ParseError::IdnaError) if url.contains(char::REPLACEMENT_CHARACTER) => {
                self.resolved.clear();
                Ok((None, HostFacts::plain(Reason::OtherSite)))
            }
            Err(error) => Err(error),
        }
    }
}
