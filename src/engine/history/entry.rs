//! One remembered report, and the series that it belongs to.

use chrono::{NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};

use super::figures::Figures;
use crate::audit::{Audit, OlderEntryBytes};
use crate::link::{Counts, Scope, Site};
use crate::read::{Kind, Observed};
use crate::report::SiteFrom;
use crate::say;
use crate::words::{Sentence, quote};

pub(super) const DAY: i64 = TimeDelta::days(1).num_milliseconds();

/// The reports that can be compared with each other, because all these fields are the same. It is stored as JSON, so
/// later releases must read it too.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Series {
    /// This is the address of a single page. A file about the whole site has none.
    page: Option<String>,
    scope: String,
    assets: bool,
    format: String,
    pub(super) is_filtered: bool,
    #[serde(default)]
    pub holds: Holds,
}

/// A file holds one of these kinds of row, and is compared only with files of the same kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holds {
    /// The file has the links on a site's pages, or on one page.
    #[default]
    Links,
    /// The file is a crawler's table with a row for each URL.
    Urls,
    Backlinks,
    /// The file is a crawl of the old URLs after a move.
    RedirectCheck,
    /// The file is Search Console's table. Its entry has no facts and is listed nowhere, and only keeps the file.
    SearchFigures,
}

impl Series {
    /// Returns the series that a report joins. There is none for a report that says nothing lasting about a site: a
    /// loose list, a sitemap, or a count for the wrong host.
    pub fn for_audit(audit: &Audit, site_from: SiteFrom) -> Option<Self> {
        let (totals, address) = (&audit.totals, audit.site.base());
        let has_address = address.url().path() != "/" || matches!(site_from, SiteFrom::Canonical | SiteFrom::SavedFrom);
        let (holds, page) = match audit.shape.kind {
            _ if audit.likely_host.is_some() || audit.likely_check.is_some() => return None,
            _ if audit.check.is_some() => (Holds::RedirectCheck, None),
            _ if audit.backlinks.is_some() => (Holds::Backlinks, None),
            _ if totals.names_pages => (Holds::Links, None),
            Kind::Sitemap => return None,
            _ if has_address => (Holds::Links, Some(address.as_str().to_owned())),
            Kind::Rows if totals.has_statuses => (Holds::Urls, None),
            _ => return None,
        };
        Some(Self {
            is_filtered: page.is_none() && matches!(holds, Holds::Links | Holds::Urls) && totals.is_filtered(),
            page,
            scope: audit.site.scope().as_str().to_owned(),
            assets: audit.counts_assets,
            format: audit.shape.format.to_owned(),
            holds,
        })
    }

    pub(super) fn of_search_figures() -> Self {
        Self { holds: Holds::SearchFigures, ..Self::default() }
    }

    pub fn is_listed(&self) -> bool {
        self.holds != Holds::SearchFigures
    }

    /// Returns whether the files show the whole site, and not one page, a selection of links, or other sites' links.
    pub fn is_of_crawls(&self) -> bool {
        self.page.is_none() && !self.is_filtered && matches!(self.holds, Holds::Links | Holds::Urls)
    }

    /// Says how another series of the same crawl or page differs. Returns `None` if it is of something else, or the same.
    pub fn difference_from(&self, other: &Self) -> Option<Sentence> {
        let differences = [
            (self.scope != other.scope).then(|| say!("`scope: {}`", other.scope)),
            (self.assets != other.assets).then(|| say!("`assets: {}`", if other.assets { "yes" } else { "no" })),
            (self.format != other.format).then(|| say!("another format ({})", other.format.replace('_', " "))),
        ];
        let differences = Sentence::join(differences.into_iter().flatten(), " and ");
        let is_alike = self.page == other.page && self.is_filtered == other.is_filtered && self.holds == other.holds;
        (is_alike && !differences.is_empty()).then_some(differences)
    }

