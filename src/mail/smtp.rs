//! Sends a stored reply. It runs the SMTP commands one by one, because the answer to the final dot needs a deadline of
//! its own.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::anyhow;
use lettre::Address;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, Certificate, TlsParameters};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use lettre::transport::smtp::{Error, commands};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use super::Mail;
use super::connection::{COMMAND_DEADLINE, Login, connection_failure, transfer_deadline, within};
use super::letter::{self, Letter};
use super::settings::Tls;
use crate::front_ends::Remark;
use crate::queue::{Channel, Deliver, Liveness, Setback};
use crate::store::Payload;
use crate::sync::lock;

/// RFC 5321, 4.5.3.2.6, asks for this wait. The server may already have the mail, so giving up sooner could send it
/// twice.
const FINAL_DOT_DEADLINE: Duration = Duration::from_secs(600);
const QUIT_DEADLINE: Duration = Duration::from_secs(2);
const IMPLICIT_TLS_PORT: u16 = 465;
const STARTTLS_PORT: u16 = 587;
/// With these codes and words, Zoho, Microsoft and Gmail say that the whole account may not send for now.
const ACCOUNT_BLOCK_CODES: [&str; 8] =
    ["5.4.5", "5.4.6", "5.1.8", "5.2.251", "5.2.252", "5.2.253", "5.2.254", "5.2.255"];
const ACCOUNT_BLOCK_WORDS: [&str; 5] =
    ["submissionquota", "sending limit", "sending quota", "rate limit", "unusual sending"];
const MAILBOX_FULL: &str = "5.2.2";

/// Microsoft 365 allows no more connections at once.
const CONNECTIONS: u32 = 3;
/// The first pause is short, because an expired token is fixed at once. The later ones are long, because each try may
/// prolong a real block.
const PAUSES_SECONDS: [u64; 6] = [3, 30, 120, 300, 900, 1800];

/// The kind of a failure, which decides whether the mail is tried again and whether all sending pauses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum FailureKind {
    Connection,
    Login,
    Account,
    Later,
    TooBig,
    Refused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    Greeting,
    Login,
    Mail,
}

struct SendFailure {
    kind: FailureKind,
    cause: Remark,
}

impl Deliver for Mail {
    const CHANNEL: Channel = Channel::Mail;

    fn replies_per_hour(&self) -> Option<u32> {
        Some(self.settings.replies_per_hour)
    }

    async fn turn(&self, _: &str) -> impl Send {
        self.sending.turn().await
    }

    async fn deliver(&self, payload: &Payload, part: &str) -> Result<(), Setback> {
        let letter: Letter = payload.read_json(letter::FILE)?;
        let mut sent = self.send(&letter.answer_to, &payload.read(part)?).await;
        if matches!(sent, Err(SendFailure { kind: FailureKind::TooBig, .. })) && payload.has(letter::BARE_REPLY_FILE) {
            sent = self.send(&letter.answer_to, &payload.read(letter::BARE_REPLY_FILE)?).await;
        }
        match sent.as_ref().map_err(|failure| failure.kind) {
            Err(FailureKind::Connection) => drop(self.sending.liveness.record_failure()),
            Err(FailureKind::Login | FailureKind::Account) => {
                tracing::warn!(pause = ?self.sending.record_block(), "all sending pauses")
            }
            _ => self.sending.record_success(),
        }
        sent.map_err(|SendFailure { kind, cause }| match kind {
            FailureKind::Login | FailureKind::Account => Setback::Outage(cause.text),
            FailureKind::Connection | FailureKind::Later => Setback::passing(cause),
            FailureKind::TooBig | FailureKind::Refused => Setback::Final(cause.text),
        })
    }
}

impl Mail {
    pub(super) async fn try_smtp_login(&self) -> anyhow::Result<()> {
        let (mut connection, _) = self.log_in().await.map_err(|failure| failure.cause)?;
        within(QUIT_DEADLINE, connection.quit()).await.ok();
        Ok(())
    }

    async fn send(&self, to: &str, mail: &[u8]) -> Result<(), SendFailure> {
        let refused =
            |cause: &dyn std::fmt::Display| SendFailure { kind: FailureKind::Refused, cause: Remark::new(cause) };
        let from: Address = self.settings.address.parse().map_err(|error| refused(&error))?;
        let recipient: Address = to.parse().map_err(|error| refused(&error))?;
        let (mut connection, login) = self.log_in().await?;
        let offers = |extension: Extension| connection.server_info().supports_feature(extension);
        let needs_utf8 = !to.is_ascii() || !self.settings.address.is_ascii();
        if needs_utf8 && !offers(Extension::SmtpUtfEight) {
            return Err(refused(&"the address needs SMTPUTF8, which the server lacks"));
        }
        let mut parameters = Vec::new();
        if needs_utf8 {
            parameters.push(MailParameter::SmtpUtfEight);
        }
        if !mail.is_ascii() && offers(Extension::EightBitMime) {
            parameters.push(MailParameter::Body(MailBodyParameter::EightBitMime));
        }
        let sent = async {
            let envelope = async {
                connection.command(commands::Mail::new(Some(from), parameters)).await?;
                connection.command(commands::Rcpt::new(recipient, Vec::new())).await?;
                connection.command(commands::Data).await
            };
            step(Stage::Mail, &login, COMMAND_DEADLINE, envelope).await?;
            let deadline = transfer_deadline(mail.len() as u64) + FINAL_DOT_DEADLINE;
            step(Stage::Mail, &login, deadline, connection.message(mail)).await
        };
        let sent = sent.await.map(drop);
        within(QUIT_DEADLINE, connection.quit()).await.ok();
        sent
    }

