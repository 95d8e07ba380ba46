//! The options of a request, whether they came as option lines or as flags.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::observed::Observed;
use crate::link::{Scope, Site};
use crate::say;
use crate::words::{Problem, quote};

/// The breakdown's file type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Text,
    Json,
    Csv,
    Xlsx,
    Html,
}

impl Format {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Xlsx => "xlsx",
            Self::Html => "html",
        }
    }

    pub const fn media_type(self) -> &'static str {
        match self {
            Self::Text => "text/plain; charset=utf-8",
            Self::Json => "application/json",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::Html => "text/html; charset=utf-8",
        }
    }
}

impl FromStr for Format {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        [Self::Text, Self::Json, Self::Csv, Self::Xlsx, Self::Html]
            .into_iter()
            .find(|format| format.as_str().eq_ignore_ascii_case(text))
            .ok_or_else(|| {
                Problem::invalid(say!("{} is not a format. Use `csv`, `xlsx`, `json` or `html`.", quote(text)))
            })
    }
}

/// What is unset is left to the next source of options.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    pub scope: Option<Scope>,
    pub old: Vec<String>,
    pub assets: Option<bool>,
    pub format: Option<Format>,
    pub compare: Option<bool>,
    /// `old: none`, which ends the remembered ones.
    pub has_no_old: bool,
    pub date: Option<Observed>,
    pub remember: Option<bool>,
}

impl Options {
    pub const NAMES: [&str; 5] = ["scope", "old", "assets", "format", "compare"];

    /// In a list, a bad line with one of these names is only skipped.
    pub const HISTORY_NAMES: [&str; 2] = ["date", "remember"];

    pub fn is_name(name: &str) -> bool {
        Self::NAMES.contains(&name) || Self::HISTORY_NAMES.contains(&name)
    }

    /// Applies one option, whose name has passed [`Self::is_name`].
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Problem> {
        match name {
            "scope" => set_once(&mut self.scope, value.parse()?, name),
            "format" => set_once(&mut self.format, value.parse()?, name),
            "assets" => set_once(&mut self.assets, yes_or_no(name, value)?, name),
            "date" => set_once(&mut self.date, value.parse()?, name),
            "remember" => set_once(&mut self.remember, yes_or_no(name, value)?, name),
            "compare" => set_once(&mut self.compare, yes_or_no(name, value)?, name),
            _ if value.eq_ignore_ascii_case("none") => {
                self.has_no_old = true;
                Ok(())
            }
            _ => parse_old_hosts(value).map(|hosts| self.old.extend(hosts)),
        }
    }

    #[must_use]
    pub fn or(&self, fallback: &Self) -> Self {
        Self {
            scope: self.scope.or(fallback.scope),
            old: [self.old.as_slice(), fallback.old.as_slice()].concat(),
            assets: self.assets.or(fallback.assets),
            format: self.format.or(fallback.format),
            compare: self.compare.or(fallback.compare),
            has_no_old: self.has_no_old || fallback.has_no_old,
            date: self.date.or(fallback.date),
            remember: self.remember.or(fallback.remember),
        }
    }
}

fn set_once<T: PartialEq>(option: &mut Option<T>, value: T, name: &str) -> Result<(), Problem> {
    if option.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(Problem::invalid(say!("`{}:` is given twice, with different values. Keep one.", name)));
    }
    *option = Some(value);
    Ok(())
}

pub(super) fn yes_or_no(name: &str, value: &str) -> Result<bool, Problem> {
    match value.to_ascii_lowercase().as_str() {
        "yes" | "true" => Ok(true),
        "no" | "false" => Ok(false),
        _ => Err(Problem::invalid(say!("`{}:` takes `yes` or `no`, not {}.", name, quote(value)))),
    }
}

/// Hostnames from a list such as `a.example, https://b.example/`.
pub fn parse_old_hosts(list: &str) -> Result<Vec<String>, Problem> {
    let refusal = || Problem::invalid(say!("`old:` takes hosts such as `old.example.com`, not {}.", quote(list)));
    let host = |word: &str| word.trim_end_matches('.').parse::<Site>().ok().map(|site| site.host().to_owned());
    let words = list.split([',', ';', ' ']).filter(|word| !word.is_empty());
    let hosts: Option<Vec<String>> =
        words.map(|word| host(word).filter(|host| host.contains(['.', ':']) || host == "localhost")).collect();
    hosts.filter(|hosts| !hosts.is_empty()).ok_or_else(refusal)
}
