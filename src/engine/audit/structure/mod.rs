//! How a crawl's pages hang together.

pub mod figures;
pub mod graph;
