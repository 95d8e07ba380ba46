//! Decides whether `--fail-on` fails a pipeline, and says why.

use std::io;
use std::str::FromStr;

use linktally_engine::audit::{Cause, Finding, LikelyCheck, Severity};
use linktally_engine::read::Kind;
use linktally_engine::report::{Answer, Report, summary};
use linktally_engine::words::{counted, printable};

use super::terminal;

/// At most this many problems are printed, so that they do not bury the rest of a log. The output has all of them.
const MOST_PRINTED: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailOn {
    /// Any issue of this severity, or of a higher one.
    Severity(Severity),
    Finding(Finding),
    /// In a comparison: a new reference to an error or a warning, or an alert.
    New,
}

impl FromStr for FailOn {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let word = word.trim().to_lowercase();
        if word == "new" {
            return Ok(Self::New);
        }
        let severity = Severity::ALL.into_iter().find(|severity| severity.as_str() == word);
        severity.map(Self::Severity).or(word.parse().ok().map(Self::Finding)).ok_or_else(|| {
            let codes: Vec<&str> = Finding::ALL.iter().map(|finding| finding.code()).collect();
            format!("use error, warning, notice, new or a finding: {}", codes.join(", "))
        })
    }
}

impl FailOn {
    /// Returns whether this condition matches a finding. A code also matches the findings that people mean by the same
    /// word: a link to a missing page is `broken`.
    fn matches(self, finding: Finding, kind: Kind) -> bool {
        match self {
            Self::Severity(severity) => finding.severity() <= severity,
            Self::Finding(Finding::Redirected) if finding == Finding::BrokenRedirect => true,
            Self::Finding(Finding::Broken) if finding == Finding::MissingPage => true,
            Self::Finding(Finding::Broken | Finding::MissingPage) if finding == Finding::MissingScheme => {
                kind == Kind::Folder
            }
            Self::Finding(wanted) => finding == wanted,
            Self::New => false,
        }
    }

    fn depends_on_statuses(self) -> bool {
        match self {
            Self::Severity(_) | Self::New => true,
            Self::Finding(finding) => matches!(
                finding,
                Finding::Broken
                    | Finding::BrokenAsset
                    | Finding::BrokenRedirect
                    | Finding::NoResponse
                    | Finding::Redirected
            ),
        }
    }

    /// If no input of this answer could ever match the condition, returns the reason.
    fn why_idle(self, answer: &Answer) -> Option<String> {
        let could_match = |report: &Report| {
            let matching = Finding::ALL.iter().filter(|finding| self.matches(**finding, report.audit.shape.kind));
            matching.copied().any(|finding| report.audit.could_raise(finding))
        };
        match self {
            Self::Severity(_) => None,
            Self::New if answer.comparison.is_some() => None,
            Self::New => Some("`new` needs two files: use `linktally compare`".to_owned()),
            Self::Finding(_) if answer.current().any(could_match) => None,
            Self::Finding(Finding::OldHost) => Some("`old_host` needs the old hosts: name them with --old".to_owned()),
            Self::Finding(Finding::Broken) => {
                Some("`broken` needs an export with status codes, or the folder of a built site".to_owned())
            }
            Self::Finding(finding) => Some(format!("this kind of input cannot show `{}`", finding.code())),
        }
    }
}

/// Prints each problem that fails the gate, so that a pipeline's log says what to fix. Returns whether there is one.
pub fn report_failures(conditions: &[FailOn], answer: &Answer) -> io::Result<bool> {
    let (mut lines, mut problems) = (Vec::new(), 0);
    for report in answer.current().filter(|_| !conditions.is_empty()) {
        let audit = &report.audit;
        let matches =
            |finding: Finding| conditions.iter().any(|condition| condition.matches(finding, audit.shape.kind));
        let findings = audit.cause_findings()?.enumerate();
        let numbers: Vec<usize> = findings.filter(|(_, finding)| matches(*finding)).map(|(number, _)| number).collect();
        problems += numbers.len() as u64;
        for cause in audit.causes_numbered(numbers.into_iter().take(MOST_PRINTED))? {
            lines.push(line_for(&cause?, report));
        }
    }
    let mut is_failed = problems > 0;
    for (report, changes) in answer.changes().filter(|_| conditions.contains(&FailOn::New)) {
        is_failed |= changes.serious_new_issues > 0;
        is_failed |= !changes.alerts.is_empty();
        let new = changes.problems.listed.iter().filter(|problem| problem.steps.new > 0);
        let new = new.map(|problem| line_for(&problem.cause, report));
        let alerts = changes.alerts.iter().map(|alert| format!("alert: {}", alert.in_words().unmarked()));
        let unprinted: Vec<String> = alerts.chain(new).filter(|line| !lines.contains(line)).collect();
        problems += unprinted.len() as u64;
        lines.extend(unprinted);
    }
    if is_failed {
        lines.truncate(MOST_PRINTED);
        lines.iter().for_each(|line| terminal::complain(&printable(line)));
        let shown =
            if problems > MOST_PRINTED as u64 { format!(", and {MOST_PRINTED} are shown") } else { String::new() };
        terminal::complain(&format!("--fail-on matches {}{shown}", counted(problems, "problem")));
    }
    Ok(is_failed)
}

/// Describes a problem. The line starts with its severity, from which deploy/action/check makes an annotation.
fn line_for(cause: &Cause<'_>, report: &Report) -> String {
    let card = summary::card(cause, &report.audit);
    format!("{}: {}. {}", card.severity.as_str(), card.name().unmarked(), card.detail.unmarked())
}

/// Names each condition that can match nothing. Returns false if none can match, since that gate would always pass.
pub fn check_gate(conditions: &[FailOn], answer: &Answer) -> bool {
    // Until the old host is named, its URLs are only external links, whose redirects raise nothing.
    let unnamed_host = answer.current().find_map(|report| match &report.audit.likely_check {
        Some(LikelyCheck::OldHost(host)) if host != report.audit.site.host() => Some(host),
        _ => None,
    });
    if let Some(host) = unnamed_host.filter(|_| !conditions.is_empty()) {
        terminal::complain(&format!(
            "--fail-on cannot judge these redirects. If {host} is your old host, add --old {host}"
        ));
        return false;
    }
    let reasons: Vec<String> = conditions.iter().filter_map(|condition| condition.why_idle(answer)).collect();
    let can_fail = conditions.is_empty() || reasons.len() < conditions.len();
    let start = if can_fail { "warning: part of --fail-on can match nothing" } else { "--fail-on could never fail" };
    reasons.iter().for_each(|reason| terminal::complain(&format!("{start}, because {reason}.")));
    can_fail
}

/// Returns whether a gate that matched nothing still cannot pass, because some statuses were not understood and those
/// links may be broken. If so, it prints that.
pub fn has_unread_statuses(conditions: &[FailOn], answer: &Answer) -> bool {
    let unread: u64 = answer.current().map(|report| report.audit.totals.unread_statuses).sum();
    let is_in_doubt = unread > 0 && conditions.iter().any(|condition| condition.depends_on_statuses());
    if is_in_doubt {
        let links = counted(unread, "link");
        terminal::complain(&format!("--fail-on cannot pass, because the status of {links} was not understood."));
    }
    is_in_doubt
}
