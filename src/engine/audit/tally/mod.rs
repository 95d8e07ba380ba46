//! Judges each link, and gathers all that is known of hosts, pages and URLs.

pub mod backlinks;
pub mod batch;
pub mod hosts;
pub mod ids;
pub mod judge;
pub mod key_set;
pub mod outbound;
pub mod pages;
pub mod pipeline;
pub mod recorder;
pub mod rows;
pub mod site_vote;
pub mod totals;
pub mod urls;
