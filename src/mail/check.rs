//! Tries each login for `linktally check`, and names the traps that providers set.

use linktally_engine::words::printable;

use super::Mail;
use super::authentication::{has_results_from, top_server_name};
use super::header::MailHeader;
use super::imap::Mailbox;
use super::settings::Unverified;
use crate::front_ends::{Remark, is_set_by_variable};

/// Each entry holds words from a server's refusal, in lower case, and the advice that they call for.
const TRAPS: [(&str, &str); 8] = [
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
];
const PASSWORD_TRAP: &str = "Many providers take only an app password here, and not the one that you sign in with.";
const VARIABLE_TRAP: &str = "Docker Compose expands `$` in an `env_file` value, unless that stands in single quotes.";

impl Mail {
    pub async fn check_imap(&self) -> anyhow::Result<Remark> {
        let mut mailbox = Mailbox::open(self).await.map_err(with_trap)?;
        let newest = mailbox.newest_header().await?;
        let mut done = self.verification(newest.as_deref().map(MailHeader::parse).as_ref());
        done.text = format!("logged in, and opened {}. {done}", self.settings.folder);
        Ok(done)
    }

    /// Says whether senders can be verified, and which server wrote the results on the newest mail.
    fn verification(&self, newest: Option<&MailHeader<'_>>) -> Remark {
        let seen = match newest.map(top_server_name) {
            None => "The mailbox is empty: send it a mail from outside, and check again.".to_owned(),
            Some(None) => "The newest mail has no Authentication-Results.".to_owned(),
            Some(Some(None)) => "The newest mail has Authentication-Results with no id.".to_owned(),
            Some(Some(Some(id))) => format!("The newest mail has Authentication-Results from `{}`.", printable(&id)),
        };
        if let (Some(id), Some(newest)) = (&self.settings.authserv_id, newest)
            && !has_results_from(newest, id)
        {
            let warning = format!(
                "WARNING: `email.authserv_id` is `{id}`, but no server of that name checked the newest mail. {seen} \
                 If that mail came from outside, the setting is wrong, so no sender is verified and no route works."
            );
            return Remark::new(warning).about("email.authserv_id");
        }
        if self.settings.server_writes_results() {
            return Remark::new(format!("Senders can be verified. {seen}"));
        }
        let effect = match self.settings.unverified() {
            Unverified::Believed => "a mail with a forged From is remembered and routed",
            Unverified::Answered | Unverified::Ignored => {
                "a crawl is remembered only once its sender confirms it, and no route works"
            }
        };
        let warning = format!(
            "WARNING: senders cannot be verified, so {effect}. {seen} \
             If your server writes an Authentication-Results header on every mail, set `email.authserv_id` to the id in it."
        );
        Remark::new(warning).about("email.authserv_id")
    }

    pub async fn check_smtp(&self) -> anyhow::Result<Remark> {
        self.try_smtp_login().await.map_err(with_trap)?;
        Ok(Remark::new("logged in"))
    }
}

fn with_trap(error: anyhow::Error) -> anyhow::Error {
    let mut remark = Remark::from_error(&error);
    let words = remark.text.to_lowercase();
    let known_trap = TRAPS.iter().find(|(mark, _)| words.contains(mark)).map(|(_, trap)| *trap);
    let password_key = remark.keys.iter().find(|key| key.ends_with(".password"));
    let password_trap = password_key.map(|key| if is_set_by_variable(key) { VARIABLE_TRAP } else { PASSWORD_TRAP });
    if let Some(trap) = known_trap.or(password_trap) {
        remark.text = format!("{}. {trap}", remark.text);
    }
    remark.into()
}
