//! A consistent copy of the data folder, taken while the service runs.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use anyhow::{Context, ensure};
use walkdir::WalkDir;

use super::database::{DATABASE, LOCK, Store};
use super::disk::{private_temp_folder, sync_file};
use super::room::RESERVE;
use super::seal::SEAL;

/// Windows cannot lock a folder, so this file is locked there in place of the payloads.
const PAYLOADS_LOCK: &str = "payloads.lock";

impl Store {
    /// Copies the data folder. `target` appears only once it is whole, and is itself a data folder.
    pub async fn back_up(&self, target: &Path) -> anyhow::Result<()> {
        let target = std::path::absolute(target)?;
        let is_free = !target.exists() || target.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_free, "{} exists: name a new folder", target.display());
        let parent = target.parent().context("name a new folder")?.canonicalize()?;
        ensure!(!parent.starts_with(self.folder.canonicalize()?), "the copy cannot be inside the data folder");
        let draft = private_temp_folder(&parent)?;
        // A request that waits in the copy may be answered here meanwhile, and its files must still be copied.
        let holds_off_deletion = self.payloads_lock()?;
        holds_off_deletion.lock_shared()?;
        // The seal is read first, so that it is not ahead of the copy.
        if let Some(seal) = self.seal_of_database().await? {
            seal.write(draft.path())?;
        }
        let database = draft.path().join(DATABASE);
        sqlx::query("VACUUM INTO ?")
            .bind(database.to_str().context("the path is not UTF-8")?)
            .execute(&self.database)
            .await?;
        self.copy_files(draft.path())?;

        sync_file(&database)?;
        // Windows does not rename a folder onto an empty one.
        fs::remove_dir(&target).ok();
        Ok(fs::rename(draft.path(), target)?)
    }

    /// Returns a lock under which payloads may be deleted, or `None` while a backup is taken.
    pub fn lock_for_deletion(&self) -> io::Result<Option<File>> {
        let payloads = self.payloads_lock()?;
        match payloads.try_lock() {
            Ok(()) => Ok(Some(payloads)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn payloads_lock(&self) -> io::Result<File> {
        if cfg!(windows) {
            File::options().write(true).create(true).truncate(false).open(self.folder.join(PAYLOADS_LOCK))
        } else {
            File::open(self.payloads())
        }
    }

    /// Copies all but the database and the temporary files. A file is written before the database mentions it, so every
    /// file that the copied database needs exists by now.
    fn copy_files(&self, target: &Path) -> anyhow::Result<()> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.path() != self.scratch()
                && [SEAL, LOCK, PAYLOADS_LOCK, RESERVE].iter().all(|name| entry.path() != self.folder.join(name))
                && !(entry.depth() == 1 && entry.file_name().to_string_lossy().starts_with(DATABASE))
        };
        for entry in WalkDir::new(&self.folder).min_depth(1).into_iter().filter_entry(is_wanted) {
            let copied = entry.map_err(io::Error::from).and_then(|entry| {
                let copy = target.join(entry.path().strip_prefix(&self.folder).map_err(io::Error::other)?);
                if entry.file_type().is_dir() {
                    return fs::create_dir(copy);
                }
                fs::copy(entry.path(), &copy)?;
                sync_file(&copy)
            });
            match copied {
                // The file was a draft, or belonged to a call that was refused, and has been deleted meanwhile.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                copied => copied?,
            }
        }
        Ok(())
    }
}
