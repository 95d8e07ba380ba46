//! What the device remembers, as `page/device.js` stores it. Later releases must keep reading this form.

use std::collections::BTreeMap;
use std::io;

use linktally_engine::history::overview::SiteOverview;
use linktally_engine::history::{Entry, FIRST_UNSTORED_ID, Packed};
use linktally_engine::read::{Remembered, SiteOptions};
use linktally_engine::words::Outcome;
use serde::{Deserialize, Serialize};

use crate::host::Handle;

/// All that is remembered, or the part of it that a call has changed.
#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// In the order in which they were first stored.
    entries: Vec<StoredEntry>,
    options: Vec<StoredOptions>,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    /// The device gives a new entry its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<i64>,
    entry: Entry,
    snapshot: Handle,
    digest: Option<Handle>,
}

#[derive(Serialize, Deserialize)]
struct StoredOptions {
    site: String,
    old: Vec<String>,
    sections: Vec<String>,
    accept: Vec<String>,
}

impl Memory {
    pub fn knows(&self, site: &str) -> bool {
        self.entries.iter().any(|stored| stored.entry.site == site)
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.entries.iter().map(|stored| Entry { id: stored.id.unwrap_or_default(), ..stored.entry.clone() }).collect()
    }

    pub fn packed(&self, id: i64) -> io::Result<Packed> {
        let stored = self.entries.iter().find(|stored| stored.id == Some(id)).ok_or(io::ErrorKind::NotFound)?;
        let bytes = |file: Handle| file.blob().to_vec();
        Ok(Packed { snapshot: bytes(stored.snapshot)?, digest: stored.digest.map(bytes).transpose()? })
    }

    pub fn remembered(&self) -> Remembered {
        let options = |StoredOptions { site, old, sections, accept }: &StoredOptions| {
            let accept = accept.iter().filter_map(|rule| rule.parse().ok()).collect();
            (site.clone(), SiteOptions { old: old.clone(), sections: sections.clone(), accept })
        };
        self.options.iter().map(options).collect()
    }

    pub fn add_entries(&mut self, added: BTreeMap<i64, (Entry, Packed)>) -> io::Result<()> {
        for (id, (entry, packed)) in added {
            self.entries.push(StoredEntry {
                id: (id < FIRST_UNSTORED_ID).then_some(id),
                entry,
                snapshot: Handle::holding(&packed.snapshot)?,
                digest: packed.digest.as_deref().map(Handle::holding).transpose()?,
            });
        }
        Ok(())
    }

    pub fn set_options(&mut self, site: String, SiteOptions { old, sections, accept }: SiteOptions) {
        self.options.retain(|options| options.site != site);
        self.options.push(StoredOptions {
            site,
            old,
            sections,
            accept: accept.iter().map(ToString::to_string).collect(),
        });
    }

    pub fn site(&self, site: &str) -> io::Result<SiteOverview> {
        let rules = self.remembered().remove(site).unwrap_or_default().accept;
        SiteOverview::new(&self.entries(), site, &rules, |id| self.packed(id))
    }

    /// Returns the site's options, and its latest entries with their errors counted anew.
    pub fn change_rules(mut self, site: String, added: &[String], removed: &[String]) -> Outcome<Self> {
        let mut options = self.remembered().remove(&site).unwrap_or_default();
        options.change_rules(added, removed)?;
        self.options.clear();
        self.set_options(site.clone(), options);
        let overview = self.site(&site)?;
        self.entries.retain_mut(|stored| {
            let latest =
                overview.series.iter().map(|series| &series.entries[0]).find(|latest| Some(latest.id) == stored.id);
            latest.inspect(|latest| stored.entry.open_errors = latest.point.open_errors as i64).is_some()
        });
        Ok(self)
    }
}
