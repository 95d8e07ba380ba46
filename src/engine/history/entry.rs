//! One remembered report. Later releases must keep reading this form.

use std::io::{self, Read, Write};

use chrono::TimeDelta;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};

use super::digest::Digest;
use crate::audit::{Audit, Snapshot};
use crate::link::{Counts, Site};
use crate::read::Observed;
use crate::report::{Report, TrendPoint};
use crate::say;
use crate::words::{Sentence, quote};

const DAY: i64 = TimeDelta::days(1).num_milliseconds();
const MOST_PACKED_BYTES: usize = 2_000_000;

/// Reports are compared only where all of this is the same.
#[derive(Debug, Serialize, Deserialize)]
pub struct Series {
    /// `None` for a crawl.
    page: Option<String>,
    pub(super) scope: String,
    assets: bool,
    format: String,
    is_filtered: bool,
}

impl Series {
    pub fn of(audit: &Audit) -> Self {
        let is_crawl = audit.totals.names_pages;
        Self {
            page: (!is_crawl).then(|| audit.site.base().as_str().to_owned()),
            scope: audit.site.scope().as_str().to_owned(),
            assets: audit.counts_assets,
            format: audit.shape.format.to_owned(),
            is_filtered: is_crawl && audit.totals.is_filtered(),
        }
    }

    /// What another series of the same crawl or page has instead. `None` if it is of something else, or the same.
    pub fn difference_from(&self, other: &Self) -> Option<Sentence> {
        let differences = [
            (self.scope != other.scope).then(|| say!("`scope: {}`", other.scope)),
            (self.assets != other.assets).then(|| say!("`assets: {}`", if other.assets { "yes" } else { "no" })),
            (self.format != other.format).then(|| say!("another format ({})", other.format.replace('_', " "))),
        ];
        let differences = Sentence::join(differences.into_iter().flatten(), " and ");
        let is_alike = self.page == other.page && self.is_filtered == other.is_filtered;
        (is_alike && !differences.is_empty()).then_some(differences)
    }

    pub fn in_words(&self) -> Sentence {
        let crawl = if self.is_filtered { "Filtered exports" } else { "Crawls" };
        let subject = self.page.as_deref().map_or_else(|| crawl.into(), quote);
        let assets = if self.assets { ", with assets" } else { "" };
        say!("{} ({}, scope {}{})", subject, self.format.replace('_', " "), self.scope, assets)
    }
}

/// All of an entry but its issues.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: i64,
    pub site: String,
    /// A [`Series`], as JSON.
    pub series: String,
    pub fingerprint: String,
    pub observed_at: Option<String>,
    pub ordered_at: i64,
    pub stored_at: i64,
    pub internal_links: i64,
    pub external_links: i64,
    pub open_errors: i64,
    /// The size of its packed issues.
    pub bytes: i64,
}

impl Entry {
    pub fn is_in_series_of(&self, other: &Self) -> bool {
        self.site == other.site && self.series == other.series
    }

    /// A crawl that finds nothing changed has the same content, and is told apart only by its date, or by coming a day later.
    pub fn is_same_as(&self, new: &Self) -> bool {
        let is_same_time = match (&self.observed_at, &new.observed_at) {
            (Some(known), Some(new)) => known == new,
            (Some(_), None) => new.stored_at - self.stored_at < DAY,
            (None, _) => new.stored_at - self.ordered_at < DAY,
        };
        self.is_in_series_of(new) && self.fingerprint == new.fingerprint && is_same_time
    }

    /// Where it stands in its series: by its day, and within that as it arrived.
    pub fn place(&self) -> (i64, i64) {
        (self.ordered_at.div_euclid(DAY), self.id)
    }

    pub fn point(&self) -> TrendPoint {
        let written = self.observed_at.as_deref().and_then(Observed::in_text);
        TrendPoint {
            observed_at: written.unwrap_or_else(|| Observed::at_millis(self.ordered_at)),
            counts: Counts::new(self.internal_links as u64, self.external_links as u64),
            open_errors: self.open_errors as u64,
        }
    }
}

/// What an entry holds besides its totals, deflated.
#[derive(Debug, Clone)]
pub struct Packed {
    pub snapshot: Vec<u8>,
    /// Data format 2 has none.
    pub digest: Option<Vec<u8>>,
}

impl Packed {
    /// One that is too large gives up what only alerts and moves need.
    pub fn of(report: &Report) -> io::Result<Self> {
        let digest = deflate(&serde_json::to_vec(&Digest::of(report)?)?)?;
        let mut whole = Snapshot::to_keep(&report.audit)?;
        loop {
            let snapshot = deflate(&whole.to_bytes()?)?;
            if snapshot.len() + digest.len() < MOST_PACKED_BYTES || !whole.shrink() {
                return Ok(Self { snapshot, digest: Some(digest) });
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.snapshot.len() + self.digest.as_ref().map_or(0, Vec::len)
    }

    pub fn snapshot(&self) -> io::Result<Snapshot> {
        Snapshot::from_bytes(&inflate(&self.snapshot)?)
    }

    pub fn digest(&self, site: &Site) -> io::Result<Digest> {
        match &self.digest {
            Some(digest) => Ok(serde_json::from_slice(&inflate(digest)?)?),
            None => Ok(Digest::of_snapshot(self.snapshot()?, site)),
        }
    }
}

fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut packed = DeflateEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes)?;
    packed.finish()
}

fn inflate(packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(packed).read_to_end(&mut bytes)?;
    Ok(bytes)
}
