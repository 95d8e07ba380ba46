//! An owner's sites, for the page.

use linktally_engine::history::{Entry, Series};
use linktally_engine::report::TrendPoint;
use linktally_engine::words::Sentence;
use serde::Serialize;

use super::changes::Changes;
use super::rows;
use super::shared::History;

#[derive(Serialize)]
pub struct SeriesTrend {
    site: String,
    series: Sentence,
    /// Oldest first.
    points: Vec<TrendPoint>,
}

impl History {
    /// Each of an owner's series, in the order of their sites.
    pub async fn trends_of(&self, owner: &str) -> anyhow::Result<Vec<SeriesTrend>> {
        let mut entries = rows::entries(&self.teams.circle_of(owner), &self.store).await?;
        entries.sort_by(|a, b| (&a.site, &a.series, a.place()).cmp(&(&b.site, &b.series, b.place())));
        let trend = |entries: &[Entry]| {
            Ok(SeriesTrend {
                site: entries[0].site.clone(),
                series: serde_json::from_str::<Series>(&entries[0].series)?.in_words(),
                points: entries.iter().map(Entry::point).collect(),
            })
        };
        entries.chunk_by(Entry::is_in_series_of).map(trend).collect()
    }

    pub async fn forget(&self, owner: String, site: String) -> sqlx::Result<()> {
        let circle = self.teams.circle_of(&owner);
        let lock = Some(self.lock(&circle).await);
        let changes = Changes { circle, forgotten_site: Some(site), lock, ..Changes::default() };
        let mut transaction = self.store.begin().await?;
        changes.apply(&mut transaction).await?;
        transaction.commit().await?;
        self.store.shed_what_was_deleted().await
    }
}
