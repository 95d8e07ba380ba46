//! What the page and the API see of an owner's sites, and change in them.

use std::collections::HashMap;
use std::io;

use linktally_engine::history::overview::{self, SiteLine, SiteOverview};
use linktally_engine::words::Problem;

use super::changes::Changes;
use super::rows;
use super::shared::History;

impl History {
    pub async fn sites(&self, owner: &str) -> sqlx::Result<Vec<SiteLine>> {
        Ok(overview::sites(&rows::entries(&self.teams.circle_of(owner), &self.store).await?))
    }

    /// `None` if nothing is remembered of it.
    pub async fn site(&self, owner: &str, site: &str) -> anyhow::Result<Option<SiteOverview>> {
        let circle = self.teams.circle_of(owner);
        let entries = rows::entries(&circle, &self.store).await?;
        let options = rows::site_options(&circle, &self.store).await?.remove(site);
        let mut latest = HashMap::new();
        for id in overview::latest_ids(&entries, site) {
            latest.extend(rows::packed(id, &self.store).await?.map(|packed| (id, packed)));
        }
        if latest.is_empty() && options.is_none() {
            return Ok(None);
        }
        let (site, rules) = (site.to_owned(), options.unwrap_or_default().accept);
        let stored =
            move |id: i64| latest.get(&id).cloned().ok_or_else(|| io::Error::other("an entry was just deleted"));
        Ok(Some(tokio::task::spawn_blocking(move || SiteOverview::new(&entries, &site, &rules, stored)).await??))
    }

    /// The inner error is a rule that does not parse, or one too many.
    pub async fn change_rules(
        &self,
        owner: &str,
        site: &str,
        added: &[String],
        removed: &[String],
    ) -> anyhow::Result<Result<(), Problem>> {
        let mut changes = self.begin(owner).await;
        let mut options = rows::site_options(&changes.circle, &self.store).await?.remove(site).unwrap_or_default();
        if let Err(problem) = options.change_rules(added, removed) {
            return Ok(Err(problem));
        }
        changes.site_options.insert(site.to_owned(), options);
        self.commit(&changes).await?;
        // So that the list of sites, and next week's trend, agree with the site's page.
        for series in self.site(owner, site).await?.into_iter().flat_map(|site| site.series) {
            let latest = &series.entries[0];
            let recount = sqlx::query("UPDATE history SET open_errors = ? WHERE id = ?");
            recount.bind(latest.point.open_errors as i64).bind(latest.id).execute(&self.store.database).await?;
        }
        Ok(Ok(()))
    }

    /// Says whether anything was remembered of it.
    pub async fn forget(&self, owner: &str, site: &str) -> sqlx::Result<bool> {
        let changes = Changes { forgotten_site: Some(site.to_owned()), ..self.begin(owner).await };
        let has_entries = rows::entries(&changes.circle, &self.store).await?.iter().any(|entry| entry.site == site);
        let has_options = rows::site_options(&changes.circle, &self.store).await?.contains_key(site);
        self.commit(&changes).await.map(|()| has_entries || has_options)
    }

    /// Says whether the site had such an entry.
    pub async fn delete_entry(&self, owner: &str, site: &str, id: i64) -> sqlx::Result<bool> {
        let changes = Changes { dropped: vec![id], ..self.begin(owner).await };
        let entries = rows::entries(&changes.circle, &self.store).await?;
        if !entries.iter().any(|entry| entry.site == site && entry.id == id) {
            return Ok(false);
        }
        self.commit(&changes).await.map(|()| true)
    }

    async fn begin(&self, owner: &str) -> Changes {
        let circle = self.teams.circle_of(owner);
        Changes { lock: Some(self.lock(&circle).await), circle, ..Changes::default() }
    }

    async fn commit(&self, changes: &Changes) -> sqlx::Result<()> {
        let mut transaction = self.store.begin().await?;
        changes.apply(&mut transaction).await?;
        transaction.commit().await?;
        self.store.shed_what_was_deleted().await
    }
}
