//! Hosts, pages, structure and backlinks, each as its first few.

use std::cmp::Reverse;

use super::words::{path_of, ranking, titled};
use crate::audit::{Audit, CrawledPage, LostLink, Ranked, SectionFigures};
use crate::link::{Counts, readable};
use crate::report::section::{Body, Fact, Section};
use crate::say;
use crate::words::Sentence;

pub fn hosts(audit: &Audit) -> Section {
    // In a backlink export, these would mix the referring hosts with where unrelated rows go.
    let hosts = if audit.backlinks.is_some() { &[] } else { audit.hosts.as_slice() }.iter();
    ranking(titled("Top external hosts", audit.hosts.len()), hosts.map(|host| (host.links.to_string(), &host.host)))
}

pub fn pages(audit: &Audit) -> Section {
    let total = audit.pages.counted().len();
    let mut pages: Vec<(&str, &Counts)> =
        audit.pages.counted().filter(|(_, counts)| total > 1 && counts.external > 0).collect();
    pages.sort_by_key(|(_, counts)| Reverse(counts.external));
    let row = |(page, counts): (&str, &Counts)| {
        (format!("{} of {}", counts.external, counts.total()), path_of(page, &audit.site).into_owned())
    };
    ranking(format!("Most external links, among {total} pages"), pages.into_iter().map(row))
}

pub fn structure(audit: &Audit) -> Option<Section> {
    let structure = audit.structure.as_ref()?;
    let depths: Vec<String> = structure.by_depth().iter().map(|(depth, pages)| format!("{pages} {depth}")).collect();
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
        let (name, links_a_page, percent) =
            (readable(&figures.section), figures.links_a_page(), figures.external_percent());
        (figures.pages.to_string(), format!("{name}  {links_a_page:.0} links a page, {percent:.0}% external"))
    };
    (sections.len() > 1).then(|| ranking(titled("Sections, by pages", sections.len()), sections.iter().map(row)))
}

pub fn strongest_pages(audit: &Audit) -> Option<Section> {
    let mut pages: Vec<&CrawledPage> = audit.structure.as_ref()?.pages.iter().collect();
    pages.sort_by(|a, b| b.score.total_cmp(&a.score));
    let strongest = pages.iter().map(|place| (format!("{:.2}", place.score), path_of(&place.page, &audit.site)));
    Some(ranking("Strongest pages, where 1 is average".to_owned(), strongest))
}

pub fn backlink_figures(audit: &Audit) -> Option<Section> {
    let backlinks = audit.backlinks.as_ref()?;
    let followed = backlinks.followed;
    let percent = (100 * followed + backlinks.links / 2) / backlinks.links;
    let mut facts = vec![
        Fact::count("Referring hosts", backlinks.hosts.len() as u64),
        Fact::text("Followed", say!("{} of {} ({}%)", followed, backlinks.links, percent)),
        Fact::text("Lost", say!("{} of {}", backlinks.lost, backlinks.links)),
    ];
    if backlinks.spam > 0 {
        facts.push(Fact::text("Marked as spam", say!("{} of {}", backlinks.spam, backlinks.links)));
    }
    Some(Section::new("Backlinks", Body::Facts(facts)))
}

pub fn backlinks(audit: &Audit) -> Vec<Section> {
    let Some(backlinks) = &audit.backlinks else { return Vec::new() };
    let is_rated = backlinks.hosts.iter().any(|host| host.rating.is_some());
    let host = |host: &Ranked| match host.rating {
        Some(rating) => (rating.to_string(), format!("{} ({})", host.name, host.links)),
        None if is_rated => ("?".to_owned(), format!("{} ({})", host.name, host.links)),
        None => (host.links.to_string(), host.name.clone()),
    };
    let hosts_title = if is_rated { "Top referring hosts, by rating, with their links" } else { "Top referring hosts" };
    let by_links = |ranked: &Ranked| (ranked.links.to_string(), path_of(&ranked.name, &audit.site).into_owned());
    let lost = |link: &LostLink| {
        let rating = link.rating.map_or("?".to_owned(), |rating| rating.to_string());
        (rating, format!("{} → {}", link.source, path_of(&link.url, &audit.site)))
    };
    vec![
        Section {
            is_folded: false,
            ..ranking(titled(hosts_title, backlinks.hosts.len()), backlinks.hosts.iter().map(host))
        },
        Section {
            is_folded: false,
            ..ranking(
                titled("Lost backlinks, by rating", backlinks.lost as usize),
                backlinks.lost_links.iter().map(lost),
            )
        },
        ranking("Top targets".to_owned(), backlinks.targets.iter().map(by_links)),
        ranking("Top anchors".to_owned(), backlinks.anchors.iter().map(by_links)),
    ]
}
