//! The one or two sentences that say how a site stands.

use std::io;

use super::names::{kind_of, plural_of, with_article};
use super::news::News;
use super::{changes, redirects};
use crate::audit::{Audit, Backlinks, Finding, IssueChanges, PartialCrawl, Severity};
use crate::read::Kind;
use crate::report::model::{Answer, Compared, Report};
use crate::say;
use crate::words::{Sentence, counted, grouped, quote};

pub fn headline(report: &Report, answer: &Answer) -> io::Result<Sentence> {
    News::of_report(report, answer).map_or_else(|| of_one_file(&report.audit), |news| of_news(&news))
}

pub fn headline_of_comparison(compared: &Compared) -> io::Result<Sentence> {
    of_news(&News::of_comparison(compared))
}

/// Returns the site's host as plain text. It is not quoted, because it is the subject of the sentence.
pub fn site_name(audit: &Audit) -> Sentence {
    Sentence::plain(audit.site.host().replace('`', "%60"))
}

/// Returns the finding of each problem, with the most serious first.
pub fn problem_findings(audit: &Audit) -> io::Result<Vec<Finding>> {
    Ok(audit.cause_findings()?.take_while(|finding| finding.severity() <= Severity::Warning).collect())
}

fn of_one_file(audit: &Audit) -> io::Result<Sentence> {
    let (site, problems) = (site_name(audit), problem_findings(audit)?);
    if let Some(likely) = audit.likely_host.as_ref().filter(|_| problems.contains(&Finding::WrongHost)) {
        let likely = likely.replace('`', "%60");
        return Ok(say!("These links seem to be for {}, but they were counted for {}.", likely, site));
    }
    if let Some(check) = &audit.check {
        return Ok(say!("{}: {}", site, redirects::headline(check.counts())));
    }
    if let Some(backlinks) = &audit.backlinks {
        return Ok(of_backlinks(site, backlinks));
    }
    if problems.is_empty() {
        return Ok(say!("{}: {}", site, all_clear(audit)));
    }
    let not_checked = (!was_checked(audit)).then(|| say!(" {}", not_checked(audit)));
    let to_fix = counted(problems.len() as u64, "problem");
    Ok(say!("{} has {} to fix{}.{}", site, to_fix, commonest_kind(&problems, audit), not_checked))
}

fn of_news(news: &News<'_>) -> io::Result<Sentence> {
    let (audit, changes, clauses) = (news.audit, news.changes, news.clauses());
    if changes.are_unrelated {
        return Ok(say!("These two files seem to be of unrelated sites. Check that they are the right ones."));
    }
    if let (Some(now), Some(changed), None) = (&audit.backlinks, &changes.backlinks, &audit.likely_host) {
        let live = counted(now.links - now.lost, "live backlink");
        return Ok(say!("{} has {}. {}", site_name(audit), live, changes::backlinks_headline(changed, &news.since)));
    }
    if audit.likely_host.is_some() || audit.backlinks.is_some() || audit.check.is_some() {
        let changed = (!clauses.is_empty()).then(|| say!(" {} since {}.", joined_with_and(clauses), news.since));
        let fixed = redirects::fixed_urls(news)?.len() as u64;
        let fixed = (fixed > 0)
            .then(|| say!(" {} {} fixed.", counted(fixed, "old URL"), if fixed == 1 { "was" } else { "were" }));
        return Ok(say!("{}{}{}", of_one_file(audit)?, changed, fixed));
    }
    let (site, alert) = (site_name(audit), first_alert(changes));
    if let Some(PartialCrawl { pages, before }) = changes.partial {
        let size = say!("it has {}, and the last one had {}", counted(pages, "page"), grouped(before));
        let also = alert.map(|alert| say!(" Also, {}.", alert));
        return Ok(say!("This crawl of {} looks unfinished: {}.{}", site, size, also));
    }
    if let Some(alert) = alert {
        let new = changes.problems.counts.new;
        let there_is = if new == 1 { "there is" } else { "there are" };
        let chief = if new > 0 {
            Some(say!("{} {}", there_is, counted(new, "new problem")))
        } else {
            clauses.into_iter().next()
        };
        return Ok(say!("{}: {}.", site, joined_with_and([alert].into_iter().chain(chief).collect())));
    }
    let what = match (clauses.is_empty(), changes.ended_alerts.first().and_then(|ended| ended.host.as_deref())) {
        (false, _) => say!("{} since {}", joined_with_and(clauses), news.since),
        (true, Some(host)) => say!("the links to {} have been removed since {}", quote(host), news.since),
        (true, None) if news.have_links_changed || changes.problems.counts.unchecked > 0 => {
            say!("no problem is new or fixed since {}", news.since)
        }
        (true, None) => say!("nothing has changed since {}", news.since),
    };
    Ok(say!("{}: {}. {}", site, what, what_is_left(news)))
}

/// Returns a clause such as "a new outside link has appeared on 13 pages (1 of 2 alerts)".
fn first_alert(changes: &IssueChanges) -> Option<Sentence> {
    let among = (changes.alerts.len() > 1).then(|| say!(" (1 of {})", counted(changes.alerts.len() as u64, "alert")));
    Some(say!("{}{}", changes.alerts.first()?.headline, among))
}

