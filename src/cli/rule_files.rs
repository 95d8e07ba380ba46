//! Adds lines to the files that people edit, and keeps every byte that they wrote: accepted issues, `_redirects`, and
//! the redirect map.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use linktally_engine::audit::{Move, MovedBy, REDIRECTS_HEADING};
use linktally_engine::link::{Base, has_web_scheme, readable};
use linktally_engine::read::{MapColumns, Options};
use linktally_engine::report::sheets::REDIRECT_MAP_COLUMNS;
use linktally_engine::report::{Answer, Compared};
use linktally_engine::words::{counted, grouped};

use super::terminal;

/// Adds a rule for each error and warning that no rule of the file covers. A rule that has expired is not renewed.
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

/// Adds a rule for each moved page that the file does not redirect yet. If there is a map, it gives the new URLs.
pub fn add_redirects(path: &Path, compared: &Compared, map: Option<&RedirectMapFile<'_>>) -> anyhow::Result<()> {
    let file = EditedFile::open(path)?;
    let corrected = map.map(|map| map.corrected_moves(compared));
    if let Some(corrected) = &corrected {
        tell_of_differences(&file, corrected, compared);
    }

    let moves = corrected.as_deref().unwrap_or(&compared.changes.progress.moved);
    let mut rules: Vec<String> = moves.iter().filter_map(Move::redirect_rule).collect();
    let known: BTreeSet<&str> = file.text().lines().map(source_of).collect();
    rules.retain(|rule| !known.contains(source_of(rule)));
    let covers =
        |line: &str, rule: &str| source_of(line).strip_suffix('*').is_some_and(|start| rule.starts_with(start));
    let redirecting_wildcards: Vec<&str> =
        file.text().lines().filter(|line| line.contains('*') && is_redirect(line)).collect();
    rules.retain(|rule| !redirecting_wildcards.iter().any(|line| covers(line, rule)));
    // The first rule that matches wins, so the new ones go above a catch-all such as `/* /404.html 404`.
    let first_hiding = file.text().lines().position(|line| rules.iter().any(|rule| covers(line, rule)));
    file.insert(first_hiding.unwrap_or(usize::MAX), REDIRECTS_HEADING, &rules)?;
    terminal::complain(&format!("Added {} to {}.", counted(rules.len() as u64, "rule"), path.display()));
    Ok(())
}

/// Names each rule of the file that the map contradicts. A rule that exists is never changed, so a guess that a person
/// has since corrected or deleted in the map would otherwise be published.
fn tell_of_differences(file: &EditedFile<'_>, corrected: &[Move], compared: &Compared) {
    let site = compared.after.audit.site.base();
    let target_of = |line: &str| site.join(line.split_whitespace().nth(1)?).ok();
    // The first line for a path wins, so the lines are taken from the last to the first.
    let lines: BTreeMap<&str, &str> = file.text().lines().rev().map(|line| (source_of(line), line.trim())).collect();
    for (guessed, mapped) in compared.changes.progress.moved.iter().zip(corrected) {
        let (guessed, mapped) = (guessed.redirect_rule(), mapped.redirect_rule());
        let Some(line) = mapped.iter().chain(&guessed).find_map(|rule| lines.get(source_of(rule))) else { continue };
        let edit = match (mapped, guessed) {
            (Some(rule), _) if target_of(line) != target_of(&rule) => format!("Change `{line}` to `{rule}`."),
            (None, Some(guess)) if target_of(line) == target_of(&guess) => format!("Delete `{line}`."),
            _ => continue,
        };
        terminal::complain(&format!("The map differs from {}, which was kept. {edit}", file.path.display()));
    }
}

/// A redirect map as a person or a spreadsheet left it.
pub struct RedirectMapFile<'a> {
    file: EditedFile<'a>,
    separator: u8,
    headings: Vec<String>,
    columns: MapColumns,
    /// The cell with the new URL, for each old URL or path.
    entries: BTreeMap<String, String>,
}

