//! Counts what each column holds over many rows, so that the order of the rows decides nothing.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::cells::{self, ITEM_JOINER, RowType, hyperlink_formula};
use super::names::{self, Header};
use super::numbers;
use super::record::Record;
use super::statuses::{self, StatusCell, USUAL_CODES};
use crate::link::has_web_scheme;
use crate::link::host::starts_with_host;
use crate::read::typed::are_mostly_links;
use crate::read::typed::words::{is_cell_error, is_page_name};

/// A cell with one of these arrows is a chain of redirects, and not a link.
const ARROWS: [&str; 4] = [" → ", " -> ", " => ", " > "];
const COUNTED_HOSTS: usize = 16;

/// The cells of one column, counted by kind.
#[derive(Debug, Clone, Default)]
pub struct ColumnSurvey {
    pub filled: u64,
    /// Cells that hold a URL, a path or the name of a page.
    pub links: u64,
    pub web_urls: u64,
    /// Cells that hold a bare host, or a word with a slash.
    pub maybe_links: u64,
    pub numbers: u64,
    /// Cells of several words that are neither links nor numbers.
    pub phrases: u64,
    pub has_arrays: bool,
    pub has_percentages: bool,
    /// The sum of the cells that are whole numbers.
    pub sum: u64,
    /// The first few different hosts among the column's URLs.
    pub hosts: Vec<String>,
    /// The column's heading is one that statuses may have.
    may_be_status: bool,
    statuses: u64,
    /// Statuses that a redirect rule can answer with: 3xx and 410.
    rule_statuses: u64,
    statuses_in_words: u64,
    row_numbers: u64,
    /// This hash is equal for two columns with the same cells.
    pub digest: u64,
}

impl ColumnSurvey {
    pub fn is_mostly_links(&self) -> bool {
        2 * self.links > self.filled
    }

    pub fn may_hold_links(&self) -> bool {
        self.links + self.maybe_links > 0
    }

    /// Returns whether the column holds links, and little else.
    pub fn is_a_list_of_links(&self) -> bool {
        let links = self.links + self.maybe_links;
        let remarks = self.phrases + self.numbers;
        let bare_words = self.filled - links - remarks;
        are_mostly_links(links, remarks) && bare_words <= 2 * links
    }

    pub fn is_numbers(&self) -> bool {
        self.filled > 0 && self.numbers == self.filled
    }

    /// Returns whether most cells are numbers. In a table of two rows, one number is enough.
    pub fn is_mostly_numbers(&self) -> bool {
        2 * self.numbers > self.filled || (self.numbers > 0 && self.filled == self.numbers + 1)
    }

    pub fn is_statuses(&self) -> bool {
        self.filled > 0 && self.statuses == self.filled
    }

    /// Returns whether most cells are statuses, as codes or as a checker's words.
    pub fn is_mostly_statuses(&self) -> bool {
        2 * (self.statuses + self.statuses_in_words) > self.filled
    }

    pub fn is_only_redirects(&self) -> bool {
        self.rule_statuses == self.statuses && self.statuses > 0
    }

    pub fn has_status_numbers(&self) -> bool {
        self.statuses > 0
    }

    pub fn numbers_the_rows(&self) -> bool {
        self.filled > 1 && self.row_numbers == self.filled
    }

    fn add(&mut self, cell: &str, row: u64) {
        if cell.is_empty() || is_placeholder(cell) {
            return;
        }
        self.filled += 1;
        self.digest = self.digest.wrapping_add(FixedState::default().hash_one((row, cell)));
        self.has_percentages |= cell.ends_with('%') || cell.starts_with('%');
        self.has_arrays |= cell.ends_with(ITEM_JOINER);
        let first_item = cell.split(ITEM_JOINER).next().unwrap_or(cell);
        let code = statuses::code(cell).filter(|code| USUAL_CODES.contains(code));
        self.statuses += u64::from(code.is_some());
        self.rule_statuses += u64::from(matches!(code, Some(300..=399 | 410)));
        if first_item.contains(' ') && ARROWS.iter().any(|arrow| first_item.contains(arrow)) {
            self.phrases += 1;
        } else if is_link_or_page(first_item) {
            self.links += 1;
            self.web_urls += u64::from(has_web_scheme(first_item));
            self.add_host(first_item);
        } else if numbers::is_number(cell) {
            self.numbers += 1;
            self.sum += numbers::count(cell).map_or(0, u64::from);
            self.row_numbers += u64::from(cell.parse().is_ok_and(|number: u64| number == row || number == row + 1));
        } else {
            self.phrases += u64::from(cell.contains(' '));
            self.maybe_links += u64::from(!cell.contains(' ') && (starts_with_host(cell) || cell.contains('/')));
            let may_be_status = self.may_be_status && statuses::code(cell).is_none();
            self.statuses_in_words += u64::from(may_be_status && StatusCell::read(cell).code().is_some());
        }
    }

