//! The files that add to a crawl of the same site that they are sent with.

pub mod backlinks;
pub mod landing_pages;
pub mod search;
