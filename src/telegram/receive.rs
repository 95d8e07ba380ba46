//! Polls for updates and stores them as requests. An update is confirmed to Telegram only once it is stored.

use std::sync::Arc;
use std::time::{Duration, Instant};

use linktally_engine::say;
use serde_json::Value;
use teloxide::payloads::{AnswerCallbackQuerySetters, SetMyDescriptionSetters, SetMyShortDescriptionSetters};
use teloxide::requests::Requester;
use teloxide::types::{BotCommand, CallbackQueryId};

use super::Telegram;
use super::api::{DEADLINE, LONG_POLL};
use super::ask::{self, Ask, ChatPlace, Tap};
use super::buttons::ButtonData;
use super::incoming::{self, Incoming};
use super::routing::{self, BotIdentity, Previous};
use super::settings::Settings;
use crate::queue::{self, Arrival, Channel, Earlier, Intake, Liveness, Queue, ReplyKind, Setback};
use crate::store::{DAY, MINUTE, SECOND, now};

const BETWEEN_EMPTY_POLLS: Duration = Duration::from_millis(20);
const POLLS_UNTIL_SILENT: u32 = 4;
/// Polling backs off no further than it does after this many failures.
const LONGEST_BACK_OFF: u32 = 6;

const COMMANDS: [(&str, &str); 7] = [
    ("count", "Count the links below, or those that you reply to"),
    ("to", "Which links of your last crawl lead to a path"),
    ("from", "Which links of your last crawl are on a path"),
    ("history", "How your sites stand, or the history of one"),
    ("forget", "Delete what is remembered of a site"),
    ("help", "How to ask"),
    ("start", "What this bot does"),
];

const SHORT_DESCRIPTION: &str = "Counts a site's internal and external links, and says what to fix.";

const DESCRIPTION: &str = "Send me a list of links, a saved page or a crawler's export. I count the internal and \
    external links, and say what to fix first. I never open a link.";

/// A request's key must outlast the day for which Telegram may deliver its update again.
const KEY_LIFE: Option<Duration> = Some(Duration::from_hours(7 * 24));
const EXPIRED: &str = "That button has expired. Send the file again, or /history for what is remembered.";
const PRIVATE: &str = "This bot is private. To use it, give its operator your id";

pub async fn run(adapter: Arc<Telegram>, queue: Queue) {
    if adapter.settings.allow.is_empty() {
        tracing::warn!("`telegram.allow` is empty, so nobody is served. Message the bot to learn your id.");
    }
    queue::run(&queue, &adapter, poll(&adapter, &queue)).await;
}

async fn poll(adapter: &Arc<Telegram>, queue: &Queue) {
    let liveness = queue.metrics.watch(Channel::Telegram.as_str(), POLLS_UNTIL_SILENT * LONG_POLL);
    let username = loop {
        match adapter.api.username().await {
            Ok(username) => break username,
            Err(setback) => back_off(&liveness, &setback).await,
        }
    };
    tracing::info!("polling Telegram as @{username}");
    liveness.record_progress();
    tokio::spawn(introduce(Arc::clone(adapter)));
    let bot =
        BotIdentity { id: adapter.api.bot_id, username, public_url: queue.public_url.as_deref().map(str::to_owned) };
    let mut offset = None;
    loop {
        match poll_once(adapter, queue, &bot, &mut offset).await {
            Ok(()) => liveness.record_progress(),
            Err(setback) => back_off(&liveness, &setback).await,
        }
    }
}

/// Fetches one batch of updates and stores it. The next call confirms the batch through `offset`.
async fn poll_once(
    adapter: &Arc<Telegram>,
    queue: &Queue,
    bot: &BotIdentity,
    offset: &mut Option<i64>,
) -> Result<(), Setback> {
    let started = Instant::now();
    let updates = adapter.api.updates(*offset).await?;
    // The offset has now confirmed the last batch. It must not be sent again, because ids restart at random after an
    // idle week, and an old offset would skip the new updates.
    *offset = None;
    if updates.is_empty() {
        tokio::time::sleep(BETWEEN_EMPTY_POLLS.saturating_sub(started.elapsed())).await;
        return Ok(());
    }
    let stored = store(&updates, &adapter.settings, bot, queue).await;
    let toasts = stored.map_err(|error| Setback::passing(error.context("cannot store an update")))?;
    *offset = updates.iter().rev().find_map(|update| update["update_id"].as_i64()).map(|id| id.saturating_add(1));
    if !toasts.is_empty() {
        tokio::spawn(acknowledge(Arc::clone(adapter), toasts));
    }
    Ok(())
}

