//! A request in, an answer out: the one door for every front end.

mod plan;
mod probe;
#[cfg(test)]
mod properties;
mod request;
mod run;
mod site;

pub use request::{Content, Request, Source};
pub use run::{answer, reply};
