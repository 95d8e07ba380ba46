//! Records the facts that history and comparisons need from an audit.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use foldhash::HashMap;

use super::backlinks::BacklinkFacts;
use super::clicks::ClickTable;
use super::{
    DestinationFacts, ExampleLink, ExternalHostFacts, FEWEST_PAGES_FOR_AN_ALERT, Facts, IssueDetails, IssueTable, Node,
    OnPage, PageFacts, RedirectOrCanonical, Shows, TextOrHash, UrlId, UrlIndex, UrlList,
};
use crate::audit::findings::issues::Issue;
use crate::audit::findings::references::Reference;
use crate::audit::findings::table::{Finding, Needs, Subject};
use crate::audit::redirects::OldUrlVerdict;
use crate::audit::result::Audit;
use crate::audit::tally::ids::{Key, sorted_set};
use crate::audit::tally::outbound::OutboundLink;
use crate::budget::Budget;
use crate::read::{Document, Indexing, Kind, PageRole, RowKind};
use crate::words::Outcome;

/// The revision of the findings' definitions. Raise it with a change that `compare/revisions.rs` must know of.
const REVISION: u32 = 2;
/// In each section, a host keeps an example for this many of its most linked URLs.
const EXAMPLES_IN_A_SECTION: usize = 3;

impl Facts {
    /// Records an audit's facts. Call it before any issue is set aside as accepted.
    pub(crate) fn record(audit: &Audit, document: &Document, budget: &Budget) -> Outcome<Self> {
        let backlinks =
            audit.backlinks.as_ref().map(|_| BacklinkFacts::read(document, &audit.site, budget)).transpose()?;
        let mut urls = UrlList::default();
        add_pages(audit, &mut urls);
        add_nodes(audit, &mut urls);
        let origin = audit.own_origin();
        let home = audit.structure.as_ref().map_or_else(|| format!("{origin}/"), |structure| structure.home.clone());
        let home = urls.id_of(&home);
        let sections: Vec<String> = audit.sections.figures.iter().map(|figures| figures.section.clone()).collect();
        let mut issues = IssueTable::default();
        for issue in audit.issues()? {
            add_issue(issue?, audit, &mut urls, &mut issues)?;
        }
        let clicks = audit.search.as_ref().map(|search| ClickTable::new(search.clicks_by_url())).transpose()?;
        let facts = Self {
            revision: REVISION,
            site: audit.site.clone(),
            origins: vec![origin],
            format: audit.shape.format.to_owned(),
            old_hosts: audit.old_hosts.clone(),
            shows: shows(audit),
            internal_links: audit.totals.counts.internal,
            internal_nofollow: audit.shape.shows_nofollow.then_some(audit.totals.internal_nofollow),
            section_names: audit.sections.names.clone(),
            home: Some(home),
            destinations: destinations(audit),
            clicks: clicks.map(Arc::new),
            issues,
            pointers: pointers(audit, &mut urls),
            hosts: hosts(audit, &sections, home)?,
            sections,
            backlinks,
            told_alerts: None,
            told_clicks: Vec::new(),
            urls: urls.urls,
            index: UrlIndex::default(),
        };
        Ok(facts.indexed())
    }
}

/// Adds the pages. Call it first, so that the ids of the source pages are their numbers in the audit.
fn add_pages(audit: &Audit, urls: &mut UrlList) {
    for page in audit.pages.all() {
        let id = urls.id_of(&page.address);
        urls.get_mut(id).page = Some(PageFacts {
            is_crawled: page.is_crawled && page.role != PageRole::NoPage,
            has_counted_links: page.counts.total() > 0 && page.role != PageRole::NoPage,
            is_noindex: page.role == PageRole::Noindex,
        });
    }
    // An old URL stands as its own page, which a check has crawled if it shows how the redirects end.
    for old_url in audit.old_urls().iter().filter(|old_url| old_url.verdict != OldUrlVerdict::Unchecked) {
        let id = urls.id_of(&old_url.url);
        urls.get_mut(id).page.get_or_insert_default().is_crawled = true;
    }
    for (address, indexing) in audit.page_rows.iter().filter(|_| audit.check.is_none()) {
        let id = urls.id_of(address);
        let page = urls.get_mut(id).page.get_or_insert_default();
        page.is_crawled = true;
        page.is_noindex = *indexing == Indexing::Noindex;
    }
}

fn add_nodes(audit: &Audit, urls: &mut UrlList) {
    let Some(structure) = &audit.structure else { return };
    let ids: Vec<UrlId> = structure.pages.iter().map(|page| urls.id_of(&page.page)).collect();
    for (place, page) in structure.pages.iter().enumerate() {
        let links = structure.links_from(place).map(|linked| ids[linked as usize]).collect();
        urls.get_mut(ids[place]).node = Some(Node::new(page.inlinks, page.depth.is_some(), links));
    }
}

