//! What a request may use, and what it has used.

mod limits;
mod usage;

pub use limits::{Limits, check_body_lines, check_folder_files, check_markdown, check_xls};
pub use usage::Budget;
