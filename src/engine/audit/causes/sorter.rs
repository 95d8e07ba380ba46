//! Decides which issues belong together. Each kind of cause takes the issues that the kinds before it have left.

use std::cmp::Reverse;
use std::io;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::bundles::{Bundle, Bundles, CauseKind};
use super::rewrite;
use crate::audit::companions::search::clicks_for_ranking;
use crate::audit::findings::issues::Issue;
use crate::audit::findings::table::{Finding, Severity, Subject};
use crate::audit::structure::sections::{ROOT, SectionNames};
use crate::audit::tally::ids::Key;
use crate::link::{Base, Resolved, Site};

const FEWEST_ALIKE: usize = 3;
const FEWEST_IN_A_SECTION: usize = 5;
/// The issues of these findings on one host are one cause, however few they are, and one rule accepts them.
pub const FINDINGS_OF_HOSTS: [Finding; 4] =
    [Finding::OldHost, Finding::StagingHost, Finding::WwwTwin, Finding::PlainHttp];
/// One replacement in the URLs may fix many issues of these findings, so their suggested URLs decide their cause.
pub const FINDINGS_OF_REWRITES: [Finding; 2] = [Finding::Redirected, Finding::OutsideBase];

/// Issues that can be sorted into causes: those of an audit, of a stored entry, or of two files together.
///
/// An issue's number is its place in the order in which issues are shown.
pub trait IssueList {
    fn site(&self) -> &Site;

    fn section_names(&self) -> &SectionNames;

    /// Returns the finding of each issue.
    fn findings(&self) -> Vec<Finding>;

    /// Returns a function that gives an issue with its texts, which may have to be read from scratch space.
    fn reader(&self) -> io::Result<impl FnMut(u32) -> io::Result<Issue>>;

    /// Does what [`Self::reader`] does, but may leave out a suggested URL that [`sort`] would not look at.
    fn reader_for_sorting(&self) -> io::Result<impl FnMut(u32) -> io::Result<Issue>> {
        self.reader()
    }

    /// Returns what is known of an issue without reading its texts, if the list knows that much.
    fn outline(&self, _number: u32) -> Option<IssueOutline> {
        None
    }

    /// Returns an issue's number of references, and the inlinks that a table of URLs gives for it.
    fn references_and_inlinks(&self, number: u32) -> (u64, Option<u32>);

    /// Returns the pages that hold an issue. A page may come more than once.
    fn pages_of(&self, number: u32) -> impl Iterator<Item = Key>;

    /// Sums the clicks of some pages, counting each once. Returns `None` without Search Console's table.
    fn clicks_on_pages(&self, pages: impl Iterator<Item = Key>) -> Option<u64>;

    /// Returns the clicks of the whole site.
    fn all_clicks(&self) -> u64;

    fn url_of(&self, number: u32) -> Key;

    /// Returns the clicks that some issues of one finding affect.
    fn clicks_of(&self, finding: Finding, issues: &[u32]) -> Option<u64> {
        let own_urls = issues.iter().filter(|_| finding.has_own_clicks()).map(|issue| self.url_of(*issue));
        self.clicks_on_pages(issues.iter().flat_map(|issue| self.pages_of(*issue)).chain(own_urls))
    }
}

/// Enough of an issue to sort most of a large site's issues, which saves reading their texts from scratch space.
pub struct IssueOutline {
    /// This is set if one named page holds all of the issue's links.
    pub only_page: Option<Key>,
    /// This is the key of the host that the issue's links lead to.
    pub host: Key,
    /// The issue's URL does not depend on the page, as it would for `reset.css`. This is false in a redirect check,
    /// whose rows are no links.
    pub has_fixed_target: bool,
}

impl IssueOutline {
    /// Returns the only kind of cause that could gather the issue, if the outline is enough to tell.
    fn only_kind(&self, finding: Finding, own_host: Key) -> Option<CauseKind> {
        if FINDINGS_OF_HOSTS.contains(&finding) {
            return Some(CauseKind::Host);
        }
        let is_about_links = matches!(finding.definition().subject, Subject::Links | Subject::Rows | Subject::Assets);
        let is_plain_internal_link = is_about_links && self.host == own_host && self.has_fixed_target;
        (is_plain_internal_link && !FINDINGS_OF_REWRITES.contains(&finding)).then_some(CauseKind::Page)
    }
}