fn destinations(audit: &Audit) -> Vec<(Key, DestinationFacts)> {
    let urls = &audit.urls;
    let keys = sorted_set((0..urls.len() as u32).map(|number| urls.key(number)).chain(urls.unchecked()));
    let is_linked = |url: Key| match &audit.structure {
        Some(structure) => structure.is_linked(url, urls),
        None => urls.number(url).is_some(),
    };
    let destination = |url: Key| DestinationFacts {
        status: urls.status_of(url),
        is_linked: is_linked(url),
        is_unchecked: urls.is_unchecked(url),
        is_blocked_by_robots: urls.is_disallowed(url),
    };
    keys.into_iter().map(|url| (url, destination(url))).collect()
}

fn pointers(audit: &Audit, list: &mut UrlList) -> Vec<(Key, RedirectOrCanonical)> {
    let urls = &audit.urls;
    let keys = sorted_set(urls.redirecting().chain(urls.folded().map(|(url, _)| url)));
    let mut pointer = |url: Key| RedirectOrCanonical {
        redirects: urls.has_redirect(url),
        redirects_to: urls.end_of_redirects(url).map(|end| list.id_of(&end.url)),
        folds_to: urls.fold(url).map(|(_, end)| list.id_of(end)),
    };
    keys.into_iter().map(|url| (url, pointer(url))).collect()
}

fn add_issue(issue: Issue, audit: &Audit, urls: &mut UrlList, issues: &mut IssueTable) -> io::Result<()> {
    let url = urls.id_of(&issue.url);
    let first_page = issue.first_page.as_deref().map(|page| urls.id_of(page));
    let on_page = |run: &[Reference]| OnPage {
        page: urls.id_of_key(run[0].page),
        kind: run.iter().map(|reference| reference.kind).max().unwrap_or_default(),
        count: run.len() as u32,
    };
    let runs = audit.references_to(issue.finding, issue.key).chunk_by(|a, b| a.page == b.page);
    let mut references: Vec<OnPage> = runs.map(on_page).collect();
    references.sort_unstable_by_key(|on_page| on_page.page);
    // A finding about the whole site has no references, so it stands on its own URL.
    if references.is_empty() {
        references.push(OnPage { page: url, kind: RowKind::Hyperlink, count: 1 });
    }
    let details = IssueDetails {
        status: issue.status,
        inlinks: issue.inlinks,
        clicks: issue.clicks,
        is_sitewide: issue.sitewide,
        is_on_one_page: issue.is_on_one_page,
        is_one_relative_link: issue.is_one_relative_link,
        position: issue.position,
        suggested: issue.suggested,
        is_suggestion_seen: issue.suggested_seen,
        is_loop: issue.is_loop,
        ends_at: issue.ends_at,
        advice: issue.advice,
        first_page,
        first_line: issue.first_line,
        first_written: (issue.first_written != issue.url).then_some(issue.first_written),
        first_anchor: issue.first_anchor,
    };
    issues.push(issue.finding.code(), url, &references, details)
}

fn hosts(audit: &Audit, sections: &[String], home: UrlId) -> io::Result<Vec<ExternalHostFacts>> {
    let places: HashMap<&str, u32> = sections.iter().map(String::as_str).zip(0..).collect();
    let section_of_page: Vec<Option<u32>> =
        audit.pages.all().iter().map(|page| places.get(audit.sections.section_of(&page.address)).copied()).collect();
    let mut links_by_host: HashMap<_, Vec<IndexedLink<'_>>> = HashMap::default();
    for (place, link) in audit.outbound.links.iter().enumerate() {
        links_by_host.entry(link.host).or_default().push((place, link));
    }
    let mut hosts = Vec::new();
    // The texts of the example links are read from scratch space afterwards. For the index of each such link, this map
    // holds the index of its host and its item in that host's `links`.
    let mut wanted: HashMap<usize, (usize, (UrlId, u32))> = HashMap::default();
    for host in &audit.hosts {
        let Some(links) = links_by_host.get(&host.id) else { continue };
        let mut url_numbers: HashMap<Key, u32> = HashMap::default();
        let mut by_section: BTreeMap<u32, Vec<IndexedLink<'_>>> = BTreeMap::new();
        for (place, link) in links {
            let next_number = url_numbers.len() as u32;
            url_numbers.entry(link.url).or_insert(next_number);
            if let Some(section) = section_of_page[link.page as usize] {
                by_section.entry(section).or_default().push((*place, link));
            }
        }
        let numbered = |link: &OutboundLink| (link.page, url_numbers[&link.url]);

        let mut examples: Vec<IndexedLink<'_>> =
            links.iter().copied().filter(|(_, link)| link.page == home).take(1).collect();
        if host.pages as usize >= FEWEST_PAGES_FOR_AN_ALERT {
            examples.extend(by_section.values().flat_map(|links| first_links_of_the_commonest_urls(links)));
        }
        wanted.extend(examples.into_iter().map(|(place, link)| (place, (hosts.len(), numbered(link)))));

        let links = sorted_set(links.iter().map(|(_, link)| numbered(link)));
        let sections = by_section.into_keys().collect();
        hosts.push(ExternalHostFacts {
            name: TextOrHash::Text(host.host.clone()),
            sections,
            links,
            examples: Vec::new(),
        });
    }
    audit.outbound.read_texts(|place, url, anchor| {
        if let Some((host, link)) = wanted.get(&place).copied() {
            hosts[host].examples.push(ExampleLink { link, url: url.to_owned(), anchor: anchor.to_owned() });
        }
    })?;
    Ok(hosts)
}

