//! Bytes that can be read more than once, wherever they are held. Finding the site needs a look ahead, so no input is a
//! mere stream.

use std::fmt::Debug;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempPath;

const COPIED_AT_ONCE: usize = 1 << 18;

pub trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

/// A blob holds no file open, and its clones share the bytes.
///
/// A file is serialized as its path, so whoever hands a temporary one to another process must not drop it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Blob {
    File(PathBuf),
    /// The file is deleted with the last clone.
    #[serde(rename = "File", serialize_with = "serialize_path", skip_deserializing)]
    Temporary(Arc<TempPath>),
    Memory(Arc<[u8]>),
    #[serde(skip)]
    Foreign(Arc<dyn Foreign>),
}

fn serialize_path<S: serde::Serializer>(path: &TempPath, serializer: S) -> Result<S::Ok, S::Error> {
    path.to_path_buf().serialize(serializer)
}

impl From<&[u8]> for Blob {
    fn from(bytes: &[u8]) -> Self {
        Self::Memory(bytes.into())
    }
}

impl Blob {
    pub fn size(&self) -> io::Result<u64> {
        match self {
            Self::File(path) => Ok(path.metadata()?.len()),
            Self::Temporary(path) => Ok(path.metadata()?.len()),
            Self::Memory(bytes) => Ok(bytes.len() as u64),
            Self::Foreign(bytes) => Ok(bytes.size()),
        }
    }

    pub fn open(&self) -> io::Result<Box<dyn ReadSeek>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Temporary(path) => Box::new(File::open(&**path)?),
            Self::Memory(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
            Self::Foreign(bytes) => Box::new(ForeignCursor::new(Arc::clone(bytes))),
        })
    }

    pub fn to_vec(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Copies all but the first `skipped` bytes.
    pub fn copy_to(&self, skipped: usize, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
        let mut bytes = BufReader::with_capacity(COPIED_AT_ONCE, self.open()?);
        bytes.seek_relative(skipped as i64)?;
        io::copy(&mut bytes, out).map(drop)
    }

    /// Returns `None` unless the bytes are in a file.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Temporary(path) => Some(path),
            Self::Memory(_) | Self::Foreign(_) => None,
        }
    }
}

/// Bytes that are neither in a file nor in this program's memory, such as those that a browser holds.
pub trait Foreign: Debug + Send + Sync {
    fn size(&self) -> u64;

    /// Reads some bytes and returns their number, which is 0 only at the end.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Writes all of `bytes`.
    fn write_at(&self, _offset: u64, _bytes: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[derive(Debug)]
pub struct ForeignCursor {
    pub(super) bytes: Arc<dyn Foreign>,
    position: u64,
}

impl ForeignCursor {
    pub fn new(bytes: Arc<dyn Foreign>) -> Self {
        Self { bytes, position: 0 }
    }
}

impl Read for ForeignCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.bytes.read_at(self.position, buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Write for ForeignCursor {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write_at(self.position, bytes)?;
        self.position += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for ForeignCursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.bytes.size().checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
