//! Exports and other tables, whether their rows of cells come from CSV, a sheet or JSON.
//!
//! [`header`] finds where the table starts, [`survey`] what its columns hold, and [`ends`] and [`layout`] what they
//! mean. [`rows`] then turns each row into links.

mod cells;
mod chains;
mod csv;
mod ends;
mod find;
mod header;
mod layout;
mod names;
mod numbers;
mod profiles;
mod quoted;
mod reader;
mod record;
mod redirect_map;
mod rows;
mod search_figures;
mod source;
mod statuses;
mod survey;

pub use cells::{ITEM_JOINER, hyperlink_formula};
pub use chains::{Chain, MOST_HOPS};
pub use find::{FoundTable, HeaderEvidence, find_in_records, find_in_sheet, find_in_text, is_pasted_header};
pub use names::key;
pub use profiles::SITEONE;
pub use reader::{CsvReader, RedirectRows, Table};
pub use redirect_map::MapColumns;
pub use search_figures::PageFigures;
pub use source::{RowSource, RowWriter};
pub use statuses::code as status;
pub use survey::is_label;
