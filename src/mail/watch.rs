//! Tells `email.notify` when a route's crawls cannot be used or do not come, and each Monday how all routes stand. A
//! route's recipients never hear any of that.

use std::collections::HashSet;
use std::io;
use std::time::Duration;

use linktally_engine::history::overview::{self, SiteLine};
use linktally_engine::report::Section;
use linktally_engine::say;
use linktally_engine::words::{Sentence, counted, quote, quote_up_to};

use super::MailComposer;
use super::letter::{self, Letter, Notice};
use super::policy::SUBJECT_CHARS;
use super::recipients::{Outgoing, Recipient};
use super::settings::Settings;
use crate::history::rhythm::{self, Overdue};
use crate::queue::{self, Arrival, Channel, Composed, Handover, Job, Queue, State, operator};
use crate::reply::{Offer, Reply};
use crate::store::{DAY, HOUR, now};

/// A notice's key must outlast the longest rhythm that a route may have.
const KEY_LIFE: Duration = Duration::from_hours(800 * 24);
/// The queue shows this as a notice's sender and recipient.
const NOTIFY: &str = "email.notify";

const WEEKLY_OVERVIEW: &str = "Weekly overview";
pub const NOT_VERIFIED: &str = "Its sender is not verified, so anyone could have sent it. If it is genuine, run \
    `linktally check`, which says how to have senders verified. Once that is fixed, send the crawl again, because \
        this mail will not be read a second time.";

/// Looks for overdue routes at the start and every hour, and has the overview sent each Monday.
#[derive(Default)]
pub struct RouteWatch {
    last_check: Option<i64>,
}

impl RouteWatch {
    /// Call this after polling the mailbox, so that a crawl which came while the service was down is seen first.
    pub async fn check_if_due(&mut self, settings: &Settings, queue: &Queue) {
        if settings.routes.is_empty() || self.last_check.is_some_and(|last| (now() - last).abs() < HOUR) {
            return;
        }
        let started = now();
        match check_routes(settings, queue).await {
            Ok(true) => self.last_check = Some(started),
            Ok(false) => {}
            Err(error) => tracing::error!("cannot check the routes: {error:#}"),
        }
    }
}

/// Returns false while routed mail is still to be counted, because it may hold a crawl that seems overdue.
async fn check_routes(settings: &Settings, queue: &Queue) -> anyhow::Result<bool> {
    let is_uncounted = |request: &operator::Unfinished| {
        matches!(request.state, State::Waiting | State::Working) && !settings.routes_from(&request.recipient).is_empty()
    };
    if operator::unfinished(&queue.store).await?.iter().any(is_uncounted) {
        return Ok(false);
    }
    for overdue in rhythm::overdue(&queue.store).await? {
        let key = format!("overdue:{}:{}:{}", overdue.owner, overdue.since, overdue.further_missed);
        store_notice(queue, key, notice_about_overdue(&overdue)).await?;
    }
    let monday = last_monday(now());
    let was_watching = rhythm::watching_since(&queue.store).await?.is_some_and(|since| since < monday + DAY);
    if was_watching && !settings.notify.is_empty() {
        store_notice(queue, format!("overview:{monday}"), Notice::WeeklyOverview).await?;
    }
    tracing::debug!("checked the routes");
    Ok(true)
}

/// Returns the start of the latest Monday in UTC, which may be today.
fn last_monday(now: i64) -> i64 {
    const FIRST_MONDAY_OF_1970: i64 = 4 * DAY;
    now - (now - FIRST_MONDAY_OF_1970).rem_euclid(7 * DAY)
}

/// Stores the notice as a request under its own key, so that a restart neither loses nor repeats it.
async fn store_notice(queue: &Queue, key: String, notice: Notice) -> anyhow::Result<()> {
    let payload = queue.store.new_payload()?;
    payload.write_json(letter::FILE, &Letter { digest: key.clone(), notice: Some(notice), ..Letter::default() })?;
    let arrival = Arrival {
        channel: Channel::Mail,
        key,
        key_life: Some(KEY_LIFE),
        sender: NOTIFY.to_owned(),
        recipient: NOTIFY.to_owned(),
        ..Arrival::default()
    };
    Ok(queue::accept(queue, arrival, &payload).await?)
}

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

impl MailComposer {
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
                let shared = job.history_of(&format!("telegram:{chat}")).site_names()?;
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
            let own = job.history_of(&route.owner).overview()?;
            sites.extend(route.site.filter(|_| own.is_empty()).map(SiteLine::without_entries));
            sites.extend(own);
        }
        overview::sort(&mut sites);
        let mut listed = HashSet::new();
        sites.retain(|line| listed.insert(line.site.clone()));
        Ok(sites)
    }
}
