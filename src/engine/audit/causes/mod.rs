//! Describes causes as a report shows them. A cause is all the issues that one edit or one ticket would fix.
//!
//! [`sorter`] decides which issues belong together, and holds them as [`bundles`] of numbers until they are shown.

pub mod bundles;
mod rewrite;
pub mod sorter;

use std::io;

use serde::{Serialize, Serializer};

use self::bundles::{Bundle, Bundles, CauseKind};
use self::sorter::{FINDINGS_OF_REWRITES, IssueList, IssueOutline};
use crate::audit::findings::issues::Issue;
use crate::audit::findings::references::{Reference, ReferenceText};
use crate::audit::findings::table::Finding;
use crate::audit::result::Audit;
use crate::audit::structure::sections::SectionNames;
use crate::audit::tally::ids::{Key, sorted_set};
use crate::link::Site;

const EXAMPLES: usize = 5;

#[derive(Debug, Clone, Serialize)]
pub struct Cause<'a> {
    pub finding: Finding,
    pub severity: &'static str,
    pub kind: CauseKind,
    pub subject: String,
    pub issues: u64,
    pub references: u64,
    pub pages: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clicks: Option<u64>,
    /// These are the cause's first few issues. There is at least one.
    #[serde(rename = "urls", serialize_with = "as_urls")]
    pub examples: Vec<Issue>,
    /// These are the numbers of all its issues, for [`Audit::issues_numbered`].
    #[serde(skip)]
    pub members: &'a [u32],
}

/// A page that holds a cause, as a ticket lists it.
#[derive(Debug)]
pub struct PageWithLinks {
    /// The page is on the site, unless its links are backlinks.
    pub address: String,
    /// These are the first few of the page's `all_links`, in the order of the input.
    pub links: Vec<ReferenceText<'static>>,
    pub all_links: u64,
}

fn as_urls<S: Serializer>(issues: &[Issue], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(issues.iter().map(|issue| &issue.url))
}

impl<'a> Cause<'a> {
    /// Describes a bundle by `members`, which are all or some of its issues. `read` is a [reader](IssueList::reader) of
    /// the list.
    pub(crate) fn describe(
        bundle: &Bundle,
        members: &'a [u32],
        list: &impl IssueList,
        read: &mut impl FnMut(u32) -> io::Result<Issue>,
    ) -> io::Result<Self> {
        let examples: Vec<Issue> = members.iter().take(EXAMPLES).copied().map(read).collect::<io::Result<_>>()?;
        let pages = sorted_set(members.iter().flat_map(|issue| list.pages_of(*issue)));
        Ok(Self {
            finding: bundle.finding,
            severity: bundle.finding.severity().as_str(),
            kind: bundle.kind,
            subject: bundle.subject.as_deref().unwrap_or(&examples[0].url).to_owned(),
            issues: members.len() as u64,
            references: members.iter().map(|issue| list.references_and_inlinks(*issue).0).sum(),
            pages: pages.len() as u64,
            clicks: list.clicks_of(bundle.finding, members),
            examples,
            members,
        })
    }

    /// Returns the causes with these numbers among all of a list's.
    pub(crate) fn numbered(
        list: &'a impl IssueList,
        bundles: &'a Bundles,
        numbers: impl ExactSizeIterator<Item = usize>,
    ) -> io::Result<impl ExactSizeIterator<Item = io::Result<Self>>> {
        let mut read = list.reader()?;
        Ok(numbers.map(move |number| {
            let bundle = &bundles.all[number];
            Self::describe(bundle, bundles.members_of(bundle), list, &mut read)
        }))
    }

    /// Lets a cause outlive the list that its issues are numbered in.
    pub(crate) fn without_members(self) -> Cause<'static> {
        let Self { finding, severity, kind, subject, issues, references, pages, clicks, examples, .. } = self;
        Cause { finding, severity, kind, subject, issues, references, pages, clicks, examples, members: &[] }
    }
}

impl IssueList for Audit {
    fn site(&self) -> &Site {
        &self.site
    }

    fn section_names(&self) -> &SectionNames {
        &self.sections.names
    }

    fn findings(&self) -> Vec<Finding> {
        self.issue_findings().collect()
    }

    fn reader(&self) -> io::Result<impl FnMut(u32) -> io::Result<Issue>> {
        let mut read = self.issue_reader(|_| true)?;
        Ok(move |number: u32| read(&self.groups[number as usize]))
    }

    /// Checking a suggested URL builds a set of all the file's URLs, which makes a list of a million links 5% slower.
    fn reader_for_sorting(&self) -> io::Result<impl FnMut(u32) -> io::Result<Issue>> {
        let mut read = self.issue_reader(|finding| FINDINGS_OF_REWRITES.contains(&finding) || self.check.is_some())?;
        Ok(move |number: u32| read(&self.groups[number as usize]))
    }

