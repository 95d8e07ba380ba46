//! Writes the report as one HTML file, which loads nothing from anywhere: its top, an article for each report, and its
//! script.
//!
//! The first rows of each table are markup, for a mail preview and for print. All rows follow as JSON, from which
//! `report.js` shows one page at a time. Markup for every row was rejected, because a browser would lay out all of it.

mod cells;
mod document;
mod figures;
mod issues;
mod sections;
mod table;
mod tables;

pub use document::{Bar, SHARED_SCRIPT, STYLE_SHEET, content_security_policy, write, write_main};
