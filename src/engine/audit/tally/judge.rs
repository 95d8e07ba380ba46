//! Resolves a raw link and gives it its verdict: which page it stands on, where it goes, and so its direction.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::HashMap;
use url::ParseError;

use super::hosts::LocalHosts;
use super::ids::Key;
use super::whole::Pass;
use crate::audit::findings::staging::Staging;
use crate::link::host::starts_with_host;
use crate::link::{Base, Classification, Direction, Form, Reason, Resolved, Site, has_web_scheme};
use crate::read::{Folder, RawLink, RowKind, Served, Shape, is_damaged};

/// A host's relation to the site is the same for all of its links, so it is worked out once.
#[derive(Debug, Clone, Copy)]
pub struct HostFacts {
    pub reason: Reason,
    pub is_old: bool,
    pub staging: Staging,
}

impl HostFacts {
    pub const fn plain(reason: Reason) -> Self {
        Self { reason, is_old: false, staging: Staging::No }
    }
}

/// A host's number among those that one thread has met.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LocalHost(pub u32);

/// The page that holds a link.
#[derive(Debug, Default)]
pub struct HoldingPage {
    pub address: Resolved,
    pub key: Key,
    pub host: LocalHost,
    pub is_on_site: bool,
    /// The input names the page. Otherwise the link is just taken to stand on the site.
    pub is_named: bool,
}

#[derive(Debug)]
pub struct Link<'a> {
    pub raw: &'a RawLink<'a>,
    pub resolved: &'a Resolved,
    pub direction: Direction,
    pub form: Form,
    /// The link's place on its page, such as `footer`, in lower case.
    pub position: &'a str,
    /// The link's URL without its fragment. In a folder, this is the URL of the page that the link finds.
    pub target: &'a str,
    pub(crate) target_key: Key,
    pub(crate) site: &'a Site,
    pub(crate) shape: &'a Shape,
    pub(crate) page: &'a HoldingPage,
    pub(crate) host: Option<LocalHost>,
    pub(crate) host_facts: HostFacts,
    pub(crate) is_counted: bool,
    pub(crate) is_moved_by_base: bool,
    /// The link holds bytes that are not UTF-8.
    pub(crate) is_undecoded: bool,
    /// The folder serves this at the link's URL. It is `None` unless the input is a folder and the URL is on the site.
    pub(crate) served: Option<&'a Served<'a>>,
    pub(crate) folder: Option<&'a Folder>,
}

impl Link<'_> {
    pub fn classification(&self) -> Classification {
        self.direction.classification()
    }

    pub fn reason(&self) -> Reason {
        self.host_facts.reason
    }

    pub fn stands_elsewhere(&self) -> bool {
        matches!(self.direction, Direction::Incoming | Direction::Unrelated)
    }

    /// Returns the page's resolved address, so that two spellings of one page have the same name.
    pub fn page_name(&self) -> &str {
        if self.page.is_named || self.raw.source.is_empty() { self.page.address.as_str() } else { self.raw.source }
    }

    pub(crate) fn is_missing(&self) -> bool {
        matches!(self.served, Some(Served::Nothing))
    }

    pub(crate) fn is_internal(&self) -> bool {
        self.direction == Direction::Internal
    }

    pub(crate) fn ends_on_site(&self) -> bool {
        matches!(self.direction, Direction::Internal | Direction::Incoming)
    }
}

/// This holds some thousands of answers.
const CACHED_ANSWER_BYTES: usize = 1 << 19;

/// The page of the last row. Rows mostly come grouped by page, so its address is resolved only once.
#[derive(Default)]
struct LastPage {
    written: String,
    page: HoldingPage,
    /// The address is parsed as a base only when a relative link needs it.
    as_base: OnceCell<Option<Base>>,
    /// The `href` of the page's `base` element as it was written. `base` is what that resolves to.
    base_written: String,
    base: Option<Base>,
}

