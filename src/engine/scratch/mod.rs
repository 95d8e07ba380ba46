//! Data that may be as long as the input, and so is kept in temporary files where there is a disk.

mod blob;
mod buffer;
mod foreign;
mod records;

pub use blob::{Blob, ReadSeek};
pub use buffer::{Buffer, Scratch};
pub use foreign::{Foreign, ForeignCursor};
pub use records::{RecordBatch, RecordReader, RecordWriter, Records};
