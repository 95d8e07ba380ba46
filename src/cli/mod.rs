//! Arguments and commands.

mod arguments;
mod count;
mod fail_on;
mod leftovers;
mod progress;
mod publish;
mod service;
mod terminal;

pub use arguments::main;
