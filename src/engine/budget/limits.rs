//! How much one request may ask for.

use serde::Deserialize;

use crate::say;
use crate::words::{Problem, Sentence, grouped, size};

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Limits {
    pub links: u64,
    pub unpacked_bytes: u64,
    pub mail_bytes: u64,
    /// One line, cell, string or tag.
    pub item_bytes: u64,
    /// Archives and mails inside each other.
    pub depth: u64,
    pub files: u64,
    /// The engine does not check these two. The service measures them, in a child process that it can end.
    pub memory_bytes: u64,
    pub seconds: u64,
}

/// The adapters' limits.
impl Default for Limits {
    fn default() -> Self {
        Self {
            links: 2_000_000,
            unpacked_bytes: 512 << 20,
            mail_bytes: 50_000_000,
            memory_bytes: 600 << 20,
            seconds: 300,
            ..Self::COMMAND_LINE
        }
    }
}

impl Limits {
    pub const COMMAND_LINE: Self = Self {
        links: 20_000_000,
        unpacked_bytes: 5 << 30,
        // A mail is parsed in memory, where it takes about three times its size.
        mail_bytes: 512 << 20,
        item_bytes: 16 << 20,
        depth: 4,
        files: 1000,
        memory_bytes: u64::MAX,
        seconds: u64::MAX,
    };

    #[inline]
    pub fn check_item(&self, bytes: usize) -> Result<(), Problem> {
        within(bytes as u64, self.item_bytes, || {
            let limit = size(self.item_bytes);
            say!(
                "One line, cell, string or tag is longer than the limit of {}. Check that this is the right file.",
                limit
            )
        })
    }

    pub fn check_depth(&self, depth: u64) -> Result<(), Problem> {
        within(depth, self.depth, || {
            say!("Archives and mails are nested deeper than the limit of {} levels. Send the file itself.", self.depth)
        })
    }

    pub fn check_mail(&self, bytes: u64) -> Result<(), Problem> {
        within(bytes, self.mail_bytes, || {
            let limit = size(self.mail_bytes);
            say!("The mail is larger than the limit of {}. Zip the attachment, or run `linktally count` on it.", limit)
        })
    }

    #[inline]
    pub fn check_links(&self, links: u64) -> Result<(), Problem> {
        within(links, self.links, || {
            say!("The request has more than the limit of {} links. Send it in smaller parts.", grouped(self.links))
        })
    }

    /// Each skipped line is listed, so it costs as much as a link.
    pub fn check_skipped(&self, lines: u64) -> Result<(), Problem> {
        within(lines, self.links.max(1000), || {
            say!(
                "More lines than the limit of {} hold no link. Check that this is the right file.",
                grouped(self.links.max(1000))
            )
        })
    }

    pub fn check_files(&self, files: u64) -> Result<(), Problem> {
        within(files, self.files, || {
            say!("The request has more than the limit of {} files. Send only those with links.", grouped(self.files))
        })
    }
}

/// A mail's body is held in memory line by line, while an attachment streams.
pub fn check_body_lines(lines: usize) -> Result<(), Problem> {
    const MOST: u64 = 2_500_000;
    within(lines as u64, MOST, || {
        say!("The mail's text has more than the limit of {} lines. Attach the list as a file.", grouped(MOST))
    })
}

/// Markdown is parsed in memory.
pub fn check_markdown(bytes: u64) -> Result<(), Problem> {
    const MOST: u64 = 4 << 20;
    within(bytes, MOST, || say!("The Markdown is larger than the limit of {}. Send it as HTML.", size(MOST)))
}

/// An xls workbook is read in memory.
pub fn check_xls(bytes: u64) -> Result<(), Problem> {
    const MOST: u64 = 64 << 20;
    within(bytes, MOST, || say!("The xls file is larger than the limit of {}. Save it as xlsx or CSV.", size(MOST)))
}

pub const MOST_FOLDER_FILES: u64 = 1_000_000;

pub fn check_folder_files(files: u64) -> Result<(), Problem> {
    within(files, MOST_FOLDER_FILES, || {
        say!(
            "The folder has more than the limit of {} files. Name the built site's own folder.",
            grouped(MOST_FOLDER_FILES)
        )
    })
}

#[inline]
pub(super) fn within(amount: u64, limit: u64, message: impl FnOnce() -> Sentence) -> Result<(), Problem> {
    if amount > limit {
        return Err(Problem::too_large(message()));
    }
    Ok(())
}
