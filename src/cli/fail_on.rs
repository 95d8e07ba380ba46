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
    /// A finding also matches those that people mean by the same word: a link to a missing page is broken.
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

    /// Why no input of this answer could ever match, if that is so.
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

/// Names each condition that can match nothing. Returns false if none can match, since that gate would always pass.
pub fn check_gate(conditions: &[FailOn], answer: &Answer) -> bool {
    let reasons: Vec<String> = conditions.iter().filter_map(|condition| condition.why_idle(answer)).collect();
    let can_fail = conditions.is_empty() || reasons.len() < conditions.len();
    let start = if can_fail { "warning: part of --fail-on can match nothing" } else { "--fail-on could never fail" };
    reasons.iter().for_each(|reason| terminal::complain(&format!("{start}, because {reason}.")));
    can_fail
}
