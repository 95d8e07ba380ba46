//! Judges each link, and gathers all that is known of hosts, pages and URLs.
//!
//! One thread judges a [`chunk`] of rows into a tally of its own, and [`count`] merges those tallies into the [`whole`]
//! in the order of the input. A file such as [`hosts`] holds both the chunk's and the whole's tally of its subject.

pub mod backlinks;
pub mod chunk;
pub mod count;
pub mod hosts;
pub mod ids;
pub mod judge;
pub mod outbound;
pub mod pages;
pub mod site_vote;
pub mod totals;
pub mod url_tally;
pub mod urls;
pub mod whole;
