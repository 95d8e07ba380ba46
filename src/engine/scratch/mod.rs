//! Data that may be as long as the input, and so is kept in temporary files where there is a disk.

mod blob;
mod buffer;
mod records;

pub use blob::{Blob, Foreign, ForeignCursor, ReadSeek};
pub use buffer::{Buffer, Scratch};
pub use records::{RecordBatch, RecordReader, RecordWriter, Records};
