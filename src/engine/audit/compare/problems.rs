//! Works out what became of each problem between two files. A problem is a cause that is an error or a warning.
//!
//! The issues of both files are sorted into causes together, so that a problem stays one problem as it shrinks.

use std::io;

use serde::{Deserialize, Serialize};

use super::issue_changes::{MatchedIssue, Steps};
use super::pair::Pair;
use crate::audit::causes::Cause;
use crate::audit::causes::sorter::{self, IssueList};
use crate::audit::facts::{Facts, IssueFacts};
use crate::audit::findings::issues::Issue;
use crate::audit::findings::table::Finding;
use crate::audit::structure::sections::SectionNames;
use crate::audit::tally::ids::Key;
use crate::link::Site;

/// This many problems of each state are described. The rest are only counted.
const MOST_LISTED: u64 = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProblemState {
    New,
    Worse,
    Better,
    Fixed,
    Open,
    /// The problem is gone, but the later file could not have shown it.
    Unchecked,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProblemCounts {
    pub fixed: u64,
    pub better: u64,
    pub open: u64,
    pub worse: u64,
    pub new: u64,
    pub unchecked: u64,
}

#[derive(Debug)]
pub struct Problems {
    pub counts: ProblemCounts,
    /// This many of the unchecked problems [are replaced](ProblemChange::is_replaced).
    pub replaced: u64,
    /// The problems stand in the order in which a report shows causes.
    pub listed: Vec<ProblemChange>,
}

#[derive(Debug)]
pub struct ProblemChange {
    pub state: ProblemState,
    /// The problem is unchecked only because its URLs are now faulty in another way.
    pub is_replaced: bool,
    /// This describes what is left of the problem, or what it was if nothing is left. Its `members` are empty.
    pub cause: Cause<'static>,
    /// These are the sums over all issues of the problem.
    pub steps: Steps,
    /// These are the numbers of the problem's issues in the later audit, for `Audit::issues_numbered`.
    pub later_issues: Vec<u32>,
}

impl ProblemCounts {
    /// Counts the problems that are new, worse, better or fixed.
    pub fn changed(&self) -> u64 {
        self.new + self.worse + self.better + self.fixed
    }

    fn of_state(&mut self, state: ProblemState) -> &mut u64 {
        match state {
            ProblemState::New => &mut self.new,
            ProblemState::Worse => &mut self.worse,
            ProblemState::Better => &mut self.better,
            ProblemState::Fixed => &mut self.fixed,
            ProblemState::Open => &mut self.open,
            ProblemState::Unchecked => &mut self.unchecked,
        }
    }
}

impl ProblemState {
    fn from_steps(steps: Steps, has_spread: bool) -> Self {
        match steps {
            Steps { fixed: 0, open: 0, unchecked: 0, .. } => Self::New,
            Steps { open: 0, new: 0, unchecked: 0, .. } => Self::Fixed,
            Steps { open: 0, new: 0, .. } => Self::Unchecked,
            _ if has_spread => Self::Worse,
            Steps { fixed: 1.., .. } => Self::Better,
            _ => Self::Open,
        }
    }
}

impl Problems {
    /// Sorts the errors and warnings of both files into problems. The later file's issues must come first in `issues`,
    /// so that they have the same numbers as in its report.
    pub(super) fn new(issues: &[MatchedIssue<'_>], pair: &Pair<'_>) -> io::Result<Self> {
        let both = IssuesOfBoth { issues, pair };
        let bundles = sorter::sort(&both)?;
        let mut read = both.reader()?;
        let mut problems = Self { counts: ProblemCounts::default(), replaced: 0, listed: Vec::new() };
        for bundle in &bundles.all {
            let members = bundles.members_of(bundle);
            let (mut steps, mut has_spread) = (Steps::default(), false);
            for issue in members.iter().map(|number| &issues[*number as usize]) {
                steps += issue.steps;
                has_spread |= issue.has_spread;
            }
            let state = ProblemState::from_steps(steps, has_spread);
            let is_replaced = state == ProblemState::Unchecked && both.are_replaced(members);
            problems.replaced += u64::from(is_replaced);
            let count = problems.counts.of_state(state);
            *count += 1;
            if *count > MOST_LISTED {
                continue;
            }
            let is_left = |number: &u32| issues[*number as usize].later.is_some();
            let later_issues: Vec<u32> = members.iter().copied().filter(is_left).collect();
            let described = if later_issues.is_empty() { members } else { &later_issues };
            let cause = Cause::describe(bundle, described, &both, &mut read)?.without_members();
            problems.listed.push(ProblemChange { state, is_replaced, cause, steps, later_issues });
        }
        Ok(problems)
    }

    pub fn in_state(&self, state: ProblemState) -> impl Iterator<Item = &ProblemChange> {
        self.listed.iter().filter(move |problem| problem.state == state)
    }
}

/// The issues of two files together. Each is shown as the later file has it, or else as the earlier one had it, at
/// today's addresses.
struct IssuesOfBoth<'a> {
    issues: &'a [MatchedIssue<'a>],
    pair: &'a Pair<'a>,
}

