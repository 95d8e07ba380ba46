//! `count` and `compare`: files in, the answer on standard output or in a file.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::Args;

use super::progress;
use crate::answer::{self, Content, Request};
use crate::front_end::FrontEnd;
use crate::limits::{Budget, Limits};
use crate::problem::{Outcome, Problem, Stop};
use crate::read::{Blob, Format, Input, Options, parse_old_hosts};
use crate::report::{self, Answer, text};

const REFUSED: u8 = 2;

#[derive(Args)]
pub struct Flags {
    /// The site, as a host or a URL [default: the input's domain line, or else its rows]
    #[arg(long, value_name = "SITE")]
    domain: Option<String>,
    /// What counts as the site: host, www (its www twin too) or domain (every subdomain) [default: host]
    #[arg(long)]
    scope: Option<String>,
    /// A host left behind in a migration; may be repeated
    #[arg(long, value_name = "HOST")]
    old: Vec<String>,
    /// Count an export's images, scripts, styles, canonicals and redirects too
    #[arg(long)]
    assets: bool,
    /// text, json, csv or xlsx [default: by the ending of --output, or else text]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, which appears only once it is whole
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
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
        }
    }
}

impl Flags {
    fn request(&self, paths: &[PathBuf], compare: bool, budget: &Budget) -> Outcome<Request> {
        let old: Result<Vec<Vec<String>>, Problem> = self.old.iter().map(|hosts| parse_old_hosts(hosts)).collect();
        let options = Options {
            scope: self.scope.as_deref().map(str::parse).transpose()?,
            old: old?.concat(),
            assets: self.assets.then_some(true),
            format: self.format(),
            compare: compare.then_some(true),
        };
        let site = self.domain.as_deref().map(str::parse).transpose()?;
        let files: Outcome<Vec<Input>> = paths.iter().map(|path| input(path, budget)).collect();
        Ok(Request { site, options, ..Request::new(Content::Files(files?), FrontEnd::CommandLine) })
    }

    fn format(&self) -> Option<Format> {
        self.format.or_else(|| self.output.as_deref()?.extension()?.to_str()?.parse().ok())
    }
}

pub fn run(paths: &[PathBuf], flags: &Flags, compare: bool) -> anyhow::Result<ExitCode> {
    let standard_input = [PathBuf::from("-")];
    let paths = if paths.is_empty() { &standard_input } else { paths };
    let budget = Budget::new(flags.limits.limits(), std::env::temp_dir());
    let answer = match Stop::split(flags.request(paths, compare, &budget))? {
        Ok(request) => progress::while_running(&budget, || answer::answer(request, Format::Text, &budget))
            .with_context(|| format!("cannot read the input, or write to {}", budget.scratch().display()))?,
        Err(problem) => Answer::refusal(problem.into(), FrontEnd::CommandLine),
    };
    let format = flags.format().or(answer.format).unwrap_or(Format::Text);
    match publish(&answer, format, flags.output.as_deref(), budget.scratch()) {
        Err(error)
            if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) => {}
        published => published?,
    }
    Ok(if answer.failures().next().is_some() { ExitCode::from(REFUSED) } else { ExitCode::SUCCESS })
}

fn input(path: &Path, budget: &Budget) -> Outcome<Input> {
    if path == Path::new("-") {
        return Ok(Input { name: "stdin".to_owned(), blob: Blob::spool(io::stdin().lock(), budget)? });
    }
    let named = |error: io::Error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()));
    let file = File::open(path).map_err(named)?;
    let kind = file.metadata()?.file_type();
    if kind.is_dir() {
        return Err(named(io::ErrorKind::IsADirectory.into()).into());
    }
    // A pipe can be read only once.
    let blob = if kind.is_file() { Blob::File(path.to_owned()) } else { Blob::spool(file, budget)? };
    Ok(Input { name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), blob })
}

fn publish(answer: &Answer, format: Format, output: Option<&Path>, scratch: &Path) -> anyhow::Result<()> {
    let (mut stdout, mut stderr) = (io::stdout().lock(), io::stderr());
    for failure in answer.failures() {
        if format != Format::Json {
            writeln!(stderr, "linktally: {}", failure.line(answer.front_end))?;
        } else if output.is_some() || !answer.has_counts() {
            report::write_failure(failure, answer.front_end, &mut stdout)?;
        }
    }
    if !answer.has_counts() {
        return Ok(());
    }
    if format == Format::Csv {
        // A table of links has no place for the counts, or for what was skipped.
        write!(stderr, "{}", text::sections(&answer.summaries()?.concat(), text::Style::WHOLE)).ok();
    }
    match output {
        Some(path) => answer.save(format, path, scratch).with_context(|| format!("cannot write {}", path.display()))?,
        None if format == Format::Xlsx && stdout.is_terminal() => {
            bail!("a workbook cannot be shown here: add --output FILE.xlsx")
        }
        None if format == Format::Text && stdout.is_terminal() => {
            text::write(answer, text::Style { colour: super::wants_colour(), ..text::Style::TERMINAL }, &mut stdout)?;
        }
        None => answer.write(format, &mut stdout, scratch)?,
    }
    Ok(stdout.flush()?)
}