impl<'a> RedirectMapFile<'a> {
    /// Reads the map at `path`. A file that is empty or does not exist yet is a map with the usual columns.
    pub fn open(path: &'a Path) -> anyhow::Result<Self> {
        let file = EditedFile::open(path)?;
        let usual_headings = REDIRECT_MAP_COLUMNS.join(",");
        let text = if file.text().is_empty() { &usual_headings } else { file.text() };
        for separator in [b',', b';', b'\t'] {
            let mut builder = csv::ReaderBuilder::new();
            builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
            let mut rows = builder.from_reader(text.as_bytes()).into_records().flatten();
            // Titles may stand above the row of headings.
            let Some((headings, columns)) = rows.find_map(|row| map_headings(&row)) else { continue };
            let entry = |row: csv::StringRecord| {
                let new_url = row.get(columns.new).unwrap_or_default().to_owned();
                Some((readable(row.get(columns.old)?).into_owned(), new_url))
            };
            let entries = rows.filter_map(entry).collect();
            return Ok(Self { file, separator, headings, columns, entries });
        }
        bail!("{} has no columns headed old_url and new_url, so nothing was added. Name a new file", path.display())
    }

    /// Adds a row for each old URL that the map lacks, in the file's own columns, and says what is left to do.
    pub fn add_missing_rows(&self, compared: &Compared) -> anyhow::Result<()> {
        let pages = &compared.changes.progress.redirect_map;
        let missing = pages.iter().filter(|page| self.entry_for(page).is_none());
        let lines: Vec<String> = missing.map(|page| self.line_for(page)).collect::<anyhow::Result<_>>()?;
        self.file.append(&REDIRECT_MAP_COLUMNS.join(","), &lines)?;

        let added = counted(lines.len() as u64, "old URL");
        terminal::complain(&format!("Added {added} to {}.", self.file.path.display()));
        self.tell_of_blanks(pages);
        let (earlier, later) = (&compared.before.audit, &compared.after.audit);
        if let Some(old_host) = later.old_hosts.first().filter(|_| earlier.site.host() == later.site.host()) {
            let host = later.site.host();
            terminal::complain(&format!("Both files were read as {host}, so the old URLs are not on {old_host}."));
        }
        Ok(())
    }

    /// Returns the moved pages with the new URLs that the map gives them, since a person's entry beats a guess.
    fn corrected_moves(&self, compared: &Compared) -> Vec<Move> {
        let site = compared.after.audit.site.base();
        compared.changes.progress.moved.iter().map(|page| self.corrected(page, site)).collect()
    }

    /// Returns the cell with a page's new URL, if the page has a row under its URL or its path.
    fn entry_for(&self, page: &Move) -> Option<&str> {
        let path = Base::parse_web(&page.from).and_then(|base| page.from.strip_prefix(base.origin()));
        let mut forms = [page.from.as_str()].into_iter().chain(path);
        forms.find_map(|form| self.entries.get(&*readable(form))).map(String::as_str)
    }

    /// An entry that is blank, or no address, leaves the page with no new URL. A person may have deleted our guess.
    fn corrected(&self, page: &Move, site: &Base) -> Move {
        let Some(entry) = self.entry_for(page).filter(|_| page.by != Some(MovedBy::Redirect)) else {
            return page.clone();
        };
        let is_address = entry.starts_with('/') || has_web_scheme(entry);
        let to = site.join(entry).ok().filter(|_| is_address).map(String::from);
        Move { to, by: None, ..page.clone() }
    }

    /// Says how many rows are left to fill in. A row that exists is never changed, even if its page is now found.
    fn tell_of_blanks(&self, pages: &[Move]) {
        let is_blank = |page: &&Move| self.entry_for(page).map_or(page.to.is_none(), str::is_empty);
        let blanks: Vec<&Move> = pages.iter().filter(is_blank).collect();
        if !blanks.is_empty() {
            let heading = &self.headings[self.columns.new];
            terminal::complain(&format!("Fill in {heading} for {}.", counted(blanks.len() as u64, "old URL")));
        }
        let found: Vec<(&str, &str)> =
            blanks.iter().filter_map(|page| Some((&*page.from, page.to.as_deref()?))).collect();
        if let Some((from, to)) = found.first() {
            let count = grouped(found.len() as u64);
            terminal::complain(&format!(
                "There is a likely match for {count} of those, such as {to} for {from}. \
                 To take a match, delete its blank row and run this again."
            ));
        }
    }

