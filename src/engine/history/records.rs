//! Defines what history reads from a store, and the edits that it hands back to be committed.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::entry::{Entry, hash_of_facts};
use super::figures::Figures;
use crate::audit::Facts;
use crate::read::SiteOptions;
use crate::scratch::{Blob, Buffer, Scratch};

/// One owner's stored history. Each call reads one site or one entry, so a request never pays for other sites.
pub trait HistoryReader {
    /// Returns a site's rules and lists. They are empty if the site is not known.
    fn settings(&self, site: &str) -> io::Result<SiteOptions>;

    /// Returns a site's entries, in any order.
    fn entries(&self, site: &str) -> io::Result<Vec<Entry>>;

    /// Returns an entry's facts as [`PackedFacts::joined`] gives them. They are empty if the entry was deleted a moment
    /// ago.
    fn facts(&self, entry: i64) -> io::Result<Vec<u8>>;

    /// Returns the packed files that are kept with an entry, if it still has them.
    fn files(&self, entry: i64, scratch: &Scratch) -> io::Result<Option<Blob>>;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SiteEdit {
    pub site: String,
    pub edit: Edit,
}

/// One change to a site's history. Settings change value by value, so two edits at once both take effect.
#[derive(Debug, Serialize, Deserialize)]
pub enum Edit {
    AddEntry(Box<NewEntry>),
    DeleteEntry(i64),
    /// Deletes the files that are kept with an entry, because newer ones take their place.
    DropFiles(i64),
    /// Adds values to the remembered option with this key.
    Add(String, Vec<String>),
    Remove(String, Vec<String>),
    /// Deletes all that the owner has stored of the site.
    Forget,
    /// Records that the site's settings were applied, so that they do not expire while they are in use.
    UseSettings,
    /// Saves figures for the next time that they are needed. Leaving this out costs only time.
    CacheFigures(i64, Figures),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NewEntry {
    #[serde(with = "whole_entry")]
    pub entry: Entry,
    /// The same crawl is stored under the entry's id already, and this takes its place.
    pub replaces: bool,
    pub facts: PackedFacts,
    pub files: Option<Blob>,
}

/// An entry's facts in two parts, so that a store can keep one copy of the part that many entries have in common.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PackedFacts {
    pub own: Blob,
    pub clicks: Option<PackedClicks>,
}

/// The clicks of a Search Console table. Two tables with the same hash have the same bytes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PackedClicks {
    pub hash: String,
    pub bytes: Blob,
}

impl PackedFacts {
    /// Packs facts into scratch space, and also returns their hash.
    pub(super) fn new(facts: &Facts, scratch: &Scratch) -> io::Result<(Self, String)> {
        let bytes = facts.pack()?;
        let mut own = Buffer::new(scratch);
        own.write_all(&bytes)?;
        let clicks = match &facts.clicks {
            Some(table) => Some(PackedClicks { hash: format!("{:032x}", table.hash), bytes: table.pack(scratch)? }),
            None => None,
        };
        Ok((Self { own: own.finish()?, clicks }, hash_of_facts(&bytes)))
    }

    pub(super) fn empty() -> Self {
        Self { own: Blob::from(&[][..]), clicks: None }
    }

    /// Returns the entry's own bytes, followed by those of its clicks.
    pub fn joined(&self) -> io::Result<Vec<u8>> {
        let mut bytes = self.own.to_vec()?;
        if let Some(clicks) = &self.clicks {
            clicks.bytes.copy_to(0, &mut bytes)?;
        }
        Ok(bytes)
    }

    /// Returns the size of both parts. Each entry counts its clicks in full, since it may outlast all that share them.
    pub fn size(&self) -> io::Result<u64> {
        Ok(self.own.size()? + self.clicks.as_ref().map_or(Ok(0), |clicks| clicks.bytes.size())?)
    }
}

impl Edit {
    /// Returns whether anyone could tell from a reply or a figure that this edit was committed.
    pub fn is_visible(&self) -> bool {
        !matches!(self, Self::UseSettings | Self::CacheFigures(..))
    }
}

/// Serializes an entry together with `is_own` and `cached`. Its stored JSON leaves those out, but an edit needs them
/// when a child process hands it to the service.
mod whole_entry {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Entry;

    pub fn serialize<S: Serializer>(entry: &Entry, serializer: S) -> Result<S::Ok, S::Error> {
        (entry, entry.is_own, &entry.cached).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Entry, D::Error> {
        let (entry, is_own, cached) = Deserialize::deserialize(deserializer)?;
        Ok(Entry { is_own, cached, ..entry })
    }
}
