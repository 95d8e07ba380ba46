//! A request in, an answer out: the one door for every front end.

mod checks;
mod fields;
mod json_request;
mod opened;
mod order;
mod plan;
mod probe;
#[cfg(test)]
mod properties;
mod remember;
mod request;
mod run;
mod site;

pub use fields::{DOMAIN, Fields};
pub use json_request::check_json_request;
pub use opened::{Opened, Terms};
pub use remember::answer_about;
pub use request::{Content, Request, Source};
pub use run::answer;
