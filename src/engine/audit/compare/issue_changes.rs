//! The comparison of two files: which references were fixed, are still open or are new, and what that adds up to.
//!
//! `compare`, the service and the app all come here.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::ops::AddAssign;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::alerts::{self, Alert, HiddenPages};
use super::backlinks::BacklinkChanges;
use super::moves::{self, Move};
use super::pair::{Age, Pair, PartialCrawl};
use super::problems::Problems;
use super::redirect_map;
use crate::audit::facts::{Facts, IssueFacts, UrlId};
use crate::audit::findings::rules::Rules;
use crate::audit::findings::table::{Finding, Severity};
use crate::audit::tally::ids::Key;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Steps {
    pub fixed: u64,
    pub open: u64,
    pub new: u64,
    /// These references are gone, but the later file could not have shown them.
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
    /// `None` where an older data format kept only the issue's counts.
    pub url: Option<String>,
    pub status: Option<u16>,
    #[serde(flatten)]
    pub steps: Steps,
}

#[derive(Debug)]
pub struct IssueChanges {
    pub by_finding: BTreeMap<Finding, Steps>,
    /// By severity, and within that the new first.
    pub issues: Vec<IssueChange>,
    pub problems: Problems,
    pub partial: Option<PartialCrawl>,
    /// Set if the later crawl looks partial too, but counts as whole because the one before it was as small.
    pub taken_as_meant: Option<PartialCrawl>,
    pub moved: Vec<Move>,
    /// The pages in `moved`, and after a change of host every other old page too.
    pub redirect_map: Vec<Move>,
    /// The two files seem to be of different sites, and not of one that has moved.
    pub are_unrelated: bool,
    /// Set if both files are backlink exports.
    pub backlinks: Option<BacklinkChanges>,
    /// The alerts that this comparison raises, without those that a rule accepts.
    pub alerts: Vec<Alert>,
    /// Earlier alerts about hosts that are still linked.
    pub open_alerts: Vec<Alert>,
    /// Earlier alerts about hosts that the later file shows to be gone.
    pub ended_alerts: Vec<Alert>,
    /// Every alert about a host that the next comparison must look at again, accepted or not.
    pub(crate) watched: Vec<Alert>,
}

/// What the crawls before the two add to a comparison. It is empty for two files that stand alone.
#[derive(Debug, Default, Serialize)]
pub struct Background {
    /// Set if the crawl just before the later one was partial.
    pub partial: Option<PartialCrawl>,
    /// The alerts about hosts that had not ended by the earlier crawl.
    pub watched: Vec<Alert>,
}

/// One issue, as either file or both have it.
pub struct MatchedIssue<'a> {
    pub finding: Finding,
    pub earlier: Option<IssueFacts<'a>>,
    pub later: Option<IssueFacts<'a>>,
    pub steps: Steps,
    /// It has a new reference that a new page with an old template does not explain.
    pub has_spread: bool,
}

impl IssueChanges {
    /// `rules` are those that hold for the later file. They hide an issue on both sides.
    pub fn new(earlier: &Facts, later: &Facts, rules: &Rules, background: &Background) -> io::Result<Self> {
        let mut pair = Pair::new(earlier, later);
        let is_meant = |partial: &PartialCrawl| background.partial.is_some_and(|first| partial.repeats(first));
        let looks_partial = pair.later_as_partial();
        let taken_as_meant = looks_partial.filter(is_meant);
        let partial = looks_partial.filter(|_| taken_as_meant.is_none());
        // An entry of an older format lacks the facts that moves and alerts need of the later file.
        let is_whole = partial.is_none() && later.told_alerts.is_none();
        let hidden = if is_whole { HiddenPages::find(&pair) } else { HiddenPages::default() };
        let moved = if is_whole { moves::between(&pair, &hidden) } else { Vec::new() };
        let redirect_map = if is_whole { redirect_map::of(&pair, &moved) } else { Vec::new() };
        let are_unrelated = is_whole && redirect_map::are_unrelated(&pair, &redirect_map);
        pair.follow(&moved);

        let raised = alerts::raise(&alerts::Evidence { pair: &pair, hidden: &hidden, moved: &moved }, is_whole);
        let has_ended = |alert: &Alert| is_whole && alert.has_ended(later);
        let (ended, mut still_open): (Vec<Alert>, Vec<Alert>) = background.watched.iter().cloned().partition(has_ended);
        still_open.retain(|open| !raised.iter().any(|alert| alert.host == open.host));
        let newly_watched = raised.iter().filter(|alert| is_whole && alert.is_watched());
        let watched = newly_watched.chain(&still_open).take(alerts::MOST_WATCHED).cloned().collect();

        let matched = match_issues(&pair, rules);
        let exports = earlier.backlinks.as_ref().zip(later.backlinks.as_ref());
        let mut by_finding: BTreeMap<Finding, Steps> = BTreeMap::new();
        for issue in &matched {
            *by_finding.entry(issue.finding).or_default() += issue.steps;
        }
        Ok(Self {
            taken_as_meant,
            by_finding,
            issues: listed(&matched, &pair),
            problems: Problems::new(&matched, &pair)?,
            partial,
            moved,
            redirect_map,
            are_unrelated,
            backlinks: exports.map(|(earlier, later)| BacklinkChanges::between(earlier, later)),
            alerts: alerts::not_accepted(raised, rules),
            open_alerts: alerts::not_accepted(still_open, rules),
            ended_alerts: alerts::not_accepted(ended, rules),
            watched,
        })
    }

    /// The sums over the findings of this severity and those above it.
    pub fn total(&self, down_to: Severity) -> Steps {
        let mut total = Steps::default();
        for (_, steps) in self.by_finding.iter().filter(|(finding, _)| finding.severity() <= down_to) {
            total += *steps;
        }
        total
    }

