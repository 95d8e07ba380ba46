//! The words for a redirect check: its headline, its problems, each old URL, and the question about a likely check.

use std::io;

use foldhash::HashSet;

use super::issues::ShowUrl;
use super::news::News;
use super::{SHOWN, titled};
use crate::audit::{
    Cause, CauseKind, Finding, Issue, LikelyCheck, OldUrl, OldUrlVerdict, ProblemState, RedirectCounts, Severity,
};
use crate::link::readable;
use crate::report::model::{Answer, Report};
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, grouped, quote};

/// Returns a sentence such as "9 of 12 old URLs do not redirect properly, and 3 do."
pub fn headline(counts: RedirectCounts) -> Sentence {
    let RedirectCounts { checked, unchecked, unmoved, .. } = counts;
    let good = counts.good - unmoved;
    let (all, faulty) = (counted(checked, "old URL"), counts.faulty());
    let verb = |count: u64| if count == 1 { "does" } else { "do" };
    let judged = match (faulty, good) {
        (0, 0) if unmoved > 0 => say!("no redirect was found for {}.", all),
        (0, 0) => return say!("the file does not show whether any of the {} redirects properly.", all),
        (0, 1) if good == checked => say!("the old URL redirects properly."),
        (0, _) if good == checked => say!("all {} redirect properly.", all),
        (0, _) => say!("{} of {} redirect{} properly.", grouped(good), all, (good == 1).then_some("s")),
        _ => {
            let others = (good > 0).then(|| say!(", and {} {}", grouped(good), verb(good)));
            say!("{} of {} {} not redirect properly{}.", grouped(faulty), all, verb(faulty), others)
        }
    };
    let stay = match unmoved {
        0 => None,
        1 => Some(say!(" 1 URL still shows a page at its own address.")),
        _ => Some(say!(" {} still show a page at their own address.", counted(unmoved, "URL"))),
    };
    let unchecked = (unchecked > 0).then(|| say!(" {} could not be checked.", counted(unchecked, "URL")));
    say!("{}{}{}", judged, stay, unchecked)
}

/// Returns the old URLs that had an error or a warning in the earlier check, and are good now.
///
/// It returns none if each is a fixed problem of its own, since the reply already lists those.
pub(super) fn fixed_urls(news: &News<'_>) -> io::Result<Vec<String>> {
    let good = news.audit.old_urls().iter().filter(|old_url| old_url.verdict == OldUrlVerdict::Good);
    let mut good: HashSet<&str> = good.map(|old_url| old_url.url.as_str()).collect();
    let mut fixed = Vec::new();
    if good.is_empty() {
        return Ok(fixed);
    }
    for issue in news.changes.issues()? {
        let issue = issue?;
        let was_faulty = issue.steps.fixed > 0 && issue.finding.severity() <= Severity::Warning;
        fixed.extend(issue.url.filter(|url| was_faulty && good.remove(url.as_str())));
    }
    let problems = &news.changes.problems;
    let are_single_urls = problems.in_state(ProblemState::Fixed).all(|problem| problem.cause.kind == CauseKind::Url);
    let are_already_named = are_single_urls && problems.counts.fixed == fixed.len() as u64;
    Ok(if are_already_named { Vec::new() } else { fixed })
}

pub(super) fn fixed_urls_section(news: &News<'_>) -> io::Result<Section> {
    let fixed = fixed_urls(news)?;
    let lines = fixed.iter().take(SHOWN).map(|url| news.audit.site.short_url(url));
    Ok(Section::bullets(titled("Old URLs that were fixed", fixed.len()), lines))
}

/// Says what happens to a problem's old URLs, and what to do about it.
pub fn detail(cause: &Cause<'_>, show: ShowUrl<'_>) -> Sentence {
    let first = &cause.examples[0];
    let they = if cause.issues == 1 { "It" } else { "These URLs" };
    let clicks = cause.clicks.filter(|clicks| *clicks > 0);
    let clicks = clicks.map(|clicks| say!(" {} had {} from search.", they, counted(clicks, "click")));
    if cause.kind == CauseKind::Url {
        return say!("It {}.{} {}", what_happens(first, show), clicks, advice(first, show));
    }
    let advice = match (cause.kind, cause.finding) {
        _ if cause.issues == 1 => advice(first, show),
        (CauseKind::Rewrite, _) => say!("One rule fixes them all: {}.", quote(&cause.subject)),
        (_, Finding::BrokenRedirect) => say!("Point each redirect at a page that works."),
        (_, finding) => finding.definition().advice.into(),
    };
    say!("For example, {} {}.{} {}", show(&first.url), what_happens(first, show), clicks, advice)
}

