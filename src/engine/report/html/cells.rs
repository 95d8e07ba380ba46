//! A sender's text, fit for a cell of the report.

use crate::audit::Audit;
use crate::words::{clip, printable};

const CELL_CHARS: usize = 2000;

/// Makes a sender's text fit for a cell.
pub fn text(text: &str) -> String {
    printable(&clip(text, CELL_CHARS))
}

/// Returns a URL as a cell shows it. A URL on the site is shown as its path.
pub fn address(url: &str, audit: &Audit) -> String {
    text(&audit.site.path_of(url))
}

/// Returns a page's section, for a table's filter. It is empty if the site has only one section.
pub fn section_of(page: &str, audit: &Audit) -> String {
    let has_sections = audit.sections.figures.len() > 1 && !page.is_empty();
    if has_sections { address(audit.sections.of(page), audit) } else { String::new() }
}
