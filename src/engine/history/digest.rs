//! The causes, issues and alerts of an entry, which outlive its report. Later releases must keep reading this form.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::audit::{Cause, CauseKind, Finding, Issue, Rules, Snapshot, exact_rule};
use crate::link::Site;
use crate::read::Rule;
use crate::report::{Report, summary};
use crate::words::Sentence;

/// Past either, the less important issues are only counted.
const MOST_ISSUES: usize = 20_000;
const MOST_URL_BYTES: usize = 1_000_000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Digest {
    pub alerts: Vec<Sentence>,
    pub causes: Vec<KeptCause>,
    pub issues: Vec<KeptIssue>,
    pub accepted: Vec<KeptIssue>,
    pub issues_left_out: u64,
    /// What a path is relative to.
    pub origin: String,
}

/// As in a report's JSON, with the words of a summary.
#[derive(Debug, Serialize, Deserialize)]
pub struct KeptCause {
    finding: Finding,
    issues: u64,
    references: u64,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// As in a report's JSON.
#[derive(Debug, Serialize, Deserialize)]
pub struct KeptIssue {
    pub finding: Finding,
    url: String,
    references: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cause: Option<usize>,
    /// The rule that accepts it and no other. It is not stored.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    rule: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Digest {
    pub fn of(report: &Report) -> io::Result<Self> {
        let audit = &report.audit;
        let alerts = report.since.iter().flat_map(|since| &since.progress.alerts);
        let mut digest = Self {
            alerts: alerts.map(|alert| summary::alert_in_words(alert, &audit.site)).collect(),
            origin: audit.site.base().origin().to_owned(),
            ..Self::default()
        };
        let mut url_bytes = 0;
        for issue in audit.issues_with_causes()?.chain(audit.accepted_issues()?).take(MOST_ISSUES) {
            let issue: Issue = issue?;
            url_bytes += issue.url.len();
            if url_bytes > MOST_URL_BYTES {
                break;
            }
            let list = if issue.cause.is_some() { &mut digest.issues } else { &mut digest.accepted };
            list.push(serde_json::from_value(serde_json::to_value(issue)?)?);
        }
        let kept = digest.issues.len() + digest.accepted.len();
        digest.issues_left_out = audit.issue_findings().len() as u64 + audit.accepted_count() - kept as u64;
        let causes = digest.issues.iter().filter_map(|issue| issue.cause).max().map_or(0, |last| last + 1);
        let kept_cause = |cause: io::Result<Cause<'_>>| {
            let cause = cause?;
            let (card, mut members) = (summary::card(&cause, audit), serde_json::to_value(&cause)?);
            members["title"] = card.title.into();
            members["detail"] = card.detail.to_string().into();
            Ok(serde_json::from_value(members)?)
        };
        digest.causes = audit.causes()?.take(causes).map(kept_cause).collect::<io::Result<_>>()?;
        Ok(digest)
    }

    /// For an entry of data format 2, which has no digest. Each issue is a cause of its own.
    pub fn of_snapshot(snapshot: Snapshot, site: &Site) -> Self {
        let mut digest = Self { origin: site.base().origin().to_owned(), ..Self::default() };
        for issue in snapshot.issues {
            let Some(url) = issue.url else {
                digest.issues_left_out += 1;
                continue;
            };
            let references = issue.references.iter().map(|on_page| u64::from(on_page.count)).sum();
            let rest = members([
                ("severity", issue.finding.severity().as_str().into()),
                ("pages", issue.references.len().into()),
            ]);
            digest.issues.push(KeptIssue {
                finding: issue.finding,
                url,
                references,
                cause: None,
                rule: String::new(),
                rest,
            });
        }
        digest
    }

    /// Sorts the issues by the rules that hold today, which may be others than when it was made.
    #[must_use]
    pub fn under(self, rules: Vec<Rule>, site: &Site) -> Self {
        let Self { causes, issues, accepted, alerts, issues_left_out, origin } = self;
        let rules = Rules::new(rules);
        let mut sorted = Self { alerts, issues_left_out, origin, causes, ..Self::default() };
        for mut issue in issues.into_iter().chain(accepted) {
            issue.rule = exact_rule(issue.finding, &issue.url, &sorted.origin).to_string();
            if rules.accepting(issue.finding, &issue.url, site).is_empty() {
                sorted.add_open(issue);
            } else {
                sorted.add_accepted(issue);
            }
        }
        sorted.rank();
        sorted
    }

    fn add_open(&mut self, mut issue: KeptIssue) {
        if issue.cause.is_none() {
            issue.cause = Some(self.causes.len());
            self.causes.push(KeptCause::of_just(&issue));
        }
        self.issues.push(issue);
    }

    fn add_accepted(&mut self, mut issue: KeptIssue) {
        if let Some(cause) = issue.cause.take().and_then(|number| self.causes.get_mut(number)) {
            cause.leave_out(&issue);
        }
        self.accepted.push(issue);
    }

    /// Drops the causes that have no issue left, and puts what was accepted before into its severity.
    fn rank(&mut self) {
        let mut causes: Vec<(usize, KeptCause)> = std::mem::take(&mut self.causes).into_iter().enumerate().collect();
        let mut numbers = vec![None; causes.len()];
        causes.retain(|(_, cause)| cause.issues > 0);
        causes.sort_by_key(|(_, cause)| cause.finding.severity());
        for (number, (former, cause)) in causes.into_iter().enumerate() {
            numbers[former] = Some(number);
            self.causes.push(cause);
        }
        for issue in &mut self.issues {
            issue.cause = issue.cause.and_then(|former| *numbers.get(former)?);
        }
        self.issues.sort_by_key(|issue| issue.finding.severity());
    }
}

impl KeptCause {
    fn of_just(issue: &KeptIssue) -> Self {
        let definition = issue.finding.definition();
        let rest = members([
            ("severity", definition.severity.as_str().into()),
            ("kind", <&str>::from(CauseKind::Url).into()),
            ("subject", issue.url.clone().into()),
            ("pages", issue.rest.get("pages").cloned().unwrap_or_default()),
            ("urls", vec![issue.url.clone()].into()),
            ("title", definition.title.into()),
            ("detail", definition.advice.into()),
        ]);
        Self { finding: issue.finding, issues: 1, references: issue.references, rest }
    }

    /// How many pages the other issues stand on is not known, so it is not said.
    fn leave_out(&mut self, issue: &KeptIssue) {
        self.issues -= 1;
        self.references = self.references.saturating_sub(issue.references);
        self.rest.extend(members([("pages", Value::Null), ("detail", issue.finding.definition().advice.into())]));
        self.rest.remove("clicks");
        if let Some(Value::Array(urls)) = self.rest.get_mut("urls") {
            urls.retain(|url| *url != issue.url);
        }
    }
}

fn members<const N: usize>(members: [(&str, Value); N]) -> Map<String, Value> {
    members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
