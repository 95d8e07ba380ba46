//! A report's problems with their tickets, and a table of URLs for each finding.

use std::io;

use indexmap::IndexSet;

use super::table::{Column, ColumnKind, HtmlTable, address, column, filter, section_of};
use crate::audit::{Audit, Cause, Finding, Issue, Severity, Subject};
use crate::report::listing::MOST_LISTED;
use crate::report::sheets::{Row, row};
use crate::report::{markdown, summary};
use crate::say;
use crate::words::{Sentence, grouped, status_in_words};

const PRINTED_ROWS: usize = 50;
/// If a finding has too many links for the report, each URL lists only this many of its pages.
const FEWER_PAGES: usize = 1000;

const fn columns(url: ColumnKind) -> [Column; 9] {
    [
        column("URL", url),
        column("Status", ColumnKind::Text),
        column("Links", ColumnKind::Number),
        column("Pages", ColumnKind::Number),
        column("Found on", ColumnKind::Pages).keyed("pages"),
        column("Where", ColumnKind::Text),
        column("Change to", ColumnKind::Address),
        column("Clicks from search", ColumnKind::Number),
        filter("Section", ColumnKind::Tags),
    ]
}

pub struct IssueGroup<'a> {
    pub severity: Severity,
    pub heading: String,
    /// The noun for one row: "page" or "URL".
    pub unit: &'static str,
    pub explanation: Sentence,
    pub table: HtmlTable<'a>,
}

/// Returns a group for each finding, the most serious first.
pub fn groups(audit: &Audit) -> io::Result<Vec<IssueGroup<'_>>> {
    audit.issues_by_finding().into_iter().map(|(finding, urls)| group(finding, urls, audit)).collect()
}

fn group(finding: Finding, urls: u64, audit: &Audit) -> io::Result<IssueGroup<'_>> {
    let (definition, found) = (finding.definition(), audit.finding(finding));
    let (columns, unit): (&[Column], _) = match definition.subject {
        Subject::Pages => (&const { columns(ColumnKind::Page) }, "page"),
        Subject::Site | Subject::Backlinks | Subject::OldUrls => (&const { columns(ColumnKind::Address) }, "URL"),
        Subject::Links | Subject::References | Subject::Rows | Subject::Assets => {
            (&const { columns(ColumnKind::Url) }, "URL")
        }
    };
    let what = match found {
        Some(found) if definition.subject == Subject::Site => found.message.clone(),
        _ => say!("These are {}s {}.", definition.subject.noun(), definition.what),
    };
    let is_cut = definition.subject != Subject::Pages && found.is_some_and(|found| found.count > MOST_LISTED);
    let most_pages = if is_cut { FEWER_PAGES } else { usize::MAX };
    let rows = audit.issues_with(finding)?.map(move |issue| cells(&issue?, most_pages, audit));
    let mut table =
        HtmlTable::new(finding.code(), definition.title, columns).with_rows(rows, urls as usize, PRINTED_ROWS)?;
    table.note = is_cut.then(|| {
        let most = grouped(FEWER_PAGES as u64);
        format!("There are too many links for this report, so each URL lists only its first {most} pages.")
    });
    let explanation = say!("{} {}", what, Sentence::from(definition.advice));
    Ok(IssueGroup { severity: finding.severity(), heading: summary::heading_of(finding), unit, explanation, table })
}

pub fn problems(audit: &Audit) -> io::Result<HtmlTable<'_>> {
    const COLUMNS: &[Column] = &[
        column("Problem", ColumnKind::Prose),
        column("Where, and what to do", ColumnKind::Prose),
        filter("Kind", ColumnKind::Tags),
        filter("Severity", ColumnKind::Word),
        column("Links", ColumnKind::Number),
        column("Pages", ColumnKind::Number),
        column("Ticket", ColumnKind::Data).keyed("ticket"),
    ];
    let cells = move |(number, cause): (usize, io::Result<Cause<'_>>)| {
        let cause = cause?;
        let (card, subject) = (summary::card(&cause, audit), cause.finding.definition().subject);
        let links = (subject != Subject::Pages).then_some(cause.references);
        let pages = (audit.totals.names_pages && subject != Subject::Site).then_some(cause.pages);
        let mut ticket = Vec::new();
        markdown::write_ticket(number, &summary::ticket(&cause, audit)?, &mut ticket)?;
        let (kind, ticket) = (summary::heading_of(cause.finding), String::from_utf8_lossy(&ticket));
        Ok(row![card.name().unmarked(), card.detail.unmarked(), kind, cause.severity, links, pages, &*ticket])
    };
    let total = summary::problem_findings(audit)?.len();
    let rows = (1..).zip(audit.causes()?.take(total)).map(cells);
    HtmlTable::new("causes", "Problems", COLUMNS).with_rows(rows, total, PRINTED_ROWS)
}

fn cells(issue: &Issue, most_pages: usize, audit: &Audit) -> io::Result<Row> {
    let subject = issue.finding.definition().subject;
    let stands_on_pages = subject != Subject::Pages && issue.first_page.is_some();
    let pages: Vec<String> = match subject {
        Subject::Backlinks => audit.pages_linking_to(issue)?.iter().map(|page| address(page, audit)).collect(),
        _ if stands_on_pages => audit.pages_with(issue).take(most_pages).map(|page| address(page, audit)).collect(),
        _ => Vec::new(),
    };
    Ok(row![
        address(&issue.url, audit),
        issue.status.map(status_in_words),
        (subject != Subject::Pages).then(|| issue.inlinks.map_or(issue.references, u64::from)),
        stands_on_pages.then_some(issue.pages),
        pages.join("\n"),
        place(issue),
        remedy(issue, audit),
        issue.clicks,
        sections(issue, audit),
    ])
}

/// Returns every section that has a page with this issue, one on each line.
fn sections(issue: &Issue, audit: &Audit) -> String {
    let first = issue.first_page.as_deref().filter(|_| issue.finding.definition().subject == Subject::Pages);
    let sections: IndexSet<String> = audit.pages_with(issue).chain(first).map(|page| section_of(page, audit)).collect();
    Vec::from_iter(sections).join("\n")
}

fn place(issue: &Issue) -> String {
    let line = if issue.first_page.is_some() { None } else { issue.first_line.map(|line| format!("line {line}")) };
    let sitewide = issue.sitewide.then(|| "sitewide".to_owned());
    [sitewide, issue.position.clone(), line].into_iter().flatten().collect::<Vec<String>>().join(", ")
}

fn remedy(issue: &Issue, audit: &Audit) -> String {
    match &issue.suggested {
        Some(url) if issue.suggested_seen => address(url, audit),
        Some(url) => format!("{} (check that it works first)", address(url, audit)),
        None if issue.is_loop => "(its redirects lead in a loop)".to_owned(),
        None => match &issue.ends_at {
            Some(end) => format!("(it ends at {}, which is broken)", address(end, audit)),
            None => String::new(),
        },
    }
}
