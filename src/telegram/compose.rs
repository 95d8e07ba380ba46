//! Turns a stored request into the parts of its reply.

use std::io;

use linktally_engine::answer::{Content, Opened, Request, Source};
use linktally_engine::budget::Budget;
use linktally_engine::read::{Command, Head, Message};
use linktally_engine::report::Section;
use linktally_engine::say;
use linktally_engine::words::{FrontEnd, Note, Problem, Sentence, quote};
use teloxide::payloads::SendChatActionSetters;
use teloxide::requests::Requester;
use teloxide::types::{ChatAction, ChatId, MessageId, ThreadId};

use super::api::DEADLINE;
use super::ask::{self, Ask, ChatPlace, Tap};
use super::deliver::{PartBody, StoredPart};
use super::{Telegram, TelegramComposer, buttons, markup, paste};
use crate::queue::{Compose, Composed, Job, Replier, ReplyKind, Setback, Topic};
use crate::reply::Reply;
use crate::store::Payload;

const CHART_FILE: &str = "chart.png";
const FILES_OF_AN_ALBUM: usize = 10;
const JUST_THE_DOMAIN: &str = "Just answer with the domain: there is no need to send the rest again.";
const ONE_MESSAGE: &str = "This counts that one message alone, even if it was part of a longer paste or an album.";
const ONE_FILE: &str = "This file is part of an album, and Telegram showed me none of the others. \
    To have them counted together, send them as one zip, or send the album to me in a private chat.";

impl Compose for Telegram {
    async fn fetch(&self, job: &Job) -> Result<(), Setback> {
        // A request that cannot be read is left to fail in `compose`, where the failure uses up an attempt.
        let ask: Ask = job.payload.read_json(ask::FILE).unwrap_or_default();
        self.download_all(&ask.files, job).await
    }

    async fn show_activity(&self, job: &Job) {
        let Ok(Ask { place, is_overheard: false, .. }) = job.payload.read_json(ask::FILE) else { return };
        let mut typing = self.api.bot.send_chat_action(ChatId(place.chat), ChatAction::Typing);
        if let Some(topic) = place.topic {
            typing = typing.message_thread_id(ThreadId(MessageId(topic)));
        }
        self.api.call(DEADLINE, typing).await.ok();
    }

    /// A message without links may be a question or a command, which can read a site's kept crawl.
    fn is_short(&self, job: &Job) -> bool {
        let is_typed_list = |ask: &Ask| {
            ask.files.is_empty()
                && ask.kept.is_none()
                && ask.texts.iter().any(|text| Head::from_text(&text.text).has_links)
        };
        job.payload.read_json(ask::FILE).is_ok_and(|ask: Ask| ask.notice.is_some() || is_typed_list(&ask))
    }

    fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed> {
        self.composer.compose(job, budget)
    }

    fn write_parts(&self, job: &Job, reply: &Reply) -> anyhow::Result<Composed> {
        self.composer.write_parts(job, reply)
    }
}

impl TelegramComposer {
    pub fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed> {
        let ask: Ask = job.payload.read_json(ask::FILE)?;
        if let Some(notice) = &ask.notice {
            return self.write_parts(job, &Reply::notice([notice.clone()]));
        }
        let mut replier = Replier::new(job, ask.owner(), self.attachment_bytes, budget);
        let mut reply = match (&ask.kept, self.request(&ask, &job.payload)) {
            (Some(kept), _) => reply_about(Topic::Kept(kept.clone(), FrontEnd::Chat), &ask, &mut replier)?,
            (None, _) if ask.awaits_links => ask_for_links(&ask),
            (None, Ok(request)) if ask.is_rerun || ask.tap.is_some() => {
                reply_about(Topic::Request(request.into()), &ask, &mut replier)?
            }
            (None, Ok(request)) => replier.reply(Opened::new(request, budget)?)?,
            (None, Err(problem)) => Reply::notice([problem.message]),
        };
        if reply.needs_site {
            reply.append(Section::paragraphs("", [JUST_THE_DOMAIN.into()]));
        }
        if ask.is_overheard && !reply.has_counts && !reply.needs_site {
            return Ok(Composed::default());
        }
        let mut composed = self.write_parts(job, &reply)?;
        replier.add_to(&mut composed);
        Ok(composed)
    }

    fn write_parts(&self, job: &Job, reply: &Reply) -> anyhow::Result<Composed> {
        let ask: Ask = job.payload.read_json(ask::FILE)?;
        // In privacy mode, the bot sees an answer in a group only if it is a reply.
        let forces_reply = ask.place.is_group()
            && (reply.needs_site || (ask.awaits_links && ReplyKind::for_reply(reply) == ReplyKind::Notice));
        let parts = write_reply(reply, &ask, forces_reply, &job.payload)?;
        Ok(Composed { kind: ReplyKind::for_reply(reply), parts, ..Composed::default() })
    }