pub fn what_happens(issue: &Issue, show: ShowUrl<'_>) -> Sentence {
    match (issue.finding, issue.ends_at.as_deref().map(show), issue.status) {
        _ if issue.is_loop => say!("redirects in a loop"),
        (Finding::BrokenRedirect, Some(end), _) => say!("redirects to {}, which is broken", end),
        (Finding::NotRedirected, Some(end), _) => say!("ends at {}, which is still on the old host", end),
        (Finding::RedirectToHome, ..) => say!("redirects to the home page"),
        (Finding::TemporaryRedirect, Some(end), _) => say!("reaches {} through a temporary redirect", end),
        (Finding::TemporaryRedirect, None, _) => say!("has a temporary redirect"),
        (Finding::RedirectChain, Some(end), _) => say!("takes several redirects to reach {}", end),
        (_, Some(end), _) => say!("ends at {}", end),
        (_, None, Some(0)) => say!("gives no response"),
        (_, None, Some(200..=299)) => say!("still shows its old page"),
        (_, None, Some(status)) => say!("answers {}", status),
        (_, None, None) => say!("does not redirect"),
    }
}

pub fn advice(issue: &Issue, show: ShowUrl<'_>) -> Sentence {
    let other_target = issue.suggested.as_deref().filter(|target| Some(*target) != issue.ends_at.as_deref());
    match (issue.finding, other_target) {
        (Finding::TemporaryRedirect, _) => say!("Make it a 301 or 308."),
        (Finding::RedirectChain, _) => say!("Redirect it there in one step."),
        (_, Some(target)) => say!("Redirect it to {}, as the map says.", show(target)),
        (Finding::BrokenRedirect, None) if issue.is_loop => say!("Point the redirect at a page that works."),
        (Finding::BrokenRedirect, None) => say!("Restore that page, or point the redirect at one that works."),
        _ => say!("Redirect it with a 301 to the page that replaced it."),
    }
}

/// Asks whether a table is a redirect check, and says how to answer.
pub fn question(report: &Report, answer: &Answer) -> Option<Section> {
    let (what, option) = match (report.audit.likely_check.as_ref()?, answer.front_end) {
        (LikelyCheck::OldHost(host), front_end) => {
            (say!("Is {} your old host?", quote(host)), front_end.option("old", host))
        }
        (LikelyCheck::OneHost, front_end) => {
            (say!("Is this a crawl of your old URLs after a move?"), front_end.old_urls_option())
        }
    };
    let how = say!("{} checks that each old URL redirects properly. Here they were only counted as links.", option);
    Some(Section::paragraphs("", [answer.hint(say!("{} {}", what, how))?]))
}

/// Returns "good", "unchecked", or the code of the URL's finding.
pub fn result_of(old_url: &OldUrl) -> &'static str {
    match (old_url.verdict, old_url.finding) {
        (OldUrlVerdict::Faulty, Some(finding)) => finding.code(),
        (OldUrlVerdict::Unchecked, _) => "unchecked",
        _ => "good",
    }
}

/// Returns the statuses on the way, as in "301 → 302 → 200". A question mark stands for one that the file does not
/// give.
pub fn statuses_of(old_url: &OldUrl) -> String {
    let shown = |status: &Option<u16>| status.map_or_else(|| "?".to_owned(), |status| status.to_string());
    let end = if old_url.is_loop { "loop".to_owned() } else { shown(&old_url.end_status) };
    old_url.hops.iter().map(shown).chain([end]).collect::<Vec<String>>().join(" → ")
}

/// Returns an old URL's line in the text format.
pub fn line_of(old_url: &OldUrl) -> String {
    let mut line = format!("{}  {}  {}", result_of(old_url), readable(&old_url.url), statuses_of(old_url));
    if !old_url.hops.is_empty() {
        line += &format!("  {}", readable(&old_url.ends_at));
    }
    if let Some(expected) = old_url.expected.as_ref().filter(|expected| **expected != old_url.ends_at) {
        line += &format!("  (should be {})", readable(expected));
    }
    line
}
