//! The audit of a document: all that is known of it, except its links one by one.

use std::io;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::causes::bundles::Bundles;
use super::companions::search::SearchFigures;
use super::findings::counts::FindingCount;
use super::findings::issues::{Group, Issue};
use super::findings::references::{Reference, ReferenceText};
use super::findings::rules::Rules;
use super::findings::table::{Finding, Severity};
use super::hints::Hints;
use super::redirects::{LikelyCheck, OldUrl, RedirectCheck};
use super::structure::Structure;
use super::structure::sections::Sections;
use super::tally::backlinks::Backlinks;
use super::tally::hosts::HostCount;
use super::tally::ids::Key;
use super::tally::outbound::OutboundLinks;
use super::tally::pages::SourcePages;
use super::tally::totals::Totals;
use super::tally::urls::{Suggestion, Urls};
use crate::link::{Base, Site};
use crate::read::{Indexing, Observed, Origin, Shape};
use crate::scratch::Records;
use crate::words::{Note, Sentence};

#[derive(Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub line: u64,
    pub text: String,
    pub why: Sentence,
}

#[derive(Debug)]
pub struct Audit {
    pub site: Site,
    pub shape: Shape,
    pub old_hosts: Vec<String>,
    pub counts_assets: bool,
    /// The reader counted these rows, and the tallies are checked against that number.
    pub rows_read: u64,
    pub crawled_at: Option<Observed>,
    pub totals: Totals,
    pub pages: SourcePages,
    pub hosts: Vec<HostCount>,
    pub referring_hosts: u64,
    pub findings: Vec<FindingCount>,
    /// This host is probably the real site, where the site seems to be named wrongly.
    pub likely_host: Option<String>,
    pub structure: Option<Structure>,
    pub sections: Sections,
    pub backlinks: Option<Backlinks>,
    pub check: Option<RedirectCheck>,
    /// This is set where the table looks like a redirect check, but no option says so.
    pub likely_check: Option<LikelyCheck>,
    pub notes: Vec<Note>,
    pub(super) has_sitemap: bool,
    pub(super) has_backlink_export: bool,
    pub(super) search: Option<SearchFigures>,
    pub(super) outbound: OutboundLinks,
    /// These are the pages that a table of URLs lists, each with whether it may be indexed.
    pub(super) page_rows: Vec<(Box<str>, Indexing)>,
    pub(super) urls: Urls,
    pub(super) skipped: Records,
    pub(super) texts: Records,
    /// The open issues stand here in the order in which they are shown.
    pub(super) groups: Vec<Group>,
    /// A rule accepts these issues, so they are not among `groups`.
    pub(super) accepted: Vec<Group>,
    pub(super) rules: Rules,
    pub(super) hints: Hints,
    pub(super) bundles: OnceLock<Bundles>,
    /// The references are sorted by issue and page.
    pub(super) references: Vec<Reference>,
    pub(super) positions: Vec<String>,
}

impl Audit {
    /// Returns the Search Console table that came in the same request and gave the audit its clicks.
    pub fn search_origin(&self) -> Option<&Origin> {
        self.search.as_ref().filter(|search| search.kept_since.is_none()).map(|search| &search.origin)
    }

    /// Drops the clicks that rank no issue. Call it once the audit's facts are taken, since those need them all.
    pub(crate) fn drop_unused_clicks(&mut self) {
        if let Some(search) = &mut self.search {
            search.keep_only(self.references.iter().flat_map(|reference| [reference.page, reference.url]), &self.urls);
        }
    }

    /// Returns the rules that hold for this audit.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Returns the page of the site that a URL stands for, by its redirects and canonicals.
    pub fn end_of(&self, url: &str) -> Option<&str> {
        self.urls.fold(Key::of(url)).map(|(_, end)| end)
    }

    /// Returns the old URLs of a redirect check. Any other audit has none.
    pub fn old_urls(&self) -> &[OldUrl] {
        self.check.as_ref().map_or(&[], |check| &check.old_urls)
    }

    pub fn skipped_count(&self) -> u64 {
        self.skipped.count()
    }

    pub fn skipped(&self) -> io::Result<impl Iterator<Item = io::Result<Skipped>>> {
        self.skipped.iter()
    }

    pub fn finding(&self, finding: Finding) -> Option<&FindingCount> {
        self.findings.iter().find(|count| count.finding == finding)
    }

