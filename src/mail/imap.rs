//! The few IMAP commands that the adapter needs.
//!
//! Commands are run here and read up to their tagged answer, because async-imap's own methods misread answers. Its
//! FETCH, SEARCH and STORE take a tagged NO or a closed connection for an empty success, and its SELECT takes a warning
//! for a failure.

use anyhow::{Context, anyhow, bail};
use async_imap::error::Error;
use async_imap::imap_proto::{AttributeValue, MailboxDatum, Response, ResponseCode, Status};
use async_imap::{Authenticator, Client, Session};
use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use linktally_engine::words::{clip, printable};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::Mail;
use super::connection::{COMMAND_DEADLINE, Login, connection_failure, transfer_deadline, within};
use super::settings::Tls;
use crate::front_ends::Remark;

const IMPLICIT_TLS_PORT: u16 = 993;
const STARTTLS_PORT: u16 = 143;
const NO_GREETING: &str = "the server sent no IMAP greeting";
const REASON_CHARS: usize = 300;
const HEADER_BYTES: u64 = 1 << 18;

/// The server said no to one command. The connection is still good.
#[derive(Debug, thiserror::Error)]
#[error("the server refused {0}")]
pub struct Refused(String);

pub struct Mailbox {
    session: Session<TlsStream<TcpStream>>,
    /// The folder's UIDVALIDITY. When it changes, every UID has changed.
    pub validity: u32,
    /// The UID that the next mail to arrive will get.
    pub next_uid: Option<u32>,
}

#[derive(Default)]
pub struct Fetched {
    pub size: u64,
    /// The time at which the server received the mail, in seconds since 1970.
    pub received_at: Option<i64>,
    pub bytes: Vec<u8>,
}

impl Mailbox {
    pub async fn open(mail: &Mail) -> anyhow::Result<Self> {
        let (settings, server) = (&mail.settings, &mail.settings.imap);
        let login = mail.credentials.login(server).await?;
        let client = within(COMMAND_DEADLINE, connect(mail)).await.flatten();
        let client = client.map_err(|error| connection_failure("imap", &error))?;
        let username = settings.username(server);
        let logged_in = match &login {
            Login::Password(_) => within(COMMAND_DEADLINE, client.login(username, login.secret())).await?,
            Login::Token(_) => {
                let answer = format!("user={username}\u{1}auth=Bearer {}\u{1}\u{1}", login.secret());
                within(COMMAND_DEADLINE, client.authenticate("XOAUTH2", XOAuth2(answer))).await?
            }
        };
        let session = match logged_in {
            Ok(session) => session,
            Err((error, _)) => {
                mail.credentials.forget_token().await;
                let cause = format!("the login failed ({})", login.redacted(describe(error)));
                bail!(login.refusal(&cause, "imap"));
            }
        };
        let mut mailbox = Self { session, validity: 0, next_uid: None };
        mailbox
            .select(&settings.folder)
            .await
            .context(Remark::new("cannot open `email.folder`").about("email.folder"))?;
        Ok(mailbox)
    }

    async fn select(&mut self, folder: &str) -> anyhow::Result<()> {
        let name = modified_utf7(folder).replace('\\', "\\\\").replace('"', "\\\"");
        let (mut validity, mut next_uid) = (None, None);
        self.run(&format!("SELECT \"{name}\""), 0, |response| {
            let Response::Data { outcome, .. } = response else { return };
            match outcome.code {
                Some(ResponseCode::UidValidity(number)) => validity = Some(number),
                Some(ResponseCode::UidNext(number)) => next_uid = Some(number),
                _ => {}
            }
        })
        .await?;
        self.validity = validity.context("the server did not say the folder's UIDVALIDITY")?;
        self.next_uid = next_uid;
        Ok(())
    }

    /// Returns the UIDs above `last`, in order. A mail is listed if it was received on or after the day of `since`, or
    /// if its UID is at least `first_new`.
    pub async fn new_mail(&mut self, last: u32, since: i64, first_new: Option<u32>) -> anyhow::Result<Vec<u32>> {
        self.run("NOOP", 0, |_| {}).await?;
        let day = chrono::DateTime::from_timestamp(since, 0).unwrap_or_default();
        let mut criteria = day.format("SINCE %-d-%b-%Y").to_string();
        if let Some(first_new) = first_new {
            criteria = format!("OR {criteria} UID {first_new}:*");
        }
        let mut uids = Vec::new();
        self.run(&format!("UID SEARCH UID {}:* {criteria}", last.saturating_add(1)), 0, |response| {
            if let Response::MailboxData(MailboxDatum::Search(found)) = response {
                // The range `n:*` includes the newest mail even if its UID is below `n`.
                uids.extend(found.iter().filter(|uid| **uid > last));
            }
        })
        .await?;
        uids.sort_unstable();
        Ok(uids)
    }

    pub async fn header(&mut self, uid: u32) -> anyhow::Result<Fetched> {
        self.fetch(uid, &format!("RFC822.SIZE INTERNALDATE BODY.PEEK[HEADER]<0.{HEADER_BYTES}>"), HEADER_BYTES).await
    }

    /// Returns the header of the newest mail, or `None` if the folder is empty.
    pub async fn newest_header(&mut self) -> anyhow::Result<Option<Vec<u8>>> {
        let Some(uid) = self.new_mail(0, 0, None).await?.pop() else { return Ok(None) };
        Ok(Some(self.header(uid).await?.bytes))
    }

    pub async fn whole(&mut self, uid: u32, size: u64) -> anyhow::Result<Vec<u8>> {
        Ok(self.fetch(uid, "BODY.PEEK[]", size).await?.bytes)
    }

