//! A problem as a ticket, which a developer can do without the rest of the report.
//!
//! The Markdown file, JUnit and the report's copy button all show these same words.

use std::io;

use super::issues::{advice_for_url, detail, position, status};
use super::names::{ProblemName, plural_of};
use super::redirects;
use crate::audit::{Audit, Cause, CauseKind, Finding, Issue, PageWithLinks, ReferenceText, Severity, Subject};
use crate::link::readable;
use crate::read::Kind;
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, quote, quote_up_to};

const LISTED_URLS: usize = 200;
const LISTED_PAGES: usize = 200;
const LINKS_ON_A_PAGE: usize = 3;
const URL_CHARS: usize = 2000;

pub struct Ticket {
    pub finding: Finding,
    pub title: Sentence,
    pub sections: Vec<Section>,
}

/// Returns a ticket for each cause of this severity or a higher one.
pub fn tickets(audit: &Audit, down_to: Severity) -> io::Result<impl Iterator<Item = io::Result<Ticket>>> {
    let is_wanted =
        move |cause: &io::Result<Cause<'_>>| cause.as_ref().map_or(true, |cause| cause.finding.severity() <= down_to);
    Ok(audit.causes()?.take_while(is_wanted).map(|cause| ticket(&cause?, audit)))
}

pub fn ticket(cause: &Cause<'_>, audit: &Audit) -> io::Result<Ticket> {
    let is_about_pages = cause.finding.definition().subject == Subject::Pages;
    let mut sections = vec![
        Section::paragraphs("What to change", [detail(cause, audit.into(), &whole_url)]),
        Section::bullets(if is_about_pages { "Pages" } else { "URLs" }, urls(cause, audit)?),
        Section::bullets("Where", pages(cause, audit)?),
        Section::paragraphs("Done when", [done_when(cause, audit)]),
    ];
    sections.retain(|section| !section.is_empty());
    let title = say!("{}{}", ProblemName::new(cause).title(whole_url), status(cause));
    Ok(Ticket { finding: cause.finding, title, sections })
}

fn whole_url(url: &str) -> Sentence {
    quote_up_to(&readable(url), URL_CHARS)
}

/// Lists the problem's URLs. A single URL is not listed, because the ticket's first lines name it.
fn urls(cause: &Cause<'_>, audit: &Audit) -> io::Result<Vec<Sentence>> {
    if cause.issues == 1 {
        return Ok(Vec::new());
    }
    let listed = &cause.members[..cause.members.len().min(LISTED_URLS)];
    let lines = audit.issues_numbered(listed)?.map(|issue| Ok(url_line(&issue?, audit)));
    lines.chain(where_to_find_more(cause.issues - listed.len() as u64, "more URL", "Issues").map(Ok)).collect()
}

fn url_line(issue: &Issue, audit: &Audit) -> Sentence {
    let mut line = whole_url(&issue.url);
    if issue.is_about_an_old_url() {
        return say!(
            "{} {}. {}",
            line,
            redirects::what_happens(issue, &whole_url),
            redirects::advice(issue, &whole_url)
        );
    }
    if issue.finding.definition().subject == Subject::Pages {
        return line;
    }
    line += issue.status.filter(|status| *status > 0).map(|status| say!(" ({})", status));
    line += match &issue.first_page {
        Some(page) if issue.pages == 1 => say!(", on {}", whole_url(page)),
        Some(_) => say!(", on {}", counted(issue.pages, "page")),
        None => say!(", on line {}", issue.first_line),
    };
    line += position(issue);
    if issue.pages == 1 || !audit.totals.names_pages {
        line += anchor(&issue.first_anchor);
    }
    line += if issue.sitewide { ". It is sitewide, so look in a template." } else { "." };
    say!("{}{}", line, advice_for_url(issue, &whole_url).map(|edit| say!(" {}", edit)))
}

fn pages(cause: &Cause<'_>, audit: &Audit) -> io::Result<Vec<Sentence>> {
    if matches!(cause.finding.definition().subject, Subject::Pages | Subject::Site) || audit.check.is_some() {
        return Ok(Vec::new());
    }
    if !audit.totals.names_pages && cause.finding != Finding::BrokenBacklink {
        let pages = audit.pages_holding(cause, 1, LISTED_PAGES)?;
        let links = pages.iter().flat_map(|page| &page.links);
        let lines = links.map(|link| say!("Line {}: {}{}", link.line, whole_url(&link.url), anchor(&link.anchor)));
        let more = where_to_find_more(cause.references.saturating_sub(LISTED_PAGES as u64), "more link", "Fixes");
        return Ok(lines.chain(more).collect());
    }
    let most_links = if cause.kind == CauseKind::Page { LISTED_URLS } else { LINKS_ON_A_PAGE };
    let pages = audit.pages_holding(cause, LISTED_PAGES, most_links)?;
    let lines = pages.iter().map(|page| page_line(page, cause, audit));
    Ok(lines.chain(where_to_find_more(cause.pages - pages.len() as u64, "more page", "Fixes")).collect())
}

fn page_line(page: &PageWithLinks, cause: &Cause<'_>, audit: &Audit) -> Sentence {
    let file = audit.pages.file_of(&page.address);
    let link_words = |link: &ReferenceText<'_>| {
        // A developer searches the page for the link as it is written there.
        let is_plain = cause.issues == 1 && link.url == link.target;
        let line = file.and(link.line).map(|line| say!("line {}", line));
        let text = (!link.anchor.is_empty()).then(|| say!("with the text {}", quote(&link.anchor)));
        Sentence::join([line, (!is_plain).then(|| whole_url(&link.url)), text].into_iter().flatten(), ", ")
    };
    let mut links: Vec<Sentence> = page.links.iter().map(link_words).filter(|words| !words.is_empty()).collect();
    links.dedup();
    let more = page.all_links - page.links.len() as u64;
    links.extend((more > 0).then(|| Sentence::plain(counted(more, "more link"))));
    let file = file.map(|file| say!(" (file {})", whole_url(file)));
    let links = (!links.is_empty()).then(|| say!(", {}", Sentence::join(links, "; ")));
    say!("{}{}{}", whole_url(&page.address), file, links)
}

fn anchor(text: &str) -> Option<Sentence> {
    (!text.is_empty()).then(|| say!(", with the text {}", quote(text)))
}

/// Says how to get what a ticket has no room for, since its reader may have no other file.
fn where_to_find_more(count: u64, noun: &str, sheet: &str) -> Option<Sentence> {
    let count = (count > 0).then(|| counted(count, noun))?;
    Some(say!("And {}. To list them all, ask for the Excel file (format `xlsx`), and open its sheet {}.", count, sheet))
}

fn done_when(cause: &Cause<'_>, audit: &Audit) -> Sentence {
    let input = match audit.shape.kind {
        Kind::Folder => "a new build",
        Kind::Rows if audit.check.is_some() => "a new crawl of the old URLs",
        Kind::Rows => "a new export",
        Kind::List | Kind::Page | Kind::Sitemap | Kind::SearchFigures => "the changed file",
    };
    let which = if cause.issues == 1 { whole_url(&cause.examples[0].url) } else { say!("any of these URLs") };
    say!("The report on {} no longer lists {} among its {}.", input, which, plural_of(cause.finding))
}
