//! The Telegram front end.
//!
//! It uses teloxide's `Bot` and requests, but not two other parts of that crate. Its dispatcher confirms an update
//! before the update is handled, and its `Update` type reads a message as empty if anything in the message is unknown.

mod api;
mod ask;
mod buttons;
mod compose;
mod deliver;
mod download;
mod incoming;
mod markup;
mod paste;
mod receive;
mod routing;
mod settings;

use anyhow::ensure;
use linktally_engine::budget::Limits;

use self::api::{Api, WEBHOOK_ADVICE};
pub use self::compose::write_to_chat;
use self::deliver::Pace;
pub use self::receive::run;
pub use self::settings::Settings;
use crate::front_ends::Remark;

/// Telegram's own server lets a bot download no larger file.
const LARGEST_DOWNLOAD: u64 = 20 << 20;
const LOCAL_ADVICE: &str = ". WARNING: `telegram.api_url` is not Telegram's own. If that server runs with --local, \
    no file can be read until `telegram.local_files` is set";

/// The state that receiving, composing and delivering share.
pub struct Telegram {
    api: Api,
    settings: Settings,
    pace: Pace,
    composer: TelegramComposer,
}

/// All that writing a reply needs. A child process has only this, and no connection.
pub struct TelegramComposer {
    attachment_bytes: u64,
    largest_download: u64,
}

impl TelegramComposer {
    pub fn new(settings: &Settings, limits: Limits) -> Self {
        let largest_download = if settings.local_files.is_some() { limits.unpacked_bytes } else { LARGEST_DOWNLOAD };
        Self { attachment_bytes: settings.attachment_bytes, largest_download }
    }
}

impl Telegram {
    pub fn new(settings: Settings, limits: Limits) -> anyhow::Result<Self> {
        Ok(Self {
            api: Api::new(&settings)?,
            pace: Pace::new(settings.messages_per_second),
            composer: TelegramComposer::new(&settings, limits),
            settings,
        })
    }

    /// Tries the token for `linktally check`. It takes no update, so it can run beside the service.
    pub async fn check(&self) -> anyhow::Result<Remark> {
        let name = self.api.check_login().await?;
        ensure!(!self.api.has_webhook().await, "{WEBHOOK_ADVICE}");
        if let Some(folder) = &self.settings.local_files {
            let text = format!("`telegram.local_files`: cannot read {}", folder.display());
            ensure!(folder.read_dir().is_ok(), Remark::new(text).about("telegram.local_files"));
        }
        // No call tells whether a server runs with `--local`.
        if self.settings.local_files.is_none() && !self.settings.is_telegrams_own_server() {
            return Ok(Remark::new(format!("logged in as @{name}{LOCAL_ADVICE}")).about("telegram.api_url"));
        }
        Ok(Remark::new(format!("logged in as @{name}")))
    }
}
