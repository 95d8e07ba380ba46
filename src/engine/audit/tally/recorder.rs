//! What a breakdown is told of each counted link.

use std::io;

use crate::link::{Classification, Direction, Form, Reason};
use crate::read::RawLink;

/// Takes each counted link, in input order.
pub trait Recorder {
    /// Asked once, before the first link.
    fn wanted(&self) -> Wanted;

    fn record(&mut self, link: &CountedLink<'_>) -> io::Result<()>;
}

/// What is not wanted is not copied to the recorder's thread.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// How many, from the first.
    pub links: u64,
    /// Without this, `target` and `page` are empty.
    pub has_ends: bool,
}

pub struct CountedLink<'a> {
    pub raw: RawLink<'a>,
    pub resolved: &'a str,
    /// Without its fragment. In a folder, the page that the link finds.
    pub target: &'a str,
    /// The same for a page however its source is written.
    pub page: &'a str,
    /// In lower case.
    pub position: &'a str,
    pub reason: Reason,
    pub form: Form,
    pub direction: Direction,
}

impl CountedLink<'_> {
    pub fn classification(&self) -> Classification {
        self.direction.classification()
    }

    /// Where a link stands on another site, that is why it is external, wherever it goes.
    pub fn why(&self) -> &'static str {
        if self.stands_elsewhere() { self.direction.as_str() } else { self.reason.as_str() }
    }

    pub fn stands_elsewhere(&self) -> bool {
        matches!(self.direction, Direction::Incoming | Direction::Unrelated)
    }
}
