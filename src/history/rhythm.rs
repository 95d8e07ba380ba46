//! When each route's crawls arrived, and so when its next one is overdue.
//!
//! This is kept apart from the entries, because it must also work when history is off or a site was forgotten.

use chrono::{DateTime, NaiveDate};
use serde_json::Value;

use crate::store::{Connection, DAY, Store, now};

const CRAWLS_KEPT: u32 = 6;
const SHORTEST_RHYTHM_DAYS: i64 = 7;
/// A route may be monthly until its crawls show otherwise.
const FIRST_RHYTHM_DAYS: i64 = 31;
const GRACE: i64 = DAY;

pub struct Watched {
    pub owner: String,
    pub site: Option<String>,
    pub expect_days: Option<u32>,
}

/// A good crawl that came through a route.
#[derive(sqlx::FromRow, serde::Serialize, serde::Deserialize)]
pub struct Crawl {
    pub owner: String,
    pub received_at: i64,
    pub observed_at: Option<i64>,
    pub fingerprint: Option<String>,
}

pub struct Overdue {
    pub owner: String,
    pub site: Option<String>,
    /// This is the day on which the route's last good crawl arrived, or on which the route was first seen.
    pub since: NaiveDate,
    pub has_crawl: bool,
    pub rhythm_days: i64,
    /// This many further crawls have been missed since the route became overdue.
    pub further_missed: i64,
}

/// Makes these the routes that are watched. A route that was known before keeps its crawls.
pub async fn watch(store: &Store, routes: &[Watched]) -> sqlx::Result<()> {
    let mut transaction = store.begin().await?;
    let owners = Value::from_iter(routes.iter().map(|route| route.owner.as_str()));
    let delete = sqlx::query("DELETE FROM routes WHERE owner NOT IN (SELECT value FROM json_each(?))");
    delete.bind(owners.to_string()).execute(&mut *transaction).await?;
    for Watched { owner, site, expect_days } in routes {
        let store_route = sqlx::query(
            "INSERT INTO routes VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET site = ?2, expect_days = ?3, first_seen_at = min(first_seen_at, ?4)",
        );
        store_route.bind(owner).bind(site).bind(expect_days).bind(now()).execute(&mut *transaction).await?;
    }
    transaction.commit().await
}

/// Returns when the oldest route was first seen, or `None` if there is no route.
pub async fn watching_since(store: &Store) -> sqlx::Result<Option<i64>> {
    sqlx::query_scalar("SELECT min(first_seen_at) FROM routes").fetch_one(&store.database).await
}

/// Returns a route's crawls, the earliest first. A crawl that arrived while the clock was ahead is left out.
pub async fn crawls_of(store: &Store, owner: &str) -> sqlx::Result<Vec<Crawl>> {
    let crawls = sqlx::query_as("SELECT * FROM route_crawls WHERE owner = ? AND received_at < ? ORDER BY received_at");
    crawls.bind(owner).bind(now() + DAY).fetch_all(&store.database).await
}

pub async fn overdue(store: &Store) -> sqlx::Result<Vec<Overdue>> {
    let routes: Vec<(String, Option<String>, Option<u32>, i64)> =
        sqlx::query_as("SELECT owner, site, expect_days, first_seen_at FROM routes").fetch_all(&store.database).await?;
    let mut overdue = Vec::new();
    for (owner, site, expect_days, first_seen_at) in routes {
        let arrivals: Vec<i64> = crawls_of(store, &owner).await?.iter().map(|crawl| crawl.received_at).collect();
        let rhythm_days = expect_days.map_or_else(|| rhythm_days(&arrivals), i64::from);
        let since = arrivals.last().copied().unwrap_or(first_seen_at);
        let late_by = now() - since - rhythm_days * DAY - GRACE;
        if late_by >= 0 {
            overdue.push(Overdue {
                owner,
                site,
                since: DateTime::from_timestamp_millis(since).unwrap_or_default().date_naive(),
                has_crawl: !arrivals.is_empty(),
                rhythm_days,
                further_missed: late_by / (rhythm_days * DAY),
            });
        }
    }
    Ok(overdue)
}

fn rhythm_days(arrivals: &[i64]) -> i64 {
    let longest_gap = arrivals.windows(2).map(|pair| pair[1] / DAY - pair[0] / DAY).max();
    longest_gap.map_or(FIRST_RHYTHM_DAYS, |days| days.max(SHORTEST_RHYTHM_DAYS))
}

impl Overdue {
    pub fn name(&self) -> &str {
        self.owner.strip_prefix("route:").unwrap_or(&self.owner)
    }

    pub fn site_or_name(&self) -> &str {
        self.site.as_deref().unwrap_or(self.name())
    }
}

impl Crawl {
    /// Returns whether this is the same export with the same date, sent again.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.observed_at.is_some()
            && (self.observed_at, &self.fingerprint) == (earlier.observed_at, &earlier.fingerprint)
    }

    /// A crawler that keeps sending an old export has stopped crawling, so that export does not count as an arrival.
    pub fn is_newer_than(&self, earlier: &Self) -> bool {
        !self.repeats(earlier) && (self.observed_at.is_none() || self.observed_at >= earlier.observed_at)
    }

    pub async fn store(&self, transaction: &mut Connection) -> sqlx::Result<()> {
        let insert = sqlx::query("INSERT OR REPLACE INTO route_crawls VALUES (NULL, ?, ?, ?, ?)");
        let insert = insert.bind(&self.owner).bind(self.received_at).bind(self.observed_at).bind(&self.fingerprint);
        insert.execute(&mut *transaction).await?;
        let keep_the_last = sqlx::query(
            "DELETE FROM route_crawls
             WHERE owner = ?1 AND id NOT IN (SELECT id FROM route_crawls WHERE owner = ?1 ORDER BY id DESC LIMIT ?2)",
        );
        keep_the_last.bind(&self.owner).bind(CRAWLS_KEPT).execute(transaction).await.map(drop)
    }
}
