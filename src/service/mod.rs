//! The running service: its settings, its wiring and supervision, and its status routes.

mod child;
mod run;
mod settings;
mod settings_file;
mod settings_text;
mod status_routes;

pub use child::Child;
pub use run::run;
#[cfg(windows)]
pub use run::stop_requested;
pub use settings::{Level, Log, LogFormat, Settings};
pub use settings_file::load as load_settings;
pub use settings_text::SettingsText;
