//! Turns a request into its answer. Every front end comes through here.

mod comparison;
mod opened;
mod plan;
mod probe;
#[cfg(test)]
mod properties;
mod remember;
mod request;
mod run;
mod site;

pub use opened::{Opened, Terms};
pub use remember::answer_about;
pub use request::{Content, DOMAIN, Fields, Request, Source, check_json_request};
pub use run::answer;
