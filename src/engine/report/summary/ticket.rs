//! A cause as a ticket, which a developer can do without the rest of the report.

use std::io;

use super::issues::{card, change, extent};
use crate::audit::{Audit, Cause, CauseKind, Finding, Issue, Severity, Subject};
use crate::link::readable;
use crate::read::Kind;
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, quote, quote_up_to};

const LISTED_ISSUES: usize = 50;
const LISTED_PAGES: usize = 5;
const URL_CHARS: usize = 2000;

pub struct Ticket {
    pub finding: Finding,
    pub title: Sentence,
    pub sections: Vec<Section>,
}

/// One for each cause, down to this severity.
pub fn tickets(audit: &Audit, down_to: Severity) -> io::Result<impl Iterator<Item = io::Result<Ticket>>> {
    let is_wanted =
        move |cause: &io::Result<Cause<'_>>| cause.as_ref().map_or(true, |cause| cause.finding.severity() <= down_to);
    Ok(audit.causes()?.take_while(is_wanted).map(|cause| ticket(&cause?, audit)))
}

fn ticket(cause: &Cause<'_>, audit: &Audit) -> io::Result<Ticket> {
    let title = say!("{}: {}", card(cause, audit).title, whole(&cause.subject));
    let sections = vec![
        Section::paragraphs("What to change", [what_to_change(cause, audit)]),
        Section::bullets("Where", places(cause, audit)?),
        Section::paragraphs("Done when", [done_when(cause, audit)]),
    ];
    Ok(Ticket { finding: cause.finding, title, sections })
}

fn whole(url: &str) -> Sentence {
    quote_up_to(&readable(url), URL_CHARS)
}

fn what_to_change(cause: &Cause<'_>, audit: &Audit) -> Sentence {
    let (definition, site) = (cause.finding.definition(), quote(audit.site.host()));
    let found = match (definition.subject, audit.finding(cause.finding)) {
        (Subject::Site, Some(finding)) => finding.message.clone(),
        (Subject::Pages, _) => say!("{} has {} {}.", site, counted(cause.issues, "page"), definition.what),
        _ => say!("{} has links {}: {}.", site, definition.what, extent(cause, audit)),
    };
    let rewrite = (cause.kind == CauseKind::Rewrite).then(|| say!(" It is {}.", whole(&cause.subject)));
    say!("{} {}{}", found, change(cause), rewrite)
}

fn places(cause: &Cause<'_>, audit: &Audit) -> io::Result<Vec<Sentence>> {
    let mut places: Vec<Sentence> = cause.examples.iter().map(|issue| place(issue, audit)).collect();
    let further = &cause.members[places.len()..cause.members.len().min(LISTED_ISSUES)];
    if !further.is_empty() {
        for issue in audit.issues_numbered(further)? {
            places.push(place(&issue?, audit));
        }
    }
    if cause.members.len() > LISTED_ISSUES {
        places.push(say!(
            "And {} more like these. The workbook's fix list has them all.",
            cause.members.len() - LISTED_ISSUES
        ));
    }
    Ok(places)
}

fn place(issue: &Issue, audit: &Audit) -> Sentence {
    let mut words = whole(&issue.url);
    if matches!(issue.finding.definition().subject, Subject::Pages | Subject::Site) {
        return words;
    }
    words += issue.status.map(|status| say!(" (status {})", status));
    if issue.first_written != issue.url {
        words += say!(", written {}", quote_up_to(&issue.first_written, URL_CHARS));
    }
    if !issue.first_anchor.is_empty() {
        words += say!(", with the text {}", quote(&issue.first_anchor));
    }
    words += issue.position.as_deref().map(|position| say!(", in {}", quote(position)));
    words += match issue.first_page {
        Some(ref page) if issue.finding == Finding::BrokenBacklink => say!(", on {} among others.", whole(page)),
        Some(_) if audit.totals.names_pages => pages(issue, audit),
        _ => say!(", on line {}.", issue.first_line),
    };
    say!("{}{}", words, remedy(issue))
}

fn pages(issue: &Issue, audit: &Audit) -> Sentence {
    let listed = Sentence::join(audit.pages_with(issue).take(LISTED_PAGES).map(whole), ", ");
    let more = issue.pages.saturating_sub(LISTED_PAGES as u64);
    let more = (more > 0).then(|| say!(" and {}", counted(more, "more page")));
    say!(", on {}{}.{}", listed, more, issue.sitewide.then_some(" It is sitewide, so look in a template."))
}

fn remedy(issue: &Issue) -> Sentence {
    match (&issue.ends_at, &issue.suggested) {
        (Some(end), _) => say!(" It ends at {}, which is broken.", whole(end)),
        (_, Some(url)) if issue.suggested_seen => say!(" Change it to {}.", whole(url)),
        (_, Some(url)) => say!(" Change it to {}, after checking that this exists.", whole(url)),
        _ if issue.is_loop => say!(" Its redirects lead in a loop."),
        _ => Sentence::default(),
    }
}

fn done_when(cause: &Cause<'_>, audit: &Audit) -> Sentence {
    let input = match audit.shape.kind {
        Kind::Folder => "a new build",
        Kind::Rows => "a new export",
        Kind::List | Kind::Page | Kind::Sitemap | Kind::SearchFigures => "the changed file",
    };
    let subject = match cause.kind {
        CauseKind::Host | CauseKind::Url => say!("for {}", whole(&cause.subject)),
        CauseKind::Page => say!("on {}", whole(&cause.subject)),
        CauseKind::Section => say!("in {}", whole(&cause.subject)),
        CauseKind::Written => say!("for the link {}", whole(&cause.subject)),
        CauseKind::Rewrite | CauseKind::Finding => say!("for these URLs"),
    };
    say!("linktally, given {}, lists no `{}` issue {}.", input, cause.finding.code(), subject)
}
