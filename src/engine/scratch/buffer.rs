//! Collects bytes for a [`Blob`], in memory while they are few and in scratch space after that.

use std::fmt::Debug;
use std::io::{self, BufWriter, Cursor, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use tempfile::NamedTempFile;

use super::blob::{Blob, Foreign, ForeignCursor};

/// One request may keep thousands of buffers, so only very small ones stay in memory.
const KEPT_IN_MEMORY_BYTES: usize = 1 << 15;
/// A file grows in whole blocks of this size, because Linux then needs a third less time to cache it.
const BLOCK_BYTES: usize = 1 << 17;

/// Scratch space takes a buffer once it is too large for memory.
#[derive(Debug, Clone)]
pub enum Scratch {
    /// The buffer goes into a temporary file in this folder.
    Disk(Arc<Path>),
    /// The buffer goes into the storage that this function creates. A browser has no files, and uses this.
    Foreign(fn() -> Arc<dyn Foreign>),
}

impl Scratch {
    pub fn in_folder(folder: &Path) -> Self {
        Self::Disk(folder.into())
    }
}

#[derive(Debug)]
pub struct Buffer {
    scratch: Scratch,
    start: Cursor<Vec<u8>>,
    /// Once the buffer has a file, the file holds all of its bytes and `start` is empty.
    file: Option<BufWriter<Box<dyn Spill>>>,
}

/// A large buffer spills into a temporary file, or into storage that a browser holds.
trait Spill: Write + Seek + Debug + Send + Sync {
    fn into_blob(self: Box<Self>) -> Blob;
}

impl Spill for NamedTempFile {
    fn into_blob(self: Box<Self>) -> Blob {
        Blob::Temporary(self.into_temp_path().into())
    }
}

impl Spill for ForeignCursor {
    fn into_blob(self: Box<Self>) -> Blob {
        Blob::Foreign(self.bytes)
    }
}

impl Buffer {
    pub fn new(scratch: &Scratch) -> Self {
        Self { scratch: scratch.clone(), start: Cursor::default(), file: None }
    }

    pub fn finish(self) -> io::Result<Blob> {
        Ok(match self.file {
            Some(file) => file.into_inner()?.into_blob(),
            None => Blob::Memory(self.start.into_inner().into()),
        })
    }

    fn make_room(&mut self, bytes: usize) -> io::Result<()> {
        if self.start.get_ref().len() + bytes > KEPT_IN_MEMORY_BYTES {
            let spill: Box<dyn Spill> = match &self.scratch {
                Scratch::Disk(folder) => Box::new(NamedTempFile::new_in(folder)?),
                Scratch::Foreign(create) => Box::new(ForeignCursor::new(create())),
            };
            let mut file = BufWriter::with_capacity(BLOCK_BYTES, spill);
            let start = std::mem::take(&mut self.start);
            file.write_all(start.get_ref())?;
            // Seeking writes out a part of a block, so it is done only where it is needed.
            if start.position() != start.get_ref().len() as u64 {
                file.seek(SeekFrom::Start(start.position()))?;
            }
            self.file = Some(file);
        }
        Ok(())
    }
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.file.is_none() {
            self.make_room(bytes.len())?;
        }
        match &mut self.file {
            Some(file) => {
                let rest_of_block = BLOCK_BYTES - file.buffer().len() % BLOCK_BYTES;
                file.write(&bytes[..bytes.len().min(rest_of_block)])
            }
            None => self.start.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or(Ok(()), Write::flush)
    }
}

/// A buffer can seek, because a zip's writer goes back to complete each file's header.
impl Seek for Buffer {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        match &mut self.file {
            Some(file) => file.seek(position),
            None => self.start.seek(position),
        }
    }
}
