//! A report's issues, as one table for each finding.

use std::io;

use super::cells::{address, section_of};
use super::table::{Column, Kind, Table, column, filter};
use crate::audit::{Audit, Cause, CauseKind, Finding, Issue, Severity, Subject};
use crate::report::sheets::{Row, row};
use crate::words::{Sentence, status_in_words};

const PRINTED_ISSUES: usize = 50;
/// The workbook's fix list has the others.
const PAGES_OF_AN_ISSUE: usize = 1000;

const ISSUES_OF_A_CAUSE: usize = 1000;
/// `tickets.js` finds them by their places.
const COLUMNS: &[Column] = &[
    column("URL", Kind::Page),
    column("Status", Kind::Text),
    column("Links", Kind::Number),
    column("Pages", Kind::Number),
    column("Found on", Kind::Pages),
    column("Where", Kind::Text),
    column("Change to", Kind::Address),
    filter("Section", Kind::Text),
];

pub struct IssueGroup<'a> {
    pub severity: Severity,
    pub message: Sentence,
    pub advice: Sentence,
    pub table: Table<'a>,
}

/// Most serious first.
pub fn groups(audit: &Audit) -> io::Result<Vec<IssueGroup<'_>>> {
    let group = |(finding, issues): (Finding, u64)| {
        let rows = audit.issues_with(finding)?.map(|issue| issue.map(|issue| cells(&issue, audit)));
        let table = Table::new(finding.code(), finding.definition().title, COLUMNS);
        let message = audit.finding(finding).map(|found| found.message.clone());
        Ok(IssueGroup {
            severity: finding.severity(),
            message: message.unwrap_or_default(),
            advice: audit.finding(finding).map_or("", |found| found.advice).into(),
            table: table.with_rows(rows, issues as usize, PRINTED_ISSUES)?,
        })
    };
    audit.issues_by_finding().into_iter().map(group).collect()
}

/// Each opens to its issues.
pub fn causes(audit: &Audit) -> io::Result<Table<'_>> {
    const COLUMNS: &[Column] = &[
        column("Cause", Kind::Address),
        filter("Finding", Kind::Text),
        filter("Severity", Kind::Word),
        column("Issues", Kind::Number),
        column("Links", Kind::Number),
        column("Pages", Kind::Number),
        column("Its issues", Kind::Pages),
    ];
    let cells = |cause: io::Result<Cause<'_>>| {
        let cause = cause?;
        let definition = cause.finding.definition();
        let subject =
            if cause.kind == CauseKind::Finding { "All of them".to_owned() } else { address(&cause.subject, audit) };
        let links = (definition.subject != Subject::Pages).then_some(cause.references);
        let pages = audit.totals.names_pages.then_some(cause.pages);
        Ok(row![subject, definition.title, cause.severity, cause.issues, links, pages, urls_of(&cause, audit)?])
    };
    let causes = audit.causes()?;
    let total = causes.len();
    Table::new("causes", "Every cause", COLUMNS).with_rows(causes.map(cells), total, PRINTED_ISSUES)
}

fn urls_of(cause: &Cause<'_>, audit: &Audit) -> io::Result<String> {
    if cause.kind == CauseKind::Url {
        return Ok(String::new());
    }
    let issues = audit.issues_numbered(cause.members)?.take(ISSUES_OF_A_CAUSE);
    let mut urls: Vec<String> = issues.map(|issue| Ok(address(&issue?.url, audit))).collect::<io::Result<_>>()?;
    if cause.members.len() > ISSUES_OF_A_CAUSE {
        urls.push(format!("… and {} more, which stand below", cause.members.len() - ISSUES_OF_A_CAUSE));
    }
    Ok(urls.join("\n"))
}

fn cells(issue: &Issue, audit: &Audit) -> Row {
    let is_about_links = issue.finding.definition().subject != Subject::Pages;
    let stands_on_pages = is_about_links && issue.first_page.is_some();
    let pages = audit.pages_with(issue).take(if stands_on_pages { PAGES_OF_AN_ISSUE } else { 0 });
    let mut pages: Vec<String> = pages.map(|page| address(page, audit)).collect();
    if stands_on_pages && issue.pages > PAGES_OF_AN_ISSUE as u64 {
        pages.push(format!("… and {} more, which the workbook lists", issue.pages - PAGES_OF_AN_ISSUE as u64));
    }
    row![
        address(&issue.url, audit),
        issue.status.map(status_in_words),
        is_about_links.then_some(issue.references),
        stands_on_pages.then_some(issue.pages),
        pages.join("\n"),
        place(issue),
        remedy(issue, audit),
        section(issue, audit),
    ]
}

/// That of the pages which hold it.
fn section(issue: &Issue, audit: &Audit) -> String {
    let first = section_of(issue.first_page.as_deref().unwrap_or_default(), audit);
    let is_elsewhere_too = !first.is_empty() && audit.pages_with(issue).any(|page| section_of(page, audit) != first);
    if is_elsewhere_too { "several".to_owned() } else { first }
}

fn place(issue: &Issue) -> String {
    let line = if issue.first_page.is_some() { None } else { issue.first_line.map(|line| format!("line {line}")) };
    let sitewide = issue.sitewide.then(|| "sitewide".to_owned());
    [sitewide, issue.position.clone(), line].into_iter().flatten().collect::<Vec<String>>().join(", ")
}

fn remedy(issue: &Issue, audit: &Audit) -> String {
    match &issue.suggested {
        Some(url) if issue.suggested_seen => address(url, audit),
        Some(url) => format!("{} (not confirmed)", address(url, audit)),
        None if issue.is_loop => "(its redirects lead in a loop)".to_owned(),
        None => issue
            .ends_at
            .as_ref()
            .map(|end| format!("(it ends at {}, which is broken)", address(end, audit)))
            .unwrap_or_default(),
    }
}