    fn add_host(&mut self, url: &str) {
        let Some(host) = url.split('/').nth(2).filter(|_| has_web_scheme(url)) else { return };
        if self.hosts.len() < COUNTED_HOSTS && !self.hosts.iter().any(|known| known == host) {
            self.hosts.push(host.to_owned());
        }
    }
}

fn is_link_or_page(cell: &str) -> bool {
    let is_address = || !cell.contains(' ') && (is_page_name(cell) || (cell.contains('/') && starts_with_host(cell)));
    let is_formula = || cell.starts_with('=') && hyperlink_formula(cell).is_some();
    has_web_scheme(cell) || cells::is_link(cell) || is_address() || is_formula()
}

/// Returns whether a cell has text that is not an address.
pub fn is_label(cell: &str) -> bool {
    !is_placeholder(cell) && !is_link_or_page(cell) && cell != "#"
}

pub fn is_placeholder(cell: &str) -> bool {
    cell.trim_matches(['-', '`', ':', '+']).is_empty() || is_cell_error(cell) || cell.eq_ignore_ascii_case("n/a")
}

/// The kinds of value in a column of row types decide how its unknown values are counted.
#[derive(Debug, Clone, Copy, Default)]
pub struct Types {
    pub has_crawlers_hyperlink: bool,
    pub has_hyperlink: bool,
    pub has_asset: bool,
    pub has_empty: bool,
    pub has_unknown: bool,
}

impl Types {
    pub fn are_known(self) -> bool {
        self.has_crawlers_hyperlink || self.has_hyperlink || self.has_asset
    }

    fn add(&mut self, cell: &str) {
        match cells::row_type(cell) {
            RowType::CrawlersHyperlink => self.has_crawlers_hyperlink = true,
            RowType::Hyperlink => self.has_hyperlink = true,
            RowType::Asset(_) => self.has_asset = true,
            RowType::Empty => self.has_empty = true,
            RowType::Unknown => self.has_unknown = true,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Survey {
    pub columns: Vec<ColumnSurvey>,
    /// Each column whose name says that it may hold row types.
    types: Vec<(usize, Types)>,
    pub rows: u64,
    /// The rows that have more or fewer cells than the header.
    pub misfits: u64,
}

impl Survey {
    pub fn new(header: &Header) -> Self {
        let type_columns = header.find_each(names::TYPE).chain(header.find_each(names::MAYBE_TYPE));
        let types = type_columns.map(|column| (column, Types::default())).collect();
        let may_be_status =
            |column| header.is_named(column, names::STATUS) || header.is_named(column, names::MAYBE_STATUS);
        let columns = (0..header.names.len())
            .map(|column| ColumnSurvey { may_be_status: may_be_status(column), ..ColumnSurvey::default() });
        Self { columns: columns.collect(), types, ..Self::default() }
    }

    /// Returns the first column that has a known type in any row.
    pub fn type_column(&self) -> Option<(usize, Types)> {
        self.types.iter().copied().find(|(_, types)| types.are_known())
    }

    /// Returns whether further rows can no longer change how types are read.
    pub fn are_types_settled(&self) -> bool {
        self.types.is_empty() || self.types.iter().any(|(_, types)| types.has_crawlers_hyperlink)
    }

    pub fn add(&mut self, record: &Record<'_>) {
        for (column, cell) in self.columns.iter_mut().zip(record.cells()) {
            column.add(cell, self.rows);
        }
        self.rows += 1;
        self.misfits += u64::from(record.len() != self.columns.len());
        self.types.iter_mut().for_each(|(column, types)| types.add(record.get(*column)));
    }
}
