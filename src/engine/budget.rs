//! What a request may use of the machine, and what it has used.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use chrono::NaiveDate;
use serde::Deserialize;

use crate::say;
use crate::scratch::Scratch;
use crate::words::{Problem, Sentence, grouped, size};

/// An address that is longer than this is charged once for each link under it.
pub const ORDINARY_ADDRESS_BYTES: usize = 1000;

/// The budget tracks what one request has used so far. Every reader checks it, and it carries the position for a
/// progress bar.
#[derive(Debug)]
pub struct Budget {
    pub limits: Limits,
    pub machine: Machine,
    bytes: AtomicU64,
    files: AtomicU64,
    position: AtomicU64,
    length: AtomicU64,
}

impl Budget {
    pub fn new(limits: Limits, machine: Machine) -> Self {
        let zero = AtomicU64::default;
        Self { limits, machine, bytes: zero(), files: zero(), position: zero(), length: zero() }
    }

    pub fn scratch(&self) -> &Scratch {
        &self.machine.scratch
    }

    /// Checks that `bytes` more would fit, and spends nothing.
    pub fn check_bytes(&self, bytes: u64) -> Result<(), Problem> {
        within(self.bytes.load(Relaxed).saturating_add(bytes), self.limits.unpacked_bytes, || {
            let limit = size(self.limits.unpacked_bytes);
            say!("Unpacked, the request is larger than the limit of {}. {}", limit, how_to_pass("--max-unpacked-bytes"))
        })
    }

    pub fn spend_bytes(&self, bytes: u64) -> Result<(), Problem> {
        self.check_bytes(bytes)?;
        self.bytes.fetch_add(bytes, Relaxed);
        Ok(())
    }

    /// Gives back the bytes of a file that is turned into another form, which is then charged in its place.
    pub fn give_back_bytes(&self, bytes: u64) {
        self.bytes.fetch_update(Relaxed, Relaxed, |spent| Some(spent.saturating_sub(bytes))).ok();
    }

    /// Charges a very long address against the limit of unpacked bytes. It is written once, but repeated in the verdict
    /// on every link under it, so it grows as an archive does.
    pub fn spend_address(&self, bytes: usize) -> Result<(), Problem> {
        if bytes <= ORDINARY_ADDRESS_BYTES {
            return Ok(());
        }
        self.spend_bytes(bytes as u64).map_err(|_| {
            let (length, limit) = (size(bytes as u64), size(self.limits.unpacked_bytes));
            let message = say!("The address of the site, a page or a `base` is {} long. Repeated for each link, it passes the limit of {}.", length, limit);
            Problem::too_large(message)
        })
    }

    pub fn spend_file(&self) -> Result<(), Problem> {
        self.limits.check_files(self.files.fetch_add(1, Relaxed) + 1)
    }

    /// Gives back all that was spent, for a request that is opened again.
    pub fn start_over(&self) {
        self.bytes.store(0, Relaxed);
        self.files.store(0, Relaxed);
    }

    pub fn begin_pass(&self, length: u64) {
        self.position.store(0, Relaxed);
        self.length.store(length, Relaxed);
    }

    /// Moves the progress on by this many bytes.
    pub fn advance(&self, bytes: usize) {
        self.position.fetch_add(bytes as u64, Relaxed);
    }

    /// Returns the position in the file that is being read, and its length.
    pub fn progress(&self) -> (u64, u64) {
        (self.position.load(Relaxed), self.length.load(Relaxed))
    }
}

#[cfg(test)]
impl Default for Budget {
    fn default() -> Self {
        Self::new(Limits::default(), Machine::default())
    }
}

/// At this size, a chunk and its output fit a core's own cache.
const CHUNK_BYTES: usize = 1 << 17;

/// The resources and the date that the engine is given, since it never asks the system for them.
#[derive(Debug, Clone)]
pub struct Machine {
    pub scratch: Scratch,
    /// If this is one, no thread is started.
    pub threads: NonZeroUsize,
    pub today: NaiveDate,
    /// One thread takes this much of a text at a time. No result depends on it.
    pub chunk_bytes: usize,
}

impl Machine {
    pub fn new(scratch: Scratch, threads: NonZeroUsize, today: NaiveDate) -> Self {
        Self { scratch, threads, today, chunk_bytes: CHUNK_BYTES }
    }
}

#[cfg(test)]
impl Default for Machine {
    fn default() -> Self {
        Self::new(Scratch::in_folder(&std::env::temp_dir()), NonZeroUsize::MIN, NaiveDate::default())
    }
}

/// A request that asks for more than these limits is refused as `too_large`.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Limits {
    pub links: u64,
    pub unpacked_bytes: u64,
    pub mail_bytes: u64,
    /// This limits one line, cell, string or tag.
    pub item_bytes: u64,
    /// This limits how deep archives and mails may be nested.
    pub depth: u64,
    pub files: u64,
    /// The engine checks neither memory nor time. The service measures them, in a child process that it can end.
    pub memory_bytes: u64,
    pub seconds: u64,
}

/// The defaults are the service's limits.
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
            say!("The request has more than the limit of {} links. {}", grouped(self.links), how_to_pass("--max-links"))
        })
    }

    /// Limits the skipped lines. Each is listed, so it costs as much as a link.
    pub fn check_skipped(&self, lines: u64) -> Result<(), Problem> {
        const LOWEST_LIMIT: u64 = 1000;
        let limit = self.links.max(LOWEST_LIMIT);
        within(lines, limit, || {
            say!("More lines than the limit of {} hold no link. Check that this is the right file.", grouped(limit))
        })
    }

    pub fn check_files(&self, files: u64) -> Result<(), Problem> {
        within(files, self.files, || {
            say!("The request has more than the limit of {} files. Send only those with links.", grouped(self.files))
        })
    }
}

/// Limits the lines of a mail's body, which is held in memory while an attachment streams.
pub fn check_body_lines(lines: usize) -> Result<(), Problem> {
    const MOST: u64 = 2_500_000;
    within(lines as u64, MOST, || {
        say!("The mail's text has more than the limit of {} lines. Attach the list as a file.", grouped(MOST))
    })
}

/// Limits the size of Markdown, which is parsed in memory.
pub fn check_markdown(bytes: u64) -> Result<(), Problem> {
    const MOST: u64 = 4 << 20;
    within(bytes, MOST, || say!("The Markdown is larger than the limit of {}. Send it as HTML.", size(MOST)))
}

/// Limits the size of an xls workbook, which is read in memory.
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

/// Splitting a crawl is not advised, because each part would be audited and remembered as if it were the whole site.
fn how_to_pass(flag: &'static str) -> Sentence {
    say!(
        "If it has several files, send each on its own. To take more at once, use `linktally count` with a higher `{}`.",
        flag
    )
}

#[inline]
fn within(amount: u64, limit: u64, message: impl FnOnce() -> Sentence) -> Result<(), Problem> {
    if amount > limit {
        return Err(Problem::too_large(message()));
    }
    Ok(())
}
