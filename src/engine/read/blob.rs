//! Bytes that can be read more than once, since finding the site needs a look ahead.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::{NamedTempFile, TempPath};

use crate::budget::Budget;
use crate::words::{Outcome, Problem, Stop};

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

#[derive(Debug)]
pub enum Blob {
    File(PathBuf),
    Spooled(TempPath),
    Memory(Arc<[u8]>),
}

/// A file as it was handed in.
#[derive(Debug)]
pub struct Input {
    pub name: String,
    pub blob: Blob,
}

impl From<&[u8]> for Blob {
    fn from(bytes: &[u8]) -> Self {
        Self::Memory(bytes.into())
    }
}

impl Blob {
    /// Copies a stream to a temporary file, unless it would overrun the budget.
    pub fn spool(mut stream: impl Read, budget: &Budget) -> Outcome<Self> {
        let mut spool = Spool::new(budget);
        let mut buffer = vec![0; 1 << 16];
        loop {
            match stream.read(&mut buffer).map_err(damaged)? {
                0 => return spool.finish(),
                read => spool.write(&buffer[..read])?,
            }
        }
    }

    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> io::Result<u64> {
        self.open()?.seek(io::SeekFrom::End(0))
    }

    pub fn open(&self) -> io::Result<Box<dyn ReadSeek>> {
        let file = |path: &Path| File::open(path).map(|file| Box::new(file) as Box<dyn ReadSeek>);
        match self {
            Self::File(path) => file(path),
            Self::Spooled(path) => file(path),
            Self::Memory(bytes) => Ok(Box::new(Cursor::new(Arc::clone(bytes)))),
        }
    }

    /// The content as UTF-8: a byte order mark is followed and removed.
    pub fn text<'a>(&self, budget: &'a Budget) -> io::Result<impl Read + use<'a>> {
        budget.begin_pass(self.len()?);
        let bytes = Metered { inner: self.open()?, budget };
        Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
    }

    /// The same for a parser that refuses bad UTF-8, which becomes U+FFFD.
    pub fn valid_text<'a>(&self, budget: &'a Budget) -> io::Result<impl Read + use<'a>> {
        Ok(DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).build(self.text(budget)?))
    }
}

/// Bytes that are not UTF-8 become U+FFFD, which the audit reports.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

/// Blames the file for an error of its decompressor, and the machine for any other.
pub fn damaged(error: io::Error) -> Stop {
    match error.raw_os_error() {
        Some(_) => Stop::Failed(error),
        None => Problem::corrupt(error).into(),
    }
}

/// Bytes that refuse to outgrow the budget: in memory while they are few, and then in a temporary file.
pub struct Spool<'a> {
    start: Vec<u8>,
    file: Option<BufWriter<NamedTempFile>>,
    written: u64,
    budget: &'a Budget,
}

impl<'a> Spool<'a> {
    const IN_MEMORY_BYTES: u64 = 1 << 15;

    pub fn new(budget: &'a Budget) -> Self {
        Self { start: Vec::new(), file: None, written: 0, budget }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Outcome<()> {
        self.written += bytes.len() as u64;
        if let Err(problem) = self.budget.check_bytes(self.written) {
            // What was unpacked stays spent, or each bomb in an archive would get the whole budget.
            self.budget.spend_bytes(self.written - bytes.len() as u64)?;
            return Err(problem.into());
        }
        self.budget.advance(0)?;
        if self.file.is_none() && self.written > Self::IN_MEMORY_BYTES {
            let file = self.file.insert(BufWriter::new(NamedTempFile::new_in(self.budget.scratch())?));
            file.write_all(&std::mem::take(&mut self.start))?;
        }
        match &mut self.file {
            Some(file) => file.write_all(bytes)?,
            None => self.start.extend_from_slice(bytes),
        }
        Ok(())
    }

    pub fn finish(self) -> Outcome<Blob> {
        let Some(file) = self.file else { return Ok(self.start.as_slice().into()) };
        let file = file.into_inner().map_err(io::IntoInnerError::into_error)?;
        Ok(Blob::Spooled(file.into_temp_path()))
    }
}

struct Metered<'a, R> {
    inner: R,
    budget: &'a Budget,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.budget.advance(read)?;
        Ok(read)
    }
}
