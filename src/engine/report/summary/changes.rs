//! The sections on what changed since an earlier file: alerts, moved pages, backlinks, hosts and links.
//!
//! The sections on what became of each problem are in [`super::news`].

use std::io;

use foldhash::HashSet;

use super::names::heading_of;
use super::news::News;
use super::{SHOWN, counted_clauses, ranking, titled};
use crate::audit::{
    Alert, BacklinkChanges, Change, ChangedBacklink, ChangedHost, ChangedLink, ChangedLinks, Finding, IssueChanges,
    Move, MovedBy, Severity, Steps,
};
use crate::link::Site;
use crate::report::model::Compared;
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, grouped, quote};

const SHOWN_ALERTS: usize = 10;

pub fn of_news(news: &News<'_>) -> Vec<Section> {
    let mut sections = news.sections();
    if let Some(backlinks) = &news.changes.backlinks {
        sections.splice(0..0, backlink_sections(backlinks, &news.audit.site));
    }
    sections.extend(moves(news.changes, &news.audit.site));
    let suggestions = news.changes.by_finding.iter().filter(|(finding, _)| finding.severity() == Severity::Notice);
    let lines = suggestions.filter_map(|(finding, steps)| change_of_suggestion(*finding, *steps));
    sections.push(Section::bullets("Changes in suggestions", lines).folded());
    sections
}

/// Returns a line such as "Deep pages: 3 fixed pages, 1 new page", or `None` if nothing is fixed or new.
fn change_of_suggestion(finding: Finding, steps: Steps) -> Option<Sentence> {
    let changed = [(steps.fixed, "fixed"), (steps.new, "new")].into_iter().filter(|(count, _)| *count > 0);
    let noun = finding.definition().subject.noun();
    let words = Sentence::join(changed.map(|(count, state)| counted(count, &format!("{state} {noun}"))), ", ");
    (!words.is_empty()).then(|| say!("{}: {}", heading_of(finding), words))
}

pub fn hosts_pages_and_links(compared: &Compared) -> io::Result<Vec<Section>> {
    let (changes, site) = (&compared.changes, &compared.after.audit.site);
    if changes.progress.backlinks.is_some() || compared.after.audit.check.is_some() {
        return Ok(Vec::new());
    }
    let hosts = |title: &str, test: fn(&Change<u64>) -> bool| {
        let hosts = || changes.hosts.iter().filter(|host| test(host));
        let rows =
            hosts().map(|host| (format!("{} → {}", grouped(host.before), counted(host.after, "link")), &host.name));
        ranking(titled(title, hosts().count()), rows).folded()
    };
    let moved: HashSet<&str> = changes.progress.moved.iter().flat_map(Move::ends).collect();
    let stayed = || changes.pages.iter().filter(|page| !moved.contains(&*page.name));
    let pages = stayed().map(|Change { name, before, after }| {
        let figures = format!(
            "{} → {} internal, {} → {} external",
            before.internal, after.internal, before.external, after.external
        );
        (figures, site.path_of(name))
    });
    Ok(vec![
        hosts("New external hosts", |host| host.before == 0),
        hosts("External hosts that are no longer linked", |host| host.after == 0),
        hosts("Hosts with more or fewer links", |host| host.before > 0 && host.after > 0),
        ranking(titled("Pages with more or fewer links", stayed().count()), pages).folded(),
        links("Links added", &changes.added, site)?,
        links("Links removed", &changes.removed, site)?,
    ])
}

fn links(title: &str, links: &ChangedLinks, site: &Site) -> io::Result<Section> {
    let first: Vec<ChangedLink> = links.besides_moves()?.take(SHOWN).collect::<io::Result<_>>()?;
    let shown = links.distinct_besides_moves();
    let title =
        if shown < links.distinct() { format!("{title}, besides those of moved pages") } else { title.to_owned() };
    let row = |link: ChangedLink| {
        (counted(link.count, "link"), format!("{}  on {}", site.path_of(&link.resolved), site.path_of(&link.source)))
    };
    // A row may stand for several links, so a number of rows here would contradict the total above.
    let title = if shown > SHOWN as u64 { format!("{title} (the first {SHOWN})") } else { title };
    Ok(ranking(title, first.into_iter().map(row)).folded())
}

/// Lists the new alerts, then those that are still open, and then those that have ended.
pub fn alerts(changes: &IssueChanges) -> Section {
    let host = |alert: &Alert| alert.host.as_deref().map(quote);
    let new = changes.alerts.iter().map(|alert| say!("⚠ {}", alert.in_words()));
    let state = if changes.partial.is_some() { "may still be linked" } else { "is still linked" };
    let open =
        changes.open_alerts.iter().map(|alert| say!("⚠ {} {} from the site. {}", host(alert), state, alert.advice));
    let ended = changes.ended_alerts.iter().map(|alert| say!("✓ The links to {} have been removed.", host(alert)));
    let mut lines: Vec<Sentence> = new.chain(open).chain(ended).collect();
    let more = lines.len().saturating_sub(SHOWN_ALERTS) as u64;
    lines.truncate(SHOWN_ALERTS);
    lines.extend(
        (more > 0).then(|| say!("And {}. To list them all, ask for the Excel file.", counted(more, "more alert"))),
    );
    Section::paragraphs("", lines)
}

