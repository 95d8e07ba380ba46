//! Converts an entry of data format 2 or 3 into facts. This happens once, when stored data is migrated.
//!
//! Format 2 stored a snapshot: the issues with their references, as deflated postcard. Format 3 put an outline of the
//! crawl behind that, and added a digest: what a site's page showed, as deflated JSON.

use std::io::Read;

use flate2::read::DeflateDecoder;
use foldhash::HashMap;
use serde::Deserialize;

use super::{
    ExternalHostFacts, Facts, IssueDetails, IssueTable, Node, OnPage, PageFacts, Shows, TextOrHash, ToldAlert, UrlId,
    UrlIndex, UrlList, sums_of,
};
use crate::audit::findings::table::{Finding, Needs, Subject};
use crate::audit::structure::sections::SectionNames;
use crate::audit::tally::ids::{Key, sorted_set};
use crate::link::{Resolved, Site};
use crate::read::RowKind;
use crate::words::Sentence;

/// An entry as a database of an older data format holds it.
pub struct OlderEntryBytes<'a> {
    pub site: Site,
    pub format: &'a str,
    pub is_crawl: bool,
    pub is_filtered: bool,
    pub counts_assets: bool,
    pub snapshot: &'a [u8],
    pub digest: Option<&'a [u8]>,
}

#[derive(Deserialize)]
struct StoredSnapshot {
    issues: Vec<SnapshotIssue>,
    old_hosts: Vec<String>,
    hosts: Option<Vec<Key>>,
}

#[derive(Deserialize)]
struct SnapshotIssue {
    code: String,
    key: Key,
    url: Option<String>,
    /// Each item is a page, the kind of row, and the number of references.
    references: Vec<(Key, RowKind, u32)>,
}

