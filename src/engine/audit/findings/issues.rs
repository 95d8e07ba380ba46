//! Groups references into issues, one for each thing to fix, and ranks them.

use std::cmp::Reverse;

use serde::Serialize;

use super::references::Reference;
use super::table::{Finding, Subject};
use crate::audit::companions::search::{SearchFigures, clicks_for_ranking};
use crate::audit::tally::hosts::Hosts;
use crate::audit::tally::ids::Key;
use crate::audit::tally::urls::Urls;
use crate::parallel::sort_by_key;
use crate::words::Sentence;

/// A finding at one URL, as it is shown.
#[derive(Debug, Clone, Serialize)]
pub struct Issue {
    pub finding: Finding,
    pub severity: &'static str,
    pub url: String,
    pub status: Option<u16>,
    pub references: u64,
    pub pages: u64,
    /// The inlinks are known only where a table of URLs gives them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inlinks: Option<u32>,
    /// These are the clicks of the pages that hold the issue, where Search Console gives them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clicks: Option<u64>,
    pub sitewide: bool,
    pub position: Option<String>,
    pub suggested: Option<String>,
    pub suggested_seen: bool,
    /// This is the number of the issue's cause, where that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<u32>,
    /// The URL's redirects lead in a circle.
    #[serde(rename = "loop", skip_serializing_if = "std::ops::Not::not")]
    pub is_loop: bool,
    /// The URL's redirects end at this broken URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_at: Option<String>,
    /// This advice replaces the finding's usual advice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Sentence>,
    /// The issue first occurs on this page or, where the file names none, on `first_line`.
    #[serde(skip)]
    pub first_page: Option<String>,
    #[serde(skip)]
    pub first_line: Option<u64>,
    /// These two give the first link as it is written, and its text.
    #[serde(skip)]
    pub first_written: String,
    #[serde(skip)]
    pub first_anchor: String,
    /// The issue is about a link that just one named page holds.
    #[serde(skip)]
    pub(crate) is_on_one_page: bool,
    /// All of the issue's links are written as `first_written`, which is relative to their pages.
    #[serde(skip)]
    pub(crate) is_one_relative_link: bool,
    #[serde(skip)]
    pub(crate) key: Key,
}

impl Issue {
    /// Returns whether the issue comes from a redirect check, where a URL stands as its own page.
    pub fn is_about_an_old_url(&self) -> bool {
        let is_own_page = || self.first_page.as_ref() == Some(&self.url);
        self.finding.definition().subject == Subject::OldUrls
            || (self.finding == Finding::BrokenRedirect && is_own_page())
    }
}

/// An issue without its texts, which stay on disk until it is shown.
#[derive(Debug, Clone, Copy)]
pub struct Group {
    pub finding: Finding,
    pub url: Key,
    pub status: Option<u16>,
    /// The issue's references start at this index of the sorted references.
    pub first_reference: u32,
    pub references: u32,
    pub pages: u32,
    pub clicks: u64,
    /// The issue's first reference is on this page.
    pub page: Key,
    /// The issue is about a link that just one named page holds.
    pub is_on_one_page: bool,
    /// This is the key of the host that the issue's links lead to.
    pub host: Key,
    /// Each of its links is written so that its URL depends on its page, as `reset.css` is.
    pub depends_on_page: bool,
    /// This is the index of the position that most of the issue's references have.
    pub position: u8,
    /// This is the offset of the text of the issue's first reference.
    pub offset: u64,
}

/// Returns the issues by severity, and then by clicks and weight. It leaves `references` sorted by issue and page.
pub fn group(
    references: &mut [Reference],
    urls: &Urls,
    hosts: &Hosts,
    search: Option<&SearchFigures>,
    threads: usize,
) -> Vec<Group> {
    sort_by_key(threads, references, |reference| (reference.url, reference.finding, reference.page, reference.offset));
    let clicks = |references: &[Reference]| {
        let own_url = references[0].finding.has_own_clicks().then_some(references[0].url);
        let pages = references.iter().map(|reference| reference.page);
        search.map_or(0, |search| search.clicks_on(pages.chain(own_url), urls))
    };
    let mut groups = Vec::new();
    let mut first_reference = 0;
    for references in references.chunk_by(is_same_issue) {
        groups.push(Group { first_reference, clicks: clicks(references), ..Group::new(references, hosts) });
        first_reference += references.len() as u32;
    }
    groups.shrink_to_fit();
    sort_by_key(threads, &mut groups, |group| {
        let clicks = search.map_or(0, |search| clicks_for_ranking(group.clicks, search.all_clicks));
        (group.finding.severity(), Reverse((clicks, group.weight(urls))), group.finding, group.offset)
    });
    groups
}

fn is_same_issue(a: &Reference, b: &Reference) -> bool {
    (a.url, a.finding) == (b.url, b.finding)
}

impl Group {
    /// Returns the inlinks that a table of URLs gives for the issue, or else the number of its references.
    pub fn weight(&self, urls: &Urls) -> u32 {
        urls.inlinks(self.url).unwrap_or(self.references)
    }

    fn new(references: &[Reference], hosts: &Hosts) -> Self {
        let pages = references.chunk_by(|a, b| a.page == b.page).count() as u32;
        Self {
            finding: references[0].finding,
            url: references[0].url,
            status: references.iter().filter_map(|reference| reference.status).max(),
            first_reference: 0,
            references: references.len() as u32,
            pages,
            clicks: 0,
            page: references[0].page,
            is_on_one_page: pages == 1 && references[0].names_page,
            host: Key::of(hosts.name(references[0].host)),
            depends_on_page: references.iter().all(|reference| reference.depends_on_page),
            position: commonest_position(references),
            offset: references.iter().map(|reference| reference.offset).min().unwrap_or_default(),
        }
    }
}

fn commonest_position(references: &[Reference]) -> u8 {
    if let [only] = references {
        return only.position;
    }
    let mut positions: Vec<u8> = references.iter().map(|reference| reference.position).collect();
    positions.sort_unstable();
    positions.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
