//! `--fail-on`: which issues fail a pipeline.

use std::str::FromStr;

use linktally_engine::audit::{Finding, IssueChanges, Severity};
use linktally_engine::read::Kind;
use linktally_engine::report::{Answer, Report};

use super::terminal;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailOn {
    /// That severity, and those above it.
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
    /// A finding also matches those that were split off from it, so that no gate opens with a new release.
    fn matches(self, finding: Finding, kind: Kind) -> bool {
        match self {
            Self::Severity(severity) => finding.severity() <= severity,
            Self::Finding(Finding::Redirected) if finding == Finding::BrokenRedirect => true,
            Self::Finding(Finding::MissingPage) if finding == Finding::MissingScheme => kind == Kind::Folder,
            Self::Finding(wanted) => finding == wanted,
            Self::New => false,
        }
    }
}

pub fn matching_issues(conditions: &[FailOn], answer: &Answer) -> u64 {
    let in_report = |report: &Report| {
        let matches =
            |finding: &Finding| conditions.iter().any(|condition| condition.matches(*finding, report.audit.shape.kind));
        report.audit.issue_findings().filter(matches).count() as u64
    };
    let new = |(_, changes): (&Report, &IssueChanges)| {
        changes.new_issues(Severity::Error) + changes.new_issues(Severity::Warning) + changes.alerts.len() as u64
    };
    let new: u64 = if conditions.contains(&FailOn::New) { answer.changes().map(new).sum() } else { 0 };
    new + answer.current().map(in_report).sum::<u64>()
}

/// Such a gate would always pass.
pub fn warn_of_idle_conditions(conditions: &[FailOn], answer: &Answer) {
    if conditions.contains(&FailOn::New) && answer.comparison.is_none() {
        terminal::complain("warning: --fail-on new can match nothing outside a comparison. See `linktally compare`.");
    }
    let asks_for_old_hosts = conditions.contains(&FailOn::Finding(Finding::OldHost));
    if asks_for_old_hosts && answer.current().all(|report| report.audit.old_hosts.is_empty()) {
        terminal::complain("warning: --fail-on old_host can match nothing, since no old host is named. See --old.");
    }
}