impl LastPage {
    fn go_to(&mut self, source: &str, has_bare_host: bool, site: &Site, hosts: &mut LocalHosts<'_>) {
        let (url, page) = (with_scheme(source, has_bare_host), &mut self.page);
        // A file name or `stdin` is no web page.
        let is_web = has_web_scheme(&url) || url.starts_with('/');
        page.is_named = is_web && site.base().resolve(&url, &mut page.address).is_ok();
        if !page.is_named {
            page.address = site.base().into();
        }
        let (host, host_facts) = hosts.look_up(page.address.host().unwrap_or_default());
        page.host = host;
        // A web address that does not parse is at least not the site's.
        page.is_on_site = site.covers(host_facts.reason) && (page.is_named || !is_web);
        page.address.drop_fragment();
        page.key = Key::of(page.address.as_str());
        source.clone_into(&mut self.written);
        self.as_base.take();
        self.base_written.clear();
        self.base = None;
    }

    fn as_base<'a>(&'a self, site: &'a Site) -> &'a Base {
        self.as_base.get_or_init(|| Base::parse_web(self.page.address.as_str())).as_ref().unwrap_or(site.base())
    }

    fn set_base(&mut self, href: &str, site: &Site) {
        href.clone_into(&mut self.base_written);
        let base = if href.is_empty() { None } else { self.as_base(site).join(href).ok() };
        self.base = base.filter(|url| !matches!(url.scheme(), "data" | "javascript")).map(Base::new);
    }
}

/// Most inputs leave some fields empty in every row, and glibc's `memcmp` is very slow on an empty `String`.
#[inline]
fn differs(field: &str, last: &str) -> bool {
    field.len() != last.len() || (!field.is_empty() && field != last)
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

/// The part of a verdict that does not depend on the page.
struct Destination {
    resolved: Resolved,
    /// The key of the URL without its fragment.
    key: Key,
    host: Option<LocalHost>,
    host_facts: HostFacts,
    is_undecoded: bool,
}

impl Destination {
    fn new() -> Self {
        let (resolved, key) = Default::default();
        Self { resolved, key, host: None, host_facts: HostFacts::plain(Reason::NonWeb), is_undecoded: false }
    }

    #[inline]
    fn resolve(&mut self, url: &str, base: &Base, hosts: &mut LocalHosts<'_>) -> Result<(), ParseError> {
        self.is_undecoded = is_damaged(url);
        (self.host, self.host_facts) = match base.resolve(url, &mut self.resolved) {
            Ok(()) => match self.resolved.host().map(|host| hosts.look_up(host)) {
                Some((host, host_facts)) => (Some(host), host_facts),
                None => (None, HostFacts::plain(Reason::NonWeb)),
            },
            // A host whose bytes did not decode is some other host.
            Err(ParseError::IdnaError) if self.is_undecoded => {
                self.resolved.clear();
                (None, HostFacts::plain(Reason::OtherSite))
            }
            Err(error) => return Err(error),
        };
        self.key = Key::of(self.resolved.without_fragment());
        Ok(())
    }
}

/// The folder's answers to the latest URLs are cached, because a site's pages mostly link to the same few.
#[derive(Default)]
struct FolderAnswers<'a> {
    /// Each key is a URL without its fragment, and whether a page embeds that URL.
    by_url: HashMap<(Key, bool), FolderAnswer<'a>>,
    bytes: usize,
}

struct FolderAnswer<'a> {
    served: Served<'a>,
    /// The URL and the key of the page that was found, whose address may differ from the link's.
    page: Option<(&'a str, Key)>,
}

impl<'a> FolderAnswers<'a> {
    fn look_up(&mut self, folder: &'a Folder, destination: &Destination, kind: RowKind) -> &FolderAnswer<'a> {
        if destination.is_undecoded {
            return &FolderAnswer { served: Served::Unknown, page: None };
        }
        if self.bytes > CACHED_ANSWER_BYTES {
            self.by_url.clear();
            self.bytes = 0;
        }
        let is_embedded = kind == RowKind::Embedded;
        self.by_url.entry((destination.key, is_embedded)).or_insert_with(|| {
            let url = &destination.resolved;
            let served = if is_embedded { folder.serve_embedded(url) } else { folder.serve(url) };
            self.bytes += size_of::<FolderAnswer<'_>>();
            if let Served::Redirect { to, .. } = &served {
                self.bytes += to.as_str().len();
            }
            let page = match served {
                Served::Page(page) | Served::Fallback(page) | Served::Redirect { stub: Some(page), .. } => {
                    Some((page.url.as_str(), Key::of(&page.url)))
                }
                _ => None,
            };
            FolderAnswer { served, page }
        })
    }
}

pub struct Judge<'a> {
    pass: &'a Pass<'a>,
    pub hosts: LocalHosts<'a>,
    last: LastPage,
    /// The last link's destination, whose buffer is reused for the next.
    destination: Destination,
    /// The link would go to this address if its page had no `base` element.
    other: Resolved,
    answers: FolderAnswers<'a>,
    position_written: String,
    position: String,
}