    /// Returns every reference in input order, with each suggestion checked against the file.
    pub fn fixes(&self) -> io::Result<impl Iterator<Item = io::Result<ReferenceText<'static>>>> {
        let checked = |mut fix: ReferenceText<'static>| {
            if fix.is_own && !fix.suggested.is_empty() && self.check.is_none() {
                fix.suggested =
                    self.urls.suggest(&fix.target, &fix.suggested, &self.site).url.unwrap_or_default().into();
            }
            fix
        };
        let holds = |fix: &ReferenceText<'_>| {
            self.check.is_some() || fix.finding.is_confirmed(&self.urls, || Key::of(&fix.target))
        };
        let confirmed = self.texts.iter()?.filter(move |fix| fix.as_ref().map_or(true, holds));
        Ok(confirmed.map(move |fix| fix.map(checked)))
    }

    /// Returns the fix list, which has each reference to an error on the site's own pages.
    pub fn error_fixes(&self) -> io::Result<impl Iterator<Item = io::Result<ReferenceText<'static>>>> {
        let accepted: HashSet<(Finding, Key)> = self.accepted.iter().map(|group| (group.finding, group.url)).collect();
        let is_listed = move |fix: &ReferenceText<'_>| {
            fix.is_own
                && fix.finding.severity() == Severity::Error
                && !accepted.contains(&(fix.finding, Key::of(&fix.target)))
        };
        let listed = self.fixes()?.filter(move |fix| fix.as_ref().map_or(true, &is_listed));
        Ok(listed.take(self.error_references() as usize))
    }

    pub fn error_references(&self) -> u64 {
        let errors = self.groups.iter().take_while(|group| group.finding.severity() == Severity::Error);
        errors.filter(|group| group.finding != Finding::WrongHost).map(|group| u64::from(group.references)).sum()
    }

    /// Returns the finding of each issue, in the order of the issues.
    pub fn issue_findings(&self) -> impl ExactSizeIterator<Item = Finding> + Clone {
        self.groups.iter().map(|group| group.finding)
    }

    pub fn issues_of(&self, severity: Severity) -> u64 {
        self.issue_findings().filter(|finding| finding.severity() == severity).count() as u64
    }

    /// Returns how many issues each finding has.
    pub fn issues_by_finding(&self) -> Vec<(Finding, u64)> {
        let mut counts: Vec<(Finding, u64)> = Finding::ALL.iter().map(|finding| (*finding, 0)).collect();
        self.issue_findings().for_each(|finding| counts[finding as usize].1 += 1);
        counts.retain(|(_, count)| *count > 0);
        counts
    }

    pub fn issues(&self) -> io::Result<impl Iterator<Item = io::Result<Issue>>> {
        self.shown(self.groups.iter())
    }

    pub fn accepted_count(&self) -> u64 {
        self.accepted.len() as u64
    }

    pub fn accepted_issues(&self) -> io::Result<impl Iterator<Item = io::Result<Issue>>> {
        self.shown(self.accepted.iter())
    }

    pub fn issues_with(&self, finding: Finding) -> io::Result<impl Iterator<Item = io::Result<Issue>>> {
        self.shown(self.groups.iter().filter(move |group| group.finding == finding))
    }

    /// Returns the issues at these places among all issues.
    pub fn issues_numbered<'a>(&'a self, numbers: &'a [u32]) -> io::Result<impl Iterator<Item = io::Result<Issue>>> {
        self.shown(numbers.iter().map(|number| &self.groups[*number as usize]))
    }

    /// Returns the addresses of the pages on which an issue stands.
    pub fn pages_with(&self, issue: &Issue) -> impl Iterator<Item = &str> {
        let runs = self.references_to(issue.finding, issue.key).chunk_by(|a, b| a.page == b.page);
        let mut numbers: Vec<u32> = runs.filter_map(|run| self.pages.number(run[0].page)).collect();
        numbers.sort_unstable();
        numbers.into_iter().map(|page| &*self.pages.all()[page as usize].address)
    }

    /// Returns one issue's references, sorted by page.
    pub(super) fn references_to(&self, finding: Finding, url: Key) -> &[Reference] {
        let start = self.references.partition_point(|reference| (reference.url, reference.finding) < (url, finding));
        let end = self.references.partition_point(|reference| (reference.url, reference.finding) <= (url, finding));
        &self.references[start..end]
    }

    /// Returns a group's references, sorted by page. `wrong_host` is about the whole file, so it has no references.
    pub(super) fn references_of(&self, group: &Group) -> &[Reference] {
        if group.finding == Finding::WrongHost {
            return &[];
        }
        &self.references[group.first_reference as usize..][..group.references as usize]
    }

    fn shown<'a>(
        &'a self,
        groups: impl Iterator<Item = &'a Group>,
    ) -> io::Result<impl Iterator<Item = io::Result<Issue>>> {
        Ok(groups.map(self.issue_reader(|_| true)?))
    }

    /// Returns a function that gives a group's issue. It has a suggested URL only if `suggests` accepts its finding.
    pub(super) fn issue_reader(
        &self,
        suggests: impl Fn(Finding) -> bool,
    ) -> io::Result<impl FnMut(&Group) -> io::Result<Issue>> {
        let mut fix_at = self.texts.by_offset()?;
        Ok(move |group: &Group| match group.finding {
            Finding::WrongHost => Ok(self.issue(group, self.likely_origin())),
            _ => {
                let mut first: ReferenceText<'_> = fix_at(group.offset)?;
                if !suggests(group.finding) {
                    first.suggested = "".into();
                }
                let issue = self.issue_at(group, first);
                let is_one_relative_link = self.is_written_alike(group, &issue.first_written, &mut fix_at)?;
                Ok(Issue { is_one_relative_link, ..issue })
            }
        })
    }

    /// Returns whether each of an issue's links is relative to its page, and written as the first one is.
    fn is_written_alike(
        &self,
        group: &Group,
        first: &str,
        text_at: &mut impl FnMut(u64) -> io::Result<ReferenceText<'static>>,
    ) -> io::Result<bool> {
        if !group.depends_on_page {
            return Ok(false);
        }
        for reference in self.references_of(group) {
            if reference.offset != group.offset && text_at(reference.offset)?.url != first {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns the origin that the crawled pages use. Its scheme may differ from the one that the site was given with.
    pub(super) fn own_origin(&self) -> String {
        let page = self.structure.as_ref().map(|structure| structure.home.as_str()).or(self
            .pages
            .counted()
            .next()
            .map(|(page, _)| page));
        let page = page.and_then(Base::parse_web).filter(|page| page.host() == self.site.host());
        page.as_ref().unwrap_or(self.site.base()).origin().to_owned()
    }

    /// Returns how many errors and warnings stand on the pages of each section.
    pub fn serious_issues_by_section(&self) -> HashMap<&str, u64> {
        let mut issues = HashMap::default();
        for group in self.groups.iter().filter(|group| group.finding.severity() <= Severity::Warning) {
            let runs = self.references_of(group).chunk_by(|a, b| a.page == b.page);
            let pages = runs.filter_map(|run| self.pages.get(run[0].page));
            let sections: HashSet<&str> = pages.map(|page| self.sections.section_of(&page.address)).collect();
            sections.into_iter().for_each(|section| *issues.entry(section).or_default() += 1);
        }
        issues
    }

    pub(super) fn likely_origin(&self) -> String {
        let site = self.site.base().url();
        let port = site.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}://{}{port}/", site.scheme(), self.likely_host.as_deref().unwrap_or_default())
    }

    fn issue(&self, group: &Group, url: String) -> Issue {
        Issue {
            finding: group.finding,
            severity: group.finding.severity().as_str(),
            advice: self.hint(group.finding, &url),
            url,
            status: group.status,
            references: u64::from(group.references),
            pages: u64::from(group.pages),
            inlinks: self.urls.inlinks(group.url),
            clicks: self.search.is_some().then_some(group.clicks),
            sitewide: group.finding != Finding::BrokenBacklink && self.pages.is_sitewide(u64::from(group.pages)),
            position: self.positions.get(usize::from(group.position)).filter(|position| !position.is_empty()).cloned(),
            suggested: None,
            suggested_seen: false,
            cause: None,
            is_loop: self.urls.is_loop(group.url),
            ends_at: self.urls.broken_end(group.url).map(str::to_owned),
            first_page: None,
            first_line: None,
            first_written: String::new(),
            first_anchor: String::new(),
            is_on_one_page: group.is_on_one_page,
            is_one_relative_link: false,
            key: group.url,
        }
    }

    fn issue_at(&self, group: &Group, first: ReferenceText<'_>) -> Issue {
        let guess = crate::link::without_fragment(&first.suggested);
        let suggestion =
            if guess.is_empty() { Suggestion::default() } else { self.urls.suggest(&first.target, guess, &self.site) };
        let mut issue = Issue {
            suggested: suggestion.url,
            suggested_seen: suggestion.is_seen,
            first_page: Some(first.source.into_owned()).filter(|source| !source.is_empty()),
            first_line: first.line,
            first_written: first.url.into_owned(),
            first_anchor: first.anchor.into_owned(),
            ..self.issue(group, first.target.into_owned())
        };
        if let Some(check) = &self.check {
            check.complete(&mut issue, &self.urls);
        }
        issue
    }
}
