//! Sends the stored parts of a reply, no faster than Telegram allows.
//!
//! teloxide's own requests know nothing of a channel's direct messages, so the fields are put together here.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use linktally_engine::scratch::Blob;
use reqwest::multipart;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use teloxide::RequestError;
use teloxide::types::ChatId;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until};

use super::Telegram;
use super::api::{DEADLINE, transfer_deadline, within};
use super::ask::{Button, ChatPlace};
use crate::queue::{Channel, Deliver, Setback};
use crate::store::Payload;
use crate::sync::{PrunedMap, lock};

/// Three buttons with labels this short fit a row on a phone.
const SHORT_LABEL_CHARS: usize = 11;

const SENDS_AT_ONCE: usize = 64;
/// A chat takes one message a second, though Telegram lets a reply of several parts through at once.
const IN_A_CHAT: Rate = Rate { sends: 10, within: Duration::from_secs(10) };
const IN_A_GROUP: Rate = Rate { sends: 20, within: Duration::from_secs(60) };
/// The overall rate is spread over a little more than a second, because sends arrive less evenly than they leave.
const PADDED_SECOND: Duration = Duration::from_millis(1050);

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
        let mut fields = address_fields(place);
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

fn address_fields(place: ChatPlace) -> Map<String, Value> {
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

#[derive(Clone, Copy)]
struct Rate {
    sends: usize,
    within: Duration,
}

/// The times of the last sends, some of which may be yet to come.
#[derive(Default)]
struct Window(VecDeque<Instant>);

impl Window {
    /// Books the earliest time at which one more send stays within the rate, and returns that time.
    fn reserve(&mut self, rate: Rate, now: Instant) -> Instant {
        let oldest = (self.0.len() >= rate.sends).then(|| self.0.pop_front()).flatten();
        let time = oldest.map_or(now, |oldest| now.max(oldest + rate.within));
        self.0.push_back(time);
        time
    }

    fn is_over(&self, now: Instant) -> bool {
        self.0.back().is_none_or(|last| *last + IN_A_GROUP.within < now)
    }
}

/// Keeps sends within Telegram's rates, and limits how many are under way at once.
///
/// The governor crate does not fit here. It refills a burst while the burst is spent, so a quota of 20 a minute lets 39
/// messages into a group's first minute, and Telegram then blocks the bot.
pub struct Pace {
    overall_rate: Rate,
    overall: Mutex<Window>,
    chats: Mutex<PrunedMap<String, Window>>,
    connections: Semaphore,
}

impl Pace {
    pub fn new(per_second: u32) -> Self {
        // The sends are spread evenly, so that a backlog does not leave in bursts.
        let overall_rate = Rate { sends: 1, within: PADDED_SECOND / per_second.max(1) };
        Self {
            overall_rate,
            overall: Mutex::default(),
            chats: Mutex::default(),
            connections: Semaphore::new(SENDS_AT_ONCE),
        }
    }

    /// Waits until a message may be sent to the chat. Hold the permit during the send.
    pub async fn turn(&self, chat: &str) -> Option<SemaphorePermit<'_>> {
        wait_until(self.reserve_in(chat)).await;
        let permit = self.connections.acquire().await.ok();
        let time = lock(&self.overall).reserve(self.overall_rate, Instant::now());
        wait_until(time).await;
        permit
    }

    fn reserve_in(&self, chat: &str) -> Instant {
        let (mut chats, now) = (lock(&self.chats), Instant::now());
        let rate = if chat.starts_with('-') { IN_A_GROUP } else { IN_A_CHAT };
        chats.get_or_default(chat.to_owned(), |window| window.is_over(now)).reserve(rate, now)
    }
}

/// Skips the timer if the time has come, because a timer rounds even a wait of zero up to its next tick.
async fn wait_until(time: Instant) {
    if time > Instant::now() {
        sleep_until(time).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_window_holds_more_sends_than_its_rate() {
        let now = Instant::now();
        for rate in [IN_A_CHAT, IN_A_GROUP, Pace::new(30).overall_rate] {
            let mut window = Window::default();
            let times: Vec<Instant> = (0..100).map(|_| window.reserve(rate, now)).collect();
            assert_eq!(times[rate.sends - 1], now);
            assert!(times.windows(rate.sends + 1).all(|run| run[rate.sends] - run[0] == rate.within));
        }
    }
}
