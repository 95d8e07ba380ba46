//! `--fail-on`: which issues fail a pipeline.

use std::str::FromStr;

use linktally_engine::audit::{Finding, Severity};
use linktally_engine::read::Kind;
use linktally_engine::report::{Answer, Report};

use super::terminal;

#[derive(Debug, Clone, Copy)]
pub enum FailOn {
    /// That severity, and those above it.
    Severity(Severity),
    Finding(Finding),
}

impl FromStr for FailOn {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let word = word.trim().to_lowercase();
        let severity = Severity::ALL.into_iter().find(|severity| severity.as_str() == word);
        severity.map(Self::Severity).or(word.parse().ok().map(Self::Finding)).ok_or_else(|| {
            let codes: Vec<&str> = Finding::ALL.iter().map(|finding| finding.code()).collect();
            format!("use error, warning, notice or a finding: {}", codes.join(", "))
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
        }
    }
}

pub fn matching_issues(conditions: &[FailOn], answer: &Answer) -> u64 {
    let in_report = |report: &Report| {
        let matches =
            |finding: &Finding| conditions.iter().any(|condition| condition.matches(*finding, report.audit.shape.kind));
        report.audit.issue_findings().filter(matches).count() as u64
    };
    answer.current().map(in_report).sum()
}

/// Such a gate would always pass.
pub fn warn_of_idle_conditions(conditions: &[FailOn], answer: &Answer) {
    let asks_for_old_hosts = conditions.iter().any(|condition| matches!(condition, FailOn::Finding(Finding::OldHost)));
    if asks_for_old_hosts && answer.current().all(|report| report.audit.old_hosts.is_empty()) {
        terminal::complain("warning: --fail-on old_host can match nothing, since no old host is named. See --old.");
    }
}
