//! The `[web]` section of the settings.

use std::collections::{BTreeMap, HashSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::ensure;
use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use crate::front_ends::{Remark, is_example_host, web_url};

const SHORTEST_KEY: usize = 20;
const HOW_TO_MAKE_A_KEY: &str = "To make a key, run `openssl rand -hex 24`, or `(New-Guid).Guid` in PowerShell";
const SHORTEST_WEBHOOK_SECRET_BYTES: usize = 16;
const HOUR_SECONDS: f64 = 3600.0;

#[derive(Deserialize)]
#[serde(default)]
pub struct Settings {
    port: u16,
    address: IpAddr,
    public_url: Option<String>,
    pub(super) anonymous: bool,
    pub(super) anonymous_bytes: u64,
    pub(super) keep_hours: f64,
    pub(super) keys: BTreeMap<String, KeySettings>,
    /// This is true for `linktally web`, whose only user sits at this machine.
    #[serde(skip)]
    pub is_local: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            port: 8080,
            address: Ipv4Addr::LOCALHOST.into(),
            public_url: None,
            anonymous: false,
            anonymous_bytes: 5_000_000_000,
            keep_hours: 24.0,
            keys: BTreeMap::new(),
            is_local: false,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct KeySettings {
    pub key: SecretString,
    pub tasks_per_month: Option<u32>,
    /// The URL is treated as a secret, because it may hold a token.
    pub(super) webhook_url: Option<SecretString>,
    webhook_secret: Option<SecretString>,
}

impl Settings {
    pub fn local(port: u16) -> Self {
        Self { port, is_local: true, ..Self::default() }
    }

    pub fn socket(&self) -> SocketAddr {
        (self.address, self.port).into()
    }

    /// Returns the public address, without a closing slash.
    pub fn public_url(&self) -> Option<String> {
        Some(Url::parse(self.public_url.as_deref()?).ok()?.origin().ascii_serialization())
    }

    pub fn keep_results(&self) -> Duration {
        Duration::try_from_secs_f64(self.keep_hours * HOUR_SECONDS).unwrap_or(Duration::MAX)
    }

    pub fn validate(&self) -> anyhow::Result<()> {
        ensure!(self.keep_hours >= 0.0, Remark::on("web.keep_hours", "cannot be negative"));
        let is_origin = |url: Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
        ensure!(
            self.public_url.as_deref().is_none_or(|url| web_url(url).is_some_and(is_origin)),
            Remark::on("web.public_url", "must be an address with no path, such as https://links.example.com")
        );
        let mut seen = HashSet::new();
        for (name, key) in &self.keys {
            let secret = key.key.expose_secret();
            let mistake = |predicate: &str| Remark::on(format!("web.keys.{name}.key"), predicate);
            let too_short = format!("must have {SHORTEST_KEY} characters or more. {HOW_TO_MAKE_A_KEY}");
            ensure!(secret.len() >= SHORTEST_KEY, mistake(&too_short));
            let fits_a_header = secret.bytes().all(|byte| byte.is_ascii_graphic());
            ensure!(
                fits_a_header,
                mistake(&format!("must have no spaces, accents or curly quotes. {HOW_TO_MAKE_A_KEY}"))
            );
            ensure!(seen.insert(secret), mistake("is another key's too"));
            key.webhook(name)?;
        }
        Ok(())
    }

    pub fn warning(&self) -> Option<Remark> {
        let url = self.public_url.as_deref()?;
        is_example_host(web_url(url)?.host_str()?).then(|| Remark::on_example("web.public_url", url))
    }

    /// Returns the owner of a key's tasks and history, or `None` if there is no such key.
    pub fn owner_of(&self, key_name: &str) -> Option<String> {
        self.keys.contains_key(key_name).then(|| owner_of_key(key_name))
    }

    /// Describes the settings in one line, for `linktally check`.
    pub fn describe(&self) -> String {
        let page = match (self.anonymous, self.keys.is_empty()) {
            (true, _) => "the page is open to anyone",
            (false, false) => "the page needs a key",
            (false, true) => "`anonymous` is off, so nobody can count here",
        };
        let hooks = self.keys.values().filter(|key| key.webhook_url.is_some()).count();
        format!("on {}, keys: {}, webhooks: {hooks} (not called), {page}", self.socket(), self.keys.len())
    }
}

impl KeySettings {
    /// Returns the webhook's URL and the secret that signs it, if the key has a webhook. `name` is the key's name.
    pub fn webhook(&self, name: &str) -> anyhow::Result<Option<(Url, Vec<u8>)>> {
        let Some(url) = &self.webhook_url else { return Ok(None) };
        let mistake = |key: &str, predicate: &str| Remark::on(format!("web.keys.{name}.{key}"), predicate);
        let url = web_url(url.expose_secret()).ok_or_else(|| mistake("webhook_url", "must be an http or https URL"))?;
        let written = self.webhook_secret.as_ref().map_or("", ExposeSecret::expose_secret);
        let secret = BASE64_STANDARD.decode(written.strip_prefix("whsec_").unwrap_or(written)).unwrap_or_default();
        ensure!(
            secret.len() >= SHORTEST_WEBHOOK_SECRET_BYTES,
            mistake("webhook_secret", "must be whsec_ and then base64, such as `openssl rand -base64 32` prints")
        );
        Ok(Some((url, secret)))
    }
}

/// Returns the owner under which a key's tasks and history are stored.
pub fn owner_of_key(name: &str) -> String {
    format!("key:{name}")
}
