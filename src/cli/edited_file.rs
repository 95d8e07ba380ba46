//! Adds lines to a file that people edit, such as `_redirects`, and keeps every byte that they wrote.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct EditedFile<'a> {
    pub path: &'a Path,
    /// The bytes are empty if the file does not exist yet.
    bytes: Vec<u8>,
    text: String,
}

impl<'a> EditedFile<'a> {
    pub fn open(path: &'a Path) -> anyhow::Result<Self> {
        let mut bytes = Vec::new();
        // A device such as /dev/stdout has no content to keep.
        if path.is_file() {
            let read = File::open(path).and_then(|mut file| file.read_to_end(&mut bytes));
            read.with_context(|| format!("cannot read {}", path.display()))?;
        }
        ensure!(!bytes.contains(&0), "{} is not UTF-8 text, so nothing was added. Save it as UTF-8", path.display());
        let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
        Ok(Self { path, bytes, text })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Writes `lines` at the end. A new file starts with `heading`.
    pub fn append(&self, heading: &str, lines: &[impl AsRef<str>]) -> anyhow::Result<()> {
        self.insert(usize::MAX, heading, lines)
    }

    /// Writes `lines` below the first `lines_above` lines, with the file's own line ends.
    pub fn insert(&self, lines_above: usize, heading: &str, lines: &[impl AsRef<str>]) -> anyhow::Result<()> {
        let heading = self.text().is_empty().then_some(heading);
        let lines: Vec<&str> = heading.into_iter().chain(lines.iter().map(AsRef::as_ref)).collect();
        if lines.is_empty() {
            return Ok(());
        }
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let bytes_above = self.bytes.split_inclusive(|byte| *byte == b'\n').take(lines_above).map(<[u8]>::len).sum();
        let mark_bytes = if self.bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let (above, below) = self.bytes.split_at(mark_bytes.max(bytes_above));
        let missing_end = if above.len() == mark_bytes || above.ends_with(b"\n") { "" } else { line_end };
        let added = format!("{missing_end}{}{line_end}", lines.join(line_end));
        let bytes = [above, added.as_bytes(), below].concat();
        self.save(&bytes).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Saves the file. An existing one is replaced by a rename, so that a full disk cannot cut it short.
    fn save(&self, bytes: &[u8]) -> io::Result<()> {
        if !self.path.is_file() {
            return fs::write(self.path, bytes);
        }
        let path = self.path.canonicalize()?;
        let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
        draft.write_all(bytes)?;
        draft.as_file().set_permissions(path.metadata()?.permissions())?;
        draft.persist(path)?;
        Ok(())
    }
}
