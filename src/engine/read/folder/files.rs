//! Which file a path finds.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::scratch::Blob;

pub const INDEX_NAMES: [&str; 2] = ["index.html", "index.htm"];

/// A folder's content. Each path is relative to the folder, and passes through no symbolic link.
#[derive(Debug, Clone, Default)]
pub struct FolderFiles {
    pub files: BTreeMap<String, Blob>,
    /// Each symbolic link with the path that it stands for, or with `None` if it leaves the folder.
    pub links: BTreeMap<String, Option<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Found<'a> {
    File(&'a str),
    /// `name/` finds only `name.html`, which some hosts redirect to and others refuse.
    FileWithoutSlash(&'a str),
    /// It leads through a link out of the folder.
    Elsewhere,
    Nothing,
}

impl FolderFiles {
    /// `path` is decoded, and has no leading slash.
    pub fn find(&self, path: &str) -> Found<'_> {
        let name = path.trim_end_matches('/');
        let has_slash = name.len() < path.len() || name.is_empty();
        let with_ending = || self.find_exactly(&format!("{name}.html"));
        let index = || INDEX_NAMES.iter().find_map(|index| self.find_exactly(&format!("{name}/{index}")));
        let found = match has_slash {
            false => self.find_exactly(name).or_else(with_ending).or_else(index),
            true => index().or_else(|| match with_ending()? {
                Found::File(file) => Some(Found::FileWithoutSlash(file)),
                other => Some(other),
            }),
        };
        found.unwrap_or(Found::Nothing)
    }

    fn find_exactly(&self, path: &str) -> Option<Found<'_>> {
        let Some(real) = self.without_links(path.trim_start_matches('/')) else { return Some(Found::Elsewhere) };
        self.files.get_key_value(&*real).map(|(file, _)| Found::File(file))
    }

    /// Hosts take two slashes for one.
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

pub fn is_html(path: &str) -> bool {
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    ending.eq_ignore_ascii_case("html") || ending.eq_ignore_ascii_case("htm")
}

/// The path up to and including its first folder whose name starts with a dot.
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
        };
        for (path, expected) in [
            ("", Found::File("index.html")),
            ("about", Found::File("about.html")),
            ("about/", Found::FileWithoutSlash("about.html")),
            ("v1.2", Found::File("v1.2/index.html")),
            ("latest//", Found::File("v1.2/index.html")),
            ("latest/up/latest/up/terms.txt", Found::File("terms.txt")),
            ("shared/a.png", Found::Elsewhere),
            ("terms.txt/", Found::Nothing),
        ] {
            assert_eq!(folder.find(path), expected, "{path}");
        }
    }
}
