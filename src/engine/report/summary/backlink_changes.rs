//! The backlinks and referring sites that were lost or gained since an earlier export.

use super::words::{SHOWN, counted_clauses, titled};
use crate::audit::{BacklinkChanges, ChangedBacklink, ChangedHost};
use crate::link::Site;
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, grouped, quote};

/// "Since 7 Nov, 20 backlinks were lost, 30 turned nofollow and 1 was gained."
pub fn headline(changes: &BacklinkChanges, since: &str) -> Sentence {
    let kinds = [
        (changes.lost, "was lost", "were lost"),
        (changes.nofollowed, "turned nofollow", "turned nofollow"),
        (changes.gained, "was gained", "were gained"),
    ];
    let mut clauses = counted_clauses("backlink", &kinds);
    let Some(last) = clauses.pop() else { return say!("No backlink was lost or gained since {}.", since) };
    let others = (!clauses.is_empty()).then(|| say!("{} and ", Sentence::join(clauses, ", ")));
    say!("Since {}, {}{}.", since, others, last)
}

/// The bad news is shown, and the good news is folded.
pub fn sections(changes: &BacklinkChanges, site: &Site) -> Vec<Section> {
    vec![
        hosts("Sites that no longer link here", &changes.hosts_lost),
        links("Backlinks lost", &changes.links_lost, site),
        links("Backlinks that turned nofollow", &changes.links_nofollowed, site),
        hosts("Sites that now link here", &changes.hosts_gained),
        links("Backlinks gained", &changes.links_gained, site).folded(),
    ]
}

fn hosts(title: &str, hosts: &[ChangedHost]) -> Section {
    let line =
        |host: &ChangedHost| say!("{}{}: {}", quote(&host.host), rated(host.rating), counted(host.links, "link"));
    Section::bullets(titled(title, hosts.len()), hosts.iter().take(SHOWN).map(line))
}

fn links(title: &str, links: &[ChangedBacklink], site: &Site) -> Section {
    let line = |link: &ChangedBacklink| {
        let target = link.url.as_deref().map(|url| say!(" to {}", site.short_url(url)));
        let times = (link.count > 1).then(|| say!(", {}", counted(u64::from(link.count), "link")));
        let source = short_url(link.source.as_deref().unwrap_or(&link.host), site);
        say!("{}{}{}{}", source, rated(link.rating), target, times)
    };
    // A line may stand for several links from one page, and the total must agree with the headline's.
    let count = |links: &[ChangedBacklink]| grouped(links.iter().map(|link| u64::from(link.count)).sum());
    let title = if links.len() > SHOWN {
        format!("{title} (the {} best rated of {})", count(&links[..SHOWN]), count(links))
    } else {
        title.to_owned()
    };
    Section::bullets(title, links.iter().take(SHOWN).map(line))
}

fn rated(rating: Option<u8>) -> Option<Sentence> {
    rating.map(|rating| say!(" (rated {})", rating))
}
