//! The temporary folders of a command. They go when it ends, by Ctrl-C too.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use crate::sync::lock;

/// The work may put a new file into a folder while that is being removed.
const REMOVAL_TRIES: usize = 10;

const OWNER_ONLY: u32 = 0o700;

pub struct TempFolders {
    scratch: PathBuf,
    folders: Arc<Mutex<Vec<TempDir>>>,
}

impl TempFolders {
    pub fn new() -> io::Result<Self> {
        let mut temp_folders = Self { scratch: PathBuf::new(), folders: Arc::default() };
        let folders = Arc::clone(&temp_folders.folders);
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        std::thread::spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            // The lock is kept, so that the work makes no further folder and cannot end first.
            let folders = lock(&folders);
            for folder in folders.iter() {
                (0..REMOVAL_TRIES).find(|_| std::fs::remove_dir_all(folder).is_ok());
            }
            signal_hook::low_level::emulate_default_handler(signal).ok();
        });
        temp_folders.scratch = temp_folders.folder_in(&std::env::temp_dir())?;
        Ok(temp_folders)
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub fn folder_in(&self, parent: &Path) -> io::Result<PathBuf> {
        let mut folders = lock(&self.folders);
        let folder = tempfile::Builder::new()
            .prefix(".linktally-")
            .permissions(Permissions::from_mode(OWNER_ONLY))
            .tempdir_in(parent)?;
        let path = folder.path().to_owned();
        folders.push(folder);
        Ok(path)
    }
}

impl Drop for TempFolders {
    fn drop(&mut self) {
        lock(&self.folders).clear();
    }
}
