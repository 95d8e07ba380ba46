//! The traits through which a breakdown gets the verdict on each counted link.

use std::io;

use super::link::Link;

/// Collects, in the order of the input, the parts that threads have recorded side by side.
pub trait Recorder: Send {
    type Part: RecorderPart;

    /// Returns an empty part.
    fn part(&self) -> Self::Part;

    /// Takes over what the part has recorded, and leaves it empty for the next chunk.
    fn append(&mut self, part: &mut Self::Part) -> io::Result<()>;
}

/// Takes the counted links of one chunk.
pub trait RecorderPart: Send + Clone + Sync {
    fn record(&mut self, link: &Link<'_>) -> io::Result<()>;

    /// Returns the bytes that the part holds in memory.
    fn size(&self) -> usize;
}
