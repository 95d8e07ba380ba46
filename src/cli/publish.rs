//! Writes an answer to standard output or to a file, and checks that the file may be written.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use linktally_engine::read::Format;
use linktally_engine::report::{self, Answer, Report, summary, text, write_file};
use linktally_engine::scratch::Scratch;
use same_file::Handle;

use super::temp_folders::TempFolders;
use super::terminal;

/// These endings promise a format that linktally never writes.
const OTHER_ENDINGS: &[&str] = &[
    "xls", "xlsm", "xlsb", "ods", "numbers", "tsv", "pdf", "doc", "docx", "odt", "rtf", "ppt", "pptx", "zip", "gz",
    "png", "jpg", "svg", "yaml", "yml", "sarif", "parquet", "sqlite",
];

pub fn format_by_ending(path: &Path) -> Option<Format> {
    match ending_of(path).as_str() {
        "htm" => Some(Format::Html),
        "jsonl" | "ndjson" => Some(Format::Json),
        ending => Format::downloads().map(|(_, format)| format).find(|format| format.definition().ending == ending),
    }
}

fn ending_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Refuses an ending such as `.pdf`, unless `--format` says what to write there.
pub fn check_ending(output: &Path, asked: Option<Format>) -> anyhow::Result<()> {
    let ending = ending_of(output);
    ensure!(
        asked.is_some() || !OTHER_ENDINGS.contains(&ending.as_str()),
        "linktally does not write .{ending} files. Use .html (which a browser prints as PDF), .xlsx, .csv, .json, .md or .txt"
    );
    Ok(())
}

/// Refuses to overwrite a file in the folder of a built site, since all of those are input.
pub fn check_is_in_no_folder(output: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let mut folders = inputs.iter().filter(|input| input.is_dir()).filter_map(|input| input.canonicalize().ok());
    ensure!(
        !folders.any(|folder| existing.starts_with(folder)),
        "{} is a file of the site that is being read, so nothing was written. Put --output outside that folder",
        output.display()
    );
    Ok(())
}

/// Refuses to write to one of the inputs, under any of its names.
pub fn check_is_no_input<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a PathBuf>) -> anyhow::Result<()> {
    // Only regular files are opened, because opening a pipe waits for its other end.
    let identity = |path: &Path| match path == Path::new("-") {
        true => Handle::stdin().ok(),
        false => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
    };
    let is_input = match identity(output) {
        Some(own) => inputs.any(|input| identity(input).as_ref() == Some(&own)),
        None => !output.exists() && inputs.any(|input| input == output),
    };
    ensure!(!is_input, "{} is an input too, so nothing was written. Give the output another name", output.display());
    Ok(())
}

pub fn publish(
    answer: &Answer,
    format: Format,
    output: Option<&Path>,
    temp_folders: &TempFolders,
) -> anyhow::Result<()> {
    for failure in answer.failures() {
        if format != Format::Json {
            terminal::complain(&failure.line(answer.front_end).to_string());
        } else if output.is_some() || !answer.has_counts() {
            report::json::write_failure(failure, answer.front_end, &mut terminal::stdout(format))?;
        }
    }
    // A CI system expects its JUnit report even if nothing was counted.
    if !answer.has_counts() && format != Format::Junit {
        return Ok(());
    }
    if format == Format::Csv {
        // CSV has no place for the totals or for what was skipped, so those go to standard error.
        write!(io::stderr(), "{}", text::sections(&summary::of_answer(answer)?.concat(), text::Style::WHOLE)).ok();
    }
    match output {
        Some(path) => {
            to_file(answer, format, path, temp_folders).with_context(|| format!("cannot write {}", path.display()))
        }
        None => to_standard_output(answer, format, &Scratch::in_folder(temp_folders.scratch())),
    }
}

fn to_standard_output(answer: &Answer, format: Format, scratch: &Scratch) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    let definition = format.definition();
    if !stdout.is_terminal() {
        report::write(answer, format, &mut stdout, scratch)?;
    } else if let Some(what) = definition.unfit_for_terminal {
        bail!("{what} cannot be shown here: add --output FILE.{}", definition.ending);
    } else if format == Format::Text {
        text::write(answer, text::Style { has_colour: terminal::wants_colour(), cuts_lists: true }, &mut stdout)?;
    } else {
        report::write(answer, format, &mut terminal::stdout(format), scratch)?;
    }
    Ok(stdout.flush()?)
}

/// Writes to a draft and renames it, so that the file appears only once it is whole.
fn to_file(answer: &Answer, format: Format, path: &Path, temp_folders: &TempFolders) -> anyhow::Result<()> {
    warn_of_ending(path, format);
    let scratch = Scratch::in_folder(temp_folders.scratch());
    let replaced = path.symlink_metadata().ok();
    // A device, a pipe or a symbolic link must not be replaced by a rename.
    if replaced.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok(save(answer, format, path, &scratch)?);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = temp_folders.draft_in(folder)?;
    save(answer, format, &draft, &scratch)?;
    if let Some(replaced) = replaced {
        fs::set_permissions(&draft, replaced.permissions())?;
    }
    Ok(fs::rename(draft, path)?)
}

fn warn_of_ending(path: &Path, format: Format) {
    let ending = ending_of(path);
    if format_by_ending(path).is_some_and(|promised| promised != format) || OTHER_ENDINGS.contains(&ending.as_str()) {
        let (name, written) = (path.display(), format.as_str());
        terminal::complain(&format!("warning: {name} holds {written}, as --format asks, and not {ending}."));
    }
}

/// Writes the file at `path`, or to the device or pipe that is there.
fn save(answer: &Answer, format: Format, path: &Path, scratch: &Scratch) -> io::Result<()> {
    if let [Ok(only)] = answer.results.as_slice()
        && format == Format::Csv
        && link_breakdown(only, path).is_some()
    {
        return Ok(());
    }
    write_file(answer, format, &mut File::create(path)?, scratch)
}

/// Gives a report's CSV breakdown a second name at `path`, since it is already the finished file. This saves a copy,
/// but works only within one file system.
fn link_breakdown(report: &Report, path: &Path) -> Option<()> {
    let breakdown = report.breakdown.bytes.path()?;
    // The breakdown is private, as all temporary files are. A new file shows which permissions the user's files get.
    let usual = File::create_new(path).ok()?.metadata().ok()?.permissions();
    fs::remove_file(path).ok()?;
    fs::hard_link(breakdown, path).ok()?;
    fs::set_permissions(path, usual).ok()
}
