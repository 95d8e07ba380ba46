//! The options of a request, and how each front end finds them. [`table`] declares them all.

mod remembered;
mod table;

pub use remembered::{Lists, RememberedList, Rule, SiteOptions};
pub use table::{OPTIONS, Options, check_rules};

use crate::say;
use crate::words::{Problem, ProblemKind, Sentence, quote};

/// A name that differs from an option's by up to this many letters may be a typing mistake.
const MOST_WRONG_LETTERS: usize = 2;

/// An option takes yes or no, one value, or many. The text in a variant stands for the value in `--help`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    YesOrNo,
    One(&'static str),
    /// The option may be repeated, and the values add up.
    Many(&'static str),
}

/// A field of the page's form. A test writes these into `index.html`, which the app serves as a static file.
#[derive(Debug)]
pub struct FormField {
    pub label: &'static str,
    /// A few small words after the label. They may be empty.
    pub hint: &'static str,
    pub control: Control,
}

#[derive(Debug)]
pub enum Control {
    /// A line of text, with this example as its placeholder.
    Text(&'static str),
    /// Like [`Self::Text`], but in the folded part of the form.
    FoldedText(&'static str),
    Date,
    /// A menu of values, each with its label.
    Menu(&'static [(&'static str, &'static str)]),
    Checkbox,
}

#[derive(Debug)]
pub struct OptionRow {
    /// The name on a typed line. A flag has dashes for its spaces, and a key has underscores.
    pub name: &'static str,
    pub takes: Takes,
    /// The form's error says in these words what the option takes.
    pub in_words: &'static str,
    /// The description in `--help` and in the API's document.
    pub about: &'static str,
    /// The line in the bots' help, as a template of [`say`]. If it is empty, the help only names the option.
    pub example: &'static str,
    pub is_flag: bool,
    pub is_for_routes: bool,
    /// The option's field in the page's form, if it has one.
    pub field: Option<FormField>,
    /// This is set if the option is a list that stays with a site from one report to the next.
    pub remembered: Option<RememberedList>,
    /// Parses one value into the options. Front ends call [`Self::set`].
    parse: fn(&mut Options, &str) -> Result<(), Problem>,
}

impl OptionRow {
    /// Finds an option by its name on a typed line.
    pub fn named(name: &str) -> Option<&'static Self> {
        OPTIONS.iter().find(|option| option.name.eq_ignore_ascii_case(name))
    }

    /// Finds an option by its key in JSON, in a form or in a route.
    pub fn with_key(key: &str) -> Option<&'static Self> {
        OPTIONS.iter().find(|option| option.key() == key)
    }

    /// Returns a line for each option with an example and one for all others, so that the help fits a phone's screen.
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

    /// Returns the option that an unknown name probably meant: one with a similar name, which takes this value.
    pub fn meant_by(name: &str, value: &str) -> Option<&'static Self> {
        let letters = name.chars().count();
        let candidates = OPTIONS.iter().filter(|option| letters.abs_diff(option.name.len()) <= MOST_WRONG_LETTERS);
        let distances = candidates.map(|option| {
            (strsim::damerau_levenshtein(&name.to_lowercase().replace(['_', '-'], " "), option.name), option)
        });
        // Some letter must be right, or every short name such as `id` would be taken for `old`.
        let close = distances.filter(|(wrong, _)| *wrong <= MOST_WRONG_LETTERS && *wrong < letters);
        let fitting = close.filter(|(_, option)| !value.is_empty() && option.check(value).is_ok());
        fitting.min_by_key(|(wrong, _)| *wrong).map(|(_, option)| option)
    }

    /// Refuses an unknown JSON key or form field that is probably a misspelt option.
    pub fn check_unknown_key(key: &str, value: &str) -> Result<(), Problem> {
        Self::meant_by(key, value).map_or(Ok(()), |option| Err(misspelt(key, &option.key())))
    }

    /// Sets one value of the option. For a remembered list, `none` ends what is remembered.
    pub fn set(&self, options: &mut Options, value: &str) -> Result<(), Problem> {
        if self.remembered.is_some() && value.eq_ignore_ascii_case("none") {
            options.ended_lists.insert(self.key());
            return Ok(());
        }
        (self.parse)(options, value)
    }

    /// Sets a value from the form. An error stands beside the field's label, so it does not name the option.
    pub fn set_from_form(&self, options: &mut Options, value: &str) -> Result<(), Problem> {
        self.set(options, value).map_err(|problem| match problem.kind {
            ProblemKind::TooLarge => problem,
            _ => Problem::invalid(say!("This takes {}, not {}.", self.in_words, quote(value))),
        })
    }

    pub fn check(&self, value: &str) -> Result<(), Problem> {
        self.set(&mut Options::default(), value)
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
