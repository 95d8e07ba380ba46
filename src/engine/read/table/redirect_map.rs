//! Recognises a redirect map: a table of old addresses, each with the new one that it should lead to.

use super::ends::status_column;
use super::names::{self, Header, Names};
use super::survey::{ColumnSurvey, Survey};
use crate::words::Problem;

const OLD_WORDS: Names = &[
    "old", "legacy", "former", "previous", "alt", "alte", "alter", "oud", "oude", "ancien", "ancienne", "antigua",
    "antiga", "vieja", "vecchio", "vecchia", "gammal", "gammel", "stary",
];
const NEW_WORDS: Names = &[
    "new", "neu", "neue", "neuer", "nieuw", "nieuwe", "nouveau", "nouvelle", "nueva", "nova", "nuovo", "nuova", "ny",
    "nowy",
];
/// Beside a column of old addresses, these words also head the new ones.
const TARGET_WORDS: Names = &["target", "destination", "to", "redirect", "canonical", "ziel", "cible", "destino"];
/// These words head the old addresses only beside one of [`NEW_WORDS`], because a crawler's export has `Original Url`
/// beside `Redirect URL`.
const ONLY_WITH_NEW: Names = &["original", "current", "existing"];
const ADDRESS_WORDS: Names = &[
    "url", "urls", "uri", "link", "path", "address", "page", "location", "redirect", "adresse", "pfad", "seite",
    "chemin", "lien", "ruta", "enlace", "pagina",
];

#[derive(Debug, Clone, Copy)]
pub struct MapColumns {
    pub old: usize,
    pub new: usize,
}

impl MapColumns {
    /// Returns the columns of a table whose headings say that it is a map, such as `old_url` and `new_url`.
    pub fn by_heading(header: &Header, survey: &Survey) -> Option<Self> {
        let columns = || 0..header.names.len();
        let has_word = |column: usize, words: Names| names::has_word(&header.names[column], words);
        let new_beside = |old: usize, words: Names| {
            let may_be_new =
                |column: usize| survey.columns[column].may_hold_links() || survey.columns[column].filled == 0;
            columns().find(|column| *column != old && has_word(*column, words) && may_be_new(*column))
        };
        columns().filter(|column| survey.columns[*column].is_mostly_links()).find_map(|old| {
            // A table that also names source pages is a list of fixes, and not a map.
            let has_pages =
                header.all(names::SOURCE).any(|column| column != old && survey.columns[column].is_mostly_links());
            let new = if has_word(old, OLD_WORDS) || header.is_named(old, &["redirectfrom"]) {
                new_beside(old, NEW_WORDS).or_else(|| new_beside(old, TARGET_WORDS))
            } else {
                new_beside(old, NEW_WORDS).filter(|_| has_word(old, ONLY_WITH_NEW))
            };
            Some(Self { old, new: new.filter(|_| !has_pages)? })
        })
    }

    /// Finds the columns by their headings alone, in a file that is known to be a map and may have no rows yet.
    pub fn among_headings(headings: Vec<String>) -> Option<Self> {
        let header = Header::new(headings);
        // A heading such as `Old title` has the right word, but heads no addresses.
        let heads_addresses = |column: usize, words: Names| {
            let name = &header.names[column];
            names::has_word(name, words) && (names::words(name).len() == 1 || names::has_word(name, ADDRESS_WORDS))
        };
        let first_column = |word_lists: &[Names], taken: Option<usize>| {
            let columns = || (0..header.names.len()).filter(|column| Some(*column) != taken);
            word_lists.iter().find_map(|words| columns().find(|column| heads_addresses(*column, words)))
        };
        let old = first_column(&[OLD_WORDS, ONLY_WITH_NEW, &["source", "from"]], None)?;
        let new = first_column(&[NEW_WORDS, TARGET_WORDS], Some(old))?;
        let is_export = header.find(names::ANCHOR).is_some() && header.is_named(old, names::SOURCE);
        (!is_export).then_some(Self { old, new })
    }

    /// Returns the columns of any table with two columns of addresses and no statuses. Sent with a redirect check, such
    /// a table is a map too.
    pub fn by_shape(header: &Header, survey: &Survey) -> Option<Self> {
        let addresses: Vec<usize> =
            (0..header.names.len()).filter(|column| survey.columns[*column].is_mostly_links()).collect();
        let [first, second] = addresses[..] else { return None };
        let status =
            status_column(header, survey).or(header.find(names::FINAL_STATUS)).map(|column| &survey.columns[column]);
        let has_statuses = status.is_some_and(|column| column.has_status_numbers() || column.is_mostly_statuses());
        let is_crawl = survey.type_column().is_some_and(|(_, types)| types.has_crawlers_hyperlink);
        let is_reversed = header.is_named(second, names::SOURCE);
        let (old, new) = if is_reversed { (second, first) } else { (first, second) };
        // Beside old paths, a column of 301s gives the kind of each rule. It is not a crawl, since crawlers write whole
        // URLs.
        let has_rules = status.is_some_and(ColumnSurvey::is_only_redirects) && survey.columns[old].web_urls == 0;
        ((has_rules || !has_statuses) && !is_crawl).then_some(Self { old, new })
    }
}

/// Returns the refusal of a map that was sent without a redirect check.
pub fn refusal() -> Problem {
    Problem::no_links(
        "This is a redirect map, which has no links to count. To check the redirects, crawl its old URLs as a list \
         (in Screaming Frog: Mode > List, with Always Follow Redirects). Send that export together with the map, \
         and name the old host.",
    )
}
