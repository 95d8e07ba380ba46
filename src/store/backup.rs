//! A consistent copy of the data folder, taken while the service runs.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, ensure};
use walkdir::WalkDir;

use super::database::{DATABASE, OWNER_ONLY, Store};

const UNFINISHED: &str = "SELECT id FROM requests WHERE state != 'done' AND folder IS NOT NULL";

impl Store {
    /// `target` appears only once it is whole, and is itself a data folder.
    pub async fn back_up(&self, target: &Path) -> anyhow::Result<()> {
        let target = std::path::absolute(target)?;
        let is_free = !target.exists() || target.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_free, "{} exists: name a new folder", target.display());
        let parent = target.parent().context("name a new folder")?.canonicalize()?;
        ensure!(!parent.starts_with(self.folder.canonicalize()?), "the copy cannot be inside the data folder");
        let draft = tempfile::Builder::new().permissions(Permissions::from_mode(OWNER_ONLY)).tempdir_in(parent)?;
        let database = draft.path().join(DATABASE);
        sqlx::query("VACUUM INTO ?")
            .bind(database.to_str().context("the path is not UTF-8")?)
            .execute(&self.database)
            .await?;
        self.copy_files(draft.path())?;
        self.close_what_was_answered_meanwhile(draft.path()).await?;
        File::open(database)?.sync_all()?;
        Ok(fs::rename(draft.path(), target)?)
    }

    /// Files are written before the database mentions them, so all that the copy needs are there.
    fn copy_files(&self, target: &Path) -> anyhow::Result<()> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.path() != self.scratch()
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
                // The service has deleted it since.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                copied => copied?,
            }
        }
        Ok(())
    }

    /// Their files may have been deleted before they were copied.
    async fn close_what_was_answered_meanwhile(&self, target: &Path) -> anyhow::Result<()> {
        let copy = Self::visit(target).await?;
        let still_open: Vec<i64> = sqlx::query_scalar(UNFINISHED).fetch_all(&self.database).await?;
        let close = sqlx::query(
            "UPDATE requests SET state = 'done', finished_at = 0
             WHERE state != 'done' AND folder IS NOT NULL AND id NOT IN (SELECT value FROM json_each(?))",
        );
        close.bind(serde_json::to_string(&still_open)?).execute(&copy.database).await?;
        copy.close().await;
        Ok(())
    }
}
