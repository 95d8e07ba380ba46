//! Runs `count` and `compare`: reads the files, and writes the answer to standard output or to a file.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::Args;
use linktally_engine::answer::{self, Content, Request, Source};
use linktally_engine::budget::{Budget, Limits};
use linktally_engine::link::has_web_scheme;
use linktally_engine::read::{Format, Input, Options};
use linktally_engine::report::Answer;
use linktally_engine::say;
use linktally_engine::scratch::Blob;
use linktally_engine::words::{FrontEnd, Outcome, Problem, Remedy, Stop, quote};

use super::fail_on::{FailOn, check_gate, has_unread_statuses, report_failures};
use super::option_flags::OptionFlags;
use super::publish::{check_ending, check_is_in_no_folder, check_is_no_input, format_by_ending, publish};
use super::rule_files::{RedirectMapFile, add_redirects, add_rules, read_rules};
use super::temp_folders::TempFolders;
use super::{folder, terminal};
use crate::reply::BrandSettings;
use crate::store::this_machine;

/// The exit status for input that is invalid or too large.
pub const REFUSED: u8 = 2;
/// The exit status when `--fail-on` matches.
const HAS_ISSUES: u8 = 3;

#[derive(Args)]
pub struct Flags {
    /// The site, as a host or a URL [default: the input's domain line, or else its rows]
    #[arg(long, value_name = "SITE")]
    domain: Option<String>,
    #[command(flatten)]
    options: OptionFlags,
    /// Write to this file, which appears only once it is whole; - is standard output
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Exit with 3 if there is such an issue: findings, error, warning or notice with all above it, or new in a comparison
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    /// Read rules for --accept from this file, one a line
    #[arg(long, value_name = "PATH")]
    accept_file: Vec<PathBuf>,
    /// Add a rule to this file for each of today's errors and warnings that it lacks, for --accept-file
    #[arg(long, value_name = "PATH")]
    write_accept: Option<PathBuf>,
    #[command(flatten)]
    brand: BrandSettings,
    #[command(flatten, next_help_heading = "Limits")]
    limits: LimitFlags,
}

#[derive(Args)]
struct LimitFlags {
    /// Links in all files together
    #[arg(long, value_name = "N", default_value_t = Limits::COMMAND_LINE.links)]
    max_links: u64,
    /// Bytes after unpacking
    #[arg(long, value_name = "N", default_value_t = Limits::COMMAND_LINE.unpacked_bytes)]
    max_unpacked_bytes: u64,
    /// Bytes of one saved mail
    #[arg(long, value_name = "N", default_value_t = Limits::COMMAND_LINE.mail_bytes)]
    max_mail_bytes: u64,
    /// Bytes of one line, cell, string or tag
    #[arg(long, value_name = "N", default_value_t = Limits::COMMAND_LINE.item_bytes)]
    max_item_bytes: u64,
    /// Archives and mails inside each other
    #[arg(long, value_name = "N", default_value_t = Limits::COMMAND_LINE.depth)]
    max_depth: u64,
    /// Files inside archives, workbooks and mails
    #[arg(long, value_name = "N", default_value_t = Limits::COMMAND_LINE.files)]
    max_files: u64,
}

impl LimitFlags {
    fn limits(&self) -> Limits {
        Limits {
            links: self.max_links,
            unpacked_bytes: self.max_unpacked_bytes,
            mail_bytes: self.max_mail_bytes,
            item_bytes: self.max_item_bytes,
            depth: self.max_depth,
            files: self.max_files,
            ..Limits::COMMAND_LINE
        }
    }
}

impl Flags {
    fn request(&self, paths: &[PathBuf], compare: bool, budget: &Budget) -> Outcome<Request> {
        let (mut options, problem) = self.options.options();
        problem.map_or(Ok(()), Err)?;
        for path in &self.accept_file {
            options.accept_from_file(&read_rules(path, budget)?)?;
        }
        let options = Options { format: self.format(), compare: compare.then_some(true), ..options };
        let site = self.domain.as_deref().map(str::parse).transpose()?;
        let files: Outcome<Vec<Source>> = paths.iter().map(|path| input(path, budget)).collect();
        Ok(Request { site, options, ..Request::new(Content::Files(files?), FrontEnd::CommandLine) })
    }

    fn format(&self) -> Option<Format> {
        self.options.options().0.format.or_else(|| format_by_ending(self.output()?))
    }

    fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }
}

/// What only `compare` takes.
#[derive(Args)]
pub struct CompareFlags {
    /// Add rules to a _redirects file for the pages that seem to have moved without a redirect
    #[arg(long, value_name = "PATH")]
    redirects: Option<PathBuf>,
    /// Add each old page that a CSV lacks, with its new URL where that is known, for a person to finish
    #[arg(long, value_name = "PATH")]
    redirect_map: Option<PathBuf>,
}

