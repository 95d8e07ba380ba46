//! What to fix first.

use std::io;

use super::words::{SHOWN, short_url};
use crate::audit::{Audit, Finding, Issue, ReferenceText, Severity, Subject};
use crate::link::readable;
use crate::report::section::{Body, IssueCard, Section};
use crate::say;
use crate::words::{Sentence, counted, quote};

const POSITIONS: [&str; 6] = ["head", "header", "navigation", "content", "aside", "footer"];

pub fn fix_first(audit: &Audit) -> io::Result<Vec<Section>> {
    let first = audit.issues()?.take(SHOWN).map(|issue| issue.map(|issue| entry(&issue, audit)));
    let first = Section::new("Fix first", Body::Issues(first.collect::<io::Result<Vec<IssueCard>>>()?));
    let total = audit.issue_findings().len();
    let by_severity = Severity::ALL.map(|severity| (severity, audit.issues_of(severity)));
    let present = by_severity.iter().filter(|(_, issues)| *issues > 0);
    let by_severity: Vec<String> = present.map(|(severity, issues)| counted(*issues, severity.as_str())).collect();
    let mut rest = say!("{} issues in all: {}.", total, Sentence::join(by_severity, ", "));
    // Many issues of one kind must not hide an error of another.
    let shown: Vec<Finding> = audit.issue_findings().take(SHOWN).collect();
    let kinds = audit.issues_by_finding(SHOWN).into_iter();
    let unseen = kinds.filter(|(finding, _)| finding.severity() == Severity::Error && !shown.contains(finding));
    let unseen: Vec<Sentence> =
        unseen.map(|(finding, issues)| say!("{} ({})", finding.definition().title, issues)).collect();
    if !unseen.is_empty() {
        rest += &say!(" Further errors: {}.", Sentence::join(unseen, ", "));
    }
    Ok(vec![first, Section::paragraphs("", (total > SHOWN).then_some(rest))])
}

pub fn title(finding: Finding, status: Option<u16>) -> String {
    let title = finding.definition().title;
    match status {
        Some(status)
            if matches!(finding, Finding::Broken | Finding::BrokenAsset | Finding::Redirected | Finding::Blocked) =>
        {
            format!("{title} ({status})")
        }
        _ => title.to_owned(),
    }
}

fn entry(issue: &Issue, audit: &Audit) -> IssueCard {
    let definition = issue.finding.definition();
    let detail = match (definition.subject, audit.finding(issue.finding)) {
        (Subject::Site, Some(finding)) => say!("{} {}", finding.message, definition.advice),
        (Subject::Pages, _) => say!("A page {}.", definition.what),
        _ => say!("{}.{}", place(issue, audit), remedy(issue, audit)),
    };
    IssueCard {
        severity: definition.severity,
        title: title(issue.finding, issue.status),
        subject: short_url(&issue.url, &audit.site),
        detail,
    }
}

fn place(issue: &Issue, audit: &Audit) -> Sentence {
    let references = counted(issue.references, issue.finding.definition().subject.noun());
    let position = match issue.position.as_deref() {
        Some(known) if POSITIONS.contains(&known) => say!(", in the {}", known),
        Some(own_word) => say!(", in {}", quote(own_word)),
        None => Sentence::default(),
    };
    if let Some(inlinks) = issue.inlinks {
        return say!("{}, by the export", counted(u64::from(inlinks), "inlink"));
    }
    match (&issue.first_page, issue.first_line) {
        _ if issue.sitewide => {
            say!("{} on {} pages{}: sitewide, so one edit to a template", references, issue.pages, position)
        }
        (Some(page), _) if issue.pages > 1 => {
            let others = counted(issue.pages - 1, "other page");
            say!("{} on {} and {}{}", references, short_url(page, &audit.site), others, position)
        }
        (Some(page), _) => say!("{} on {}{}", references, short_url(page, &audit.site), position),
        (None, Some(line)) if issue.references > 1 => say!("{}, first on line {}{}", references, line, position),
        (None, line) => say!("{} on line {}{}", references, line.unwrap_or_default(), position),
    }
}

fn remedy(issue: &Issue, audit: &Audit) -> Sentence {
    if let Some(end) = &issue.ends_at {
        return say!(" It ends at {}, which is broken.", short_url(end, &audit.site));
    }
    let Some(url) = &issue.suggested else {
        return if issue.is_loop { say!(" Its redirects lead in a loop.") } else { Sentence::default() };
    };
    let url = short_url(url, &audit.site);
    match issue.suggested_seen {
        true => say!(" Use {}.", url),
        false if audit.totals.names_pages => say!(" Perhaps {}, which this file does not confirm.", url),
        false => say!(" Probably {}.", url),
    }
}

/// Each finding that has an issue, with its advice.
pub fn findings(audit: &Audit) -> Section {
    let with_issues = audit.issues_by_finding(0).into_iter().filter_map(|(finding, _)| audit.finding(finding));
    let others = with_issues.filter(|count| count.finding != Finding::WrongHost);
    Section::bullets("Findings", others.map(|count| say!("{} {}", count.message, count.advice))).folded()
}

pub fn fix_line(fix: &ReferenceText<'_>) -> String {
    let place = if fix.source.is_empty() {
        format!("line {}", fix.line.unwrap_or_default()).into()
    } else {
        readable(&fix.source)
    };
    let anchor = if fix.anchor.is_empty() { fix.row_type.to_string() } else { format!("\"{}\"", fix.anchor) };
    let change = if fix.suggested.is_empty() {
        format!("({})", fix.finding.code())
    } else {
        format!("→ {}", readable(&fix.suggested))
    };
    format!("{place}  {anchor}  {} {change}", readable(&fix.url))
}
