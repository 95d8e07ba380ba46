//! The figures of each section of a site.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::figures::Structure;
use super::section_names::{ROOT, SectionNames};
use crate::audit::tally::pages::SourcePages;

/// On a site of this many pages, sections are worth naming.
const LARGE_FROM_PAGES: u64 = 100;

#[derive(Debug, Clone, Default, Serialize)]
pub struct SectionFigures {
    pub section: String,
    pub pages: u64,
    pub internal_links: u64,
    pub external_links: u64,
    pub median_depth: Option<u32>,
    pub unreachable: u64,
}

impl SectionFigures {
    /// Returns the mean number of links on a page, to one decimal.
    pub fn links_a_page(&self) -> f64 {
        tenths(self.internal_links + self.external_links, self.pages)
    }

    /// Returns the share of external links in percent, to one decimal.
    pub fn external_percent(&self) -> f64 {
        tenths(100 * self.external_links, self.internal_links + self.external_links)
    }
}

fn tenths(dividend: u64, divisor: u64) -> f64 {
    (10.0 * dividend as f64 / divisor.max(1) as f64).round() / 10.0
}

#[derive(Debug, Default)]
pub struct Sections {
    pub(crate) names: SectionNames,
    /// The sections with the most pages come first.
    pub figures: Vec<SectionFigures>,
}

impl Sections {
    pub(crate) fn new(base: &str, named: &[String], pages: &SourcePages, structure: Option<&Structure>) -> Self {
        let names = SectionNames::new(base, named, pages.counted().map(|(page, _)| page));
        let mut sums: IndexMap<&str, (SectionFigures, Vec<u32>)> = IndexMap::new();
        for (page, counts) in pages.counted() {
            let (figures, depths) = sums.entry(names.of(page)).or_default();
            figures.pages += 1;
            figures.internal_links += counts.internal;
            figures.external_links += counts.external;
            if let Some(crawled) = structure.and_then(|structure| structure.page(page)) {
                figures.unreachable += u64::from(crawled.is_unreachable());
                depths.extend(crawled.depth);
            }
        }
        let finished = sums.into_iter().map(|(name, (figures, mut depths))| {
            depths.sort_unstable();
            let median_depth = depths.get(depths.len().saturating_sub(1) / 2).copied();
            SectionFigures { section: name.to_owned(), median_depth, ..figures }
        });
        let mut figures: Vec<SectionFigures> = finished.collect();
        figures.sort_by_cached_key(|figures| (Reverse(figures.pages), figures.section.clone()));
        Self { names, figures }
    }

    /// Returns the section of any URL on the site.
    pub fn of(&self, url: &str) -> &str {
        self.names.of(url)
    }

    /// Returns whether `/` holds over half of a large site, so that its folders tell little.
    pub fn are_flat(&self) -> bool {
        let pages: u64 = self.figures.iter().map(|figures| figures.pages).sum();
        let is_most = |largest: &SectionFigures| largest.section == ROOT && 2 * largest.pages > pages;
        pages >= LARGE_FROM_PAGES && self.figures.first().is_some_and(is_most)
    }
}
