//! Opens the files and folders that the command line names, for the engine to read.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;

use linktally_engine::answer::Source;
use linktally_engine::budget::{Budget, MOST_FOLDER_FILES};
use linktally_engine::link::has_web_scheme;
use linktally_engine::read::{FUNCTION_FOLDERS, FolderFiles, Input, is_settings_file};
use linktally_engine::say;
use linktally_engine::scratch::Blob;
use linktally_engine::words::{Outcome, Problem, Remedy, quote};
use walkdir::WalkDir;

use super::terminal;

/// This depth is enough to find a function such as `api/v1/users/[id]/avatar.ts`.
const FUNCTION_DEPTH: usize = 6;

/// Opens a file, a folder or, for `-`, standard input.
pub fn open(path: &Path, budget: &Budget) -> Outcome<Source> {
    if path == Path::new("-") {
        if io::stdin().is_terminal() {
            let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
            terminal::complain(&format!(
                "waiting for a list: type the domain, then one link a line, and end with {end}. Or name a file."
            ));
        }
        return Ok(Source::File(Input { name: "stdin".to_owned(), blob: Blob::spool(io::stdin().lock(), budget)? }));
    }
    if let Some(url) = path.to_str().filter(|url| has_web_scheme(url) && !path.exists()) {
        return Err(Problem::no_links(say!("{} is an address, and not a file.", quote(url)))
            .with(Remedy::SendLinks)
            .into());
    }
    let kind = path.metadata().map_err(cannot_read(path))?.file_type();
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
    if kind.is_dir() {
        return Ok(Source::Folder { name, files: list_folder(path).map_err(cannot_read(path))? });
    }
    let file = File::open(path).map_err(cannot_read(path))?;
    // A pipe can be read only once, so it is copied to scratch space.
    let blob = if kind.is_file() { Blob::File(path.to_owned()) } else { Blob::spool(file, budget)? };
    Ok(Source::File(Input { name, blob }))
}

/// Reads a whole file or pipe as text.
pub fn read_text(path: &Path, budget: &Budget) -> Outcome<String> {
    let blob = Blob::spool(File::open(path).map_err(cannot_read(path))?, budget)?;
    Ok(io::read_to_string(blob.text(budget)?).map_err(cannot_read(path))?)
}

/// Returns a function that adds the path to an error's message.
fn cannot_read(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
}

/// Lists a folder's files. It stops one file past the limit, so that the engine refuses the folder.
fn list_folder(root: &Path) -> io::Result<FolderFiles> {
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
