//! What to fix first.

use std::io;

use super::words::short_url;
use crate::audit::{Audit, Cause, CauseKind, Finding, Issue, ReferenceText, Severity, Subject};
use crate::link::readable;
use crate::report::section::{Body, IssueCard, Section};
use crate::say;
use crate::words::{Sentence, counted, quote, status_in_words};

const POSITIONS: [&str; 6] = ["head", "header", "navigation", "content", "aside", "footer"];

pub fn fix_first(audit: &Audit) -> io::Result<Vec<Section>> {
    let first = audit.causes_to_fix_first()?;
    let cards = first.iter().map(|cause| card(cause, audit)).collect();
    let shown: u64 = first.iter().map(|cause| cause.issues).sum();
    let is_all = shown == audit.issue_findings().len() as u64;
    let accepted = audit.accepted_count();
    let accepted = (accepted > 0).then(|| say!("Accepted as known: {}.", counted(accepted, "issue")));
    let rest = (!is_all).then(|| in_all(&first, audit)).into_iter().chain(accepted);
    Ok(vec![Section::new("Fix first", Body::Issues(cards)), Section::paragraphs("", rest)])
}

fn in_all(first: &[Cause<'_>], audit: &Audit) -> Sentence {
    let present = Severity::ALL.into_iter().filter(|severity| audit.issues_of(*severity) > 0);
    let by_severity = present.map(|severity| match severity {
        Severity::Error => errors(audit),
        _ => counted(audit.issues_of(severity), severity.as_str()),
    });
    let mut words = say!("In all: {}.", Sentence::join(by_severity, "; "));
    // Many issues of one kind must not hide an error of another.
    let is_unseen =
        |finding: Finding| finding.severity() == Severity::Error && first.iter().all(|cause| cause.finding != finding);
    let unseen = audit.issues_by_finding().into_iter().filter(|(finding, _)| is_unseen(*finding));
    let unseen: Vec<Sentence> =
        unseen.map(|(finding, issues)| say!("{} ({})", finding.definition().title, issues)).collect();
    if !unseen.is_empty() {
        words += &say!(" Further errors: {}.", Sentence::join(unseen, ", "));
    }
    words
}

/// "14 errors, on 77 links".
pub fn errors(audit: &Audit) -> String {
    let errors = counted(audit.issues_of(Severity::Error), "error");
    match audit.error_references() {
        0 => errors,
        links => format!("{errors}, on {}", counted(links, "link")),
    }
}

pub fn card(cause: &Cause<'_>, audit: &Audit) -> IssueCard {
    let mut card = if cause.issues == 1 { entry(&cause.examples[0], audit) } else { card_of_several(cause, audit) };
    if let Some(clicks @ 1..) = cause.clicks {
        card.detail += say!(" It is on pages with {}.", counted(clicks, "click"));
    }
    card
}

fn card_of_several(cause: &Cause<'_>, audit: &Audit) -> IssueCard {
    let first = &cause.examples[0];
    let definition = cause.finding.definition();
    let example = short_url(&first.url, &audit.site);
    let detail = match definition.subject {
        Subject::Pages => say!("{} pages {}, such as {}.", cause.issues, definition.what, example),
        _ => say!("{}, such as {}. {}", extent(cause, audit), example, change(cause)),
    };
    IssueCard {
        severity: definition.severity,
        title: cause_title(cause),
        subject: short_url(&cause.subject, &audit.site),
        detail,
    }
}

fn cause_title(cause: &Cause<'_>) -> String {
    let title = cause.finding.definition().title;
    match cause.kind {
        CauseKind::Page => format!("{title}, on one page"),
        CauseKind::Section => format!("{title}, in one section"),
        _ => title.to_owned(),
    }
}

/// "190 links on 40 pages, to 86 URLs".
pub fn extent(cause: &Cause<'_>, audit: &Audit) -> Sentence {
    let pages = audit.totals.names_pages.then(|| say!(" on {}", counted(cause.pages, "page")));
    say!("{}{}, to {}", counted(cause.references, "link"), pages, counted(cause.issues, "URL"))
}

pub fn change(cause: &Cause<'_>) -> &'static str {
    match (cause.kind, cause.finding) {
        (CauseKind::Rewrite, _) => "One replacement mends them all.",
        (CauseKind::Written, _) => "The same relative link is on each page, so correct it in their template.",
        (_, Finding::OldHost) => "Point each at the new site.",
        (_, finding) => finding.definition().advice,
    }
}

pub fn title(finding: Finding, status: Option<u16>) -> String {
    let title = finding.definition().title;
    match status {
        Some(status)
            if matches!(finding, Finding::Broken | Finding::BrokenAsset | Finding::Redirected | Finding::Blocked) =>
        {
            format!("{title} ({})", if status == 0 { status_in_words(status) } else { status.to_string() })
        }
        _ => title.to_owned(),
    }
}

fn entry(issue: &Issue, audit: &Audit) -> IssueCard {
    let definition = issue.finding.definition();
    let detail = match (definition.subject, audit.finding(issue.finding)) {
        (Subject::Site, Some(finding)) => say!("{} {}", finding.message, definition.advice),
        (Subject::Backlinks, _) => {
            let source = short_url(issue.first_page.as_deref().unwrap_or_default(), &audit.site);
            say!(
                "{}, such as on {}. Redirect it to the page that replaced it.",
                counted(issue.references, "live backlink"),
                source
            )
        }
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
    let references = counted(issue.references, "link");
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
    let with_issues = audit.issues_by_finding().into_iter().filter_map(|(finding, _)| audit.finding(finding));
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
