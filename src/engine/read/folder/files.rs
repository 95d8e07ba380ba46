//! A folder's files, and which of them a URL's path finds.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::routing::is_settings_file;
use crate::scratch::Blob;

pub const INDEX_NAMES: [&str; 2] = ["index.html", "index.htm"];

/// A folder's content. Each path is relative to the folder, and passes through no symbolic link.
#[derive(Debug, Clone, Default)]
pub struct FolderFiles {
    pub files: BTreeMap<String, Blob>,
    /// Each symbolic link with the path that it stands for, or with `None` if it leaves the folder.
    pub links: BTreeMap<String, Option<String>>,
    /// The hosts' settings in the folders above, by paths such as `../../netlify.toml`. They are not served.
    pub above: BTreeMap<String, Blob>,
    /// The name of the repository's folder, if it is known.
    pub repository: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileMatch<'a> {
    File(&'a str),
    /// `name` finds only `name.html`.
    WithoutEnding(&'a str),
    /// `name/` finds only `name.html`.
    WithSlash(&'a str),
    /// The path leads through a symbolic link out of the folder.
    Elsewhere,
    Nothing,
}

impl<'a> FileMatch<'a> {
    pub fn file(self) -> Option<&'a str> {
        match self {
            Self::File(file) | Self::WithoutEnding(file) | Self::WithSlash(file) => Some(file),
            Self::Elsewhere | Self::Nothing => None,
        }
    }
}

/// Looks for the files that a decoded path may mean. `file_named` looks up one exact name.
fn find_with<'a>(path: &str, file_named: impl Fn(&str) -> Option<FileMatch<'a>>) -> FileMatch<'a> {
    let name = path.trim_matches('/');
    let has_slash = path.ends_with('/') || name.is_empty();
    let index = || INDEX_NAMES.iter().find_map(|index| file_named(format!("{name}/{index}").trim_start_matches('/')));
    let with_ending = |found_as: fn(&'a str) -> FileMatch<'a>| {
        file_named(&format!("{name}.html")).map(|found| found.file().map_or(found, found_as))
    };
    let found = match has_slash {
        false => file_named(name).or_else(|| with_ending(FileMatch::WithoutEnding)).or_else(index),
        true => index().or_else(|| with_ending(FileMatch::WithSlash)),
    };
    found.unwrap_or(FileMatch::Nothing)
}

/// The files of a folder, by their paths in lower case and in one Unicode form.
#[derive(Debug)]
pub struct LooseNames(HashMap<String, String>);

impl LooseNames {
    pub fn new(content: &FolderFiles) -> Self {
        Self(content.files.keys().map(|file| (Self::loosen(file), file.clone())).collect())
    }

    fn loosen(path: &str) -> String {
        if path.is_ascii() { path.to_ascii_lowercase() } else { path.to_lowercase().nfc().collect() }
    }

    /// Returns the file that a decoded path would find if letter case and Unicode form did not matter.
    pub fn find(&self, path: &str) -> Option<&str> {
        find_with(&Self::loosen(path), |name| self.0.get(name).map(|file| FileMatch::File(file))).file()
    }
}

impl FolderFiles {
    /// Adds a file. A path that starts with `../` names a file above the folder.
    pub fn add(&mut self, path: String, file: Blob) {
        let files = if path.starts_with("../") { &mut self.above } else { &mut self.files };
        files.insert(path, file);
    }

    /// Looks up a path whose percent-encoding has been decoded.
    pub fn find(&self, path: &str) -> FileMatch<'_> {
        find_with(path, |name| {
            let Some(real) = self.without_links(name) else { return Some(FileMatch::Elsewhere) };
            self.files.get_key_value(&*real).map(|(file, _)| FileMatch::File(file))
        })
    }

    pub fn has_folder(&self, name: &str) -> bool {
        let start = format!("{name}/");
        let first_file = self.files.range(start.clone()..).next();
        self.links.contains_key(name) || first_file.is_some_and(|(file, _)| file.starts_with(&start))
    }

    /// Returns the nearest file of this name at or above the top of the folder, with its path.
    pub fn nearest(&self, name: &str) -> Option<(&str, &Blob)> {
        let above = self.above.iter().filter(|(path, _)| path.trim_start_matches("../") == name);
        let nearest = self.files.get_key_value(name).or_else(|| above.min_by_key(|(path, _)| path.len()));
        nearest.map(|(path, file)| (path.as_str(), file))
    }

    /// Follows the symbolic links in a path, and takes two slashes for one as hosts do. Returns `None` if a link leaves
    /// the folder.
    fn without_links<'p>(&self, path: &'p str) -> Option<Cow<'p, str>> {
        if self.links.is_empty() && !path.contains("//") {
            return Some(path.into());
        }
        let mut real = String::new();
        for name in path.split('/').filter(|name| !name.is_empty()) {
            real.extend([if real.is_empty() { "" } else { "/" }, name]);
            if let Some(target) = self.links.get(&real) {
                real.clone_from(target.as_ref()?);
            }
        }
        Some(real.into())
    }
}

/// Returns true if a file's content matters to the report, and not only its path.
pub fn is_read(path: &str) -> bool {
    is_html(path) || is_settings_file(path.rsplit('/').next().unwrap_or_default())
}

pub fn is_html(path: &str) -> bool {
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    ending.eq_ignore_ascii_case("html") || ending.eq_ignore_ascii_case("htm")
}

/// Returns the path up to and including its first folder whose name starts with a dot.
pub fn dot_folder_of(path: &str) -> Option<&str> {
    let start = if path.starts_with('.') { 0 } else { path.find("/.")? + 1 };
    path.get(..start + path.get(start..)?.find('/')?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_finds_the_file_that_a_host_would() {
        let names = ["index.html", "about.html", "v1.2/index.html", "terms.txt"];
        let links = [("latest", Some("v1.2")), ("v1.2/up", Some("")), ("shared", None)];
        let folder = FolderFiles {
            files: names.map(|name| (name.to_owned(), [].as_slice().into())).into(),
            links: links.map(|(name, target)| (name.to_owned(), target.map(str::to_owned))).into(),
            ..FolderFiles::default()
        };
        for (path, expected) in [
            ("", FileMatch::File("index.html")),
            ("about", FileMatch::WithoutEnding("about.html")),
            ("about/", FileMatch::WithSlash("about.html")),
            ("v1.2", FileMatch::File("v1.2/index.html")),
            ("latest//", FileMatch::File("v1.2/index.html")),
            ("latest/up/latest/up/terms.txt", FileMatch::File("terms.txt")),
            ("shared/a.png", FileMatch::Elsewhere),
            ("terms.txt/", FileMatch::Nothing),
        ] {
            assert_eq!(folder.find(path), expected, "{path}");
        }
    }
}