impl IssuesOfBoth<'_> {
    fn latest(&self, number: u32) -> (&Facts, IssueFacts<'_>) {
        let issue = &self.issues[number as usize];
        match (issue.later, issue.earlier) {
            (Some(later), _) => (self.pair.later, later),
            (None, Some(earlier)) => (self.pair.earlier, earlier),
            (None, None) => unreachable!("a matched issue comes from one of the two files"),
        }
    }

    /// Returns whether each of these issues that is unchecked has given way to another fault.
    fn are_replaced(&self, numbers: &[u32]) -> bool {
        let is_replaced = |issue: &MatchedIssue<'_>| {
            let Some(earlier) = issue.earlier else { return false };
            let is_faulty = |reference| self.pair.is_faulty_in_another_way(issue.finding, earlier, reference);
            earlier.references().iter().any(is_faulty)
        };
        let issues = numbers.iter().map(|number| &self.issues[*number as usize]);
        issues.filter(|issue| issue.steps.unchecked > 0).all(is_replaced)
    }

    fn issue(&self, number: u32) -> Issue {
        let (matched, pair) = (&self.issues[number as usize], self.pair);
        let (facts, latest) = self.latest(number);
        let mut issue = facts.issue_to_show(matched.finding, latest);
        let Some(earlier) = matched.earlier else { return issue };
        let earlier_details = earlier.details();
        if matched.later.is_none() {
            issue.url = pair.on_later_origin(&issue.url).into_owned();
            issue.suggested = issue.suggested.map(|url| pair.on_later_origin(&url).into_owned());
            issue.first_page = earlier_details.first_page.and_then(|page| pair.later_address(page)).map(String::from);
            return issue;
        }
        let earlier_page = earlier.references().first().map(|on_page| pair.later_key(on_page.page));
        issue.is_on_one_page &= earlier_details.is_on_one_page && earlier_page == self.pages_of(number).next();
        issue
    }
}

impl IssueList for IssuesOfBoth<'_> {
    fn site(&self) -> &Site {
        &self.pair.later.site
    }

    fn section_names(&self) -> &SectionNames {
        &self.pair.later.section_names
    }

    fn findings(&self) -> Vec<Finding> {
        self.issues.iter().map(|issue| issue.finding).collect()
    }

    fn reader(&self) -> io::Result<impl FnMut(u32) -> io::Result<Issue>> {
        Ok(|number: u32| Ok(self.issue(number)))
    }

    fn references_and_inlinks(&self, number: u32) -> (u64, Option<u32>) {
        let (_, issue) = self.latest(number);
        (issue.reference_count(), issue.details().inlinks)
    }

    fn pages_of(&self, number: u32) -> impl Iterator<Item = Key> {
        let is_gone = self.issues[number as usize].later.is_none();
        let (facts, issue) = self.latest(number);
        let key = move |page| if is_gone { self.pair.later_key(page) } else { facts.key(page) };
        issue.references().iter().map(move |on_page| key(on_page.page))
    }

    fn clicks_on_pages(&self, pages: impl Iterator<Item = Key>) -> Option<u64> {
        self.pair.later.clicks_on(pages)
    }

    fn url_of(&self, number: u32) -> Key {
        let (facts, issue) = self.latest(number);
        facts.key(issue.url)
    }

    fn all_clicks(&self) -> u64 {
        self.pair.later.all_clicks()
    }
}
