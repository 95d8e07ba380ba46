//! Which references were fixed, are still open or are new. `compare` and history both come here.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::ops::AddAssign;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::alerts::{self, Alert};
use super::crawls::Crawls;
use super::evidence::LaterFile;
use super::moves::{self, Move};
use super::relocation::Relocation;
use super::revisions;
use super::snapshot::{KeptIssue, OnPage, Snapshot, references_of};
use crate::audit::findings::table::{Finding, Severity};
use crate::audit::result::Audit;
use crate::audit::tally::hosts::HostCount;
use crate::audit::tally::ids::Key;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Steps {
    pub fixed: u64,
    pub open: u64,
    pub new: u64,
    /// Gone, but the later file could not have shown it.
    pub unchecked: u64,
}

impl AddAssign for Steps {
    fn add_assign(&mut self, other: Self) {
        self.fixed += other.fixed;
        self.open += other.open;
        self.new += other.new;
        self.unchecked += other.unchecked;
    }
}

#[derive(Debug, Serialize)]
pub struct IssueChange {
    pub finding: Finding,
    pub severity: &'static str,
    /// `None` for an issue that is gone, where history kept only its counts.
    pub url: Option<String>,
    pub status: Option<u16>,
    #[serde(flatten)]
    pub steps: Steps,
}

#[derive(Debug)]
pub struct IssueChanges {
    pub by_finding: BTreeMap<Finding, Steps>,
    /// By severity, then the new first.
    pub issues: Vec<IssueChange>,
    /// External hosts that are new and now on most pages, as an injected template link would be.
    pub spreading_hosts: Vec<HostCount>,
    pub alerts: Vec<Alert>,
    pub moved: Vec<Move>,
}

impl IssueChanges {
    /// `earlier_host` is the site of the earlier file.
    pub fn new(mut earlier: Snapshot, earlier_host: &str, later: &Audit) -> io::Result<Self> {
        let relocation = Relocation::new(&earlier, earlier_host, later);
        relocation.apply(&mut earlier, later)?;
        let mut alerts = alerts::new_template_hosts(&earlier, earlier_host, later);
        let mut moved = Vec::new();
        if let Some(crawls) =
            earlier.details.as_ref().and_then(|details| Crawls::new(&details.outline, later, &relocation))
        {
            moved = moves::between(&crawls);
            alerts.extend(alerts::pages_gone(&crawls, &moved));
            alerts.extend(alerts::inlinks_lost(&crawls));
        }
        let issues = by_issue(&earlier, later)?;
        let mut by_finding: BTreeMap<Finding, Steps> = BTreeMap::new();
        for issue in &issues {
            *by_finding.entry(issue.finding).or_default() += issue.steps;
        }
        let spreading_hosts = earlier.hosts.as_deref().map(|known| spreading_hosts(known, later)).unwrap_or_default();
        Ok(Self { by_finding, issues, spreading_hosts, alerts, moved })
    }

    /// Over the findings of this severity and those above it.
    pub fn total(&self, down_to: Severity) -> Steps {
        let mut total = Steps::default();
        self.by_finding
            .iter()
            .filter(|(finding, _)| finding.severity() <= down_to)
            .for_each(|(_, steps)| total += *steps);
        total
    }

    /// How many issues of this severity have a new reference.
    pub fn new_issues(&self, severity: Severity) -> u64 {
        self.issues.iter().filter(|issue| issue.finding.severity() == severity && issue.steps.new > 0).count() as u64
    }

    pub fn has_changes(&self) -> bool {
        let total = self.total(Severity::Notice);
        total.fixed + total.new > 0 || !self.alerts.is_empty()
    }
}

impl IssueChange {
    fn new(finding: Finding, url: Option<String>, status: Option<u16>, steps: Steps) -> Self {
        Self { finding, severity: finding.severity().as_str(), url, status, steps }
    }
}

fn by_issue(earlier: &Snapshot, later: &Audit) -> io::Result<Vec<IssueChange>> {
    let later_file = LaterFile::new(earlier, later);
    let widened = revisions::widened_since(earlier, later);
    let mut unmatched: HashMap<(Finding, Key), &KeptIssue> =
        earlier.issues.iter().map(|issue| ((issue.finding, issue.key), issue)).collect();
    let mut issues = Vec::new();
    for (group, issue) in later.groups.iter().zip(later.issues()?) {
        let before = unmatched.remove(&(group.finding, group.url));
        let mut steps = steps(before, &references_of(later, group.finding, group.url), &later_file);
        if widened.contains(&group.finding) {
            steps.open += std::mem::take(&mut steps.new);
        }
        issues.push(IssueChange::new(group.finding, Some(issue?.url), group.status, steps));
    }
    for accepted in &later.accepted {
        unmatched.remove(&(accepted.finding, accepted.url));
    }
    let is_accepted = |issue: &KeptIssue| {
        issue.url.as_deref().is_some_and(|url| !later.rules.accepting(issue.finding, url, &later.site).is_empty())
    };
    for gone in
        earlier.issues.iter().filter(|issue| unmatched.contains_key(&(issue.finding, issue.key)) && !is_accepted(issue))
    {
        issues.push(IssueChange::new(gone.finding, gone.url.clone(), None, steps(Some(gone), &[], &later_file)));
    }
    issues.sort_by_key(|issue| {
        (issue.finding.severity(), Reverse((issue.steps.new, issue.steps.open, issue.steps.fixed)))
    });
    Ok(issues)
}

fn steps(before: Option<&KeptIssue>, after: &[OnPage], later_file: &LaterFile<'_>) -> Steps {
    let now: HashMap<Key, u32> = after.iter().map(|references| (references.page, references.count)).collect();
    let mut steps = Steps::default();
    for (issue, earlier) in before.iter().flat_map(|issue| issue.references.iter().map(move |earlier| (issue, earlier)))
    {
        let open = now.get(&earlier.page).map_or(0, |count| earlier.count.min(*count));
        steps.open += u64::from(open);
        if open < earlier.count {
            let gone = if later_file.shows_it_fixed(issue, earlier) { &mut steps.fixed } else { &mut steps.unchecked };
            *gone += u64::from(earlier.count - open);
        }
    }
    steps.new = after.iter().map(|references| u64::from(references.count)).sum::<u64>() - steps.open;
    steps
}

fn spreading_hosts(known: &[Key], later: &Audit) -> Vec<HostCount> {
    let known: HashSet<Key> = known.iter().copied().collect();
    let pages = later.pages.counted().len();
    let is_on_most_pages = |host: &HostCount| host.pages > 1 && 2 * host.pages as usize > pages;
    let is_spreading = |host: &&HostCount| is_on_most_pages(host) && !known.contains(&Key::of(&host.host));
    if later.backlinks.is_some() {
        return Vec::new();
    }
    later.hosts.iter().filter(is_spreading).cloned().collect()
}