    /// How many issues of this severity have a new reference.
    pub fn new_issues(&self, severity: Severity) -> u64 {
        self.issues.iter().filter(|issue| issue.finding.severity() == severity && issue.steps.new > 0).count() as u64
    }

    /// Whether a problem is new, worse, better or fixed, or an alert was raised or has ended.
    pub fn has_changes(&self) -> bool {
        self.problems.counts.changed() > 0 || !self.alerts.is_empty() || !self.ended_alerts.is_empty()
    }
}

/// The later file's open issues come first, in their order, and then the earlier ones that are gone.
fn match_issues<'a>(pair: &Pair<'a>, rules: &Rules) -> Vec<MatchedIssue<'a>> {
    let (earlier, later) = (pair.earlier, pair.later);
    // An issue follows its URL to a new address only if it is gone from the old one.
    let mut relocated: HashMap<(Finding, Key), IssueFacts<'_>> = HashMap::default();
    for (finding, issue) in earlier.known_issues() {
        if later.issue_at(finding, earlier.key(issue.url)).is_none() {
            relocated.entry((finding, url_now(issue, pair))).or_insert(issue);
        }
    }
    let mut carried_on: HashSet<(Finding, UrlId)> = HashSet::default();
    let mut matched = Vec::new();
    for (finding, issue) in later.known_issues() {
        let url = later.key(issue.url);
        let before = earlier.issue_at(finding, url).or_else(|| relocated.get(&(finding, url)).copied());
        carried_on.extend(before.map(|before| (finding, before.url)));
        if !rules.accept(finding, later.text(issue.url).unwrap_or_default(), &later.site) {
            matched.push(MatchedIssue::new(finding, before, Some(issue), pair));
        }
    }
    for (finding, issue) in
        earlier.known_issues().filter(|(finding, issue)| !carried_on.contains(&(*finding, issue.url)))
    {
        let was_accepted = rules.accept(finding, earlier.text(issue.url).unwrap_or_default(), &earlier.site);
        if !was_accepted && !rules.accept(finding, &pair.later_address(issue.url).unwrap_or_default(), &later.site) {
            matched.push(MatchedIssue::new(finding, Some(issue), None, pair));
        }
    }
    matched
}

/// The key that an earlier issue's URL would have now. A fragment goes with its page, and a relative link with its own.
fn url_now(issue: IssueFacts<'_>, pair: &Pair<'_>) -> Key {
    let moved_address = |page: UrlId| {
        let has_moved = pair.later_key(page) != pair.earlier.key(page);
        has_moved.then(|| pair.later_address(page)).flatten()
    };
    let with_its_page = || {
        let (page, fragment) = pair.earlier.text(issue.url)?.split_once('#')?;
        Some(Key::of(&format!("{}#{fragment}", moved_address(pair.earlier.id(Key::of(page))?)?)))
    };
    let with_its_link = || {
        let details = issue.details();
        let written = details.first_written.filter(|_| details.is_one_relative_link)?;
        let url = url::Url::parse(&moved_address(details.first_page?)?).ok()?.join(&written).ok()?;
        Some(Key::of(url.as_str()))
    };
    with_its_page().or_else(with_its_link).unwrap_or(pair.later_key(issue.url))
}

impl<'a> MatchedIssue<'a> {
    fn new(finding: Finding, earlier: Option<IssueFacts<'a>>, later: Option<IssueFacts<'a>>, pair: &Pair<'_>) -> Self {
        let later_references = later.map_or(&[][..], IssueFacts::references);
        let mut unmatched: HashMap<Key, u32> =
            later_references.iter().map(|on_page| (pair.later.key(on_page.page), on_page.count)).collect();
        let mut steps = Steps::default();
        for (issue, before) in
            earlier.into_iter().flat_map(|issue| issue.references().iter().map(move |before| (issue, before)))
        {
            let mut gone = before.count;
            for page in [pair.earlier.key(before.page), pair.later_key(before.page)] {
                let Some(left) = unmatched.get_mut(&page) else { continue };
                let open = gone.min(*left);
                (gone, *left) = (gone - open, *left - open);
                steps.open += u64::from(open);
            }
            if gone > 0 && pair.proves_fixed(finding, issue, before) {
                steps.fixed += u64::from(gone);
            } else {
                steps.unchecked += u64::from(gone);
            }
        }
        let mut has_spread = false;
        for page in later_references.iter().map(|on_page| on_page.page) {
            let appeared = u64::from(unmatched[&pair.later.key(page)]);
            if appeared > 0 && pair.proves_new(finding, page) {
                steps.new += appeared;
                has_spread |= earlier.is_none() || pair.age_of(page) == Age::CrawledBefore;
            } else {
                steps.open += appeared;
            }
        }
        Self { finding, earlier, later, steps, has_spread }
    }
}

fn listed(matched: &[MatchedIssue<'_>], pair: &Pair<'_>) -> Vec<IssueChange> {
    let change = |issue: &MatchedIssue<'_>| {
        let url = match issue.later {
            Some(later) => pair.later.text(later.url).map(str::to_owned),
            None => issue.earlier.and_then(|earlier| pair.later_address(earlier.url)).map(String::from),
        };
        let (finding, status) = (issue.finding, issue.later.and_then(|later| later.details().status));
        IssueChange { finding, severity: finding.severity().as_str(), url, status, steps: issue.steps }
    };
    let mut issues: Vec<IssueChange> = matched.iter().map(change).collect();
    issues.sort_by_key(|issue| {
        (issue.finding.severity(), Reverse((issue.steps.new, issue.steps.open, issue.steps.fixed)))
    });
    issues
}
