//! An answer's tables, for a workbook or a CSV file. Rows are made as they are read.

use std::io;
use std::iter::once;

use super::breakdown::{self, Row};
use super::{Answer, Compared, Report};
use crate::audit::Fix;
use crate::link::Counts;

pub enum Cell {
    Text(String),
    Number(f64),
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<u64> for Cell {
    fn from(number: u64) -> Self {
        Self::Number(number as f64)
    }
}

impl From<Option<u64>> for Cell {
    fn from(number: Option<u64>) -> Self {
        number.map_or_else(|| "".into(), Self::from)
    }
}

macro_rules! row {
    ($($cell:expr),+ $(,)?) => { vec![$(Cell::from($cell)),+] };
}

type Rows<'a> = Box<dyn Iterator<Item = io::Result<Vec<Cell>>> + 'a>;

pub struct Sheet<'a> {
    pub name: &'static str,
    pub columns: &'static [&'static str],
    pub rows: Rows<'a>,
}

pub fn workbook(answer: &Answer) -> io::Result<Vec<Sheet<'_>>> {
    let summary = summary(answer)?;
    Ok(match &answer.comparison {
        Some(compared) => vec![summary, changed_links(compared), changed_pages(compared), changed_hosts(compared)],
        None => vec![
            summary,
            links(answer),
            pages(answer),
            hosts(answer),
            findings(answer),
            fixes(answer, None),
            skipped(answer),
        ],
    })
}

/// The rows of every report, each ending in its file's name.
fn of_reports<'a, I: Iterator<Item = io::Result<Vec<Cell>>> + 'a>(
    answer: &'a Answer,
    rows: impl Fn(&'a Report) -> io::Result<I> + 'a,
) -> Rows<'a> {
    Box::new(answer.reports().flat_map(move |report| -> Rows<'a> {
        let with_file = |row: Vec<Cell>| row.into_iter().chain([report.origin.name().into()]).collect();
        match rows(report) {
            Ok(rows) => Box::new(rows.map(move |row| row.map(with_file))),
            Err(error) => Box::new(once(Err(error))),
        }
    }))
}

fn summary(answer: &Answer) -> io::Result<Sheet<'_>> {
    let mut rows = Vec::new();
    for section in answer.summaries()?.into_iter().flatten() {
        for line in section.plain_lines() {
            rows.push(match (section.title.as_str(), line.split_once(": ")) {
                ("", Some((label, value))) => {
                    vec![label.into(), value.parse().map_or_else(|_| value.into(), Cell::Number)]
                }
                (title, _) => row![title, line.trim()],
            });
        }
    }
    rows.extend(answer.failures().map(|failure| row!["Not counted", failure.line(answer.front_end)]));
    Ok(Sheet { name: "Summary", columns: &["item", "value"], rows: Box::new(rows.into_iter().map(Ok)) })
}

fn links(answer: &Answer) -> Sheet<'_> {
    let cells = |link: Row| {
        let Row { url, classification, resolved, reason, form, direction, line, source, anchor, rel, status } = link;
        row![url, classification, resolved, reason, form, direction, line, source, anchor, rel, status.map(u64::from)]
    };
    let rows = of_reports(answer, move |report| Ok(report.breakdown.rows()?.map(move |link| link.map(cells))));
    Sheet { name: "Links", columns: &breakdown::COLUMNS, rows }
}

fn pages(answer: &Answer) -> Sheet<'_> {
    let cells = |(page, counts): (&str, &Counts)| Ok(row![page, counts.internal, counts.external]);
    let rows = of_reports(answer, move |report| Ok(report.audit.pages().map(cells)));
    Sheet { name: "Pages", columns: &["page", "internal_links", "external_links", "file"], rows }
}

fn hosts(answer: &Answer) -> Sheet<'_> {
    let rows = of_reports(answer, |report| {
        Ok(report.audit.hosts.iter().map(|host| Ok(row![&*host.host, u64::from(host.links), u64::from(host.pages)])))
    });
    Sheet { name: "Hosts", columns: &["host", "links", "pages", "file"], rows }
}

fn findings(answer: &Answer) -> Sheet<'_> {
    let rows = of_reports(answer, |report| {
        let findings = report.audit.findings.iter();
        Ok(findings.map(|found| {
            Ok(row![found.code, found.count, found.message.as_str(), found.example.as_str(), found.advice])
        }))
    });
    Sheet { name: "Findings", columns: &["code", "count", "message", "example", "advice", "file"], rows }
}

/// The places of one finding, or of all.
pub fn fixes<'a>(answer: &'a Answer, only: Option<&'a str>) -> Sheet<'a> {
    let is_wanted = move |fix: &io::Result<Fix>| !matches!((fix, only), (Ok(fix), Some(code)) if fix.finding != code);
    let cells = |fix: Fix| row![fix.finding, fix.source, fix.anchor, fix.url, fix.suggested, fix.row_type, fix.line];
    let rows = of_reports(answer, move |report| {
        Ok(report.audit.fixes.iter()?.filter(is_wanted).map(move |fix| fix.map(cells)))
    });
    Sheet { name: "Fixes", columns: &["finding", "source", "anchor", "url", "suggested", "type", "line", "file"], rows }
}

pub fn skipped(answer: &Answer) -> Sheet<'_> {
    let rows = of_reports(answer, |report| {
        Ok(report
            .audit
            .skipped
            .iter()?
            .map(|skipped| skipped.map(|skipped| row![skipped.line, skipped.text, skipped.why])))
    });
    Sheet { name: "Skipped", columns: &["line", "text", "why", "file"], rows }
}

pub fn changed_links(compared: &Compared) -> Sheet<'_> {
    let links = &compared.changes.links;
    let changes = links.added().map(|link| ("added", link)).chain(links.removed().map(|link| ("removed", link)));
    let rows = changes.map(|(change, link)| Ok(row![change, link.source, link.resolved, link.count]));
    Sheet { name: "Links", columns: &["change", "source", "resolved", "count"], rows: Box::new(rows) }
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
