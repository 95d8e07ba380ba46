//! Words each problem and suggestion: its name, where it is, and how to fix it.

use std::collections::BTreeSet;
use std::io;

use super::headline::problem_findings;
use super::names::{ProblemName, Typo, capitalised, heading_of, kind_of, plural_of};
use super::news::{self, News};
use super::redirects;
use crate::audit::{Audit, Cause, CauseKind, Finding, Issue, ReferenceText, Severity, Subject};
use crate::link::{Site, readable};
use crate::report::model::Report;
use crate::report::section::{Body, ProblemCard, Section};
use crate::say;
use crate::words::{Sentence, counted, quote};

/// These are crawlers' usual words for a part of a page. Any other word is the sender's text, and is quoted.
const POSITIONS: [&str; 5] = ["head", "header", "navigation", "aside", "footer"];
/// Most links are in the content, so that position is not worth naming.
const USUAL_POSITION: &str = "content";
const NOUNS_IN_ADVICE: [&str; 5] = ["link", "page", "file", "URL", "redirect"];

/// A function that writes an address. A reply shortens addresses, and a ticket gives them whole.
pub type ShowUrl<'a> = &'a dyn Fn(&str) -> Sentence;

/// The words for a problem depend on these facts about its file. History has no audit, so it fills them in from an
/// entry.
#[derive(Clone, Copy)]
pub struct FileContext<'a> {
    pub site: &'a Site,
    pub names_pages: bool,
    /// The file has rows, such as images, that the totals leave out.
    pub leaves_rows_out: bool,
    /// If the file seems to be about another site, this says why.
    pub wrong_host: Option<&'a Sentence>,
}

impl<'a> From<&'a Audit> for FileContext<'a> {
    fn from(audit: &'a Audit) -> Self {
        let wrong_host = audit.finding(Finding::WrongHost).map(|finding| &finding.message);
        let leaves_rows_out = !audit.totals.left_out.is_empty();
        Self { site: &audit.site, names_pages: audit.totals.names_pages, leaves_rows_out, wrong_host }
    }
}

/// Returns the problems that a reply numbers, in the order of their numbers.
pub fn numbered_causes(report: &Report) -> io::Result<Vec<Cause<'_>>> {
    match report.since.as_ref().map(|since| news::numbered(&since.progress)) {
        Some([new, worse, older]) if new.len() + worse.len() > 0 => {
            let problems = new.into_iter().chain(worse).chain(older);
            Ok(problems.map(|problem| Cause { members: &problem.later_issues, ..problem.cause.clone() }).collect())
        }
        _ => report.audit.causes_to_fix_first(),
    }
}

/// Lists the problems to fix first. If some are new or worse, those have their own sections, and this continues the
/// list.
pub fn fix_first(audit: &Audit, news: Option<&News<'_>>) -> io::Result<Vec<Section>> {
    if let Some(older) = news.and_then(News::then_fix) {
        return Ok(vec![older, Section::paragraphs("", ignored(audit))]);
    }
    let first = audit.causes_to_fix_first()?;
    let cards = first.iter().map(|cause| card(cause, audit)).collect();
    let rest = further_problems(&first, audit)?.into_iter().chain(ignored(audit));
    Ok(vec![Section::new("Fix first", Body::Problems(cards)), Section::paragraphs("", rest)])
}

fn ignored(audit: &Audit) -> Option<Sentence> {
    (audit.accepted_count() > 0).then(|| say!("Ignored as known: {}.", counted(audit.accepted_count(), "URL")))
}

/// Says how many problems are not shown. It names their kinds of error, so that a common kind cannot hide a rare one.
fn further_problems(shown: &[Cause<'_>], audit: &Audit) -> io::Result<Option<Sentence>> {
    let mut findings = problem_findings(audit)?;
    let further = (findings.len() - shown.len()) as u64;
    findings.retain(|finding| finding.severity() == Severity::Error);
    findings.retain(|finding| shown.iter().all(|cause| cause.finding != *finding));
    let kinds = Sentence::join(BTreeSet::from_iter(findings).into_iter().map(plural_of), ", ");
    let including = (!kinds.is_empty()).then(|| say!(", including {}", kinds));
    Ok((further > 0).then(|| say!("And {}{}.", counted(further, "more problem"), including)))
}

/// Lists how many problems there are of each kind, unless "Fix first" shows them all.
pub fn by_kind(audit: &Audit) -> io::Result<Option<Section>> {
    let mut findings = problem_findings(audit)?;
    if findings.len() == audit.causes_to_fix_first()?.len() {
        return Ok(None);
    }
    findings.sort_unstable();
    let line = |alike: &[Finding]| say!("{}: {}", heading_of(alike[0]), counted(alike.len() as u64, "problem"));
    Ok(Some(Section::bullets("All problems, by kind", findings.chunk_by(|a, b| a == b).map(line)).folded()))
}

pub fn suggestions(audit: &Audit) -> io::Result<Section> {
    let numbers = problem_findings(audit)?.len()..audit.cause_findings()?.len();
    let line = |cause: io::Result<Cause<'_>>| {
        let card = card(&cause?, audit);
        Ok(say!("{}. {}", card.name(), card.detail))
    };
    let lines: Vec<Sentence> = audit.causes_numbered(numbers)?.map(line).collect::<io::Result<_>>()?;
    Ok(Section::bullets("Suggestions", lines).folded())
}

