//! Reads the settings file as it was typed. It explains the usual slips of syntax, and knows the line of each key.
//!
//! No message quotes the file, because the faulty line may be a password's.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure};
use toml::de::{DeTable, DeValue};

use crate::front_ends::{Remark, is_set_by_variable};

/// Notepad and TextEdit add these to the name that was typed.
const ADDED_ENDINGS: [&str; 2] = ["txt", "rtf"];

const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

const BACKSLASH_ADVICE: &str =
    r"A backslash has a special meaning between double quotes. Put the value in single quotes, as in 'C:\linktally'";

/// The text of the settings file. The default value stands for having no file.
#[derive(Default)]
pub struct SettingsText {
    pub path: PathBuf,
    pub text: String,
    /// The line of each key and section, by its full name. Keys that a variable overrides are left out.
    lines: BTreeMap<String, usize>,
}

impl SettingsText {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| cannot_read(path, &error))?;
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        let mut file = Self { path: path.to_owned(), text: text.to_string(), lines: BTreeMap::new() };
        ensure!(
            !text.starts_with(r"{\rtf"),
            "{} is rich text. In TextEdit, choose Format > Make Plain Text, and save it again",
            path.display()
        );
        if let Some(offset) = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_damaged) {
            bail!("{}: this is not UTF-8. Save the file again, and choose that encoding", file.place_of(offset));
        }
        let table = DeTable::parse(&text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text.lines().nth(file.line_of(offset) - 1).unwrap_or_default();
            anyhow!("{}: {}", file.place_of(offset), syntax_advice(error.message(), line))
        })?;
        file.note_lines(table.get_ref(), "")?;
        Ok(file)
    }

    /// Returns the remark's text, followed by the lines of its settings. If the file has none of those settings, the
    /// line of their section is named instead.
    pub fn with_lines(&self, remark: &Remark) -> String {
        let own_line = |key: &String| self.lines.get(key).or(self.lines.get(&format!("{key}_file")));
        let section_line = |key: &String| key.rmatch_indices('.').find_map(|(dot, _)| self.lines.get(key.get(..dot)?));
        let mut lines: Vec<&usize> = remark.keys.iter().filter_map(own_line).collect();
        if lines.is_empty() {
            lines.extend(remark.keys.iter().filter(|key| !is_set_by_variable(key)).find_map(section_line));
        }
        lines.sort_unstable();
        lines.dedup();
        if lines.is_empty() {
            return remark.text.clone();
        }
        let lines: Vec<String> = lines.iter().map(|line| format!("line {line}")).collect();
        let full_stop = if remark.text.ends_with(['.', '?']) { "" } else { "." };
        format!("{remark}{full_stop} See {} of {}.", lines.join(" and "), self.path.display())
    }

    fn note_lines(&mut self, table: &DeTable<'_>, section: &str) -> anyhow::Result<()> {
        for (key, value) in table {
            let (name, offset) = (format!("{section}{}", key.get_ref()), key.span().start);
            match value.get_ref() {
                DeValue::Table(inner) => self.note_lines(inner, &format!("{name}."))?,
                // "C:\temp" is valid TOML, but it holds a tab.
                DeValue::String(text) if text.contains(['\t', '\r', '\n', '\u{8}', '\u{c}', '\u{1b}']) => {
                    let is_escape = self.text.get(value.span()).is_some_and(|written| written.contains('\\'));
                    ensure!(!is_escape, "{}: {BACKSLASH_ADVICE}", self.place_of(offset));
                }
                _ => {}
            }
            if !is_set_by_variable(&name) {
                self.lines.insert(name, self.line_of(offset));
            }
        }
        Ok(())
    }

    fn line_of(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
    }

    fn place_of(&self, offset: usize) -> String {
        format!("line {} of {}", self.line_of(offset), self.path.display())
    }
}

fn cannot_read(path: &Path, error: &io::Error) -> anyhow::Error {
    let mut renamed = ADDED_ENDINGS.iter().map(|ending| path.with_added_extension(ending));
    match renamed.find(|other| error.kind() == io::ErrorKind::NotFound && other.exists()) {
        Some(other) => anyhow!("there is no {}, but there is {}: rename that file", path.display(), other.display()),
        None => anyhow!("cannot read {}: {error}", std::path::absolute(path).as_deref().unwrap_or(path).display()),
    }
}

/// Says what to do about a line that is not TOML. `fault` is the parser's description.
fn syntax_advice(fault: &str, line: &str) -> String {
    let line = line.trim();
    let advice = if line.contains(CURLY_QUOTES) {
        "This line has curly quotes. Type straight ones (\"). In TextEdit, first turn off Edit > Substitutions > Smart Quotes"
    } else if line.contains('\u{a0}') {
        "This line has a non-breaking space, as text that is copied from a web page may. Type its spaces again"
    } else if fault.contains("duplicate key") {
        "This name is already used further up. If the line belongs to another section, put that section's heading \
         above it. Otherwise keep one line for each setting, and one heading for each section"
    } else if line.contains('\\') && line.contains('"') {
        BACKSLASH_ADVICE
    } else if line.starts_with('[') {
        "A heading stands alone on its line. It has no spaces and no accents, as in [email.routes.acme_shop]"
    } else if line.matches('\'').count() % 2 == 1 && line.ends_with('\'') {
        r#"A value with an apostrophe in it needs double quotes around it, as in "it's""#
    } else {
        r#"Write text as name = "text", a number as name = 7, yes or no as true or false, and a list as ["one", "two"]"#
    };
    // The parser takes any value that it does not understand for text without quotes, even `7 days`.
    if fault.starts_with("string values must be quoted") { advice.to_owned() } else { format!("{fault}. {advice}") }
}
