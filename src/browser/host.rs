//! Reads and writes the files that the worker holds. `workers/engine.js` implements these calls.

use std::io;
use std::sync::Arc;

use linktally_engine::scratch::{Blob, Foreign, ForeignCursor};
use serde::{Deserialize, Serialize};

const UNREADABLE: &str = "A file cannot be read. If it was moved or changed since you chose it, choose it again.";

// Offsets are floats, because JavaScript's numbers are.
#[cfg_attr(target_family = "wasm", link(wasm_import_module = "files"))]
unsafe extern "C" {
    safe fn file_create() -> u32;
    safe fn file_delete(file: u32);
    safe fn file_size(file: u32) -> f64;
    /// Returns how many bytes were put into the buffer, or a negative number if the file cannot be read.
    fn file_read(file: u32, offset: f64, buffer: *mut u8, length: usize) -> isize;
    fn file_write(file: u32, offset: f64, bytes: *const u8, length: usize);
}

/// The number of a file that the worker holds. In a call or an answer, the page sees a `Blob` in its place.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Handle {
    #[serde(rename = "$file")]
    number: u32,
}

impl Handle {
    pub fn numbered(number: u32) -> Self {
        Self { number }
    }

    pub fn create() -> Self {
        Self::numbered(file_create())
    }

    pub fn holding(bytes: &[u8]) -> io::Result<Self> {
        let file = Self::create();
        file.write_at(0, bytes).map(|()| file)
    }

    pub fn blob(self) -> Blob {
        Blob::Foreign(Arc::new(self))
    }

    pub fn cursor(self) -> ForeignCursor {
        ForeignCursor::new(Arc::new(self))
    }
}

impl Foreign for Handle {
    fn size(&self) -> u64 {
        file_size(self.number) as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the worker writes only within the buffer, and only during the call.
        let read = unsafe { file_read(self.number, offset as f64, buffer.as_mut_ptr(), buffer.len()) };
        usize::try_from(read).map_err(|_| io::Error::other(UNREADABLE))
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        // SAFETY: the worker copies the bytes during the call.
        unsafe { file_write(self.number, offset as f64, bytes.as_ptr(), bytes.len()) };
        Ok(())
    }
}

/// A file of scratch space, which is deleted when this is dropped.
#[derive(Debug)]
struct Temporary(Handle);

pub fn create_temporary() -> Arc<dyn Foreign> {
    Arc::new(Temporary(Handle::create()))
}

impl Foreign for Temporary {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(offset, buffer)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.0.write_at(offset, bytes)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        file_delete(self.0.number);
    }
}
