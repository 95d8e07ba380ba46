//! Whether the disk still takes anything, and giving room back to it.

use std::io::Write;

use super::bookmarks;
use super::clock::now;
use super::database::Store;

/// More than a request that is stored as rows can take.
const PROBE_BYTES: usize = 1 << 18;
const PROBE_BOOKMARK: &str = "last-health-check";
const INCREMENTAL_VACUUM: i64 = 2;

impl Store {
    /// Whether both a file and the database take a write. The file is never synced, so that frequent checks wear no disk.
    pub async fn has_room(&self) -> bool {
        let file = tempfile::tempfile_in(self.payloads()).and_then(|mut probe| probe.write_all(&vec![1; PROBE_BYTES]));
        let row = async { bookmarks::set(&mut *self.connection().await?, PROBE_BOOKMARK, &now().to_string()).await };
        file.is_ok() && row.await.is_ok()
    }

    /// What was deleted stays in the database's file, and in its write-ahead log, until this is called.
    pub async fn shed_what_was_deleted(&self) -> sqlx::Result<()> {
        sqlx::raw_sql("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")
            .execute(&self.database)
            .await
            .map(drop)
    }

    /// A database of data format 1 or 2 can shrink only after it was rewritten once.
    pub(super) async fn allow_shrinking(&self) -> sqlx::Result<()> {
        let mode: i64 = sqlx::query_scalar("PRAGMA auto_vacuum").fetch_one(&self.database).await?;
        if mode == INCREMENTAL_VACUUM {
            return Ok(());
        }
        sqlx::raw_sql("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").execute(&self.database).await?;
        self.shed_what_was_deleted().await
    }
}