/// These kinds gather errors and warnings, and are tried in this order.
const GATHERING_KINDS: [CauseKind; 5] =
    [CauseKind::Host, CauseKind::Rewrite, CauseKind::Written, CauseKind::Page, CauseKind::Section];

/// For a redirect check, the narrowest rule comes first. All its URLs are on one host, which would take them all.
const KINDS_FOR_OLD_URLS: [CauseKind; 3] = [CauseKind::Rewrite, CauseKind::Section, CauseKind::Host];

/// The issues of one finding that share a subject, by the key of that subject. Most subjects are never shown.
type Candidates = IndexMap<(Finding, Key), Vec<u32>, RandomState>;

/// Returns the subject of the cause of this kind that an issue could join.
fn subject_of(issue: &Issue, kind: CauseKind, list: &impl IssueList) -> Option<String> {
    if issue.is_about_an_old_url() {
        return rule_for_old_url(issue, kind);
    }
    let site = list.site();
    match kind {
        CauseKind::Host => {
            let mut url = Resolved::default();
            url.parse(&issue.url).ok()?;
            let host = url.host()?;
            let is_elsewhere = !issue.sitewide && !site.covers(site.reason(Some(host)));
            let is_about_its_host = FINDINGS_OF_HOSTS.contains(&issue.finding);
            (is_about_its_host || (is_elsewhere && issue.finding != Finding::WrongHost)).then(|| host.to_owned())
        }
        CauseKind::Rewrite => {
            let is_replaceable = FINDINGS_OF_REWRITES.contains(&issue.finding);
            issue.suggested.as_ref().filter(|_| is_replaceable).map(|target| rewrite::between(&issue.url, target))
        }
        CauseKind::Written => issue.is_one_relative_link.then(|| issue.first_written.clone()),
        CauseKind::Page => issue.first_page.clone().filter(|_| issue.is_on_one_page),
        CauseKind::Section => {
            let is_about_pages = issue.finding.definition().subject == Subject::Pages;
            let section = is_about_pages.then(|| list.section_names().section_of(&issue.url))?;
            (section != ROOT).then(|| section.to_owned())
        }
        CauseKind::Finding | CauseKind::Url => None,
    }
}

/// Returns the redirect rule that would fix an old URL together with others.
fn rule_for_old_url(issue: &Issue, kind: CauseKind) -> Option<String> {
    let url = Base::parse_web(&issue.url)?;
    match kind {
        CauseKind::Host => Some(url.host().to_owned()),
        // The status of a server's redirects is usually one setting.
        _ if issue.finding == Finding::TemporaryRedirect => None,
        CauseKind::Rewrite => {
            let target = Base::parse_web(issue.suggested.as_ref()?)?;
            let on_old_host = target.as_str().replacen(target.origin(), url.origin(), 1);
            let is_new_rule = on_old_host != issue.url && issue.suggested != issue.ends_at;
            is_new_rule.then(|| rewrite::between(&issue.url, &on_old_host))
        }
        CauseKind::Section => {
            url.url().path().trim_start_matches('/').split_once('/').map(|(folder, _)| format!("/{folder}/"))
        }
        CauseKind::Finding | CauseKind::Written | CauseKind::Page | CauseKind::Url => None,
    }
}

fn fewest_issues(kind: CauseKind, finding: Finding) -> usize {
    match kind {
        CauseKind::Host if FINDINGS_OF_HOSTS.contains(&finding) => 1,
        CauseKind::Finding | CauseKind::Url => 1,
        CauseKind::Host | CauseKind::Rewrite | CauseKind::Written | CauseKind::Page => FEWEST_ALIKE,
        CauseKind::Section => FEWEST_IN_A_SECTION,
    }
}