/// Names a problem within a sentence, as in "the broken link to `/a`".
pub fn short_name(cause: &Cause<'_>, site: &Site) -> Sentence {
    let (words, address) = ProblemName::new(cause).parts();
    say!("the {}{}", words, (!address.is_empty()).then(|| say!(" {}", site.short_url(address))))
}

pub fn card<'a>(cause: &Cause<'_>, file: impl Into<FileContext<'a>>) -> ProblemCard {
    let file = file.into();
    let show = |url: &str| file.site.short_url(url);
    let (words, address) = ProblemName::new(cause).parts();
    ProblemCard {
        severity: cause.finding.severity(),
        title: capitalised(&words),
        subject: say!("{}{}", (!address.is_empty()).then(|| show(address)), status(cause)),
        detail: detail(cause, file, &show),
    }
}

/// Returns " (404)" or the like, if the problem is one URL that answers with an error.
pub fn status(cause: &Cause<'_>) -> Option<Sentence> {
    let is_about_status = matches!(cause.finding, Finding::Broken | Finding::BrokenAsset);
    let status = cause.examples[0].status.filter(|_| is_about_status && cause.kind == CauseKind::Url);
    status.map(|status| say!(" ({})", status))
}

/// Says where a problem is, and what to do about it.
pub fn detail(cause: &Cause<'_>, file: FileContext<'_>, show: ShowUrl<'_>) -> Sentence {
    if cause.examples[0].is_about_an_old_url() {
        return redirects::detail(cause, show);
    }
    let place = match cause.examples.as_slice() {
        [only] => place_of_one(only, cause.kind != CauseKind::Url, file, show),
        _ => Some(place_of_several(cause, file, show)),
    };
    let clicks = cause.clicks.filter(|clicks| *clicks > 0).map(|clicks| {
        let pages = if cause.pages == 1 { "That page" } else { "Those pages" };
        say!("{} had {} from search.", pages, counted(clicks, "click"))
    });
    let may_count_files = file.leaves_rows_out && cause.finding.definition().subject == Subject::References;
    let files = (may_count_files && cause.references > 1)
        .then(|| say!("This number includes images and other embedded files, which the link totals leave out."));
    Sentence::join([place, files, clicks, Some(advice(cause, show))].into_iter().flatten(), " ")
}

/// Says where the links to one URL are. Set `names_url` if the name of the problem does not give that URL.
fn place_of_one(issue: &Issue, names_url: bool, file: FileContext<'_>, show: ShowUrl<'_>) -> Option<Sentence> {
    let home = |page: Sentence| if page.unmarked() == "/" { say!("the home page") } else { page };
    let first_page = issue.first_page.as_deref().map(show).map(home);
    let place = match (issue.finding.definition().subject, issue.inlinks, first_page) {
        (Subject::Site, ..) => return file.wrong_host.cloned(),
        (Subject::Pages, ..) => return names_url.then(|| say!("It is {}.", show(&issue.url))),
        (Subject::Backlinks, _, page) if issue.references == 1 => say!("From {}", page),
        (Subject::Backlinks, _, page) => say!("{}, such as from {}", counted(issue.references, "backlink"), page),
        (_, Some(inlinks), _) => say!("The export counts {} to it", counted(u64::from(inlinks), "link")),
        (_, None, Some(_)) if issue.sitewide => {
            say!("On {}{}, so it is one edit to a template", counted(issue.pages, "page"), position(issue))
        }
        (_, None, Some(page)) if issue.pages > 1 => {
            say!("On {}{}, such as {}", counted(issue.pages, "page"), position(issue), page)
        }
        (_, None, Some(page)) => say!("On {}{}", page, position(issue)),
        (_, None, None) if issue.references > 1 => {
            say!("{}, the first on line {}{}", counted(issue.references, "link"), issue.first_line, position(issue))
        }
        (_, None, None) => say!("On line {}{}", issue.first_line, position(issue)),
    };
    let lead_in = match (issue.finding.definition().subject, issue.references) {
        (Subject::Assets | Subject::References | Subject::Rows, _) => "The URL to change is",
        (_, 1) => "The link goes to",
        _ => "The links go to",
    };
    Some(say!("{}.{}", place, names_url.then(|| say!(" {} {}.", lead_in, home(show(&issue.url))))))
}

