//! The summary of a report, as sections of lines that each medium formats in its own way.

use std::io;

use super::{Answer, Failure, Report, SiteFrom};
use crate::audit::Audit;
use crate::link::{Direction, Form, Scope, Site, host};
use crate::phrase::{clip, counted, printable, quote};

/// How many of a longer list a summary shows.
pub const SHOWN: usize = 5;

#[derive(Debug, Clone)]
pub struct Section {
    /// Empty for the opening lines.
    pub title: String,
    pub lines: Vec<String>,
    /// Its lines are a sender's text throughout, in columns. Other lines mark such text with backticks.
    pub is_table: bool,
}

impl Section {
    pub fn prose(title: &str, lines: impl IntoIterator<Item = String>) -> Self {
        Self { title: title.to_owned(), lines: lines.into_iter().collect(), is_table: false }
    }

    pub fn table(title: &str, lines: impl IntoIterator<Item = String>) -> Self {
        Self { is_table: true, ..Self::prose(title, lines.into_iter().map(|line| printable(&line))) }
    }

    pub fn plain_lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().flat_map(|line| line.split('\n'))
    }
}

pub fn of(report: &Report, answer: &Answer) -> io::Result<Vec<Section>> {
    let audit = &report.audit;
    let sections = [
        Section::prose("", opening(report)),
        findings(audit),
        hosts(audit),
        pages(audit),
        Section::prose("Notes", notes(report, answer).into_iter().chain(passed_over_lines(&answer.passed_over))),
        skipped(audit)?,
    ];
    Ok(sections.into_iter().filter(|section| !section.lines.is_empty()).collect())
}

pub fn counts_lines(audit: &Audit) -> Vec<String> {
    let (counts, (internal, external)) = (audit.counts, audit.counts.ratios());
    vec![
        format!("Domain name: {}", audit.site.host().replace('`', "%60")),
        format!("Total links: {}", counts.total()),
        format!("Internal links: {}", counts.internal),
        format!("External links: {}", counts.external),
        format!("Internal ratio: {internal}"),
        format!("External ratio: {external}"),
        format!("Scope: {}", scope(&audit.site)),
    ]
}

fn opening(report: &Report) -> Vec<String> {
    let audit = &report.audit;
    let mut lines = counts_lines(audit);
    let [_, outbound, incoming, unrelated] = Direction::ALL.map(|direction| audit.direction(direction));
    if incoming > 0 {
        lines.push(format!("Incoming links: {incoming}, from {}", counted(audit.referring_hosts, "referring host")));
    }
    if incoming + unrelated > 0 {
        lines.push(format!("External by direction: {outbound} outbound, {incoming} incoming, {unrelated} unrelated"));
    }
    let known = audit.forms().filter(|(form, counts)| *form != Form::Unknown && counts.internal > 0);
    let forms: Vec<String> =
        known.map(|(form, counts)| format!("{} {}", counts.internal, form.as_str().replace('_', "-"))).collect();
    if !forms.is_empty() {
        lines.push(format!("Internal links are written: {}", forms.join(", ")));
    }
    if let Some(name) = report.origin.file_name() {
        lines.push(format!("File: {} ({})", quote(name), report.format.replace('_', " ")));
    }
    lines
}

fn scope(site: &Site) -> String {
    match (site.scope(), host::registrable_domain(site.host())) {
        (Scope::Domain, Some(domain)) => format!("domain (every host of {})", quote(domain)),
        (Scope::Www, _) => "www (this host and its www twin)".to_owned(),
        (scope, _) => format!("{} (only this exact host)", scope.as_str()),
    }
}

fn findings(audit: &Audit) -> Section {
    let lines = audit.findings.iter().map(|finding| {
        let example =
            if finding.example.is_empty() { String::new() } else { format!("\n  Example: {}", finding.example) };
        format!("• {}{example}\n  {}", finding.message, finding.advice)
    });
    Section::prose("Findings", lines)
}

/// Counts in a column, each before its name.
pub fn ranking<'a>(rows: impl Iterator<Item = (String, &'a str)>) -> Vec<String> {
    let rows: Vec<(String, &str)> = rows.take(SHOWN).collect();
    let width = rows.iter().map(|(count, _)| count.chars().count()).max().unwrap_or_default();
    rows.iter().map(|(count, name)| format!("{count:>width$}  {}", clip(name, 160))).collect()
}

pub fn titled(title: &str, total: usize) -> String {
    if total > SHOWN { format!("{title} ({SHOWN} of {total})") } else { title.to_owned() }
}

fn hosts(audit: &Audit) -> Section {
    let is_backlinks =
        audit.direction(Direction::Outbound) == 0 && 2 * audit.direction(Direction::Incoming) > audit.counts.total();
    let title = titled(if is_backlinks { "Top referring hosts" } else { "Top external hosts" }, audit.hosts.len());
    Section::table(&title, ranking(audit.hosts.iter().map(|host| (host.links.to_string(), &*host.host))))
}

fn pages(audit: &Audit) -> Section {
    let total = audit.pages().len();
    let mut pages: Vec<_> = audit.pages().filter(|(_, counts)| total > 1 && counts.external > 0).collect();
    pages.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.external));
    let origin = audit.site.base().origin();
    let rows = pages.into_iter().map(|(page, counts)| {
        let path = page.strip_prefix(origin).filter(|path| path.starts_with('/')).unwrap_or(page);
        (format!("{} of {}", counts.external, counts.total()), path)
    });
    Section::table(&format!("Most external links, among {total} pages"), ranking(rows))
}

/// What was inferred, repaired or left out.
pub fn notes(report: &Report, answer: &Answer) -> Vec<String> {
    let audit = &report.audit;
    let own_line = (report.site_from == SiteFrom::File).then(|| "The site is the file's own domain line.".to_owned());
    let mut notes: Vec<String> = own_line.into_iter().chain(audit.notes.iter().map(|note| note.text.clone())).collect();
    if !audit.left_out.is_empty() {
        let types: Vec<String> =
            audit.left_out.iter().map(|(row_type, count)| format!("{count} {}", quote(row_type))).collect();
        let rows = counted(audit.left_out.values().sum(), "row");
        notes.push(format!(
            "Only hyperlinks count, so this leaves out {rows}: {}. {} counts them.",
            types.join(", "),
            answer.front_end.assets_option()
        ));
    }
    notes.iter().map(|note| format!("• {note}")).collect()
}

pub fn passed_over_lines(passed_over: &[Failure]) -> Vec<String> {
    let line =
        |failure: &Failure| format!("• Passed over {}. {}", quote(failure.origin.name()), failure.problem.message);
    let mut lines: Vec<String> = passed_over.iter().take(SHOWN).map(line).collect();
    let more = passed_over.get(SHOWN..).unwrap_or_default();
    if !more.is_empty() {
        let names =
            crate::phrase::some_of(more.iter().take(20).map(|failure| failure.origin.name()), more.len() as u64);
        lines.push(format!("• Passed over too: {names}."));
    }
    lines
}

fn skipped(audit: &Audit) -> io::Result<Section> {
    let first = audit.skipped.iter()?.take(SHOWN);
    let lines = first.map(|skipped| {
        skipped.map(|skipped| format!("• Line {}, {}: {}", skipped.line, quote(&skipped.text), skipped.why))
    });
    Ok(Section::prose(
        &titled("Skipped lines", audit.skipped.len() as usize),
        lines.collect::<io::Result<Vec<String>>>()?,
    ))
}
