//! How a crawl's pages hang together.

pub mod figures;
pub mod graph;
pub mod section_names;
pub mod sections;
