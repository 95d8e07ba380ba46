//! Tells `email.notify` when a route's crawls cannot be used or do not come, and how all routes stand.
//! A route's recipients never hear of any of that.

use std::collections::HashSet;
use std::io;

use linktally_engine::history::overview::{self, SiteLine};
use linktally_engine::report::Section;
use linktally_engine::say;
use linktally_engine::words::{Sentence, counted, quote, quote_up_to};

use super::adapter::Mail;
use super::letter::{Letter, Notice};
use super::policy::SUBJECT_CHARS;
use super::recipients::{Outgoing, Recipient};
use crate::history::Memory;
use crate::history::rhythm::Overdue;
use crate::queue::{Composed, Handover, Job};
use crate::reply::{Offer, Reply};

const WEEKLY_OVERVIEW: &str = "Weekly overview";
pub const NOT_VERIFIED: &str = "Its sender is not verified, so anyone could have sent it. If it is genuine, run \
    `linktally check`, which says how to have senders verified.";

/// Returns the notice about a routed sender's mail. `reasons` says what was wrong with the mail, or with some of its
/// files.
pub fn notice_about_mail(letter: &Letter, reasons: Vec<Sentence>) -> Notice {
    let subject = quote_up_to(&letter.subject, SUBJECT_CHARS);
    let opening = say!("There is trouble with a mail from {}, with the subject {}.", quote(&letter.from), subject);
    let lines = [opening].into_iter().chain(reasons).chain(["No client was told of this.".into()]).collect();
    Notice::Trouble { subject: format!("A crawl could not be used: {}", letter.subject), lines }
}

pub fn notice_about_overdue(overdue: &Overdue) -> Notice {
    let (route, site) = (overdue.name(), overdue.site_or_name());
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
        match notice {
            Notice::Trouble { lines, .. } if self.settings.notify.is_empty() => {
                composed.failure = Some(Sentence::join(lines, " ").to_string());
            }
            Notice::Trouble { subject, lines } => {
                let outgoing =
                    Outgoing { key: format!("{}:notice", letter.digest), subject, reply: &Reply::notice(lines) };
                composed.handovers.extend(self.hand_over(job, &outgoing, &self.settings.notify)?);
            }
            Notice::WeeklyOverview => composed.handovers.extend(self.weekly_overviews(job, letter)?),
        }
        Ok(composed)
    }

    fn weekly_overviews(&self, job: &Job, letter: &Letter) -> anyhow::Result<Vec<Handover>> {
        let sites = self.sites_of_routes(job)?;
        let mut handovers = Vec::new();
        for recipient in &self.settings.notify {
            let mut reply = Reply::overview(&sites);
            if let Recipient::Chat(chat) = Recipient::parse(recipient) {
                // A chat's message has no subject, and its buttons open only the sites that the chat's team shares.
                reply.cards[0].insert(0, Section::paragraphs("", [WEEKLY_OVERVIEW.into()]));
                let shared = Memory::new(&job.history, &format!("telegram:{chat}"), job.received_at).site_names()?;
                reply.offers.retain(|offer| matches!(offer, Offer::Open(site) if shared.contains(site)));
            }
            let subject = format!("{WEEKLY_OVERVIEW}: {}", overview::headline(&sites));
            let outgoing = Outgoing { key: letter.digest.clone(), subject, reply: &reply };
            handovers.extend(self.hand_over(job, &outgoing, [recipient])?);
        }
        Ok(handovers)
    }

    /// Returns each route's sites as that route sees them. The sites that need attention come first.
    fn sites_of_routes(&self, job: &Job) -> io::Result<Vec<SiteLine>> {
        let mut sites = Vec::new();
        for route in self.settings.watched_routes() {
            let own = Memory::new(&job.history, &route.owner, job.received_at).overview()?;
            sites.extend(route.site.filter(|_| own.is_empty()).map(SiteLine::without_entries));
            sites.extend(own);
        }
        overview::sort(&mut sites);
        let mut listed = HashSet::new();
        sites.retain(|line| listed.insert(line.site.clone()));
        Ok(sites)
    }
}
