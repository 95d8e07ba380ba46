//! What a reply offers to do next: buttons in a chat, and lines to add in a mail.

use std::io;

use linktally_engine::audit::{Audit, Cause, LikelyCheck};
use linktally_engine::history::{Holds, Series};
use linktally_engine::link::{Reason, Scope};
use linktally_engine::read::Format;
use linktally_engine::report::{Answer, Report, summary};
use linktally_engine::words::Sentence;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::is_question;

const OFFERED_FORMATS: [Format; 3] = [Format::Html, Format::Markdown, Format::Xlsx];
const MOST_OFFERED_HOSTS: usize = 4;
const KEY_CHARS: usize = 10;

#[derive(Debug, Clone)]
pub enum Offer {
    Format(Format),
    /// Ignores the problem that the reply shows under this number.
    Ignore {
        number: usize,
        key: String,
    },
    /// Accepts the alert about this host.
    Ours {
        host: String,
        key: String,
    },
    Undo(Undo),
    /// Counts again with this host as the site.
    Site(String),
    /// Says that a table is a redirect check.
    Check(LikelyCheck),
    Scope(Scope),
    /// Gives the latest reply about a site that the overview lists.
    Open(String),
}

/// The rules that one tap added. Later releases must keep reading this form.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Undo {
    pub rules: Vec<String>,
    /// This names the problem that the rules ignore, such as "the broken link to /a".
    pub name: Sentence,
}

/// The remembered site that a reply is about, so that its buttons outlive the request's own files.
#[derive(Debug, Clone)]
pub struct RememberedSite {
    pub site: String,
    /// The site keeps a file of this kind, which can stand in for the request's own once that has expired.
    pub kept: Option<Holds>,
}

impl Offer {
    /// Returns the line of a typed request that has the same effect, if there is one.
    pub fn line(&self) -> Option<String> {
        Some(match self {
            Self::Site(host) => format!("Domain: {host}"),
            Self::Check(LikelyCheck::OldHost(host)) => format!("old: {host}"),
            Self::Check(LikelyCheck::OneHost) => "old urls: yes".to_owned(),
            Self::Scope(scope) => format!("scope: {}", scope.as_str()),
            Self::Format(format) => format!("format: {}", format.as_str()),
            Self::Ignore { .. } | Self::Ours { .. } | Self::Undo(_) | Self::Open(_) => return None,
        })
    }
}

/// Returns a short key for a site or a rule, because a button holds only 64 bytes.
pub fn key_of(text: &str) -> String {
    format!("{:.KEY_CHARS$x}", Sha256::digest(text))
}

pub fn key_of_cause(cause: &Cause<'_>) -> String {
    key_of(&format!("{} {}", cause.finding.code(), cause.subject))
}

pub(super) fn subject_of(report: &Report) -> Option<RememberedSite> {
    let is_remembered = report.for_history.fingerprint.is_some() && !report.for_history.is_left_out;
    let series = Series::for_audit(&report.audit, report.site_from).filter(|_| is_remembered)?;
    let is_kept = series.is_of_crawls() || series.holds == Holds::Backlinks;
    Some(RememberedSite { site: report.audit.site.host().to_owned(), kept: is_kept.then_some(series.holds) })
}

/// Returns the offers for an answer. `largest` is its report with the most links. The answer to a question offers
/// nothing, so that it stays short.
pub(super) fn offers_for(answer: &Answer, largest: Option<&Report>) -> io::Result<Vec<Offer>> {
    if !answer.has_counts() || answer.is_for_others || answer.reports().any(is_question) {
        return Ok(Vec::new());
    }
    let mut has_problems = false;
    for report in answer.current() {
        has_problems |= !summary::problem_findings(&report.audit)?.is_empty();
    }
    let is_offered = |format: &Format| answer.format != Some(*format) && (*format != Format::Markdown || has_problems);
    let mut offers: Vec<Offer> = OFFERED_FORMATS.into_iter().filter(is_offered).map(Offer::Format).collect();
    // The Ignore buttons go by number, so they need a reply with just one remembered report. A sitemap or the like may
    // stand beside that report.
    let mut remembered = answer.reports().filter(|report| subject_of(report).is_some());
    if let (Some(only), None) = (remembered.next(), remembered.next())
        && largest.is_some_and(|largest| std::ptr::eq(largest, only))
    {
        offers.extend(offers_to_ignore(only)?);
    }
    offers.extend(answer.reports().find_map(|report| report.audit.likely_check.clone()).map(Offer::Check));
    if let Some(audit) = largest.map(|report| &report.audit).filter(|audit| audit.check.is_none()) {
        offers.extend(audit.likely_host.clone().map(Offer::Site));
        let wider = audit.site.scope().wider().iter().copied();
        offers.extend(wider.filter(|scope| changes_the_count(*scope, audit)).map(Offer::Scope));
    }
    Ok(offers)
}

fn offers_to_ignore(report: &Report) -> io::Result<Vec<Offer>> {
    let causes = summary::numbered_causes(report)?;
    let problems = (1..).zip(&causes).map(|(number, cause)| Offer::Ignore { number, key: key_of_cause(cause) });
    let alerts = report.since.iter().flat_map(|since| since.progress.alerts.iter().chain(&since.progress.open_alerts));
    let hosts = alerts.filter_map(|alert| Some(Offer::Ours { host: alert.host.clone()?, key: key_of(&alert.rule()?) }));
    Ok(problems.chain(hosts.take(MOST_OFFERED_HOSTS)).collect())
}

/// Returns true if the file has a host that this scope counts as internal and the next narrower scope does not.
fn changes_the_count(scope: Scope, audit: &Audit) -> bool {
    let has_host = |reason: Reason| audit.hosts.iter().any(|other| audit.site.reason(Some(&other.host)) == reason);
    match scope {
        Scope::Www => audit.totals.to_twin > 0 || has_host(Reason::WwwTwin),
        _ => has_host(Reason::Subdomain),
    }
}
