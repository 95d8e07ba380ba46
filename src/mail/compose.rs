//! From a stored mail to its reply.

use super::adapter::Mail;
use super::letter::{self, Letter};
use super::mime;
use crate::answer::{self, Content, Request};
use crate::front_end::FrontEnd;
use crate::limits::Budget;
use crate::link::Scope;
use crate::phrase::quote;
use crate::queue::{Compose, Composed, Job, ReplyKind};
use crate::report::{Offer, Reply, Section};
use crate::store::Payload;
use crate::vitals::lock;

/// A robot that answers every mail, and marks none as automatic, gets only this many errors a day.
const NOTICES_PER_DAY: u32 = 3;
const LAST_NOTICE: &str = "This is the third error or help reply to you within a day, and the last: \
    until a day has passed, only mail that can be counted is answered.";
const FILES_REFUSED: &str =
    "The mail server refused this reply with its files, so they are left out. `linktally count` gives them.";

impl Compose for Mail {
    fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed> {
        let letter: Letter = job.payload.read_json(letter::FILE)?;
        if let Some(unfetched) = letter.unfetched {
            lock(&self.wanted_again).push(unfetched);
            return Ok(Composed::default());
        }
        let mut reply = match &letter.refusal {
            Some(refusal) => Reply::notice([refusal.clone()]),
            None => {
                let mut request = Request::new(Content::Mail(job.payload.blob(letter::RAW_FILE)?), FrontEnd::Mail);
                request.default_site = letter.default_site.as_deref().map(str::parse).transpose()?;
                answer::reply(request, self.settings.attachment_bytes, budget)?
            }
        };
        let offers = Section::bullets(
            "For another view, send it again with one of these lines",
            reply.offers.iter().map(advice),
        );
        match job.notices_today + 1 {
            _ if reply.has_counts => reply.append(offers.folded()),
            ..NOTICES_PER_DAY => {}
            NOTICES_PER_DAY => reply.append(Section::paragraphs("", [LAST_NOTICE.to_owned()])),
            _ => return Ok(Composed::default()),
        }
        self.write_parts(job, &reply)
    }

    fn write_parts(&self, job: &Job, reply: &Reply) -> anyhow::Result<Composed> {
        let parts = self.write_reply(reply, &job.payload.read_json(letter::FILE)?, &job.payload)?;
        Ok(Composed { kind: ReplyKind::of(reply), parts, ..Composed::default() })
    }
}

impl Mail {
    /// Returns the names of the parts.
    pub(super) fn write_reply(&self, reply: &Reply, letter: &Letter, payload: &Payload) -> anyhow::Result<Vec<String>> {
        let own = &self.settings.address;
        payload.write(letter::REPLY_FILE, &mime::build(own, letter, reply)?)?;
        if !reply.files.is_empty() {
            let mut bare = Reply { cards: reply.cards.clone(), has_counts: reply.has_counts, ..Reply::default() };
            bare.append(Section::paragraphs("", [FILES_REFUSED.to_owned()]));
            payload.write(letter::BARE_REPLY_FILE, &mime::build(own, letter, &bare)?)?;
        }
        Ok(vec![letter::REPLY_FILE.to_owned()])
    }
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
