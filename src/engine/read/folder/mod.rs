//! A built site, read as a static host would serve it.
//!
//! Each [`page`] is parsed once, on all threads, and its links wait in scratch space. By the time that they are
//! judged, the [`server`] so knows every page's ids and redirects. Where hosts differ, it gives no answer.

mod bundle;
mod files;
mod page;
mod pages;
mod redirects;
mod server;
mod site;

pub use files::FolderFiles;
pub use page::PageRole;
pub use server::Served;
pub use site::Folder;