pub fn run(paths: &[PathBuf], flags: &Flags, compare: Option<&CompareFlags>) -> anyhow::Result<ExitCode> {
    let standard_input = [PathBuf::from("-")];
    let paths = if paths.is_empty() { &standard_input } else { paths };
    let redirects = compare.and_then(|compare| compare.redirects.as_deref());
    let redirect_map = compare.and_then(|compare| compare.redirect_map.as_deref());
    let edited_files: Vec<&Path> =
        [redirects, redirect_map, flags.write_accept.as_deref()].into_iter().flatten().collect();
    edited_files.iter().try_for_each(|path| check_is_no_input(path, paths.iter().map(PathBuf::as_path)))?;
    if let Some(output) = flags.output() {
        let read_files = paths.iter().chain(&flags.accept_file).chain(&flags.brand.logo);
        check_is_no_input(output, read_files.map(PathBuf::as_path).chain(edited_files))?;
        check_is_in_no_folder(output, paths)?;
        if let Err(refusal) = check_ending(output, flags.options.options().0.format) {
            terminal::complain(&refusal.to_string());
            return Ok(ExitCode::from(REFUSED));
        }
    }
    let temp_folders =
        TempFolders::new().with_context(|| format!("cannot write to {}", std::env::temp_dir().display()))?;
    let budget = Budget::new(flags.limits.limits(), this_machine(temp_folders.scratch()));
    let asked = flags.brand.load().and_then(|brand| Ok((brand, flags.request(paths, compare.is_some(), &budget)?)));
    let answer = match Stop::split(asked)? {
        Ok((brand, request)) => terminal::with_progress_bar(&budget, || answer::answer(request, Format::Text, &budget))
            .map(|answer| Answer { brand, ..answer })
            .with_context(|| format!("cannot read the input, or write to {}", std::env::temp_dir().display()))?,
        Err(problem) => Answer::refusal(problem.into(), FrontEnd::CommandLine),
    };
    let format = flags.format().or(answer.format).unwrap_or(Format::Text);
    // A reader such as `head` may close the pipe early, which is no failure.
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match publish(&answer, format, flags.output(), &temp_folders) {
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => {}
        published => published?,
    }
    if answer.failures().next().is_some() {
        return Ok(ExitCode::from(REFUSED));
    }
    if let Some(compared) = &answer.comparison {
        let map = redirect_map.map(RedirectMapFile::open).transpose()?;
        if let Some(map) = &map {
            map.add_missing_rows(compared)?;
        }
        if let Some(path) = redirects {
            let corrected = map.map(|map| map.corrected_moves(compared));
            add_redirects(path, corrected.as_deref().unwrap_or(&compared.changes.progress.moved))?;
        }
    }
    if let Some(path) = &flags.write_accept {
        add_rules(path, &answer)?;
    }
    if !check_gate(&flags.fail_on, &answer) {
        return Ok(ExitCode::from(REFUSED));
    }
    if report_failures(&flags.fail_on, &answer)? {
        return Ok(ExitCode::from(HAS_ISSUES));
    }
    if has_unread_statuses(&flags.fail_on, &answer) {
        return Ok(ExitCode::from(REFUSED));
    }
    Ok(ExitCode::SUCCESS)
}

fn input(path: &Path, budget: &Budget) -> Outcome<Source> {
    if path == Path::new("-") {
        if io::stdin().is_terminal() {
            let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
            terminal::complain(&format!(
                "waiting for a list: type the domain, then one link a line, and end with {end}. Or name a file."
            ));
        }
        return Ok(Source::File(Input { name: "stdin".to_owned(), blob: Blob::spool(io::stdin().lock(), budget)? }));
    }
    if let Some(url) = path.to_str().filter(|url| has_web_scheme(url) && !path.exists()) {
        return Err(Problem::no_links(say!("{} is an address, and not a file.", quote(url)))
            .with(Remedy::SendLinks)
            .into());
    }
    let named = |error: io::Error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()));
    let kind = path.metadata().map_err(named)?.file_type();
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
    if kind.is_dir() {
        return Ok(Source::Folder { name, files: folder::list(path).map_err(named)? });
    }
    let file = File::open(path).map_err(named)?;
    // A pipe can be read only once, so it is copied to scratch space.
    let blob = if kind.is_file() { Blob::File(path.to_owned()) } else { Blob::spool(file, budget)? };
    Ok(Source::File(Input { name, blob }))
}