    pub fn in_words(&self) -> Sentence {
        let files = match self.holds {
            _ if self.is_filtered => "Filtered exports",
            Holds::Links => "Crawls",
            Holds::Urls => "Tables of URLs",
            Holds::RedirectCheck => "Redirect checks",
            Holds::Backlinks => "Backlink exports",
            Holds::SearchFigures => "Search Console tables",
        };
        let subject = self.page.as_deref().map_or_else(|| files.into(), quote);
        let assets = if self.assets { ", with assets" } else { "" };
        let scope = (self.scope != Scope::Host.as_str()).then(|| say!(", scope {}", self.scope));
        let format = self.format.replace("screaming_frog", "Screaming Frog").replace('_', " ");
        say!("{} ({}{}{})", subject, format, scope, assets)
    }
}

/// An entry without its facts. The app stores it as JSON, so later releases must read it too.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    pub id: i64,
    pub series: Series,
    /// This is a hash of the file's content.
    pub fingerprint: String,
    /// This is the date as the reply gave it, if the file or its sender gave one.
    pub observed_at: Option<String>,
    /// Entries are ordered by that date, or else by the time of the request, in milliseconds since 1970.
    pub ordered_at: i64,
    pub stored_at: i64,
    pub internal_links: u64,
    pub external_links: u64,
    /// [`hash_of_facts`] gives this hash, which stands for the entry's facts in the keys of cached figures.
    pub facts_hash: String,
    #[serde(skip)]
    pub has_files: bool,
    /// The owner who reads the entry sent it, and not a teammate.
    #[serde(skip)]
    pub is_own: bool,
    /// These figures were worked out before. The key of each says what it was worked out from.
    #[serde(skip)]
    pub cached: Vec<Figures>,
}

impl Entry {
    /// Returns whether a new entry is this crawl sent again. A later crawl of an unchanged site has the same content,
    /// so only another date, or coming a day later, tells it apart.
    pub(super) fn is_same_as(&self, new: &Self) -> bool {
        let is_same_time = match (&self.observed_at, &new.observed_at) {
            (Some(known), Some(new)) => known == new,
            (Some(_), None) => (new.stored_at - self.stored_at).abs() < DAY,
            (None, _) => (new.stored_at - self.ordered_at).abs() < DAY,
        };
        self.series == new.series && self.fingerprint == new.fingerprint && is_same_time
    }

    /// Returns the key that orders entries: by their days, and within a day as they arrived.
    pub fn sort_key(&self) -> (i64, i64) {
        (self.ordered_at.div_euclid(DAY), self.id)
    }

    /// Returns whether this entry stands before `other` in the same series.
    pub(super) fn precedes(&self, other: &Self) -> bool {
        self.series == other.series && self.sort_key() < other.sort_key()
    }

    pub fn observed(&self) -> Observed {
        let written = self.observed_at.as_deref().and_then(Observed::in_text);
        written.unwrap_or_else(|| Observed::at_millis(self.ordered_at))
    }

    pub fn date(&self) -> NaiveDate {
        self.observed().date
    }

    pub fn counts(&self) -> Counts {
        Counts::new(self.internal_links, self.external_links)
    }
}

/// Returns the hash that stands for an entry's facts in the keys of cached figures.
pub fn hash_of_facts(packed: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(packed))
}

/// Turns what data format 2 or 3 stored for an entry into packed facts. Returns `None` if those bytes are damaged.
pub fn convert_older_entry(host: &str, series: &Series, snapshot: &[u8], digest: Option<&[u8]>) -> Option<Vec<u8>> {
    let site: Site = series.page.as_deref().unwrap_or(&format!("https://{host}/")).parse().ok()?;
    let older = OlderEntryBytes {
        site: site.with_scope(series.scope.parse().ok()?),
        format: &series.format,
        is_crawl: series.page.is_none(),
        is_filtered: series.is_filtered,
        counts_assets: series.assets,
        snapshot,
        digest,
    };
    older.into_facts()?.pack().ok()
}
