//! From a stored request to the parts of its reply.

use teloxide::net::Download;
use teloxide::payloads::SendChatActionSetters;
use teloxide::requests::Requester;
use teloxide::types::{ChatAction, ChatId, FileId, MessageId, ThreadId};
use tokio::io::AsyncWriteExt;

use super::api::{DEADLINE, transfer_deadline, within};
use super::ask::{self, Ask, File};
use super::deliver::{Body, Button, Part};
use super::{Telegram, markup, paste};
use crate::answer::{self, Content, Request};
use crate::front_end::FrontEnd;
use crate::limits::Budget;
use crate::link::Scope;
use crate::note::Note;
use crate::problem::{Problem, ProblemKind};
use crate::queue::{Compose, Folder, Job, Setback};
use crate::read::{Blob, Head, Input, Message, Origin};
use crate::report::{Failure, Offer, Reply, Section};

const LARGEST_DOWNLOAD: u64 = 20 << 20;
/// About a quarter of an hour of retries.
const MOST_SETBACKS: u32 = 20;
const TOO_BIG: &str = "Telegram lets a bot download only 20 MB. Zip the file, which makes an export some ten times smaller; \
    or mail it; or run `linktally count` on it.";
const NOT_DOWNLOADED: &str = "Telegram would not hand over this file. Send it again.";
const NOT_READABLE: &str = "That has no links that I can read. Send the domain and the links as text, or an export as a file. /help shows how.";

fn content_name(index: usize) -> String {
    format!("file-{index}")
}

/// Stands in for a file that Telegram says is too big.
fn too_big_name(index: usize) -> String {
    format!("file-{index}.too-big")
}

impl Compose for Telegram {
    async fn fetch(&self, job: &Job) -> Result<(), Setback> {
        // One that cannot be read fails in the work, where that counts as an attempt.
        let ask: Ask = job.folder.read_json(ask::FILE).unwrap_or_default();
        for (index, file) in ask.files.iter().enumerate() {
            if file.id.is_empty()
                || file.size > Some(LARGEST_DOWNLOAD)
                || job.folder.path(&content_name(index)).exists()
            {
                continue;
            }
            match self.download(file, &job.folder, &content_name(index)).await {
                Ok(()) => {}
                Err(Setback::Final(refusal)) if refusal.contains("too big") => {
                    job.folder.write(&too_big_name(index), b"")?
                }
                Err(setback @ Setback::Passing { .. }) if job.setbacks < MOST_SETBACKS => return Err(setback),
                Err(setback) => tracing::warn!("giving up on a download: {setback}"),
            }
        }
        Ok(())
    }

    async fn show_activity(&self, job: &Job) {
        let Ok(Ask { place, is_overheard: false, .. }) = job.folder.read_json(ask::FILE) else { return };
        let mut typing = self.api.bot.send_chat_action(ChatId(place.chat), ChatAction::Typing);
        if let Some(topic) = place.topic {
            typing = typing.message_thread_id(ThreadId(MessageId(topic)));
        }
        self.api.call(DEADLINE, typing).await.ok();
    }

    fn reply(&self, job: &Job, budget: &Budget) -> anyhow::Result<Reply> {
        let ask: Ask = job.folder.read_json(ask::FILE)?;
        if let Some(notice) = ask.notice {
            return Ok(Reply::notice([notice]));
        }
        let (text, mut notes) = paste::join(&ask.texts, ask.place.is_group());
        notes.extend(ask.is_lone_edit.then(|| {
            Note::doubt("This counts that one message alone, even if it was part of a longer paste or an album.")
        }));
        let files = ask.files.iter().enumerate().map(|(index, file)| input(file, index, &job.folder)).collect();
        let mut request = Request::new(Content::Message { message: Message::new(text, notes), files }, FrontEnd::Chat);
        for follow_up in &ask.follow_ups {
            let head = match Head::checked(follow_up) {
                Ok(head) => head,
                Err(problem) => return Ok(Reply::refusal(&problem)),
            };
            request.site = head.domain.map(|line| line.site).or(request.site);
            request.options = head.options.or(&request.options);
        }
        let mut reply = answer::reply(request, self.settings.attachment_bytes, budget)?;
        if reply.needs_site {
            reply.append(Section::paragraphs(
                "",
                ["Just answer with the domain: there is no need to send the rest again.".to_owned()],
            ));
        }
        Ok(if ask.is_overheard && !reply.has_counts && !reply.needs_site { Reply::default() } else { reply })
    }

