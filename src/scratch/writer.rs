//! Writes to a temporary file on a thread of its own, since the thread that judges links is the busiest.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use tempfile::{NamedTempFile, TempPath};

const BUFFERS_AHEAD: usize = 1;

#[derive(Debug)]
pub struct BackgroundWriter {
    full: SyncSender<Vec<u8>>,
    written: Receiver<Vec<u8>>,
    thread: JoinHandle<io::Result<()>>,
    path: TempPath,
}

impl BackgroundWriter {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let (mut file, path) = NamedTempFile::new_in(folder)?.into_parts();
        let (full, incoming) = mpsc::sync_channel::<Vec<u8>>(BUFFERS_AHEAD);
        let (recycle, written) = mpsc::channel();
        let thread = thread::Builder::new().spawn(move || {
            for mut buffer in incoming {
                file.write_all(&buffer)?;
                buffer.clear();
                recycle.send(buffer).ok();
            }
            Ok(())
        })?;
        Ok(Self { full, written, thread, path })
    }

    /// Takes the buffer's bytes and leaves it empty. False means that a write has failed, and `finish` says why.
    pub fn write(&self, buffer: &mut Vec<u8>) -> bool {
        let spare = self.written.try_recv().unwrap_or_else(|_| Vec::with_capacity(buffer.capacity()));
        self.full.send(std::mem::replace(buffer, spare)).is_ok()
    }

    pub fn finish(self) -> io::Result<TempPath> {
        drop(self.full);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(self.path)
    }
}
