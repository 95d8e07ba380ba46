//! Every option of a request. A new one is a field of [`Options`] and a row of [`OPTIONS`].
//!
//! The row feeds the typed line, the flag, the JSON key, the form field, the route's key and the help.

use super::format::Format;
use super::observed::Observed;
use super::rule::Rule;
use crate::link::{Pattern, Scope, Site, url_pattern, without_fragment};
use crate::say;
use crate::words::{Problem, ProblemKind, Sentence, quote};

const MOST_RULES: usize = 100_000;
/// Each page is held against each of them.
const MOST_SECTIONS: usize = 200;
/// A name that differs from an option's by up to this many letters may be a typing mistake.
const MOST_WRONG_LETTERS: usize = 2;

/// What is unset is left to the next source of options.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    pub scope: Option<Scope>,
    pub old: Vec<String>,
    /// `old: none`, which ends the remembered ones.
    pub has_no_old: bool,
    /// The table lists URLs from before a move within one host.
    pub old_urls: Option<bool>,
    /// Patterns of paths, as they were written.
    pub sections: Vec<String>,
    /// `sections: none`, which ends the remembered ones.
    pub has_no_sections: bool,
    pub accept: Vec<Rule>,
    /// `accept: none`, which ends the remembered rules.
    pub has_no_accept: bool,
    pub links_to: Option<Pattern>,
    pub links_from: Option<Pattern>,
    pub assets: Option<bool>,
    pub format: Option<Format>,
    pub compare: Option<bool>,
    pub date: Option<Observed>,
    pub remember: Option<bool>,
    /// Leaves out each link and each fix.
    pub summary: Option<bool>,
}

impl Options {
    pub fn has_question(&self) -> bool {
        self.links_to.is_some() || self.links_from.is_some()
    }

    /// Whether, sent with no links, they are meant for an earlier request.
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
        (self.accept, self.has_no_accept, self.links_to, self.links_from) = Default::default();
    }

    #[must_use]
    pub fn or(&self, fallback: &Self) -> Self {
        Self {
            scope: self.scope.or(fallback.scope),
            old: [self.old.as_slice(), fallback.old.as_slice()].concat(),
            has_no_old: self.has_no_old || fallback.has_no_old,
            old_urls: self.old_urls.or(fallback.old_urls),
            sections: [self.sections.as_slice(), fallback.sections.as_slice()].concat(),
            has_no_sections: self.has_no_sections || fallback.has_no_sections,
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
        }
    }
}

