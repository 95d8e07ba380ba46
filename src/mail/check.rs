//! Tries each login for `linktally check`, and names the traps that providers set.

use anyhow::anyhow;

use super::adapter::Mail;
use super::imap::Mailbox;

/// What a server says, and what is behind it.
const TRAPS: [(&str, &str); 6] = [
    ("aadsts700025", "The application is a public client, so remove `email.oauth.client_secret`."),
    (
        "invalid_grant",
        "Google ends a refresh token after seven days while the application is in \"Testing\": publish it.",
    ),
    ("authenticated but not connected", "IMAP is off for this mailbox, or the token is another mailbox's."),
    ("5.7.139", "Turn on Authenticated SMTP for the mailbox. Entra's security defaults turn it off."),
    ("smtpclientauthentication", "Turn on Authenticated SMTP for the mailbox. Entra's security defaults turn it off."),
    (".password`", "Docker Compose expands `$` in an `env_file` value, unless that stands in single quotes."),
];

impl Mail {
    pub async fn check_imap(&self) -> anyhow::Result<String> {
        Mailbox::open(self).await.map_err(with_trap)?;
        Ok(format!("logged in, and opened {}", self.settings.folder))
    }

    pub async fn check_smtp(&self) -> anyhow::Result<String> {
        self.try_smtp_login().await.map_err(with_trap)?;
        Ok("logged in".to_owned())
    }
}

fn with_trap(error: anyhow::Error) -> anyhow::Error {
    let words = format!("{error:#}");
    match TRAPS.iter().find(|(mark, _)| words.to_lowercase().contains(mark)) {
        Some((_, trap)) => anyhow!("{words}. {trap}"),
        None => error,
    }
}
