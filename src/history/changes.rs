//! What one request does to one owner's history.

use std::collections::BTreeMap;

use linktally_engine::read::SiteOptions;
use tokio::sync::OwnedMutexGuard;

use super::entry::Entry;
use crate::store::{Connection, now};

/// An entry that is new has an id from here on until it is stored, so that it stands after all that are.
pub(super) const FIRST_UNSTORED_ID: i64 = 1 << 62;

#[derive(Default)]
pub struct Changes {
    pub(super) owner: String,
    /// By id, with their packed issues.
    pub(super) entries: BTreeMap<i64, (Entry, Vec<u8>)>,
    pub(super) dropped: Vec<i64>,
    pub(super) site_options: BTreeMap<String, SiteOptions>,
    pub(super) forgotten_site: Option<String>,
    /// The confirmation code of a `forget` that waits for one, and its site.
    pub(super) unconfirmed_forget: Option<(String, String)>,
    /// Held until the commit, so that the owner's next request sees it.
    pub(super) lock: Option<OwnedMutexGuard<()>>,
}

impl Changes {
    pub fn forgets(&self) -> bool {
        self.forgotten_site.is_some()
    }

    pub async fn apply(&self, transaction: &mut Connection) -> sqlx::Result<()> {
        let owner = &self.owner;
        for (entry, snapshot) in self.entries.values() {
            sqlx::query("INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)")
                .bind(Some(entry.id).filter(|id| *id < FIRST_UNSTORED_ID))
                .bind(owner)
                .bind(&entry.site)
                .bind(&entry.series)
                .bind(&entry.fingerprint)
                .bind(&entry.observed_at)
                .bind(entry.ordered_at)
                .bind(now())
                .bind(entry.internal_links)
                .bind(entry.external_links)
                .bind(entry.open_errors)
                .bind(snapshot)
                .execute(&mut *transaction)
                .await?;
        }
        for id in &self.dropped {
            sqlx::query("DELETE FROM history WHERE id = ?").bind(id).execute(&mut *transaction).await?;
        }
        for (site, options) in &self.site_options {
            let change = match *options == SiteOptions::default() {
                true => sqlx::query("DELETE FROM site_options WHERE owner = ? AND site = ?").bind(owner).bind(site),
                false => {
                    let insert = sqlx::query("INSERT OR REPLACE INTO site_options VALUES (?, ?, ?, ?, ?, '')");
                    insert
                        .bind(owner)
                        .bind(site)
                        .bind(options.old.join(" "))
                        .bind(now())
                        .bind(options.sections.join(" "))
                }
            };
            change.execute(&mut *transaction).await?;
        }
        if let Some((code, site)) = &self.unconfirmed_forget {
            let insert = sqlx::query("INSERT INTO unconfirmed VALUES (?, ?, ?, ?, NULL)");
            insert.bind(code).bind(owner).bind(site).bind(now()).execute(&mut *transaction).await?;
        }
        if let Some(site) = &self.forgotten_site {
            for statement in [
                "DELETE FROM history WHERE owner = ? AND site = ?",
                "DELETE FROM site_options WHERE owner = ? AND site = ?",
                "DELETE FROM unconfirmed WHERE owner = ? AND site = ?",
            ] {
                sqlx::query(statement).bind(owner).bind(site).execute(&mut *transaction).await?;
            }
        }
        Ok(())
    }
}
