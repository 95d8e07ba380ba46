//! What changed from one audit to the next.

use std::io;

use chrono::Datelike;
use foldhash::HashSet;

use super::alerts;
use super::issues::title;
use super::words::{SHOWN, path_of, ranking, short_url, titled};
use crate::audit::{
    Audit, Change, ChangedLink, ChangedLinks, IssueChange, IssueChanges, Move, Severity, Steps, Subject,
};
use crate::link::Site;
use crate::report::model::{Answer, Compared, Report, Since};
use crate::report::section::{Body, IssueCard, Section};
use crate::say;
use crate::words::{Sentence, counted};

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
        let findings = progress.by_finding.iter().filter(move |(finding, steps)| {
            wanted(finding.severity()) && steps.fixed + steps.new + steps.unchecked > 0
        });
        findings.map(|(finding, steps)| say!("{}: {}", finding.definition().title, in_words(*steps)))
    };
    let mut lines: Vec<Sentence> = of_severity(|severity| severity != Severity::Notice).collect();
    let total = progress.total(Severity::Notice);
    if total.fixed + total.new == 0 {
        lines.push(say!("No issue was fixed, and none is new."));
    }
    if progress.total(Severity::Warning).unchecked > 0 {
        lines.push(say!(
            "Unchecked ones are gone, but may not be fixed: this file cannot show them, or they have got worse."
        ));
    }
    let new =
        || progress.issues.iter().filter(|issue| issue.steps.new > 0 && issue.finding.severity() != Severity::Notice);
    let entry = |issue: &IssueChange| IssueCard {
        severity: issue.finding.severity(),
        title: title(issue.finding, issue.status),
        subject: short_url(issue.url.as_deref().unwrap_or_default(), &later.site),
        detail: match issue.steps {
            Steps { new, open: 0, fixed: 0, unchecked: 0 } => {
                let is_page = issue.finding.definition().subject == Subject::Pages;
                say!("{}.", counted(new, if is_page { "new page" } else { "new link" }))
            }
            steps => say!("{}.", in_words(steps)),
        },
    };
    // The heading holds the sums, so it must not go for want of lines.
    if lines.is_empty() {
        lines.push(say!("Only notices changed."));
    }
    let [moved, vanished] = alerts::moves(progress, &later.site);
    vec![
        Section::bullets(heading, lines),
        Section::new(titled("New issues", new().count()), Body::Issues(new().take(SHOWN).map(entry).collect())),
        moved,
        vanished,
        Section::bullets("Changes in notices", of_severity(|severity| severity == Severity::Notice)).folded(),
    ]
}

pub fn hosts_pages_and_links(compared: &Compared) -> io::Result<Vec<Section>> {
    let (changes, site) = (&compared.changes, &compared.after.audit.site);
    let hosts = |title: &str, test: fn(&Change<u64>) -> bool| {
        let hosts = || changes.hosts.iter().filter(|host| test(host));
        ranking(
            titled(title, hosts().count()),
            hosts().map(|host| (format!("{} → {}", host.before, host.after), &host.name)),
        )
    };
    let moved: HashSet<&str> = changes.progress.moved.iter().flat_map(Move::ends).collect();
    let stayed = || changes.pages.iter().filter(|page| !moved.contains(&*page.name));
    let pages = stayed().map(|Change { name, before, after }| {
        (
            format!("{}/{} → {}/{}", before.internal, before.external, after.internal, after.external),
            path_of(name, site),
        )
    });
    Ok(vec![
        hosts("New external hosts", |host| host.before == 0),
        hosts("Vanished external hosts", |host| host.after == 0),
        hosts("Hosts with more or fewer links", |host| host.before > 0 && host.after > 0),
        ranking(titled("Pages whose internal/external balance moved", stayed().count()), pages),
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
        (link.count.to_string(), format!("{}  on {}", path_of(&link.resolved, site), path_of(&link.source, site)))
    };
    Ok(ranking(titled(&title, shown as usize), first.into_iter().map(row)))
}
