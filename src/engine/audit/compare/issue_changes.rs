//! Compares two files: which references were fixed, are still open or are new, and what that adds up to.
//!
//! The command line, the service and the app all compare with this code.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::ops::AddAssign;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::alerts::{self, Alert, HiddenPages};
use super::backlinks::BacklinkChanges;
use super::moves::{self, Move};
use super::pair::{Age, Pair, PartialCrawl};
use super::problems::Problems;
use crate::audit::facts::{Facts, IssueFacts, UrlId};
use crate::audit::findings::rules::Rules;
use crate::audit::findings::table::{Finding, Severity};
use crate::audit::tally::ids::Key;
use crate::scratch::{RecordWriter, Records, Scratch};

/// Counts references by what became of them between two files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The URL is `None` if an older data format kept only the counts of the issue.
    pub url: Option<String>,
    pub status: Option<u16>,
    #[serde(flatten)]
    pub steps: Steps,
}

#[derive(Debug)]
pub struct IssueChanges {
    pub by_finding: BTreeMap<Finding, Steps>,
    /// This many errors and warnings have a new reference.
    pub serious_new_issues: u64,
    /// The list of all issues stays in scratch space, because it is as long as both files' issues together.
    list: Option<Records>,
    pub problems: Problems,
    pub partial: Option<PartialCrawl>,
    /// This is set if the later crawl looks partial, but counts as whole because the one before it was as small.
    pub taken_as_meant: Option<PartialCrawl>,
    pub moved: Vec<Move>,
    /// The map has the pages in `moved`, and after a change of host every other old page too.
    pub redirect_map: Vec<Move>,
    /// The two files seem to be of different sites, and not of one that has moved.
    pub are_unrelated: bool,
    /// This is set if both files are backlink exports.
    pub backlinks: Option<BacklinkChanges>,
    /// These alerts are raised by this comparison, and no rule accepts them.
    pub alerts: Vec<Alert>,
    /// These earlier alerts are about hosts that are still linked.
    pub open_alerts: Vec<Alert>,
    /// These earlier alerts are about hosts that the later file shows to be gone.
    pub ended_alerts: Vec<Alert>,
    /// The next comparison must look at these alerts about hosts again, whether or not they are accepted.
    pub(crate) watched: Vec<Alert>,
}

/// The background tells a comparison about the crawls before its two files. It is empty outside history.
#[derive(Debug, Default, Serialize)]
pub struct Background {
    /// This is set if the crawl just before the later one was partial.
    pub partial: Option<PartialCrawl>,
    /// These alerts about hosts had not ended by the earlier crawl.
    pub watched: Vec<Alert>,
}

/// One issue, as either file or both have it.
pub struct MatchedIssue<'a> {
    pub finding: Finding,
    pub earlier: Option<IssueFacts<'a>>,
    pub later: Option<IssueFacts<'a>>,
    pub steps: Steps,
    /// The issue has a new reference that a new page with an old template does not explain.
    pub has_spread: bool,
}

