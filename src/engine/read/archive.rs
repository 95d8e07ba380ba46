//! Zip and gzip. A member is unpacked whole, and its checksum checked, before any of it is counted.

use std::io::{self, BufRead, BufReader};
use std::ops::Range;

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
/// However many members such a zip has, their list fits in memory.
const SMALL_ZIP_BYTES: u64 = 32 << 20;

pub fn gunzip(blob: &Blob, budget: &Budget) -> Outcome<Blob> {
    Blob::spool(MultiGzDecoder::new(blob.open()?), budget)
}

pub struct Member {
    pub index: usize,
    pub path: String,
    pub is_symbolic_link: bool,
}

impl Member {
    /// Whether macOS added it to the zip.
    pub fn is_clutter(&self) -> bool {
        self.path.starts_with("__MACOSX/") || self.path.rsplit('/').next() == Some(".DS_Store")
    }
}

pub struct Zip {
    pub archive: ZipArchive<BufReader<Box<dyn ReadSeek>>>,
}

impl Zip {
    pub fn open(blob: &Blob, budget: &Budget) -> Outcome<Self> {
        if blob.size()? > SMALL_ZIP_BYTES {
            budget.check_parsing(directory_bytes(blob)?, "Zip only the files that have links.")?;
        }
        Ok(Self { archive: ZipArchive::new(BufReader::new(blob.open()?)).map_err(refusal)? })
    }

    pub fn has(&self, path: &str) -> bool {
        self.archive.index_for_name(path).is_some()
    }

    /// Each member that is no folder.
    pub fn files(&mut self) -> Outcome<Vec<Member>> {
        check_folder_files(self.archive.len() as u64)?;
        let mut files = Vec::new();
        for index in 0..self.archive.len() {
            let member = self.archive.by_index_raw(index).map_err(refusal)?;
            if !member.is_dir() {
                // Some Windows tools separate folders with backslashes.
                let path = decode(member.name_raw()).replace('\\', "/");
                let path = path.trim_start_matches("./").to_owned();
                files.push(Member { index, path, is_symbolic_link: member.is_symlink() });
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

/// What the library will hold of the members, before they can be counted. Any record that looks like one is taken.
fn directory_bytes(blob: &Blob) -> io::Result<u64> {
    const SIGNATURE: &[u8] = b"PK\x01\x02";
    /// Where a record gives the lengths of its name, its extra fields and its comment.
    const LENGTHS: Range<usize> = 28..34;
    const BYTES_OF_A_MEMBER: u64 = 256;
    const COPIES_OF_A_NAME: u64 = 2;
    const READ_AT_ONCE: usize = 1 << 20;
    let (mut file, mut bytes) = (BufReader::with_capacity(READ_AT_ONCE, blob.open()?), 0);
    while let piece @ [_, ..] = file.fill_buf()? {
        for start in memchr::memmem::find_iter(piece, SIGNATURE) {
            let (lengths, _) = piece[start..].get(LENGTHS).unwrap_or_default().as_chunks();
            let text_bytes: u64 = lengths.iter().map(|length| u64::from(u16::from_le_bytes(*length))).sum();
            bytes += BYTES_OF_A_MEMBER + COPIES_OF_A_NAME * text_bytes;
        }
        let read = piece.len();
        file.consume(read);
    }
    Ok(bytes)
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
