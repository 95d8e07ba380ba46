//! The mail front end. It polls a mailbox over IMAP, and answers over SMTP.

mod authentication;
mod check;
mod compose;
mod confirmation;
mod connection;
mod header;
mod imap;
mod letter;
mod mime;
mod policy;
mod receive;
mod recipients;
mod routed;
mod routes;
mod settings;
mod smtp;
mod watch;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use self::connection::Credentials;
use self::letter::Unfetched;
pub use self::receive::run;
pub use self::settings::Settings;
use self::smtp::SendingGate;
use crate::queue::{Metrics, WriteToChat};

/// The state that receiving, composing and delivering share.
pub struct Mail {
    settings: Arc<Settings>,
    composer: MailComposer,
    credentials: Credentials,
    sending: SendingGate,
    /// These mails were set aside, and the operator has asked for another try.
    wanted_again: Mutex<Vec<Unfetched>>,
}

/// All that writing a reply needs. A child process has only this, and no connection.
pub struct MailComposer {
    pub settings: Arc<Settings>,
    pub write_to_chat: WriteToChat,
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
        let settings = Arc::new(settings);
        let composer = MailComposer { settings: Arc::clone(&settings), write_to_chat };
        Ok(Self { settings, composer, credentials, sending, wanted_again: Mutex::default() })
    }
}
