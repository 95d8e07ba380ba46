//! Writes an answer to a path.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use linktally_engine::read::Format;
use linktally_engine::report::{Answer, Report, write_file};
use linktally_engine::scratch::Scratch;

/// Writes the file at `path`, or to the device or pipe that is there.
pub fn save(answer: &Answer, format: Format, path: &Path, scratch: &Scratch) -> io::Result<()> {
    if let [Ok(only)] = answer.results.as_slice()
        && format == Format::Csv
        && link_breakdown(only, path).is_some()
    {
        return Ok(());
    }
    write_file(answer, format, &mut File::create(path)?, scratch)
}

/// Gives a report's CSV breakdown a second name at `path`, since it is already the finished file. This saves a copy,
/// but works only within one file system.
fn link_breakdown(report: &Report, path: &Path) -> Option<()> {
    let breakdown = report.breakdown.bytes.path()?;
    // The breakdown is private, as all temporary files are. A new file shows which permissions the user's files get.
    let usual = File::create_new(path).ok()?.metadata().ok()?.permissions();
    fs::remove_file(path).ok()?;
    fs::hard_link(breakdown, path).ok()?;
    fs::set_permissions(path, usual).ok()
}