async fn back_off(liveness: &Liveness, setback: &Setback) {
    let delay = setback.delay(liveness.record_failure().min(LONGEST_BACK_OFF));
    tracing::warn!(retry_in = ?delay, "cannot receive from Telegram: {setback}");
    tokio::time::sleep(delay).await;
}

/// Sets the commands and the descriptions that Telegram's clients show for the bot.
async fn introduce(adapter: Arc<Telegram>) {
    let (api, bot) = (&adapter.api, &adapter.api.bot);
    let commands = COMMANDS.map(|(name, description)| BotCommand::new(name, description));
    let results = [
        api.call(DEADLINE, bot.set_my_commands(commands)).await,
        api.call(DEADLINE, bot.set_my_description().description(DESCRIPTION)).await,
        api.call(DEADLINE, bot.set_my_short_description().short_description(SHORT_DESCRIPTION)).await,
    ];
    if let Some(setback) = results.into_iter().find_map(Result::err) {
        tracing::warn!("cannot set the bot's commands and description: {setback}");
    }
}

/// Stops the spinner on each button that was tapped. A failure is ignored, because the reply does not depend on it.
async fn acknowledge(adapter: Arc<Telegram>, toasts: Vec<Toast>) {
    for Toast { press, text } in toasts {
        adapter.api.call(DEADLINE, adapter.api.bot.answer_callback_query(CallbackQueryId(press)).text(text)).await.ok();
    }
}

/// The short text that answers a tap on a button. An empty one only stops the button's spinner.
struct Toast {
    press: String,
    text: String,
}

/// Stores the updates of one poll in one commit, and returns the answers to the taps among them.
async fn store(updates: &[Value], settings: &Settings, bot: &BotIdentity, queue: &Queue) -> anyhow::Result<Vec<Toast>> {
    let mut receiver = Receiver { settings, bot, queue, intake: Intake::begin(queue).await?, toasts: Vec::new() };
    for update in updates {
        receiver.take(update).await?;
    }
    receiver.intake.commit().await?;
    Ok(receiver.toasts)
}

struct Receiver<'a> {
    settings: &'a Settings,
    bot: &'a BotIdentity,
    queue: &'a Queue,
    intake: Intake<'a>,
    toasts: Vec<Toast>,
}

