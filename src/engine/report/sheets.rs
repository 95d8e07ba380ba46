//! An answer's tables, for a workbook or a CSV file. Rows are made as they are read.

use std::io;
use std::iter::once;

use foldhash::HashSet;

use super::cell::Cell;
use super::model::{Answer, Compared, Report};
use super::section::{Body, Fact, Section, Value};
use super::summary::redirects;
use super::{breakdown, summary};
use crate::audit::{
    BacklinkChanges, Cause, ChangedLink, CrawledPage, Issue, IssueChanges, LostLink, OldUrl, Ranked, ReferenceText,
    SectionFigures, Skipped, Steps,
};
use crate::link::Counts;
use crate::scratch::{RecordWriter, Records, Scratch};

macro_rules! row {
    ($($cell:expr),+ $(,)?) => { vec![$($crate::report::cell::Cell::from($cell)),+] };
}
pub(super) use row;

pub type Row = Vec<Cell>;
pub type Rows<'a> = Box<dyn Iterator<Item = io::Result<Row>> + 'a>;

pub struct Sheet<'a> {
    pub name: &'static str,
    pub columns: &'static [&'static str],
    pub rows: Rows<'a>,
}

/// A table whose rows wait in scratch space, because a worksheet states its size before its rows.
pub struct StoredSheet {
    pub name: &'static str,
    pub columns: &'static [&'static str],
    /// Each record is the cells of one row.
    pub rows: Vec<Records>,
}

impl Sheet<'_> {
    pub fn store(self, scratch: &Scratch) -> io::Result<StoredSheet> {
        let mut rows = RecordWriter::new(scratch);
        for row in self.rows {
            rows.push(&row?)?;
        }
        Ok(StoredSheet { name: self.name, columns: self.columns, rows: vec![rows.finish()?] })
    }
}

/// Returns the sheets of an answer's workbook, in the order of their tabs.
pub fn workbook(answer: &Answer, scratch: &Scratch) -> io::Result<Vec<StoredSheet>> {
    let mut stored = vec![summary(answer)?.store(scratch)?];
    let further_sheets = match &answer.comparison {
        Some(compared) => {
            let progress = progress(&compared.changes.progress)?;
            vec![progress, changed_links(compared)?, changed_pages(compared), changed_hosts(compared)]
        }
        None => {
            if answer.reports().any(|report| report.audit.check.is_some()) {
                stored.push(old_urls(answer).store(scratch)?);
            }
            if !answer.is_summary {
                stored.push(links(answer));
            }
            audit_sheets(answer)
        }
    };
    for sheet in further_sheets.into_iter().chain(change_sheets(answer)) {
        stored.push(sheet.store(scratch)?);
    }
    Ok(stored)
}

fn audit_sheets(answer: &Answer) -> Vec<Sheet<'_>> {
    let mut sheets = vec![pages(answer), hosts(answer), findings(answer)];
    if !answer.is_summary {
        sheets.push(all_fixes(answer));
    }
    sheets.extend([skipped(answer), issues(answer)]);
    if answer.reports().any(|report| report.audit.structure.is_some()) {
        sheets.push(structure(answer));
    }
    if answer.reports().any(|report| report.audit.backlinks.is_some()) {
        sheets.push(backlinks(answer));
    }
    sheets.push(causes(answer));
    if answer.reports().any(|report| !lost_links(report).is_empty()) {
        sheets.push(lost_backlinks(answer));
    }
    if answer.reports().any(|report| report.audit.sections.figures.len() > 1) {
        sheets.push(sections(answer));
    }
    sheets
}

fn of_reports<'a, I: Iterator<Item = io::Result<Row>> + 'a>(
    answer: &'a Answer,
    rows: impl Fn(&'a Report) -> io::Result<I> + 'a,
) -> Rows<'a> {
    Box::new(answer.reports().flat_map(move |report| -> Rows<'a> {
        match rows(report) {
            Ok(rows) => Box::new(rows),
            Err(error) => Box::new(once(Err(error))),
        }
    }))
}

/// The rows of every report, each ending in its file's name.
fn with_files<'a, I: Iterator<Item = io::Result<Row>> + 'a>(
    answer: &'a Answer,
    rows: impl Fn(&'a Report) -> io::Result<I> + 'a,
) -> Rows<'a> {
    of_reports(answer, move |report| {
        let with_file = move |mut row: Row| {
            row.push(report.origin.name().into());
            row
        };
        Ok(rows(report)?.map(move |row| row.map(with_file)))
    })
}

fn summary(answer: &Answer) -> io::Result<Sheet<'_>> {
    let mut rows: Vec<Row> = summary::of_answer(answer)?.iter().flatten().flat_map(summary_rows).collect();
    rows.extend(answer.failures().map(|failure| row!["Not counted", failure.line(answer.front_end).unmarked()]));
    Ok(Sheet { name: "Summary", columns: &["item", "value", "detail"], rows: Box::new(rows.into_iter().map(Ok)) })
}

