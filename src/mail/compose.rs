//! From a stored mail to its reply: threaded, marked as automatic, in text and HTML.

use mail_builder::MessageBuilder;
use mail_builder::headers::raw::Raw;
use mail_builder::mime::MimePart;

use super::letter::{self, Letter};
use super::{Mail, policy};
use crate::answer::{self, Content, Request};
use crate::front_end::FrontEnd;
use crate::limits::Budget;
use crate::link::Scope;
use crate::phrase::quote;
use crate::queue::{Compose, Job};
use crate::read::Blob;
use crate::report::{Offer, Reply, Section, mail_html, text};

/// A robot that answers every mail, and marks none as automatic, gets only this many errors a day.
const NOTICES_PER_DAY: u32 = 3;
const LAST_NOTICE: &str = "This is the third error or help reply to you within a day, and the last: \
    until a day has passed, only mail that can be counted is answered.";
const FILES_REFUSED: &str =
    "The mail server refused this reply with its files, so they are left out. `linktally count` gives them.";
const CHART_ID: &str = "chart@linktally";

impl Compose for Mail {
    fn reply(&self, job: &Job, budget: &Budget) -> anyhow::Result<Reply> {
        let letter: Letter = job.folder.read_json(letter::FILE)?;
        let mut reply = match letter.refusal {
            Some(refusal) => Reply::notice([refusal]),
            None => {
                let mail = Content::Mail(Blob::File(job.folder.path(letter::RAW_FILE)));
                let default_site = letter.default_site.as_deref().map(str::parse).transpose()?;
                answer::reply(
                    Request { default_site, ..Request::new(mail, FrontEnd::Mail) },
                    self.settings.attachment_bytes,
                    budget,
                )?
            }
        };
        match job.notices_today + 1 {
            _ if reply.has_counts => reply.append(
                Section::bullets(
                    "For another view, send it again with one of these lines",
                    reply.offers.iter().map(advice),
                )
                .folded(),
            ),
            ..NOTICES_PER_DAY => {}
            NOTICES_PER_DAY => reply.append(Section::paragraphs("", [LAST_NOTICE.to_owned()])),
            _ => return Ok(Reply::default()),
        }
        Ok(reply)
    }

    fn write_parts(&self, job: &Job, mut reply: Reply) -> anyhow::Result<Vec<String>> {
        if reply.cards.is_empty() {
            return Ok(Vec::new());
        }
        let letter: Letter = job.folder.read_json(letter::FILE)?;
        job.folder.write(letter::REPLY_FILE, &self.build(&letter, &reply)?)?;
        if !std::mem::take(&mut reply.files).is_empty() {
            reply.append(Section::paragraphs("", [FILES_REFUSED.to_owned()]));
            job.folder.write(letter::BARE_REPLY_FILE, &self.build(&letter, &Reply { chart: None, ..reply })?)?;
        }
        Ok(vec![letter::REPLY_FILE.to_owned()])
    }
}

impl Mail {
    fn build(&self, letter: &Letter, reply: &Reply) -> anyhow::Result<Vec<u8>> {
        let own = self.settings.address.as_str();
        // The same reply has the same id, so that a client can drop a repeat.
        let kind = if reply.has_counts { "count" } else { "notice" };
        let id = format!("{:.32}.{kind}@{}", letter.digest, own.rsplit('@').next().unwrap_or_default());
        let mut mail = MessageBuilder::new()
            .from(("linktally", own))
            .to(letter.answer_to.as_str())
            .subject(subject(&letter.subject))
            .message_id(id)
            .header("Auto-Submitted", Raw::new("auto-replied"))
            .header("X-Auto-Response-Suppress", Raw::new("All"))
            .header(policy::OWN_HEADER, Raw::new("reply"));
        if let Some(id) = &letter.message_id {
            let thread: Vec<String> = letter.references.iter().chain([id]).cloned().collect();
            mail = mail.in_reply_to(id.as_str()).references(thread);
        }
        Ok(mail.body(body(reply)?).write_to_vec()?)
    }
}

fn subject(original: &str) -> String {
    match original.get(..3) {
        _ if original.trim().is_empty() => "Re: your links".to_owned(),
        Some(prefix) if prefix.eq_ignore_ascii_case("re:") => original.to_owned(),
        _ => format!("Re: {original}"),
    }
}

fn body(reply: &Reply) -> anyhow::Result<MimePart<'_>> {
    let plain: Vec<String> = reply.cards.iter().map(|card| text::sections(card, text::Style::WHOLE)).collect();
    let mut page = MimePart::new("text/html", mail_html::render(&reply.cards, reply.chart.as_ref().map(|_| CHART_ID))?);
    if let Some(chart) = &reply.chart {
        page = MimePart::new(
            "multipart/related",
            vec![page, MimePart::new("image/png", chart.as_slice()).inline().cid(CHART_ID)],
        );
    }
    let mut parts =
        vec![MimePart::new("multipart/alternative", vec![MimePart::new("text/plain", plain.join("\n\n")), page])];
    for file in &reply.files {
        parts.push(MimePart::new(file.media_type, std::fs::read(&file.path)?).attachment(file.name.as_str()));
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { MimePart::new("multipart/mixed", parts) })
}

fn advice(offer: &Offer) -> String {
    let effect = match offer {
        Offer::Site(_) => "counts for the likely host",
        Offer::Scope(Scope::Www) => "counts the www twin as internal",
        Offer::Scope(_) => "counts every subdomain as internal",
        Offer::Format(_) => "adds every page, host and finding",
    };
    format!("{} {effect}", quote(&offer.line()))
}
