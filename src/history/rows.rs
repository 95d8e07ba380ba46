//! Reads an owner's history from the database. Nothing here writes, so a count never holds up another request.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::sync::Arc;

use futures_util::TryStreamExt;
use linktally_engine::history::{Entry, HistoryReader};
use linktally_engine::read::SiteOptions;
use linktally_engine::scratch::{Blob, Buffer, Scratch};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use tokio::runtime::Handle;

use super::rhythm::{self, Overdue};
use super::teams::Circle;
use crate::store::Store;

/// The stored history that one owner sees. Every method blocks, so it is only for the threads that count.
pub struct StoredHistory {
    store: Arc<Store>,
    pub circle: Circle,
    /// These are the ids of each site's entries, as they were when they were read.
    pub seen: RefCell<HashMap<String, BTreeSet<i64>>>,
}

/// The room that an entry takes under its owner's cap.
#[derive(sqlx::FromRow)]
pub struct EntrySize {
    pub id: i64,
    pub site: String,
    pub ordered_at: i64,
    pub facts_bytes: i64,
    pub files_bytes: i64,
}

fn wait_for<T>(query: impl Future<Output = sqlx::Result<T>>) -> io::Result<T> {
    Handle::current().block_on(query).map_err(io::Error::other)
}

impl StoredHistory {
    pub fn new(store: Arc<Store>, circle: Circle) -> Self {
        Self { store, circle, seen: RefCell::default() }
    }

    /// Returns the sites that have an entry, in the order of their names.
    pub fn site_names(&self) -> io::Result<Vec<String>> {
        let names = sqlx::query_scalar(
            "SELECT DISTINCT site
             FROM json_each(?) CROSS JOIN history ON (owner = value ->> 0 OR team = value ->> 0)
             WHERE ifnull(site = value ->> 1, TRUE) ORDER BY site",
        );
        wait_for(names.bind(self.circle.to_json()).fetch_all(&self.store.database))
    }

    pub fn overdue_routes(&self) -> io::Result<Vec<Overdue>> {
        wait_for(rhythm::overdue(&self.store))
    }

    /// Returns the site of the latest entry that the owner sent. A teammate's entries do not count.
    pub fn last_own_site(&self) -> io::Result<Option<String>> {
        let last =
            sqlx::query_scalar("SELECT site FROM history WHERE owner = ? ORDER BY stored_at DESC, id DESC LIMIT 1");
        wait_for(last.bind(&self.circle.owner).fetch_optional(&self.store.database))
    }

    /// Returns whether a report on the site can still be opened, or asked about.
    pub fn has_results(&self, site: &str) -> io::Result<bool> {
        let any = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM results WHERE site = ? AND owner IN (SELECT value FROM json_each(?)))",
        );
        wait_for(any.bind(site).bind(self.circle.owners_as_json(site)).fetch_one(&self.store.database))
    }

    pub fn entry_sizes(&self) -> io::Result<Vec<EntrySize>> {
        let sizes = sqlx::query_as(
            "SELECT DISTINCT history.id, site, ordered_at, facts_bytes, files_bytes
             FROM json_each(?) CROSS JOIN history ON (owner = value ->> 0 OR team = value ->> 0)
             WHERE ifnull(site = value ->> 1, TRUE) ORDER BY ordered_at, history.id",
        );
        wait_for(sizes.bind(self.circle.to_json()).fetch_all(&self.store.database))
    }

    /// A team has a copy of what its members set, so each site counts with its largest copy alone.
    pub fn bytes_of_settings(&self) -> io::Result<i64> {
        let bytes = sqlx::query_scalar(
            "SELECT ifnull(sum(largest), 0) FROM (
                 SELECT max(bytes) AS largest
                 FROM json_each(?) CROSS JOIN sites ON owner = value ->> 0 AND ifnull(site = value ->> 1, TRUE)
                 GROUP BY site
             )",
        );
        wait_for(bytes.bind(self.circle.to_json()).fetch_one(&self.store.database))
    }
}

impl HistoryReader for StoredHistory {
    /// Where the members of a team bring settings of their own, all of them apply.
    fn settings(&self, site: &str) -> io::Result<SiteOptions> {
        let rows = sqlx::query_as(
            "SELECT name, settings.value FROM sites JOIN settings ON settings.site = sites.id
             WHERE sites.site = ? AND owner IN (SELECT value FROM json_each(?))
             GROUP BY 1, 2 ORDER BY min(settings.id)",
        );
        let rows = rows.bind(site).bind(self.circle.owners_as_json(site));
        let rows: Vec<(String, String)> = wait_for(rows.fetch_all(&self.store.database))?;
        let mut settings = SiteOptions::default();
        for (key, value) in rows {
            settings.add_stored(&key, value);
        }
        Ok(settings)
    }

    fn entries(&self, site: &str) -> io::Result<Vec<Entry>> {
        let entries = sqlx::query(
            "SELECT *, owner = ?3 AS is_own,
                 (SELECT '[' || group_concat(figures) || ']' FROM figures WHERE entry = history.id) AS cached
             FROM history
             WHERE site = ?1 AND (owner IN (SELECT value FROM json_each(?2)) OR team IN (SELECT value FROM json_each(?2)))",
        );
        let entries = entries.bind(site).bind(self.circle.owners_as_json(site)).bind(&self.circle.owner);
        let entries = wait_for(entries.try_map(entry).fetch_all(&self.store.database))?;
        self.seen.borrow_mut().insert(site.to_owned(), entries.iter().map(|entry| entry.id).collect());
        Ok(entries)
    }

    fn facts(&self, entry: i64) -> io::Result<Vec<u8>> {
        let parts = sqlx::query_as(
            "SELECT facts.bytes, clicks.bytes FROM facts LEFT JOIN clicks ON clicks.id = facts.clicks WHERE entry = ?",
        );
        let parts = wait_for(parts.bind(entry).fetch_optional(&self.store.database))?;
        let (mut facts, clicks): (Vec<u8>, Option<Vec<u8>>) = parts.unwrap_or_default();
        facts.append(&mut clicks.unwrap_or_default());
        Ok(facts)
    }

    fn files(&self, entry: i64, scratch: &Scratch) -> io::Result<Option<Blob>> {
        let pieces = sqlx::query_scalar("SELECT bytes FROM kept_files WHERE entry = ? ORDER BY piece").bind(entry);
        let mut pieces = pieces.fetch(&self.store.database);
        let mut packed = Buffer::new(scratch);
        while let Some(piece) = wait_for::<Option<Vec<u8>>>(pieces.try_next())? {
            packed.write_all(&piece)?;
        }
        let packed = packed.finish()?;
        Ok((packed.size()? > 0).then_some(packed))
    }
}

fn entry(row: SqliteRow) -> sqlx::Result<Entry> {
    // Cached figures that this release cannot read are worked out again.
    let cached = row.try_get::<Option<&str>, _>("cached")?.and_then(|json| serde_json::from_str(json).ok());
    Ok(Entry {
        id: row.try_get("id")?,
        series: serde_json::from_str(row.try_get("series")?).unwrap_or_default(),
        fingerprint: row.try_get("fingerprint")?,
        observed_at: row.try_get("observed_at")?,
        ordered_at: row.try_get("ordered_at")?,
        stored_at: row.try_get("stored_at")?,
        internal_links: row.try_get("internal_links")?,
        external_links: row.try_get("external_links")?,
        facts_hash: row.try_get("facts_hash")?,
        has_files: row.try_get::<i64, _>("files_bytes")? > 0,
        is_own: row.try_get("is_own")?,
        cached: cached.unwrap_or_default(),
    })
}
