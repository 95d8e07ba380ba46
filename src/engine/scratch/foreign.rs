//! Bytes that are neither a file nor in this program's memory, such as those that a browser holds.

use std::fmt::Debug;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

pub trait Foreign: Debug + Send + Sync {
    fn size(&self) -> u64;

    /// Returns 0 only at the end.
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
