//! Words a report's figures on its structure, and its short rankings of hosts, pages and backlinks.

use std::cmp::Reverse;

use super::{ranking, titled};
use crate::audit::{Audit, CrawledPage, LostLink, Ranked, SectionFigures};
use crate::link::{Counts, readable};
use crate::report::section::{Body, Fact, Section};
use crate::say;
use crate::words::{Sentence, clip, counted, grouped};

/// With its two URLs cut to these lengths, a lost backlink takes about three lines on a phone.
const SOURCE_CHARS: usize = 60;
const TARGET_CHARS: usize = 40;

pub fn hosts(audit: &Audit) -> Option<Section> {
    // In a backlink export, these would mix the referring hosts with where unrelated rows go.
    // In a redirect check, the external host is the old one.
    if audit.backlinks.is_some() || audit.check.is_some() {
        return None;
    }
    let rows = audit.hosts.iter().map(|host| (counted(u64::from(host.links), "link"), &host.host));
    Some(ranking(titled("Top external hosts", audit.hosts.len()), rows).folded())
}

pub fn pages(audit: &Audit) -> Option<Section> {
    let mut pages: Vec<(&str, &Counts)> = audit.pages.counted().filter(|(_, counts)| counts.external > 0).collect();
    pages.sort_by_key(|(_, counts)| Reverse(counts.external));
    let rows = pages.into_iter().map(|(page, counts)| {
        let share = format!("{} of {}", grouped(counts.external), counted(counts.total(), "link"));
        (share, audit.site.path_of(page))
    });
    let has_several_pages = audit.pages.counted().len() > 1;
    has_several_pages.then(|| ranking("Pages with the most external links", rows).folded())
}

pub fn structure(audit: &Audit) -> Option<Section> {
    let structure = audit.structure.as_ref()?;
    let depths: Vec<String> =
        structure.by_depth().iter().map(|(depth, pages)| format!("{} {depth}", grouped(*pages))).collect();
    let facts = vec![
        Fact::count("Crawled pages", structure.crawled_pages as u64),
        Fact::count("Linked URLs", structure.linked_urls as u64),
        Fact::text("Pages by depth", Sentence::join(depths, ", ")),
    ];
    Some(Section::new("Structure", Body::Facts(facts)).folded())
}

pub fn sections(audit: &Audit) -> Option<Section> {
    let sections = &audit.sections.figures;
    let row = |figures: &SectionFigures| {
        let name = readable(&figures.section);
        let (links_a_page, percent) = (figures.links_a_page(), figures.external_percent());
        (counted(figures.pages, "page"), format!("{name}  {links_a_page:.0} links a page, {percent:.0}% external"))
    };
    (sections.len() > 1).then(|| ranking(titled("Sections", sections.len()), sections.iter().map(row)).folded())
}

pub fn strongest_pages(audit: &Audit) -> Option<Section> {
    let mut pages: Vec<&CrawledPage> = audit.structure.as_ref()?.pages.iter().collect();
    pages.sort_by(|a, b| b.score.total_cmp(&a.score));
    let strongest = pages.iter().map(|page| (format!("{:.2}", page.score), audit.site.path_of(&page.page)));
    Some(ranking("Best linked pages, where a score of 1 is average", strongest).folded())
}

/// Splits the backlinks by their state. The headline already gives their total and the number of sites.
pub fn backlink_figures(audit: &Audit) -> Option<Section> {
    let backlinks = audit.backlinks.as_ref()?;
    let figures = [
        ("Live and followed", backlinks.live_followed),
        ("Live, but nofollow, ugc or sponsored", backlinks.links - backlinks.lost - backlinks.live_followed),
        ("Lost", backlinks.lost),
        ("Marked as spam", backlinks.spam),
    ];
    let fact =
        |(label, links)| Fact::text(label, say!("{} of {}", grouped(links), counted(backlinks.links, "backlink")));
    let facts = figures.into_iter().filter(|(_, links)| *links > 0).map(fact);
    Some(Section::new("Backlinks", Body::Facts(facts.collect())))
}

pub fn backlinks(audit: &Audit) -> Vec<Section> {
    let Some(backlinks) = &audit.backlinks else { return Vec::new() };
    let rated = |rating: Option<u8>| rating.map_or("no rating".to_owned(), |rating| format!("rating {rating}"));
    let is_rated = backlinks.hosts.iter().any(|host| host.rating.is_some());
    let links = |host: &Ranked| match host.lost {
        0 => counted(host.links, "link"),
        lost => format!("{}, {} lost", counted(host.links, "link"), grouped(lost)),
    };
    let host = |host: &Ranked| match is_rated {
        true => (rated(host.rating), format!("{} ({})", host.name, links(host))),
        false => (links(host), host.name.clone()),
    };
    let by_links = |ranked: &Ranked| (counted(ranked.links, "link"), audit.site.path_of(&ranked.name).into_owned());
    let lost = |link: &LostLink| {
        let source = clip(&link.source, SOURCE_CHARS);
        let target = clip(&audit.site.path_of(&link.url), TARGET_CHARS);
        (rated(link.rating), format!("{source} → {target}"))
    };
    vec![
        ranking(titled("Best linking sites", backlinks.hosts.len()), backlinks.hosts.iter().map(host)),
        ranking(titled("Lost backlinks", backlinks.lost as usize), backlinks.lost_links.iter().map(lost)),
        ranking("Pages with the most backlinks", backlinks.targets.iter().map(by_links)).folded(),
        ranking("Most used link texts", backlinks.anchors.iter().map(by_links)).folded(),
    ]
}
