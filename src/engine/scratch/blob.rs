//! Bytes that can be read more than once, since finding the site needs a look ahead.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::foreign::{Foreign, ForeignCursor};

const COPIED_AT_ONCE: usize = 1 << 18;

pub trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

/// It holds no file open, and a clone shares the bytes.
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

    /// `None` unless the bytes are a file.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Temporary(path) => Some(path),
            Self::Memory(_) | Self::Foreign(_) => None,
        }
    }
}
