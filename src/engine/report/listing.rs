//! The links that the HTML report lists. They are kept in addition to the breakdown, which may be in any format.

use std::borrow::Cow;
use std::io;

use serde::{Deserialize, Serialize};

use super::breakdown::why;
use crate::audit::Link;
use crate::link::Direction;
use crate::scratch::{RecordBatch, RecordWriter, Records, Scratch};

/// Past this limit or [`MOST_BYTES`], the report lists no link at all, because a partial list would show each page with
/// too few links.
pub const MOST_LISTED: u64 = 250_000;
const MOST_BYTES: u64 = 100_000_000;

#[derive(Serialize, Deserialize)]
pub struct ListedLink<'a> {
    pub url: Cow<'a, str>,
    pub target: Cow<'a, str>,
    pub page: Cow<'a, str>,
    pub anchor: Cow<'a, str>,
    pub classification: Cow<'a, str>,
    pub why: Cow<'a, str>,
    pub position: Cow<'a, str>,
    pub status: Option<u16>,
    pub line: u64,
    pub rel: Cow<'a, str>,
    /// The other site, under which the table of hosts counts this link.
    pub host: Cow<'a, str>,
    pub is_incoming: bool,
    pub is_lost: bool,
    pub is_spam: bool,
}

impl<'a> ListedLink<'a> {
    pub fn new(link: &'a Link<'_>) -> Self {
        Self {
            url: link.raw.url.into(),
            target: link.target.into(),
            page: if link.raw.source.is_empty() { "" } else { link.page_name() }.into(),
            anchor: if link.raw.anchor.is_empty() { link.raw.alt } else { link.raw.anchor }.into(),
            classification: link.classification().as_str().into(),
            why: why(link).into(),
            position: link.position.into(),
            status: link.raw.facts.exact_status(),
            line: link.raw.line,
            rel: link.raw.rel.into(),
            host: other_end(link).unwrap_or_default().into(),
            is_incoming: link.direction == Direction::Incoming,
            is_lost: link.raw.facts.is_lost,
            is_spam: link.raw.facts.is_spam,
        }
    }
}

fn other_end<'a>(link: &'a Link<'_>) -> Option<&'a str> {
    match link.direction {
        Direction::Internal => None,
        Direction::Outbound | Direction::Unrelated => link.resolved.host(),
        Direction::Incoming => link.page.address.host().filter(|_| link.page.is_named),
    }
}

/// Gathers the listed links. It holds nothing if no listing is wanted, or once the listing is past a limit.
#[derive(Default)]
pub struct ListingWriter(Option<RecordWriter>);

impl ListingWriter {
    pub fn new(scratch: &Scratch) -> Self {
        Self(Some(RecordWriter::new(scratch)))
    }

    /// Moves the batch's links into the listing. Once no more are wanted, it sets the batch to `None`.
    pub fn append(&mut self, batch: &mut Option<RecordBatch>) -> io::Result<()> {
        if let (Some(records), Some(batch)) = (&mut self.0, batch.as_mut()) {
            records.append(batch)?;
        }
        self.0.take_if(|records| records.count() > MOST_LISTED || records.size() > MOST_BYTES);
        if self.0.is_none() {
            *batch = None;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<Option<Records>> {
        self.0.map(RecordWriter::finish).transpose()
    }
}
