//! Reads the files that are sent with a crawl and add to its report: backlink exports and Search Console tables.

pub mod backlinks;
pub mod search;
