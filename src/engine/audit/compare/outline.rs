//! What alerts and moves need of an earlier crawl. History stores this, so later releases must keep reading this form.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::audit::result::Audit;
use crate::audit::structure::figures::Structure;
use crate::audit::structure::section_names::SectionNames;
use crate::audit::tally::ids::Key;

#[derive(Debug, Serialize, Deserialize)]
pub struct Outline {
    pub origin: String,
    pub names: SectionNames,
    /// Empty where the file could not show what its pages link to.
    pub sections: Vec<KeptSection>,
    /// `None` without a structure, or where it was too large to keep.
    pub pages: Option<Vec<KeptPage>>,
    /// For each of `pages`, the places of those that it links to: the first, and then the step to each next.
    pub links: Option<Vec<Vec<u32>>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct KeptSection {
    pub name: String,
    pub hosts: Vec<Key>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct KeptPage {
    /// Without the outline's origin, if it has that.
    address: String,
    pub inlinks: u32,
}

impl Outline {
    pub fn of(audit: &Audit) -> Self {
        let origin = audit.own_origin();
        let kept = |structure: &Structure| {
            let pages = structure.pages.iter();
            pages
                .map(|page| KeptPage {
                    address: tail_on(&page.page, &origin).unwrap_or(&page.page).to_owned(),
                    inlinks: page.inlinks,
                })
                .collect()
        };
        let structure = audit.structure.as_ref();
        Self {
            names: audit.sections.names.clone(),
            sections: if audit.totals.is_filtered() { Vec::new() } else { sections(audit) },
            pages: structure.map(kept),
            links: structure
                .map(|structure| (0..structure.pages.len()).map(|page| steps(structure.links_from(page))).collect()),
            origin,
        }
    }

    pub fn address(&self, page: &KeptPage) -> String {
        if page.address.starts_with('/') { [&*self.origin, &page.address].concat() } else { page.address.clone() }
    }

    /// In ascending order.
    pub fn links_from(&self, page: usize) -> impl Iterator<Item = usize> {
        let steps = self.links.iter().filter_map(move |links| links.get(page)).flatten();
        steps.scan(0, |place, step| {
            *place += *step as usize;
            Some(*place)
        })
    }

    /// Gives up its largest part, and says whether there was one.
    pub fn shrink(&mut self) -> bool {
        self.links.take().is_some() || self.pages.take().is_some() || !std::mem::take(&mut self.sections).is_empty()
    }
}

/// The path and query of a URL that has this origin.
pub fn tail_on<'a>(url: &'a str, origin: &str) -> Option<&'a str> {
    url.strip_prefix(origin).filter(|tail| tail.starts_with('/'))
}

fn sections(audit: &Audit) -> Vec<KeptSection> {
    let keys: HashMap<_, Key> = audit.hosts.iter().map(|host| (host.id, Key::of(&host.host))).collect();
    let mut hosts: HashMap<&str, Vec<Key>> = HashMap::default();
    for (host, section) in audit.hosts_by_section().into_keys() {
        hosts.entry(section).or_default().extend(keys.get(&host));
    }
    let names = audit.sections.figures.iter().map(|figures| &figures.section);
    names
        .map(|name| KeptSection { name: name.clone(), hosts: hosts.remove(name.as_str()).unwrap_or_default() })
        .collect()
}

/// Small numbers take less room, and a template's repeat from page to page.
fn steps(places: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut places: Vec<u32> = places.collect();
    places.sort_unstable();
    (1..places.len()).rev().for_each(|index| places[index] -= places[index - 1]);
    places
}
