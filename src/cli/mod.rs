//! The command line's arguments, and which function runs each command.

mod count;
mod fail_on;
mod flags;
mod input;
mod publish;
mod rule_files;
mod service;
mod temp_folders;
mod terminal;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use clap::error::{ContextKind, ErrorKind};
use clap::{Args, Parser, Subcommand};
use glob::MatchOptions;

use self::flags::{CompareFlags, Flags};
use crate::queue::child;

/// Linux and macOS give the main thread this much stack. Windows gives it an eighth, so there the work runs on a thread
/// of its own.
const MAIN_STACK_BYTES: usize = 8 << 20;

/// Counts the internal and external links of a list or a crawler export. It never fetches a link.
#[derive(Parser)]
#[command(name = "linktally", version)]
struct Arguments {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Count the links of lists, exports, pages, sitemaps, archives, saved mails or a built site
    #[command(
        after_help = "Exit status: 0 if all is counted, 2 if an input is invalid or too large, 3 for --fail-on, 1 for any other failure."
    )]
    Count {
        /// Files, or the folder of a built site. With none, or -, standard input is read
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Show what changed between two files
    Compare {
        /// The earlier file, or a pattern such as week-*.csv that matches both
        before: PathBuf,
        /// The later file
        after: Option<PathBuf>,
        /// A redirect map, where both files are checks of old URLs
        map: Option<PathBuf>,
        #[command(flatten)]
        compare: CompareFlags,
        #[command(flatten)]
        flags: Flags,
    },
    /// Count in your browser, on this machine alone. It needs no settings, and keeps nothing
    Web {
        /// [default: any that is free]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        /// Print the page's address, and do not open a browser
        #[arg(long)]
        no_open: bool,
    },
    /// Answer by Telegram, by mail and on the web, as far as each is configured
    Serve(SettingsFile),
    /// Try each login, and say what to fix
    Check(SettingsFile),
    /// Copy the data folder, also while the service runs
    Backup {
        /// A new folder. To restore, make it the `data_dir`
        path: PathBuf,
        #[command(flatten)]
        file: SettingsFile,
    },
    /// List the requests that are waiting or failed
    Queue {
        #[command(flatten)]
        file: SettingsFile,
        #[command(subcommand)]
        action: Option<QueueAction>,
    },
    /// The service starts this itself, to count one request
    #[command(name = child::COMMAND, hide = true)]
    Work,
}

#[derive(Args)]
struct SettingsFile {
    /// A TOML file of settings. LINKTALLY_ variables, such as LINKTALLY_TELEGRAM__TOKEN, override it
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
}

#[derive(Subcommand)]
enum QueueAction {
    /// Try requests again now
    Retry {
        /// With none, every failed request
        #[arg(value_name = "ID")]
        ids: Vec<i64>,
    },
}

/// Runs the `linktally` program.
pub fn main() -> ExitCode {
    if cfg!(unix) {
        return parse_and_run();
    }
    let thread = std::thread::Builder::new().stack_size(MAIN_STACK_BYTES).spawn(parse_and_run);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}

fn parse_and_run() -> ExitCode {
    let command = match Arguments::try_parse() {
        Ok(arguments) => arguments.command,
        Err(_) if std::env::args_os().len() == 1 && terminal::is_own_window() => {
            CliCommand::Web { port: None, no_open: false }
        }
        Err(error) => {
            error.print().ok();
            return ExitCode::from(match error.kind() {
                ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => 0,
                ErrorKind::ValueValidation => count::REFUSED,
                // A misspelt flag is bad input, as a misspelt option line is.
                ErrorKind::UnknownArgument if error.get(ContextKind::SuggestedArg).is_some() => count::REFUSED,
                _ => 1,
            });
        }
    };
    run(command).unwrap_or_else(|error| {
        terminal::complain(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}

fn run(command: CliCommand) -> anyhow::Result<ExitCode> {
    match command {
        CliCommand::Count { files, flags } => count::run(&expand_wildcards(files), &flags, None),
        CliCommand::Compare { before, after, map, compare, flags } => {
            let mut files = expand_wildcards([before].into_iter().chain(after).collect());
            ensure!(files.len() == 2, "compare takes two files, the earlier one first, but it got {}", files.len());
            files.extend(map);
            count::run(&files, &flags, Some(&compare))
        }
        CliCommand::Web { port, no_open } => {
            service::web(port.unwrap_or_default(), !no_open && io::stdout().is_terminal())
        }
        CliCommand::Work => service::work(),
        CliCommand::Serve(file) => service::run(file.config.as_deref(), service::serve),
        CliCommand::Check(file) => service::check(file.config.as_deref()),
        CliCommand::Backup { path, file } => {
            service::run(file.config.as_deref(), |settings| service::backup(settings, &path))
        }
        CliCommand::Queue { file, action: None } => service::run(file.config.as_deref(), service::list),
        CliCommand::Queue { file, action: Some(QueueAction::Retry { ids }) } => {
            service::run(file.config.as_deref(), |settings| service::retry(settings, ids))
        }
    }
}

/// Expands `*` and `?` in the names of input files, since the shells of Windows leave that to the program. A name that
/// matches nothing is kept, so that the error names it.
///
/// Only file arguments are expanded. The value of a flag, such as `--accept "/blog/*"`, is a pattern of another kind.
fn expand_wildcards(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().flat_map(|path| matches_of(&path).unwrap_or_else(|| vec![path])).collect()
}

fn matches_of(path: &Path) -> Option<Vec<PathBuf>> {
    let pattern = path.to_str().filter(|pattern| pattern.contains(['*', '?']) && !path.exists())?;
    // A bracket is an ordinary character in a name such as `crawl [1].csv`.
    let pattern = pattern.replace('[', "[[]");
    let options =
        MatchOptions { case_sensitive: cfg!(unix), require_literal_separator: true, require_literal_leading_dot: true };
    let matches: Vec<PathBuf> = glob::glob_with(&pattern, options).ok()?.collect::<Result<_, _>>().ok()?;
    (!matches.is_empty()).then_some(matches)
}
