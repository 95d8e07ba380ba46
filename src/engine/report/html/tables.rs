//! The report's tables of sections, pages, hosts, links and changes.

use std::cmp::Reverse;
use std::io;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::table::ColumnKind::{Address, Data, Host, Number, Page, Pages, Text, Word};
use super::table::{Column, HtmlTable, address, column, filter, section_of, text};
use crate::audit::{
    Audit, Backlinks, ChangedLink, CrawledPage, IssueChanges, Move, OldUrlVerdict, Ranked, SectionFigures, Severity,
    Skipped, Steps, is_much_of,
};
use crate::link::{Counts, readable, without_fragment};
use crate::report::listing::ListedLink;
use crate::report::model::Compared;
use crate::report::sheets::row;
use crate::report::summary::redirects::statuses_of;
use crate::scratch::Records;
use crate::words::status_in_words;

/// This many rows of a table are markup, and so show without scripts.
const PRINTED_ROWS: usize = 100;
const PRINTED_LINKS: usize = 1000;

/// Returns the table of pages, with the highest score first if scores are known.
pub fn pages(audit: &Audit) -> io::Result<HtmlTable<'_>> {
    const COLUMNS: &[Column] = &[
        column("Page", Page).keyed("page"),
        column("Internal links", Number),
        column("External links", Number),
        column("Linking pages", Number).keyed("linking"),
        filter("Clicks from home", Number),
        column("Score", Number),
        column("Clicks from search", Number),
        column("Impressions", Number),
        filter("Section", Text),
    ];
    let mut pages: IndexMap<&str, (Option<Counts>, Option<&CrawledPage>)> = IndexMap::new();
    if audit.totals.names_pages {
        pages.extend(audit.pages.counted().map(|(page, counts)| (page, (Some(*counts), None))));
    }
    for place in audit.structure.iter().flat_map(|structure| &structure.pages) {
        pages.entry(&place.page).or_default().1 = Some(place);
    }
    // Scores are never negative, so their bits sort as they do.
    pages.sort_by_cached_key(|_, (_, place)| Reverse(place.map(|place| place.score.to_bits())));
    let total = pages.len();
    let rows = pages.into_iter().map(move |(page, (counts, place))| {
        Ok(row![
            address(page, audit),
            counts.map(|counts| counts.internal),
            counts.map(|counts| counts.external),
            place.map(|place| u64::from(place.inlinks)),
            place.and_then(|place| place.depth).map(u64::from),
            place.map(|place| place.score),
            place.and_then(|place| place.clicks),
            place.and_then(|place| place.impressions),
            section_of(page, audit),
        ])
    });
    HtmlTable::new("pages", "Pages", COLUMNS).with_rows(rows, total, PRINTED_ROWS)
}

/// Returns the table of external hosts or, for a backlink export, its three rankings and its lost links.
pub fn hosts(audit: &Audit) -> io::Result<Vec<HtmlTable<'_>>> {
    const HOSTS: &[Column] = &[column("Host", Host), column("Links", Number), column("Pages", Number)];
    const REFERRERS: &[Column] = &[column("Host", Host), column("Links", Number), column("Rating", Number)];
    const TARGETS: &[Column] = &[column("Links to", Address), column("Links", Number)];
    const ANCHORS: &[Column] = &[column("Link text", Text), column("Links", Number)];
    let Some(backlinks) = &audit.backlinks else {
        let rows =
            audit.hosts.iter().map(|host| Ok(row![text(&host.host), u64::from(host.links), u64::from(host.pages)]));
        let table =
            HtmlTable::new("hosts", "External hosts", HOSTS).with_rows(rows, audit.hosts.len(), PRINTED_ROWS)?;
        return Ok(vec![table]);
    };
    let rankings = [
        (HtmlTable::new("hosts", "Linking sites", REFERRERS), &backlinks.hosts),
        (HtmlTable::new("targets", "Pages with the most backlinks", TARGETS), &backlinks.targets),
        (HtmlTable::new("anchors", "Most used link texts", ANCHORS), &backlinks.anchors),
    ];
    let filled = rankings.map(|(table, ranking)| {
        let width = table.columns.len();
        let cells = move |ranked: &Ranked| {
            let mut cells = row![address(&ranked.name, audit), ranked.links, ranked.rating.map(u64::from)];
            cells.truncate(width);
            Ok(cells)
        };
        table.with_rows(ranking.iter().map(cells), ranking.len(), PRINTED_ROWS)
    });
    filled.into_iter().chain([lost_backlinks(backlinks, audit)]).collect()
}

