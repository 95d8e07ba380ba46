//! A consistent copy of the data folder, taken while the service runs.

use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, ensure};
use walkdir::WalkDir;

use super::database::{DATABASE, OWNER_ONLY, Store};
use super::seal::SEAL;

impl Store {
    /// `target` appears only once it is whole, and is itself a data folder.
    pub async fn back_up(&self, target: &Path) -> anyhow::Result<()> {
        let target = std::path::absolute(target)?;
        let is_free = !target.exists() || target.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_free, "{} exists: name a new folder", target.display());
        let parent = target.parent().context("name a new folder")?.canonicalize()?;
        ensure!(!parent.starts_with(self.folder.canonicalize()?), "the copy cannot be inside the data folder");
        let draft = tempfile::Builder::new().permissions(Permissions::from_mode(OWNER_ONLY)).tempdir_in(parent)?;
        // A request that waits in the copy may be answered here meanwhile, and its files must still be copied.
        let holds_off_deletion = File::open(self.payloads())?;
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

        File::open(database)?.sync_all()?;
        Ok(fs::rename(draft.path(), target)?)
    }

    /// Payloads may be deleted for as long as this is held. `None` while a backup is taken.
    pub fn leave_to_delete(&self) -> io::Result<Option<File>> {
        let payloads = File::open(self.payloads())?;
        match payloads.try_lock() {
            Ok(()) => Ok(Some(payloads)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Files are written before the database mentions them, so all that the copy needs are there.
    fn copy_files(&self, target: &Path) -> anyhow::Result<()> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.path() != self.scratch()
                && entry.path() != self.folder.join(SEAL)
                && !(entry.depth() == 1 && entry.file_name().to_string_lossy().starts_with(DATABASE))
        };
        for entry in WalkDir::new(&self.folder).min_depth(1).into_iter().filter_entry(is_wanted) {
            let copied = entry.map_err(io::Error::from).and_then(|entry| {
                let copy = target.join(entry.path().strip_prefix(&self.folder).map_err(io::Error::other)?);
                if entry.file_type().is_dir() {
                    return fs::create_dir(copy);
                }
                fs::copy(entry.path(), &copy)?;
                File::open(copy)?.sync_all()
            });
            match copied {
                // A draft, or a call that was refused.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                copied => copied?,
            }
        }
        Ok(())
    }
}