fn what_is_left(news: &News<'_>) -> Sentence {
    let (audit, counts) = (news.audit, news.changes.problems.counts);
    let has_others = counts.new + counts.worse + counts.better > 0;
    if let Some(host) = news.changes.open_alerts.first().and_then(|open| open.host.as_deref()) {
        say!("The unexpected links to {} are still there.", quote(host))
    } else if counts.open > 0 {
        let open = counted(counts.open, if has_others { "other problem" } else { "problem" });
        say!("{} {} still open.", open, if counts.open == 1 { "is" } else { "are" })
    } else if counts.unchecked > 0 {
        say!("{} could not be checked this time.", counted(counts.unchecked, "problem"))
    } else if !was_checked(audit) {
        not_checked(audit)
    } else if has_others {
        say!("There are no other problems{}.", (audit.accepted_count() > 0).then_some(", apart from ignored ones"))
    } else {
        say!("No problems are open.")
    }
}

/// Joins clauses as "a, b, and c".
fn joined_with_and(mut clauses: Vec<Sentence>) -> Sentence {
    let last = clauses.pop();
    let others = (!clauses.is_empty()).then(|| say!("{}, and ", Sentence::join(clauses, ", ")));
    say!("{}{}", others, last)
}

fn of_backlinks(site: Sentence, backlinks: &Backlinks) -> Sentence {
    let (links, sites) = (counted(backlinks.links, "backlink"), counted(backlinks.hosts.len() as u64, "site"));
    let lost = match backlinks.lost {
        0 => Sentence::default(),
        1 if backlinks.links == 1 => say!(" It has been lost."),
        1 => say!(" 1 of them has been lost."),
        lost => say!(" {} of them have been lost.", grouped(lost)),
    };
    say!("{} has {} from {}.{}", site, links, sites, lost)
}

/// Names the commonest kind among the most serious problems, as in ", and 2 are broken links".
fn commonest_kind(problems: &[Finding], audit: &Audit) -> Sentence {
    let count_of = |finding: Finding| problems.iter().filter(|other| **other == finding).count() as u64;
    let mut kinds: Vec<Finding> = Vec::new();
    for finding in problems.iter().filter(|finding| finding.severity() == problems[0].severity()) {
        if !kinds.contains(finding) {
            kinds.push(*finding);
        }
    }
    let Some(chief) = kinds.into_iter().rev().max_by_key(|finding| count_of(*finding)) else {
        return Sentence::default();
    };
    let (count, total) = (count_of(chief), problems.len() as u64);
    let kind = plural_of(chief);
    let has_one_url = audit.issue_findings().filter(|finding| *finding == chief).count() == 1;
    let only = if has_one_url { with_article(&kind_of(chief, 1)) } else { kind.clone() };
    match (count, total) {
        (1, 1) => say!(": {}", only),
        (1, _) => say!(", starting with {}", only),
        (2, 2) => say!(", both about {}", kind),
        _ if count == total => say!(", all about {}", kind),
        _ => say!(", and {} are {}", grouped(count), kind),
    }
}

/// Returns whether the input could have shown a broken link.
fn was_checked(audit: &Audit) -> bool {
    audit.shape.kind == Kind::Folder
        || audit.totals.has_statuses && unchecked_links(audit) < audit.totals.counts.total()
}

fn unchecked_links(audit: &Audit) -> u64 {
    audit.totals.without_status().unwrap_or_default() + audit.totals.disallowed
}

fn not_checked(audit: &Audit) -> Sentence {
    let input = if audit.shape.kind == Kind::List { "A list" } else { "The file" };
    say!("{} does not say whether the links work, so they were not checked.", input)
}

fn all_clear(audit: &Audit) -> Sentence {
    if audit.totals.unread_statuses > 0 {
        let links = counted(audit.totals.unread_statuses, "link");
        return say!("no problems found, but I did not understand the status of {}, which may be broken.", links);
    }
    let counts = audit.totals.counts;
    if !was_checked(audit) {
        let more = (audit.accepted_count() > 0).then_some(", apart from ignored ones");
        return say!("no problems in how the links are written{}. {}", more, not_checked(audit));
    }
    let are_most_unchecked = 2 * unchecked_links(audit) > counts.total();
    if are_most_unchecked {
        let checked = grouped(counts.total() - unchecked_links(audit));
        let all = counted(counts.total(), "link");
        return say!("no problems found, but the crawler checked only {} of {}.", checked, all);
    }
    let is_folder = audit.shape.kind == Kind::Folder;
    let unchecked = if is_folder { counts.external } else { unchecked_links(audit) };
    let (checked_noun, unchecked_noun) =
        if is_folder { ("internal link", "external link") } else { ("link", "more link") };
    let checked = counted(counts.total().saturating_sub(unchecked), checked_noun);
    let were = if unchecked == 1 { "was" } else { "were" };
    let unchecked = (unchecked > 0).then(|| say!(" {} {} not checked.", counted(unchecked, unchecked_noun), were));
    match audit.accepted_count() {
        0 => say!("no broken links or other problems in {}.{}", checked, unchecked),
        _ => say!("no problems in {}, apart from ignored ones.{}", checked, unchecked),
    }
}
