//! The Telegram front end.
//!
//! It uses teloxide's `Bot` and requests, but not two other parts of that crate. Its dispatcher confirms an update
//! before the update is handled, and its `Update` type reads a message as empty if anything in the message is unknown.

mod adapter;
mod api;
mod ask;
mod buttons;
mod compose;
mod deliver;
mod download;
mod entities;
mod help;
mod incoming;
mod markup;
mod pace;
mod paste;
mod poll;
mod receive;
mod routing;
mod settings;

pub use adapter::Telegram;
pub use compose::write_to_chat;
pub use poll::run;
pub use settings::Settings;
