//! Unpacks zip and gzip. A member is unpacked whole, and its checksum is checked, before any of it is counted.

use std::io::{self, BufReader};

use flate2::read::MultiGzDecoder;
use zip::read::ZipFile;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::blob::{damaged, decode};
use crate::budget::{Budget, check_folder_files};
use crate::say;
use crate::scratch::{Blob, ReadSeek};
use crate::words::{Outcome, Problem, Stop};

const UNKNOWN_COMPRESSION: &str = "uses a compression that is not read";

pub fn gunzip(blob: &Blob, budget: &Budget) -> Outcome<Blob> {
    Blob::spool(MultiGzDecoder::new(blob.open()?), budget)
}

pub struct ZipMember {
    pub index: usize,
    pub path: String,
    pub is_symbolic_link: bool,
}

impl ZipMember {
    /// Returns whether the member is one that macOS adds to every zip.
    pub fn is_clutter(&self) -> bool {
        self.path.starts_with("__MACOSX/") || self.path.rsplit('/').next() == Some(".DS_Store")
    }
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

    /// Returns every member that is not a folder.
    pub fn files(&mut self) -> Outcome<Vec<ZipMember>> {
        check_folder_files(self.archive.len() as u64)?;
        let mut files = Vec::new();
        for index in 0..self.archive.len() {
            let member = self.archive.by_index_raw(index).map_err(refusal)?;
            if !member.is_dir() {
                // Some Windows tools separate folders with backslashes.
                let path = decode(member.name_raw()).replace('\\', "/");
                let path = path.trim_start_matches("./").to_owned();
                files.push(ZipMember { index, path, is_symbolic_link: member.is_symlink() });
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

    /// Opens a member. Its compression is checked here, because the library would report an unknown one as damage.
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
        _ => Problem::corrupt("the zip's list of its files is missing or damaged").into(),
    }
}