impl<'a> Judge<'a> {
    pub fn new(pass: &'a Pass<'a>) -> Self {
        let (mut hosts, mut last) = (LocalHosts::new(pass), LastPage::default());
        last.go_to("", false, &pass.site, &mut hosts);
        let (other, position_written, position) = Default::default();
        Self {
            pass,
            hosts,
            last,
            destination: Destination::new(),
            other,
            answers: FolderAnswers::default(),
            position_written,
            position,
        }
    }

    /// Resets the host cache when it grows large. Call it only after merging, because it invalidates the hosts'
    /// numbers.
    pub fn limit_host_cache(&mut self) {
        if self.hosts.are_many() {
            *self = Self::new(self.pass);
        }
    }

    /// Makes a row's page the current one, and returns true if the last row stood on another.
    #[inline(always)]
    pub fn go_to_page_of(&mut self, raw: &RawLink<'_>) -> bool {
        let is_another = differs(raw.source, &self.last.written);
        if is_another {
            self.last.go_to(raw.source, raw.facts.has_bare_hosts, &self.pass.site, &mut self.hosts);
        }
        is_another
    }

    /// Judges a row. Call [`Self::go_to_page_of`] with it first.
    #[inline(always)]
    pub fn judge<'l>(&'l mut self, raw: &'l RawLink<'l>, is_counted: bool) -> Result<Link<'l>, ParseError> {
        let Pass { site, document, .. } = self.pass;
        if differs(raw.base, &self.last.base_written) {
            self.last.set_base(raw.base, site);
        }
        if differs(raw.position, &self.position_written) {
            raw.position.clone_into(&mut self.position_written);
            self.position = raw.position.to_lowercase();
        }
        let written = if document.shape.has_only_sources { site.base().as_str() } else { raw.url };
        let url = with_scheme(written, raw.facts.has_bare_hosts);
        let is_absolute = url.starts_with("https://") || url.starts_with("http://");
        let base = match &self.last.base {
            _ if is_absolute => site.base(),
            Some(base) => base,
            None => self.last.as_base(site),
        };
        self.destination.resolve(&url, base, &mut self.hosts)?;
        let destination = &self.destination;
        let resolved = &destination.resolved;
        let is_moved_by_base = self.last.base.is_some()
            && self.last.as_base(site).resolve(&url, &mut self.other).is_ok()
            && self.other != *resolved;
        let ends_on_site = site.covers(destination.host_facts.reason);
        let folder = document.folder();
        let answer =
            folder.filter(|_| ends_on_site).map(|folder| self.answers.look_up(folder, destination, raw.facts.kind));
        let found_page = answer.and_then(|answer| answer.page);
        Ok(Link {
            raw,
            resolved,
            direction: Direction::between(self.last.page.is_on_site, ends_on_site),
            form: raw.facts.form.unwrap_or_else(|| Form::of(raw.url)),
            position: &self.position,
            target: found_page.map_or_else(|| resolved.without_fragment(), |(url, _)| url),
            target_key: found_page.map_or(destination.key, |(_, key)| key),
            site,
            shape: &document.shape,
            page: &self.last.page,
            host: destination.host,
            host_facts: destination.host_facts,
            is_counted,
            is_moved_by_base,
            is_undecoded: destination.is_undecoded,
            served: answer.map(|answer| &answer.served),
            folder,
        })
    }
}
