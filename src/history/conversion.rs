//! The second half of migration 0004: converts the entries and options of data formats 2 and 3, once.

use linktally_engine::history::{Series, convert_older_entry, hash_of_facts};

use super::changes::add_settings;
use crate::store::Store;

/// Each entry is converted in a transaction of its own, so a kill loses nothing and the next start goes on from there.
pub async fn convert_older_data(store: &Store) -> sqlx::Result<()> {
    let ids: Vec<i64> =
        sqlx::query_scalar("SELECT id FROM older_entries ORDER BY id").fetch_all(&store.database).await?;
    for id in &ids {
        convert_entry(*id, store).await?;
    }
    let has_converted_options = convert_options(store).await?;
    if !ids.is_empty() || has_converted_options {
        tracing::info!(entries = ids.len(), "converted the history to data format 4");
        store.purge_deleted_rows().await?;
    }
    Ok(())
}

async fn convert_entry(id: i64, store: &Store) -> sqlx::Result<()> {
    let mut transaction = store.begin().await?;
    let older = sqlx::query_as("SELECT site, series, snapshot, digest FROM older_entries WHERE id = ?").bind(id);
    let (site, series, snapshot, digest): (String, String, Vec<u8>, Option<Vec<u8>>) =
        older.fetch_one(&mut *transaction).await?;
    let series: Series = serde_json::from_str(&series).unwrap_or_default();
    let facts = convert_older_entry(&site, &series, &snapshot, digest.as_deref()).unwrap_or_else(|| {
        tracing::warn!(id, "an entry of the history is damaged, so only its date and totals can be shown");
        snapshot
    });
    let copy = sqlx::query(
        "INSERT INTO history
         SELECT id, owner, '', site, series, fingerprint, observed_at, ordered_at, stored_at, internal_links,
             external_links, ?, ?, 0, report
         FROM older_entries WHERE id = ?",
    );
    copy.bind(hash_of_facts(&facts)).bind(facts.len() as i64).bind(id).execute(&mut *transaction).await?;
    sqlx::query("INSERT INTO facts (entry, bytes) VALUES (?, ?)")
        .bind(id)
        .bind(facts)
        .execute(&mut *transaction)
        .await?;
    sqlx::query("DELETE FROM older_entries WHERE id = ?").bind(id).execute(&mut *transaction).await?;
    transaction.commit().await
}

/// Returns whether there were any options to convert. Hosts and sections were separated by spaces, and rules by line
/// ends.
async fn convert_options(store: &Store) -> sqlx::Result<bool> {
    let mut has_converted = false;
    loop {
        let mut transaction = store.begin().await?;
        let next = sqlx::query_as(
            "DELETE FROM older_options WHERE (owner, site) = (SELECT owner, site FROM older_options LIMIT 1)
             RETURNING owner, site, hosts, sections, accept, stored_at",
        );
        let next: Option<(String, String, String, String, String, i64)> =
            next.fetch_optional(&mut *transaction).await?;
        let Some((owner, site, hosts, sections, rules, used_at)) = next else { return Ok(has_converted) };
        for (key, text, separator) in [("old", hosts, ' '), ("sections", sections, ' '), ("accept", rules, '\n')] {
            let values: Vec<String> =
                text.split(separator).filter(|value| !value.is_empty()).map(str::to_owned).collect();
            add_settings((&owner, &site), key, &values, used_at, &mut transaction).await?;
        }
        transaction.commit().await?;
        has_converted = true;
    }
}
