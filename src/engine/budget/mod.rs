//! What a request may use of the machine, and what it has used.

mod limits;
mod machine;
mod usage;

pub use limits::{Limits, MOST_FOLDER_FILES, check_body_lines, check_folder_files, check_markdown, check_xls};
pub use machine::Machine;
pub use usage::{Budget, ORDINARY_ADDRESS_BYTES};
