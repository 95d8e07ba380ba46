//! The issues of one file, packed in columns.
//!
//! A large crawl has over a million issues, and a comparison holds those of two crawls. So an issue has no allocation
//! of its own, and its details stay encoded until someone asks for them.

use std::io;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::UrlId;
use crate::audit::findings::table::Finding;
use crate::read::RowKind;
use crate::words::Sentence;

/// This value ends the chain of issues at one URL.
const NO_ISSUE: u32 = u32::MAX;

/// An issue's place is its index in the first four columns, and its place in the order in which a report shows it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct IssueTable {
    /// This holds each issue's index in `codes`.
    code_numbers: Vec<u8>,
    urls: Vec<UrlId>,
    #[serde(with = "as_steps")]
    reference_starts: Vec<u32>,
    /// Neighbours with the same details share their bytes.
    #[serde(with = "as_steps")]
    detail_starts: Vec<u32>,
    references: Vec<OnPage>,
    /// This is the postcard encoding of each issue's [`StoredDetails`].
    details: Vec<u8>,
    /// A later release may no longer know some of these codes of findings.
    codes: Vec<String>,
    /// The URLs that issues suggest or end at are stored once, since thousands of redirects may end at one.
    targets: IndexSet<Box<str>, RandomState>,
    #[serde(skip)]
    index: IssueIndex,
}

#[derive(Debug, Default)]
struct IssueIndex {
    /// This holds the finding of each code, if this release knows it.
    findings: Vec<Option<Finding>>,
    /// This holds the place of the last issue at each URL, by the id of the URL.
    last_at_url: Vec<u32>,
    /// For each issue, this holds the place of the one before it at the same URL.
    previous_at_url: Vec<u32>,
}

/// One issue of an [`IssueTable`].
#[derive(Clone, Copy)]
pub struct IssueFacts<'a> {
    pub url: UrlId,
    pub place: u32,
    table: &'a IssueTable,
}

/// An issue's references on one page.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct OnPage {
    pub page: UrlId,
    pub kind: RowKind,
    pub count: u32,
}

/// A report shows these details of an issue, besides its finding, URL and references.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct IssueDetails {
    pub status: Option<u16>,
    pub inlinks: Option<u32>,
    pub clicks: Option<u64>,
    pub is_sitewide: bool,
    pub is_on_one_page: bool,
    pub is_one_relative_link: bool,
    pub position: Option<String>,
    #[serde(skip)]
    pub suggested: Option<String>,
    pub is_suggestion_seen: bool,
    pub is_loop: bool,
    #[serde(skip)]
    pub ends_at: Option<String>,
    pub advice: Option<Sentence>,
    pub first_page: Option<UrlId>,
    pub first_line: Option<u64>,
    /// The first link is written like this, if that differs from the URL of the issue.
    pub first_written: Option<String>,
    pub first_anchor: String,
}

#[derive(Default, Serialize, Deserialize)]
struct StoredDetails {
    details: IssueDetails,
    /// These two are indexes in [`IssueTable::targets`].
    suggested: Option<usize>,
    ends_at: Option<usize>,
    /// This replaces `first_page` for a finding about a page, so that all such issues have the same bytes.
    is_first_on_itself: bool,
}

impl IssueTable {
    /// Adds an issue. Its references must be sorted by page.
    pub(super) fn push(
        &mut self,
        code: &str,
        url: UrlId,
        references: &[OnPage],
        details: IssueDetails,
    ) -> io::Result<()> {
        let code_number = self.codes.iter().position(|known| known == code).unwrap_or_else(|| {
            self.codes.push(code.to_owned());
            self.codes.len() - 1
        });
        self.code_numbers.push(code_number.try_into().map_err(io::Error::other)?);
        self.urls.push(url);
        self.reference_starts.push(self.references.len().try_into().map_err(io::Error::other)?);
        self.references.extend(references);
        self.push_details(url, details)
    }

