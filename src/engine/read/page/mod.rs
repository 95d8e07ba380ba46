//! One page, as HTML or as Markdown.

mod html;
mod links;
mod markdown;
mod marks;

pub use html::{About, cut_short, read_html};
pub use links::{Address, PageLinks, PendingLink};
pub use markdown::{read_markdown, read_markdown_file};
pub use marks::{first_element, has_anchors, has_doctype, has_markdown_links};
