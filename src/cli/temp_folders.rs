//! The temporary folders of a command. They are removed when it ends, even by Ctrl-C.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use crate::store::private_temp_folder;
use crate::sync::lock;

/// Removal is tried this often, because the count may put a new file into a folder while it is being removed.
const REMOVAL_TRIES: usize = 10;

pub struct TempFolders {
    scratch: PathBuf,
    folders: Arc<Mutex<Vec<TempDir>>>,
}

impl TempFolders {
    pub fn new() -> io::Result<Self> {
        let mut temp_folders = Self { scratch: PathBuf::new(), folders: Arc::default() };
        let folders = Arc::clone(&temp_folders.folders);
        on_interruption(move || {
            let folders = lock(&folders);
            for folder in folders.iter() {
                (0..REMOVAL_TRIES).find(|_| std::fs::remove_dir_all(folder).is_ok());
            }
            // The lock is never released, so that the count can neither make another folder nor end the process first.
            std::mem::forget(folders);
        })?;
        temp_folders.scratch = temp_folders.keep(|| private_temp_folder(&std::env::temp_dir()))?;
        Ok(temp_folders)
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Returns a path at which to write a file that will then be moved into `folder`.
    pub fn draft_in(&self, folder: &Path) -> io::Result<PathBuf> {
        // On Windows a moved file keeps its access list, so the draft must inherit the list of `folder`.
        let create = || match cfg!(windows) {
            true => TempDir::with_prefix_in(".linktally-", folder),
            false => private_temp_folder(folder),
        };
        Ok(self.keep(create)?.join("draft"))
    }

    fn keep(&self, create: impl FnOnce() -> io::Result<TempDir>) -> io::Result<PathBuf> {
        let mut folders = lock(&self.folders);
        let folder = create()?;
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

/// Runs `clean_up` on a signal, and then lets the signal end the process, so that a shell's loop stops too.
#[cfg(unix)]
fn on_interruption(clean_up: impl FnOnce() + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        clean_up();
        signal_hook::low_level::emulate_default_handler(signal).ok();
    });
    Ok(())
}

/// Runs `clean_up` on Ctrl-C or when the window is closed, and then exits as Windows would have.
#[cfg(windows)]
fn on_interruption(clean_up: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let stop = crate::service::stop_requested(true)?;
    std::thread::spawn(move || {
        runtime.block_on(stop);
        clean_up();
        std::process::exit(windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT);
    });
    Ok(())
}
