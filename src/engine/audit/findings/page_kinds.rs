//! What a URL's path says of whether it is a page that visitors should click their way to.

use crate::audit::structure::section_names::path_in;
use crate::link::host::is_file_name;
use crate::read::is_page_name;

const ERROR_PAGES: [&str; 2] = ["404", "500"];

/// Returns whether a URL names a picture, a PDF, a feed or the like.
pub fn is_other_file(url: &str) -> bool {
    let name = path_in(url).rsplit('/').next().unwrap_or_default();
    is_file_name(name) && !is_page_name(name)
}

/// Returns whether a URL is `404.html` or `404/index.html`, or the same for 500, in any folder.
pub fn is_error_page(url: &str) -> bool {
    let path = path_in(url).trim_end_matches("index.html").trim_end_matches('/');
    ERROR_PAGES.contains(&path.rsplit('/').next().unwrap_or_default().trim_end_matches(".html"))
}
