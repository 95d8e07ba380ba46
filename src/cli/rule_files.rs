//! Files of rules that people edit: those that accept issues, `_redirects`, and the redirect map.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::Context;
use linktally_engine::audit::{Move, write_redirects};
use linktally_engine::budget::Budget;
use linktally_engine::link::{Base, readable};
use linktally_engine::read::Options;
use linktally_engine::report::Answer;
use linktally_engine::report::sheets::REDIRECT_MAP_COLUMNS;
use linktally_engine::scratch::Blob;
use linktally_engine::words::{Outcome, counted, grouped};

use super::edited_file::EditedFile;
use super::terminal;

const OLD_URL: &str = REDIRECT_MAP_COLUMNS[0];

pub fn read_rules(path: &Path, budget: &Budget) -> Outcome<String> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()));
    let blob = Blob::spool(File::open(path).map_err(named)?, budget)?;
    Ok(io::read_to_string(blob.text(budget)?).map_err(named)?)
}

/// Adds a rule for each error and warning that no rule of the file covers. One that has ended is not renewed.
pub fn add_rules(path: &Path, answer: &Answer) -> anyhow::Result<()> {
    let file = EditedFile::open(path)?;
    let mut known = Options::default();
    let parsed = known.accept_from_file(file.text());
    parsed.with_context(|| format!("{} is not a file of rules, so nothing was added to it", path.display()))?;
    let mut rules = BTreeSet::new();
    for report in answer.current() {
        rules.extend(report.audit.rules_beyond(known.accept.clone())?.iter().map(ToString::to_string));
    }
    let heading = "# Known issues, for linktally's --accept-file: FINDING [PATTERN] [until DATE]";
    file.append(heading, &Vec::from_iter(rules))
}

/// Adds a rule for each moved page that the file does not redirect yet.
pub fn add_redirects(path: &Path, moves: &[Move]) -> anyhow::Result<()> {
    let file = EditedFile::open(path)?;
    let mut proposed = Vec::new();
    write_redirects(moves, &mut proposed)?;
    let proposed = String::from_utf8(proposed)?;
    let (comments, mut rules): (Vec<&str>, Vec<&str>) = proposed.lines().partition(|line| line.starts_with('#'));

    let known: BTreeSet<&str> = file.text().lines().map(source_of).collect();
    rules.retain(|rule| !known.contains(source_of(rule)));
    let covers =
        |line: &str, rule: &str| source_of(line).strip_suffix('*').is_some_and(|start| rule.starts_with(start));
    let redirecting_wildcards: Vec<&str> =
        file.text().lines().filter(|line| line.contains('*') && is_redirect(line)).collect();
    rules.retain(|rule| !redirecting_wildcards.iter().any(|line| covers(line, rule)));
    // The first rule that matches wins, so the new ones go above a catch-all such as `/* /404.html 404`.
    let first_hiding = file.text().lines().position(|line| rules.iter().any(|rule| covers(line, rule)));
    file.insert(first_hiding.unwrap_or(usize::MAX), &comments.join("\n"), &rules)
}

/// Adds a row for each old URL that the map lacks, with the columns and the separator that a spreadsheet left it with.
pub fn add_to_redirect_map(path: &Path, map: &[Move]) -> anyhow::Result<()> {
    let file = EditedFile::open(path)?;
    let heading = REDIRECT_MAP_COLUMNS.join(",");
    let text = if file.text().is_empty() { &heading } else { file.text() };
    let (separator, columns, rows) = read_map(text).with_context(|| {
        format!("{} has no column headed old_url, so nothing was added. Name a new file", path.display())
    })?;
    let old_column = columns.iter().position(|name| name == OLD_URL).unwrap_or_default();
    let known: BTreeSet<String> =
        rows.iter().filter_map(|row| Some(readable(row.get(old_column)?).into_owned())).collect();
    let is_known = |url: &str| {
        let path = Base::parse_web(url).and_then(|base| url.strip_prefix(base.origin()));
        [url].into_iter().chain(path).any(|form| known.contains(&*readable(form)))
    };
    let added: Vec<&Move> = map.iter().filter(|page| !is_known(&page.from)).collect();
    let mut lines = Vec::new();
    for page in &added {
        let inlinks = page.inlinks.to_string();
        let cells =
            [page.from.as_str(), page.to.as_deref().unwrap_or_default(), page.by.map_or("", Into::into), &inlinks];
        let cell_under =
            |name: &String| REDIRECT_MAP_COLUMNS.iter().position(|own| own == name).map_or("", |at| cells[at]);
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(columns.iter().map(cell_under))?;
        lines.push(String::from_utf8(writer.into_inner()?)?.trim_end_matches(['\r', '\n']).to_owned());
    }
    file.append(&heading, &lines)?;
    let unknown = added.iter().filter(|page| page.to.is_none()).count() as u64;
    let to_fill_in =
        if unknown > 0 { format!(" Fill in new_url for {} of them.", grouped(unknown)) } else { String::new() };
    terminal::complain(&format!("Added {} to {}.{to_fill_in}", counted(added.len() as u64, "old URL"), path.display()));
    Ok(())
}

/// A map's separator, its headings in lower case, and the rows below them. Titles may stand above the headings.
fn read_map(text: &str) -> Option<(u8, Vec<String>, Vec<csv::StringRecord>)> {
    [b',', b';', b'\t'].into_iter().find_map(|separator| {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut rows = builder.from_reader(text.as_bytes()).into_records().flatten();
        let headings = rows.find(|row| row.iter().any(|cell| cell.eq_ignore_ascii_case(OLD_URL)))?;
        Some((separator, headings.iter().map(str::to_lowercase).collect(), rows.collect()))
    })
}

/// The old path of a `_redirects` line, without its closing slash.
fn source_of(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default().trim_end_matches('/')
}

/// Whether a `_redirects` line redirects everyone, and is no rewrite, error page or rule with a condition.
fn is_redirect(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    matches!(words[..], [_, _]) || matches!(words[..], [_, _, status] if status.starts_with('3'))
}
