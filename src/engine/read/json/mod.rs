//! Recognises JSON and JSON Lines: the strict request, lychee's and Firecrawl's reports, and records that make a table.
//!
//! Most JSON has a URL somewhere and is still no list of links, so a file of any other shape is refused.

mod firecrawl;
mod lychee;
mod outline;
mod parser;
mod recognise;
mod records;
mod request;

pub use firecrawl::read as read_firecrawl;
pub use lychee::read as read_lychee;
pub use parser::is_well_formed;
pub use recognise::{Found, is_json, is_wrapped, recognise};
pub use request::{read as read_request, read_head};
