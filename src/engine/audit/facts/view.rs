//! One file's facts under a site's rules: its open issues, their causes, and the issues that are accepted.

use std::io;

use super::{Facts, IssueFacts};
use crate::audit::accept::rules_for_cause;
use crate::audit::causes::Cause;
use crate::audit::causes::bundles::Bundles;
use crate::audit::causes::sorter::{self, IssueList};
use crate::audit::findings::issues::Issue;
use crate::audit::findings::rules::Rules;
use crate::audit::findings::table::{Finding, Severity};
use crate::audit::structure::sections::SectionNames;
use crate::audit::tally::ids::Key;
use crate::link::Site;
use crate::read::Rule;

pub struct View<'a> {
    open: OpenIssues<'a>,
    /// Each accepted issue has its finding here, and its place among the file's issues.
    accepted: Vec<(Finding, u32)>,
    bundles: Bundles,
}

struct OpenIssues<'a> {
    facts: &'a Facts,
    /// Each open issue has its finding here, and its place among the file's issues.
    issues: Vec<(Finding, u32)>,
}

impl<'a> View<'a> {
    pub fn new(facts: &'a Facts, rules: &Rules) -> io::Result<Self> {
        let is_accepted = |(finding, place): &(Finding, u32)| {
            rules.accept(*finding, facts.text(facts.issues.get(*place).url).unwrap_or_default(), &facts.site)
        };
        let (accepted, issues) =
            facts.known_issues().map(|(finding, issue)| (finding, issue.place)).partition(is_accepted);
        let open = OpenIssues { facts, issues };
        Ok(Self { bundles: sorter::sort(&open)?, open, accepted })
    }

    /// Counts the open issues that are errors.
    pub fn errors(&self) -> u64 {
        self.open.issues.iter().filter(|(finding, _)| finding.severity() == Severity::Error).count() as u64
    }

    /// Counts the causes that are errors or warnings.
    pub fn problems(&self) -> u64 {
        self.bundles.all.iter().filter(|bundle| bundle.finding.severity() <= Severity::Warning).count() as u64
    }

    /// Counts all issues of the file: open, accepted, or of a finding that this release does not know.
    pub fn issue_count(&self) -> usize {
        self.open.facts.issues.len()
    }

    pub fn causes(&self) -> io::Result<impl Iterator<Item = io::Result<Cause<'_>>>> {
        Cause::numbered(&self.open, &self.bundles, 0..self.bundles.all.len())
    }

    /// Returns the open issues, each with the number of its cause.
    pub fn issues(&self) -> impl Iterator<Item = Issue> {
        let causes = (0..).zip(&self.bundles.of_issue);
        causes.map(|(number, cause)| Issue { cause: Some(*cause), ..self.open.issue(number) })
    }

    pub fn accepted(&self) -> impl Iterator<Item = Issue> {
        let facts = self.open.facts;
        self.accepted.iter().map(|(finding, place)| facts.issue_to_show(*finding, facts.issues.get(*place)))
    }

    /// Returns the rules that would accept a cause of this view.
    pub fn rules_for(&self, cause: &Cause<'_>) -> io::Result<Vec<Rule>> {
        let issues = cause.members.iter().map(|number| Ok(self.open.issue(*number)));
        rules_for_cause(cause, issues, &self.open.facts.site)
    }
}

impl OpenIssues<'_> {
    fn issue(&self, number: u32) -> Issue {
        let (finding, _) = self.issues[number as usize];
        self.facts.issue_to_show(finding, self.facts_of(number))
    }

    fn facts_of(&self, number: u32) -> IssueFacts<'_> {
        let (_, place) = self.issues[number as usize];
        self.facts.issues.get(place)
    }
}

impl IssueList for OpenIssues<'_> {
    fn site(&self) -> &Site {
        &self.facts.site
    }

    fn section_names(&self) -> &SectionNames {
        &self.facts.section_names
    }

    fn findings(&self) -> Vec<Finding> {
        self.issues.iter().map(|(finding, _)| *finding).collect()
    }

    fn reader(&self) -> io::Result<impl FnMut(u32) -> io::Result<Issue>> {
        Ok(|number: u32| Ok(self.issue(number)))
    }

    fn references_and_inlinks(&self, number: u32) -> (u64, Option<u32>) {
        let issue = self.facts_of(number);
        (issue.reference_count(), issue.details().inlinks)
    }

    fn pages_of(&self, number: u32) -> impl Iterator<Item = Key> {
        self.facts_of(number).references().iter().map(|on_page| self.facts.key(on_page.page))
    }

    fn clicks_on_pages(&self, pages: impl Iterator<Item = Key>) -> Option<u64> {
        self.facts.clicks_on(pages)
    }

    fn url_of(&self, number: u32) -> Key {
        self.facts.key(self.facts_of(number).url)
    }

    fn all_clicks(&self) -> u64 {
        self.facts.all_clicks()
    }
}
