//! Deletes history that has grown too old, unless the clock may be wrong.
//!
//! A clock that is a year off for a few seconds must cost nothing. So after a jump of more than a month, nothing
//! expires for a day. If the clock comes back, the entries that were stored meanwhile get the right time.

use serde::{Deserialize, Serialize};

use super::History;
use crate::store::{self, Connection, DAY, HOUR, now};

const BOOKMARK: &str = "history-clock";
const LONGEST_STEP: i64 = 31 * DAY;
const TIME_TO_TRUST_A_JUMP: i64 = DAY;

/// The clock's last reading and its jumps are stored, because a service may start with the wrong time.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Clock {
    last: ClockReading,
    /// This is when the clock last jumped, by its time after that jump.
    jumped_at: Option<i64>,
    /// The last reading before a jump is kept until the clock comes back or its new time is trusted.
    before_the_jump: Option<ClockReading>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct ClockReading {
    time: i64,
    /// This is the id of the latest entry at that time.
    last_entry: i64,
}

impl History {
    pub async fn delete_expired(&self) -> sqlx::Result<()> {
        // One reading of the clock serves both the check and the deletion, so that no jump can come between them.
        let time = now();
        let mut database = self.store.connection().await?;
        let is_clock_trusted = follow_the_clock(time, &mut database).await?;
        let oldest = match self.settings.keep_days {
            0 => i64::MAX,
            _ if !is_clock_trusted => return Ok(()),
            days => time - i64::from(days) * DAY,
        };
        let entries = sqlx::query("DELETE FROM history WHERE stored_at <= ?").bind(oldest);
        let entries = entries.execute(&mut *database).await?.rows_affected();
        let sites = sqlx::query("DELETE FROM sites WHERE used_at <= ?").bind(oldest);
        let sites = sites.execute(&mut *database).await?.rows_affected();
        drop(database);
        if entries + sites == 0 {
            return Ok(());
        }
        tracing::info!(entries, sites_with_settings = sites, "deleted history older than `history.keep_days`");
        self.store.purge_deleted_rows().await
    }
}

/// Records the reading, repairs entries that a wrong clock has dated, and returns whether `time` can be trusted.
async fn follow_the_clock(time: i64, database: &mut Connection) -> sqlx::Result<bool> {
    let latest = sqlx::query_as(
        "SELECT ifnull((SELECT max(id) FROM history), 0),
             coalesce((SELECT max(stored_at) FROM history), (SELECT max(used_at) FROM sites))",
    );
    let (last_entry, last_stored_at): (i64, Option<i64>) = latest.fetch_one(&mut *database).await?;
    let stored: Option<Clock> =
        store::bookmark(&mut *database, BOOKMARK).await?.and_then(|json| serde_json::from_str(&json).ok());
    let first = ClockReading { time: last_stored_at.unwrap_or(time), last_entry };
    let mut clock = stored.unwrap_or(Clock { last: first, jumped_at: None, before_the_jump: None });

    let is_far = |reading: ClockReading| (time - reading.time).abs() > LONGEST_STEP;
    if is_far(clock.last) {
        let days = (time - clock.last.time) / DAY;
        tracing::warn!(days, "the clock has jumped, or the service was off that long: no history expires for a day");
        clock.jumped_at = Some(time);
        match clock.before_the_jump.take_if(|before| !is_far(*before)) {
            Some(before) => set_entries_to(time, before.last_entry, database).await?,
            None => clock.before_the_jump = clock.before_the_jump.or(Some(clock.last)),
        }
    }
    if clock.jumped_at.take_if(|jumped_at| time - *jumped_at >= TIME_TO_TRUST_A_JUMP).is_some() {
        clock.before_the_jump = None;
    }
    // An entry from the future would stay its site's latest. While the clock may be the one at fault, it is left alone.
    if clock.before_the_jump.is_none() && last_stored_at.is_some_and(|stored_at| stored_at > time + LONGEST_STEP) {
        let earlier = sqlx::query_scalar("SELECT ifnull(min(id) - 1, ?2) FROM history WHERE stored_at > ?1");
        let earlier = earlier.bind(time + LONGEST_STEP).bind(last_entry).fetch_one(&mut *database).await?;
        set_entries_to(time, earlier, database).await?;
    }

    if (time - clock.last.time).abs() > HOUR || clock.last.last_entry != last_entry {
        clock.last = ClockReading { time, last_entry };
    }
    if stored != Some(clock) {
        store::set_bookmark(&mut *database, BOOKMARK, &serde_json::json!(clock).to_string()).await?;
    }
    Ok(clock.jumped_at.is_none())
}

/// Gives `time` to the entries after `last_good_entry` that were stored far from it, and to settings from the future.
async fn set_entries_to(time: i64, last_good_entry: i64, database: &mut Connection) -> sqlx::Result<()> {
    let entries = sqlx::query(
        "UPDATE history SET stored_at = ?1, ordered_at = iif(observed_at IS NULL, ?1, ordered_at)
         WHERE id > ?2 AND abs(stored_at - ?1) > ?3",
    );
    let entries = entries.bind(time).bind(last_good_entry).bind(LONGEST_STEP).execute(&mut *database).await?;
    sqlx::query("UPDATE sites SET used_at = ?1 WHERE used_at > ?1").bind(time).execute(database).await?;
    tracing::warn!(
        entries = entries.rows_affected(),
        "gave today's time to the entries that were stored by a wrong clock"
    );
    Ok(())
}
