//! Every option of a request. A new one is a field of [`Options`] and a row of [`OPTIONS`].
//!
//! The row gives it its typed line, flag, JSON key, route's key, help and form field, and says whether it is remembered.

use std::collections::BTreeSet;

use super::{Control, FormField, OptionRow, RememberedList, Rule, Takes};
use crate::link::{Pattern, Scope, Site, url_pattern, without_fragment};
use crate::read::format::Format;
use crate::read::observed::Observed;
use crate::say;
use crate::words::{Problem, quote};

const MOST_RULES: usize = 100_000;
/// Sections are limited because every page is matched against each of them.
const MOST_SECTIONS: usize = 200;

/// The options of a request. One that is not set here may come from a later source, such as a route's settings.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    pub scope: Option<Scope>,
    pub old: Vec<String>,
    /// The table lists URLs from before a move within one host.
    pub old_urls: Option<bool>,
    /// The patterns of the sections, as they were written.
    pub sections: Vec<String>,
    pub accept: Vec<Rule>,
    /// The request has `accept: none`, which ends the remembered rules.
    pub has_no_accept: bool,
    pub links_to: Option<Pattern>,
    pub links_from: Option<Pattern>,
    pub assets: Option<bool>,
    pub format: Option<Format>,
    pub compare: Option<bool>,
    pub date: Option<Observed>,
    pub remember: Option<bool>,
    /// The output leaves out each link and each fix.
    pub summary: Option<bool>,
    /// The keys of the remembered lists that the request ends, as `old: none` does.
    pub ended_lists: BTreeSet<String>,
}

impl Options {
    pub fn has_question(&self) -> bool {
        self.links_to.is_some() || self.links_from.is_some()
    }

    /// Returns whether these options, if they are sent with no links, are meant for an earlier request.
    pub fn are_a_follow_up(&self) -> bool {
        self.has_question() || self.changes_rules()
    }

    pub fn changes_rules(&self) -> bool {
        self.has_no_accept || !self.accept.is_empty()
    }

    pub fn accept_from_file(&mut self, text: &str) -> Result<(), Problem> {
        set_accept(self, text)
    }

    pub fn drop_follow_up(&mut self) {
        self.accept.clear();
        self.has_no_accept = false;
        self.links_to = None;
        self.links_from = None;
    }

    /// Merges two sources of options. A single value from `self` wins, and lists are joined.
    #[must_use]
    pub fn with_fallback(&self, fallback: &Self) -> Self {
        Self {
            scope: self.scope.or(fallback.scope),
            old: [self.old.as_slice(), fallback.old.as_slice()].concat(),
            old_urls: self.old_urls.or(fallback.old_urls),
            sections: [self.sections.as_slice(), fallback.sections.as_slice()].concat(),
            accept: [self.accept.as_slice(), fallback.accept.as_slice()].concat(),
            has_no_accept: self.has_no_accept || fallback.has_no_accept,
            links_to: self.links_to.clone().or_else(|| fallback.links_to.clone()),
            links_from: self.links_from.clone().or_else(|| fallback.links_from.clone()),
            assets: self.assets.or(fallback.assets),
            format: self.format.or(fallback.format),
            compare: self.compare.or(fallback.compare),
            date: self.date.or(fallback.date),
            remember: self.remember.or(fallback.remember),
            summary: self.summary.or(fallback.summary),
            ended_lists: &self.ended_lists | &fallback.ended_lists,
        }
    }
}

/// A row that does not say otherwise has these values.
const USUAL: OptionRow = OptionRow {
    name: "",
    takes: Takes::YesOrNo,
    in_words: "yes or no",
    about: "",
    example: "",
    is_flag: true,
    is_for_routes: true,
    field: None,
    remembered: None,
    parse: |_, _| Ok(()),
};

const fn field(label: &'static str, hint: &'static str, control: Control) -> Option<FormField> {
    Some(FormField { label, hint, control })
}

