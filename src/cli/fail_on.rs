//! `--fail-on`: which issues fail a pipeline.

use std::str::FromStr;

use linktally_engine::audit::{Finding, Severity};
use linktally_engine::report::Answer;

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
    fn matches(self, finding: Finding) -> bool {
        match self {
            Self::Severity(severity) => finding.severity() <= severity,
            Self::Finding(wanted) => {
                finding == wanted || (wanted, finding) == (Finding::Redirected, Finding::BrokenRedirect)
            }
        }
    }
}

pub fn matching_issues(conditions: &[FailOn], answer: &Answer) -> u64 {
    let issues = answer.current().flat_map(|report| report.audit.issue_findings());
    issues.filter(|finding| conditions.iter().any(|condition| condition.matches(*finding))).count() as u64
}
