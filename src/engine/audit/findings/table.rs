//! Every finding, most serious first. A new one is one more entry in the table below.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::anchors::{is_not_for_crawlers, is_vague};
use super::page_findings::{is_error_page, is_other_file};
use super::staging::{Staging, shows_its_address};
use crate::audit::tally::ids::Key;
use crate::audit::tally::judge::Link;
use crate::audit::tally::urls::{Status, Urls};
use crate::link::host::starts_with_host;
use crate::link::{Form, Reason, Resolved};
use crate::read::{RowKind, Served};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Notice,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Notice];

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Notice => "notice",
        }
    }
}

/// A finding's subject is the kind of thing that it counts, such as links or pages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Links,
    /// The finding counts links and assets alike, and its message names their hosts.
    References,
    /// The finding counts links, and also the rows that are left out of the totals.
    Rows,
    Assets,
    /// The finding counts links on other sites, from a backlink export beside the crawl.
    Backlinks,
    /// The finding counts the rows of a redirect check.
    OldUrls,
    Pages,
    Site,
}

impl Subject {
    pub const fn noun(self) -> &'static str {
        match self {
            Self::Links | Self::References | Self::Rows | Self::Assets | Self::Site => "link",
            Self::Backlinks => "backlink",
            Self::OldUrls => "old URL",
            Self::Pages => "page",
        }
    }
}

/// A file can show a finding only if it has what the finding needs, such as statuses for `broken`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    Status,
    OldHosts,
    AnchorAndAlt,
    Anchor,
    /// The file must have a `rel`, or a column that says what is followed.
    Nofollow,
    /// The file must have links as their pages wrote them, which crawlers do not export.
    WrittenLinks,
    Https,
    WholePages,
    Structure,
    Sitemap,
    BacklinkExport,
    SearchFigures,
    RedirectCheck,
    /// The file must be a redirect check with a redirect map beside it.
    RedirectMap,
    /// The input must be the files of a built site.
    Folder,
}

