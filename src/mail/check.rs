//! Tries each login for `linktally check`, and names the traps that providers set.

use anyhow::anyhow;
use linktally_engine::words::printable;

use super::adapter::Mail;
use super::authentication::top_server_name;
use super::header::Header;
use super::imap::Mailbox;
use super::settings::Unverified;

/// What a server says, and what is behind it.
const TRAPS: [(&str, &str); 9] = [
    ("application-specific password", "Google takes only an app password here, and not the account's own."),
    ("basicauthblocked", "Microsoft takes no password here, so use `email.oauth`."),
    ("basic authentication is disabled", "Microsoft takes no password here, so use `email.oauth`."),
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
        let mut mailbox = Mailbox::open(self).await.map_err(with_trap)?;
        let newest = mailbox.newest_header().await?;
        let verification = self.verification(newest.as_deref().map(Header::parse).as_ref());
        Ok(format!("logged in, and opened {}. {verification}", self.settings.folder))
    }

    /// Says whether senders can be verified, and which server wrote the results on the newest mail.
    fn verification(&self, newest: Option<&Header<'_>>) -> String {
        let seen = match newest.map(top_server_name) {
            None => "The mailbox is empty: send it a mail from outside, and check again.".to_owned(),
            Some(None) => "The newest mail has no Authentication-Results.".to_owned(),
            Some(Some(None)) => "The newest mail has Authentication-Results with no id.".to_owned(),
            Some(Some(Some(id))) => format!("The newest mail has Authentication-Results from `{}`.", printable(&id)),
        };
        if self.settings.server_writes_results() {
            return format!("Senders can be verified. {seen}");
        }
        let effect = match self.settings.unverified() {
            Unverified::Believed => "a mail with a forged From is remembered and routed",
            Unverified::Answered | Unverified::Ignored => {
                "a crawl is remembered only once its sender confirms it, and no route works"
            }
        };
        format!(
            "WARNING: senders cannot be verified, so {effect}. {seen} \
             If your server writes that header on every mail, set `email.authserv_id` to its id."
        )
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