    fn push_details(&mut self, url: UrlId, mut details: IssueDetails) -> io::Result<()> {
        let mut number_of = |target: String| self.targets.insert_full(target.into()).0;
        let stored = StoredDetails {
            suggested: details.suggested.take().map(&mut number_of),
            ends_at: details.ends_at.take().map(&mut number_of),
            is_first_on_itself: details.first_page.take_if(|page| *page == url).is_some(),
            details,
        };
        let bytes = postcard::to_stdvec(&stored).map_err(io::Error::other)?;
        let mut start = self.detail_starts.last().copied().unwrap_or_default();
        if self.details[start as usize..] != bytes {
            start = self.details.len().try_into().map_err(io::Error::other)?;
            self.details.extend(bytes);
        }
        self.detail_starts.push(start);
        Ok(())
    }

    /// Frees the room that the columns have grown in reserve, and builds the index.
    pub(super) fn finish(&mut self, url_count: usize) {
        self.code_numbers.shrink_to_fit();
        self.urls.shrink_to_fit();
        self.reference_starts.shrink_to_fit();
        self.detail_starts.shrink_to_fit();
        self.references.shrink_to_fit();
        self.details.shrink_to_fit();
        let mut last_at_url = vec![NO_ISSUE; url_count];
        let chain = |(place, url): (usize, &UrlId)| std::mem::replace(&mut last_at_url[*url as usize], place as u32);
        let previous_at_url = self.urls.iter().enumerate().map(chain).collect();
        let findings = self.codes.iter().map(|code| code.parse().ok()).collect();
        self.index = IssueIndex { findings, last_at_url, previous_at_url };
    }

    pub fn len(&self) -> usize {
        self.urls.len()
    }

    pub fn get(&self, place: u32) -> IssueFacts<'_> {
        IssueFacts { url: self.urls[place as usize], place, table: self }
    }

    /// Returns the issues whose finding this release knows.
    pub fn known(&self) -> impl Iterator<Item = (Finding, IssueFacts<'_>)> {
        (0..self.len() as u32).filter_map(|place| Some((self.finding_of(place)?, self.get(place))))
    }

    pub fn find(&self, finding: Finding, url: UrlId) -> Option<IssueFacts<'_>> {
        let mut place = self.index.last_at_url[url as usize];
        while place != NO_ISSUE && self.finding_of(place) != Some(finding) {
            place = self.index.previous_at_url[place as usize];
        }
        (place != NO_ISSUE).then(|| self.get(place))
    }

    fn finding_of(&self, place: u32) -> Option<Finding> {
        self.index.findings[usize::from(self.code_numbers[place as usize])]
    }
}

impl<'a> IssueFacts<'a> {
    /// Returns the references, sorted by page.
    pub fn references(self) -> &'a [OnPage] {
        let IssueTable { references, reference_starts, .. } = self.table;
        let start = reference_starts[self.place as usize] as usize;
        let end = reference_starts.get(self.place as usize + 1).map_or(references.len(), |next| *next as usize);
        &references[start..end]
    }

    pub fn reference_count(self) -> u64 {
        self.references().iter().map(|on_page| u64::from(on_page.count)).sum()
    }

    pub fn references_on(self, page: UrlId) -> u32 {
        let references = self.references();
        references.binary_search_by_key(&page, |on_page| on_page.page).map_or(0, |place| references[place].count)
    }

    pub fn details(self) -> IssueDetails {
        let bytes = &self.table.details[self.table.detail_starts[self.place as usize] as usize..];
        // The bytes were encoded above, and stored ones have passed a checksum, so they decode.
        let stored: StoredDetails = postcard::from_bytes(bytes).unwrap_or_default();
        let target = |number: usize| self.table.targets[number].to_string();
        IssueDetails {
            suggested: stored.suggested.map(target),
            ends_at: stored.ends_at.map(target),
            first_page: if stored.is_first_on_itself { Some(self.url) } else { stored.details.first_page },
            ..stored.details
        }
    }
}

/// Stores rising numbers as the steps between them, which pack far better.
mod as_steps {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(numbers: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        let mut previous = 0;
        serializer.collect_seq(numbers.iter().map(|number| number - std::mem::replace(&mut previous, *number)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        Ok(super::super::sums_of(&Vec::deserialize(deserializer)?).collect())
    }
}