pub static OPTIONS: &[OptionRow] = &[
    OptionRow {
        name: "scope",
        takes: Takes::One("SCOPE"),
        in_words: "host, www or domain",
        about: "What counts as the site: host, www (with and without www) or domain (all subdomains) [default: host]",
        example: "`scope: www` or `scope: domain` widens what is internal",
        field: field(
            "Internal means",
            "",
            Control::Menu(&[
                ("", "Only this exact host"),
                ("www", "With and without www"),
                ("domain", "All subdomains"),
            ]),
        ),
        parse: |options, value| set_once(&mut options.scope, value.parse()?, "scope"),
        ..USUAL
    },
    OptionRow {
        name: "old",
        takes: Takes::Many("HOST"),
        in_words: "hosts such as old.example.com",
        about: "Hosts left behind in a migration, separated by commas; may be repeated",
        example: "`old: old.example.com` lists what a migration left behind",
        field: field("Old hosts", "after a migration", Control::Text("old.example.com")),
        remembered: Some(RememberedList {
            noun: "old host",
            values: |options| &options.old,
            values_mut: |options| &mut options.old,
        }),
        parse: set_old,
        ..USUAL
    },
    OptionRow {
        name: "old urls",
        takes: Takes::YesOrNo,
        about: "The table is a crawl of the URLs from before a move within one host: check that each redirects",
        field: field("This is a crawl of old URLs, after a move within one host", "", Control::Checkbox),
        parse: |options, value| set_once(&mut options.old_urls, yes_or_no("old urls", value)?, "old urls"),
        ..USUAL
    },
    OptionRow {
        name: "sections",
        takes: Takes::Many("PATTERN"),
        in_words: "paths such as /shop/*/reviews",
        about: "Sections besides the site's folders: paths in which * stands for anything, separated by commas",
        field: field("Sections", "besides its folders", Control::FoldedText("/shop/*/reviews")),
        remembered: Some(RememberedList {
            noun: "section",
            values: |options| &options.sections,
            values_mut: |options| &mut options.sections,
        }),
        parse: set_sections,
        ..USUAL
    },
    OptionRow {
        name: "accept",
        takes: Takes::Many("RULE"),
        in_words: "a rule such as broken /shop/*",
        about: "Known problems to ignore, as FINDING [PATTERN] [until DATE]; may be repeated",
        example: "`accept: broken /shop/*` ignores known problems",
        field: field("Known problems", "to ignore", Control::FoldedText("broken /shop/*")),
        parse: set_accept,
        ..USUAL
    },
    OptionRow {
        name: "links to",
        takes: Takes::One("PATTERN"),
        in_words: "a path or a URL",
        about: "List only the links to this path or URL, in which * stands for anything",
        example: "`links to: /pricing` lists what links there",
        field: field("Only links to", "optional", Control::FoldedText("/pricing")),
        parse: |options, value| set_once(&mut options.links_to, pattern("links to", value)?, "links to"),
        ..USUAL
    },
    OptionRow {
        name: "links from",
        takes: Takes::One("PATTERN"),
        in_words: "a path or a URL",
        about: "List only the links on the pages with this path or URL",
        field: field("Only links from", "optional", Control::FoldedText("/blog/*")),
        parse: |options, value| set_once(&mut options.links_from, pattern("links from", value)?, "links from"),
        ..USUAL
    },
    OptionRow {
        name: "assets",
        takes: Takes::YesOrNo,
        about: "Count an export's images, scripts, styles, canonicals and redirects too",
        field: field("Count images, scripts and styles too", "", Control::Checkbox),
        parse: |options, value| set_once(&mut options.assets, yes_or_no("assets", value)?, "assets"),
        ..USUAL
    },
    OptionRow {
        name: "format",
        takes: Takes::One("FORMAT"),
        in_words: "a format such as csv",
        about: "text, csv, xlsx, json, html, md or junit [default: by the ending of --output, or else text]",
        example: "`format: xlsx`, `csv`, `json`, `md` (tickets) or `html` (a report for a client)",
        parse: |options, value| set_once(&mut options.format, value.parse()?, "format"),
        ..USUAL
    },
    OptionRow {
        name: "compare",
        takes: Takes::YesOrNo,
        about: "Compare two files, the earlier first",
        is_flag: false,
        is_for_routes: false,
        field: field("Compare two files", "", Control::Checkbox),
        parse: |options, value| set_once(&mut options.compare, yes_or_no("compare", value)?, "compare"),
        ..USUAL
    },
    OptionRow {
        name: "date",
        takes: Takes::One("DATE"),
        in_words: "a date such as 2026-12-07",
        about: "When the crawl was made, such as 2026-12-07 [default: the file's own crawl time, or a date in its name]",
        example: "`date: 2026-12-07`, sent with an older export, dates it",
        is_for_routes: false,
        field: field("Crawled on", "optional", Control::Date),
        parse: |options, value| set_once(&mut options.date, value.parse()?, "date"),
        ..USUAL
    },
    OptionRow {
        name: "remember",
        takes: Takes::YesOrNo,
        about: "With no, the request is kept out of history",
        is_flag: false,
        is_for_routes: false,
        parse: set_remember,
        ..USUAL
    },
    OptionRow {
        name: "summary",
        takes: Takes::YesOrNo,
        about: "Leave out the verdict on each link, and the fix list",
        parse: |options, value| set_once(&mut options.summary, yes_or_no("summary", value)?, "summary"),
        ..USUAL
    },
];

