//! From a stored mail to its reply.

use std::io;

use linktally_engine::answer::{Content, Opened, Request};
use linktally_engine::budget::Budget;
use linktally_engine::link::{Scope, Site};
use linktally_engine::report::Section;
use linktally_engine::say;
use linktally_engine::words::{FrontEnd, Sentence, quote};

use super::adapter::Mail;
use super::letter::{self, Letter};
use super::settings::owner_of_address;
use super::{confirmation, follow_up, mime};
use crate::history::{Confirmation, Memory};
use crate::queue::{Compose, Composed, Job, Replier, ReplyKind};
use crate::reply::{NO_EARLIER_REQUEST, Offer, Reply};
use crate::store::Payload;
use crate::sync::lock;

/// A robot that answers every mail, and marks none as automatic, gets only this many errors a day.
const NOTICES_PER_DAY: u32 = 3;
/// Room for a signature with pictures.
const LARGEST_CONFIRMATION_BYTES: u64 = 2_000_000;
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
        if let Some(refusal) = &letter.refusal {
            let mut reply = Reply::notice([refusal.clone()]);
            return if is_within_the_cap(job, &mut reply) {
                self.write_parts(job, &reply)
            } else {
                Ok(Composed::default())
            };
        }
        if self.is_routed(&letter) {
            self.compose_routed(job, &letter, budget)
        } else {
            self.compose_to_sender(job, letter, budget)
        }
    }

    fn write_parts(&self, job: &Job, reply: &Reply) -> anyhow::Result<Composed> {
        let letter: Letter = job.payload.read_json(letter::FILE)?;
        if self.is_routed(&letter) {
            return self.write_routed_notice(job, &letter, reply);
        }
        let parts = self.write_reply(reply, &letter, &job.payload)?;
        Ok(Composed { kind: ReplyKind::of(reply), parts, ..Composed::default() })
    }
}

impl Mail {
    /// A letter of format 1 shows its route only by its recipient, who is kept if that route is gone.
    fn is_routed(&self, letter: &Letter) -> bool {
        letter.is_routed || (letter.answer_to != letter.from && !self.settings.routes_from(&letter.from).is_empty())
    }

    fn compose_to_sender(&self, job: &Job, mut letter: Letter, budget: &Budget) -> anyhow::Result<Composed> {
        let owner = owner_of_address(&letter.answer_to);
        let mut replier = Replier::new(job, owner, self.settings.attachment_bytes, budget);
        let opened = open(job, letter.default_site.as_deref().map(str::parse).transpose()?, budget)?;
        replier.memory.confirmation = if letter.is_verified { Confirmation::Needless } else { Confirmation::Needed };
        let mut reply = match (confirm(job, &mut replier.memory)?, opened.follow_up()) {
            (Some(reply), _) => reply,
            (None, Some(options)) => match follow_up::open_earlier(job, &letter, options, budget)? {
                Some(earlier) => replier.reply(earlier)?,
                None => Reply::notice([NO_EARLIER_REQUEST.into()]),
            },
            (None, None) => replier.reply(opened)?,
        };
        if !is_within_the_cap(job, &mut reply) {
            return Ok(Composed::default());
        }
        let offers = Section::bullets(
            "For another view, send it again with one of these lines",
            reply.offers.iter().map(advice),
        );
        reply.append(offers.folded());
        letter.confirmation_code = replier.memory.confirmation_code().map(str::to_owned);
        let parts = self.write_reply(&reply, &letter, &job.payload)?;
        let mut composed = Composed { kind: ReplyKind::of(&reply), parts, ..Composed::default() };
        replier.add_to(&mut composed);
        Ok(composed)
    }

    /// Returns the names of the parts.
    pub(super) fn write_reply(&self, reply: &Reply, letter: &Letter, payload: &Payload) -> anyhow::Result<Vec<String>> {
        let own = &self.settings.address;
        payload.write(letter::REPLY_FILE, &mime::build(own, letter, reply)?)?;
        if !reply.files.is_empty() {
            let mut bare = Reply { cards: reply.cards.clone(), has_counts: reply.has_counts, ..Reply::default() };
            bare.append(Section::paragraphs("", [FILES_REFUSED.into()]));
            payload.write(letter::BARE_REPLY_FILE, &mime::build(own, letter, &bare)?)?;
        }
        Ok(vec![letter::REPLY_FILE.to_owned()])
    }
}

pub(super) fn open(job: &Job, default_site: Option<Site>, budget: &Budget) -> io::Result<Opened> {
    let request = Request::new(Content::Mail(job.payload.blob(letter::RAW_FILE)?), FrontEnd::Mail);
    Opened::new(request, default_site, budget)
}

/// Whether a reply may be sent. The last notice of a day is made to say so.
pub(super) fn is_within_the_cap(job: &Job, reply: &mut Reply) -> bool {
    let number = if ReplyKind::of(reply) == ReplyKind::Counts { 0 } else { job.notices_today + 1 };
    if number == NOTICES_PER_DAY {
        reply.append(Section::paragraphs("", [LAST_NOTICE.into()]));
    }
    number <= NOTICES_PER_DAY
}

/// `None` unless this mail confirms a `forget` or an `accept`.
fn confirm(job: &Job, memory: &mut Memory) -> anyhow::Result<Option<Reply>> {
    if job.payload.blob(letter::RAW_FILE)?.size()? > LARGEST_CONFIRMATION_BYTES {
        return Ok(None);
    }
    let Some(agreement) = confirmation::agreement(&job.payload.read(letter::RAW_FILE)?) else { return Ok(None) };
    memory.confirm(&agreement.thread_and_text, agreement.site.as_deref())
}

fn advice(offer: &Offer) -> Sentence {
    let effect = match offer {
        Offer::Site(_) => "counts for the likely host",
        Offer::Scope(Scope::Www) => "counts the www twin as internal",
        Offer::Scope(_) => "counts every subdomain as internal",
        Offer::Format(format) => format.definition().offered.map_or("", |offered| offered.effect),
    };
    say!("{} {}", quote(&offer.line()), effect)
}