    pub async fn mark_read(&mut self, uid: u32) -> anyhow::Result<()> {
        self.run(&format!("UID STORE {uid} +FLAGS.SILENT (\\Seen)"), 0, |_| {}).await
    }

    async fn fetch(&mut self, uid: u32, items: &str, size: u64) -> anyhow::Result<Fetched> {
        let mut fetched = Fetched::default();
        self.run(&format!("UID FETCH {uid} (UID {items})"), size, |response| {
            let Response::Fetch(_, attributes) = response else { return };
            if !attributes.contains(&AttributeValue::Uid(uid)) {
                return;
            }
            for attribute in attributes.iter() {
                match attribute {
                    AttributeValue::Rfc822Size(size) => fetched.size = u64::from(*size),
                    AttributeValue::InternalDate(date) => {
                        let date = mail_parser::DateTime::parse_rfc822(&date.replacen('-', " ", 2));
                        fetched.received_at = date.map(|date| date.to_timestamp());
                    }
                    AttributeValue::BodySection { data: Some(bytes), .. } => fetched.bytes = bytes.to_vec(),
                    _ => {}
                }
            }
        })
        .await?;
        if fetched.bytes.is_empty() {
            bail!(Refused(format!("to hand over mail {uid}")));
        }
        Ok(fetched)
    }

    /// Runs a command, and hands each untagged response to `take`. `size` is the number of bytes to allow time for.
    async fn run(&mut self, command: &str, size: u64, mut take: impl FnMut(&Response<'_>)) -> anyhow::Result<()> {
        let exchange = async {
            let sent = self.session.run_command(command).await.map_err(describe)?;
            loop {
                let response = self.session.read_response().await.map_err(|error| describe(error.into()))?;
                match response.context("the server closed the connection")?.parsed() {
                    Response::Done { tag, status: Status::Ok, .. } if *tag == sent => return Ok(()),
                    Response::Done { tag, outcome, .. } if *tag == sent => {
                        let reason = printable(&clip(outcome.information.as_deref().unwrap_or_default(), REASON_CHARS));
                        bail!(Refused(format!("`{command}`: {reason}")))
                    }
                    other => take(other),
                }
            }
        };
        within(transfer_deadline(size), exchange).await?
    }
}

async fn connect(mail: &Mail) -> anyhow::Result<Client<TlsStream<TcpStream>>> {
    let server = &mail.settings.imap;
    let mut stream = TcpStream::connect((server.host.as_str(), server.port(IMPLICIT_TLS_PORT, STARTTLS_PORT))).await?;
    stream.set_nodelay(true)?;
    if server.tls() == Tls::Starttls {
        let mut plain = Client::new(stream);
        plain.read_response().await.ok().flatten().context(NO_GREETING)?;
        plain.run_command_and_check_ok("STARTTLS", None).await.map_err(describe)?;
        stream = plain.into_inner();
    }
    let secured =
        TlsConnector::from(mail.credentials.tls.clone()).connect(server.host.clone().try_into()?, stream).await;
    let mut client = Client::new(secured?);
    if server.tls() == Tls::Implicit {
        client.read_response().await.ok().flatten().context(NO_GREETING)?;
    }
    Ok(client)
}

/// Spells a folder's name as IMAP wants it (RFC 3501, 5.1.3). A name that is already spelt so is left alone.
fn modified_utf7(name: &str) -> String {
    const BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::IMAP_MUTF7, NO_PAD);
    let is_direct = |c: &char| (' '..='~').contains(c);
    let is_shift = |after: &str| {
        after.split_once('-').is_some_and(|(code, _)| BASE64.decode(code).is_ok_and(|bytes| bytes.len() % 2 == 0))
    };
    let chars: Vec<char> = name.chars().collect();
    if chars.iter().all(is_direct) && name.split('&').skip(1).all(is_shift) {
        return name.to_owned();
    }
    let spell = |run: &[char]| match String::from_iter(run) {
        text if is_direct(&run[0]) => text.replace('&', "&-"),
        text => format!("&{}-", BASE64.encode(text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>())),
    };
    chars.chunk_by(|a, b| is_direct(a) == is_direct(b)).map(spell).collect()
}

/// Of a broken connection, only the kind of error is shown, because the text of a parse error would hold the mail.
fn describe(error: Error) -> anyhow::Error {
    match error {
        Error::No(words) | Error::Bad(words) => {
            // async-imap hands the server's words over as `code: None, info: Some("...")`.
            let said = words.split_once("info: Some(\"").and_then(|(_, rest)| rest.strip_suffix("\")"));
            anyhow!(said.unwrap_or(&words).to_owned())
        }
        Error::Io(error) => anyhow!("the connection broke: {}", error.kind()),
        Error::ConnectionLost => anyhow!("the server closed the connection"),
        _ => anyhow!("the exchange was not valid IMAP"),
    }
}

/// Sends the token once. A refusal comes as a second challenge, which must get an empty answer.
struct XOAuth2(String);

impl Authenticator for XOAuth2 {
    type Response = String;

    fn process(&mut self, _challenge: &[u8]) -> String {
        std::mem::take(&mut self.0)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn folder_names_are_spelt_as_imap_wants() {
        let spelt = ["Prüfung", "Pr&APw-fung", "R&D", "台北"].map(super::modified_utf7);
        assert_eq!(spelt, ["Pr&APw-fung", "Pr&APw-fung", "R&-D", "&U,BTFw-"]);
    }
}