pub fn position(issue: &Issue) -> Option<Sentence> {
    let position = issue.position.as_deref().filter(|position| *position != USUAL_POSITION)?;
    Some(if POSITIONS.contains(&position) { say!(", in the {}", position) } else { say!(", in {}", quote(position)) })
}

fn place_of_several(cause: &Cause<'_>, file: FileContext<'_>, show: ShowUrl<'_>) -> Sentence {
    let example = show(&cause.examples[0].url);
    if cause.finding.definition().subject == Subject::Pages {
        return say!("For example {}.", example);
    }
    // A link to `#` resolves to its own page, so an example of its URL would only mislead.
    if cause.finding == Finding::PlaceholderLink && file.names_pages {
        let page = cause.examples[0].first_page.as_deref().map(|page| say!(", such as {}", show(page)));
        return say!("On {}{}, written as `#` or `javascript:`.", counted(cause.pages, "page"), page);
    }
    let such_as = (cause.kind != CauseKind::Rewrite).then(|| say!(", such as {}", example));
    let urls = say!("{}{}", counted(cause.issues, "URL"), such_as);
    if cause.kind == CauseKind::Page || !file.names_pages {
        return say!("To {}.", urls);
    }
    let sitewide = cause.examples.iter().filter(|issue| issue.sitewide).count() as u64;
    let template = match sitewide {
        0 => "",
        _ if sitewide == cause.issues => " They are sitewide, so it is one edit to a template.",
        _ => " Some are sitewide, so start with the template.",
    };
    say!("On {}, to {}.{}", counted(cause.pages, "page"), urls, template)
}

fn advice(cause: &Cause<'_>, show: ShowUrl<'_>) -> Sentence {
    let usual = cause.finding.definition().advice;
    match (cause.kind, cause.examples.as_slice()) {
        (CauseKind::Rewrite, _) => say!("One replacement fixes them all: {}.", show(&cause.subject)),
        (CauseKind::Written, _) => {
            say!("Each page writes the link the same way, so look for it in a template. {}", in_singular(usual))
        }
        (_, [only]) => advice_for_url(only, show).unwrap_or_else(|| in_singular(usual)),
        (_, [Issue { advice: Some(advice), .. }, ..]) => advice.clone(),
        (_, several) if several.iter().all(|issue| Typo::in_url(&issue.url).is_some()) => {
            say!("Each URL has its scheme twice, which is a typo. Remove the first.")
        }
        _ => usual.into(),
    }
}

/// Turns advice for several URLs into advice for one: "Replace each link" becomes "Replace the link".
fn in_singular(advice: &str) -> Sentence {
    let one = |advice: String, noun: &&str| advice.replace(&format!("each {noun}"), &format!("the {noun}"));
    Sentence::fill(&NOUNS_IN_ADVICE.iter().fold(advice.to_owned(), one), &[])
}

/// Returns advice for one URL, if more is known about it than the usual advice of its finding says.
pub fn advice_for_url(issue: &Issue, show: ShowUrl<'_>) -> Option<Sentence> {
    if let Some(typo) = Typo::in_url(&issue.url) {
        return Some(say!("The URL has its scheme twice, which is a typo. Link to {} instead.", show(&typo.meant)));
    }
    if issue.advice.is_some() && issue.suggested.is_none() {
        return issue.advice.clone();
    }
    // A backlink stands on someone else's page, so the site's owner cannot change it.
    let or_relink = (issue.finding != Finding::BrokenBacklink).then_some(", or link to another page");
    if let Some(end) = &issue.ends_at {
        return Some(say!("It ends at {}, which is broken. Fix the redirect{}.", show(end), or_relink));
    }
    if issue.is_loop {
        return Some(say!("Its redirects lead in a loop. Fix the redirect{}.", or_relink));
    }
    let verb = if issue.finding.definition().subject == Subject::Assets { "Use" } else { "Link to" };
    let caution = (!issue.suggested_seen).then_some(", after checking that it works");
    Some(say!("{} {} instead{}.", verb, show(issue.suggested.as_deref()?), caution))
}

pub fn fix_line(fix: &ReferenceText<'_>) -> String {
    let place = if fix.source.is_empty() {
        format!("line {}", fix.line.unwrap_or_default()).into()
    } else {
        readable(&fix.source)
    };
    let anchor = if fix.anchor.is_empty() { fix.row_type.to_string() } else { format!("\"{}\"", fix.anchor) };
    let change = if fix.suggested.is_empty() {
        format!("({})", kind_of(fix.finding, 1))
    } else {
        format!("→ {}", readable(&fix.suggested))
    };
    format!("{place}  {anchor}  {} {change}", readable(&fix.url))
}
