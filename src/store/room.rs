//! Room on the disk: whether there is any, the reserve for when there is none, and giving room back.
//!
//! On a full disk, even deleting a request needs room, because SQLite first writes each change to its log. So the
//! service holds a reserve in a file. When a write fails, it gives that up to answer and delete the requests that it
//! has, and it takes no new request until it holds the reserve again.

use std::fs::{self, File};
use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::database::{Store, set_bookmark};
use super::machine::now;
use crate::sync::lock;

pub(super) const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 1 << 20;
/// A request that is stored as rows takes less than this.
const PROBE_BYTES: usize = 1 << 18;
const PROBE_BOOKMARK: &str = "last-health-check";
/// After a result did not fit, the disk counts as full for this long, unless another large result is stored.
const SHORTAGE_LASTS: Duration = Duration::from_secs(300);
const INCREMENTAL_VACUUM: i64 = 2;

#[derive(Default)]
pub(super) struct RoomState {
    has_reserve: bool,
    last_shortage: Option<Instant>,
}

impl Store {
    /// Returns whether the disk takes writes, and no result has lately failed to fit on it.
    pub async fn has_room(&self) -> bool {
        let is_short = lock(&self.room).last_shortage.is_some_and(|then| then.elapsed() < SHORTAGE_LASTS);
        !is_short && self.takes_writes().await
    }

    /// Returns whether the reserve is held, and both a file and the database take a small write.
    pub async fn takes_writes(&self) -> bool {
        // The file is never synced, so that frequent checks wear no disk.
        let write_file = || tempfile::tempfile_in(self.payloads())?.write_all(&vec![1; PROBE_BYTES]);
        let row = async { set_bookmark(&self.database, PROBE_BOOKMARK, &now().to_string()).await };
        self.hold_reserve().is_ok() && write_file().is_ok() && row.await.is_ok()
    }

    /// Records whether a large result has fitted on the disk.
    pub fn record_fit(&self, has_fitted: bool) {
        lock(&self.room).last_shortage = (!has_fitted).then(Instant::now);
    }

    /// Takes the reserve unless it is held. That fails if it would leave no room to work in.
    pub fn hold_reserve(&self) -> io::Result<()> {
        let mut room = lock(&self.room);
        if !room.has_reserve {
            self.write_reserve().inspect_err(|_| self.delete_reserve())?;
            room.has_reserve = true;
        }
        Ok(())
    }

    fn write_reserve(&self) -> io::Result<()> {
        // Random bytes take their full room on a file system that compresses.
        let mut bytes = vec![0; RESERVE_BYTES + PROBE_BYTES];
        getrandom::fill(&mut bytes).map_err(io::Error::other)?;
        let mut file = File::create(self.folder.join(RESERVE))?;
        file.write_all(&bytes)?;
        file.set_len(RESERVE_BYTES as u64)
    }

    fn delete_reserve(&self) {
        fs::remove_file(self.folder.join(RESERVE)).ok();
    }

    /// Gives up the reserve after a write has failed for lack of room, and lets SQLite write over its log.
    pub async fn use_reserve(&self) {
        {
            let mut room = lock(&self.room);
            if std::mem::take(&mut room.has_reserve) {
                tracing::error!("the disk is full: no new request is taken until there is room");
            }
            self.delete_reserve();
        }
        sqlx::query("PRAGMA wal_checkpoint(RESTART)").execute(&self.database).await.ok();
    }

    /// Removes deleted rows from the database's file and from its write-ahead log, where they would otherwise linger.
    pub async fn purge_deleted_rows(&self) -> sqlx::Result<()> {
        sqlx::raw_sql("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")
            .execute(&self.database)
            .await
            .map(drop)
    }

    /// Rewrites a database of data format 1 or 2 once, because it cannot shrink otherwise.
    pub(super) async fn allow_shrinking(&self) -> sqlx::Result<()> {
        let mode: i64 = sqlx::query_scalar("PRAGMA auto_vacuum").fetch_one(&self.database).await?;
        if mode == INCREMENTAL_VACUUM {
            return Ok(());
        }
        sqlx::raw_sql("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").execute(&self.database).await?;
        self.purge_deleted_rows().await
    }
}