#[derive(Deserialize)]
struct StoredOutline {
    revision: u32,
    _format: String,
    origin: String,
    section_names: SectionNames,
    /// Each item is a section's name and the external hosts that it links to.
    sections: Vec<(String, Vec<Key>)>,
    /// Each item is a crawled page's address, which is a path if it is on `origin`, and its inlinks.
    pages: Option<Vec<(String, u32)>>,
    /// For each of `pages`, this holds the steps between the indexes of the pages that it links to.
    links: Option<Vec<Vec<u32>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredDigest {
    alerts: Vec<Sentence>,
    causes: Vec<DigestCause>,
    issues: Vec<DigestIssue>,
    accepted: Vec<DigestIssue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DigestCause {
    kind: String,
    subject: String,
    detail: Sentence,
    clicks: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DigestIssue {
    finding: String,
    url: String,
    cause: Option<usize>,
    status: Option<u16>,
    inlinks: Option<u32>,
    clicks: Option<u64>,
    sitewide: bool,
    position: Option<String>,
    suggested: Option<String>,
    suggested_seen: bool,
    #[serde(rename = "loop")]
    is_loop: bool,
    ends_at: Option<String>,
}

/// An issue on its way into the table of today's format.
struct ConvertedIssue {
    code: String,
    url: UrlId,
    references: Vec<OnPage>,
    details: IssueDetails,
}

impl OlderEntryBytes<'_> {
    /// Returns `None` if the snapshot is damaged.
    pub fn into_facts(self) -> Option<Facts> {
        let bytes = inflate(self.snapshot)?;
        let (snapshot, rest): (StoredSnapshot, &[u8]) = postcard::take_from_bytes(&bytes).ok()?;
        let outline: Option<StoredOutline> =
            if rest.is_empty() { None } else { Some(postcard::from_bytes(rest).ok()?) };
        let digest = self.digest.and_then(inflate).and_then(|json| serde_json::from_slice(&json).ok());
        let digest: StoredDigest = digest.unwrap_or_default();

        let origins = match &outline {
            Some(outline) => vec![outline.origin.clone()],
            None => ["https", "http"].map(|scheme| format!("{scheme}://{}", self.site.host())).into(),
        };
        let mut urls = UrlList::default();
        outline.iter().for_each(|outline| add_pages(outline, &mut urls));
        let told_clicks = told_clicks(&snapshot.issues, &digest);
        let issues = issues(snapshot.issues, &digest, self.is_crawl, &mut urls);
        let issues = with_named_pages(issues, &digest, &self.site, &mut urls);
        let has_structure = outline.as_ref().is_some_and(|outline| outline.pages.is_some());
        let shows = self.shows(has_structure, &issues);
        let mut table = IssueTable::default();
        for issue in issues {
            table.push(&issue.code, issue.url, &issue.references, issue.details).ok()?;
        }
        let facts = Facts {
            revision: outline.as_ref().map_or(0, |outline| outline.revision),
            origins,
            format: self.format.to_owned(),
            old_hosts: snapshot.old_hosts,
            shows,
            internal_links: 0,
            internal_nofollow: None,
            sections: outline.iter().flat_map(|outline| &outline.sections).map(|(name, _)| name.clone()).collect(),
            hosts: hosts(snapshot.hosts.unwrap_or_default(), outline.as_ref()),
            section_names: outline.map(|outline| outline.section_names).unwrap_or_default(),
            home: None,
            urls: urls.urls,
            destinations: Vec::new(),
            pointers: Vec::new(),
            clicks: None,
            backlinks: None,
            issues: table,
            told_alerts: Some(digest.alerts.into_iter().map(told_alert).collect()),
            told_clicks,
            site: self.site,
            index: UrlIndex::default(),
        };
        Some(facts.indexed())
    }

    /// These formats did not record which companions came with a crawl, so only an issue proves that one did.
    fn shows(&self, structure: bool, issues: &[ConvertedIssue]) -> Shows {
        let could_raise = |finding: &&Finding| match finding.definition().needs {
            Needs::Structure if structure => true,
            Needs::Structure | Needs::Sitemap | Needs::BacklinkExport | Needs::SearchFigures => {
                issues.iter().any(|issue| issue.code == finding.code())
            }
            _ => true,
        };
        let codes: Vec<String> = Finding::ALL.iter().filter(could_raise).map(|finding| finding.code().into()).collect();
        Shows {
            names_pages: self.is_crawl,
            is_folder: self.format == "folder",
            is_filtered: self.is_filtered,
            counts_assets: self.counts_assets,
            structure,
            can_raise: codes.clone(),
            can_clear: codes,
            ..Shows::default()
        }
    }
}

impl StoredDigest {
    /// Returns the open and the accepted issues by their finding and URL.
    fn issues_by_url(&self) -> HashMap<(&str, Key), &DigestIssue> {
        let issues = self.issues.iter().chain(&self.accepted);
        issues.map(|issue| ((issue.finding.as_str(), Key::of(&issue.url)), issue)).collect()
    }
}

fn inflate(packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(packed).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn add_pages(outline: &StoredOutline, urls: &mut UrlList) {
    let pages = outline.pages.as_deref().unwrap_or_default();
    let mut id_of = |address: &str| match address.starts_with('/') {
        true => urls.id_of(&[&outline.origin, address].concat()),
        false => urls.id_of(address),
    };
    let ids: Vec<UrlId> = pages.iter().map(|(address, _)| id_of(address)).collect();
    for (place, (_, inlinks)) in pages.iter().enumerate() {
        let steps = outline.links.as_ref().and_then(|links| links.get(place)).map_or(&[][..], Vec::as_slice);
        let links = sums_of(steps).filter_map(|linked| ids.get(linked as usize).copied()).collect();
        let url = urls.get_mut(ids[place]);
        url.page = Some(PageFacts { is_crawled: true, has_counted_links: true, is_noindex: false });
        url.node = Some(Node::new(*inlinks, true, links));
    }
}

fn issues(
    stored: Vec<SnapshotIssue>,
    digest: &StoredDigest,
    is_crawl: bool,
    urls: &mut UrlList,
) -> Vec<ConvertedIssue> {
    let shown = digest.issues_by_url();
    let unknown = DigestIssue::default();
    let mut issues = Vec::new();
    for SnapshotIssue { code, key, url, references } in stored {
        let details = shown.get(&(code.as_str(), key)).copied();
        let url = match url.as_deref().or(details.map(|details| details.url.as_str())) {
            Some(url) => urls.id_of(url),
            None => urls.id_of_key(key),
        };
        let subject = code.parse().ok().map(|finding: Finding| finding.definition().subject);
        let stands_on_own_pages = !matches!(subject, Some(Subject::Pages | Subject::Backlinks) | None);
        let on_page = |(page, kind, count): (Key, RowKind, u32)| OnPage { page: urls.id_of_key(page), kind, count };
        let mut references: Vec<OnPage> = references.into_iter().map(on_page).collect();
        references.sort_unstable_by_key(|on_page| on_page.page);
        for on_page in references.iter().filter(|_| stands_on_own_pages) {
            urls.get_mut(on_page.page).page.get_or_insert(PageFacts { is_crawled: true, ..PageFacts::default() });
        }
        let details = details.unwrap_or(&unknown);
        let details = IssueDetails {
            is_on_one_page: is_crawl && stands_on_own_pages && references.len() == 1,
            status: details.status,
            inlinks: details.inlinks,
            clicks: details.clicks,
            is_sitewide: details.sitewide,
            position: details.position.clone(),
            suggested: details.suggested.clone(),
            is_suggestion_seen: details.suggested_seen,
            is_loop: details.is_loop,
            ends_at: details.ends_at.clone(),
            ..IssueDetails::default()
        };
        issues.push(ConvertedIssue { code, url, references, details });
    }
    // A snapshot had the accepted issues behind the others.
    issues.sort_by_key(|issue| issue.code.parse().ok().map(Finding::severity));
    issues
}

/// Returns the clicks of each cause and each issue, sorted by the key of the set of URLs that have those clicks.
///
/// An issue's own clicks are needed once a rule has accepted the other issues of its cause.
fn told_clicks(issues: &[SnapshotIssue], digest: &StoredDigest) -> Vec<(Key, u64)> {
    let shown = digest.issues_by_url();
    let mut urls_of_causes: Vec<Vec<Key>> = vec![Vec::new(); digest.causes.len()];
    let mut of_issues = Vec::new();
    for issue in issues {
        let Some(shown) = shown.get(&(issue.code.as_str(), issue.key)) else { continue };
        let own_url = issue.code.parse().is_ok_and(Finding::has_own_clicks).then_some(issue.key);
        let urls = sorted_set(issue.references.iter().map(|(page, ..)| *page).chain(own_url));
        of_issues.extend(shown.clicks.map(|clicks| (Key::of_set(&urls), clicks)));
        if let Some(urls_of_cause) = shown.cause.and_then(|cause| urls_of_causes.get_mut(cause)) {
            urls_of_cause.extend(urls);
        }
    }
    let causes = digest.causes.iter().zip(urls_of_causes);
    let of_causes = causes.filter_map(|(cause, urls)| Some((Key::of_set(&sorted_set(urls)), cause.clicks?)));
    let mut told: Vec<(Key, u64)> = of_causes.chain(of_issues).collect();
    told.sort_by_key(|(urls, _)| *urls);
    told.dedup_by_key(|(urls, _)| *urls);
    told
}

/// Gives each issue a page to show. A snapshot has only the hashes of pages, but the causes' words named some of them.
fn with_named_pages(
    mut issues: Vec<ConvertedIssue>,
    digest: &StoredDigest,
    site: &Site,
    urls: &mut UrlList,
) -> Vec<ConvertedIssue> {
    let mut resolved = Resolved::default();
    for cause in &digest.causes {
        let quoted = cause.detail.spans().iter().filter(|span| span.is_quoted).map(|span| span.text.as_str());
        for name in quoted.chain((cause.kind == "page").then_some(cause.subject.as_str())) {
            if site.base().resolve(name, &mut resolved).is_ok() && urls.ids.contains_key(&Key::of(resolved.as_str())) {
                urls.id_of(resolved.as_str());
            }
        }
    }
    for issue in &mut issues {
        let mut pages = issue.references.iter().map(|on_page| on_page.page);
        issue.details.first_page = pages.find(|page| urls.urls[*page as usize].name.text().is_some());
    }
    issues
}

fn hosts(anywhere: Vec<Key>, outline: Option<&StoredOutline>) -> Vec<ExternalHostFacts> {
    let mut sections_of: indexmap::IndexMap<Key, Vec<u32>> =
        anywhere.into_iter().map(|host| (host, Vec::new())).collect();
    for (place, (_, hosts)) in (0..).zip(outline.iter().flat_map(|outline| &outline.sections)) {
        hosts.iter().for_each(|host| sections_of.entry(*host).or_default().push(place));
    }
    let host = |(key, sections)| ExternalHostFacts {
        name: TextOrHash::Hash(key),
        sections,
        links: Vec::new(),
        examples: Vec::new(),
    };
    sections_of.into_iter().map(host).collect()
}

/// Format 3 kept only an alert's sentence, and had three alerts.
fn told_alert(words: Sentence) -> ToldAlert {
    let text = words.unmarked();
    let name = if text.contains(" is newly linked from ") {
        "new_template_host"
    } else if text.contains(" was linked from ") {
        "inlinks_lost"
    } else {
        "pages_gone"
    };
    ToldAlert { name: name.to_owned(), words }
}
