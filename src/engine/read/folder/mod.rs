//! A built site, read as a static host would serve it.
//!
//! Each [`page`] is parsed once, on all threads, and its [`links`] wait in scratch space. They are judged afterwards,
//! when the [`server`] knows every page's ids and redirects. The [`routing`] says how the site's host differs from
//! others.

mod files;
mod links;
mod marks;
mod packed;
mod page;
mod routing;
mod server;
mod site;

pub use files::FolderFiles;
pub use links::LinkBatch;
pub(super) use packed::{is_part_of_site, site_root};
pub use page::PageRole;
pub use routing::{FUNCTION_FOLDERS, is_settings_file};
pub use server::Served;
pub use site::Folder;
