//! Bytes that are appended first, and then read as often as needed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

const CHUNK_BYTES: usize = 1 << 18;
/// One request may keep thousands of finished buffers, so only very small ones stay in memory.
const KEPT_IN_MEMORY_BYTES: u64 = 1 << 15;

#[derive(Debug)]
pub struct TempBuffer {
    folder: PathBuf,
    file: Option<NamedTempFile>,
    written: u64,
    tail: Vec<u8>,
}

impl TempBuffer {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), file: None, written: 0, tail: Vec::new() }
    }

    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> u64 {
        self.written + self.tail.len() as u64
    }

    /// The buffer to append to.
    #[inline]
    pub fn tail(&mut self) -> io::Result<&mut Vec<u8>> {
        if self.tail.len() >= CHUNK_BYTES {
            self.write_tail()?;
        }
        Ok(&mut self.tail)
    }

    fn write_tail(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(NamedTempFile::new_in(&self.folder)?),
        };
        file.as_file_mut().write_all(&self.tail)?;
        self.written += self.tail.len() as u64;
        self.tail.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<TempBytes> {
        if self.len() > KEPT_IN_MEMORY_BYTES {
            self.write_tail()?;
        }
        Ok(match self.file {
            Some(file) => TempBytes::File(file.into_temp_path()),
            None => TempBytes::Memory(self.tail.into()),
        })
    }
}

pub trait BufReadSeek: BufRead + Seek {}
impl<T: BufRead + Seek> BufReadSeek for T {}

/// A finished buffer. It holds no file open.
#[derive(Debug)]
pub enum TempBytes {
    Memory(Box<[u8]>),
    File(TempPath),
}

impl TempBytes {
    pub fn open(&self, buffer_bytes: usize) -> io::Result<Box<dyn BufReadSeek + '_>> {
        Ok(match self {
            Self::Memory(bytes) => Box::new(Cursor::new(&**bytes)),
            Self::File(path) => Box::new(BufReader::with_capacity(buffer_bytes, File::open(path)?)),
        })
    }

    /// Copies all but the first `skipped` bytes.
    pub fn copy_to(&self, skipped: usize, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Memory(bytes) => out.write_all(bytes.get(skipped..).unwrap_or_default()),
            Self::File(path) => {
                let mut file = BufReader::with_capacity(CHUNK_BYTES, File::open(path)?);
                file.seek_relative(skipped as i64)?;
                io::copy(&mut file, out).map(drop)
            }
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Memory(_) => None,
            Self::File(path) => Some(path),
        }
    }
}