/// An outbound link with its index among all of them.
type IndexedLink<'a> = (usize, &'a OutboundLink);

fn first_links_of_the_commonest_urls<'a>(links: &[IndexedLink<'a>]) -> impl Iterator<Item = IndexedLink<'a>> + use<'a> {
    let mut by_url: HashMap<Key, (usize, IndexedLink<'_>)> = HashMap::default();
    for (place, link) in links {
        by_url.entry(link.url).or_insert((0, (*place, link))).0 += 1;
    }
    let mut ranked: Vec<(usize, IndexedLink<'_>)> = by_url.into_values().collect();
    ranked.sort_unstable_by_key(|(count, (place, _))| (Reverse(*count), *place));
    ranked.into_iter().take(EXAMPLES_IN_A_SECTION).map(|(_, first)| first)
}

fn shows(audit: &Audit) -> Shows {
    let totals = &audit.totals;
    let codes = |test: fn(&Audit, Finding) -> bool| {
        let findings = Finding::ALL.iter().filter(|finding| test(audit, **finding));
        findings.map(|finding| finding.code().to_owned()).collect()
    };
    Shows {
        names_pages: totals.names_pages,
        is_folder: audit.shape.kind == Kind::Folder,
        is_filtered: totals.is_filtered(),
        is_backlink_export: audit.backlinks.is_some(),
        counts_assets: audit.counts_assets,
        structure: audit.structure.is_some(),
        noindex: audit.shape.kind == Kind::Folder || (audit.shape.shows_noindex && audit.check.is_none()),
        written_links: totals.has_written_links,
        row_kinds: RowKind::ALL.into_iter().filter(|kind| totals.has_kind(*kind)).collect(),
        can_raise: codes(can_raise),
        can_clear: codes(can_clear),
    }
}

/// Returns whether the file would show a finding. If not, the fault may have been there all along, so a later file must
/// not call it new.
fn can_raise(audit: &Audit, finding: Finding) -> bool {
    let has_own_search_table = audit.search_origin().is_some();
    match finding.definition().needs {
        Needs::RedirectCheck | Needs::RedirectMap => audit.could_raise(finding),
        Needs::Status => audit.shape.kind == Kind::Folder || audit.shape.has_status_column || audit.totals.has_statuses,
        Needs::Structure => has_structure_for(audit, finding),
        Needs::Sitemap => audit.structure.is_some() && (audit.has_sitemap || has_own_search_table),
        Needs::BacklinkExport => audit.has_backlink_export,
        Needs::SearchFigures if finding == Finding::DeadLandingPage => has_own_search_table,
        Needs::SearchFigures => has_own_search_table && audit.structure.is_some(),
        Needs::Nothing
        | Needs::OldHosts
        | Needs::AnchorAndAlt
        | Needs::Anchor
        | Needs::Nofollow
        | Needs::WrittenLinks
        | Needs::Https
        | Needs::WholePages
        | Needs::Folder => true,
    }
}

/// Returns whether the file's lack of a finding proves that it is fixed. `compare/evidence.rs` has the further
/// conditions, which depend on the earlier file or on the issue.
fn can_clear(audit: &Audit, finding: Finding) -> bool {
    let (totals, definition) = (&audit.totals, finding.definition());
    let is_folder = audit.shape.kind == Kind::Folder;
    let has_own_search_table = audit.search_origin().is_some();
    if audit.check.is_some() {
        return audit.could_raise(finding);
    }
    // An export of failures leaves out every link that works, whatever else is wrong with it.
    if totals.has_only_failures() && definition.needs != Needs::Status && definition.subject != Subject::Site {
        return false;
    }
    match definition.needs {
        Needs::Nothing | Needs::OldHosts | Needs::WrittenLinks => true,
        Needs::Status => is_folder || totals.has_statuses,
        Needs::AnchorAndAlt => audit.shape.shows_anchor_and_alt,
        Needs::Anchor => totals.has_anchors,
        Needs::Nofollow => audit.shape.shows_nofollow || audit.finding(finding).is_some(),
        Needs::Https => audit.site.base().url().scheme() == "https",
        Needs::WholePages => !totals.is_filtered(),
        Needs::Structure => has_structure_for(audit, finding),
        Needs::Sitemap => audit.has_sitemap,
        Needs::BacklinkExport => audit.has_backlink_export,
        Needs::SearchFigures if finding == Finding::DeadLandingPage => has_own_search_table,
        Needs::SearchFigures => has_own_search_table && audit.structure.is_some(),
        Needs::RedirectCheck | Needs::RedirectMap => false,
        Needs::Folder => is_folder,
    }
}

/// Returns whether the file has the structure that a finding needs. No page is called unreachable while the file leaves
/// open where some redirects lead.
fn has_structure_for(audit: &Audit, finding: Finding) -> bool {
    let structure = audit.structure.as_ref();
    structure.is_some_and(|structure| finding != Finding::UnreachablePages || structure.blind_redirects == 0)
}
