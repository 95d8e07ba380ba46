//! Sends one stored part of a reply.
//!
//! teloxide's own requests know nothing of a channel's direct messages, so the fields are put together here.

use linktally_engine::scratch::Blob;
use reqwest::multipart;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use teloxide::RequestError;
use teloxide::types::ChatId;

use super::adapter::Telegram;
use super::api::{DEADLINE, transfer_deadline, within};
use super::ask::{Button, ChatPlace};
use crate::queue::{Channel, Deliver, Setback};
use crate::store::Payload;

/// Three buttons with labels this short fit a row on a phone.
const SHORT_LABEL_CHARS: usize = 11;

/// The stored form of one message of a reply. Later releases must keep reading it.
#[derive(Serialize, Deserialize)]
pub struct StoredPart {
    pub place: ChatPlace,
    pub body: PartBody,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartBody {
    Text {
        html: String,
        buttons: Vec<Button>,
        #[serde(default)]
        forces_reply: bool,
    },
    Photo {
        file: String,
    },
    Document {
        file: String,
    },
    /// From two to ten files are sent as one album.
    Documents {
        files: Vec<String>,
    },
}

impl PartBody {
    pub fn text(html: String) -> Self {
        Self::Text { html, buttons: Vec::new(), forces_reply: false }
    }
}

impl Deliver for Telegram {
    const CHANNEL: Channel = Channel::Telegram;

    async fn turn(&self, chat: &str) -> impl Send {
        self.pace.turn(chat).await
    }

    async fn deliver(&self, payload: &Payload, part: &str) -> Result<(), Setback> {
        let StoredPart { place, body } = payload.read_json(part)?;
        let sent = self.send_or_explain(place, &body, payload).await;
        if let (Err(Setback::Final(_)), PartBody::Documents { files }) = (&sent, &body) {
            // The files are sent again one by one, so that a file which Telegram refuses does not hold back the others.
            let mut all_sent = Ok(());
            for file in files {
                let single = PartBody::Document { file: file.clone() };
                all_sent = all_sent.and(self.send_or_explain(place, &single, payload).await);
            }
            return all_sent;
        }
        sent
    }
}

impl Telegram {
    async fn send_or_explain(&self, place: ChatPlace, body: &PartBody, payload: &Payload) -> Result<(), Setback> {
        let sent = self.send(place, body, payload).await;
        if let (Err(Setback::Final(_)), PartBody::Document { file }) = (&sent, body) {
            let html = format!(
                "Telegram refused the file <code>{file}</code>. Mail the request, or run <code>linktally count</code> on it."
            );
            self.send(place, &PartBody::text(html), payload).await.ok();
        }
        sent
    }

    async fn send(&self, place: ChatPlace, body: &PartBody, payload: &Payload) -> Result<(), Setback> {
        let mut sent = self.send_once(place, body, payload).await?;
        if let Err(RequestError::MigrateToChatId(ChatId(chat))) = sent {
            sent = self.send_once(ChatPlace { chat, ..ChatPlace::default() }, body, payload).await?;
        }
        sent.map_err(|error| self.api.setback(error))
    }

    /// Returns a setback if the call was not made or not answered, and otherwise Telegram's own result.
    async fn send_once(
        &self,
        place: ChatPlace,
        body: &PartBody,
        payload: &Payload,
    ) -> Result<Result<(), RequestError>, Setback> {
        let mut fields = fields_of(place);
        let (method, files) = match body {
            PartBody::Text { html, buttons, forces_reply } => {
                fields.insert("text".to_owned(), html.as_str().into());
                fields.insert("parse_mode".to_owned(), "HTML".into());
                fields.insert("link_preview_options".to_owned(), json!({"is_disabled": true}));
                fields.extend(reply_markup(buttons, *forces_reply).map(|markup| ("reply_markup".to_owned(), markup)));
                return within(DEADLINE, self.api.send_message(fields)).await;
            }
            PartBody::Photo { file } => ("SendPhoto", vec![("photo".to_owned(), file)]),
            PartBody::Document { file } => ("SendDocument", vec![("document".to_owned(), file)]),
            PartBody::Documents { files } => {
                let files: Vec<(String, &String)> =
                    files.iter().enumerate().map(|(number, file)| (format!("file{number}"), file)).collect();
                let media =
                    files.iter().map(|(field, _)| json!({"type": "document", "media": format!("attach://{field}")}));
                fields.insert("media".to_owned(), media.collect());
                ("SendMediaGroup", files)
            }
        };
        let mut form = multipart::Form::new();
        for (name, value) in fields {
            form = form.text(name, value.to_string());
        }
        let mut bytes = 0;
        for (field, file) in files {
            let blob = payload.blob(file)?;
            bytes += blob.size()?;
            let content = match blob {
                Blob::File(path) => multipart::Part::file(path).await?,
                _ => multipart::Part::bytes(payload.read(file)?),
            };
            form = form.part(field, content.file_name(file.clone()));
        }
        within(transfer_deadline(bytes), self.api.send_file(method, form)).await
    }
}

fn fields_of(place: ChatPlace) -> Map<String, Value> {
    let reply = place.reply_to.map(|id| json!({"message_id": id, "allow_sending_without_reply": true}));
    let fields = [
        ("chat_id", Some(place.chat.into())),
        ("message_thread_id", place.topic.map(Value::from)),
        ("direct_messages_topic_id", place.direct_topic.map(Value::from)),
        ("reply_parameters", reply),
    ];
    fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

fn reply_markup(buttons: &[Button], forces_reply: bool) -> Option<Value> {
    if forces_reply {
        return Some(json!({"force_reply": true, "selective": true}));
    }
    let key = |button: &Button| json!({"text": button.label, "callback_data": button.data});
    let rows_of_group = |group: &[Button]| -> Vec<Vec<Value>> {
        let is_short = group.iter().all(|button| button.label.chars().count() <= SHORT_LABEL_CHARS);
        group.chunks(if is_short { 3 } else { 2 }).map(|row| row.iter().map(key).collect()).collect()
    };
    let rows: Vec<Vec<Value>> = buttons.chunk_by(|a, b| a.group == b.group).flat_map(rows_of_group).collect();
    (!rows.is_empty()).then(|| json!({"inline_keyboard": rows}))
}
