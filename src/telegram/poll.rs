//! Polls for updates, and confirms them only once they are stored.

use std::sync::Arc;
use std::time::{Duration, Instant};

use teloxide::payloads::{AnswerCallbackQuerySetters, SetMyDescriptionSetters, SetMyShortDescriptionSetters};
use teloxide::requests::Requester;
use teloxide::types::{BotCommand, CallbackQueryId};

use super::adapter::Telegram;
use super::api::{DEADLINE, LONG_POLL};
use super::help;
use super::receive::{self, Toast};
use super::routing::BotIdentity;
use crate::queue::{self, Channel, Liveness, Queue, Setback};

const BETWEEN_EMPTY_POLLS: Duration = Duration::from_millis(20);
const POLLS_UNTIL_SILENT: u32 = 4;
/// Polling backs off no further than it does after this many failures.
const LONGEST_BACK_OFF: u32 = 6;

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
    let stored = receive::store(&updates, &adapter.settings, bot, queue).await;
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
    let commands = help::COMMANDS.map(|(name, description)| BotCommand::new(name, description));
    let results = [
        api.call(DEADLINE, bot.set_my_commands(commands)).await,
        api.call(DEADLINE, bot.set_my_description().description(help::DESCRIPTION)).await,
        api.call(DEADLINE, bot.set_my_short_description().short_description(help::SHORT_DESCRIPTION)).await,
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
