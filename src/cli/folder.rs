//! Lists the files of a built site, for the engine to read.

use std::io;
use std::path::Path;

use linktally_engine::budget::MOST_FOLDER_FILES;
use linktally_engine::read::{FUNCTION_FOLDERS, FolderFiles, is_settings_file};
use linktally_engine::scratch::Blob;
use walkdir::WalkDir;

/// This depth is enough to find a function such as `api/v1/users/[id]/avatar.ts`.
const FUNCTION_DEPTH: usize = 6;

/// Lists a folder's files. It stops one file past the limit, so that the engine refuses the folder.
pub fn list(root: &Path) -> io::Result<FolderFiles> {
    let root = root.canonicalize()?;
    let within = |path: &Path| path_below(&root, path);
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
    let levels_to_repository = root.ancestors().position(|folder| folder.join(".git").exists());
    let repository = root.ancestors().nth(levels_to_repository.unwrap_or(0)).and_then(Path::file_name);
    content.repository = repository.unwrap_or_default().to_string_lossy().into_owned();
    add_settings_above(&root, levels_to_repository.unwrap_or(1), &mut content);
    Ok(content)
}

/// Returns `path` relative to `folder`, with forward slashes on every system.
fn path_below(folder: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(folder).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Adds the hosts' settings and functions from this many folders above the site.
fn add_settings_above(root: &Path, levels: usize, content: &mut FolderFiles) {
    for (level, folder) in root.ancestors().enumerate().skip(1).take(levels) {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            match entry.depth() {
                1 => is_settings_file(&name) || FUNCTION_FOLDERS.contains(&&*name),
                _ => name != "node_modules",
            }
        };
        // A folder above may not be readable, and then holds nothing that a deployment would use.
        let entries = WalkDir::new(folder).max_depth(FUNCTION_DEPTH).into_iter().filter_entry(is_wanted).flatten();
        for entry in entries.filter(|entry| entry.path().is_file()) {
            let path = "../".repeat(level) + &path_below(folder, entry.path()).unwrap_or_default();
            content.above.insert(path, Blob::File(entry.into_path()));
        }
    }
}