/// Says how many pages need a redirect, and then lists the first moved pages and the first that are gone.
fn moves(changes: &IssueChanges, site: &Site) -> [Section; 3] {
    let (moved, gone): (Vec<&Move>, Vec<&Move>) = changes.moved.iter().partition(|page| page.to.is_some());
    let line = |page: &&Move| {
        let from = site.short_url(&page.from);
        let inlinks = page.inlinks.map(|pages| say!(", which was linked from {}", counted(u64::from(pages), "page")));
        match (&page.to, page.by) {
            (Some(to), Some(MovedBy::Redirect)) => say!("{} redirects to {}.", from, site.short_url(to)),
            (Some(to), _) => say!("{} is probably {} now. This file shows no redirect.", from, site.short_url(to)),
            (None, _) => say!("{}{}.", from, inlinks),
        }
    };
    let unredirected: Vec<&Move> = moved.iter().copied().filter(|page| page.by != Some(MovedBy::Redirect)).collect();
    let lack_redirects = unredirected.first().map(|first| {
        let (from, to) = (site.short_url(&first.from), first.to.as_deref().map(|to| site.short_url(to)));
        let pages = counted(unredirected.len() as u64, "page");
        say!("{} probably moved, and this file shows no redirect. For example, {} is now {}.", pages, from, to)
    });
    let are_gone = gone.first().map(|first| {
        let (pages, example) = (counted(gone.len() as u64, "page"), site.short_url(&first.from));
        say!("The crawl no longer finds {}, such as {}.", pages, example)
    });
    let [moved, gone] = [("Pages that moved", moved), ("Pages that are gone", gone)].map(|(title, pages)| {
        Section::bullets(titled(title, pages.len()), pages.iter().take(SHOWN).map(line)).folded()
    });
    [Section::paragraphs("", lack_redirects.into_iter().chain(are_gone)), moved, gone]
}

/// Returns a sentence such as "Since 7 Nov, 20 backlinks were lost, 30 turned nofollow and 1 was gained."
pub fn backlinks_headline(changes: &BacklinkChanges, since: &str) -> Sentence {
    let kinds = [
        (changes.lost, "was lost", "were lost"),
        (changes.nofollowed, "turned nofollow", "turned nofollow"),
        (changes.gained, "was gained", "were gained"),
    ];
    let mut clauses = counted_clauses("backlink", &kinds);
    let Some(last) = clauses.pop() else { return say!("No backlink was lost or gained since {}.", since) };
    let others = (!clauses.is_empty()).then(|| say!("{} and ", Sentence::join(clauses, ", ")));
    say!("Since {}, {}{}.", since, others, last)
}

/// Lists the backlinks and sites that were lost or gained. Only the gained links are folded, since they need no action.
fn backlink_sections(changes: &BacklinkChanges, site: &Site) -> Vec<Section> {
    vec![
        backlink_hosts("Sites that no longer link here", &changes.hosts_lost),
        backlinks("Backlinks lost", &changes.links_lost, site),
        backlinks("Backlinks that turned nofollow", &changes.links_nofollowed, site),
        backlink_hosts("Sites that now link here", &changes.hosts_gained),
        backlinks("Backlinks gained", &changes.links_gained, site).folded(),
    ]
}

fn backlink_hosts(title: &str, hosts: &[ChangedHost]) -> Section {
    let line =
        |host: &ChangedHost| say!("{}{}: {}", quote(&host.host), rated(host.rating), counted(host.links, "link"));
    Section::bullets(titled(title, hosts.len()), hosts.iter().take(SHOWN).map(line))
}

fn backlinks(title: &str, links: &[ChangedBacklink], site: &Site) -> Section {
    let line = |link: &ChangedBacklink| {
        let target = link.url.as_deref().map(|url| say!(" to {}", site.short_url(url)));
        let times = (link.count > 1).then(|| say!(", {}", counted(u64::from(link.count), "link")));
        let source = site.short_url(link.source.as_deref().unwrap_or(&link.host));
        say!("{}{}{}{}", source, rated(link.rating), target, times)
    };
    // A line may stand for several links from one page, and the total must agree with the headline's.
    let count = |links: &[ChangedBacklink]| grouped(links.iter().map(|link| u64::from(link.count)).sum());
    let title = if links.len() > SHOWN {
        format!("{title} (the {} best rated of {})", count(&links[..SHOWN]), count(links))
    } else {
        title.to_owned()
    };
    Section::bullets(title, links.iter().take(SHOWN).map(line))
}

fn rated(rating: Option<u8>) -> Option<Sentence> {
    rating.map(|rating| say!(" (rated {})", rating))
}
