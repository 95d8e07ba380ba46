//! Turns a stored mail into its reply.

use std::io;

use linktally_engine::answer::{Content, Opened, Request};
use linktally_engine::budget::Budget;
use linktally_engine::link::Scope;
use linktally_engine::report::{Section, text};
use linktally_engine::say;
use linktally_engine::words::{FrontEnd, Sentence, quote};

use super::confirmation::{self, OwnWords};
use super::letter::{self, Letter};
use super::settings::{Unverified, owner_of_address};
use super::{Mail, MailComposer, mime, watch};
use crate::history::Trust;
use crate::queue::{Channel, Compose, Composed, Job, KeptFile, Replier, ReplyKind, Topic};
use crate::reply::{Offer, Reply, SmallTalk};
use crate::store::{Payload, random_hex};
use crate::sync::lock;

/// A robot that answers every mail, and marks none as automatic, gets only this many errors a day.
const NOTICES_PER_DAY: u32 = 3;
/// A robot's mail may also start with "Thank you". Small talk has its own limit, so that asking for help uses up no
/// error reply.
const SMALL_TALK_PER_DAY: u32 = 10;
const LAST_SMALL_TALK: &str =
    "Until a day has passed, I will answer your requests, but no more greetings or calls for help.";
const LAST_NOTICE: &str = "This is the third error reply to you within a day, and the last: \
    until a day has passed, only mail that can be counted is answered.";
const FILES_REFUSED: &str =
    "The mail server refused this reply with its files, so they are left out. `linktally count` gives them.";

impl Compose for Mail {
    /// Only parsing a mail shows whether it has files, so every mail that is to be read goes to a child.
    fn is_short(&self, job: &Job) -> bool {
        let is_not_read =
            |letter: Letter| letter.unfetched.is_some() || letter.notice.is_some() || letter.refusal.is_some();
        job.payload.read_json(letter::FILE).is_ok_and(is_not_read)
    }

    fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed> {
        let letter: Letter = job.payload.read_json(letter::FILE)?;
        if let Some(unfetched) = letter.unfetched {
            lock(&self.wanted_again).push(unfetched);
            return Ok(Composed::default());
        }
        self.composer.compose(job, budget)
    }

    fn write_parts(&self, job: &Job, reply: &Reply) -> anyhow::Result<Composed> {
        self.composer.write_parts(job, reply)
    }
}

impl MailComposer {
    pub fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed> {
        let letter: Letter = job.payload.read_json(letter::FILE)?;
        if let Some(notice) = letter.notice.clone() {
            return self.notify(job, &letter, notice, Composed::default());
        }
        if let Some(refusal) = &letter.refusal {
            let mut reply = Reply::notice([refusal.clone()]);
            let is_sent = letter.is_routed() || is_within_the_cap(job, &mut reply);
            return if is_sent { self.write_parts(job, &reply) } else { Ok(Composed::default()) };
        }
        if letter.is_routed() {
            self.compose_routed(job, &letter, budget)
        } else {
            self.compose_to_sender(job, letter, budget)
        }
    }

    fn write_parts(&self, job: &Job, reply: &Reply) -> anyhow::Result<Composed> {
        let letter: Letter = job.payload.read_json(letter::FILE)?;
        if letter.is_routed() {
            let reason = Sentence::plain(text::sections(&reply.cards.concat(), text::Style::WHOLE).trim_end());
            return self.notify(job, &letter, watch::notice_about_mail(&letter, vec![reason]), Composed::default());
        }
        if letter.notice.is_some() {
            return Ok(Composed::default());
        }
        let parts = self.write_reply(reply, &letter, &job.payload)?;
        Ok(Composed { kind: ReplyKind::for_reply(reply), parts, ..Composed::default() })
    }

    fn compose_to_sender(&self, job: &Job, mut letter: Letter, budget: &Budget) -> anyhow::Result<Composed> {
        let opened = open(job, budget)?;
        let words = OwnWords::read(job, &opened)?;
        let confirmed = confirmed_request(job, &opened, words.as_ref(), budget)?;
        let is_confirmation = confirmed.is_some();
        let is_only_words = |words: &OwnWords| !is_confirmation && !words.has_content && opened.command().is_none();
        if let Some(talk) = words.filter(is_only_words).and_then(|words| SmallTalk::recognise(&words.text)) {
            return self.answer_small_talk(job, &letter, talk);
        }
        let (opened, asked) = confirmed.unwrap_or_else(|| (opened, job.clone()));

        let owner = owner_of_address(&letter.answer_to);
        let mut replier = Replier::new(&asked, owner, self.settings.attachment_bytes, budget);
        replier.history.ledger.trust = match self.settings.unverified() {
            _ if letter.is_verified || is_confirmation => Trust::Everything,
            Unverified::Believed => Trust::Crawls,
            Unverified::Answered | Unverified::Ignored => Trust::Nothing,
        };
        let mut reply = match opened.follow_up() {
            Some(options) => {
                let topic = follow_up_topic(&asked, &opened, budget)?;
                let mut reply = replier.follow_up(topic, options.clone())?.unwrap_or_else(Replier::nothing_kept);
                if is_confirmation && ReplyKind::for_reply(&reply) == ReplyKind::Counts {
                    reply.cards.insert(0, vec![Section::paragraphs("", ["Confirmed.".into()])]);
                }
                reply
            }
            None if is_confirmation => replier.confirm(opened)?,
            None => replier.reply(opened)?,
        };
        if !is_within_the_cap(job, &mut reply) {
            return Ok(Composed::default());
        }
        if !replier.history.ledger.held_back.is_empty() {
            let code = random_hex::<{ confirmation::CODE_BYTES }>()?;
            reply.append(confirmation::question(&replier.history.ledger.held_back, &code));
            letter.confirmation_code = Some(code);
        }
        let lines = reply.offers.iter().filter_map(advice);
        reply.append(Section::bullets("For another view, send it again with one of these lines", lines).folded());
        let mut composed = Composed {
            kind: ReplyKind::for_reply(&reply),
            parts: self.write_reply(&reply, &letter, &job.payload)?,
            confirmation_code: letter.confirmation_code,
            confirmed: is_confirmation.then_some(asked.id),
            ..Composed::default()
        };
        replier.add_to(&mut composed);
        Ok(composed)
    }

