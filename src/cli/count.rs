//! Runs `count` and `compare`: reads the files, and writes the answer to standard output or to a file.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use linktally_engine::answer;
use linktally_engine::budget::Budget;
use linktally_engine::read::Format;
use linktally_engine::report::Answer;
use linktally_engine::words::{FrontEnd, Stop};

use super::fail_on::{check_gate, has_unread_statuses, report_failures};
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
        if let Err(refusal) = check_ending(output, flags.named_format()) {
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
