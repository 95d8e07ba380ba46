//! What writes down the verdict on each counted link.

use std::io;

use super::link::Link;

/// Gets the parts that were recorded side by side, in input order.
pub trait Recorder: Send {
    type Part: RecorderPart;

    /// An empty part.
    fn part(&self) -> Self::Part;

    /// Leaves the part empty.
    fn append(&mut self, part: &mut Self::Part) -> io::Result<()>;
}

/// Takes the counted links of one chunk.
pub trait RecorderPart: Send + Clone + Sync {
    fn record(&mut self, link: &Link<'_>) -> io::Result<()>;

    /// The bytes that it holds.
    fn size(&self) -> usize;
}
