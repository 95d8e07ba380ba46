//! The crawled pages of two files, matched with each other.

use super::outline::{KeptPage, Outline};
use super::relocation::Relocation;
use crate::audit::result::Audit;
use crate::audit::structure::figures::Structure;

pub struct Crawls<'a> {
    pub earlier: &'a Outline,
    pub earlier_pages: &'a [KeptPage],
    pub later: &'a Audit,
    pub structure: &'a Structure,
    pub relocation: &'a Relocation,
    /// For each earlier page, its place among the later ones.
    pub places: Vec<Option<usize>>,
}

impl<'a> Crawls<'a> {
    /// `None` unless both have a structure.
    pub fn new(earlier: &'a Outline, later: &'a Audit, relocation: &'a Relocation) -> Option<Self> {
        let (earlier_pages, structure) = (earlier.pages.as_deref()?, later.structure.as_ref()?);
        let place = |page: &KeptPage| {
            let address = earlier.address(page);
            structure.index_of(&relocation.later_url(&address)).or_else(|| structure.index_of(&address))
        };
        Some(Self {
            earlier,
            earlier_pages,
            later,
            structure,
            relocation,
            places: earlier_pages.iter().map(place).collect(),
        })
    }
}