    fn request(&self, ask: &Ask, payload: &Payload) -> Result<Request, Problem> {
        let mut joined = paste::join(&ask.texts, ask.place.is_group());
        joined.notes.extend(ask.is_lone_edit.then(|| Note::doubt(ONE_MESSAGE)));
        // An album has two files or more. In a group with privacy mode, only the one with the command arrives.
        let has_one_of_an_album = ask.album.is_some() && ask.files.len() == 1 && ask.place.is_group();
        joined.notes.extend((ask.is_one_of_an_album || has_one_of_an_album).then(|| Note::doubt(ONE_FILE)));
        let message = Message::new(joined.text, joined.notes).without_labels_on(&joined.lines_with_lost_links);
        let source = |(index, file)| self.input(file, index, payload).map(Source::File);
        let files = ask.files.iter().enumerate().map(source).collect();
        let mut request = Request::new(Content::Message { message, files }, FrontEnd::Chat);
        request.earlier_settings = ask.earlier_settings.as_deref().map(Head::from_text);
        for follow_up in &ask.follow_ups {
            let head = Head::checked(follow_up)?;
            request.site = head.domain.map(|line| line.site).or(request.site);
            request.options = head.options.with_fallback(&request.options);
        }
        Ok(request)
    }
}

/// Answers a tap or a typed follow-up.
fn reply_about(topic: Topic, ask: &Ask, replier: &mut Replier<'_>) -> anyhow::Result<Reply> {
    let kept = ask.kept.clone().unwrap_or_default();
    match &ask.tap {
        Some(Tap::File(format)) => replier.file(topic, *format),
        Some(Tap::Ignore(key)) => replier.ignore_problem(&kept, key),
        Some(Tap::Ours(key)) => replier.accept_alert(&kept, key),
        Some(Tap::Undo(undo)) => replier.undo(&kept, undo),
        Some(Tap::Open) => replier.open_site(kept),
        Some(Tap::AllSites) => replier.history.run_command(&Command::History(None)),
        None => {
            let lines = ask.follow_ups.last().or(ask.texts.first().map(|text| &text.text));
            let reply = replier.follow_up(topic, Head::from_text(lines.map_or("", String::as_str)).options)?;
            // A domain with a question waits for its file, if no crawl of that site is kept.
            Ok(reply.unwrap_or_else(|| if ask.awaits_links { ask_for_links(ask) } else { Replier::nothing_kept() }))
        }
    }
}

fn ask_for_links(ask: &Ask) -> Reply {
    let text = ask.texts.first().map_or("", |text| text.text.as_str());
    let settings: Vec<Sentence> = text.lines().map(str::trim).filter(|line| !line.is_empty()).map(quote).collect();
    let how = if ask.place.is_group() { "Reply to this message with" } else { "Now send" };
    let mut lines = vec![say!("I don't crawl sites. {} the links, or an export from your crawler.", how)];
    if !settings.is_empty() {
        let settings = Sentence::join(settings, ", ");
        lines.push(say!(
            "For five minutes, I will apply {} to your next message, unless that names its own site.",
            settings
        ));
    }
    Reply::notice(lines)
}

/// Writes a reply for a chat that asked nothing, such as a route's recipient, and returns the names of its parts.
pub fn write_to_chat(reply: &Reply, chat: i64, payload: &Payload) -> io::Result<Vec<String>> {
    write_reply(reply, &Ask { place: ChatPlace { chat, ..ChatPlace::default() }, ..Ask::default() }, false, payload)
}

/// Returns the names of the parts, in the order of sending.
fn write_reply(reply: &Reply, ask: &Ask, forces_reply: bool, payload: &Payload) -> io::Result<Vec<String>> {
    let texts = reply.cards.iter().flat_map(|card| markup::messages(card));
    let mut bodies: Vec<PartBody> = texts.map(PartBody::text).collect();
    if let Some(PartBody::Text { buttons, forces_reply: last_forces_reply, .. }) = bodies.last_mut() {
        *last_forces_reply = forces_reply;
        *buttons = buttons::write(reply, ask, payload)?;
    }
    if let Some(chart) = &reply.chart {
        payload.write(CHART_FILE, chart)?;
        bodies.push(PartBody::Photo { file: CHART_FILE.to_owned() });
    }
    for attachment in &reply.files {
        payload.adopt(&attachment.bytes, &attachment.name)?;
    }
    bodies.extend(reply.files.chunks(FILES_OF_AN_ALBUM).map(|files| match files {
        [only] => PartBody::Document { file: only.name.clone() },
        several => PartBody::Documents { files: several.iter().map(|file| file.name.clone()).collect() },
    }));
    let write = |(number, body): (usize, PartBody)| {
        let name = format!("part-{number}.json");
        payload.write_json(&name, &StoredPart { place: ask.place, body }).map(|()| name)
    };
    bodies.into_iter().enumerate().map(write).collect()
}