pub fn sort(list: &impl IssueList) -> io::Result<Bundles> {
    let findings = list.findings();
    let mut notices: IndexMap<Finding, Vec<u32>, RandomState> = IndexMap::default();
    let mut candidates = GATHERING_KINDS.map(|kind| (kind, Candidates::default()));
    let mut rules = KINDS_FOR_OLD_URLS.map(|kind| (kind, Candidates::default()));
    let own_host = Key::of(list.site().host());
    let mut read = list.reader_for_sorting()?;
    for (number, finding) in (0..).zip(&findings) {
        if finding.severity() == Severity::Notice {
            notices.entry(*finding).or_default().push(number);
            continue;
        }
        let outline = list.outline(number);
        let only_kind = outline.as_ref().and_then(|outline| outline.only_kind(*finding, own_host));
        let issue = only_kind.is_none().then(|| read(number)).transpose()?;
        let is_old_url = issue.as_ref().is_some_and(Issue::is_about_an_old_url);
        for (kind, candidates) in if is_old_url { &mut rules[..] } else { &mut candidates[..] } {
            let subject = match (&outline, &issue) {
                _ if only_kind.is_some_and(|only| only != *kind) => None,
                (Some(outline), _) if *kind == CauseKind::Page => outline.only_page,
                (_, Some(issue)) => subject_of(issue, *kind, list).map(|subject| Key::of(&subject)),
                // The issue's texts were not read and its kind is not `Page`, so it is gathered by its host.
                (Some(outline), None) => Some(outline.host),
                (None, None) => None,
            };
            if let Some(subject) = subject {
                candidates.entry((*finding, subject)).or_default().push(number);
            }
        }
    }

    let mut sorter = Sorter { list, is_taken: vec![false; findings.len()], all: Vec::new(), members: Vec::new() };
    for (finding, issues) in notices {
        sorter.add(finding, CauseKind::Finding, Some(finding.code().into()), &issues);
    }
    for (kind, candidates) in candidates.into_iter().chain(rules) {
        for ((finding, _), mut issues) in candidates {
            issues.retain(|issue| !sorter.is_taken[*issue as usize]);
            if issues.len() >= fewest_issues(kind, finding) {
                let subject = subject_of(&read(issues[0])?, kind, list);
                sorter.add(finding, kind, subject.map(Box::from), &issues);
            }
        }
    }
    for (number, finding) in (0..).zip(findings) {
        if !sorter.is_taken[number as usize] {
            sorter.add(finding, CauseKind::Url, None, &[number]);
        }
    }
    Ok(sorter.ranked())
}

struct Sorter<'a, List> {
    list: &'a List,
    /// This says for each issue whether it is in a bundle yet.
    is_taken: Vec<bool>,
    all: Vec<Bundle>,
    members: Vec<u32>,
}

impl<List: IssueList> Sorter<'_, List> {
    fn add(&mut self, finding: Finding, kind: CauseKind, subject: Option<Box<str>>, issues: &[u32]) {
        let start = self.members.len() as u32;
        self.members.extend(issues);
        issues.iter().for_each(|issue| self.is_taken[*issue as usize] = true);
        let references = issues.iter().map(|issue| self.list.references_and_inlinks(*issue).0).sum();
        self.all.push(Bundle { finding, kind, subject, references, members: start..self.members.len() as u32 });
    }

    /// Orders the bundles by severity, and within that by clicks and by the number of links.
    fn ranked(self) -> Bundles {
        let Self { list, is_taken, mut all, members } = self;
        let members_of = |bundle: &Bundle| &members[bundle.members.start as usize..bundle.members.end as usize];
        let all_clicks = list.all_clicks();
        let weight_of = |issue: &u32| {
            let (references, inlinks) = list.references_and_inlinks(*issue);
            inlinks.map_or(references, u64::from)
        };
        all.sort_by_cached_key(|bundle| {
            let issues = members_of(bundle);
            let is_about_links = bundle.finding != Finding::WrongHost;
            let clicks = list.clicks_of(bundle.finding, issues);
            let importance =
                (clicks_for_ranking(clicks.unwrap_or_default(), all_clicks), issues.iter().map(weight_of).sum::<u64>());
            (bundle.finding.severity(), is_about_links, Reverse(importance), issues[0])
        });
        let mut of_issue = vec![0; is_taken.len()];
        for (number, bundle) in (0..).zip(&all) {
            members_of(bundle).iter().for_each(|issue| of_issue[*issue as usize] = number);
        }
        Bundles { all, members, of_issue }
    }
}
