//! Zip and gzip. A member is unpacked whole, and its checksum checked, before any of it is counted.

use std::io::{self, BufReader};

use flate2::read::MultiGzDecoder;
use zip::read::ZipFile;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::blob::{damaged, decode};
use crate::budget::Budget;
use crate::say;
use crate::scratch::{Blob, ReadSeek};
use crate::words::{Outcome, Problem, Stop};

const UNKNOWN_COMPRESSION: &str = "uses a compression that is not read";

pub fn gunzip(blob: &Blob, budget: &Budget) -> Outcome<Blob> {
    Blob::spool(MultiGzDecoder::new(blob.open()?), budget)
}

pub struct Zip {
    pub archive: ZipArchive<BufReader<Box<dyn ReadSeek>>>,
}

impl Zip {
    pub fn open(blob: &Blob) -> Outcome<Self> {
        Ok(Self { archive: ZipArchive::new(BufReader::new(blob.open()?)).map_err(refusal)? })
    }

    pub fn has(&self, path: &str) -> bool {
        self.archive.index_for_name(path).is_some()
    }

    /// The index and path of each member that is no folder.
    pub fn files(&mut self, budget: &Budget) -> Outcome<Vec<(usize, String)>> {
        budget.limits.check_files(self.archive.len() as u64)?;
        let mut files = Vec::new();
        for index in 0..self.archive.len() {
            let member = self.archive.by_index_raw(index).map_err(refusal)?;
            if !member.is_dir() {
                files.push((index, decode(member.name_raw()).into_owned()));
            }
        }
        if files.is_empty() {
            return Err(Problem::no_links("The archive is empty, so there are no links.").into());
        }
        Ok(files)
    }

    pub fn extract(&mut self, index: usize, budget: &Budget) -> Outcome<Blob> {
        let member = self.member(index)?;
        budget.check_bytes(member.size())?;
        Blob::spool(member, budget)
    }

    /// The library would report an unknown compression only while reading, as damage.
    pub fn member(&mut self, index: usize) -> Outcome<ZipFile<'_, BufReader<Box<dyn ReadSeek>>>> {
        let member = self.archive.by_index(index).map_err(refusal)?;
        match member.compression() {
            CompressionMethod::Stored | CompressionMethod::Deflated | CompressionMethod::Deflate64 => Ok(member),
            _ => Err(unreadable(UNKNOWN_COMPRESSION)),
        }
    }
}

fn unreadable(cause: &str) -> Stop {
    Problem::invalid(say!("The zip {}. Zip it again with the usual settings, or send the file itself.", cause)).into()
}

pub fn refusal(error: ZipError) -> Stop {
    match error {
        ZipError::CompressionMethodNotSupported(_) => unreadable(UNKNOWN_COMPRESSION),
        ZipError::UnsupportedArchive(_) => unreadable("has a password, or uses a feature that is not read"),
        ZipError::Io(error) if error.kind() != io::ErrorKind::InvalidInput => damaged(error),
        error => Problem::corrupt(error.to_string()).into(),
    }
}
