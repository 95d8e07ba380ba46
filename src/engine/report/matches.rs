//! The sums over the links that a question asked for.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::audit::{Link, Question};

#[derive(Debug, Clone)]
pub struct Matches {
    pub question: Arc<Question>,
    pub links: u64,
    /// The links that reach the page that was asked about through a redirect or a canonical.
    pub folded: u64,
    pages: IndexMap<String, u64>,
    anchors: IndexMap<String, u64>,
}

impl Matches {
    pub(super) fn new(question: Arc<Question>) -> Self {
        Self { question, links: 0, folded: 0, pages: IndexMap::new(), anchors: IndexMap::new() }
    }

    pub(super) fn add(&mut self, link: &Link<'_>, is_folded: bool) {
        self.links += 1;
        self.folded += u64::from(is_folded);
        *self.pages.entry(link.page_name().to_owned()).or_default() += 1;
        let anchor = if link.raw.anchor.is_empty() { link.raw.alt } else { link.raw.anchor };
        if !anchor.is_empty() {
            *self.anchors.entry(anchor.to_owned()).or_default() += 1;
        }
    }

    /// Adds the sums of the next chunk, and leaves `later` empty.
    pub(super) fn append(&mut self, later: &mut Self) {
        self.links += std::mem::take(&mut later.links);
        self.folded += std::mem::take(&mut later.folded);
        for (sums, later) in [(&mut self.pages, &mut later.pages), (&mut self.anchors, &mut later.anchors)] {
            later.drain(..).for_each(|(name, links)| *sums.entry(name).or_default() += links);
        }
    }

    /// Returns each page with its number of links, the most first.
    pub fn pages(&self) -> Vec<(&str, u64)> {
        ranked(&self.pages)
    }

    /// Returns each link text with its number of links, the most first.
    pub fn anchors(&self) -> Vec<(&str, u64)> {
        ranked(&self.anchors)
    }
}

fn ranked(sums: &IndexMap<String, u64>) -> Vec<(&str, u64)> {
    let mut ranked: Vec<(&str, u64)> = sums.iter().map(|(name, links)| (name.as_str(), *links)).collect();
    ranked.sort_by_key(|(_, links)| Reverse(*links));
    ranked
}