    fn write_parts(&self, job: &Job, reply: Reply) -> anyhow::Result<Vec<String>> {
        let folder = &job.folder;
        let place = folder.read_json::<Ask>(ask::FILE)?.place;
        let texts = reply.cards.iter().flat_map(|card| markup::messages(card));
        let mut bodies: Vec<Body> = texts.map(|html| Body::Text { html, buttons: Vec::new() }).collect();
        if let Some(Body::Text { buttons, .. }) = bodies.last_mut().filter(|_| !reply.offers.is_empty()) {
            folder.write_json(ask::OFFERS_FILE, &reply.offers.iter().map(Offer::line).collect::<Vec<String>>())?;
            let button = |(index, offer): (usize, &Offer)| Button {
                label: label(offer),
                data: format!("{}:{index}", folder.name),
            };
            *buttons = reply.offers.iter().enumerate().map(button).collect();
        }
        if let Some(chart) = reply.chart {
            folder.write("chart.png", &chart)?;
            bodies.push(Body::Photo { file: "chart.png".to_owned() });
        }
        for attachment in reply.files {
            folder.adopt(&attachment.path, &attachment.name)?;
            bodies.push(Body::Document { file: attachment.name });
        }
        let write = |(number, body): (usize, Body)| {
            let name = format!("part-{number}.json");
            folder.write_json(&name, &Part { place, body }).map(|()| name)
        };
        Ok(bodies.into_iter().enumerate().map(write).collect::<std::io::Result<Vec<String>>>()?)
    }
}

impl Telegram {
    async fn download(&self, file: &File, folder: &Folder, name: &str) -> Result<(), Setback> {
        let api = &self.api;
        let found = api.call(DEADLINE, api.bot.get_file(FileId(file.id.clone()))).await?;
        // teloxide reads a missing size as the largest number.
        let size = Some(u64::from(found.size)).filter(|size| *size <= LARGEST_DOWNLOAD).or(file.size);
        let draft = folder.draft()?;
        let mut out = tokio::fs::File::from_std(draft.reopen()?);
        let downloaded =
            within(transfer_deadline(size.unwrap_or(LARGEST_DOWNLOAD)), api.bot.download_file(&found.path, &mut out))
                .await?;
        downloaded.map_err(|error| Setback::passing(api.redacted(anyhow::Error::from(error).root_cause())))?;
        out.flush().await?;
        out.sync_all().await?;
        if Some(out.metadata().await?.len()) < size {
            return Err(Setback::passing("the download broke off"));
        }
        Ok(folder.adopt(draft.path(), name)?)
    }
}

fn input(file: &File, index: usize, folder: &Folder) -> Result<Input, Failure> {
    let (name, path) = (file.name.clone(), folder.path(&content_name(index)));
    let problem = if path.exists() {
        return Ok(Input { name, blob: Blob::File(path) });
    } else if file.id.is_empty() {
        Problem::no_links(NOT_READABLE)
    } else if file.size > Some(LARGEST_DOWNLOAD) || folder.path(&too_big_name(index)).exists() {
        Problem::new(ProblemKind::TooLarge, TOO_BIG)
    } else {
        Problem::invalid(NOT_DOWNLOADED)
    };
    Err(Failure { origin: Origin::File(name), problem })
}

fn label(offer: &Offer) -> String {
    match offer {
        Offer::Site(host) => format!("Count for {}", crate::phrase::clip(host, 50)),
        Offer::Scope(Scope::Www) => "With the www twin".to_owned(),
        Offer::Scope(_) => "Whole domain".to_owned(),
        Offer::Format(format) => format!("Get {}", format.as_str().replace("json", "JSON")),
    }
}
