//! Arguments and commands.

mod arguments;
mod count;
mod edited_file;
mod fail_on;
mod folder;
mod option_flags;
mod progress;
mod publish;
mod rule_files;
mod save;
mod service;
mod temp_folders;
mod terminal;
mod wildcards;

pub use arguments::main;