fn summary_rows(section: &Section) -> Vec<Row> {
    let title = section.title.as_str();
    let value = |value: &Value| match value {
        Value::Count(count) => Cell::from(*count),
        Value::Ratio(ratio) => f64::from(*ratio).into(),
        Value::Text(text) => text.unmarked().into(),
    };
    let fact = |fact: &Fact| {
        vec![
            fact.label.into(),
            value(&fact.value),
            fact.was.as_ref().map(|was| format!("was {}", was.in_words())).into(),
        ]
    };
    match &section.body {
        Body::Opening(opening) => opening.facts().map(fact).collect(),
        Body::Facts(facts) => facts.iter().map(fact).collect(),
        Body::Paragraphs(lines) | Body::Bullets(lines) => {
            lines.iter().map(|line| row![title, line.unmarked()]).collect()
        }
        Body::Problems(cards) => {
            cards.iter().map(|card| row![title, card.name().unmarked(), card.detail.unmarked()]).collect()
        }
        // The other sheets have these whole.
        Body::Ranking(_) | Body::Listing(_) | Body::Link { .. } => Vec::new(),
    }
}

/// The breakdown of a redirect check.
pub fn old_urls(answer: &Answer) -> Sheet<'_> {
    let cells = |old_url: &OldUrl| {
        Ok(row![
            &*old_url.url,
            redirects::result_of(old_url),
            old_url.hops.len() as u64,
            redirects::statuses_of(old_url),
            &*old_url.ends_at,
            old_url.end_status.map(u64::from),
            old_url.expected.as_deref(),
            old_url.line
        ])
    };
    let rows = with_files(answer, move |report| Ok(report.audit.old_urls().iter().map(cells)));
    let columns = &["url", "result", "hops", "statuses", "ends_at", "end_status", "expected", "line", "file"];
    Sheet { name: "Old URLs", columns, rows }
}

/// The count has stored these rows already, as it judged each link.
fn links(answer: &Answer) -> StoredSheet {
    let rows = answer.reports().map(|report| report.breakdown.records.clone()).collect();
    StoredSheet { name: "Links", columns: breakdown::COLUMNS, rows }
}

fn pages(answer: &Answer) -> Sheet<'_> {
    let rows = with_files(answer, |report| {
        let cells = |(page, counts): (&str, &Counts)| {
            Ok(row![page, counts.internal, counts.external, report.audit.sections.section_of(page)])
        };
        Ok(report.audit.pages.counted().map(cells))
    });
    Sheet { name: "Pages", columns: &["page", "internal_links", "external_links", "section", "file"], rows }
}

fn sections(answer: &Answer) -> Sheet<'_> {
    let cells = |figures: &SectionFigures| {
        let depth = figures.median_depth.map(u64::from);
        Ok(row![
            &*figures.section,
            figures.pages,
            figures.internal_links,
            figures.external_links,
            depth,
            figures.unreachable
        ])
    };
    let columns = &["section", "pages", "internal_links", "external_links", "median_depth", "unreachable", "file"];
    Sheet {
        name: "Sections",
        columns,
        rows: with_files(answer, move |report| Ok(report.audit.sections.figures.iter().map(cells))),
    }
}

fn hosts(answer: &Answer) -> Sheet<'_> {
    let rows = with_files(answer, |report| {
        // A backlink export also has rows about the site's www version, which is not a site that links to it.
        let referring: Option<HashSet<&str>> =
            report.audit.backlinks.as_ref().map(|backlinks| backlinks.hosts.iter().map(|host| &*host.name).collect());
        let hosts = report.audit.hosts.iter();
        let hosts =
            hosts.filter(move |host| referring.as_ref().is_none_or(|referring| referring.contains(&*host.host)));
        Ok(hosts.map(|host| Ok(row![&*host.host, u64::from(host.links), u64::from(host.pages)])))
    });
    Sheet { name: "Hosts", columns: &["host", "links", "pages", "file"], rows }
}

fn findings(answer: &Answer) -> Sheet<'_> {
    let rows = with_files(answer, |report| {
        Ok(report.audit.findings.iter().map(|found| {
            Ok(row![
                found.finding.code(),
                found.count,
                found.message.to_string(),
                found.example.to_string(),
                found.advice
            ])
        }))
    });
    Sheet { name: "Findings", columns: &["code", "count", "message", "example", "advice", "file"], rows }
}

