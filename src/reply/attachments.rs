//! Attaches files to a reply, as far as they fit its channel.

use std::io::{self, Write};

use linktally_engine::audit::{IssueChanges, MovedBy, write_redirects};
use linktally_engine::link::Scope;
use linktally_engine::read::{Format, FormatContent, Origin};
use linktally_engine::report::sheets::{self, Sheet};
use linktally_engine::report::{self, Answer, BYTE_ORDER_MARK, breakdown_ending, csv, file_name};
use linktally_engine::say;
use linktally_engine::scratch::{Blob, Buffer, Scratch};
use linktally_engine::words::{Sentence, quote, size};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::is_question;

#[derive(Debug)]
pub struct AttachedFile {
    /// The name is safe in any header. The only text of a sender's in it is a host's letters, digits, dots and dashes.
    pub name: String,
    pub media_type: &'static str,
    pub bytes: Blob,
}

pub struct Attachments<'a> {
    answer: &'a Answer,
    /// The number of bytes that the channel still takes.
    room: u64,
    scratch: &'a Scratch,
    pub files: Vec<AttachedFile>,
    /// One line for each attached file, which says what the file holds.
    pub described: Vec<Sentence>,
    /// Lines that say what did not fit, and how to get it.
    pub left_out: Vec<Sentence>,
}

impl<'a> Attachments<'a> {
    /// `room` is how many bytes of files the channel takes.
    pub fn new(answer: &'a Answer, room: u64, scratch: &'a Scratch) -> Self {
        Self { answer, room, scratch, files: Vec::new(), described: Vec::new(), left_out: Vec::new() }
    }

    pub fn add_breakdown(&mut self, format: Format) -> io::Result<()> {
        let (answer, scratch) = (self.answer, self.scratch);
        let what = match format.definition().holds {
            FormatContent::Breakdown if answer.comparison.is_some() => "Every change",
            FormatContent::Breakdown if answer.reports().any(is_question) => "The links that you asked about",
            FormatContent::Breakdown if answer.has_only_checks() => "Each old URL, with where it ends",
            FormatContent::Breakdown => "The verdict on every link",
            FormatContent::Other { what, .. } => what,
        };
        let ending = breakdown_ending(format, answer.comparison.is_some());
        if !self.add(&ending, format, what, |out| report::write(answer, format, out, scratch))? {
            self.left_out.push(say!("To get it, run {}", quote(&command(answer, format, &ending))));
        }
        Ok(())
    }

    pub fn add_issues(&mut self) -> io::Result<()> {
        self.add_sheet("issues.csv", "Each URL with a problem or a suggestion", sheets::issues(self.answer))
    }

    pub fn add_fix_list(&mut self) -> io::Result<()> {
        self.add_sheet("fix-list.csv", "Each link to fix, with its page", sheets::error_fixes(self.answer))
    }

    pub fn add_skipped(&mut self) -> io::Result<()> {
        self.add_sheet("skipped.csv", "Every skipped line", sheets::skipped(self.answer))
    }

    /// Adds the backlinks that changed, the redirect map, and rules for the pages that moved with no redirect.
    pub fn add_changes(&mut self) -> io::Result<()> {
        // A comparison's own file already lists the backlinks that changed.
        let has_changed_backlinks = |(_, changes): (_, &IssueChanges)| {
            changes.backlinks.as_ref().is_some_and(|backlinks| backlinks.all_links().next().is_some())
        };
        if self.answer.comparison.is_none()
            && self.answer.changes().any(has_changed_backlinks)
            && let Some(sheet) = sheets::changed_backlinks(self.answer)
        {
            self.add_sheet("backlink-changes.csv", "Each backlink that was lost, turned nofollow or gained", sheet)?;
        }
        if let Some(map) = sheets::redirect_map(self.answer) {
            self.add_sheet("redirect-map.csv", "Each old page and its new URL, with gaps for you to fill in", map)?;
        }
        let mut moves = self.answer.changes().map(|(_, changes)| &changes.moved);
        let Some(moves) = moves.find(|moves| moves.iter().any(|page| page.by == Some(MovedBy::Slug))) else {
            return Ok(());
        };
        let what = "Redirects for the pages that seem to have moved, to save as _redirects";
        self.add("redirects.txt", Format::Text, what, |out| write_redirects(moves, out)).map(drop)
    }

    pub fn add_summaries(&mut self, text: &str) -> io::Result<()> {
        self.add("summaries.txt", Format::Text, "Every file's summary", |out| out.write_all(text.as_bytes())).map(drop)
    }

    fn add_sheet(&mut self, ending: &str, what: &str, sheet: Sheet<'_>) -> io::Result<()> {
        self.add(ending, Format::Csv, what, |out| csv::write_sheet(sheet, out)).map(drop)
    }

    /// Attaches a file, zipped if it is too big otherwise, and returns true if it fitted. `what` describes it to the
    /// reader.
    fn add(
        &mut self,
        ending: &str,
        format: Format,
        what: &str,
        write: impl FnOnce(&mut Buffer) -> io::Result<()>,
    ) -> io::Result<bool> {
        let mut out = Buffer::new(self.scratch);
        out.write_all(if format == Format::Csv { BYTE_ORDER_MARK } else { b"" })?;
        write(&mut out)?;
        let name = file_name(self.answer, ending);
        let mut attachment = AttachedFile { name, media_type: format.definition().media_type, bytes: out.finish()? };
        if attachment.bytes.size()? > self.room {
            attachment = self.zipped(&attachment)?;
        }
        let Some(room) = self.room.checked_sub(attachment.bytes.size()?) else {
            self.left_out.push(say!("{} is too big to send: even zipped, it is over {}.", what, size(self.room)));
            return Ok(false);
        };
        self.room = room;
        self.described.push(say!("{}: {}", what, quote(&attachment.name)));
        self.files.push(attachment);
        Ok(true)
    }

    fn zipped(&self, plain: &AttachedFile) -> io::Result<AttachedFile> {
        let mut zip = ZipWriter::new(Buffer::new(self.scratch));
        let is_huge = plain.bytes.size()? >= u64::from(u32::MAX);
        zip.start_file(&plain.name, SimpleFileOptions::default().large_file(is_huge))?;
        plain.bytes.copy_to(0, &mut zip)?;
        let bytes = zip.finish()?.finish()?;
        Ok(AttachedFile { name: format!("{}.zip", plain.name), media_type: "application/zip", bytes })
    }
}

/// Returns the command line that writes a file which was too big to send.
fn command(answer: &Answer, format: Format, output: &str) -> String {
    let mut command =
        if answer.comparison.is_some() { "linktally compare BEFORE AFTER" } else { "linktally count FILE" }.to_owned();
    if let Some(report) = answer.current().next() {
        let site = &report.audit.site;
        let is_plain = site.host().bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        if is_plain && report.origin != Origin::Message {
            command += &format!(" --domain {}", site.host());
        }
        if site.scope() != Scope::Host {
            command += &format!(" --scope {}", site.scope().as_str());
        }
        if report.audit.counts_assets {
            command += " --assets";
        }
    }
    format!("{command} --format {} --output {output}", format.as_str())
}
