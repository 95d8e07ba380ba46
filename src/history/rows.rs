//! Reads entries from the database.

use linktally_engine::history::{Entry, Packed};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::store::Store;

/// Oldest first, by when they were stored.
pub async fn entries(owner: &str, store: &Store) -> sqlx::Result<Vec<Entry>> {
    let entries = sqlx::query(
        "SELECT id, site, series, fingerprint, observed_at, ordered_at, stored_at, internal_links, external_links,
             open_errors, length(snapshot) + ifnull(length(digest), 0) AS bytes
         FROM history WHERE owner = ? ORDER BY stored_at, id",
    );
    entries.bind(owner).try_map(entry).fetch_all(&store.database).await
}

fn entry(row: SqliteRow) -> sqlx::Result<Entry> {
    Ok(Entry {
        id: row.try_get("id")?,
        site: row.try_get("site")?,
        series: row.try_get("series")?,
        fingerprint: row.try_get("fingerprint")?,
        observed_at: row.try_get("observed_at")?,
        ordered_at: row.try_get("ordered_at")?,
        stored_at: row.try_get("stored_at")?,
        internal_links: row.try_get("internal_links")?,
        external_links: row.try_get("external_links")?,
        open_errors: row.try_get("open_errors")?,
        bytes: row.try_get("bytes")?,
    })
}

/// `None` if it was deleted a moment ago.
pub async fn packed(id: i64, store: &Store) -> sqlx::Result<Option<Packed>> {
    let row = sqlx::query_as("SELECT snapshot, digest FROM history WHERE id = ?").bind(id);
    Ok(row.fetch_optional(&store.database).await?.map(|(snapshot, digest)| Packed { snapshot, digest }))
}
