//! The Telegram front end.
//!
//! It uses teloxide's `Bot` and requests, but not its dispatcher, which confirms an update before it
//! is handled, nor its `Update`, which reads a message with anything it does not know as empty.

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
