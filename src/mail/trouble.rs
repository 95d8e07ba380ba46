//! Tells `email.notify` when a route's crawls cannot be used or do not come. A route's recipients never hear of that.

use linktally_engine::say;
use linktally_engine::words::{Sentence, counted, quote, quote_up_to};

use super::adapter::Mail;
use super::letter::{Letter, Notice};
use super::policy::SUBJECT_CHARS;
use super::recipients::Outgoing;
use crate::history::rhythm::Overdue;
use crate::queue::{Composed, Job};
use crate::reply::Reply;

pub const NOT_VERIFIED: &str = "Its sender is not verified, so anyone could have sent it. If it is genuine, run \
    `linktally check`, which says how to have senders verified.";

/// `reasons` says what was wrong with a routed sender's mail, or with some of its files.
pub fn of_mail(letter: &Letter, reasons: Vec<Sentence>) -> Notice {
    let subject = quote_up_to(&letter.subject, SUBJECT_CHARS);
    let opening = say!("There is trouble with a mail from {}, with the subject {}.", quote(&letter.from), subject);
    let lines = [opening].into_iter().chain(reasons).chain(["No client was told of this.".into()]).collect();
    Notice::Trouble { subject: format!("A crawl could not be used: {}", letter.subject), lines }
}

pub fn of_overdue(overdue: &Overdue) -> Notice {
    let route = overdue.owner.trim_start_matches("route:");
    let site = overdue.site.as_deref().unwrap_or(route);
    let since = overdue.since.format("%-d %b").to_string();
    let silence = match overdue.has_crawl {
        true => say!("{}: no good crawl has arrived since {}.", quote(site), since),
        false => say!("{}: no good crawl has arrived since its route was set up on {}.", quote(site), since),
    };
    let days = counted(overdue.rhythm_days.unsigned_abs(), "day");
    let advice = say!(
        "The route {} expects one at least every {}. Check that the crawler still runs, and that it attaches its export.",
        quote(route),
        days
    );
    Notice::Trouble { subject: format!("{site}: the crawl is overdue"), lines: vec![silence, advice] }
}

impl Mail {
    /// Adds the notice to what the request sends. Without `email.notify`, the request stands as failed instead.
    pub(super) fn notify(
        &self,
        job: &Job,
        letter: &Letter,
        notice: Notice,
        mut composed: Composed,
    ) -> anyhow::Result<Composed> {
        let Notice::Trouble { subject, lines } = notice;
        if self.settings.notify.is_empty() {
            composed.failure = Some(Sentence::join(lines, " ").to_string());
            return Ok(composed);
        }
        let outgoing = Outgoing { key: format!("{}:notice", letter.digest), subject, reply: &Reply::notice(lines) };
        composed.handovers.extend(self.hand_over(job, &outgoing, &self.settings.notify)?);
        Ok(composed)
    }
}
