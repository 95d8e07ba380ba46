//! A folder as the page hands it in: one line of JSON that lists each path with its size, and then their bytes.
//!
//! Only the files that are read need any, so a site's images stay where they are.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use super::files::FolderFiles;
use crate::budget::Budget;
use crate::scratch::{Blob, Foreign};
use crate::words::{Outcome, Problem};

/// Some of a bundle's bytes.
#[derive(Debug)]
struct Member {
    bundle: Blob,
    start: u64,
    size: u64,
}

impl Foreign for Member {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bundle = self.bundle.open()?;
        bundle.seek(SeekFrom::Start(self.start + offset))?;
        bundle.take(self.size.saturating_sub(offset)).read(buffer)
    }
}

pub fn part_of(bundle: &Blob, start: u64, size: u64) -> Blob {
    Blob::Foreign(Arc::new(Member { bundle: bundle.clone(), start, size }))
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
