//! Lists of typed values in scratch space. Each record is stored after its length. The type is not stored, so a list
//! must be read as the type that it was written as.

use std::io::{self, BufRead, BufReader, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::blob::{Blob, ReadSeek};
use super::buffer::{Buffer, Scratch};

const LENGTH_BYTES: usize = size_of::<u32>();
const READ_AHEAD_BYTES: usize = 1 << 16;
/// A batch of this size, and what is made of it, fit the cache of one core.
const BATCH_BYTES: usize = 1 << 17;
/// Records that are asked for by offset often lie close together, so reading a little ahead saves calls.
const SEEKING_READ_BYTES: usize = 1 << 12;

/// Records in memory, on their way to a [`RecordWriter`].
#[derive(Debug, Default, Clone)]
pub struct RecordBatch {
    bytes: Vec<u8>,
    len: u64,
}

impl RecordBatch {
    pub fn count(&self) -> u64 {
        self.len
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Returns the record's offset within the batch.
    pub fn push(&mut self, record: &impl Serialize) -> io::Result<u64> {
        let start = self.bytes.len();
        self.bytes.extend([0; LENGTH_BYTES]);
        postcard::to_io(record, &mut self.bytes).map_err(io::Error::other)?;
        let length = (self.bytes.len() - start - LENGTH_BYTES) as u32;
        self.bytes[start..start + LENGTH_BYTES].copy_from_slice(&length.to_le_bytes());
        self.len += 1;
        Ok(start as u64)
    }

    /// Reads its records, which may borrow their texts from the batch.
    pub fn iter<'a, T: Deserialize<'a>>(&'a self) -> impl Iterator<Item = io::Result<T>> {
        let mut rest = self.bytes.as_slice();
        std::iter::from_fn(move || {
            let (length, after_length) = rest.split_first_chunk()?;
            let record;
            (record, rest) = after_length.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            Some(postcard::from_bytes(record).map_err(io::Error::other))
        })
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.len = 0;
    }
}

#[derive(Debug)]
pub struct RecordWriter {
    buffer: Buffer,
    single: RecordBatch,
    bytes: u64,
    len: u64,
}

impl RecordWriter {
    pub fn new(scratch: &Scratch) -> Self {
        Self { buffer: Buffer::new(scratch), single: RecordBatch::default(), bytes: 0, len: 0 }
    }

    pub fn count(&self) -> u64 {
        self.len
    }

    pub fn size(&self) -> u64 {
        self.bytes
    }

    /// Returns the record's offset.
    pub fn push(&mut self, record: &impl Serialize) -> io::Result<u64> {
        let mut single = std::mem::take(&mut self.single);
        single.push(record)?;
        let offset = self.append(&mut single);
        self.single = single;
        offset
    }

    /// Leaves the batch empty, and returns the offset of its first record.
    pub fn append(&mut self, batch: &mut RecordBatch) -> io::Result<u64> {
        let offset = self.bytes;
        self.buffer.write_all(&batch.bytes)?;
        self.bytes += batch.bytes.len() as u64;
        self.len += batch.len;
        batch.clear();
        Ok(offset)
    }

    pub fn append_all(&mut self, records: &Records) -> io::Result<()> {
        records.bytes.copy_to(0, &mut self.buffer)?;
        self.bytes += records.size()?;
        self.len += records.len;
        Ok(())
    }

    pub fn finish(self) -> io::Result<Records> {
        Ok(Records { bytes: self.buffer.finish()?, len: self.len })
    }
}

#[derive(Debug, Clone)]
pub struct Records {
    bytes: Blob,
    len: u64,
}

impl Records {
    pub fn size(&self) -> io::Result<u64> {
        self.bytes.size()
    }

    pub fn count(&self) -> u64 {
        self.len
    }

    pub fn iter<T: DeserializeOwned>(&self) -> io::Result<impl Iterator<Item = io::Result<T>> + use<'_, T>> {
        let mut reader = self.reader()?;
        Ok((0..self.len).map(move |_| reader.next()))
    }

    pub fn reader(&self) -> io::Result<RecordReader> {
        let file = BufReader::with_capacity(READ_AHEAD_BYTES, self.bytes.open()?);
        Ok(RecordReader { file, buffer: Vec::new(), left: self.len })
    }

    /// Reads records by the offsets that [`RecordWriter::push`] gave.
    pub fn by_offset<T: DeserializeOwned>(&self) -> io::Result<impl FnMut(u64) -> io::Result<T> + use<'_, T>> {
        let mut file = BufReader::with_capacity(SEEKING_READ_BYTES, self.bytes.open()?);
        let mut buffer = Vec::new();
        let mut position = 0;
        Ok(move |offset: u64| {
            file.seek_relative(offset as i64 - position)?;
            let record = read_record(&mut file, &mut buffer)?;
            position = offset as i64 + (LENGTH_BYTES + buffer.len()) as i64;
            Ok(record)
        })
    }
}

/// Reads records in order. A record may borrow its texts from the reader until the next one is read.
pub struct RecordReader {
    file: BufReader<Box<dyn ReadSeek>>,
    buffer: Vec<u8>,
    left: u64,
}

impl RecordReader {
    pub(crate) fn next<'a, T: Deserialize<'a>>(&'a mut self) -> io::Result<T> {
        self.left = self.left.saturating_sub(1);
        read_record(&mut self.file, &mut self.buffer)
    }

    /// Replaces the batch with the next records, up to `most` of them, so that another thread can decode them.
    /// The batch is empty at the end.
    pub(crate) fn fill(&mut self, batch: &mut RecordBatch, most: u64) -> io::Result<()> {
        batch.clear();
        while batch.len < most && self.left > 0 && batch.size() < BATCH_BYTES {
            let mut length = [0; LENGTH_BYTES];
            self.file.read_exact(&mut length)?;
            batch.bytes.extend(length);
            let start = batch.size();
            batch.bytes.resize(start + u32::from_le_bytes(length) as usize, 0);
            self.file.read_exact(&mut batch.bytes[start..])?;
            batch.len += 1;
            self.left -= 1;
        }
        Ok(())
    }
}

fn read_record<'a, T: Deserialize<'a>>(file: &mut impl BufRead, buffer: &'a mut Vec<u8>) -> io::Result<T> {
    let mut length = [0; LENGTH_BYTES];
    file.read_exact(&mut length)?;
    buffer.resize(u32::from_le_bytes(length) as usize, 0);
    file.read_exact(buffer)?;
    postcard::from_bytes(buffer).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_any_length_reads_back_in_order_and_by_offset() {
        for count in [3, 100, 3000] {
            let items: Vec<String> = (0..count).map(|number| format!("{number:1000}")).collect();
            let mut writer = RecordWriter::new(&Scratch::in_folder(&std::env::temp_dir()));
            let offsets: Vec<u64> = items.iter().map(|item| writer.push(item).unwrap()).collect();
            let records = writer.finish().unwrap();
            assert!(records.iter::<String>().unwrap().map(Result::unwrap).eq(items.clone()));
            let mut at = records.by_offset::<String>().unwrap();
            for index in [count - 2, count - 1, 0, 2, 2] {
                assert_eq!(at(offsets[index]).unwrap(), items[index]);
            }
        }
    }
}