fn lost_backlinks<'a>(backlinks: &'a Backlinks, audit: &'a Audit) -> io::Result<HtmlTable<'a>> {
    const COLUMNS: &[Column] =
        &[column("On page", Address), column("Links to", Address), column("Link text", Text), column("Rating", Number)];
    let links = &backlinks.lost_links;
    let title = if backlinks.lost > links.len() as u64 { "The best rated lost backlinks" } else { "Lost backlinks" };
    let rows = links.iter().map(|link| {
        Ok(row![text(&link.source), address(&link.url, audit), text(&link.anchor), link.rating.map(u64::from)])
    });
    HtmlTable::new("lost", title, COLUMNS).with_rows(rows, links.len(), PRINTED_ROWS)
}

pub fn links<'a>(audit: &'a Audit, listing: &'a Records) -> io::Result<HtmlTable<'a>> {
    const COLUMNS: &[Column] = &[
        column("Link", Address).keyed("link"),
        column("Goes to", Address).keyed("target"),
        column("Ends at", Page).keyed("end"),
        column("On page", Page).keyed("page"),
        column("Link text", Text),
        filter("Rel", Text),
        filter("Backlink", Word),
        filter("Verdict", Word),
        filter("Why", Text),
        filter("Status", Text),
        filter("Position", Text),
        column("Line", Number),
        filter("Section", Text),
        column("Host", Data).keyed("host"),
    ];
    let cells = move |link: ListedLink<'_>| {
        let (url, target) = (text(&readable(&link.url)), address(&link.target, audit));
        let is_plain = address(without_fragment(&link.url), audit) == target;
        let page = address(&link.page, audit);
        let (verdict, why) = (&*link.classification, &*link.why);
        let state = match (link.is_lost, link.is_spam) {
            (true, _) => "lost",
            (false, true) => "spam",
            (false, false) if link.is_incoming => "live",
            (false, false) => "",
        };
        // The hosts of a backlink export are the sites that link to this one.
        let host = (link.is_incoming || audit.backlinks.is_none()).then(|| text(&link.host));
        let (status, position) = (link.status.map(status_in_words), text(&link.position));
        row![
            url,
            (!is_plain).then_some(target),
            audit.end_of(&link.target).map(|end| address(end, audit)),
            page,
            text(&link.anchor),
            text(&link.rel),
            state,
            verdict,
            why,
            status,
            position,
            link.line,
            section_of(&link.page, audit),
            host
        ]
    };
    let rows = listing.iter()?.map(move |link| link.map(cells));
    HtmlTable::new("links", "Links", COLUMNS).with_rows(rows, listing.count() as usize, PRINTED_LINKS)
}

pub fn skipped(audit: &Audit) -> io::Result<HtmlTable<'_>> {
    const COLUMNS: &[Column] = &[column("Text", Address), column("Why", Text), column("Line", Number)];
    let cells = |skipped: Skipped| row![text(&skipped.text), skipped.why.unmarked(), skipped.line];
    let rows = audit.skipped()?.map(move |skipped| skipped.map(cells));
    HtmlTable::new("skipped", "Skipped lines", COLUMNS).with_rows(rows, audit.skipped_count() as usize, PRINTED_ROWS)
}

pub fn progress<'a>(progress: &'a IssueChanges, later: &'a Audit) -> io::Result<HtmlTable<'a>> {
    const COLUMNS: &[Column] = &[
        column("URL", Address),
        filter("Kind", Text),
        filter("Severity", Word),
        column("New links", Number),
        column("Links still there", Number),
        column("Links fixed", Number),
        column("Links not checked", Number),
    ];
    let rows = progress.issues()?.map(move |issue| {
        let issue = issue?;
        let Steps { fixed, open, new, unchecked } = issue.steps;
        let [new, open, fixed, unchecked] = [new, open, fixed, unchecked].map(|steps| (steps > 0).then_some(steps));
        let url = issue.url.as_deref().map(|url| address(url, later));
        let severity = if issue.finding.severity() == Severity::Notice { "suggestion" } else { issue.severity };
        Ok(row![url, issue.finding.definition().title, severity, new, open, fixed, unchecked])
    });
    HtmlTable::new("progress", "Each URL, then and now", COLUMNS).with_rows(
        rows,
        progress.issue_count() as usize,
        PRINTED_ROWS,
    )
}

