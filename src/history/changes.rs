//! Commits the edits that one request asks of one owner's history.

use std::collections::{BTreeSet, HashMap};
use std::io::Read;

use linktally_engine::history::{Edit, Figures, NewEntry, PackedClicks, PackedFacts, SiteEdit};
use linktally_engine::scratch::Blob;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::teams::Circle;
use crate::store::{Connection, now};

/// Kept files are stored in rows of this size, so that none is ever in memory whole.
const PIECE_BYTES: u64 = 1 << 20;
/// A team and its route may each compare an entry with another one, and so have figures of their own.
const FIGURES_OF_AN_ENTRY: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Changes {
    pub(super) circle: Circle,
    pub(super) edits: Vec<SiteEdit>,
    /// These are the ids of each site's entries, as the request read them.
    pub(super) seen: HashMap<String, BTreeSet<i64>>,
    /// This names the payload that holds the request's report.
    pub(super) report: Option<String>,
    /// The request has reports on these sites.
    pub(super) sites: BTreeSet<String>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// Returns whether the owner's next request could tell that these changes were applied.
    pub fn are_visible(&self) -> bool {
        self.edits.iter().any(|SiteEdit { edit, .. }| edit.is_visible())
    }

    /// Returns whether the changes delete anything that must not linger in the database's files.
    pub fn delete_anything(&self) -> bool {
        self.edits
            .iter()
            .any(|SiteEdit { edit, .. }| matches!(edit, Edit::Forget | Edit::DeleteEntry(_) | Edit::DropFiles(_)))
    }

    /// Returns each site that the request has a report on or adds a file to, with the owner. A site may come twice.
    pub fn results(&self) -> impl Iterator<Item = (&str, &str)> {
        let added_to = self.edits.iter().filter(|SiteEdit { edit, .. }| matches!(edit, Edit::AddEntry(_)));
        let sites = self.sites.iter().chain(added_to.map(|SiteEdit { site, .. }| site));
        sites.map(|site| (site.as_str(), self.circle.owner.as_str()))
    }

    /// Returns each site that is forgotten, with a JSON array of the owners whose results on it must go too.
    pub fn forgotten_sites(&self) -> impl Iterator<Item = (&str, String)> {
        let forgotten = self.edits.iter().filter(|SiteEdit { edit, .. }| matches!(edit, Edit::Forget));
        forgotten.map(|SiteEdit { site, .. }| (site.as_str(), self.circle.owners_as_json(site)))
    }

    /// Returns false if another request has added or deleted an entry of a site that this one adds to. The request must
    /// then be counted again, since it has compared with the wrong entry, or would store the same crawl twice.
    pub async fn are_current(&self, database: &mut Connection) -> sqlx::Result<bool> {
        for SiteEdit { site, .. } in self.edits.iter().filter(|SiteEdit { edit, .. }| matches!(edit, Edit::AddEntry(_)))
        {
            let ids = sqlx::query_scalar(
                "SELECT id FROM history
                 WHERE site = ?1 AND (owner IN (SELECT value FROM json_each(?2)) OR team IN (SELECT value FROM json_each(?2)))",
            );
            let ids: Vec<i64> = ids.bind(site).bind(self.circle.owners_as_json(site)).fetch_all(&mut *database).await?;
            if self.seen.get(site) != Some(&ids.into_iter().collect()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub async fn apply(&self, database: &mut Connection) -> sqlx::Result<()> {
        for SiteEdit { site, edit } in &self.edits {
            let owners = self.circle.owners_as_json(site);
            match edit {
                Edit::AddEntry(new) => self.add_entry(site, new, database).await?,
                Edit::DeleteEntry(id) => self.delete_entries(site, Some(*id), database).await?,
                Edit::DropFiles(id) => set_files(*id, None, database).await?,
                Edit::Add(_, values) | Edit::Remove(_, values) if values.is_empty() => {}
                Edit::Add(key, values) => {
                    // The sender and the team each get a copy, and keep it if they part.
                    for owner in [self.circle.owner.as_str()].into_iter().chain(self.circle.team_for(site)) {
                        add_settings((owner, site), key, values, now(), database).await?;
                    }
                }
                Edit::Remove(key, values) => remove_settings(site, &owners, key, values, database).await?,
                Edit::Forget => {
                    self.delete_entries(site, None, database).await?;
                    let delete = "DELETE FROM sites WHERE site = ? AND owner IN (SELECT value FROM json_each(?))";
                    sqlx::query(delete).bind(site).bind(owners).execute(&mut *database).await?;
                }
                Edit::UseSettings => {
                    let update =
                        "UPDATE sites SET used_at = ? WHERE site = ? AND owner IN (SELECT value FROM json_each(?))";
                    sqlx::query(update).bind(now()).bind(site).bind(owners).execute(&mut *database).await?;
                }
                Edit::CacheFigures(id, figures) => cache_figures(*id, figures, database).await?,
            }
        }
        Ok(())
    }

    async fn add_entry(&self, site: &str, new: &NewEntry, database: &mut Connection) -> sqlx::Result<()> {
        let NewEntry { entry, replaces, facts, files } = new;
        let store = sqlx::query_scalar(
            "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)
             ON CONFLICT DO UPDATE SET
                 (observed_at, ordered_at, stored_at, internal_links, external_links, facts_hash, facts_bytes, report) =
                     (excluded.observed_at, excluded.ordered_at, excluded.stored_at, excluded.internal_links,
                      excluded.external_links, excluded.facts_hash, excluded.facts_bytes, excluded.report),
                 owner = iif(?, excluded.owner, owner),
                 team = iif(team = '', excluded.team, team)
             RETURNING id",
        );
        let id: i64 = store
            .bind(replaces.then_some(entry.id))
            .bind(&self.circle.owner)
            .bind(self.circle.team_for(site).unwrap_or_default())
            .bind(site)
            .bind(json!(entry.series).to_string())
            .bind(&entry.fingerprint)
            .bind(&entry.observed_at)
            .bind(entry.ordered_at)
            .bind(entry.stored_at)
            .bind(entry.internal_links as i64)
            .bind(entry.external_links as i64)
            .bind(&entry.facts_hash)
            .bind(facts.size()? as i64)
            .bind(&self.report)
            .bind(entry.is_own)
            .fetch_one(&mut *database)
            .await?;
        set_facts(id, facts, database).await?;
        for figures in &entry.cached {
            cache_figures(id, figures, database).await?;
        }
        if files.is_some() { set_files(id, files.as_ref(), database).await } else { Ok(()) }
    }

    /// Deletes one entry, or all of the site's. A sender who has left the team, or a team that they have left, keeps it.
    async fn delete_entries(&self, site: &str, id: Option<i64>, database: &mut Connection) -> sqlx::Result<()> {
        let give_up = sqlx::query(
            "UPDATE history SET
                 owner = iif(owner IN (SELECT value FROM json_each(?2)), '', owner),
                 team = iif(team IN (SELECT value FROM json_each(?4)), team, '')
             WHERE site = ?1 AND ifnull(id = ?3, TRUE)
                 AND (owner IN (SELECT value FROM json_each(?2)) OR team IN (SELECT value FROM json_each(?2)))",
        );
        let give_up = give_up.bind(site).bind(self.circle.owners_as_json(site)).bind(id).bind(&self.circle.other_teams);
        give_up.execute(&mut *database).await?;
        sqlx::query("DELETE FROM history WHERE owner = '' AND team = ''").execute(database).await.map(drop)
    }
}

async fn set_facts(entry: i64, facts: &PackedFacts, database: &mut Connection) -> sqlx::Result<()> {
    // `INSERT OR REPLACE` would not run the trigger that deletes unused clicks.
    sqlx::query("DELETE FROM facts WHERE entry = ?").bind(entry).execute(&mut *database).await?;
    let clicks = match &facts.clicks {
        Some(clicks) => Some(find_or_add_clicks(entry, clicks, database).await?),
        None => None,
    };
    let insert = sqlx::query("INSERT INTO facts VALUES (?, ?, ?)").bind(entry).bind(clicks).bind(facts.own.to_vec()?);
    insert.execute(database).await.map(drop)
}

/// Returns the id of the stored clicks. Only one sender's entries of one site share them, so that nobody can put
/// other bytes under a hash that someone else will use.
async fn find_or_add_clicks(entry: i64, clicks: &PackedClicks, database: &mut Connection) -> sqlx::Result<i64> {
    let find = sqlx::query_scalar(
        "SELECT clicks.id
         FROM history AS new JOIN history AS known USING (owner, site)
             JOIN facts ON facts.entry = known.id JOIN clicks ON clicks.id = facts.clicks
         WHERE new.id = ? AND hash = ? LIMIT 1",
    );
    if let Some(id) = find.bind(entry).bind(&clicks.hash).fetch_optional(&mut *database).await? {
        return Ok(id);
    }
    let insert = sqlx::query_scalar("INSERT INTO clicks (hash, bytes) VALUES (?, ?) RETURNING id");
    insert.bind(&clicks.hash).bind(clicks.bytes.to_vec()?).fetch_one(database).await
}

async fn set_files(entry: i64, files: Option<&Blob>, database: &mut Connection) -> sqlx::Result<()> {
    sqlx::query("DELETE FROM kept_files WHERE entry = ?").bind(entry).execute(&mut *database).await?;
    let mut size = 0;
    if let Some(files) = files {
        size = files.size()?;
        let mut packed = files.open()?;
        for number in 0..size.div_ceil(PIECE_BYTES) {
            let mut piece = Vec::new();
            packed.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)?;
            let insert = sqlx::query("INSERT INTO kept_files VALUES (?, ?, ?)").bind(entry).bind(number as i64);
            insert.bind(piece).execute(&mut *database).await?;
        }
    }
    let update = sqlx::query("UPDATE history SET files_bytes = ? WHERE id = ?").bind(size as i64).bind(entry);
    update.execute(database).await.map(drop)
}

pub(super) async fn add_settings(
    (owner, site): (&str, &str),
    key: &str,
    values: &[String],
    used_at: i64,
    database: &mut Connection,
) -> sqlx::Result<()> {
    let id = sqlx::query_scalar(
        "INSERT INTO sites (owner, site, used_at) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET used_at = excluded.used_at RETURNING id",
    );
    let id: i64 = id.bind(owner).bind(site).bind(used_at).fetch_one(&mut *database).await?;
    let insert = sqlx::query("INSERT OR IGNORE INTO settings (site, name, value) SELECT ?, ?, value FROM json_each(?)");
    insert.bind(id).bind(key).bind(Value::from(values).to_string()).execute(&mut *database).await?;
    measure_settings(id, database).await
}

async fn remove_settings(
    site: &str,
    owners: &str,
    key: &str,
    values: &[String],
    database: &mut Connection,
) -> sqlx::Result<()> {
    let ids = sqlx::query_scalar("SELECT id FROM sites WHERE site = ? AND owner IN (SELECT value FROM json_each(?))");
    let ids: Vec<i64> = ids.bind(site).bind(owners).fetch_all(&mut *database).await?;
    let values = Value::from(values).to_string();
    for id in ids {
        let delete = "DELETE FROM settings WHERE site = ? AND name = ? AND value IN (SELECT value FROM json_each(?))";
        sqlx::query(delete).bind(id).bind(key).bind(&values).execute(&mut *database).await?;
        measure_settings(id, database).await?;
    }
    Ok(())
}

/// Stores how many bytes a site's settings take, and deletes the site's row if none are left.
async fn measure_settings(id: i64, database: &mut Connection) -> sqlx::Result<()> {
    for statement in [
        "UPDATE sites SET bytes = (SELECT ifnull(sum(octet_length(value)), 0) FROM settings WHERE site = ?1) WHERE id = ?1",
        "DELETE FROM sites WHERE id = ? AND bytes = 0",
    ] {
        sqlx::query(statement).bind(id).execute(&mut *database).await?;
    }
    Ok(())
}

/// Does nothing for an entry that was deleted meanwhile.
async fn cache_figures(entry: i64, figures: &Figures, database: &mut Connection) -> sqlx::Result<()> {
    let insert = sqlx::query("INSERT OR REPLACE INTO figures SELECT id, ?, ? FROM history WHERE id = ?");
    insert.bind(&figures.key).bind(json!(figures).to_string()).bind(entry).execute(&mut *database).await?;
    let prune = sqlx::query(
        "DELETE FROM figures WHERE rowid IN (SELECT rowid FROM figures WHERE entry = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
    );
    prune.bind(entry).bind(FIGURES_OF_AN_ENTRY).execute(database).await.map(drop)
}
