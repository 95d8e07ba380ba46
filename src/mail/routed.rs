//! Answers a robot's mail to the people whom its routes name. Each hears only of their own site.

use std::io;

use linktally_engine::answer::{Content, Opened, Request, Terms};
use linktally_engine::audit::Severity;
use linktally_engine::budget::Budget;
use linktally_engine::read::Format;
use linktally_engine::report::{Answer, Report, Since, text};
use linktally_engine::say;
use linktally_engine::words::{FrontEnd, Sentence, counted, quote};
use sha2::{Digest, Sha256};

use super::adapter::Mail;
use super::letter::{self, Letter};
use super::routes::{self, Recipient, Route};
use super::settings::Unverified;
use crate::history::Undo;
use crate::queue::{Channel, Composed, Handover, Job, Replier, ReplyKind};
use crate::reply::Reply;

const NAMED_FILES: usize = 10;
const RESULTS_IN_SUBJECT: usize = 2;
const NO_ATTACHMENT: &str =
    "The mail has no attachment. If the crawler sends a download link, have it attach the export instead.";
const NOT_VERIFIED: &str = "Its sender is not verified, so anyone could have sent it. If it is genuine, run `linktally check`, \
    which says how to have senders verified.";

/// One route's share of a mail.
struct Share<'a> {
    route: &'a Route,
    /// Tells it from the mail's other shares, now and after a retry.
    key: String,
    subject: String,
}

impl Mail {
    pub(super) fn compose_routed(&self, job: &Job, letter: &Letter, budget: &Budget) -> anyhow::Result<Composed> {
        if !letter.is_verified && self.settings.unverified() != Unverified::Believed {
            return Ok(failed(&[NOT_VERIFIED.into()]));
        }
        let routes = self.settings.routes_from(&letter.from);
        let request = Request::new(Content::Attachments(job.payload.blob(letter::RAW_FILE)?), FrontEnd::Mail);
        let parts = Opened::new(request, None, budget)?.split(|site| routes::for_site(&routes, site), budget)?;
        let rest = routes::for_the_rest(&routes);
        let mut parts: Vec<_> = parts.into_iter().map(|(place, part)| (place.or(rest), part)).collect();
        // Routes take their turns in a fixed order, so that two mails never wait for each other's history.
        parts.sort_by_key(|(place, _)| *place);
        let (mut composed, mut troubles) = (Composed::default(), Vec::new());
        for (place, part) in parts {
            let part = part.without_follow_up();
            let Some((name, route)) = place.map(|place| routes[place]) else {
                troubles.extend(why_unrouted(&part, budget)?);
                continue;
            };
            let mut replier = Replier::new(job, format!("route:{name}"), self.settings.attachment_bytes, budget);
            replier.memory.undo = Undo::ThroughTheOperator;
            let mut answer = replier.answer_for_others(&part, route.options())?;
            troubles.extend(why_uncounted(&part, &answer));
            answer.results.retain(Result::is_ok);
            if answer.has_counts() && !(route.only_changes && is_unchanged(&answer)) {
                let mut reply = replier.reply_to(&answer)?;
                reply.offers.clear();
                let share =
                    Share { route, key: format!("{name}:{}", part.names().join(":")), subject: subject(&answer) };
                self.hand_over(job, letter, &reply, &share, &mut composed)?;
            }
            replier.add_to(&mut composed);
        }
        Ok(Composed { failure: failed(&troubles).failure, ..composed })
    }

    /// For a mail that was refused or that could not be worked on. `reply` is what a person would have been told.
    pub(super) fn routed_failure(&self, reply: &Reply) -> Composed {
        failed(&[Sentence::plain(text::sections(&reply.cards.concat(), text::Style::WHOLE).trim_end())])
    }

    fn hand_over(
        &self,
        job: &Job,
        letter: &Letter,
        reply: &Reply,
        share: &Share<'_>,
        composed: &mut Composed,
    ) -> anyhow::Result<()> {
        composed.kind = ReplyKind::Counts;
        let digest = format!("{:x}", Sha256::new().chain_update(&letter.digest).chain_update(&share.key).finalize());
        for recipient in share.route.recipients() {
            let payload = job.store.new_payload()?;
            let (channel, recipient, parts) = match recipient {
                Recipient::Chat(chat) => {
                    (Channel::Telegram, chat.to_string(), (self.write_to_chat)(reply, chat, &payload)?)
                }
                Recipient::Mail(address) => {
                    let result = Some(share.subject.clone());
                    let letter =
                        Letter { answer_to: address.to_owned(), digest: digest.clone(), result, ..letter.clone() };
                    payload.write_json(letter::FILE, &letter)?;
                    (Channel::Mail, address.to_lowercase(), self.write_reply(reply, &letter, &payload)?)
                }
            };
            let key = format!("handover:{digest}:{recipient}");
            composed.handovers.push(Handover { channel, recipient, key, payload, parts });
        }
        Ok(())
    }
}

fn failed(troubles: &[Sentence]) -> Composed {
    let failure = (!troubles.is_empty()).then(|| Sentence::join(troubles, " ").to_string());
    Composed { failure, ..Composed::default() }
}

/// Says what is wrong with each file that belongs to no route.
fn why_unrouted(part: &Opened, budget: &Budget) -> io::Result<Vec<Sentence>> {
    let answer = part.answer(&Terms::new(Format::Csv), budget)?;
    let other_site = |report: &Report| {
        say!(
            "{} is about {}, and no route of this sender has that site.",
            quote(report.origin.name()),
            quote(report.audit.site.host())
        )
    };
    Ok(answer.current().take(NAMED_FILES).map(other_site).chain(why_uncounted(part, &answer)).collect())
}

fn why_uncounted(part: &Opened, answer: &Answer) -> Vec<Sentence> {
    if part.names().is_empty() {
        return vec![NO_ATTACHMENT.into()];
    }
    answer.failures().take(NAMED_FILES).map(|failure| failure.line(FrontEnd::Mail)).collect()
}

/// A first report is news. A sitemap that comes along is not.
fn is_unchanged(answer: &Answer) -> bool {
    let mut kept = answer.reports().filter(|report| report.for_history.fingerprint.is_some()).peekable();
    let is_same = |report: &Report| report.since.as_ref().is_some_and(|since| !since.progress.has_changes());
    kept.peek().is_some() && kept.all(is_same)
}

/// "acme.example: 1 alert, 2 new errors, 60 fixed".
fn subject(answer: &Answer) -> String {
    let result = |report: &Report| {
        let audit = &report.audit;
        let words = match &report.since {
            Some(since) if !since.progress.has_changes() => "no issue is new or fixed".to_owned(),
            Some(Since { progress, .. }) => {
                let alerts = match progress.alerts.len() {
                    0 => String::new(),
                    alerts => format!("{}, ", counted(alerts as u64, "alert")),
                };
                let (new, fixed) = (progress.new_issues(Severity::Error), progress.total(Severity::Warning).fixed);
                format!("{alerts}{}, {fixed} fixed", counted(new, "new error"))
            }
            None => format!(
                "{}, {}",
                counted(audit.totals.counts.total(), "link"),
                counted(audit.issues_of(Severity::Error), "error")
            ),
        };
        format!("{}: {words}", audit.site.host())
    };
    let results: Vec<String> = answer.current().take(RESULTS_IN_SUBJECT).map(result).collect();
    results.join("; ")
}
