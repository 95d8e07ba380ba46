//! Lists the files of a built site, for the engine to read.

use std::io;
use std::path::Path;

use linktally_engine::budget::MOST_FOLDER_FILES;
use linktally_engine::read::FolderFiles;
use linktally_engine::scratch::Blob;
use walkdir::{DirEntry, WalkDir};

/// Stops one file past the limit, which the engine then refuses.
pub fn list(root: &Path) -> io::Result<FolderFiles> {
    let is_shown = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') || name == ".well-known"
    };
    let mut files = FolderFiles::new();
    for entry in WalkDir::new(root).into_iter().filter_entry(is_shown) {
        let path = entry?.into_path();
        if path.is_file() {
            files.insert(path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned(), Blob::File(path));
        }
        if files.len() as u64 > MOST_FOLDER_FILES {
            break;
        }
    }
    Ok(files)
}
