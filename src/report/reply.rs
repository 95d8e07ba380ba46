//! An answer as a chat or a mail carries it: summaries, files that fit, and what to offer next.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::summary::{self, SHOWN};
use super::{Answer, BYTE_ORDER_MARK, Report, Section, chart, csv, sheets, text};
use crate::link::Scope;
use crate::phrase::{quote, size};
use crate::problem::{Problem, ProblemKind};
use crate::read::{Format, Origin};

/// Further summaries go into a file.
const MOST_CARDS: usize = 10;
const INLINE_CHARS: usize = 2500;
const CHART_FROM_LINKS: u64 = 200;

#[derive(Debug, Default)]
pub struct Reply {
    /// One for each report or failure.
    pub cards: Vec<Vec<Section>>,
    pub chart: Option<Vec<u8>>,
    pub files: Vec<Attachment>,
    pub offers: Vec<Offer>,
    pub has_counts: bool,
    /// It asks for the site, and the request would work with it.
    pub needs_site: bool,
}

#[derive(Debug)]
pub struct Attachment {
    /// Never a sender's text.
    pub name: String,
    pub media_type: &'static str,
    pub path: TempPath,
}

/// A way to run the same request again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Offer {
    Site(String),
    Scope(Scope),
    Format(Format),
}

impl Offer {
    /// The line of a typed request that has this effect.
    pub fn line(&self) -> String {
        match self {
            Self::Site(host) => format!("Domain: {host}"),
            Self::Scope(scope) => format!("scope: {}", scope.as_str()),
            Self::Format(format) => format!("format: {}", format.as_str()),
        }
    }
}

impl Reply {
    /// Adds a section to the end, unless it is empty.
    pub fn append(&mut self, section: Section) {
        if let Some(last) = self.cards.last_mut().filter(|_| !section.lines.is_empty()) {
            last.push(section);
        }
    }

    pub fn notice(lines: impl IntoIterator<Item = String>) -> Self {
        Self { cards: vec![vec![Section::prose("", lines)]], ..Self::default() }
    }

    pub fn refusal(problem: &Problem) -> Self {
        Self::notice([problem.message.clone()])
    }

    /// `room` is how many bytes of files the channel takes.
    pub fn new(answer: &Answer, room: u64, scratch: &Path) -> io::Result<Self> {
        let mut packer = Packer { room, scratch, files: Vec::new(), remarks: Vec::new() };
        let mut cards = Vec::new();
        let mut is_all_inline = answer.comparison.is_none();
        for result in &answer.results {
            cards.push(match result {
                Ok(report) => {
                    let inline = inline_breakdown(report);
                    is_all_inline &= inline.is_some();
                    summary::of(report, answer)?.into_iter().chain(inline_fixes(report)?).chain(inline).collect()
                }
                Err(failure) => vec![Section::prose("", [failure.line(answer.front_end)])],
            });
        }
        cards.extend(answer.comparison.iter().map(|compared| compared.summary(answer)));
        let asked = answer.format.filter(|format| *format != Format::Text);
        if answer.has_counts() && (asked.is_some() || !is_all_inline) {
            packer.breakdown(answer, asked.unwrap_or(Format::Csv))?;
        }
        if matches!(asked, None | Some(Format::Csv)) {
            packer.long_lists(answer)?;
        }
        if cards.len() > MOST_CARDS {
            let all: Vec<Section> = cards.concat();
            packer.add("summaries.txt", "text/plain", "Every file's summary", |out| {
                out.write_all(text::sections(&all, text::Style::WHOLE).as_bytes())
            })?;
            packer.remarks.push(format!("• This reply shows the first {MOST_CARDS} of {} results.", cards.len()));
            cards.truncate(MOST_CARDS);
        }
        let largest = answer.reports().max_by_key(|report| report.audit.counts.total());
        let mut reply = Self {
            cards,
            chart: largest
                .filter(|report| report.audit.counts.total() >= CHART_FROM_LINKS)
                .map(|report| chart::png(&report.audit))
                .transpose()?,
            files: packer.files,
            offers: offers(answer, largest),
            has_counts: answer.has_counts(),
            needs_site: answer.failures().any(|failure| failure.problem.kind == ProblemKind::NoSite),
        };
        reply.append(Section::prose("Files", packer.remarks));
        Ok(reply)
    }
}

fn inline_breakdown(report: &Report) -> Option<Section> {
    let lines =
        report.breakdown.short().filter(|lines| lines.iter().map(String::len).sum::<usize>() <= INLINE_CHARS)?;
    Some(Section::table("Links", lines.to_vec()))
}

fn old_references(report: &Report) -> u64 {
    report.audit.findings.iter().find(|finding| finding.code == "old_host").map_or(0, |finding| finding.count)
}

fn inline_fixes(report: &Report) -> io::Result<Option<Section>> {
    let count = old_references(report) as usize;
    if !(1..=SHOWN).contains(&count) {
        return Ok(None);
    }
    let fixes = report.audit.fixes.iter()?.filter(|fix| fix.as_ref().map_or(true, |fix| fix.finding == "old_host"));
    let lines = fixes.take(count).map(|fix| fix.map(|fix| crate::phrase::clip(&text::fix_line(&fix), 1000)));
    Ok(Some(Section::table("Fix list", lines.collect::<io::Result<Vec<String>>>()?)))
}

