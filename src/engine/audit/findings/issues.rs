//! Groups references into issues, one for each thing to fix, and ranks them.

use std::cmp::Reverse;

use serde::Serialize;

use super::references::Reference;
use super::table::{Finding, Subject};
use crate::audit::companions::search::{SearchFigures, clicks_for_ranking};
use crate::audit::tally::hosts::HostId;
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
    /// As a table of URLs gives them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inlinks: Option<u32>,
    /// Those of the pages that hold it, where Search Console gives them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clicks: Option<u64>,
    pub sitewide: bool,
    pub position: Option<String>,
    pub suggested: Option<String>,
    pub suggested_seen: bool,
    /// The number of its cause, where that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<u32>,
    /// Its redirects lead in a circle.
    #[serde(rename = "loop", skip_serializing_if = "std::ops::Not::not")]
    pub is_loop: bool,
    /// The broken URL at which its redirects end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_at: Option<String>,
    /// Advice for this issue, which replaces its finding's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Sentence>,
    /// Where it first stands: a page, or else a line.
    #[serde(skip)]
    pub first_page: Option<String>,
    #[serde(skip)]
    pub first_line: Option<u64>,
    /// How it is written there, and its text.
    #[serde(skip)]
    pub first_written: String,
    #[serde(skip)]
    pub first_anchor: String,
    /// It is a link that just one named page holds.
    #[serde(skip)]
    pub(crate) is_on_one_page: bool,
    /// All its links are written as `first_written`, which is relative to their pages.
    #[serde(skip)]
    pub(crate) is_one_relative_link: bool,
    #[serde(skip)]
    pub(crate) key: Key,
}

impl Issue {
    /// Whether it comes from a redirect check, where a URL stands as its own page.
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
    pub references: u32,
    pub pages: u32,
    pub clicks: u64,
    /// The page of its first reference.
    pub page: Key,
    /// The issue is about a link that just one named page holds.
    pub is_on_one_page: bool,
    /// The issue is about a link to the site's own host.
    pub is_on_own_host: bool,
    /// Each of its links is written so that its URL depends on its page, as `reset.css` is.
    pub depends_on_page: bool,
    /// The index of the position that most of its references have.
    pub position: u8,
    /// Where the text of its first reference is.
    pub offset: u64,
}

/// By severity, and then by clicks and weight. Leaves `references` sorted by issue and page.
pub fn group(references: &mut [Reference], urls: &Urls, search: Option<&SearchFigures>, threads: usize) -> Vec<Group> {
    sort_by_key(threads, references, |reference| (reference.url, reference.finding, reference.page, reference.offset));
    let clicks = |references: &[Reference]| {
        let own_url = references[0].finding.has_own_clicks().then_some(references[0].url);
        let pages = references.iter().map(|reference| reference.page);
        search.map_or(0, |search| search.clicks_on(pages.chain(own_url), urls))
    };
    let groups = references
        .chunk_by(is_same_issue)
        .map(|references| Group { clicks: clicks(references), ..Group::of(references) });
    let mut groups: Vec<Group> = groups.collect();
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
    /// Its references, or the inlinks that a table of URLs gives it.
    pub fn weight(&self, urls: &Urls) -> u32 {
        urls.inlinks(self.url).unwrap_or(self.references)
    }

    fn of(references: &[Reference]) -> Self {
        let pages = references.chunk_by(|a, b| a.page == b.page).count() as u32;
        Self {
            finding: references[0].finding,
            url: references[0].url,
            status: references.iter().filter_map(|reference| reference.status).max(),
            references: references.len() as u32,
            pages,
            clicks: 0,
            page: references[0].page,
            is_on_one_page: pages == 1 && references[0].names_page,
            is_on_own_host: references[0].host == HostId::default(),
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
