//! The alerts about pages that search engines will lose: those that are kept out of search, and those that are gone.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Alert, AlertInput, AlertKind};
use crate::audit::compare::pair::Pair;
use crate::audit::facts::{Facts, UrlId};
use crate::audit::structure::sections::{ROOT, path_in};
use crate::audit::tally::ids::Key;
use crate::audit::tally::pages::is_much_of;
use crate::link::readable;
use crate::read::RowKind;
use crate::say;
use crate::words::{Sentence, counted, quote};

const FEWEST_HIDDEN_PAGES: usize = 5;
/// Fewer pages raise the alert too if they have one in this many of the site's clicks.
const ONE_CLICK_IN: u64 = 20;
const ROBOTS_ADVICE: &str = "If that was not meant, remove the Disallow line from robots.txt.";
const NOINDEX_ADVICE: &str = "If that was not meant, remove the noindex tag or header, and publish the site again.";
const CANONICAL_ADVICE: &str = "If that was not meant, make each page's canonical tag point to the page itself.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum HiddenBy {
    Robots,
    Noindex,
    Canonical,
}

/// The pages of the earlier file that the later one newly keeps out of search.
#[derive(Default)]
pub struct HiddenPages(BTreeMap<UrlId, HiddenBy>);

impl HiddenPages {
    pub fn find(pair: &Pair<'_>) -> Self {
        let earlier = pair.earlier;
        let indexable = earlier.pages().filter(|(id, page)| {
            page.is_crawled && !page.is_noindex && earlier.redirect_or_canonical(earlier.key(*id)).is_none()
        });
        Self(indexable.filter_map(|(page, _)| Some((page, hidden_by(page, pair)?))).collect())
    }

    pub fn contains(&self, earlier_page: UrlId) -> bool {
        self.0.contains_key(&earlier_page)
    }
}

fn hidden_by(page: UrlId, pair: &Pair<'_>) -> Option<HiddenBy> {
    let (earlier, later) = (pair.earlier, pair.later);
    let (address, url) = (pair.later_address(page)?, pair.later_key(page));
    let has_vanished = !later.has_crawled(url) && !later.destination(url).is_linked && !later.redirects(url);
    if later.destination(url).is_blocked_by_robots || (has_vanished && is_below_a_blocked_page(&address, later)) {
        return Some(HiddenBy::Robots);
    }
    if earlier.shows.noindex && later.page(url).is_some_and(|page| page.is_noindex) {
        return Some(HiddenBy::Noindex);
    }
    let canonical = later.redirect_or_canonical(url).filter(|pointer| !pointer.redirects)?.folds_to?;
    let was_crawled = pair.under_any_earlier_key(canonical, |url| earlier.has_crawled(url));
    let is_another_page = bare_path(later.text(canonical)?) != bare_path(&address);
    (earlier.shows.rows_of(RowKind::Canonical) && was_crawled && is_another_page).then_some(HiddenBy::Canonical)
}

/// Returns whether robots.txt blocks a folder above the page. A crawler never sees the links of a blocked page, so the
/// pages below it vanish from the crawl.
fn is_below_a_blocked_page(address: &str, crawl: &Facts) -> bool {
    let path_start = crawl.origin().len() + ROOT.len();
    let mut folder_ends = address.match_indices('/').map(|(slash, _)| slash).filter(|slash| *slash >= path_start);
    let is_blocked = |url: &str| crawl.destination(Key::of(url)).is_blocked_by_robots;
    folder_ends.any(|slash| is_blocked(&address[..slash]) || is_blocked(&address[..=slash]))
}

/// Returns a URL's path without its query, closing slash or `index.html`. A canonical that only drops those names the
/// same page.
fn bare_path(url: &str) -> &str {
    path_in(url).trim_end_matches("index.html").trim_end_matches('/')
}

pub fn pages_hidden(input: &AlertInput<'_>) -> Vec<Alert> {
    let alert = |by: HiddenBy| {
        let hidden = input.hidden.0.iter().filter(|(_, means)| **means == by);
        let pages: Vec<UrlId> = hidden.map(|(page, _)| *page).collect();
        alert_on_hidden(by, &pages, input.pair)
    };
    [HiddenBy::Robots, HiddenBy::Noindex, HiddenBy::Canonical].into_iter().filter_map(alert).collect()
}

