//! Reads entries and options from the database.

use linktally_engine::history::{Entry, Packed};
use linktally_engine::read::{Remembered, SiteOptions};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::changes::rules_in;
use super::teams::Circle;
use crate::store::Store;

/// Oldest first, by when they were stored.
pub async fn entries(circle: &Circle, store: &Store) -> sqlx::Result<Vec<Entry>> {
    let entries = sqlx::query(
        "SELECT history.id, site, series, fingerprint, observed_at, ordered_at, stored_at, internal_links, external_links,
             open_errors, length(snapshot) + ifnull(length(digest), 0) AS bytes
         FROM json_each(?) CROSS JOIN history ON owner = value ->> 0 AND ifnull(site = value ->> 1, TRUE)
         ORDER BY stored_at, history.id",
    );
    entries.bind(circle.to_json()).try_map(entry).fetch_all(&store.database).await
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

/// Where members bring options of their own, their rules add up, and the latest old hosts and sections hold.
pub async fn site_options(circle: &Circle, store: &Store) -> sqlx::Result<Remembered> {
    let rows = sqlx::query_as(
        "SELECT site, hosts, sections, accept
         FROM json_each(?) CROSS JOIN site_options ON owner = value ->> 0 AND ifnull(site = value ->> 1, TRUE)
         ORDER BY stored_at",
    );
    let rows: Vec<(String, String, String, String)> = rows.bind(circle.to_json()).fetch_all(&store.database).await?;
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect();
    let mut remembered = Remembered::new();
    for (site, old, sections, accept) in rows {
        let later = SiteOptions { old: words(&old), sections: words(&sections), accept: rules_in(&accept) };
        let options = remembered.entry(site).or_default();
        *options = options.after(&later.into_options());
    }
    Ok(remembered)
}
