//! What changed from one audit to the next.

use std::io;

use chrono::Datelike;

use super::issues::title;
use super::words::{SHOWN, ranking, short_url, titled};
use crate::audit::{Audit, Change, ChangedLink, ChangedLinks, Comparison, IssueChange, IssueChanges, Severity, Steps};
use crate::report::model::{Answer, Compared, Report, Since};
use crate::report::section::{Body, IssueCard, Section};
use crate::say;
use crate::words::{Sentence, counted, quote};

/// "60 fixed, 30 still open, 20 new".
fn in_words(steps: Steps) -> String {
    let Steps { fixed, open, new, unchecked } = steps;
    let unchecked = if unchecked > 0 { format!(", {unchecked} unchecked") } else { String::new() };
    format!("{fixed} fixed, {open} still open, {new} new{unchecked}")
}

/// "Since 7 Dec: 60 fixed, 30 still open, 20 new", and then as in a comparison.
pub fn since(report: &Report, answer: &Answer) -> Vec<Section> {
    let Some(Since { earlier, progress: changes }) = &report.since else { return Vec::new() };
    let (then, now) = (earlier.observed_at.date, answer.date_of(report));
    let day = then.format(if then.year() == now.year() { "%-d %b" } else { "%-d %b %Y" });
    let mut sections =
        progress(&format!("Since {day}: {}", in_words(changes.total(Severity::Warning))), changes, &report.audit);
    let (before, after) = (earlier.counts, report.audit.totals.counts);
    if let Some(Body::Bullets(lines)) = sections.first_mut().map(|section| &mut section.body)
        && before != after
    {
        lines.push(say!(
            "Links: {} → {} internal, {} → {} external",
            before.internal,
            after.internal,
            before.external,
            after.external
        ));
    }
    sections
}

pub fn of_comparison(compared: &Compared) -> Vec<Section> {
    let changes = &compared.changes.progress;
    progress(&format!("What changed: {}", in_words(changes.total(Severity::Warning))), changes, &compared.after.audit)
}

/// Errors and warnings by finding, and the issues that are new.
fn progress(heading: &str, progress: &IssueChanges, later: &Audit) -> Vec<Section> {
    let of_severity = |wanted: fn(Severity) -> bool| {
        let findings = progress.by_finding.iter().filter(move |(finding, _)| wanted(finding.severity()));
        findings.map(|(finding, steps)| say!("{}: {}", finding.definition().title, in_words(*steps)))
    };
    let pages = later.pages.counted().len();
    let spreading = progress.spreading_hosts.iter().take(SHOWN).map(|host| {
        let (name, linking) = (quote(&host.host), host.pages);
        say!(
            "{} is new, and now linked from {} of {} pages. If nobody added it to a template, it was injected.",
            name,
            linking,
            pages
        )
    });
    let mut lines: Vec<Sentence> = of_severity(|severity| severity != Severity::Notice).chain(spreading).collect();
    if !progress.has_changes() {
        lines.push(say!("No issue was fixed, and none is new."));
    }
    if progress.total(Severity::Warning).unchecked > 0 {
        lines.push(say!(
            "Unchecked ones are gone, but may not be fixed: this file cannot show them, or they have got worse."
        ));
    }
    let new = || progress.issues.iter().filter(|issue| issue.steps.new > 0);
    let entry = |issue: &IssueChange| IssueCard {
        severity: issue.finding.severity(),
        title: title(issue.finding, issue.status),
        subject: short_url(issue.url.as_deref().unwrap_or_default(), &later.site),
        detail: match issue.steps {
            Steps { new, open: 0, fixed: 0, unchecked: 0 } => {
                say!("{}.", counted(new, &format!("new {}", issue.finding.definition().subject.noun())))
            }
            steps => say!("{}.", in_words(steps)),
        },
    };
    vec![
        Section::bullets(heading, lines),
        Section::new(titled("New issues", new().count()), Body::Issues(new().take(SHOWN).map(entry).collect())),
        Section::bullets("Changes in notices", of_severity(|severity| severity == Severity::Notice)).folded(),
    ]
}

pub fn hosts_pages_and_links(changes: &Comparison) -> io::Result<Vec<Section>> {
    let hosts = |title: &str, test: fn(&Change<u64>) -> bool| {
        let hosts = || changes.hosts.iter().filter(|host| test(host));
        ranking(
            titled(title, hosts().count()),
            hosts().map(|host| (format!("{} → {}", host.before, host.after), &host.name)),
        )
    };
    let pages = changes.pages.iter().map(|Change { name, before, after }| {
        (format!("{}/{} → {}/{}", before.internal, before.external, after.internal, after.external), name)
    });
    Ok(vec![
        hosts("New external hosts", |host| host.before == 0),
        hosts("Vanished external hosts", |host| host.after == 0),
        hosts("Hosts with more or fewer links", |host| host.before > 0 && host.after > 0),
        ranking(titled("Pages whose internal/external balance moved", changes.pages.len()), pages),
        links("Links added", &changes.added)?,
        links("Links removed", &changes.removed)?,
    ])
}

fn links(title: &str, links: &ChangedLinks) -> io::Result<Section> {
    let first: Vec<ChangedLink> = links.iter()?.take(SHOWN).collect::<io::Result<_>>()?;
    Ok(ranking(
        titled(title, links.distinct() as usize),
        first.into_iter().map(|link| (link.count.to_string(), link.resolved)),
    ))
}