    fn line_for(&self, page: &Move) -> anyhow::Result<String> {
        let inlinks = page.inlinks.map(|pages| pages.to_string()).unwrap_or_default();
        let cell = |(column, heading): (usize, &String)| match heading.to_lowercase().as_str() {
            _ if column == self.columns.old => page.from.as_str(),
            _ if column == self.columns.new => page.to.as_deref().unwrap_or_default(),
            "by" => page.by.map_or("", Into::into),
            "inlinks" => inlinks.as_str(),
            _ => "",
        };
        let mut writer = csv::WriterBuilder::new().delimiter(self.separator).from_writer(Vec::new());
        writer.write_record(self.headings.iter().enumerate().map(cell))?;
        Ok(String::from_utf8(writer.into_inner()?)?.trim_end_matches(['\r', '\n']).to_owned())
    }
}

/// If a row holds a map's headings, returns them with the columns of the old and the new URL.
fn map_headings(row: &csv::StringRecord) -> Option<(Vec<String>, MapColumns)> {
    // In a row of addresses, `/old-page` and `/new-page` would pass for headings.
    if row.iter().any(|cell| cell.starts_with('/') || cell.contains("://")) {
        return None;
    }
    let headings: Vec<String> = row.iter().map(str::to_owned).collect();
    let columns = MapColumns::among_headings(headings.clone())?;
    Some((headings, columns))
}

/// Returns the old path of a `_redirects` line, without its closing slash.
fn source_of(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default().trim_end_matches('/')
}

/// Returns whether a `_redirects` line redirects everyone, and is not a rewrite, an error page or a rule with a
/// condition.
fn is_redirect(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    matches!(words[..], [_, _]) || matches!(words[..], [_, _, status] if status.starts_with('3'))
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A text file to which lines can be added, and from which nothing is removed.
struct EditedFile<'a> {
    path: &'a Path,
    /// The bytes are empty if the file does not exist yet.
    bytes: Vec<u8>,
    text: String,
}

impl<'a> EditedFile<'a> {
    fn open(path: &'a Path) -> anyhow::Result<Self> {
        let mut bytes = Vec::new();
        // A device such as /dev/stdout has no content to keep.
        if path.is_file() {
            let read = File::open(path).and_then(|mut file| file.read_to_end(&mut bytes));
            read.with_context(|| format!("cannot read {}", path.display()))?;
        }
        ensure!(!bytes.contains(&0), "{} is not UTF-8 text, so nothing was added. Save it as UTF-8", path.display());
        let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
        Ok(Self { path, bytes, text })
    }

    fn text(&self) -> &str {
        &self.text
    }

    /// Writes `lines` at the end. A new file starts with `heading`.
    fn append(&self, heading: &str, lines: &[impl AsRef<str>]) -> anyhow::Result<()> {
        self.insert(usize::MAX, heading, lines)
    }

    /// Writes `lines` below the first `lines_above` lines, with the file's own line ends.
    fn insert(&self, lines_above: usize, heading: &str, lines: &[impl AsRef<str>]) -> anyhow::Result<()> {
        let heading = self.text().is_empty().then_some(heading);
        let lines: Vec<&str> = heading.into_iter().chain(lines.iter().map(AsRef::as_ref)).collect();
        if lines.is_empty() {
            return Ok(());
        }
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let bytes_above = self.bytes.split_inclusive(|byte| *byte == b'\n').take(lines_above).map(<[u8]>::len).sum();
        let mark_bytes = if self.bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let (above, below) = self.bytes.split_at(mark_bytes.max(bytes_above));
        let missing_end = if above.len() == mark_bytes || above.ends_with(b"\n") { "" } else { line_end };
        let added = format!("{missing_end}{}{line_end}", lines.join(line_end));
        let bytes = [above, added.as_bytes(), below].concat();
        self.save(&bytes).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Saves the file. An existing one is replaced by a rename, so that a full disk cannot cut it short.
    fn save(&self, bytes: &[u8]) -> io::Result<()> {
        if !self.path.is_file() {
            return fs::write(self.path, bytes);
        }
        let path = self.path.canonicalize()?;
        let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
        draft.write_all(bytes)?;
        draft.as_file().set_permissions(path.metadata()?.permissions())?;
        draft.persist(path)?;
        Ok(())
    }
}