impl Receiver<'_> {
    async fn take(&mut self, update: &Value) -> anyhow::Result<()> {
        if let Some((group, supergroup)) = incoming::migration(&update["message"]) {
            return Ok(self.intake.set_bookmark(&supergroup_bookmark(supergroup), &group.to_string()).await?);
        }
        match Incoming::read(&update["message"], false).or_else(|| Incoming::read(&update["edited_message"], true)) {
            Some(message) if message.is_automatic => Ok(()),
            Some(message) => self.take_message(&message, &update["update_id"]).await,
            None => self.take_button(&update["callback_query"]).await,
        }
    }

    async fn take_message(&mut self, message: &Incoming, update_id: &Value) -> anyhow::Result<()> {
        let Incoming { place, user, .. } = *message;
        let message_prefix = self.key(&format!("{}:{}:", place.chat, message.text.message));
        // Telegram reports a reaction as an edit. Without the earlier text, running it could repeat an old `/forget`.
        let is_old = message.text.date < (now() - DAY) / SECOND;
        if message.is_edit && is_old && !self.intake.has_key_with_prefix(&message_prefix).await? {
            tracing::debug!(chat = place.chat, "ignored an edit of a message that is no longer known");
            return Ok(());
        }
        let earlier = self.intake.latest_in(&self.conversation(place, user)).await?;
        let previous = earlier.as_ref().and_then(|Earlier { payload, reply, .. }| {
            Some(Previous {
                ask: payload.read_json(ask::FILE).ok()?,
                asked_for_site: *reply == Some(ReplyKind::Question),
                was_counted: *reply == Some(ReplyKind::Counts),
            })
        });
        let route = match routing::follow_up_lines(message, self.bot) {
            Some(lines) => routing::follow_up(message, lines, self.own_request(message).await?, self.bot),
            None => routing::route(message, previous, self.bot),
        };
        let Some(mut route) = route else { return Ok(()) };
        route.ask.former_chat = self.former_id(place).await?;
        if !self.settings.allows(&[Some(user), Some(place.chat), route.ask.former_chat]) {
            return if route.ask.is_overheard { Ok(()) } else { self.turn_away(place, user).await };
        }
        let key = format!("{message_prefix}{}", message.digest);
        // Only the key of a message's latest text is kept, so that undoing an edit is answered. The update gets a key
        // of its own, because a second delivery of the earlier text would otherwise be answered too.
        if !self.intake.is_first_sight(&self.key(&format!("update:{update_id}:{key}")), KEY_LIFE).await? {
            return Ok(());
        }
        if message.is_edit {
            self.intake.forget_keys(&message_prefix, &key).await?;
        }
        let replaces = if route.extends_previous { earlier.map(|earlier| earlier.id) } else { None };
        self.accept(Arrival { key, hold: route.hold, replaces, ..self.arrival(user, &route.ask) }, &route.ask).await
    }

    /// Returns the sender's own request whose reply the message quotes, or else their last request.
    async fn own_request(&mut self, message: &Incoming) -> sqlx::Result<Option<Ask>> {
        let named = message.quoted_from(self.bot.id).and_then(|quoted| quoted.button.as_deref());
        let earlier = match named {
            Some(button) => Vec::from_iter(self.intake.with_payload(ButtonData::read(button).payload).await?),
            None => self.intake.counts_in(&self.conversation(message.place, message.user)).await?,
        };
        let own = earlier.into_iter().filter(|earlier| earlier.sender == message.user.to_string());
        let mut asks = own.filter_map(|earlier| earlier.payload.read_json::<Ask>(ask::FILE).ok());
        Ok(asks.find(|ask| ask.place.chat == message.place.chat && !ask.is_command()))
    }

    /// Returns the id that a supergroup had as a group.
    async fn former_id(&mut self, place: ChatPlace) -> sqlx::Result<Option<i64>> {
        if !place.is_group() {
            return Ok(None);
        }
        Ok(self.intake.bookmark(&supergroup_bookmark(place.chat)).await?.and_then(|id| id.parse().ok()))
    }

    /// Tells a stranger their id, at most once a minute however much they send.
    async fn turn_away(&mut self, place: ChatPlace, user: i64) -> anyhow::Result<()> {
        tracing::info!(user, chat = place.chat, "turned away: not in `telegram.allow`");
        self.queue.metrics.count(Channel::Telegram.as_str(), "turned_away");
        let group = place.is_group().then(|| say!(", or this group's, `{}`", place.chat));
        let ask = Ask::notice(place, say!("{}, `{}`{}.", PRIVATE, user, group));
        let key = self.key(&format!("stranger:{user}:{}:{}", place.chat, now() / MINUTE));
        self.accept(Arrival { key, ..self.arrival(user, &ask) }, &ask).await
    }

    async fn take_button(&mut self, press: &Value) -> anyhow::Result<()> {
        let Some(id) = press["id"].as_str() else { return Ok(()) };
        let Some(user) = press["from"]["id"].as_i64() else { return Ok(()) };
        let Some(place) = incoming::place(&press["message"]) else { return Ok(()) };
        let toast = |text: String| Toast { press: id.to_owned(), text };
        let former_chat = self.former_id(place).await?;
        if !self.settings.allows(&[Some(user), Some(place.chat), former_chat]) {
            self.toasts.push(toast(format!("{PRIVATE}, {user}.")));
            return Ok(());
        }
        let data = ButtonData::read(press["data"].as_str().unwrap_or_default());
        let earlier = self.intake.with_payload(data.payload).await?;
        let asked = data.ask(place, earlier.as_ref().map(|earlier| &earlier.payload));
        let ask = Ask { former_chat, ..asked.unwrap_or_else(|| Ask::notice(place, EXPIRED.into())) };
        self.toasts.push(toast(String::new()));
        let mut arrival = Arrival { key: self.key(&format!("button:{id}")), ..self.arrival(user, &ask) };
        // A question that follows a tap on a site is about that site. No other tap changes what was sent last.
        arrival.conversation.take_if(|_| !matches!(ask.tap, Some(Tap::Open)));
        self.accept(arrival, &ask).await
    }

    async fn accept(&mut self, arrival: Arrival, ask: &Ask) -> anyhow::Result<()> {
        let payload = self.queue.store.new_payload()?;
        payload.write_json(ask::FILE, ask)?;
        Ok(self.intake.accept(arrival, &payload).await?)
    }

    fn key(&self, name: &str) -> String {
        format!("{}:{}:{name}", Channel::Telegram.as_str(), self.bot.id)
    }

    fn conversation(&self, place: ChatPlace, user: i64) -> String {
        format!("{}:{}:{}:{user}", self.bot.id, place.chat, place.topic.unwrap_or_default())
    }

    /// Returns the arrival of a request. The caller must still set its key.
    fn arrival(&self, user: i64, ask: &Ask) -> Arrival {
        Arrival {
            channel: Channel::Telegram,
            key_life: KEY_LIFE,
            sender: user.to_string(),
            recipient: ask.place.chat.to_string(),
            conversation: ask.notice.is_none().then(|| self.conversation(ask.place, user)),
            is_heavy: ask.is_heavy(),
            ..Arrival::default()
        }
    }
}

fn supergroup_bookmark(supergroup: i64) -> String {
    format!("telegram:supergroup:{supergroup}")
}