impl IssueChanges {
    /// Compares two files. `rules` are those that hold for the later file, and they hide an issue on both sides.
    ///
    /// Without `scratch`, the issues are summed up but not listed.
    pub fn new(
        earlier: &Facts,
        later: &Facts,
        rules: &Rules,
        background: &Background,
        scratch: Option<&Scratch>,
    ) -> io::Result<Self> {
        let mut pair = Pair::new(earlier, later);
        let is_meant = |partial: &PartialCrawl| background.partial.is_some_and(|first| partial.repeats(first));
        let looks_partial = pair.partial_later_crawl();
        let taken_as_meant = looks_partial.filter(is_meant);
        let partial = looks_partial.filter(|_| taken_as_meant.is_none());
        // An entry of an older format lacks the facts that moves and alerts need of the later file.
        let is_whole = partial.is_none() && later.told_alerts.is_none();
        let hidden = if is_whole { HiddenPages::find(&pair) } else { HiddenPages::default() };
        let moved = if is_whole { moves::find(&pair, &hidden) } else { Vec::new() };
        let redirect_map = if is_whole { moves::redirect_map(&pair, &moved) } else { Vec::new() };
        let are_unrelated = is_whole && moves::are_unrelated(&pair, &redirect_map);
        pair.follow(&moved);

        let raised = alerts::raise(&alerts::AlertInput { pair: &pair, hidden: &hidden, moved: &moved }, is_whole);
        let has_ended = |alert: &Alert| is_whole && alert.has_ended(later);
        let (ended, mut still_open): (Vec<Alert>, Vec<Alert>) = background.watched.iter().cloned().partition(has_ended);
        still_open.retain(|open| !raised.iter().any(|alert| alert.host == open.host));
        let newly_watched = raised.iter().filter(|alert| is_whole && alert.is_watched());
        let watched = newly_watched.chain(&still_open).take(alerts::MOST_WATCHED).cloned().collect();

        let exports = earlier.backlinks.as_ref().zip(later.backlinks.as_ref());
        let mut by_finding: BTreeMap<Finding, Steps> = BTreeMap::new();
        let mut list = scratch.map(ListWriter::new);
        let mut serious = Vec::new();
        match_issues(&pair, rules, |issue| {
            *by_finding.entry(issue.finding).or_default() += issue.steps;
            if let Some(list) = &mut list {
                list.push(&issue, &pair)?;
            }
            if issue.finding.severity() <= Severity::Warning {
                serious.push(issue);
            }
            Ok(())
        })?;
        Ok(Self {
            taken_as_meant,
            by_finding,
            serious_new_issues: serious.iter().filter(|issue| issue.steps.new > 0).count() as u64,
            list: list.map(ListWriter::finish).transpose()?,
            problems: Problems::new(&serious, &pair)?,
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

    /// Sums up the references of the findings of this severity or a higher one.
    pub fn total(&self, down_to: Severity) -> Steps {
        let mut total = Steps::default();
        for (_, steps) in self.by_finding.iter().filter(|(finding, _)| finding.severity() <= down_to) {
            total += *steps;
        }
        total
    }

    pub fn issue_count(&self) -> u64 {
        self.list.as_ref().map_or(0, Records::count)
    }

    /// Returns the issues by severity, and within that those with the most new references first.
    pub fn issues(&self) -> io::Result<impl Iterator<Item = io::Result<IssueChange>>> {
        let change = |(finding, url, status, steps): ListedIssue<'_>| IssueChange {
            finding,
            severity: finding.severity().as_str(),
            url: url.map(String::from),
            status,
            steps,
        };
        let listed = self.list.as_ref().map(Records::iter).transpose()?;
        Ok(listed.into_iter().flatten().map(move |issue| issue.map(change)))
    }

    /// Returns whether a problem is new, worse, better or fixed, or an alert was raised or has ended.
    pub fn has_changes(&self) -> bool {
        self.problems.counts.changed() > 0 || !self.alerts.is_empty() || !self.ended_alerts.is_empty()
    }
}

/// Gives `take` each issue that no rule accepts: first the later file's, in their order, and then the earlier ones that
/// are gone.
fn match_issues<'a>(
    pair: &Pair<'a>,
    rules: &Rules,
    mut take: impl FnMut(MatchedIssue<'a>) -> io::Result<()>,
) -> io::Result<()> {
    let (earlier, later) = (pair.earlier, pair.later);
    // An issue follows its URL to a new address only if it is gone from the old one.
    let mut relocated: HashMap<(Finding, Key), IssueFacts<'_>> = HashMap::default();
    for (finding, issue) in earlier.known_issues() {
        if later.issue_at(finding, earlier.key(issue.url)).is_none() {
            let url = later_key_of_issue(issue, pair);
            if later.issue_at(finding, url).is_some() {
                relocated.entry((finding, url)).or_insert(issue);
            }
        }
    }
    let mut is_carried_on = vec![false; earlier.issues.len()];
    for (finding, issue) in later.known_issues() {
        let url = later.key(issue.url);
        let before = earlier.issue_at(finding, url).or_else(|| relocated.get(&(finding, url)).copied());
        if let Some(before) = before {
            is_carried_on[before.place as usize] = true;
        }
        if !rules.accept(finding, later.text(issue.url).unwrap_or_default(), &later.site) {
            take(MatchedIssue::new(finding, before, Some(issue), pair))?;
        }
    }
    for (finding, issue) in earlier.known_issues().filter(|(_, issue)| !is_carried_on[issue.place as usize]) {
        let was_accepted = rules.accept(finding, earlier.text(issue.url).unwrap_or_default(), &earlier.site);
        if !was_accepted && !rules.accept(finding, &pair.later_address(issue.url).unwrap_or_default(), &later.site) {
            take(MatchedIssue::new(finding, Some(issue), None, pair))?;
        }
    }
    Ok(())
}

/// Returns the key that an earlier issue's URL would have now. A fragment moves with its page, and a relative link is
/// resolved again from the new address of the page that holds it.
fn later_key_of_issue(issue: IssueFacts<'_>, pair: &Pair<'_>) -> Key {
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
        let earlier_references = earlier.map_or(&[][..], IssueFacts::references);
        for before in earlier_references {
            let mut gone = before.count;
            for page in [pair.earlier.key(before.page), pair.later_key(before.page)] {
                let Some(left) = unmatched.get_mut(&page) else { continue };
                let open = gone.min(*left);
                gone -= open;
                *left -= open;
                steps.open += u64::from(open);
            }
            if gone > 0 && earlier.is_some_and(|issue| pair.proves_fixed(finding, issue, before)) {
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

/// An issue's finding, URL, status and steps, as scratch space holds them.
type ListedIssue<'a> = (Finding, Option<Cow<'a, str>>, Option<u16>, Steps);

/// Sorts the list of issues with only the offset of each in memory.
struct ListWriter<'a> {
    scratch: &'a Scratch,
    unsorted: RecordWriter,
    /// These are the issues' offsets in the unsorted list. Most issues of a large site have the same few ranks.
    offsets_by_rank: BTreeMap<IssueRank, Vec<u64>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct IssueRank {
    severity: Severity,
    new_open_and_fixed: Reverse<[u64; 3]>,
}

impl<'a> ListWriter<'a> {
    fn new(scratch: &'a Scratch) -> Self {
        Self { scratch, unsorted: RecordWriter::new(scratch), offsets_by_rank: BTreeMap::new() }
    }

    fn push(&mut self, issue: &MatchedIssue<'_>, pair: &Pair<'_>) -> io::Result<()> {
        let url = match issue.later {
            Some(later) => pair.later.text(later.url).map(Cow::from),
            None => issue.earlier.and_then(|earlier| pair.later_address(earlier.url)),
        };
        let status = issue.later.and_then(|later| later.details().status);
        let listed: ListedIssue<'_> = (issue.finding, url, status, issue.steps);
        let Steps { new, open, fixed, .. } = issue.steps;
        let rank = IssueRank { severity: issue.finding.severity(), new_open_and_fixed: Reverse([new, open, fixed]) };
        self.offsets_by_rank.entry(rank).or_default().push(self.unsorted.push(&listed)?);
        Ok(())
    }

    fn finish(self) -> io::Result<Records> {
        let unsorted = self.unsorted.finish()?;
        let mut issue_at = unsorted.by_offset::<ListedIssue<'_>>()?;
        let mut sorted = RecordWriter::new(self.scratch);
        for offset in self.offsets_by_rank.into_values().flatten() {
            sorted.push(&issue_at(offset)?)?;
        }
        sorted.finish()
    }
}