pub fn issues(answer: &Answer) -> Sheet<'_> {
    let cells = |issue: Issue| {
        row![
            issue.finding.code(),
            issue.severity,
            issue.url,
            issue.status.map(u64::from),
            issue.references,
            issue.pages,
            issue.sitewide,
            issue.position,
            issue.suggested,
            issue.suggested_seen,
            issue.first_page,
            issue.finding.definition().advice,
            issue.cause.map(u64::from),
            issue.inlinks.map(u64::from),
            issue.clicks
        ]
    };
    let columns = &[
        "finding",
        "severity",
        "url",
        "status",
        "references",
        "pages",
        "sitewide",
        "position",
        "suggested",
        "suggested_seen",
        "first_page",
        "advice",
        "cause",
        "inlinks",
        "clicks",
        "file",
    ];
    Sheet {
        name: "Issues",
        columns,
        rows: with_files(answer, move |report| {
            Ok(report.audit.issues_with_causes()?.map(move |issue| issue.map(cells)))
        }),
    }
}

fn causes(answer: &Answer) -> Sheet<'_> {
    let cells = |(number, cause): (u64, io::Result<Cause<'_>>)| {
        let cause = cause?;
        let (finding, example) = (cause.finding.code(), &*cause.examples[0].url);
        Ok(row![
            number,
            finding,
            cause.severity,
            <&str>::from(cause.kind),
            &*cause.subject,
            cause.issues,
            cause.references,
            cause.pages,
            example
        ])
    };
    let columns =
        &["cause", "finding", "severity", "kind", "subject", "issues", "references", "pages", "example", "file"];
    Sheet {
        name: "Causes",
        columns,
        rows: with_files(answer, move |report| Ok((0..).zip(report.audit.causes()?).map(cells))),
    }
}

fn structure(answer: &Answer) -> Sheet<'_> {
    let cells = |place: &CrawledPage| {
        Ok(row![place.page.as_str(), u64::from(place.inlinks), place.depth.map(u64::from), place.score])
    };
    let rows = with_files(answer, move |report| {
        Ok(report.audit.structure.iter().flat_map(|structure| &structure.pages).map(cells))
    });
    Sheet { name: "Structure", columns: &["page", "inlinks", "depth", "score", "file"], rows }
}

fn backlinks(answer: &Answer) -> Sheet<'_> {
    let cells = |(kind, ranked): (&str, &Ranked)| {
        Ok(row![kind, ranked.name.as_str(), ranked.links, ranked.rating.map(u64::from)])
    };
    let rows = with_files(answer, move |report| {
        let rankings = report
            .audit
            .backlinks
            .iter()
            .flat_map(|all| [("host", &all.hosts), ("target", &all.targets), ("anchor", &all.anchors)]);
        Ok(rankings.flat_map(|(kind, ranking)| ranking.iter().map(move |ranked| (kind, ranked))).map(cells))
    });
    Sheet { name: "Backlinks", columns: &["kind", "text", "links", "rating", "file"], rows }
}

fn lost_links(report: &Report) -> &[LostLink] {
    report.audit.backlinks.as_ref().map_or(&[], |backlinks| &backlinks.lost_links)
}

fn lost_backlinks(answer: &Answer) -> Sheet<'_> {
    let cells = |link: &LostLink| Ok(row![&*link.source, &*link.url, &*link.anchor, link.rating.map(u64::from)]);
    let rows = with_files(answer, move |report| Ok(lost_links(report).iter().map(cells)));
    Sheet { name: "Lost backlinks", columns: &["source", "url", "anchor", "rating", "file"], rows }
}

const FIX_COLUMNS: &[&str] =
    &["finding", "source", "anchor", "url", "suggested", "type", "line", "status", "position", "file"];

fn fix_cells(fix: io::Result<ReferenceText<'_>>) -> io::Result<Row> {
    let fix = fix?;
    Ok(row![
        fix.finding.code(),
        &*fix.source,
        &*fix.anchor,
        &*fix.url,
        &*fix.suggested,
        &*fix.row_type,
        fix.line,
        fix.status.map(u64::from),
        &*fix.position
    ])
}

fn all_fixes(answer: &Answer) -> Sheet<'_> {
    let is_own = |fix: &io::Result<ReferenceText<'_>>| fix.as_ref().map_or(true, |fix| fix.is_own);
    let rows = with_files(answer, move |report| Ok(report.audit.fixes()?.filter(is_own).map(fix_cells)));
    Sheet { name: "Fixes", columns: FIX_COLUMNS, rows }
}

pub fn error_fixes(answer: &Answer) -> Sheet<'_> {
    Sheet {
        name: "Fixes",
        columns: FIX_COLUMNS,
        rows: with_files(answer, |report| Ok(report.audit.error_fixes()?.map(fix_cells))),
    }
}

pub fn skipped(answer: &Answer) -> Sheet<'_> {
    let cells =
        |skipped: io::Result<Skipped>| skipped.map(|Skipped { line, text, why }| row![line, text, why.to_string()]);
    let rows = with_files(answer, move |report| Ok(report.audit.skipped()?.map(cells)));
    Sheet { name: "Skipped", columns: &["line", "text", "why", "file"], rows }
}

