//! From a stored request to the parts of its reply.

use std::fmt::Display;
use std::io;

use linktally_engine::answer::{Content, Opened, Request, Source};
use linktally_engine::budget::Budget;
use linktally_engine::link::Scope;
use linktally_engine::read::{Head, Message};
use linktally_engine::report::Section;
use linktally_engine::say;
use linktally_engine::words::{FrontEnd, Note, Problem, Sentence, clip, quote};
use teloxide::payloads::SendChatActionSetters;
use teloxide::requests::Requester;
use teloxide::types::{ChatAction, ChatId, MessageId, ThreadId};

use super::adapter::Telegram;
use super::api::DEADLINE;
use super::ask::{self, Ask, Button, Menu, Place};
use super::deliver::{Body, Part};
use super::{markup, paste};
use crate::queue::{Compose, Composed, Job, Replier, ReplyKind, Setback};
use crate::reply::{Offer, Reply};
use crate::store::Payload;

const CHART_FILE: &str = "chart.png";
const FILES_OF_AN_ALBUM: usize = 10;
const BUTTON_HOST_CHARS: usize = 50;
const JUST_THE_DOMAIN: &str = "Just answer with the domain: there is no need to send the rest again.";
const ONE_MESSAGE: &str = "This counts that one message alone, even if it was part of a longer paste or an album.";
const ONE_FILE: &str = "This file is part of an album, and Telegram showed me none of the others. \
    To have them counted together, send them as one zip, or send the album to me in a private chat.";

impl Compose for Telegram {
    async fn fetch(&self, job: &Job) -> Result<(), Setback> {
        // One that cannot be read fails in the work, where that counts as an attempt.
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

    fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed> {
        let ask: Ask = job.payload.read_json(ask::FILE)?;
        if let Some(notice) = &ask.notice {
            return self.write_parts(job, &Reply::notice([notice.clone()]));
        }
        if ask.awaits_links {
            return self.write_parts(job, &ask_for_links(&ask));
        }
        let mut replier = Replier::new(job, ask.owner(), self.settings.attachment_bytes, budget);
        let mut reply = match self.request(&ask, &job.payload) {
            Ok(request) => replier.reply(Opened::new(request, None, budget)?)?,
            Err(problem) => Reply::refusal(&problem),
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
        let forces_reply = ask.place.is_group() && (reply.needs_site || ask.awaits_links);
        let parts = write_reply(reply, &ask, forces_reply, &job.payload)?;
        Ok(Composed { kind: ReplyKind::of(reply), parts, ..Composed::default() })
    }
}

impl Telegram {
    fn request(&self, ask: &Ask, payload: &Payload) -> Result<Request, Problem> {
        let mut joined = paste::join(&ask.texts, ask.place.is_group());
        joined.notes.extend(ask.is_lone_edit.then(|| Note::doubt(ONE_MESSAGE)));
        // An album has two files or more. In a group with privacy mode, only the one with the command arrives.
        let has_one_of_an_album = ask.album.is_some() && ask.files.len() == 1 && ask.place.is_group();
        joined.notes.extend((ask.is_one_of_an_album || has_one_of_an_album).then(|| Note::doubt(ONE_FILE)));
        let message = Message::new(joined.text, joined.notes).without_labels_on(&joined.lines_with_lost_links);
        let files = ask
            .files
            .iter()
            .enumerate()
            .map(|(index, file)| self.input(file, index, payload).map(Source::File))
            .collect();
        let mut request = Request::new(Content::Message { message, files }, FrontEnd::Chat);
        request.earlier_settings = ask.earlier_settings.as_deref().map(Head::of);
        for follow_up in &ask.follow_ups {
            let head = Head::checked(follow_up)?;
            request.site = head.domain.map(|line| line.site).or(request.site);
            request.options = head.options.or(&request.options);
        }
        Ok(request)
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

pub fn write_to_chat(reply: &Reply, chat: i64, payload: &Payload) -> io::Result<Vec<String>> {
    write_reply(reply, &Ask { place: Place { chat, ..Place::default() }, ..Ask::default() }, false, payload)
}

/// Returns the names of the parts, in the order of sending.
fn write_reply(reply: &Reply, ask: &Ask, forces_reply: bool, payload: &Payload) -> io::Result<Vec<String>> {
    let texts = reply.cards.iter().flat_map(|card| markup::messages(card));
    let mut bodies: Vec<Body> = texts.map(Body::text).collect();
    if let Some(Body::Text { buttons, forces_reply: last_forces_reply, .. }) = bodies.last_mut() {
        *last_forces_reply = forces_reply;
        *buttons = [ask.buttons.clone(), write_offers(reply, payload)?].concat();
    }
    if let Some(chart) = &reply.chart {
        payload.write(CHART_FILE, chart)?;
        bodies.push(Body::Photo { file: CHART_FILE.to_owned() });
    }
    for attachment in &reply.files {
        payload.adopt(&attachment.bytes, &attachment.name)?;
    }
    bodies.extend(reply.files.chunks(FILES_OF_AN_ALBUM).map(|files| match files {
        [only] => Body::Document { file: only.name.clone() },
        several => Body::Documents { files: several.iter().map(|file| file.name.clone()).collect() },
    }));
    let write = |(number, body): (usize, Body)| {
        let name = format!("part-{number}.json");
        payload.write_json(&name, &Part { place: ask.place, body }).map(|()| name)
    };
    bodies.into_iter().enumerate().map(write).collect()
}

/// Stores what each button stands for, and returns the reply's own.
fn write_offers(reply: &Reply, payload: &Payload) -> io::Result<Vec<Button>> {
    let button = |label: String, offer: &dyn Display| Button { label, data: format!("{}:{offer}", payload.name) };
    let lines = reply.offers.iter().map(Offer::line).chain(reply.acceptable.iter().map(|cause| cause.lines.clone()));
    payload.write_json(ask::OFFERS_FILE, &lines.collect::<Vec<String>>())?;
    let mut buttons: Vec<Button> =
        reply.offers.iter().enumerate().map(|(index, offer)| button(label(offer), &index)).collect();
    if !reply.acceptable.is_empty() {
        let mut menu = Menu {
            text: say!("Which of these is known? It is then left out of this site's reports."),
            buttons: Vec::new(),
        };
        for (index, cause) in reply.acceptable.iter().enumerate() {
            menu.text += say!("\n{}. {}", index + 1, cause.words);
            menu.buttons.push(button(format!("Accept {}", index + 1), &(reply.offers.len() + index)));
        }
        payload.write_json(ask::MENU_FILE, &menu)?;
        buttons.push(button("Accept as known…".to_owned(), &ask::OPENS_MENU));
    }
    Ok(buttons)
}

fn label(offer: &Offer) -> String {
    match offer {
        Offer::Site(host) => format!("Count for {}", clip(host, BUTTON_HOST_CHARS)),
        Offer::Check(_) => "Yes, check the redirects".to_owned(),
        Offer::Scope(Scope::Www) => "With the www twin".to_owned(),
        Offer::Scope(_) => "Whole domain".to_owned(),
        Offer::Format(format) => format.definition().offered.map_or("", |offered| offered.button).to_owned(),
    }
}
