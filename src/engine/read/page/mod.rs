//! One page, as HTML or as Markdown.

mod about;
mod html;
mod links;
mod markdown;
mod marks;
mod position;

pub use about::About;
pub use html::{cut_short, read_html};
pub use links::{Address, PageLinks, PendingLink};
pub use markdown::{read_markdown, read_markdown_file};
pub use marks::{first_element, has_anchors, has_doctype, has_markdown_links};