/// Returns the table of changed backlinks. It has no rows unless two backlink exports were compared.
pub fn changed_backlinks<'a>(changes: &'a IssueChanges, later: &'a Audit) -> io::Result<HtmlTable<'a>> {
    const COLUMNS: &[Column] = &[
        filter("Change", Word),
        column("On the page", Address),
        column("Rating", Number),
        column("Links to", Address),
        column("Text", Text),
    ];
    let links = || changes.backlinks.iter().flat_map(|backlinks| backlinks.all_links());
    let rows = links().map(|(change, link)| {
        let source = address(link.source.as_deref().unwrap_or(&link.host), later);
        let url = link.url.as_deref().map(|url| address(url, later));
        Ok(row![change, source, link.rating.map(u64::from), url, link.anchor.as_deref().map(text)])
    });
    HtmlTable::new("backlink-changes", "Backlinks that changed", COLUMNS).with_rows(rows, links().count(), PRINTED_ROWS)
}

pub fn moves<'a>(moves: &'a [Move], later: &'a Audit) -> io::Result<HtmlTable<'a>> {
    const COLUMNS: &[Column] = &[
        column("Old URL", Address),
        column("New URL", Address),
        filter("Matched by", Text),
        column("Linking pages before", Number),
    ];
    let rows = moves.iter().map(|page| {
        let to = page.to.as_deref().map(|to| address(to, later));
        Ok(row![address(&page.from, later), to, page.by.map_or("nothing", <&str>::from), page.inlinks.map(u64::from)])
    });
    HtmlTable::new("moved", "Redirect map", COLUMNS).with_rows(rows, moves.len(), PRINTED_ROWS)
}

/// Returns the table of old URLs. It has no rows unless the report is a redirect check.
pub fn old_urls(audit: &Audit) -> io::Result<HtmlTable<'_>> {
    const COLUMNS: &[Column] = &[
        column("Old URL", Address),
        filter("Result", Text),
        filter("Redirects", Number),
        column("Statuses", Text),
        column("Ends at", Address),
        column("Should end at", Address),
    ];
    let rows = audit.old_urls().iter().map(move |old_url| {
        let result = match (old_url.verdict, old_url.finding) {
            (OldUrlVerdict::Faulty, Some(finding)) => finding.definition().title,
            (OldUrlVerdict::Unchecked, _) => "Not checked",
            _ => "Good",
        };
        Ok(row![
            address(&old_url.url, audit),
            result,
            old_url.hops.len() as u64,
            statuses_of(old_url),
            address(&old_url.ends_at, audit),
            old_url.expected.as_deref().map(|url| address(url, audit)),
        ])
    });
    HtmlTable::new("old-urls", "Old URLs", COLUMNS).with_rows(rows, audit.old_urls().len(), PRINTED_LINKS)
}

pub fn changed_hosts(compared: &Compared) -> io::Result<HtmlTable<'_>> {
    const COLUMNS: &[Column] =
        &[column("Host", Address), column("Links before", Number), column("Links after", Number)];
    let hosts = &compared.changes.hosts;
    let rows = hosts.iter().map(|host| Ok(row![text(&host.name), host.before, host.after]));
    HtmlTable::new("hosts", "Changed hosts", COLUMNS).with_rows(rows, hosts.len(), PRINTED_ROWS)
}

pub fn changed_pages(compared: &Compared) -> io::Result<HtmlTable<'_>> {
    const COLUMNS: &[Column] = &[
        column("Page", Address),
        column("Internal before", Number),
        column("Internal after", Number),
        column("External before", Number),
        column("External after", Number),
    ];
    let pages = &compared.changes.pages;
    let rows = pages.iter().map(move |page| {
        let name = address(&page.name, &compared.after.audit);
        Ok(row![name, page.before.internal, page.after.internal, page.before.external, page.after.external])
    });
    HtmlTable::new("balance", "Changed pages", COLUMNS).with_rows(rows, pages.len(), PRINTED_ROWS)
}

