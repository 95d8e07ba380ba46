//! What one request does to one owner's history.

use std::collections::BTreeMap;

use linktally_engine::history::{Entry, FIRST_UNSTORED_ID, Packed};
use linktally_engine::read::{Rule, SiteOptions};
use tokio::sync::OwnedMutexGuard;

use super::teams::Circle;
use crate::store::{Connection, now};

#[derive(Default)]
pub struct Changes {
    pub(super) circle: Circle,
    /// By id, with their packed issues.
    pub(super) entries: BTreeMap<i64, (Entry, Packed)>,
    /// The name of the payload that holds their report.
    pub(super) report: Option<String>,
    pub(super) dropped: Vec<i64>,
    pub(super) site_options: BTreeMap<String, SiteOptions>,
    pub(super) forgotten_site: Option<String>,
    /// Held until the commit, so that the owner's next request sees it.
    pub(super) lock: Option<OwnedMutexGuard<()>>,
}

pub(super) fn lines_of(rules: &[Rule]) -> String {
    rules.iter().map(|rule| format!("{rule}\n")).collect()
}

pub(super) fn rules_in(lines: &str) -> Vec<Rule> {
    lines.lines().filter_map(|line| line.parse().ok()).collect()
}

impl Changes {
    /// Whether the owner's next request could tell that these were applied.
    pub fn are_any(&self) -> bool {
        self.lock.is_some() || !self.site_options.is_empty()
    }

    pub fn forgets(&self) -> bool {
        self.forgotten_site.is_some()
    }

    pub async fn apply(&self, transaction: &mut Connection) -> sqlx::Result<()> {
        let owner = &self.circle.owner;
        for (entry, packed) in self.entries.values() {
            sqlx::query("INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?)")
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
                .bind(&packed.snapshot)
                .bind(&packed.digest)
                .bind(&self.report)
                .execute(&mut *transaction)
                .await?;
        }
        for id in &self.dropped {
            sqlx::query("DELETE FROM history WHERE id = ?").bind(id).execute(&mut *transaction).await?;
        }
        for (site, options) in &self.site_options {
            // Each member gets a copy, and keeps it on leaving the team.
            for member in self.circle.owners_of(site) {
                store_options(member, site, options, transaction).await?;
            }
        }
        if let Some(site) = &self.forgotten_site {
            for statement in [
                "DELETE FROM history WHERE owner = ? AND site = ?",
                "DELETE FROM site_options WHERE owner = ? AND site = ?",
            ] {
                for member in self.circle.owners_of(site) {
                    sqlx::query(statement).bind(member).bind(site).execute(&mut *transaction).await?;
                }
            }
        }
        Ok(())
    }
}

async fn store_options(owner: &str, site: &str, options: &SiteOptions, database: &mut Connection) -> sqlx::Result<()> {
    let change = if *options == SiteOptions::default() {
        sqlx::query("DELETE FROM site_options WHERE owner = ? AND site = ?").bind(owner).bind(site)
    } else {
        let insert =
            sqlx::query("INSERT OR REPLACE INTO site_options VALUES (?, ?, ?, ?, ?, ?)").bind(owner).bind(site);
        insert.bind(options.old.join(" ")).bind(now()).bind(options.sections.join(" ")).bind(lines_of(&options.accept))
    };
    change.execute(database).await.map(drop)
}
