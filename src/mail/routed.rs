//! Answers a robot's mail to the people whom its routes name. Each hears only of their own site.

use std::collections::BTreeMap;

use linktally_engine::audit::Severity;
use linktally_engine::budget::Budget;
use linktally_engine::report::{Answer, Report, Since};
use linktally_engine::words::{counted, some_of};
use sha2::{Digest, Sha256};

use super::adapter::Mail;
use super::compose::{is_within_the_cap, open};
use super::letter::{self, Letter};
use super::routes::{self, Recipient, Route};
use crate::history::Undo;
use crate::queue::{Channel, Composed, Handover, Job, Replier, ReplyKind};
use crate::reply::Reply;

const NAMED_FILES: usize = 10;
const RESULTS_IN_SUBJECT: usize = 2;
const NOTHING_COUNTED: &str = "Nothing was counted";

/// One route's share of a mail.
struct Share<'a> {
    route: &'a Route,
    /// Tells it from the mail's other shares, now and after a retry.
    key: String,
    subject: String,
}

impl Mail {
    pub(super) fn compose_routed(&self, job: &Job, letter: &Letter, budget: &Budget) -> anyhow::Result<Composed> {
        let routes = self.settings.routes_from(&letter.from);
        let rest = routes::for_the_rest(&routes);
        let parts = match routes.as_slice() {
            [(_, only)] => BTreeMap::from([(Some(0), open(job, only.site(), budget)?)]),
            _ => open(job, None, budget)?.split(|site| routes::for_site(&routes, site), budget)?,
        };
        // In the order of their routes, so that two mails never wait for each other's history.
        let mut parts: Vec<_> = parts.into_iter().map(|(place, part)| (place.or(rest), part)).collect();
        parts.sort_by_key(|(place, _)| *place);
        let mut composed = Composed::default();
        for (place, part) in parts {
            let part = part.without_follow_up();
            let names = part.names();
            let Some((name, route)) = place.map(|place| routes[place]) else {
                let names = some_of(names.iter().take(NAMED_FILES), names.len() as u64);
                composed.failure = Some(format!("no route has the site of {names}, and none is without a `site`"));
                continue;
            };
            let key = format!("{name}:{}", names.join(":"));
            let mut replier = Replier::new(job, format!("route:{name}"), self.settings.attachment_bytes, budget);
            replier.memory.undo = Undo::ThroughTheOperator;
            let answer = replier.answer_for_others(&part, route.options())?;
            if !(route.only_changes && is_unchanged(&answer)) {
                let mut reply = replier.reply_to(&answer)?;
                reply.offers.clear();
                if is_within_the_cap(job, &mut reply) {
                    self.hand_over(
                        job,
                        letter,
                        &reply,
                        &Share { route, key, subject: subject(&answer) },
                        &mut composed,
                    )?;
                }
            }
            replier.add_to(&mut composed);
        }
        Ok(composed)
    }

    /// A word on the whole mail can go only to a route that takes whatever no other does.
    pub(super) fn write_routed_notice(&self, job: &Job, letter: &Letter, reply: &Reply) -> anyhow::Result<Composed> {
        let routes = self.settings.routes_from(&letter.from);
        let mut composed = Composed::default();
        let Some((name, route)) = routes::for_the_rest(&routes).map(|place| routes[place]) else {
            composed.failure = Some("it could not be counted, and no route is without a `site`".to_owned());
            return Ok(composed);
        };
        let share = Share { route, key: name.to_owned(), subject: NOTHING_COUNTED.to_owned() };
        self.hand_over(job, letter, reply, &share, &mut composed)?;
        Ok(composed)
    }

    fn hand_over(
        &self,
        job: &Job,
        letter: &Letter,
        reply: &Reply,
        share: &Share<'_>,
        composed: &mut Composed,
    ) -> anyhow::Result<()> {
        if composed.kind != ReplyKind::Counts {
            composed.kind = ReplyKind::of(reply);
        }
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

/// A first report is news, and so is a file that could not be counted. A sitemap that comes along is not.
fn is_unchanged(answer: &Answer) -> bool {
    let mut kept = answer.reports().filter(|report| report.for_history.fingerprint.is_some()).peekable();
    let is_same = |report: &Report| report.since.as_ref().is_some_and(|since| !since.progress.has_changes());
    answer.failures().next().is_none() && kept.peek().is_some() && kept.all(is_same)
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
    if results.is_empty() { NOTHING_COUNTED.to_owned() } else { results.join("; ") }
}
