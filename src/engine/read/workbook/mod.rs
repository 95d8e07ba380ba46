//! Reads workbooks. Each sheet is stored as rows of cells, with each hyperlink in place of its label, and is then read
//! like any table.

mod hyperlinks;
mod ods;
mod open;
mod sheet;
mod xls;
mod xlsx;

pub use open::in_zip;
pub use sheet::Sheet;
pub use xls::sheets as xls;
