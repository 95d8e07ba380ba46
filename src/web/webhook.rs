//! Posts a finished task to its key's URL, signed as Standard Webhooks says.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::{StatusCode, header};
use ring::hmac;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Web;
use super::callers::header_text;
use super::settings::{Settings, owner_of_key};
use crate::front_ends::http_client;
use crate::queue::{Channel, Deliver, Setback};
use crate::store::{Payload, SECOND, now};

const PART_FILE: &str = "webhook.json";

const DEADLINE: Duration = Duration::from_secs(20);
const LONGEST_RETRY_AFTER_SECONDS: u64 = 3600;

/// The stored form of a webhook. It is the one part of a task's reply, so the queue retries it as it does any reply.
#[derive(Serialize, Deserialize)]
struct StoredWebhook {
    owner: String,
    body: String,
}

/// Stores a webhook's body, and returns the part's name.
pub fn write_webhook(owner: &str, body: String, payload: &Payload) -> io::Result<String> {
    payload.write_json(PART_FILE, &StoredWebhook { owner: owner.to_owned(), body })?;
    Ok(PART_FILE.to_owned())
}

impl Deliver for Web {
    const CHANNEL: Channel = Channel::Web;

    async fn turn(&self, _: &str) -> impl Send {}

    async fn deliver(&self, payload: &Payload, part: &str) -> Result<(), Setback> {
        let StoredWebhook { owner, body } = payload.read_json(part)?;
        let Some(webhook) = self.webhooks.get(&owner) else {
            return Err(Setback::Final("its key has no `webhook_url` any more".to_owned()));
        };
        webhook.post(&format!("msg_{}", payload.name), body).await
    }
}

pub struct Webhook {
    url: Url,
    signer: hmac::Key,
    client: reqwest::Client,
}

impl Webhook {
    /// Returns each key's webhook, by the key's owner.
    pub fn by_owner(settings: &Settings) -> anyhow::Result<HashMap<String, Self>> {
        let mut all = HashMap::new();
        for (name, key) in &settings.keys {
            let Some((url, secret)) = key.webhook(name)? else { continue };
            let client = http_client(&url).timeout(DEADLINE).user_agent("linktally").build()?;
            all.insert(owner_of_key(name), Self { url, signer: hmac::Key::new(hmac::HMAC_SHA256, &secret), client });
        }
        Ok(all)
    }

    pub async fn post(&self, id: &str, body: String) -> Result<(), Setback> {
        let timestamp = now() / SECOND;
        let signature = hmac::sign(&self.signer, format!("{id}.{timestamp}.{body}").as_bytes());
        let request = self
            .client
            .post(self.url.clone())
            .header(header::CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)));
        let sent = request.body(body).send().await;
        let response = sent.map_err(|error| Setback::passing(anyhow::Error::from(error.without_url())))?;
        let cause = format!("the webhook answered {}", response.status());
        let seconds = header_text(response.headers(), header::RETRY_AFTER).and_then(|text| text.parse().ok());
        let retry_after =
            seconds.map(|seconds: u64| Duration::from_secs(seconds.clamp(1, LONGEST_RETRY_AFTER_SECONDS)));
        match response.status() {
            status if status.is_success() => Ok(()),
            StatusCode::GONE => Err(Setback::Final(cause)),
            _ => Err(Setback::Passing { cause, retry_after }),
        }
    }
}