fn progress(changes: &IssueChanges) -> io::Result<Sheet<'_>> {
    let rows = changes.issues()?.map(|issue| {
        let issue = issue?;
        let Steps { fixed, open, new, unchecked } = issue.steps;
        Ok(row![issue.finding.code(), issue.severity, issue.url.as_deref(), fixed, open, new, unchecked])
    });
    Ok(Sheet {
        name: "Progress",
        columns: &["finding", "severity", "url", "fixed", "open", "new", "unchecked"],
        rows: Box::new(rows),
    })
}

/// Returns the sheets about what has changed since an earlier file, leaving out any that would be empty.
fn change_sheets(answer: &Answer) -> impl Iterator<Item = Sheet<'_>> {
    let alerts = answer.changes().flat_map(|(report, changes)| {
        changes.alerts.iter().map(|alert| Ok(row![alert.in_words().unmarked(), report.origin.name()]))
    });
    let moves = answer.changes().flat_map(|(report, changes)| {
        changes.moved.iter().map(|page| {
            Ok(row![
                &*page.from,
                page.to.as_deref(),
                page.by.map(<&str>::from),
                page.inlinks.map(u64::from),
                report.origin.name()
            ])
        })
    });
    let alerts = Sheet { name: "Alerts", columns: &["alert", "file"], rows: Box::new(alerts) };
    let moves = Sheet { name: "Moved", columns: &["from", "to", "by", "inlinks", "file"], rows: Box::new(moves) };
    let has_alerts = answer.changes().any(|(_, changes)| !changes.alerts.is_empty());
    let has_moves = answer.changes().any(|(_, changes)| !changes.moved.is_empty());
    has_alerts
        .then_some(alerts)
        .into_iter()
        .chain(has_moves.then_some(moves))
        .chain(redirect_map(answer))
        .chain(changed_backlinks(answer))
}

/// Returns `None` unless two backlink exports were compared. The sheet starts with the columns of [`changed_links`].
pub fn changed_backlinks(answer: &Answer) -> Option<Sheet<'_>> {
    let mut all = answer.changes().filter_map(|(_, changes)| changes.backlinks.as_ref()).peekable();
    all.peek()?;
    let rows = all.flat_map(BacklinkChanges::all_links).map(|(change, link)| {
        let [source, url, anchor] = [&link.source, &link.url, &link.anchor].map(Option::as_deref);
        Ok(row![change, source, url, u64::from(link.count), &*link.host, link.rating.map(u64::from), anchor])
    });
    let columns = &["change", "source", "resolved", "count", "host", "rating", "anchor"];
    Some(Sheet { name: "Backlink changes", columns, rows: Box::new(rows) })
}

pub const REDIRECT_MAP_COLUMNS: [&str; 4] = ["old_url", "new_url", "by", "inlinks"];

/// Returns `None` unless some page has moved or gone.
pub fn redirect_map(answer: &Answer) -> Option<Sheet<'_>> {
    let mut pages = answer.changes().flat_map(|(_, changes)| &changes.redirect_map).peekable();
    pages.peek()?;
    let rows = pages
        .map(|page| Ok(row![&*page.from, page.to.as_deref(), page.by.map(<&str>::from), page.inlinks.map(u64::from)]));
    Some(Sheet { name: "Redirect map", columns: &REDIRECT_MAP_COLUMNS, rows: Box::new(rows) })
}

pub fn changed_links(compared: &Compared) -> io::Result<Sheet<'_>> {
    let cells = |change: &'static str| {
        move |link: io::Result<ChangedLink>| link.map(|link| row![change, link.source, link.resolved, link.count])
    };
    let rows = compared
        .changes
        .added
        .iter()?
        .map(cells("added"))
        .chain(compared.changes.removed.iter()?.map(cells("removed")));
    Ok(Sheet { name: "Links", columns: &["change", "source", "resolved", "count"], rows: Box::new(rows) })
}

fn changed_pages(compared: &Compared) -> Sheet<'_> {
    let rows = compared.changes.pages.iter().map(|page| {
        Ok(row![
            page.name.as_str(),
            page.before.internal,
            page.after.internal,
            page.before.external,
            page.after.external
        ])
    });
    let columns = &["page", "internal_before", "internal_after", "external_before", "external_after"];
    Sheet { name: "Pages", columns, rows: Box::new(rows) }
}

fn changed_hosts(compared: &Compared) -> Sheet<'_> {
    let rows = compared.changes.hosts.iter().map(|host| Ok(row![host.name.as_str(), host.before, host.after]));
    Sheet { name: "Hosts", columns: &["host", "before", "after"], rows: Box::new(rows) }
}
