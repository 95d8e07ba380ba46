//! What the device remembers, as `page/device.js` stores it. Later releases must keep reading this form.

use std::collections::BTreeSet;
use std::io;

use linktally_engine::history::{
    Edit, Entry, Figures, HistoryReader, NewEntry, Series, SiteEdit, convert_older_entry, hash_of_facts,
};
use linktally_engine::read::{Lists, SiteOptions};
use linktally_engine::scratch::{Blob, Scratch};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::Handle;

#[derive(Deserialize)]
pub struct DeviceRecords {
    entries: Vec<StoredEntry>,
    options: Vec<StoredOptions>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredEntry {
    /// A new entry has no id until the device stores it.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<i64>,
    site: String,
    entry: Entry,
    facts: Handle,
    /// The entry's cached [`Figures`], which a later release may be unable to read.
    #[serde(default)]
    figures: Value,
}

#[derive(Deserialize)]
struct StoredOptions {
    site: String,
    /// The site's rules and lists, each under its option's key.
    #[serde(flatten)]
    values: Lists,
}

/// An entry of data format 3.
#[derive(Deserialize)]
pub struct Format3Entry {
    id: i64,
    entry: Value,
    snapshot: Handle,
    digest: Option<Handle>,
}

/// An edit in the form that `device.js` applies.
#[derive(Serialize)]
#[serde(tag = "edit", rename_all = "camelCase")]
pub enum DeviceEdit {
    Put { record: Box<StoredEntry> },
    Cache { id: i64, figures: Figures },
    Add { site: String, setting: String, values: Vec<String> },
    Remove { site: String, setting: String, values: Vec<String> },
}

impl DeviceRecords {
    pub fn site_names(&self) -> BTreeSet<&str> {
        self.entries.iter().map(|stored| stored.site.as_str()).collect()
    }
}

impl HistoryReader for DeviceRecords {
    fn settings(&self, site: &str) -> io::Result<SiteOptions> {
        let mut settings = SiteOptions::default();
        for (key, values) in self.options.iter().filter(|stored| stored.site == site).flat_map(|stored| &stored.values)
        {
            values.iter().for_each(|value| settings.add_stored(key, value.clone()));
        }
        Ok(settings)
    }

    fn entries(&self, site: &str) -> io::Result<Vec<Entry>> {
        let entry = |stored: &StoredEntry| Entry {
            id: stored.id.unwrap_or_default(),
            cached: Figures::deserialize(&stored.figures).into_iter().collect(),
            ..stored.entry.clone()
        };
        Ok(self.entries.iter().filter(|stored| stored.site == site).map(entry).collect())
    }

    fn facts(&self, entry: i64) -> io::Result<Vec<u8>> {
        let stored = self.entries.iter().find(|stored| stored.id == Some(entry));
        stored.map_or(Ok(Vec::new()), |stored| stored.facts.blob().to_vec())
    }

    /// A device keeps no files.
    fn files(&self, _: i64, _: &Scratch) -> io::Result<Option<Blob>> {
        Ok(None)
    }
}

pub fn for_the_device(edits: Vec<SiteEdit>) -> io::Result<Vec<DeviceEdit>> {
    let mut made = Vec::new();
    for SiteEdit { site, edit } in edits {
        made.push(match edit {
            Edit::AddEntry(new) => {
                let NewEntry { entry, replaces, facts, .. } = *new;
                let (id, figures) = (replaces.then_some(entry.id), serde_json::to_value(entry.cached.first())?);
                DeviceEdit::Put {
                    record: StoredEntry { id, site, entry, facts: Handle::holding(&facts.joined()?)?, figures }.into(),
                }
            }
            Edit::CacheFigures(id, figures) => DeviceEdit::Cache { id, figures },
            Edit::Add(setting, values) => DeviceEdit::Add { site, setting, values },
            Edit::Remove(setting, values) => DeviceEdit::Remove { site, setting, values },
            // A device has no kept files and no expiry, and its page deletes entries without the engine.
            Edit::DeleteEntry(_) | Edit::DropFiles(_) | Edit::Forget | Edit::UseSettings => continue,
        });
    }
    Ok(made)
}

impl Format3Entry {
    /// Returns the edit that replaces this entry with its converted form. A damaged entry keeps its date and totals.
    pub fn converted(mut self) -> io::Result<DeviceEdit> {
        let site = self.entry["site"].as_str().unwrap_or_default().to_owned();
        let series: Series = serde_json::from_str(self.entry["series"].as_str().unwrap_or_default())?;
        let (snapshot, digest) =
            (self.snapshot.blob().to_vec()?, self.digest.map(|file| file.blob().to_vec()).transpose()?);
        let facts = convert_older_entry(&site, &series, &snapshot, digest.as_deref()).unwrap_or(snapshot);
        self.entry["series"] = serde_json::to_value(series)?;
        self.entry["facts_hash"] = hash_of_facts(&facts).into();
        let (entry, facts) = (serde_json::from_value(self.entry)?, Handle::holding(&facts)?);
        Ok(DeviceEdit::Put {
            record: StoredEntry { id: Some(self.id), site, entry, facts, figures: Value::Null }.into(),
        })
    }
}
