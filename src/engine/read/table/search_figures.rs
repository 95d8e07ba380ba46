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

/// The URLs, and then clicks, impressions, the rate of clicks and the position. A query may stand beside the URLs.
#[derive(Debug, Clone, Copy)]
pub struct SearchColumns {
    pub url: usize,
    clicks: usize,
}

impl SearchColumns {
    const FIGURES: usize = 4;

    pub fn find(header: &Header, survey: &Survey) -> Option<Self> {
        let clicks = survey.columns.len().checked_sub(Self::FIGURES)?;
        let (texts, figures) = survey.columns.split_at(clicks);
        let [_, _, rate, _] = figures else { return None };
        let is_rate = rate.has_percentages || names::words(&header.names[clicks + 2]).iter().any(|word| word == "ctr");
        let url = texts.iter().position(|column| 2 * column.web_urls > column.filled)?;
        let has_only_figures = figures[..2].iter().all(|column| column.is_numbers());
        (texts.len() <= 2 && is_rate && has_only_figures).then_some(Self { url, clicks })
    }

    pub fn figures_in<'a>(self, record: &'a Record<'_>) -> PageFigures<'a> {
        let count = |column: usize| cells::count(record.trimmed(Some(column))).unwrap_or_default();
        PageFigures {
            url: record.trimmed(Some(self.url)),
            clicks: count(self.clicks),
            impressions: count(self.clicks + 1),
        }
    }
}
