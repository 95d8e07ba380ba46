//! Runs `count` and `compare`: reads the files, and writes the answer to standard output or to a file.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use linktally_engine::answer;
use linktally_engine::budget::Budget;
use linktally_engine::read::Format;
use linktally_engine::report::{Answer, Compared};
use linktally_engine::words::{FrontEnd, Stop};

use super::fail_on::{FailOn, check_gate, has_unread_statuses, report_failures};
use super::flags::{CompareFlags, Flags};
use super::publish::{check_ending, check_is_in_no_folder, check_is_no_input, publish};
use super::rule_files::{RedirectMapFile, add_redirects, add_rules};
use super::temp_folders::TempFolders;
use super::terminal;
use crate::store::this_machine;

/// The exit status for input that is invalid or too large.
pub const REFUSED: u8 = 2;
/// The exit status when `--fail-on` matches.
const HAS_ISSUES: u8 = 3;

/// Runs `count`, or `compare` if its flags are given.
pub fn run(paths: &[PathBuf], flags: &Flags, compare: Option<&CompareFlags>) -> anyhow::Result<ExitCode> {
    let standard_input = [PathBuf::from("-")];
    let paths = if paths.is_empty() { &standard_input } else { paths };
    check_no_input_is_overwritten(paths, flags, compare)?;
    if let Some(output) = flags.output()
        && let Err(refusal) = check_ending(output, flags.named_format())
    {
        terminal::complain(&refusal.to_string());
        return Ok(ExitCode::from(REFUSED));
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
    if let Some((compared, compare)) = answer.comparison.as_ref().zip(compare) {
        write_moves(compared, compare)?;
    }
    if let Some(path) = &flags.write_accept {
        add_rules(path, &answer)?;
    }
    Ok(gate_status(&flags.fail_on, &answer)?)
}

fn check_no_input_is_overwritten(
    paths: &[PathBuf],
    flags: &Flags,
    compare: Option<&CompareFlags>,
) -> anyhow::Result<()> {
    let files_of_moves = compare.into_iter().flat_map(|compare| compare.redirects.iter().chain(&compare.redirect_map));
    let edited_files: Vec<&PathBuf> = files_of_moves.chain(&flags.write_accept).collect();
    for file in &edited_files {
        check_is_no_input(file, paths.iter())?;
    }
    let Some(output) = flags.output() else { return Ok(()) };
    let read_files = paths.iter().chain(&flags.accept_file).chain(&flags.brand.logo);
    check_is_no_input(output, read_files.chain(edited_files))?;
    check_is_in_no_folder(output, paths)
}

/// Adds the pages that have moved to the files that `--redirect-map` and `--redirects` name.
fn write_moves(compared: &Compared, flags: &CompareFlags) -> anyhow::Result<()> {
    let map = flags.redirect_map.as_deref().map(RedirectMapFile::open).transpose()?;
    if let Some(map) = &map {
        map.add_missing_rows(compared)?;
    }
    let Some(path) = &flags.redirects else { return Ok(()) };
    add_redirects(path, compared, map.as_ref())
}

/// Returns the exit status that `--fail-on` asks for, and prints the reason for any but success.
fn gate_status(conditions: &[FailOn], answer: &Answer) -> io::Result<ExitCode> {
    Ok(if !check_gate(conditions, answer) {
        REFUSED.into()
    } else if report_failures(conditions, answer)? {
        HAS_ISSUES.into()
    } else if has_unread_statuses(conditions, answer) {
        REFUSED.into()
    } else {
        ExitCode::SUCCESS
    })
}
