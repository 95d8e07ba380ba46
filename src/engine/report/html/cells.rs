//! A sender's text, fit for a cell of the report.

use crate::audit::Audit;
use crate::words::{clip, printable};

const CELL_CHARS: usize = 2000;

pub fn text(text: &str) -> String {
    printable(&clip(text, CELL_CHARS))
}

/// On the site, only its path.
pub fn address(url: &str, audit: &Audit) -> String {
    text(&audit.site.path_of(url))
}

/// For a table's filter. Empty where the site has just one.
pub fn section_of(page: &str, audit: &Audit) -> String {
    let has_sections = audit.sections.figures.len() > 1 && !page.is_empty();
    if has_sections { address(audit.sections.of(page), audit) } else { String::new() }
}