    fn outline(&self, number: u32) -> Option<IssueOutline> {
        let group = &self.groups[number as usize];
        Some(IssueOutline {
            only_page: group.is_on_one_page.then_some(group.page),
            host: group.host,
            has_fixed_target: !group.depends_on_page && self.check.is_none(),
        })
    }

    fn references_and_inlinks(&self, number: u32) -> (u64, Option<u32>) {
        let group = &self.groups[number as usize];
        (u64::from(group.references), self.urls.inlinks(group.url))
    }

    fn pages_of(&self, number: u32) -> impl Iterator<Item = Key> {
        self.references_of(&self.groups[number as usize]).iter().map(|reference| reference.page)
    }

    fn clicks_on_pages(&self, pages: impl Iterator<Item = Key>) -> Option<u64> {
        Some(self.search.as_ref()?.clicks_on(pages, &self.urls))
    }

    fn url_of(&self, number: u32) -> Key {
        self.groups[number as usize].url
    }

    fn all_clicks(&self) -> u64 {
        self.search.as_ref().map_or(0, |search| search.all_clicks)
    }
}

impl Audit {
    /// Returns the causes, the most serious first.
    pub fn causes(&self) -> io::Result<impl ExactSizeIterator<Item = io::Result<Cause<'_>>>> {
        self.causes_numbered(0..self.bundles()?.all.len())
    }

    /// Returns the finding of each cause, in the order of the causes.
    pub fn cause_findings(&self) -> io::Result<impl ExactSizeIterator<Item = Finding>> {
        Ok(self.bundles()?.all.iter().map(|bundle| bundle.finding))
    }

    pub fn causes_to_fix_first(&self) -> io::Result<Vec<Cause<'_>>> {
        self.causes_numbered(self.bundles()?.to_fix_first().into_iter())?.collect()
    }

    /// Returns each issue with the number of its cause.
    pub fn issues_with_causes(&self) -> io::Result<impl Iterator<Item = io::Result<Issue>>> {
        let causes = &self.bundles()?.of_issue;
        Ok(self.issues()?.zip(causes).map(|(issue, cause)| Ok(Issue { cause: Some(*cause), ..issue? })))
    }

    /// Sorts the issues into causes on the first call, so that an output without causes never pays for that.
    fn bundles(&self) -> io::Result<&Bundles> {
        if let Some(bundles) = self.bundles.get() {
            return Ok(bundles);
        }
        let bundles = sorter::sort(self)?;
        Ok(self.bundles.get_or_init(|| bundles))
    }

    /// Returns the causes with these numbers.
    pub fn causes_numbered(
        &self,
        numbers: impl ExactSizeIterator<Item = usize>,
    ) -> io::Result<impl ExactSizeIterator<Item = io::Result<Cause<'_>>>> {
        Cause::numbered(self, self.bundles()?, numbers)
    }

    /// Returns the first pages that hold a cause, in the order of the input, each with its first links.
    pub fn pages_holding(
        &self,
        cause: &Cause<'_>,
        most_pages: usize,
        most_links: usize,
    ) -> io::Result<Vec<PageWithLinks>> {
        let groups = cause.members.iter().map(|issue| &self.groups[*issue as usize]);
        let references = groups.flat_map(|group| self.references_of(group));
        self.group_by_page(references.collect(), most_pages, most_links)
    }

    /// Returns the pages of other sites that link to a broken URL.
    pub fn pages_linking_to(&self, issue: &Issue) -> io::Result<Vec<String>> {
        let pages = self.group_by_page(self.references_to(issue.finding, issue.key).iter().collect(), usize::MAX, 1)?;
        Ok(pages.into_iter().map(|page| page.address).collect())
    }

    fn group_by_page(
        &self,
        mut references: Vec<&Reference>,
        most_pages: usize,
        most_links: usize,
    ) -> io::Result<Vec<PageWithLinks>> {
        references.sort_unstable_by_key(|reference| (reference.page, reference.offset));
        let mut pages: Vec<&[&Reference]> = references.chunk_by(|a, b| a.page == b.page).collect();
        pages.sort_unstable_by_key(|on_page| on_page[0].offset);
        let mut text_at = self.texts.by_offset::<ReferenceText<'static>>()?;
        let with_links = |on_page: &[&Reference]| {
            let links = on_page.iter().take(most_links).map(|reference| text_at(reference.offset));
            let links: Vec<ReferenceText<'static>> = links.collect::<io::Result<_>>()?;
            let address = match self.pages.get(on_page[0].page) {
                Some(page) => page.address.to_string(),
                None => links.first().map(|link| link.source.to_string()).unwrap_or_default(),
            };
            Ok(PageWithLinks { address, links, all_links: on_page.len() as u64 })
        };
        pages.into_iter().take(most_pages).map(with_links).collect()
    }
}
