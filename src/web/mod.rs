//! The web front end: the page and the API. `README.md` beside this file is its manual.
//!
//! A call's body is spooled ([`upload`]) and stored as an [`order`] before it is confirmed ([`submit`]). The queue
//! has it counted ([`compose`]), and the result waits to be fetched ([`results`]). The only thing that is ever
//! sent is a [`webhook`].

mod adapter;
mod api;
mod body;
mod callers;
mod compose;
mod connections;
mod described;
mod files;
mod order;
mod page;
mod rate_limits;
mod refusal;
mod results;
mod routes;
mod schema;
mod settings;
mod site_report;
mod sites;
mod submit;
mod upload;
mod webhook;

pub use adapter::Web;
pub use compose::WebComposer;
pub use connections::{check, listen};
pub use files::WantedFile;
pub use routes::run;
pub use settings::Settings;