fn set_old(options: &mut Options, value: &str) -> Result<(), Problem> {
    options.old.extend(parse_old_hosts(value)?);
    Ok(())
}

/// Parses one rule on each line, as in a file of rules. A `#` at the start or after a space starts a comment.
fn set_accept(options: &mut Options, value: &str) -> Result<(), Problem> {
    let rules = value.split(['\r', '\n']).filter_map(|line| line.split(" #").next()?.split("\t#").next());
    for line in rules.map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.eq_ignore_ascii_case("none") {
            options.has_no_accept = true;
        } else {
            options.accept.push(line.parse()?);
        }
        check_rules(options.accept.len())?;
    }
    Ok(())
}

pub fn check_rules(rules: usize) -> Result<(), Problem> {
    if rules > MOST_RULES {
        return Err(Problem::too_large(say!(
            "There are more than {} rules to accept. Use `*` to cover many URLs with one.",
            MOST_RULES
        )));
    }
    Ok(())
}

fn pattern(name: &str, value: &str) -> Result<Pattern, Problem> {
    url_pattern(without_fragment(value)).ok_or_else(|| {
        Problem::invalid(say!("`{}:` takes a path such as `/pricing`, or a URL, not {}.", name, quote(value)))
    })
}

fn set_sections(options: &mut Options, value: &str) -> Result<(), Problem> {
    let patterns: Vec<&str> = value.split([',', ' ']).filter(|pattern| !pattern.is_empty()).collect();
    if patterns.is_empty() || !patterns.iter().all(|pattern| pattern.starts_with(['/', '*'])) {
        return Err(Problem::invalid(say!("`sections:` takes paths such as `/shop/*/reviews`, not {}.", quote(value))));
    }
    options.sections.extend(patterns.into_iter().map(str::to_owned));
    if options.sections.len() > MOST_SECTIONS {
        return Err(Problem::too_large(say!("`sections:` takes up to {} patterns.", MOST_SECTIONS)));
    }
    Ok(())
}

/// If `remember:` is given twice with different values, `no` wins, so that nothing is stored against a sender's wish.
fn set_remember(options: &mut Options, value: &str) -> Result<(), Problem> {
    let is_wanted = yes_or_no("remember", value)?;
    options.remember = Some(is_wanted && options.remember != Some(false));
    Ok(())
}

fn set_once<T: PartialEq>(option: &mut Option<T>, value: T, name: &str) -> Result<(), Problem> {
    if option.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(Problem::invalid(say!("`{}:` is given twice, with different values. Keep one.", name)));
    }
    *option = Some(value);
    Ok(())
}

fn yes_or_no(name: &str, value: &str) -> Result<bool, Problem> {
    match value.to_ascii_lowercase().as_str() {
        "yes" | "true" => Ok(true),
        "no" | "false" => Ok(false),
        _ => Err(Problem::invalid(say!("`{}:` takes `yes` or `no`, not {}.", name, quote(value)))),
    }
}

/// Parses the hosts in a list such as `a.example, https://b.example/`.
fn parse_old_hosts(list: &str) -> Result<Vec<String>, Problem> {
    let refusal = || Problem::invalid(say!("`old:` takes hosts such as `old.example.com`, not {}.", quote(list)));
    let host = |word: &str| word.trim_end_matches('.').parse::<Site>().ok().map(|site| site.host().to_owned());
    let words = list.split([',', ';', ' ']).filter(|word| !word.is_empty());
    // The word itself is checked too, because a bare number would parse as an IP address.
    let is_written_as_host = |word: &str| word.trim_end_matches('.').contains(['.', ':']) || word == "localhost";
    let is_host = |host: &str| host.contains(['.', ':']) || host == "localhost";
    let hosts: Option<Vec<String>> =
        words.map(|word| host(word).filter(|host| is_written_as_host(word) && is_host(host))).collect();
    hosts.filter(|hosts| !hosts.is_empty()).ok_or_else(refusal)
}
