//! Sets aside the issues that rules accept as known.

use std::io;

use chrono::NaiveDate;

use super::causes::Cause;
use super::causes::bundles::CauseKind;
use super::causes::sorter::FINDINGS_OF_HOSTS;
use super::compare::alerts::AlertKind;
use super::findings::issues::Issue;
use super::findings::rules::Rules;
use super::findings::table::{Finding, Severity};
use super::result::Audit;
use crate::link::{Pattern, Site, path_on, readable, url_pattern};
use crate::read::Rule;
use crate::words::{Mentions, Note};

impl Audit {
    /// Sets aside the issues that the rules accept. A rule may have ended by the crawl's `date`. Returns notes on the
    /// rules.
    pub(crate) fn accept(&mut self, rules: Vec<Rule>, date: NaiveDate) -> io::Result<Vec<Note>> {
        if rules.is_empty() {
            return Ok(Vec::new());
        }
        let (ended, holding): (Vec<Rule>, Vec<Rule>) = rules.into_iter().partition(|rule| !rule.holds_on(date));
        let rules = Rules::new(holding);
        let mut has_matched = vec![false; rules.all.len()];
        let mut open = Vec::new();
        let mut accepted = Vec::new();
        for (group, issue) in self.groups.iter().zip(self.issues()?) {
            let numbers = rules.accepting(group.finding, &issue?.url, &self.site);
            numbers.iter().for_each(|number| has_matched[*number] = true);
            if numbers.is_empty() { open.push(*group) } else { accepted.push(*group) }
        }
        let idle = rules.all.iter().zip(has_matched).filter(|(_, has_matched)| !has_matched).map(|(rule, _)| rule);
        let idle = idle.filter(|rule| !names_an_alert(rule));
        let (idle, unknown): (Vec<&Rule>, Vec<&Rule>) = idle.partition(|rule| names_a_finding_or_alert(rule));
        let notes = [
            mentions(unknown).doubt("These rules name no known kind of problem, so they ignore nothing"),
            mentions(idle).routine("These rules matched nothing"),
            mentions(&ended).doubt("These rules have ended, so their problems are shown again"),
        ];
        self.groups = open;
        self.accepted = accepted;
        self.rules = rules;
        Ok(notes.into_iter().flatten().collect())
    }

    /// Returns the rules that accept a cause. `issues` are the numbers of its issues.
    pub fn rules_for_cause(&self, cause: &Cause<'_>, issues: &[u32]) -> io::Result<Vec<Rule>> {
        rules_for_cause(cause, self.issues_numbered(issues)?, &self.site)
    }

    /// Returns the rule that accepts this issue and no other.
    pub fn rule_for(&self, issue: &Issue) -> Rule {
        exact_rule(issue.finding, &issue.url, self.site.base().origin())
    }

    /// Returns a rule for each error and warning, accepted or not, that none of the `known` rules matches.
    pub fn rules_beyond(&self, known: Vec<Rule>) -> io::Result<Vec<Rule>> {
        let known = Rules::new(known);
        let mut rules = Vec::new();
        for issue in self.issues()?.chain(self.accepted_issues()?) {
            let issue = issue?;
            let is_known = !known.accepting(issue.finding, &issue.url, &self.site).is_empty();
            if issue.finding.severity() <= Severity::Warning && !is_known {
                rules.push(self.rule_for(&issue));
            }
        }
        Ok(rules)
    }
}

/// Returns a rule for exactly one URL. A URL on the site's own origin is written as its path.
pub fn exact_rule(finding: Finding, url: &str, origin: &str) -> Rule {
    let path = path_on(url, origin);
    Rule {
        finding: Some(finding.code().to_owned()),
        pattern: Pattern::exactly(&readable(path.unwrap_or(url))),
        until: None,
    }
}

/// Returns the rules that accept a cause: one rule if it is about a host, or else an exact rule for each of its
/// `issues`.
pub(super) fn rules_for_cause(
    cause: &Cause<'_>,
    issues: impl Iterator<Item = io::Result<Issue>>,
    site: &Site,
) -> io::Result<Vec<Rule>> {
    let is_about_a_host = cause.kind == CauseKind::Host && FINDINGS_OF_HOSTS.contains(&cause.finding);
    if let Some(pattern) = url_pattern(&cause.subject).filter(|pattern| is_about_a_host && pattern.host().is_some()) {
        return Ok(vec![Rule { finding: Some(cause.finding.code().to_owned()), pattern, until: None }]);
    }
    issues.map(|issue| Ok(exact_rule(cause.finding, &issue?.url, site.base().origin()))).collect()
}

/// Returns whether a rule names an alert that can be accepted, which only an alert about a host can.
fn names_an_alert(rule: &Rule) -> bool {
    rule.finding.as_deref().and_then(|name| name.parse().ok()).is_some_and(AlertKind::is_about_a_host)
}

pub fn names_a_finding_or_alert(rule: &Rule) -> bool {
    names_an_alert(rule) || rule.finding.as_deref().is_none_or(|code| code.parse::<Finding>().is_ok())
}

fn mentions<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> Mentions {
    let mut mentions = Mentions::default();
    rules.into_iter().for_each(|rule| mentions.add(&rule.to_string()));
    mentions
}
