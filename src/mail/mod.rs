//! The mail front end: polls a mailbox over IMAP, and answers over SMTP.

mod adapter;
mod address;
mod authentication;
mod automatic;
mod check;
mod compose;
mod confirmation;
mod credentials;
mod deadline;
mod follow_up;
mod header;
mod imap;
mod letter;
mod mime;
mod own_words;
mod policy;
mod receive;
mod recipients;
mod routed;
mod routes;
mod sending;
mod settings;
mod smtp;
mod trouble;
mod watch;

pub use adapter::Mail;
pub use receive::run;
pub use settings::Settings;
