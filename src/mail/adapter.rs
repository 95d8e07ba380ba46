//! What receiving, composing and delivering share.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use super::credentials::Credentials;
use super::letter::Unfetched;
use super::sending::SendingGate;
use super::settings::Settings;
use crate::queue::{Metrics, WriteToChat};

/// The state that receiving, composing and delivering share.
pub struct Mail {
    pub(super) settings: Settings,
    pub(super) credentials: Credentials,
    pub(super) sending: SendingGate,
    pub(super) write_to_chat: WriteToChat,
    /// These mails were set aside, and the operator has asked for another try.
    pub(super) wanted_again: Mutex<Vec<Unfetched>>,
}

impl Mail {
    pub fn new(
        settings: Settings,
        data_dir: &Path,
        metrics: &Metrics,
        write_to_chat: WriteToChat,
    ) -> anyhow::Result<Self> {
        let credentials = Credentials::new(&settings, data_dir)?;
        let sending = SendingGate::new(metrics.watch("smtp", Duration::MAX));
        Ok(Self { settings, credentials, sending, write_to_chat, wanted_again: Mutex::default() })
    }
}
