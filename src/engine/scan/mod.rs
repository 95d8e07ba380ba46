//! Scans of bytes for the hot path.

mod byte_set;

pub use byte_set::{ByteSet, CONTROLS, is_same};
