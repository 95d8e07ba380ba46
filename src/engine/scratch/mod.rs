//! Data that may be as long as the input, and so is kept in temporary files.

mod buffer;
mod records;

pub use buffer::{TempBuffer, TempBytes};
pub use records::{RecordWriter, Records};