    fn answer_small_talk(&self, job: &Job, letter: &Letter, talk: SmallTalk) -> anyhow::Result<Composed> {
        if job.small_talk_today >= SMALL_TALK_PER_DAY {
            return Ok(Composed::default());
        }
        let last = (job.small_talk_today + 1 == SMALL_TALK_PER_DAY).then(|| LAST_SMALL_TALK.into());
        let reply =
            Reply::notice([talk.answer(FrontEnd::Mail, job.context.public_url.as_deref())].into_iter().chain(last));
        let parts = self.write_reply(&reply, letter, &job.payload)?;
        Ok(Composed { kind: ReplyKind::Notice, is_small_talk: true, parts, ..Composed::default() })
    }

    /// Writes the reply as a mail, and returns the names of its parts. A reply with files gets a second copy without
    /// them, for a server that refuses the first as too big.
    pub(super) fn write_reply(&self, reply: &Reply, letter: &Letter, payload: &Payload) -> anyhow::Result<Vec<String>> {
        payload.write(letter::REPLY_FILE, &mime::build(&self.settings, letter, reply)?)?;
        if !reply.files.is_empty() {
            let mut bare = Reply { cards: reply.cards.clone(), has_counts: reply.has_counts, ..Reply::default() };
            bare.append(Section::paragraphs("", [FILES_REFUSED.into()]));
            payload.write(letter::BARE_REPLY_FILE, &mime::build(&self.settings, letter, &bare)?)?;
        }
        Ok(vec![letter::REPLY_FILE.to_owned()])
    }
}

/// Returns the earlier request that this mail confirms, opened and as a job.
fn confirmed_request(
    job: &Job,
    opened: &Opened,
    words: Option<&OwnWords>,
    budget: &Budget,
) -> anyhow::Result<Option<(Opened, Job)>> {
    let Some(words) = words else { return Ok(None) };
    let Some(earlier_job) = confirmation::confirmed_mail(job, words)? else { return Ok(None) };
    let earlier = open(&earlier_job, budget)?;
    // A command confirms only the same command, and is otherwise a request of its own.
    let is_confirmed = opened.command().is_none_or(|own| earlier.command() == Some(own));
    Ok(is_confirmed.then_some((earlier, earlier_job)))
}

fn open(job: &Job, budget: &Budget) -> io::Result<Opened> {
    let request = Request::new(Content::Mail(job.payload.blob(letter::RAW_FILE)?), FrontEnd::Mail);
    Opened::new(request, budget)
}

/// Returns true if the reply may be sent. If it is the day's last error reply, a line is added that says so.
fn is_within_the_cap(job: &Job, reply: &mut Reply) -> bool {
    let number = if ReplyKind::for_reply(reply) == ReplyKind::Counts { 0 } else { job.notices_today + 1 };
    if number == NOTICES_PER_DAY {
        reply.append(Section::paragraphs("", [LAST_NOTICE.into()]));
    }
    number <= NOTICES_PER_DAY
}

fn advice(offer: &Offer) -> Option<Sentence> {
    let effect = match offer {
        Offer::Site(_) => "counts for the likely host",
        Offer::Check(_) => "checks the redirects of these old URLs",
        Offer::Scope(Scope::Www) => "counts links with and without www as internal",
        Offer::Scope(_) => "counts every subdomain as internal",
        Offer::Format(format) => format.definition().offered.map_or("", |offered| offered.effect),
        Offer::Ignore { .. } | Offer::Ours { .. } | Offer::Undo(_) | Offer::Open(_) => return None,
    };
    Some(say!("{} {}", quote(&offer.line()?), effect))
}

/// Returns what a mail with only `accept:` or `links` lines is about. That is the site that the mail names, or else the
/// request that it replies to, or else the sender's last request.
///
/// Where that request is no longer kept, its site's latest crawl stands in.
fn follow_up_topic(job: &Job, follow_up: &Opened, budget: &Budget) -> anyhow::Result<Topic> {
    if let Some(site) = follow_up.named_site() {
        return Ok(Topic::Kept(KeptFile::for_site(site.host()), FrontEnd::Mail));
    }
    let letter: Letter = job.payload.read_json(letter::FILE)?;
    let is_replied_to = |payload: &Payload| {
        let Ok(earlier) = payload.read_json::<Letter>(letter::FILE) else { return false };
        let is_its_id = |id: &String| earlier.message_id.as_ref() == Some(id) || mime::is_id_of_reply_to(&earlier, id);
        letter.references.iter().any(is_its_id)
    };
    let site_of_thread = letter.references.iter().rev().find_map(|id| mime::site_in(id));
    let (mut candidates, others): (Vec<Payload>, _) =
        job.earlier_counts(Channel::Mail)?.into_iter().partition(is_replied_to);
    if site_of_thread.is_none() {
        candidates.extend(others);
    }
    for payload in candidates {
        let request = Request::new(Content::Mail(payload.blob(letter::RAW_FILE)?), FrontEnd::Mail);
        if Opened::new(request.clone(), budget)?.is_to_be_counted() {
            return Ok(Topic::Request(request.into()));
        }
    }
    Ok(Topic::Kept(site_of_thread.unwrap_or_default(), FrontEnd::Mail))
}
