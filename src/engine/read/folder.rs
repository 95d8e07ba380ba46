//! A built site: each HTML file is the page at its path.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::page::{About, Address, read_html};
use super::raw::{Reading, Sink};
use crate::budget::{Budget, check_folder_files};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem, Stop, quote};

const INDEX_NAMES: [&str; 2] = ["index.html", "index.htm"];
/// What a file's name may hold, but a URL's path would read another way.
const SPECIAL_IN_PATH: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#').add(b'\\');

/// Every file, by its path within the folder.
pub type FolderFiles = BTreeMap<String, Blob>;

#[derive(Debug)]
pub struct Folder {
    /// The path on the site at which the folder is served. It ends in a slash.
    mount: String,
    files: FolderFiles,
}

/// What a link's path leads to.
#[derive(Debug, PartialEq, Eq)]
pub enum Served {
    /// With the path that the page goes by.
    Page(String),
    OtherFile,
    Nothing,
    OutsideTheFolder,
}

impl Folder {
    pub fn open(files: FolderFiles, mount: &str, budget: &Budget) -> Outcome<Self> {
        check_folder_files(files.len() as u64)?;
        for (_, page) in files.iter().filter(|(path, _)| is_html(path)) {
            budget.spend_bytes(page.size()?)?;
        }
        if !files.keys().any(|file| is_html(file)) {
            return Err(
                Problem::no_links("This folder has no HTML file. Name a built site's folder, or the files.").into()
            );
        }
        let mount = format!("{}/", mount.trim_end_matches('/'));
        Ok(Self { mount, files })
    }

    pub fn read(&self, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
        let mut consumed = 0;
        for file in self.files.keys().filter(|file| is_html(file)) {
            if sink.has_enough() {
                break;
            }
            consumed += self.read_page(file, sink, budget).map_err(|stop| in_file(stop, file))?;
        }
        Ok(Reading::of(consumed))
    }

    fn read_page(&self, file: &str, sink: &mut impl Sink, budget: &Budget) -> Outcome<u64> {
        let blob = self.files[file].clone();
        let base = About::read(&blob, budget)?.base;
        Ok(read_html(&blob, Address { source: &self.page_path(file), base: &base }, sink, budget)?.consumed)
    }

    fn page_path(&self, file: &str) -> String {
        let name = file.rsplit('/').next().unwrap_or(file);
        let path = if INDEX_NAMES.contains(&name) { file.trim_end_matches(name) } else { file };
        format!("{}{}", self.mount, utf8_percent_encode(path, SPECIAL_IN_PATH))
    }

    /// `path` is a URL's, with no query.
    pub fn serve(&self, path: &str) -> Served {
        let is_mount = path == self.mount.trim_end_matches('/');
        let Some(within) = path.strip_prefix(&self.mount).or(is_mount.then_some("")) else {
            return Served::OutsideTheFolder;
        };
        let name = percent_decode_str(within).decode_utf8_lossy();
        let folder = if name.is_empty() || name.ends_with('/') { name.to_string() } else { format!("{name}/") };
        let as_file = [name.to_string(), format!("{name}.html")];
        let mut candidates = as_file.into_iter().chain(INDEX_NAMES.map(|index| format!("{folder}{index}")));
        match candidates.find(|file| self.files.contains_key(file)) {
            Some(file) if is_html(&file) => Served::Page(self.page_path(&file)),
            Some(_) => Served::OtherFile,
            None => Served::Nothing,
        }
    }
}

fn is_html(path: &str) -> bool {
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    ending.eq_ignore_ascii_case("html") || ending.eq_ignore_ascii_case("htm")
}

fn in_file(stop: Stop, file: &str) -> Stop {
    match stop {
        Stop::Refused(problem) => Problem::new(problem.kind, say!("In {}: {}", quote(file), problem)).into(),
        failed @ Stop::Failed(_) => failed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_finds_the_file_that_a_server_would() {
        let files = ["index.html", "about.html", "v1.2/index.html", "café.html", "terms.txt"]
            .map(|name| (name.to_owned(), [].as_slice().into()))
            .into();
        let folder = Folder { mount: "/site/".to_owned(), files };
        let page = |path: &str| Served::Page(path.to_owned());
        for (path, expected) in [
            ("/site", page("/site/")),
            ("/site/index.html", page("/site/")),
            ("/site/about", page("/site/about.html")),
            ("/site/v1.2", page("/site/v1.2/")),
            ("/site/caf%C3%A9", page("/site/caf%C3%A9.html")),
            ("/site/terms.txt", Served::OtherFile),
            ("/site/about/", Served::Nothing),
            ("/other", Served::OutsideTheFolder),
        ] {
            assert_eq!(folder.serve(path), expected, "{path}");
        }
    }
}
