//! The alerts about a site's internal links: many have turned nofollow, or a page has lost most of its own.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::json;

use super::{Alert, AlertInput, AlertKind};
use crate::audit::compare::pair::Pair;
use crate::audit::facts::{Node, UrlId};
use crate::audit::findings::table::Finding;
use crate::audit::tally::ids::Key;
use crate::say;
use crate::words::{Sentence, counted};

const FEWEST_INLINKS: u32 = 10;
/// A page that keeps one in this many of its inlinks, or fewer, has lost them.
const ONE_KEPT_IN: u32 = 4;
/// The nofollow links must have grown by one in this many of all internal links.
const ONE_NOFOLLOWED_IN: u64 = 4;

pub fn links_nofollowed(input: &AlertInput<'_>) -> Vec<Alert> {
    let (pair, earlier, later) = (input.pair, input.pair.earlier, input.pair.later);
    let (Some(before), Some(after)) = (earlier.internal_nofollow, later.internal_nofollow) else { return Vec::new() };
    let are_crawls = [earlier, later].iter().all(|file| file.shows.names_pages && !file.shows.is_filtered);
    let has_grown = ONE_NOFOLLOWED_IN * after.saturating_sub(before) >= later.internal_links;
    // Nofollow links that were only added, such as a shop's new `/go/` links, take nothing from the followed ones.
    let has_fewer_followed = later.internal_links.saturating_sub(after) < earlier.internal_links.saturating_sub(before);
    if !are_crawls || !has_grown || !has_fewer_followed {
        return Vec::new();
    }
    let headline = say!("{} have become nofollow", counted(after - before, "internal link"));
    let what = say!(
        "{} are now marked nofollow{}. Last time it was {}.",
        counted(after, "internal link"),
        newly_nofollow_link(pair),
        counted(before, "link")
    );
    let advice = "Search engines may stop following them. Remove `rel=\"nofollow\"` from the template that adds it.";
    vec![Alert::new(AlertKind::LinksNofollowed, json!({"before": before, "after": after}), headline, what, advice)]
}

fn newly_nofollow_link(pair: &Pair<'_>) -> Option<Sentence> {
    let (finding, later) = (Finding::InternalNofollow, pair.later);
    let was_raised = |url: UrlId| pair.under_any_earlier_key(url, |url| pair.earlier.issue_at(finding, url).is_some());
    let (_, issue) = later.known_issues().find(|(other, issue)| *other == finding && !was_raised(issue.url))?;
    let page = later.site.short_url(later.text(issue.details().first_page?)?);
    let url = later.site.short_url(later.text(issue.url)?);
    Some(say!(", for example the link on {} to {}", page, url))
}

/// A loss describes a page that has few of its inlinks left, so that a lost menu entry can be told from a rotating
/// list.
#[derive(Default)]
struct Loss {
    before: u32,
    after: u32,
    /// These pages no longer link to the page. Pages that are now kept out of search are not among them.
    dropped_by: Vec<UrlId>,
    /// This many of those pages gained a link to another page of its section, as a list of recent posts does.
    replaced: usize,
    /// This many of its former inlinks were on pages that are now kept out of search, which have an alert of their own.
    from_hidden_pages: u32,
}

/// Raises an alert for each page that has lost most of its inlinks. The page that had the most comes first.
pub fn inlinks_lost(input: &AlertInput<'_>) -> Vec<Alert> {
    let (pair, earlier, later) = (input.pair, input.pair.earlier, input.pair.later);
    let loss = |(page, node): (UrlId, &Node)| {
        let (before, after) = (node.inlinks, later.node(pair.later_key(page))?.inlinks);
        // A page that now redirects to an older page was merged into it, so their inlinks cannot be compared.
        let is_merged = pair.earlier.key(page) != pair.later_key(page) && earlier.node(pair.later_key(page)).is_some();
        (has_lost(before, after) && !is_merged).then(|| (page, Loss { before, after, ..Loss::default() }))
    };
    let mut losses: BTreeMap<UrlId, Loss> = earlier.nodes().filter_map(loss).collect();
    if !losses.is_empty() {
        earlier.nodes().for_each(|(linker, node)| count_drops(linker, node, input, &mut losses));
    }
    let is_real = |loss: &Loss| {
        let is_rotation = 2 * loss.replaced > loss.dropped_by.len();
        has_lost(loss.before.saturating_sub(loss.from_hidden_pages), loss.after) && !is_rotation
    };
    let mut losses: Vec<(UrlId, Loss)> = losses.into_iter().filter(|(_, loss)| is_real(loss)).collect();
    losses.sort_by_key(|(page, loss)| (Reverse(loss.before), earlier.text(*page)));
    let alert = |(page, loss): (UrlId, Loss)| {
        let address = later.text(later.id(pair.later_key(page))?)?;
        let (name, example) = (later.site.short_url(address), earlier.text(*loss.dropped_by.first()?)?);
        let what = say!(
            "{} is now linked from only {}. Last time it was {}, such as {}.",
            name,
            counted(u64::from(loss.after), "page"),
            counted(u64::from(loss.before), "page"),
            earlier.site.short_url(example)
        );
        let advice = "If the page still matters, put its link back into the menu or template that had it.";
        let details = json!({"page": address, "before": loss.before, "after": loss.after});
        Some(Alert::new(AlertKind::InlinksLost, details, say!("{} has lost most of its links", name), what, advice))
    };
    losses.into_iter().filter_map(alert).collect()
}

fn has_lost(before: u32, after: u32) -> bool {
    before >= FEWEST_INLINKS && u64::from(ONE_KEPT_IN) * u64::from(after) <= u64::from(before)
}

/// Notes which of the pages in `losses` one earlier page no longer links to.
fn count_drops(linker: UrlId, node: &Node, input: &AlertInput<'_>, losses: &mut BTreeMap<UrlId, Loss>) {
    let (pair, later) = (input.pair, input.pair.later);
    if !node.links().any(|page| losses.contains_key(&page)) {
        return;
    }
    let before: HashSet<Key> = node.links().map(|page| pair.later_key(page)).collect();
    let now: HashSet<UrlId> = later.node(pair.later_key(linker)).into_iter().flat_map(Node::links).collect();
    let gained = now.iter().filter(|page| !before.contains(&later.key(**page)));
    let gained_sections: HashSet<&str> = gained.map(|page| later.section_of(*page)).collect();
    for page in node.links() {
        let (Some(loss), Some(later_page)) = (losses.get_mut(&page), later.id(pair.later_key(page))) else { continue };
        if now.contains(&later_page) {
            continue;
        }
        if input.hidden.contains(linker) {
            loss.from_hidden_pages += 1;
        } else {
            loss.dropped_by.push(linker);
            loss.replaced += usize::from(gained_sections.contains(later.section_of(later_page)));
        }
    }
}