/// What an option takes. Each name stands for the value in `--help`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    YesOrNo,
    One(&'static str),
    /// It may be repeated, and the values add up.
    Many(&'static str),
}

#[derive(Debug)]
pub struct OptionRow {
    /// As it is typed. A flag has dashes for its spaces, and a key underscores.
    pub name: &'static str,
    pub takes: Takes,
    /// What it takes, for someone who gave it something else.
    pub in_words: &'static str,
    /// For `--help` and the API's document.
    pub about: &'static str,
    /// For the bots' help, as a template of [`say`]. Without one, it is only named there.
    pub example: &'static str,
    pub is_flag: bool,
    pub is_for_routes: bool,
    pub set: fn(&mut Options, &str) -> Result<(), Problem>,
}

pub static OPTIONS: &[OptionRow] = &[
    OptionRow {
        name: "scope",
        takes: Takes::One("SCOPE"),
        in_words: "host, www or domain",
        about: "What counts as the site: host, www (with and without www) or domain (all subdomains) [default: host]",
        example: "`scope: www` or `scope: domain` widens what is internal",
        is_flag: true,
        is_for_routes: true,
        set: |options, value| set_once(&mut options.scope, value.parse()?, "scope"),
    },
    OptionRow {
        name: "old",
        takes: Takes::Many("HOST"),
        in_words: "hosts such as old.example.com",
        about: "Hosts left behind in a migration, separated by commas; may be repeated",
        example: "`old: old.example.com` lists what a migration left behind",
        is_flag: true,
        is_for_routes: true,
        set: set_old,
    },
    OptionRow {
        name: "old urls",
        takes: Takes::YesOrNo,
        in_words: "yes or no",
        about: "The table is a crawl of the URLs from before a move within one host: check that each redirects",
        example: "",
        is_flag: true,
        is_for_routes: true,
        set: |options, value| set_once(&mut options.old_urls, yes_or_no("old urls", value)?, "old urls"),
    },
    OptionRow {
        name: "sections",
        takes: Takes::Many("PATTERN"),
        in_words: "paths such as /shop/*/reviews",
        about: "Sections besides the site's folders: paths in which * stands for anything, separated by commas",
        example: "",
        is_flag: true,
        is_for_routes: true,
        set: set_sections,
    },
    OptionRow {
        name: "accept",
        takes: Takes::Many("RULE"),
        in_words: "a rule such as broken /shop/*",
        about: "Known problems to ignore, as FINDING [PATTERN] [until DATE]; may be repeated",
        example: "`accept: broken /shop/*` ignores known problems",
        is_flag: true,
        is_for_routes: true,
        set: set_accept,
    },
    OptionRow {
        name: "links to",
        takes: Takes::One("PATTERN"),
        in_words: "a path or a URL",
        about: "List only the links to this path or URL, in which * stands for anything",
        example: "`links to: /pricing` lists what links there",
        is_flag: true,
        is_for_routes: true,
        set: |options, value| set_once(&mut options.links_to, pattern("links to", value)?, "links to"),
    },
    OptionRow {
        name: "links from",
        takes: Takes::One("PATTERN"),
        in_words: "a path or a URL",
        about: "List only the links on the pages with this path or URL",
        example: "",
        is_flag: true,
        is_for_routes: true,
        set: |options, value| set_once(&mut options.links_from, pattern("links from", value)?, "links from"),
    },
    OptionRow {
        name: "assets",
        takes: Takes::YesOrNo,
        in_words: "yes or no",
        about: "Count an export's images, scripts, styles, canonicals and redirects too",
        example: "",
        is_flag: true,
        is_for_routes: true,
        set: |options, value| set_once(&mut options.assets, yes_or_no("assets", value)?, "assets"),
    },
    OptionRow {
        name: "format",
        takes: Takes::One("FORMAT"),
        in_words: "a format such as csv",
        about: "text, csv, xlsx, json, html, md or junit [default: by the ending of --output, or else text]",
        example: "`format: xlsx`, `csv`, `json`, `md` (tickets) or `html` (a report for a client)",
        is_flag: true,
        is_for_routes: true,
        set: |options, value| set_once(&mut options.format, value.parse()?, "format"),
    },
    OptionRow {
        name: "compare",
        takes: Takes::YesOrNo,
        in_words: "yes or no",
        about: "Compare two files, the earlier first",
        example: "",
        is_flag: false,
        is_for_routes: false,
        set: |options, value| set_once(&mut options.compare, yes_or_no("compare", value)?, "compare"),
    },
    OptionRow {
        name: "date",
        takes: Takes::One("DATE"),
        in_words: "a date such as 2026-12-07",
        about: "When the crawl was made, such as 2026-12-07 [default: the file's own crawl time, or a date in its name]",
        example: "`date: 2026-12-07`, sent with an older export, dates it",
        is_flag: true,
        is_for_routes: false,
        set: |options, value| set_once(&mut options.date, value.parse()?, "date"),
    },
    OptionRow {
        name: "remember",
        takes: Takes::YesOrNo,
        in_words: "yes or no",
        about: "With no, the request is kept out of history",
        example: "",
        is_flag: false,
        is_for_routes: false,
        set: set_remember,
    },
    OptionRow {
        name: "summary",
        takes: Takes::YesOrNo,
        in_words: "yes or no",
        about: "Leave out the verdict on each link, and the fix list",
        example: "",
        is_flag: true,
        is_for_routes: true,
        set: |options, value| set_once(&mut options.summary, yes_or_no("summary", value)?, "summary"),
    },
];

impl OptionRow {
    /// By the name on a typed line.
    pub fn named(name: &str) -> Option<&'static Self> {
        OPTIONS.iter().find(|option| option.name.eq_ignore_ascii_case(name))
    }

    /// By its JSON key, form field or key in a route.
    pub fn with_key(key: &str) -> Option<&'static Self> {
        OPTIONS.iter().find(|option| option.key() == key)
    }

    /// A line for each that has an example, and one for the rest, so that the help fits a phone's screen.
    pub fn help() -> Sentence {
        let (named, shown): (Vec<&Self>, Vec<&Self>) = OPTIONS.iter().partition(|option| option.example.is_empty());
        let shown = Sentence::join(shown.iter().map(|option| Sentence::from(option.example)), "\n");
        say!("{}\nAlso {}", shown, Sentence::join(named.iter().map(|option| say!("`{}:`", option.name)), ", "))
    }

    pub fn key(&self) -> String {
        self.name.replace(' ', "_")
    }

    pub fn flag(&self) -> String {
        self.name.replace(' ', "-")
    }

    /// The option that an unknown name was probably meant as: its name is close, and it takes this value.
    pub fn meant_by(name: &str, value: &str) -> Option<&'static Self> {
        let letters = name.chars().count();
        let candidates = OPTIONS.iter().filter(|option| letters.abs_diff(option.name.len()) <= MOST_WRONG_LETTERS);
        let distances = candidates.map(|option| {
            (strsim::damerau_levenshtein(&name.to_lowercase().replace(['_', '-'], " "), option.name), option)
        });
        // `id` is two letters from `old`, but so is any other name that short.
        let close = distances.filter(|(wrong, _)| *wrong <= MOST_WRONG_LETTERS && *wrong < letters);
        let fitting = close.filter(|(_, option)| !value.is_empty() && option.check(value).is_ok());
        fitting.min_by_key(|(wrong, _)| *wrong).map(|(_, option)| option)
    }

    /// Refuses an unknown JSON key or form field that is probably a misspelt option.
    pub fn check_unknown_key(key: &str, value: &str) -> Result<(), Problem> {
        Self::meant_by(key, value).map_or(Ok(()), |option| Err(misspelt(key, &option.key())))
    }

    /// Sets a value from a field that has a label of its own.
    pub fn set_from_form(&self, options: &mut Options, value: &str) -> Result<(), Problem> {
        (self.set)(options, value).map_err(|problem| match problem.kind {
            ProblemKind::TooLarge => problem,
            _ => Problem::invalid(say!("This takes {}, not {}.", self.in_words, quote(value))),
        })
    }

    pub fn check(&self, value: &str) -> Result<(), Problem> {
        (self.set)(&mut Options::default(), value)
    }
}