fn alert_on_hidden(by: HiddenBy, pages: &[UrlId], pair: &Pair<'_>) -> Option<Alert> {
    let (earlier, later) = (pair.earlier, pair.later);
    let table = later.clicks.as_ref().or(earlier.clicks.as_ref());
    let clicks_of = |page: UrlId| {
        let keys = [pair.later_key(page), earlier.key(page)];
        table.and_then(|table| keys.into_iter().find_map(|url| table.get(url))).unwrap_or_default()
    };
    let clicks = table.map(|_| pages.iter().copied().map(clicks_of).sum::<u64>());
    let all_clicks = table.map_or(0, |table| table.total);
    let has_many_clicks = clicks.is_some_and(|clicks| clicks > 0 && ONE_CLICK_IN * clicks >= all_clicks);
    let is_home = |page: UrlId| earlier.home == Some(page) || later.home == later.id(pair.later_key(page));
    let home = pages.iter().copied().find(|page| later.home.is_some() && is_home(*page));
    if pages.len() < FEWEST_HIDDEN_PAGES && home.is_none() && !has_many_clicks {
        return None;
    }

    let example = home.or(pages.iter().copied().rev().max_by_key(|page| clicks_of(*page)))?;
    let address = pair.later_address(example)?;
    let is_one = pages.len() == 1;
    let is_now = if is_one { "is now" } else { "are now" };
    let (name, state, advice) = match by {
        HiddenBy::Robots => ("robots", say!("{} blocked by robots.txt", is_now), ROBOTS_ADVICE),
        HiddenBy::Noindex => ("noindex", say!("{} marked noindex", is_now), NOINDEX_ADVICE),
        HiddenBy::Canonical if is_one => {
            ("canonical", say!("now names another page as its canonical"), CANONICAL_ADVICE)
        }
        HiddenBy::Canonical => ("canonical", say!("now name another page as their canonical"), CANONICAL_ADVICE),
    };
    let mut details = json!({"by": name, "pages": pages.len(), "example": address});
    if let Some(clicks) = clicks {
        details["clicks"] = clicks.into();
    }
    let headline = say!("{}{} {}", counted(pages.len() as u64, "page"), shared_section(pages, earlier), state);
    let canonical =
        later.redirect_or_canonical(pair.later_key(example)).and_then(|pointer| later.text(pointer.folds_to?));
    let target = canonical
        .filter(|_| by == HiddenBy::Canonical)
        .map(|url| say!(", which points to {}", later.site.short_url(url)));
    let loss =
        clicks.filter(|clicks| *clicks > 0).map(|clicks| say!(" That puts {} at risk.", counted(clicks, "click")));
    let lead = if is_one { ":" } else { ", for example" };
    let what = say!("{}{} {}{}.{}", headline, lead, later.site.short_url(&address), target, loss);
    Some(Alert::new(AlertKind::PagesHidden, details, headline, what, advice))
}

/// Returns words such as " in /shop/", if one section has all the pages.
fn shared_section(pages: &[UrlId], crawl: &Facts) -> Option<Sentence> {
    let section = crawl.section_of(*pages.first()?);
    let has_all = section != ROOT && pages.iter().all(|page| crawl.section_of(*page) == section);
    has_all.then(|| say!(" in {}", quote(&readable(section))))
}

/// Raises an alert for each section that has lost many pages. It uses the sections of the earlier crawl, since a
/// section that has shrunk may be too small to be one now.
pub fn pages_gone(input: &AlertInput<'_>) -> Vec<Alert> {
    let (earlier, later) = (input.pair.earlier, input.pair.later);
    let names = &earlier.section_names;
    let mut gone: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for page in input.moved.iter().filter(|page| page.to.is_none()) {
        gone.entry(names.section_of(&page.from)).or_default().push(&page.from);
    }
    if gone.is_empty() || !earlier.shows.structure || !later.shows.structure {
        return Vec::new();
    }
    let [before, after] = [earlier, later].map(|crawl| {
        let mut sizes: BTreeMap<&str, u64> = BTreeMap::new();
        for address in crawl.nodes().filter_map(|(page, _)| crawl.text(page)) {
            *sizes.entry(names.section_of(address)).or_default() += 1;
        }
        sizes
    });
    let alert = |(section, pages): (&str, Vec<&str>)| {
        let (before, after) = (before[section], after.get(section).copied().unwrap_or_default());
        if !is_much_of(pages.len() as u64, before) {
            return None;
        }
        let (name, lost) = (quote(&readable(section)), counted(pages.len() as u64, "page"));
        let headline = say!("{} in {} have gone", lost, name);
        let what = say!(
            "{} had {} and now has {}. {} have gone with no redirect that this crawl shows, for example {}.",
            name,
            counted(before, "page"),
            counted(after, "page"),
            lost,
            earlier.site.short_url(pages[0])
        );
        let advice = "If they should still be there, restore them or the links to them. Otherwise redirect each one.";
        let details = json!({"section": section, "before": before, "after": after});
        Some(Alert::new(AlertKind::PagesGone, details, headline, what, advice))
    };
    gone.into_iter().filter_map(alert).collect()
}
