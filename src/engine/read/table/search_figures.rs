//! Recognises Search Console's table of pages, also in the forms in which Looker Studio and spreadsheets pass it on.

use super::ends::status_column;
use super::names::{self, Header, Names};
use super::numbers;
use super::record::Record;
use super::survey::{Survey, is_placeholder};
use crate::say;
use crate::words::{Note, quote};

/// Parts of the headings, in lower case, in the languages that Search Console is offered in.
const CLICKS: Names = &[
    "clic",
    "cliq",
    "klic",
    "klik",
    "tıklama",
    "kattint",
    "nhấp",
    "клик",
    "клік",
    "κλικ",
    "クリック",
    "点击",
    "點擊",
    "클릭",
];
const IMPRESSIONS: Names = &[
    "impres",
    "gösterim",
    "wyświetl",
    "vertoning",
    "weergave",
    "zobrazen",
    "exponering",
    "eksponering",
    "visning",
    "tayangan",
    "megjelen",
    "näyttö",
    "afișăr",
    "hiển thị",
    "показ",
    "εμφανίσ",
    "表示回数",
    "展示",
    "曝光",
    "노출",
];
/// These parts show that a heading with "clicks" in it is a rate or a change.
const NOT_A_COUNT: Names = &["ctr", "rate", "taux", "tasa", "率", "률", "diff", "%", "δ"];

const EARLIER_PERIOD: Names = &["prev", "prior", "last year", "vorherig", "précédent", "anterior", "precedent"];

/// One row of the table.
pub struct PageFigures<'a> {
    pub url: &'a str,
    pub clicks: u32,
    pub impressions: u32,
    /// The text of a figure that could not be read, and was taken as 0.
    pub unreadable: Option<&'a str>,
}

#[derive(Debug, Clone, Copy)]
pub struct SearchColumns {
    pub url: usize,
    clicks: usize,
    impressions: usize,
}

impl SearchColumns {
    /// At most two columns stand before the figures: the page, and perhaps a query.
    const MOST_TEXTS: usize = 2;

    pub fn find(header: &Header, survey: &Survey) -> Option<Self> {
        let columns = &survey.columns;
        let mut with_urls = (0..columns.len()).filter(|column| columns[*column].is_mostly_links());
        // A crawler's table may have Search Console's figures too, beside its statuses or a second URL.
        let (Some(url), None) = (with_urls.next(), with_urls.next()) else { return None };
        let has_statuses = status_column(header, survey).is_some_and(|column| columns[column].is_mostly_statuses());
        let (clicks, impressions) = by_heading(header).or_else(|| Self::by_position(url, header, survey))?;
        let has_figures = columns[clicks].is_mostly_numbers() && columns[impressions].is_mostly_numbers();
        (has_figures && !has_statuses).then_some(Self { url, clicks, impressions })
    }

    pub fn lack_impressions(header: &Header) -> bool {
        first_with(header, CLICKS).is_some() && first_with(header, IMPRESSIONS).is_none()
    }

    /// Returns a note that says which period was used, if the table has two.
    pub fn note(self, header: &Header) -> Option<Note> {
        let with_clicks =
            header.names.iter().filter(|name| CLICKS.iter().any(|part| name.to_lowercase().contains(part)));
        (with_clicks.count() > 1)
            .then(|| Note::routine(say!("The clicks were read from the column {}.", quote(&header.names[self.clicks]))))
    }

    pub fn are_named_in(header: &Header) -> bool {
        by_heading(header).is_some()
    }

    /// Finds the columns by their order, for headings in an unknown language: clicks, impressions and their rate, each
    /// once for each period.
    fn by_position(url: usize, header: &Header, survey: &Survey) -> Option<(usize, usize)> {
        if header.names.iter().any(|name| names::has_known_word(name)) {
            return None;
        }
        let columns = &survey.columns;
        let is_rate = |column: &usize| columns[*column].has_percentages || header.names[*column].contains("CTR");
        let rate = (0..columns.len()).find(is_rate)?;
        let periods = (rate..columns.len()).take_while(is_rate).count();
        let clicks = rate.checked_sub(2 * periods).filter(|clicks| url < *clicks && *clicks <= Self::MOST_TEXTS)?;
        let impressions = clicks + periods;
        (columns[clicks].sum <= columns[impressions].sum).then_some((clicks, impressions))
    }

    pub fn figures_in<'a>(self, record: &'a Record<'_>) -> PageFigures<'a> {
        let cells = [self.clicks, self.impressions].map(|column| record.trimmed(Some(column)));
        let [clicks, impressions] = cells.map(|cell| numbers::count(cell).unwrap_or_default());
        let unreadable = cells.into_iter().find(|cell| numbers::count(cell).is_none() && !is_placeholder(cell));
        PageFigures { url: record.trimmed(Some(self.url)), clicks, impressions, unreadable }
    }
}

/// Returns the first column whose heading has one of `parts`. A column headed as the earlier period is the last choice.
fn first_with(header: &Header, parts: Names) -> Option<usize> {
    let has_any = |column: usize, parts: Names| {
        let name = header.names[column].to_lowercase();
        parts.iter().any(|part| name.contains(part))
    };
    let counts = (0..header.names.len()).filter(|column| has_any(*column, parts) && !has_any(*column, NOT_A_COUNT));
    counts.min_by_key(|column| has_any(*column, EARLIER_PERIOD))
}

/// Returns the columns of clicks and impressions.
fn by_heading(header: &Header) -> Option<(usize, usize)> {
    first_with(header, CLICKS)
        .zip(first_with(header, IMPRESSIONS))
        .filter(|(clicks, impressions)| clicks != impressions)
}
