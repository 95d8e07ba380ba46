//! The `[telegram]` section of the settings.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use crate::front_ends::{Remark, web_url};

const TELEGRAMS_OWN_SERVER: &str = "https://api.telegram.org";
/// The guide and the example configuration show these ids.
const EXAMPLE_IDS: [&str; 3] = ["1234567", "7654321", "-1001234"];

#[derive(Deserialize)]
#[serde(default)]
pub struct Settings {
    pub token: SecretString,
    pub api_url: String,
    #[serde(deserialize_with = "crate::front_ends::list_as_written")]
    pub allow: Vec<String>,
    pub attachment_bytes: u64,
    pub messages_per_second: u32,
    /// The folder in which a local Bot API server keeps its files.
    pub local_files: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            token: SecretString::default(),
            api_url: TELEGRAMS_OWN_SERVER.to_owned(),
            allow: Vec::new(),
            attachment_bytes: 49_000_000,
            messages_per_second: 30,
            local_files: None,
        }
    }
}

impl Settings {
    pub fn validate(&self) -> anyhow::Result<()> {
        let is_token = self.token.expose_secret().split_once(':').is_some_and(|(id, secret)| {
            id.parse::<u64>().is_ok()
                && !secret.is_empty()
                && secret.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        });
        ensure!(
            is_token,
            Remark::on("telegram.token", "must be the token from BotFather, which looks like `123456:ABC-def`")
        );
        if let Some(name) = self.allow.iter().find(|entry| *entry != "*" && entry.parse::<i64>().is_err()) {
            let reason = "names change hands. The bot tells a stranger their id.";
            bail!(Remark::on("telegram.allow", format!("takes numeric ids or \"*\", not `{name}`: {reason}")));
        }
        ensure!(self.messages_per_second > 0, Remark::on("telegram.messages_per_second", "must be at least 1"));
        self.api_url().map(drop)
    }

    /// Names the entries of `allow` that look like a person's id, but are not.
    pub fn warnings(&self) -> Vec<Remark> {
        let bot_id = self.token.expose_secret().split(':').next();
        let warning = |entry: &String| {
            let what = match entry {
                _ if entry.starts_with(['+', '0']) => "a phone number",
                _ if Some(entry.as_str()) == bot_id => "the bot's own id",
                _ if EXAMPLE_IDS.contains(&entry.as_str()) => "only an example",
                _ => return None,
            };
            let predicate = format!("has {entry}, which is {what}. Message the bot, and it tells you your id");
            Some(Remark::on("telegram.allow", predicate))
        };
        self.allow.iter().filter_map(warning).collect()
    }

    /// Returns the URL without a closing slash, which teloxide would double.
    pub fn api_url(&self) -> anyhow::Result<Url> {
        let url = web_url(self.api_url.trim_end_matches('/'));
        url.ok_or_else(|| Remark::on("telegram.api_url", "must be an http(s) URL").into())
    }

    pub fn is_telegrams_own_server(&self) -> bool {
        self.api_url.trim_end_matches('/') == TELEGRAMS_OWN_SERVER
    }

    /// Returns the owner of a chat's history, or `None` for a user who is not allowed. Every group has an owner,
    /// because any of its members may be allowed.
    pub fn owner_of(&self, chat: i64) -> Option<String> {
        (chat < 0 || self.allows(&[Some(chat)])).then(|| format!("telegram:{chat}"))
    }

    /// Returns true if any of these users and chats is allowed.
    pub fn allows(&self, ids: &[Option<i64>]) -> bool {
        self.allow.iter().any(|entry| entry == "*" || entry.parse().is_ok_and(|id: i64| ids.contains(&Some(id))))
    }
}
