//! What changed from one audit to the next.

use std::io;

use foldhash::HashSet;

use super::names::heading_of;
use super::news::News;
use super::words::{SHOWN, ranking, titled};
use super::{alerts, backlink_changes};
use crate::audit::{Change, ChangedLink, ChangedLinks, Finding, Move, Severity, Steps};
use crate::link::Site;
use crate::report::model::Compared;
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, grouped};

pub fn of_news(news: &News<'_>) -> Vec<Section> {
    let mut sections = news.sections();
    if let Some(backlinks) = &news.changes.backlinks {
        sections.splice(0..0, backlink_changes::sections(backlinks, &news.audit.site));
    }
    sections.extend(alerts::moves(news.changes, &news.audit.site));
    let suggestions = news.changes.by_finding.iter().filter(|(finding, _)| finding.severity() == Severity::Notice);
    let lines = suggestions.filter_map(|(finding, steps)| change_of_suggestion(*finding, *steps));
    sections.push(Section::bullets("Changes in suggestions", lines).folded());
    sections
}

/// "Deep pages: 3 fixed pages, 1 new page". `None` if neither happened.
fn change_of_suggestion(finding: Finding, steps: Steps) -> Option<Sentence> {
    let changed = [(steps.fixed, "fixed"), (steps.new, "new")].into_iter().filter(|(count, _)| *count > 0);
    let noun = finding.definition().subject.noun();
    let words = Sentence::join(changed.map(|(count, state)| counted(count, &format!("{state} {noun}"))), ", ");
    (!words.is_empty()).then(|| say!("{}: {}", heading_of(finding), words))
}

pub fn hosts_pages_and_links(compared: &Compared) -> io::Result<Vec<Section>> {
    let (changes, site) = (&compared.changes, &compared.after.audit.site);
    if changes.progress.backlinks.is_some() || compared.after.audit.check.is_some() {
        return Ok(Vec::new());
    }
    let hosts = |title: &str, test: fn(&Change<u64>) -> bool| {
        let hosts = || changes.hosts.iter().filter(|host| test(host));
        let rows =
            hosts().map(|host| (format!("{} → {}", grouped(host.before), counted(host.after, "link")), &host.name));
        ranking(titled(title, hosts().count()), rows).folded()
    };
    let moved: HashSet<&str> = changes.progress.moved.iter().flat_map(Move::ends).collect();
    let stayed = || changes.pages.iter().filter(|page| !moved.contains(&*page.name));
    let pages = stayed().map(|Change { name, before, after }| {
        let figures = format!("{}/{} → {}/{}", before.internal, before.external, after.internal, after.external);
        (figures, site.path_of(name))
    });
    Ok(vec![
        hosts("New external hosts", |host| host.before == 0),
        hosts("External hosts that are no longer linked", |host| host.after == 0),
        hosts("Hosts with more or fewer links", |host| host.before > 0 && host.after > 0),
        ranking(titled("Pages with more or fewer internal/external links", stayed().count()), pages).folded(),
        links("Links added", &changes.added, site)?,
        links("Links removed", &changes.removed, site)?,
    ])
}

fn links(title: &str, links: &ChangedLinks, site: &Site) -> io::Result<Section> {
    let first: Vec<ChangedLink> = links.besides_moves()?.take(SHOWN).collect::<io::Result<_>>()?;
    let shown = links.distinct_besides_moves();
    let title =
        if shown < links.distinct() { format!("{title}, besides those of moved pages") } else { title.to_owned() };
    let row = |link: ChangedLink| {
        (counted(link.count, "link"), format!("{}  on {}", site.path_of(&link.resolved), site.path_of(&link.source)))
    };
    Ok(ranking(titled(&title, shown as usize), first.into_iter().map(row)).folded())
}
