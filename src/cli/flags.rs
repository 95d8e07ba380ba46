//! The flags of `count` and `compare`, and the request that they make.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use linktally_engine::answer::{Content, Request, Source};
use linktally_engine::budget::{Budget, Limits};
use linktally_engine::read::{Format, OPTIONS, OptionRow, Options, Takes};
use linktally_engine::words::{FrontEnd, Outcome, Problem};

use super::fail_on::FailOn;
use super::input::{self, read_text};
use super::publish::format_by_ending;
use crate::reply::BrandSettings;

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
    pub fail_on: Vec<FailOn>,
    /// Read rules for --accept from this file, one a line
    #[arg(long, value_name = "PATH")]
    pub accept_file: Vec<PathBuf>,
    /// Add a rule to this file for each of today's errors and warnings that it lacks, for --accept-file
    #[arg(long, value_name = "PATH")]
    pub write_accept: Option<PathBuf>,
    #[command(flatten)]
    pub brand: BrandSettings,
    #[command(flatten, next_help_heading = "Limits")]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct LimitFlags {
    /// Links in all files together, including images and other rows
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
    pub fn limits(&self) -> Limits {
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
    pub fn request(&self, paths: &[PathBuf], compare: bool, budget: &Budget) -> Outcome<Request> {
        let (mut options, first_problem) = self.options.parse();
        if let Some(problem) = first_problem {
            return Err(problem.into());
        }
        for path in &self.accept_file {
            options.accept_from_file(&read_text(path, budget)?)?;
        }
        let options = Options { format: self.format(), compare: compare.then_some(true), ..options };
        let site = self.domain.as_deref().map(str::parse).transpose()?;
        let files: Outcome<Vec<Source>> = paths.iter().map(|path| input::open(path, budget)).collect();
        Ok(Request { site, options, ..Request::new(Content::Files(files?), FrontEnd::CommandLine) })
    }

    /// Returns the format that `--format` names, or else the one that the ending of `--output` stands for.
    pub fn format(&self) -> Option<Format> {
        self.named_format().or_else(|| format_by_ending(self.output()?))
    }

    pub fn named_format(&self) -> Option<Format> {
        let (options, _) = self.options.parse();
        options.format
    }

    /// Returns the file to write, or `None` for standard output.
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }
}

// These flags exist only for `compare`.
#[derive(Args)]
pub struct CompareFlags {
    /// Add rules to a _redirects file for the pages that seem to have moved without a redirect
    #[arg(long, value_name = "PATH")]
    pub redirects: Option<PathBuf>,
    /// Add each old page that a CSV lacks, with its new URL where that is known, for a person to finish
    #[arg(long, value_name = "PATH")]
    pub redirect_map: Option<PathBuf>,
}

/// The flags that come from the table of options, with their values as they were typed. The values are parsed later, so
/// that a bad one is refused in the format that was asked for.
struct OptionFlags(Vec<(&'static OptionRow, String)>);

fn options_with_a_flag() -> impl Iterator<Item = &'static OptionRow> {
    OPTIONS.iter().filter(|option| option.is_flag)
}

impl OptionFlags {
    /// Returns the options that are valid, and the first problem among the others.
    fn parse(&self) -> (Options, Option<Problem>) {
        let (mut options, mut problem) = (Options::default(), None);
        for (option, value) in &self.0 {
            problem = problem.or(option.set(&mut options, value).err());
        }
        (options, problem)
    }
}

impl Args for OptionFlags {
    fn augment_args(command: Command) -> Command {
        command.args(options_with_a_flag().map(|option| {
            let flag = Arg::new(option.name).long(option.flag()).help(option.about);
            match option.takes {
                Takes::YesOrNo => flag.num_args(0).default_missing_value("yes").action(ArgAction::Set),
                Takes::One(value) => flag.value_name(value),
                Takes::Many(value) => flag.value_name(value).action(ArgAction::Append),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OptionFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for option in options_with_a_flag() {
            let values = matches.get_many::<String>(option.name).into_iter().flatten();
            given.extend(values.map(|value| (option, value.clone())));
        }
        Ok(Self(given))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