    async fn log_in(&self) -> Result<(AsyncSmtpConnection, Login), SendFailure> {
        let server = &self.settings.smtp;
        let no_login = |error| SendFailure { kind: FailureKind::Login, cause: Remark::from_error(&error) };
        let login = self.credentials.login(server).await.map_err(no_login)?;
        let mut connection = step(Stage::Greeting, &login, COMMAND_DEADLINE, self.connect()).await?;
        let mechanisms: &[Mechanism] = match login {
            Login::Token(_) => &[Mechanism::Xoauth2],
            Login::Password(_) => &[Mechanism::Plain, Mechanism::Login],
        };
        let credentials = Credentials::new(self.settings.username(server).to_owned(), login.secret().to_owned());
        let authenticate = connection.auth(mechanisms, &credentials);
        if let Err(failure) = step(Stage::Login, &login, COMMAND_DEADLINE, authenticate).await {
            self.credentials.forget_token().await;
            return Err(failure);
        }
        Ok((connection, login))
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection, Error> {
        let server = &self.settings.smtp;
        let mut tls = TlsParameters::builder(server.host.clone());
        for root in &self.credentials.extra_roots {
            tls = tls.add_root_certificate(Certificate::from_der(root.to_vec())?);
        }
        let tls = tls.build_rustls()?;
        let address = (server.host.as_str(), server.port(IMPLICIT_TLS_PORT, STARTTLS_PORT));
        let name = ClientId::Domain(self.settings.hello_name());
        if server.tls() == Tls::Implicit {
            return AsyncSmtpConnection::connect_tokio1(address, None, &name, Some(tls), None).await;
        }
        let mut connection = AsyncSmtpConnection::connect_tokio1(address, None, &name, None, None).await?;
        connection.starttls(tls, &name).await?;
        Ok(connection)
    }
}

async fn step<T>(
    stage: Stage,
    login: &Login,
    deadline: Duration,
    call: impl Future<Output = Result<T, Error>>,
) -> Result<T, SendFailure> {
    let error = match within(deadline, call).await {
        Ok(Ok(done)) => return Ok(done),
        Ok(Err(error)) if stage == Stage::Greeting && error.is_response() => {
            anyhow!("the server sent no SMTP greeting")
        }
        Ok(Err(error)) => error.into(),
        Err(silence) => silence,
    };
    let status = error.downcast_ref().and_then(Error::status).map(u16::from);
    let words = login.redacted(&error);
    let kind = failure_kind(stage, status, &words);
    let cause = match kind {
        FailureKind::Login => login.refusal(&words, "smtp"),
        _ if stage == Stage::Greeting && status.is_none() => connection_failure("smtp", &error),
        _ if stage == Stage::Greeting => {
            let text = format!("{words}: check `email.smtp.host` and `email.hello_name`");
            Remark::new(text).about("email.smtp.host").about("email.hello_name")
        }
        _ => Remark::new(words),
    };
    Err(SendFailure { kind, cause })
}

/// Sorts a failure by the server's answer. The status alone is not enough, because a refused login and a spent quota
/// are 5xx too, yet the reply can be sent later.
fn failure_kind(stage: Stage, status: Option<u16>, words: &str) -> FailureKind {
    let words = words.to_lowercase();
    let mentions = |marks: &[&str]| marks.iter().any(|mark| words.contains(mark));
    let has_code = |code: &str| words.split(|c: char| !c.is_ascii_digit() && c != '.').any(|word| word == code);
    match (stage, status) {
        (Stage::Login, None) if mentions(&["challenge", "authentication"]) => FailureKind::Login,
        (Stage::Greeting, _) | (_, None) => FailureKind::Connection,
        _ if ACCOUNT_BLOCK_CODES.into_iter().any(has_code) || mentions(&ACCOUNT_BLOCK_WORDS) => FailureKind::Account,
        // Microsoft answers 554 when the sender's own mailbox has no room for the sent copy.
        (_, Some(554)) if has_code(MAILBOX_FULL) && !mentions(&["recipient"]) => FailureKind::Account,
        (Stage::Login, _) | (_, Some(454 | 530 | 534 | 535 | 538)) => FailureKind::Login,
        (_, Some(..500)) => FailureKind::Later,
        _ if has_code(MAILBOX_FULL) || mentions(&["quota", "too many"]) => FailureKind::Later,
        _ if status == Some(552) || mentions(&["5.3.4", "5.2.270"]) => FailureKind::TooBig,
        _ => FailureKind::Refused,
    }
}

/// Limits the number of SMTP connections, and pauses them all while the provider blocks the account.
pub struct SendingGate {
    pub liveness: Arc<Liveness>,
    connections: Semaphore,
    block: Mutex<Option<AccountBlock>>,
}

#[derive(Clone, Copy)]
struct AccountBlock {
    until: Instant,
    /// The number of pauses that this block has caused before this one.
    repeats: usize,
}

impl SendingGate {
    pub fn new(liveness: Arc<Liveness>) -> Self {
        Self { liveness, connections: Semaphore::new(CONNECTIONS as usize), block: Mutex::new(None) }
    }

