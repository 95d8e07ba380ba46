//! Lists the files of a built site, for the engine to read.

use std::io;
use std::path::Path;

use linktally_engine::budget::MOST_FOLDER_FILES;
use linktally_engine::read::FolderFiles;
use linktally_engine::scratch::Blob;
use walkdir::WalkDir;

/// Stops one file past the limit, which the engine then refuses.
pub fn list(root: &Path) -> io::Result<FolderFiles> {
    let root = root.canonicalize()?;
    let within = |path: &Path| Some(path.strip_prefix(&root).ok()?.to_string_lossy().into_owned());
    let mut content = FolderFiles::default();
    for entry in WalkDir::new(&root) {
        let entry = entry?;
        let name = within(entry.path()).unwrap_or_default();
        if entry.path_is_symlink() {
            content.links.insert(name, entry.path().canonicalize().ok().and_then(|target| within(&target)));
        } else if entry.file_type().is_file() {
            content.files.insert(name, Blob::File(entry.into_path()));
        }
        if content.files.len() as u64 > MOST_FOLDER_FILES {
            break;
        }
    }
    Ok(content)
}