fn offers(answer: &Answer, report: Option<&Report>) -> Vec<Offer> {
    let mut offers = Vec::new();
    if let Some(audit) = report.map(|report| &report.audit) {
        offers.extend(audit.likely_host.clone().map(Offer::Site));
        let wider = match audit.site.scope() {
            Scope::Host => [Scope::Www, Scope::Domain].as_slice(),
            Scope::Www => &[Scope::Domain],
            Scope::Domain => &[],
        };
        offers.extend(wider.iter().copied().map(Offer::Scope));
    }
    let is_new = |format: &Format| answer.has_counts() && answer.format != Some(*format);
    offers.extend([Format::Xlsx, Format::Json].into_iter().filter(is_new).map(Offer::Format));
    offers
}

struct Packer<'a> {
    room: u64,
    scratch: &'a Path,
    files: Vec<Attachment>,
    remarks: Vec<String>,
}

impl Packer<'_> {
    fn breakdown(&mut self, answer: &Answer, format: Format) -> io::Result<()> {
        let (stem, what) = if answer.comparison.is_some() {
            ("changes", "Every change")
        } else {
            ("links", "The verdict on every link")
        };
        let (name, scratch) = (format!("{stem}.{}", format.as_str()), self.scratch);
        let media_type = match format {
            Format::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Format::Json => "application/json",
            Format::Csv | Format::Text => "text/csv",
        };
        if !self.add(&name, media_type, what, |out| answer.write(format, out, scratch))? {
            self.remarks.push(format!("• To get it, run {}", quote(&command(answer, format, &name))));
        }
        Ok(())
    }

    /// What a summary shows only the start of, and a CSV of links has no place for.
    fn long_lists(&mut self, answer: &Answer) -> io::Result<()> {
        if answer.reports().any(|report| old_references(report) > SHOWN as u64) {
            let fixes = sheets::fixes(answer, Some("old_host"));
            self.add("fix-list.csv", "text/csv", "Each reference to an old host", |out| csv::write_sheet(fixes, out))?;
        }
        if answer.reports().any(|report| report.audit.skipped.len() > SHOWN as u64) {
            self.add("skipped.csv", "text/csv", "Every skipped line", |out| {
                csv::write_sheet(sheets::skipped(answer), out)
            })?;
        }
        Ok(())
    }

    /// Attaches a file, zipped if need be, and says whether it fitted.
    fn add(
        &mut self,
        name: &str,
        media_type: &'static str,
        what: &str,
        write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> io::Result<bool> {
        let file = NamedTempFile::new_in(self.scratch)?;
        let mut out = BufWriter::new(file.as_file());
        out.write_all(if media_type == "text/csv" { BYTE_ORDER_MARK } else { b"" })?;
        write(&mut out)?;
        out.into_inner()?;
        let mut attachment = Attachment { name: name.to_owned(), media_type, path: file.into_temp_path() };
        if attachment.path.metadata()?.len() > self.room {
            attachment = self.zipped(&attachment)?;
        }
        let Some(room) = self.room.checked_sub(attachment.path.metadata()?.len()) else {
            self.remarks.push(format!("• {what} is too big to send: even zipped, it is over {}.", size(self.room)));
            return Ok(false);
        };
        self.room = room;
        self.remarks.push(format!("• {what}: {}", quote(&attachment.name)));
        self.files.push(attachment);
        Ok(true)
    }

    fn zipped(&self, plain: &Attachment) -> io::Result<Attachment> {
        let mut zip = ZipWriter::new(NamedTempFile::new_in(self.scratch)?);
        let is_huge = plain.path.metadata()?.len() >= u64::from(u32::MAX);
        zip.start_file(&plain.name, SimpleFileOptions::default().large_file(is_huge))?;
        io::copy(&mut File::open(&plain.path)?, &mut zip)?;
        Ok(Attachment {
            name: format!("{}.zip", plain.name),
            media_type: "application/zip",
            path: zip.finish()?.into_temp_path(),
        })
    }
}

fn command(answer: &Answer, format: Format, output: &str) -> String {
    let compared = answer.comparison.as_ref().map(|compared| &compared.after);
    let (verb, files) = if compared.is_some() { ("compare", "BEFORE AFTER") } else { ("count", "FILE") };
    let mut command = format!("linktally {verb} {files}");
    if let Some(report) = answer.reports().next().or(compared) {
        let site = &report.audit.site;
        let is_plain = site.host().bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        command.extend((is_plain && report.origin != Origin::Message).then(|| format!(" --domain {}", site.host())));
        command.extend((site.scope() != Scope::Host).then(|| format!(" --scope {}", site.scope().as_str())));
        command.extend(report.audit.counts_assets.then_some(" --assets"));
    }
    format!("{command} --format {} --output {output}", format.as_str())
}
