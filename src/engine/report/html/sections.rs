//! The report's sections side by side, and the links that each one's template holds.

use std::cmp::Reverse;
use std::io;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::cells::address;
use super::table::Kind::{Address, Number, Pages};
use super::table::{Column, Table, column};
use crate::audit::{Audit, SectionFigures, is_much_of};
use crate::report::listing::ListedLink;
use crate::report::sheets::row;
use crate::scratch::Records;

const PRINTED_SECTIONS: usize = 100;
const LINKS_OF_A_TEMPLATE: usize = 500;

pub fn table<'a>(audit: &'a Audit, listing: Option<&Records>) -> io::Result<Table<'a>> {
    const COLUMNS: &[Column] = &[
        column("Section", Address),
        column("Pages", Number),
        column("Links a page", Number),
        column("External, in %", Number),
        column("Median clicks from home", Number),
        column("Unreachable", Number),
        column("URLs to fix", Number),
        column("Links in its template", Pages),
    ];
    let table = Table::new("sections", "Sections", COLUMNS);
    let sections = &audit.sections.figures;
    if sections.len() < 2 {
        return Ok(table);
    }
    let issues = audit.serious_issues_by_section();
    let templates = listing.map(|listing| templates(audit, listing)).transpose()?.unwrap_or_default();
    let cells = move |figures: &SectionFigures| {
        Ok(row![
            address(&figures.section, audit),
            figures.pages,
            figures.links_a_page(),
            figures.external_percent(),
            figures.median_depth.map(u64::from),
            audit.structure.is_some().then_some(figures.unreachable),
            issues.get(&*figures.section).copied().unwrap_or_default(),
            templates.get(&*figures.section).map(|links| links.join("\n")),
        ])
    };
    table.with_rows(sections.iter().map(cells), sections.len(), PRINTED_SECTIONS)
}

/// Returns, for each section, the destinations that many of its pages link to, the most common first.
fn templates<'a>(audit: &'a Audit, listing: &Records) -> io::Result<HashMap<&'a str, Vec<String>>> {
    let mut urls: IndexSet<String> = IndexSet::new();
    let mut links: Vec<(&str, usize, usize)> = Vec::new();
    for link in listing.iter()? {
        let ListedLink { page, target, .. } = link?;
        let section = audit.sections.of(&page);
        links.push((section, urls.insert_full(target.into_owned()).0, urls.insert_full(page.into_owned()).0));
    }
    links.sort_unstable();
    links.dedup();
    let sizes: HashMap<&str, u64> =
        audit.sections.figures.iter().map(|figures| (&*figures.section, figures.pages)).collect();
    let mut common: Vec<_> = links.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).collect();
    common.retain(|run| sizes.get(run[0].0).is_some_and(|pages| is_much_of(run.len() as u64, *pages)));
    common.sort_by_key(|run| Reverse(run.len()));
    let mut templates: HashMap<&str, Vec<String>> = HashMap::default();
    for (section, target, _) in common.into_iter().map(|run| run[0]) {
        let template = templates.entry(section).or_default();
        if template.len() < LINKS_OF_A_TEMPLATE {
            template.push(address(&urls[target], audit));
        }
    }
    Ok(templates)
}
