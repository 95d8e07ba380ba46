//! A built site that arrives as one file: a zip, which is how it reaches a bot, or the bundle that the web page sends.
//!
//! A bundle is one line of JSON that lists each path with its size, followed by the files' bytes. Only the files that
//! are read need any bytes, so a site's images are never uploaded.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use super::Folder;
use super::files::{FolderFiles, dot_folder_of, is_html, is_read};
use super::routing::is_settings_file;
use super::server::Served;
use crate::budget::{Budget, check_folder_files};
use crate::link::{Base, Resolved};
use crate::read::archive::{Zip, ZipMember};
use crate::read::blob::Spool;
use crate::read::raw::{RawLink, RowKind, Sink};
use crate::scratch::{Blob, Foreign};
use crate::words::{Outcome, Problem};

const HOME: &str = "index.html";

/// Returns the folder of a zip that holds its `index.html`: `""` for the top, or else its one folder with a closing
/// slash.
pub fn site_root(members: &[ZipMember]) -> Option<&str> {
    let paths = || members.iter().filter(|member| !member.is_clutter()).map(|member| member.path.as_str());
    if paths().any(|path| path == HOME) {
        return Some("");
    }
    let mut folders = paths().filter_map(|path| path.get(..=path.find('/')?));
    let root = folders.next()?;
    (folders.all(|folder| folder == root) && paths().any(|path| path.strip_prefix(root) == Some(HOME))).then_some(root)
}

/// Returns true if a member is a file of the site at `root`, or holds its host's settings.
pub fn is_part_of_site(member: &ZipMember, root: &str) -> bool {
    member.path.starts_with(root) || is_settings_file(&member.path)
}

impl FolderFiles {
    /// Unpacks only the pages and the settings, all into one scratch file.
    pub fn of_zip(zip: &mut Zip, members: &[ZipMember], root: &str, budget: &Budget) -> Outcome<Self> {
        check_folder_files(members.len() as u64)?;
        let mut content = Self { repository: root.to_owned(), ..Self::default() };
        let (mut spool, mut parts) = (Spool::new(budget), Vec::new());
        let mut start = 0;
        for member in members.iter().filter(|member| !member.is_clutter() && is_part_of_site(member, root)) {
            let path = member.path.strip_prefix(root).map_or_else(|| format!("../{}", member.path), str::to_owned);
            if member.is_symbolic_link {
                content.links.insert(path, None);
                continue;
            }
            let size = if is_read(&path) { spool.copy_from(zip.member(member.index)?)? } else { 0 };
            parts.push((path, start, size));
            start += size;
        }
        let unpacked = spool.finish()?;
        for (path, start, size) in parts {
            // An ordinary page is charged to the budget later, when it is parsed.
            if !is_html(&path) || dot_folder_of(&path).is_some() {
                budget.spend_bytes(size)?;
            }
            content.add(path, part_of(&unpacked, start, size));
        }
        Ok(content)
    }
}

impl Folder {
    /// Returns true if the pages make one site, and are not a collection of saved or unrelated pages.
    pub fn is_one_site(&self, budget: &Budget) -> Outcome<bool> {
        let mut census = Census { folder: self, page: None, found: 0, missing: 0, finds_another_page: false };
        self.read(&mut census, budget)?;
        Ok(!self.has_saved_page && census.finds_another_page && census.found > census.missing)
    }
}

/// Counts the links that find another file of the folder, and the links on the site that find none.
struct Census<'a> {
    folder: &'a Folder,
    /// The last link's page, with the address that its links are resolved against.
    page: Option<(String, Base)>,
    found: u64,
    missing: u64,
    finds_another_page: bool,
}

impl Sink for Census<'_> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        if self.page.as_ref().is_none_or(|(path, _)| path != link.source) {
            let base = self.folder.home().join(link.source).and_then(|page| page.join(link.base));
            self.page = base.ok().map(|base| (link.source.to_owned(), Base::new(base)));
        }
        let mut url = Resolved::default();
        if self.page.as_ref().is_none_or(|(_, base)| base.resolve(link.url, &mut url).is_err()) {
            return Ok(());
        }
        match self.folder.end_of(&url).1 {
            Served::Page(page) if page.path == link.source => {}
            Served::Page(_) => {
                self.found += 1;
                self.finds_another_page |= link.facts.kind != RowKind::Canonical;
            }
            Served::OtherFile => self.found += 1,
            Served::Nothing | Served::PossiblyNothing | Served::Redirect { .. } => self.missing += 1,
            Served::Fallback(_) | Served::Outside | Served::Sibling | Served::Unknown => {}
        }
        Ok(())
    }
}

/// One file's bytes, within a blob that holds many files.
#[derive(Debug)]
struct PackedFile {
    bundle: Blob,
    start: u64,
    size: u64,
}

impl Foreign for PackedFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bundle = self.bundle.open()?;
        bundle.seek(SeekFrom::Start(self.start + offset))?;
        bundle.take(self.size.saturating_sub(offset)).read(buffer)
    }
}

fn part_of(bundle: &Blob, start: u64, size: u64) -> Blob {
    Blob::Foreign(Arc::new(PackedFile { bundle: bundle.clone(), start, size }))
}

impl FolderFiles {
    pub fn of_bundle(bundle: &Blob, budget: &Budget) -> Outcome<Self> {
        let damaged = || Problem::invalid("The folder did not arrive whole. Drop it again.");
        let mut listing = Vec::new();
        BufReader::new(bundle.open()?).take(budget.limits.item_bytes + 1).read_until(b'\n', &mut listing)?;
        budget.limits.check_item(listing.len())?;
        let mut start = listing.len() as u64;
        let listing: Vec<(String, u64)> = serde_json::from_slice(&listing).map_err(|_| damaged())?;
        let mut content = Self::default();
        for (path, size) in listing {
            content.add(path, part_of(bundle, start, size));
            start = start.checked_add(size).ok_or_else(damaged)?;
        }
        if start == bundle.size()? { Ok(content) } else { Err(damaged().into()) }
    }
}