pub fn changed_links(compared: &Compared) -> io::Result<HtmlTable<'_>> {
    const COLUMNS: &[Column] =
        &[column("Link", Address), column("On page", Address), filter("Change", Word), column("Times", Number)];
    let (added, removed, audit) = (&compared.changes.added, &compared.changes.removed, &compared.after.audit);
    let cells = move |change: &'static str| {
        move |link: io::Result<ChangedLink>| {
            link.map(|link| row![address(&link.resolved, audit), address(&link.source, audit), change, link.count])
        }
    };
    let rows = added.besides_moves()?.map(cells("added")).chain(removed.besides_moves()?.map(cells("removed")));
    let total = (added.distinct_besides_moves() + removed.distinct_besides_moves()) as usize;
    let title = if compared.changes.progress.moved.is_empty() {
        "Changed links"
    } else {
        "Changed links, besides those of moved pages"
    };
    HtmlTable::new("changed", title, COLUMNS).with_rows(rows, total, PRINTED_LINKS)
}

const LINKS_OF_A_TEMPLATE: usize = 500;

pub fn sections<'a>(audit: &'a Audit, listing: Option<&Records>) -> io::Result<HtmlTable<'a>> {
    const COLUMNS: &[Column] = &[
        column("Section", Address),
        column("Pages", Number),
        column("Links a page", Number),
        column("External, in %", Number),
        column("Median clicks from home", Number),
        column("Unreachable", Number),
        column("URLs to fix", Number),
        column("Links in its template", Pages),
    ];
    let table = HtmlTable::new("sections", "Sections", COLUMNS);
    let sections = &audit.sections.figures;
    if sections.len() < 2 {
        return Ok(table);
    }
    let issues = audit.serious_issues_by_section();
    let templates = listing.map(|listing| templates(audit, listing)).transpose()?.unwrap_or_default();
    let cells = move |figures: &SectionFigures| {
        Ok(row![
            address(&figures.section, audit),
            figures.pages,
            figures.links_a_page(),
            figures.external_percent(),
            figures.median_depth.map(u64::from),
            audit.structure.is_some().then_some(figures.unreachable),
            issues.get(&*figures.section).copied().unwrap_or_default(),
            templates.get(&*figures.section).map(|links| links.join("\n")),
        ])
    };
    table.with_rows(sections.iter().map(cells), sections.len(), PRINTED_ROWS)
}

/// Returns, for each section, the destinations that many of its pages link to, the most common first.
fn templates<'a>(audit: &'a Audit, listing: &Records) -> io::Result<HashMap<&'a str, Vec<String>>> {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    struct SectionLink<'a> {
        section: &'a str,
        /// The target and the page are indexes into `urls`.
        target: usize,
        page: usize,
    }

    let mut urls: IndexSet<String> = IndexSet::new();
    let mut links = Vec::new();
    for link in listing.iter()? {
        let ListedLink { page, target, .. } = link?;
        let section = audit.sections.section_of(&page);
        let (target, _) = urls.insert_full(target.into_owned());
        let (page, _) = urls.insert_full(page.into_owned());
        links.push(SectionLink { section, target, page });
    }
    links.sort_unstable();
    links.dedup();
    let sizes: HashMap<&str, u64> =
        audit.sections.figures.iter().map(|figures| (&*figures.section, figures.pages)).collect();
    let mut common: Vec<_> = links.chunk_by(|a, b| a.section == b.section && a.target == b.target).collect();
    common.retain(|run| sizes.get(run[0].section).is_some_and(|pages| is_much_of(run.len() as u64, *pages)));
    common.sort_by_key(|run| Reverse(run.len()));
    let mut templates: HashMap<&str, Vec<String>> = HashMap::default();
    for SectionLink { section, target, .. } in common.into_iter().map(|run| run[0]) {
        let template = templates.entry(section).or_default();
        if template.len() < LINKS_OF_A_TEMPLATE {
            template.push(address(&urls[target], audit));
        }
    }
    Ok(templates)
}
