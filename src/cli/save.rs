//! Writes an answer to a path.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use linktally_engine::read::Format;
use linktally_engine::report::{Answer, Report, write_after_links, write_file};
use linktally_engine::scratch::Scratch;

const BUFFER_BYTES: usize = 1 << 16;
/// Below this, a copy costs little, and JSON keeps its totals at the top for a person to read.
const MANY_LINKS: u64 = 100_000;

/// Writes the file at `path`, or to the device or pipe that is there.
pub fn save(answer: &Answer, format: Format, path: &Path, scratch: &Scratch) -> io::Result<()> {
    let [Ok(only)] = answer.results.as_slice() else { return create(answer, format, path, scratch) };
    let starts_with_breakdown = match format {
        Format::Csv => true,
        Format::Json => only.audit.totals.counts.total() >= MANY_LINKS,
        _ => false,
    };
    let is_linked = starts_with_breakdown && link_breakdown(only, path).is_some();
    if !is_linked {
        return create(answer, format, path, scratch);
    }
    if format == Format::Json {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, File::options().append(true).open(path)?);
        write_after_links(only, answer, &mut out, scratch)?;
        out.flush()?;
    }
    Ok(())
}

fn create(answer: &Answer, format: Format, path: &Path, scratch: &Scratch) -> io::Result<()> {
    write_file(answer, format, &mut File::create(path)?, scratch)
}

/// A lone breakdown is already the file, or its start. Within one file system, a second name saves a copy.
fn link_breakdown(report: &Report, path: &Path) -> Option<()> {
    let breakdown = report.breakdown.bytes.path()?;
    // A temporary file is private. A new file shows what mode the user's files get.
    let usual = File::create_new(path).ok()?.metadata().ok()?.permissions();
    fs::remove_file(path).ok()?;
    fs::hard_link(breakdown, path).ok()?;
    fs::set_permissions(path, usual).ok()
}
