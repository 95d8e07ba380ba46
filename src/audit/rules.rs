//! Every finding, most serious first. A new one is one more entry here.

use super::judge::Link;
use super::tally::Audit;
use crate::link::host::starts_with_host;
use crate::link::{Classification, Counts, Direction, Form, Reason, Scope, Site};
use crate::phrase::{counted, quote};

pub struct Rule {
    pub code: &'static str,
    pub advice: &'static str,
    pub test: Test,
}

pub enum Test {
    Link(LinkTest),
    /// Looks at the finished tallies.
    Whole(fn(&Audit) -> Option<Observation>),
}

pub struct LinkTest {
    /// Follows "3 links" or "1 reference".
    pub what: &'static str,
    /// Raised for images and scripts too, even where they are not counted.
    pub includes_assets: bool,
    pub names_hosts: bool,
    pub applies: fn(&Link<'_>, &Site) -> bool,
    /// The URL that the link should probably have.
    pub fix: fn(&Link<'_>, &Site) -> String,
}

pub struct Observation {
    pub count: u64,
    pub message: String,
    pub example: String,
    /// Every page that it concerns.
    pub pages: Vec<String>,
}

const fn links(what: &'static str, applies: fn(&Link<'_>, &Site) -> bool) -> LinkTest {
    LinkTest { what, includes_assets: false, names_hosts: false, applies, fix: |_, _| String::new() }
}

const fn references(what: &'static str, applies: fn(&Link<'_>, &Site) -> bool) -> LinkTest {
    LinkTest { what, includes_assets: true, names_hosts: true, applies, fix: on_site }
}

fn on_site(link: &Link<'_>, site: &Site) -> String {
    format!("{}{}", site.base().origin(), link.resolved.tail())
}

pub const RULES: [Rule; 12] = [
    Rule { code: "wrong_host", advice: "Count again with that host as the site.", test: Test::Whole(wrong_host) },
    Rule {
        code: "old_host",
        advice: "Point each at the new site: the fix list has them all.",
        test: Test::Link(references("to an old host", |link, _| link.traits.is_old)),
    },
    Rule {
        code: "staging_host",
        advice: "Point each at the live site.",
        test: Test::Link(references("to what looks like a staging or private host", |link, _| link.traits.is_staging)),
    },
    Rule {
        code: "broken",
        advice: "Mend or remove each.",
        test: Test::Link(links("with status 404, 410 or 5xx", |link, _| {
            matches!(link.raw.facts.status, Some(404 | 410 | 500..=599))
        })),
    },
    Rule {
        code: "missing_scheme",
        advice: "A browser stays on this site. Add https:// if another was meant.",
        test: Test::Link(LinkTest {
            fix: |link, _| format!("https://{}", link.raw.url),
            ..links("naming a host without a scheme", |link, _| {
                link.form == Form::PathRelative && starts_with_host(link.raw.url)
            })
        }),
    },
    Rule {
        code: "base_moved",
        advice: "Check the page's base element.",
        test: Test::Link(links("sent elsewhere by a base element", |link, _| link.is_moved_by_base)),
    },
    Rule {
        code: "www_twin",
        advice: "Each is a redirect or a duplicate. Link to one of the two hosts only.",
        test: Test::Link(LinkTest {
            fix: on_site,
            ..links("to the www twin", |link, _| link.reason() == Reason::WwwTwin)
        }),
    },
    Rule {
        code: "plain_http",
        advice: "Change each to https.",
        test: Test::Link(LinkTest { fix: on_site, ..links("to the site over plain http", is_plain_http) }),
    },
    Rule {
        code: "no_internal_links",
        advice: "Link on from each, unless this export is only part of the crawl.",
        test: Test::Whole(no_internal_links),
    },
    Rule {
        code: "many_external_links",
        advice: "Look for spam or a template gone wrong, unless the page is meant as a directory.",
        test: Test::Whole(many_external_links),
    },
    Rule {
        code: "internal_nofollow",
        advice: "Remove nofollow, unless the target should not be crawled.",
        test: Test::Link(links("within the site marked nofollow", |link, _| {
            link.raw.facts.is_nofollow && link.classification() == Classification::Internal
        })),
    },
    Rule {
        code: "blocked",
        advice: "Often only the crawler was turned away. Try one in a browser.",
        test: Test::Link(links("with another 4xx status", |link, _| {
            matches!(link.raw.facts.status, Some(400..=403 | 405..=409 | 411..=499))
        })),
    },
];

fn is_plain_http(link: &Link<'_>, site: &Site) -> bool {
    link.resolved.as_str().starts_with("http:")
        && link.reason() == Reason::SameHost
        && Form::of(link.raw.url) == Form::Absolute
        && site.base().as_str().starts_with("https:")
}

fn wrong_host(audit: &Audit) -> Option<Observation> {
    let (likely, site) = (quote(audit.likely_host.as_deref()?), quote(audit.site.host()));
    let (count, message) = if audit.twin_outnumbers_site() {
        let links = audit.to_twin;
        (
            links,
            format!(
                "The site is probably {likely}: {} to it, against {} to {site}.",
                counted(links, "link"),
                audit.to_own_host
            ),
        )
    } else {
        (audit.counts.total(), format!("The site is probably {likely}: no row touches {site}."))
    };
    Some(Observation { count, message, example: String::new(), pages: Vec::new() })
}

impl Audit {
    fn twin_outnumbers_site(&self) -> bool {
        self.site.scope() == Scope::Host && self.to_twin > self.to_own_host
    }

    /// `commonest` is the host at either end of the most rows.
    pub(super) fn find_likely_host(&self, commonest: Option<&str>) -> Option<String> {
        let is_untouched = self.direction(Direction::Unrelated) == self.counts.total();
        if self.twin_outnumbers_site() { self.site.twin() } else { commonest.filter(|_| is_untouched) }
            .map(str::to_owned)
    }
}

fn pages_where(audit: &Audit, test: impl Fn(&Counts) -> bool, what: &str) -> Option<Observation> {
    let mut found: Vec<(&str, &Counts)> =
        audit.pages().filter(|(_, counts)| audit.names_pages && test(counts)).collect();
    found.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.external));
    let (page, counts) = found.first()?;
    let (count, example) =
        (found.len() as u64, format!("{}, with {}", quote(page), counted(counts.external, "external link")));
    let pages = found.iter().map(|(page, _)| (*page).to_owned()).collect();
    Some(Observation { count, message: format!("{} {what}.", counted(count, "page")), example, pages })
}

fn no_internal_links(audit: &Audit) -> Option<Observation> {
    pages_where(audit, |page| page.internal == 0, "with no internal link in this file")
}

/// Three times the median and ten more than it, among at least five pages.
fn many_external_links(audit: &Audit) -> Option<Observation> {
    let mut external: Vec<u64> = audit.pages().map(|(_, page)| page.external).collect();
    external.sort_unstable();
    let usual = *external.get(external.len() / 2).filter(|_| external.len() >= 5)?;
    let what = format!("with far more external links than the site's usual {usual}");
    pages_where(audit, |page| page.external >= (3 * usual).max(usual + 10), &what)
}