    /// Waits until a mail may be sent. After a pause, one send takes all permits, and so finds out alone whether the
    /// block is over.
    pub async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        loop {
            let is_blocked = lock(&self.block).is_some();
            let mut permit = self.connections.acquire_many(if is_blocked { CONNECTIONS } else { 1 }).await.ok()?;
            let block = *lock(&self.block);
            match block {
                None => return permit.split(1),
                Some(block) if is_blocked => {
                    tokio::time::sleep_until(block.until).await;
                    return Some(permit);
                }
                // The block began during the wait.
                Some(_) => {}
            }
        }
    }

    /// Starts a pause, and returns its length.
    pub fn record_block(&self) -> Duration {
        self.liveness.record_outage();
        let (mut block, now) = (lock(&self.block), Instant::now());
        let repeats = match *block {
            // Another connection met the same block a moment ago.
            Some(known) if known.until > now => return known.until - now,
            Some(known) => known.repeats + 1,
            None => 0,
        };
        let pause = Duration::from_secs(PAUSES_SECONDS[repeats.min(PAUSES_SECONDS.len() - 1)]);
        *block = Some(AccountBlock { until: now + pause, repeats });
        pause
    }

    /// Records that the server took the account's mail, or refused only one recipient. This ends a block only after its
    /// pause, because a send that began before the block proves nothing.
    pub fn record_success(&self) {
        let mut block = lock(&self.block);
        block.take_if(|block| block.until <= Instant::now());
        if block.is_none() {
            self.liveness.record_progress();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::queue::Metrics;

    #[test]
    fn only_a_refusal_of_the_mail_itself_is_final() {
        for (stage, status, words, expected) in [
            (Stage::Mail, Some(550), "5.1.1 no such user", FailureKind::Refused),
            (Stage::Mail, Some(550), "5.4.5 Daily user sending limit exceeded", FailureKind::Account),
            (Stage::Mail, Some(550), "5.4.6 Unusual sending activity detected", FailureKind::Account),
            (Stage::Mail, Some(550), "5.2.251 Sender throttled", FailureKind::Account),
            (
                Stage::Mail,
                Some(550),
                "5.2.255 Sender throttled due to continuous invalid recipients",
                FailureKind::Account,
            ),
            (
                Stage::Mail,
                Some(554),
                "5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException",
                FailureKind::Account,
            ),
            (Stage::Mail, Some(552), "5.2.2 mailbox full", FailureKind::Later),
            (Stage::Mail, Some(554), "5.2.2 Recipient address rejected: mailbox full", FailureKind::Later),
            (Stage::Mail, Some(550), "5.7.1 relaying denied for 10.5.1.8", FailureKind::Refused),
            (Stage::Login, Some(554), "5.1.8 Email outgoing blocked", FailureKind::Account),
            (Stage::Login, Some(454), "4.7.0 Too many login attempts", FailureKind::Login),
            (Stage::Login, Some(535), "5.7.8 bad credentials", FailureKind::Login),
            (Stage::Login, Some(550), "5.7.1 no", FailureKind::Login),
            (Stage::Mail, Some(552), "5.3.4 message too big", FailureKind::TooBig),
            (Stage::Mail, Some(554), "5.2.270 message size exceeds the maximum", FailureKind::TooBig),
            (Stage::Greeting, Some(554), "no service for you", FailureKind::Connection),
            (Stage::Mail, None, "connection reset", FailureKind::Connection),
        ] {
            assert_eq!(failure_kind(stage, status, words), expected, "{words}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_block_backs_off_to_many_minutes_and_ends_with_one_success() {
        let metrics = Metrics::default();
        let sending = SendingGate::new(metrics.watch("smtp", Duration::MAX));
        for seconds in PAUSES_SECONDS {
            let blocked_at = Instant::now();
            assert_eq!([sending.record_block(), sending.record_block()], [Duration::from_secs(seconds); 2]);
            assert_eq!(sending.turn().await.unwrap().num_permits(), 3);
            assert!(blocked_at.elapsed().as_secs() >= seconds && metrics.connections() == [("smtp", false)]);
        }
        sending.record_success();
        assert_eq!((sending.turn().await.unwrap().num_permits(), metrics.connections()), (1, vec![("smtp", true)]));
    }
}
