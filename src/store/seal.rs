//! Tells whether the database is this folder's own and up to date.
//!
//! Stored files that the database does not know are deleted at the start. With an empty database, another folder's, or
//! one that has lost its write-ahead log, that would be requests which still wait. So a small file beside the database
//! names the database and its latest request. The file is written after the commit and is not synced, so it may lag
//! behind the database, but is never ahead of it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::anyhow;

use super::database::{DATABASE, PAYLOADS, Store, bookmark, set_bookmark};
use super::machine::random_hex;

pub(super) const SEAL: &str = "seal";
const SET_ASIDE: &str = "unknown-payloads";
const ID_BOOKMARK: &str = "database-id";
const ID_BYTES: usize = 8;

pub(super) struct Seal {
    database_id: String,
    last_request: i64,
}

impl Seal {
    /// Returns `None` for a folder that is new, or from a release that wrote no seal.
    fn read(folder: &Path) -> Option<Self> {
        let text = fs::read_to_string(folder.join(SEAL)).ok()?;
        let (database_id, last_request) = text.trim_end().split_once(' ')?;
        Some(Self { database_id: database_id.to_owned(), last_request: last_request.parse().ok()? })
    }

    /// The line has a fixed width, so that it is replaced in place by one write.
    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        let mut file = File::options().write(true).create(true).truncate(false).open(folder.join(SEAL))?;
        file.write_all(format!("{} {:020}\n", self.database_id, self.last_request).as_bytes())
    }
}

fn has_payloads(folder: &Path) -> bool {
    folder.join(PAYLOADS).read_dir().is_ok_and(|mut entries| entries.next().is_some())
}

/// Call this before the database is opened, because opening creates a missing database and discards its log.
pub(super) fn check_database_exists(folder: &Path) -> anyhow::Result<()> {
    let has_bytes = |name: &str| folder.join(name).metadata().is_ok_and(|file| file.len() > 0);
    let was_in_use = has_payloads(folder) || has_bytes(SEAL) || has_bytes(&format!("{DATABASE}-wal"));
    if was_in_use && !has_bytes(DATABASE) { Err(refusal(folder, "is missing or empty")) } else { Ok(()) }
}

fn refusal(folder: &Path, fault: &str) -> anyhow::Error {
    anyhow!(
        "the database {} {fault}, so the service did not start, and deleted nothing. To restore it, put back {DATABASE} \
         together with {DATABASE}-wal, or replace the whole folder with a backup. To start afresh, without history and \
         waiting requests, move the folder away.",
        folder.join(DATABASE).display()
    )
}

impl Store {
    /// Call this before the migrations, which would fill an empty database.
    pub(super) async fn check_seal(&self) -> anyhow::Result<()> {
        let has_tables = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'requests')");
        let has_tables: bool = has_tables.fetch_one(&self.database).await?;
        let fault = match Seal::read(&self.folder) {
            None if has_tables || !has_payloads(&self.folder) => return Ok(()),
            Some(seal) if has_tables => match self.seal_of_database().await? {
                Some(own) if own.database_id != seal.database_id => "belongs to another data folder",
                Some(own) if own.last_request >= seal.last_request => return Ok(()),
                _ => "is older than the files beside it, as when its log is lost",
            },
            _ => "is empty, as when its log is lost",
        };
        Err(refusal(&self.folder, fault))
    }

    pub(super) async fn seal_of_database(&self) -> sqlx::Result<Option<Seal>> {
        let mut database = self.connection().await?;
        let last_request =
            sqlx::query_scalar("SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'requests'");
        let last_request = last_request.fetch_one(&mut *database).await?;
        Ok(bookmark(&mut *database, ID_BOOKMARK).await?.map(|database_id| Seal { database_id, last_request }))
    }

    /// Deletes what a crash left among the payloads, and seals the folder.
    ///
    /// In a folder that has no seal yet, the database may be out of date, so such files are only moved aside.
    pub async fn clear_payloads_except(&self, known: &HashSet<String>) -> anyhow::Result<()> {
        let is_sealed = Seal::read(&self.folder).is_some();
        for entry in fs::read_dir(self.payloads())? {
            let entry = entry?;
            if known.contains(&*entry.file_name().to_string_lossy()) {
                continue;
            }
            if is_sealed {
                remove(&entry.path()).ok();
                continue;
            }
            let aside = self.folder.join(SET_ASIDE);
            fs::create_dir_all(&aside)?;
            fs::rename(entry.path(), aside.join(entry.file_name()))?;
            tracing::warn!("a stored file that the database does not know was moved to {}", aside.display());
        }
        if self.seal_of_database().await?.is_none() {
            set_bookmark(&self.database, ID_BOOKMARK, &random_hex::<ID_BYTES>()?).await?;
        }
        if let Some(seal) = self.seal_of_database().await? {
            seal.write(&self.folder)?;
            self.database_id.set(seal.database_id).ok();
        }
        Ok(())
    }

    /// Call it once a request is committed. A failure only leaves the seal behind the database, which is allowed.
    pub fn seal_up_to(&self, last_request: i64) {
        if let Some(database_id) = self.database_id.get().cloned() {
            Seal { database_id, last_request }.write(&self.folder).ok();
        }
    }
}

/// Removes a payload's folder, or a draft that was left beside it.
pub fn remove(path: &Path) -> io::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