impl PartialEq for OptionRow {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for OptionRow {}

pub(super) fn misspelt(name: &str, suggestion: &str) -> Problem {
    Problem::invalid(say!(
        "I didn't count this, because I don't know {}. Did you mean {}?",
        quote(name),
        quote(suggestion)
    ))
}

fn set_old(options: &mut Options, value: &str) -> Result<(), Problem> {
    if value.eq_ignore_ascii_case("none") {
        options.has_no_old = true;
    } else {
        options.old.extend(parse_old_hosts(value)?);
    }
    Ok(())
}

/// As in a file of rules, each line is one, and a `#` at its start or after a space starts a comment.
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
    if value.eq_ignore_ascii_case("none") {
        options.has_no_sections = true;
        return Ok(());
    }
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

/// Of two that disagree, the one that stores nothing wins.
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

/// Hostnames from a list such as `a.example, https://b.example/`.
fn parse_old_hosts(list: &str) -> Result<Vec<String>, Problem> {
    let refusal = || Problem::invalid(say!("`old:` takes hosts such as `old.example.com`, not {}.", quote(list)));
    let host = |word: &str| word.trim_end_matches('.').parse::<Site>().ok().map(|site| site.host().to_owned());
    let words = list.split([',', ';', ' ']).filter(|word| !word.is_empty());
    // A bare number would parse as an IP address.
    let is_written_as_host = |word: &str| word.trim_end_matches('.').contains(['.', ':']) || word == "localhost";
    let is_host = |host: &str| host.contains(['.', ':']) || host == "localhost";
    let hosts: Option<Vec<String>> =
        words.map(|word| host(word).filter(|host| is_written_as_host(word) && is_host(host))).collect();
    hosts.filter(|hosts| !hosts.is_empty()).ok_or_else(refusal)
}
