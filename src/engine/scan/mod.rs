//! Scans of bytes for the hot path.

mod byte_set;
mod masks;

pub use byte_set::{ByteSet, CONTROLS, is_same};
pub use masks::{BLOCK_BYTES, between_pairs, count_line_ends, places_of};