pub struct Definition {
    pub severity: Severity,
    /// The title is a singular noun phrase, such as "Broken link". The names of problems are built from it.
    pub title: &'static str,
    /// These words follow "3 links" in the finding's message.
    pub what: &'static str,
    /// The advice names the edit. For a single URL, "each link" or "each page" is shown as "the link" or "the page".
    pub advice: &'static str,
    pub subject: Subject,
    pub needs: Needs,
    /// The URL of an issue keeps its fragment.
    pub keeps_fragment: bool,
    /// This tests each link. Findings about pages have no test, and are raised in [`super::page_findings`].
    test: Option<fn(&Link<'_>) -> bool>,
    /// This tests a reference's URL once every row is known. A reference that fails is dropped.
    confirm: Option<fn(&Urls, Key) -> bool>,
    /// This gives the URL that the link should probably have, before that is checked against the file.
    pub suggest: Option<fn(&Link<'_>) -> String>,
}

/// Starts the definition of a finding, which is about links unless [`Definition::about`] names another subject.
const fn finding(
    severity: Severity,
    needs: Needs,
    title: &'static str,
    what: &'static str,
    advice: &'static str,
) -> Definition {
    Definition {
        severity,
        title,
        what,
        advice,
        subject: Subject::Links,
        needs,
        keeps_fragment: false,
        test: None,
        confirm: None,
        suggest: None,
    }
}

impl Definition {
    const fn when(self, test: fn(&Link<'_>) -> bool) -> Self {
        Self { test: Some(test), ..self }
    }

    const fn confirmed_by(self, confirm: fn(&Urls, Key) -> bool) -> Self {
        Self { confirm: Some(confirm), ..self }
    }

    const fn keeping_the_fragment(self) -> Self {
        Self { keeps_fragment: true, ..self }
    }

    const fn suggesting(self, suggest: fn(&Link<'_>) -> String) -> Self {
        Self { suggest: Some(suggest), ..self }
    }

    const fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    #[inline(always)]
    fn applies_to(&self, link: &Link<'_>) -> bool {
        let is_judged = link.is_counted || self.subject != Subject::Links;
        self.test.is_some_and(|test| is_judged && test(link))
    }
}

macro_rules! findings {
    ($($variant:ident = $code:literal, $definition:expr;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Finding { $($variant,)+ }

        impl Finding {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub const fn code(self) -> &'static str {
                match self { $(Self::$variant => $code,)+ }
            }

            #[inline(always)]
            pub const fn definition(self) -> &'static Definition {
                match self { $(Self::$variant => &const { $definition },)+ }
            }

            /// Adds the findings that a link raises. The tests are written out one by one, so that each is inlined.
            #[inline]
            pub(crate) fn raised_by(link: &Link<'_>, raised: &mut Vec<Self>) {
                $(if Self::$variant.definition().applies_to(link) { raised.push(Self::$variant) })+
            }
        }
    };
}

use Severity::{Error, Notice, Warning};

findings! {
    WrongHost = "wrong_host",
        finding(Error, Needs::Nothing, "Wrong site", "", "Count again with that host as the site.").about(Subject::Site);
    OldHost = "old_host",
        finding(Error, Needs::OldHosts, "Link to the old host", "to an old host", "Point each link at the new site.")
            .about(Subject::References)
            .when(|link| link.host_facts.is_old).suggesting(on_site);
    StagingHost = "staging_host",
        finding(Error, Needs::Nothing, "Link to the staging host", "to what looks like a staging or private host", "Point each link at the live site.")
            .about(Subject::References)
            .when(may_be_staging).confirmed_by(|urls, url| !urls.is_others_preview(url)).suggesting(on_site);
    Broken = "broken",
        finding(Error, Needs::Status, "Broken link", "with status 404, 410 or 5xx", "Replace or remove each link.")
            .when(is_broken);
    BrokenAsset = "broken_asset",
        finding(Error, Needs::Status, "Broken file", "to an image, script or style that is missing, or has status 404, 410 or 5xx", "Restore each file, or remove it from the page.")
            .about(Subject::Assets)
            .when(|link| link.raw.facts.kind == RowKind::Embedded && (!link.is_counted && is_broken(link) || link.is_missing() && !is_unrendered(link)))
            .suggesting(near_miss);
    BrokenRedirect = "broken_redirect",
        finding(Error, Needs::Status, "Broken redirect", "within the site whose redirects never reach a working page", "Fix each redirect, or link to a page that exists.")
            .when(is_internal_redirect).confirmed_by(Urls::has_broken_redirect);
    BrokenBacklink = "broken_backlink",
        finding(Error, Needs::BacklinkExport, "Broken backlink", "from other sites to a URL that is broken", "Redirect each URL to the page that replaced it.")
            .about(Subject::Backlinks);
    DeadLandingPage = "dead_landing_page",
        finding(Error, Needs::SearchFigures, "Dead landing page", "that got clicks from search, and no longer work", "Visitors from search get an error there. Redirect each URL to the page that replaced it, or restore it.")
            .about(Subject::Pages);
    NoResponse = "no_response",
        finding(Error, Needs::Status, "Unresponsive link", "that got no response", "Try each link in a browser, and replace or remove it if it does not open.")
            .when(|link| link.raw.facts.status == Some(0) && !link.raw.facts.is_disallowed && link.host.is_some());
    MissingPage = "missing_page",
        finding(Error, Needs::Folder, "Dead link", "to a page that is not in the build", "Correct each link, or add its page.")
            .about(Subject::Rows)
            .when(|link| link.is_missing() && link.raw.facts.kind != RowKind::Embedded && !raises_missing_scheme(link))
            .suggesting(near_miss);
    MissingScheme = "missing_scheme",
        finding(Error, Needs::WrittenLinks, "Incomplete link", "that name a site without https://, so browsers stay on this site", "Put https:// in front of each link.")
            .when(lacks_scheme)
            .suggesting(|link| format!("https://{}", link.raw.url));
    Malformed = "malformed",
        finding(Error, Needs::Nothing, "Malformed link", "with a second URL in the path", "Remove what stands before the second URL.")
            .when(|link| link.is_internal() && second_url(link).is_some())
            .suggesting(|link| second_url(link).map(with_both_slashes).unwrap_or_default());
    NotRedirected = "not_redirected",
        finding(Error, Needs::RedirectCheck, "Missing redirect", "with no redirect to the new site", "Redirect each URL with a 301 to the page that replaced it, or answer 410 if nothing did.")
            .about(Subject::OldUrls);
    WrongRedirect = "wrong_redirect",
        finding(Error, Needs::RedirectMap, "Wrong destination", "ending somewhere else than the redirect map says", "Redirect each URL to the address that the map gives.")
            .about(Subject::OldUrls);
    RedirectToHome = "redirect_to_home",
        finding(Warning, Needs::RedirectCheck, "Redirect to the home page", "redirected to the home page", "Redirect each URL to the page that replaced it, since search engines treat this like a 404.")
            .about(Subject::OldUrls);
    TemporaryRedirect = "temporary_redirect",
        finding(Warning, Needs::RedirectCheck, "Temporary redirect", "with a 302, 303 or 307 on the way", "Make each redirect a 301 or 308, so that search engines keep the new URL.")
            .about(Subject::OldUrls);
    Redirected = "redirected",
        finding(Warning, Needs::Status, "Redirected link", "within the site to a redirect", "Point each link straight at the URL where its redirect ends.")
            .when(|link| is_internal_redirect(link) && !is_plain_http(link)).confirmed_by(|urls, url| !urls.has_broken_redirect(url))
            .suggesting(|link| link.resolved.as_str().to_owned());
    MissingFragment = "missing_fragment",
        finding(Warning, Needs::Folder, "Broken anchor link", "to an #id that their page does not have", "Correct each link, or add the id to its page.")
            .keeping_the_fragment()
            .when(|link| link.served.is_some() && is_internal_hyperlink(link) && misses_its_fragment(link));
    PossiblyMissing = "possibly_missing",
        finding(Warning, Needs::Folder, "Possibly broken link", "that no file answers, though the host's own routing may", "Try each URL on the live site, and fix the links that fail.")
            .about(Subject::Rows)
            .when(|link| matches!(link.served, Some(Served::PossiblyNothing)) && !is_unrendered(link) && !raises_missing_scheme(link))
            .suggesting(near_miss);
    OutsideBase = "outside_base",
        finding(Warning, Needs::Folder, "Link outside the site's path", "that lead outside this build", "Start each link with the site's path, unless it is meant for another site on this host.")
            .about(Subject::Rows)
            .when(leaves_the_base).suggesting(under_the_base);
    BaseMoved = "base_moved",
        finding(Warning, Needs::WrittenLinks, "Misdirected link", "that a base element sends to another address", "Correct the page's base element, or write each link in full.")
            .when(|link| link.is_moved_by_base && !is_error_page(link.page.address.as_str()));
    WwwTwin = "www_twin",
        finding(Warning, Needs::Nothing, "Link to the duplicate host", "to the other version of the site, with or without www", "That is the same site with or without www. Point each link at the version that the site uses.")
            .when(|link| link.reason() == Reason::WwwTwin).suggesting(on_site);
    PlainHttp = "plain_http",
        finding(Warning, Needs::Https, "Insecure link", "to the site that use http", "Change each link from http to https.")
            .when(is_plain_http).suggesting(on_site);
    TrackingParameters = "tracking_parameters",
        finding(Warning, Needs::Nothing, "Tracking link", "within the site with utm_ parameters", "Remove the utm_ parameters, since they overwrite where a visitor came from.")
            .when(|link| link.is_internal() && has_tracking(link.resolved.query())).suggesting(without_tracking);
    NoInternalLinks = "no_internal_links",
        finding(Warning, Needs::WholePages, "Dead-end page", "with no internal link in this file", "Give each page links to the rest of the site, unless this export is only part of the crawl.")
            .about(Subject::Pages);
    OrphanPages = "orphan_pages",
        finding(Warning, Needs::Sitemap, "Orphan page", "in the sitemap or in search results that no page links to", "No page links there. Link to each page, or take it out of the sitemap and redirect it.")
            .about(Subject::Pages);
    UnreachablePages = "unreachable_pages",
        finding(Warning, Needs::Structure, "Unreachable page", "that no path of clicks leads to from the home page", "No path of clicks leads there from the home page. Link to each page from one that visitors can reach.")
            .about(Subject::Pages);
    PossibleStaging = "possible_staging",
        finding(Notice, Needs::Nothing, "Link to a possible staging host", "to a hosting company's preview domain", "Check that each host is someone's live site, and not a preview of yours.")
            .about(Subject::References)
            .when(|link| link.host_facts.staging == Staging::Preview).confirmed_by(Urls::is_others_preview);
    RedirectChain = "redirect_chain",
        finding(Notice, Needs::RedirectCheck, "Redirect chain", "with more than one redirect on the way", "Redirect each URL straight to where it ends.")
            .about(Subject::OldUrls);
    ManyExternalLinks = "many_external_links",
        finding(Notice, Needs::WholePages, "Page with many external links", "with far more external links than the site's usual", "Check that each page is meant as a list of sources.")
            .about(Subject::Pages);
    InternalNofollow = "internal_nofollow",
        finding(Notice, Needs::Nofollow, "Internal nofollow link", "within the site marked nofollow", "Remove nofollow, unless the target should not be crawled.")
            .when(|link| link.raw.facts.is_nofollow && link.is_internal() && !is_not_for_crawlers(link.resolved.tail()));
    Blocked = "blocked",
        finding(Notice, Needs::Status, "Blocked link", "that were refused with a 4xx status such as 403", "Often only the crawler was refused, so try each link in a browser.")
            .when(|link| matches!(link.raw.facts.status, Some(400..=499)) && !Status::of(link.raw.facts.status).is_broken() && !is_hidden_address(link));
    DeepPages = "deep_pages",
        finding(Notice, Needs::Structure, "Deep page", "that are four or more clicks from the home page", "That is four or more clicks from the home page. Link to important pages from higher up.")
            .about(Subject::Pages);
    WeaklyLinked = "weakly_linked",
        finding(Notice, Needs::Structure, "Weakly linked page", "that only one page links to", "Only one page links there. Link to important pages from related ones too.")
            .about(Subject::Pages);
    UnderlinkedPages = "underlinked_pages",
        finding(Notice, Needs::SearchFigures, "Underlinked page", "with many impressions in search, and few internal links", "Give each page more internal links, since it has many impressions in search.")
            .about(Subject::Pages);
    PlaceholderLink = "placeholder_link",
        finding(Notice, Needs::WrittenLinks, "Placeholder link", "to # or javascript:", "Give each link a real URL, or make it a button.")
            .when(|link| link.raw.url == "#" || (link.host.is_none() && link.resolved.as_str().starts_with("javascript:")));
    EmptyAnchor = "empty_anchor",
        finding(Notice, Needs::AnchorAndAlt, "Link with no text", "to another page of the site with no text, alt or title", "Give each link a text, or give its image an alt text.")
            .when(|link| link.raw.anchor.is_empty() && has_no_name(link) && leads_to_another_page(link));
    VagueAnchor = "vague_anchor",
        finding(Notice, Needs::Anchor, "Link with vague text", "within the site whose text is \"read more\" or the like", "Replace \"read more\" and the like with words that say where each link leads.")
            .when(|link| is_internal_hyperlink(link) && is_vague(link.raw.anchor) && !link.shape.lists_only_redirects);
}

impl Finding {
    pub const fn severity(self) -> Severity {
        self.definition().severity
    }

    /// An error's URL does not work, so it costs that URL's own clicks besides those of the pages that link to it.
    pub(crate) fn has_own_clicks(self) -> bool {
        self.severity() == Severity::Error
    }

    /// Returns whether a reference that was raised while the file was read still holds, now that every row is known.
    pub(crate) fn is_confirmed(self, urls: &Urls, url: impl FnOnce() -> Key) -> bool {
        self.definition().confirm.is_none_or(|confirm| confirm(urls, url()))
    }
}

impl FromStr for Finding {
    type Err = ();

    fn from_str(code: &str) -> Result<Self, ()> {
        Self::ALL.iter().copied().find(|finding| finding.code() == code).ok_or(())
    }
}

/// A finding is stored as its code, which stays the same when the table is reordered.
impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}

impl<'de> Deserialize<'de> for Finding {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(|()| serde::de::Error::custom("an unknown finding"))
    }
}

fn on_site(link: &Link<'_>) -> String {
    [link.site.base().origin(), link.resolved.tail()].concat()
}

fn is_broken(link: &Link<'_>) -> bool {
    Status::of(link.raw.facts.status).is_broken() && !is_hidden_address(link)
}

/// Cloudflare hides mail addresses behind this path. Crawlers get a 404, but in a browser a script restores the address.
fn is_hidden_address(link: &Link<'_>) -> bool {
    link.resolved.path() == "/cdn-cgi/l/email-protection"
}

#[inline]
fn may_be_staging(link: &Link<'_>) -> bool {
    let is_instruction = || {
        link.raw.facts.kind == RowKind::Hyperlink
            && shows_its_address(link.raw.anchor, link.raw.url, link.resolved.host().unwrap_or_default())
    };
    match link.host_facts.staging {
        Staging::No => false,
        Staging::Local => !is_instruction(),
        Staging::Named | Staging::Preview => true,
    }
}

/// A fragment is looked for on the page at the end of any redirects.
fn misses_its_fragment(link: &Link<'_>) -> bool {
    match (link.served, link.folder) {
        (Some(Served::Page(page)), _) => page.lacks(link.resolved.fragment()),
        (Some(Served::Redirect { .. }), Some(folder)) => {
            matches!(folder.end_of(link.resolved), (end, Served::Page(page)) if page.lacks(end.fragment()))
        }
        _ => false,
    }
}

fn near_miss(link: &Link<'_>) -> String {
    let url = link.folder.and_then(|folder| folder.near_miss(link.resolved));
    url.map(|url| [url.as_str(), link.resolved.fragment()].concat()).unwrap_or_default()
}

#[inline]
fn is_internal_redirect(link: &Link<'_>) -> bool {
    let is_redirect =
        Status::of(link.raw.facts.status).is_redirect() || matches!(link.served, Some(Served::Redirect { .. }));
    is_redirect && link.is_internal()
}

/// A link that looks like a host lacks nothing if a file of the folder has that name.
#[inline]
fn lacks_scheme(link: &Link<'_>) -> bool {
    let has_file = || matches!(link.served, Some(Served::Page(_) | Served::OtherFile | Served::Redirect { .. }));
    link.form == Form::PathRelative && starts_with_host(link.raw.url) && !has_file()
}

fn raises_missing_scheme(link: &Link<'_>) -> bool {
    link.is_counted && lacks_scheme(link)
}

/// A link with `{{` is a template, which a script fills in.
fn is_unrendered(link: &Link<'_>) -> bool {
    link.raw.url.contains("{{") || link.raw.url.contains("%7B%7B")
}

#[inline]
fn leaves_the_base(link: &Link<'_>) -> bool {
    let is_outside = match link.served {
        Some(Served::Outside) => !matches!(link.form, Form::Absolute | Form::ProtocolRelative),
        Some(Served::Sibling) => !raises_missing_scheme(link),
        _ => false,
    };
    is_outside && !is_unrendered(link)
}

/// Returns the link's path below the site's own path, if something answers there.
fn under_the_base(link: &Link<'_>) -> String {
    let mut moved = Resolved::default();
    let Some(folder) = link.folder else { return String::new() };
    let is_resolved = folder.home().resolve(&format!(".{}", link.resolved.tail()), &mut moved).is_ok();
    let is_answered = is_resolved && matches!(folder.serve(&moved), Served::Page(_) | Served::OtherFile);
    if is_answered { moved.as_str().to_owned() } else { String::new() }
}

fn has_no_name(link: &Link<'_>) -> bool {
    link.shape.shows_anchor_and_alt && link.raw.alt.is_empty() && !link.raw.facts.is_labelled
}

fn leads_to_another_page(link: &Link<'_>) -> bool {
    let is_file = is_other_file(link.target) || matches!(link.served, Some(Served::OtherFile));
    is_internal_hyperlink(link) && link.target_key != link.page.key && !is_file
}

fn is_internal_hyperlink(link: &Link<'_>) -> bool {
    link.is_internal() && link.raw.facts.kind == RowKind::Hyperlink
}

#[inline]
fn is_plain_http(link: &Link<'_>) -> bool {
    link.resolved.as_str().starts_with("http:")
        && link.reason() == Reason::SameHost
        && Form::of(link.raw.url) == Form::Absolute
        && link.site.base().as_str().starts_with("https:")
}

#[inline]
fn second_url<'a>(link: &Link<'a>) -> Option<&'a str> {
    let path = link.resolved.tail().strip_prefix('/')?;
    (path.starts_with("http:/") || path.starts_with("https:/")).then_some(path)
}

/// Restores the two slashes after the scheme, which servers and crawlers may have merged into one.
fn with_both_slashes(url: &str) -> String {
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    format!("{scheme}://{}", rest.trim_start_matches('/'))
}

fn has_tracking(query: &str) -> bool {
    !query.is_empty() && query.split('&').any(is_tracking)
}

fn is_tracking(parameter: &str) -> bool {
    parameter.get(.."utm_".len()).is_some_and(|start| start.eq_ignore_ascii_case("utm_"))
}

fn without_tracking(link: &Link<'_>) -> String {
    let (address, query) = link.resolved.without_fragment().split_once('?').unwrap_or_default();
    let mut url = String::with_capacity(link.resolved.as_str().len());
    url.push_str(address);
    for (index, parameter) in query.split('&').filter(|parameter| !is_tracking(parameter)).enumerate() {
        url.extend([if index == 0 { "?" } else { "&" }, parameter]);
    }
    url + link.resolved.fragment()
}
