//! Search Console's table of pages. Its headers are in the user's language, so it is told by its shape.

use super::cells;
use super::names::{self, Header};
use super::record::Record;
use super::survey::Survey;

/// One row.
pub struct PageFigures<'a> {
    pub url: &'a str,
    pub clicks: u32,
    pub impressions: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct SearchColumns {
    pub url: usize,
    clicks: usize,
    impressions: usize,
}

impl SearchColumns {
    /// A query, a page and four figures, with room for remarks. A crawler's table of URLs has far more.
    const MOST_COLUMNS: usize = 8;
    /// The page, and perhaps a query.
    const MOST_TEXTS: usize = 2;

    pub fn find(header: &Header, survey: &Survey) -> Option<Self> {
        let columns = &survey.columns;
        let has_urls = |column: &usize| 2 * columns[*column].web_urls > columns[*column].filled;
        let words = |column: usize| header.names.get(column).map(|name| names::words(name)).unwrap_or_default();
        let is_rate =
            |column: &usize| columns[*column].has_percentages || words(*column).iter().any(|word| word == "ctr");
        let named = |name: &str| (0..columns.len()).find(|column| words(*column) == [name]);
        let rate = (0..columns.len()).find(is_rate).filter(|_| columns.len() <= Self::MOST_COLUMNS)?;
        let url = (0..columns.len()).find(has_urls)?;
        // In any language, clicks and impressions stand just before their rate.
        let by_place = rate.checked_sub(2).filter(|clicks| url < *clicks && *clicks <= Self::MOST_TEXTS);
        let (clicks, impressions) =
            named("clicks").zip(named("impressions")).or(by_place.map(|clicks| (clicks, clicks + 1)))?;
        let has_figures = columns[clicks].is_numbers() && columns[impressions].is_numbers();
        let has_links = (url.max(rate) + 1..columns.len()).any(|column| has_urls(&column));
        (has_figures && !has_links).then_some(Self { url, clicks, impressions })
    }

    pub fn figures_in<'a>(self, record: &'a Record<'_>) -> PageFigures<'a> {
        let count = |column: usize| cells::count(record.trimmed(Some(column))).unwrap_or_default();
        PageFigures {
            url: record.trimmed(Some(self.url)),
            clicks: count(self.clicks),
            impressions: count(self.impressions),
        }
    }
}
