//! A webhook as the one part of a task's reply, so that the queue stores and retries it.

use std::io;

use serde::{Deserialize, Serialize};

use super::adapter::Web;
use crate::queue::{Channel, Deliver, Setback};
use crate::store::Payload;

const PART_FILE: &str = "webhook.json";

/// The stored form of a webhook. It is the one part of a task's reply, so the queue retries it as it does any reply.
#[derive(Serialize, Deserialize)]
struct StoredWebhook {
    owner: String,
    body: String,
}

/// Stores a webhook's body, and returns the part's name.
pub fn write_part(owner: &str, body: String, payload: &Payload) -> io::Result<String> {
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
