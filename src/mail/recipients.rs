//! Sends mail and chat messages to people who asked nothing: a route's recipients, and `email.notify`.

use anyhow::bail;
use sha2::{Digest, Sha256};

use super::MailComposer;
use super::letter::{self, Letter};
use super::settings::is_address;
use crate::front_ends::Remark;
use crate::queue::{Channel, Handover, Job};
use crate::reply::Reply;

pub enum Recipient<'a> {
    Mail(&'a str),
    Chat(i64),
}

impl<'a> Recipient<'a> {
    pub fn parse(written: &'a str) -> Self {
        let chat = written.strip_prefix("telegram:").and_then(|chat| chat.parse().ok());
        chat.map_or(Self::Mail(written), Self::Chat)
    }
}

/// Checks a list of recipients. `key` is the setting that holds the list.
pub fn validate(recipients: &[String], key: &str, own_address: &str, has_telegram: bool) -> anyhow::Result<()> {
    for recipient in recipients {
        match Recipient::parse(recipient) {
            Recipient::Mail(address) if !is_address(address) || address.eq_ignore_ascii_case(own_address) => {
                bail!(Remark::on(key, "takes addresses, but not the bot's own, and chats such as `telegram:-1001234`"))
            }
            Recipient::Chat(_) if !has_telegram => {
                bail!(Remark::on(key, "names a chat, but `telegram.token` is not set"))
            }
            Recipient::Mail(_) | Recipient::Chat(_) => {}
        }
    }
    Ok(())
}

pub struct Outgoing<'a> {
    /// The same key reaches each recipient only once, however often the request is retried.
    pub key: String,
    pub subject: String,
    pub reply: &'a Reply,
}

impl MailComposer {
    /// Each recipient gets a stored reply of their own, so that one who cannot be reached holds up no other.
    pub(super) fn hand_over<'a>(
        &self,
        job: &Job,
        outgoing: &Outgoing<'_>,
        recipients: impl IntoIterator<Item = &'a String>,
    ) -> anyhow::Result<Vec<Handover>> {
        let digest = format!("{:x}", Sha256::digest(&outgoing.key));
        let handover = |written: &String| {
            let payload = job.context.store.new_payload()?;
            let (channel, recipient, parts) = match Recipient::parse(written) {
                Recipient::Chat(chat) => {
                    (Channel::Telegram, chat.to_string(), (self.write_to_chat)(outgoing.reply, chat, &payload)?)
                }
                Recipient::Mail(address) => {
                    let letter = Letter {
                        answer_to: address.to_owned(),
                        digest: digest.clone(),
                        result: Some(outgoing.subject.clone()),
                        brand_name: job.context.brand.name.as_deref().map(str::to_owned),
                        ..Letter::default()
                    };
                    payload.write_json(letter::FILE, &letter)?;
                    (Channel::Mail, address.to_lowercase(), self.write_reply(outgoing.reply, &letter, &payload)?)
                }
            };
            let key = format!("handover:{digest}:{recipient}");
            Ok(Handover { channel, recipient, key, payload, parts })
        };
        recipients.into_iter().map(handover).collect()
    }
}
