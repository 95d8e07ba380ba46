//! Answers a crawler's mail to the people whom its routes name. Each route hears only about its own site.

use std::io;

use linktally_engine::answer::{Content, Opened, Request, Terms};
use linktally_engine::budget::Budget;
use linktally_engine::read::{Format, Kind};
use linktally_engine::report::{Answer, Report, Section, summary};
use linktally_engine::say;
use linktally_engine::words::{FrontEnd, Sentence, printable, quote};
use tokio::runtime::Handle;

use super::MailComposer;
use super::letter::{self, Letter};
use super::recipients::Outgoing;
use super::routes::{self, Route};
use super::settings::Unverified;
use super::watch::{self, NOT_VERIFIED};
use crate::history::rhythm::{self, Crawl};
use crate::queue::{Composed, Job, Replier};

const NAMED_FILES: usize = 10;
const NOT_SENT_TO_CLIENT: &str =
    "The route's recipients were not sent this, and the next crawl is not compared with it.";
const NO_ATTACHMENT: &str =
    "The mail has no attachment. If the crawler sends a download link, have it attach the export instead.";

/// One routed mail, while its files are counted.
struct RoutedMail<'a> {
    composer: &'a MailComposer,
    job: &'a Job,
    letter: &'a Letter,
    budget: &'a Budget,
    composed: Composed,
    /// The reasons why files of the mail reached no client.
    troubles: Vec<Sentence>,
}

impl MailComposer {
    pub(super) fn compose_routed(&self, job: &Job, letter: &Letter, budget: &Budget) -> anyhow::Result<Composed> {
        let mut routed =
            RoutedMail { composer: self, job, letter, budget, composed: Composed::default(), troubles: Vec::new() };
        if letter.is_verified || self.settings.unverified() == Unverified::Believed {
            routed.route_files()?;
        } else {
            routed.troubles.push(NOT_VERIFIED.into());
        }
        let RoutedMail { composed, troubles, .. } = routed;
        if troubles.is_empty() {
            Ok(composed)
        } else {
            self.notify(job, letter, watch::notice_about_mail(letter, troubles), composed)
        }
    }
}

impl RoutedMail<'_> {
    fn route_files(&mut self) -> anyhow::Result<()> {
        let routes = self.composer.settings.routes_from(&self.letter.from);
        let request = Request::new(Content::Attachments(self.job.payload.blob(letter::RAW_FILE)?), FrontEnd::Mail);
        let opened = Opened::new(request, self.budget)?;
        let parts = opened.split(|site| routes::for_site(&routes, site), self.budget)?;
        let rest = routes::fallback_route(&routes);
        let mut parts: Vec<_> = parts.into_iter().map(|(index, part)| (index.or(rest), part)).collect();
        // The routes are answered in a fixed order, whatever the order of the mail's files.
        parts.sort_by_key(|(index, _)| *index);
        for (index, part) in parts {
            match index.map(|index| routes[index]) {
                Some((name, route)) => self.answer(name, route, &part.without_follow_up())?,
                None => self.troubles.extend(why_unrouted(&part, self.budget)?),
            }
        }
        Ok(())
    }

    /// Counts one route's files, and sends the reply to whoever is to hear of them.
    fn answer(&mut self, name: &str, route: &Route, files: &Opened) -> anyhow::Result<()> {
        let Self { composer, job, .. } = *self;
        let owner = routes::owner(name);
        let mut replier = Replier::new(job, owner.clone(), composer.settings.attachment_bytes, self.budget);
        replier.history.how_to_forget = None;
        let mut answer = replier.answer_for_others(files, route.options())?;
        self.troubles.extend(why_uncounted(files, &answer));
        self.troubles.extend(answer.reports().filter(|report| report.audit.was_turned_away()).map(why_turned_away));
        answer.results.retain(|result| result.as_ref().is_ok_and(|report| !report.audit.was_turned_away()));

        let is_partial = answer.changes().any(|(_, changes)| changes.partial.is_some());
        let earlier = Handle::current().block_on(rhythm::crawls_of(&job.context.store, &owner))?;
        let crawl = latest_crawl(&answer, owner, job.received_at).filter(|_| !is_partial);
        let is_repeat = crawl.as_ref().is_some_and(|crawl| earlier.iter().any(|earlier| crawl.repeats(earlier)));
        let is_old = is_dated_before(crawl.as_ref(), earlier.last());
        let is_new = |crawl: &Crawl| !is_repeat && earlier.last().is_none_or(|last| crawl.is_newer_than(last));
        self.composed.route_crawls.extend(crawl.filter(is_new));

        // Without history, nothing shows that a crawl is unchanged.
        let is_news = !is_repeat && !is_old && (replier.history.is_turned_off() || has_news(&answer));
        let is_for_client = answer.has_counts() && !is_partial && (is_news || !route.only_changes);
        let has_alert = answer.changes().any(|(_, changes)| !changes.alerts.is_empty());
        let stays_short = answer.changes().any(|(_, changes)| changes.taken_as_meant.is_some()) && !is_repeat;
        let is_for_notify = is_partial || stays_short || (is_for_client && has_alert);
        let mut recipients: Vec<&String> = Vec::new();
        if is_for_client {
            recipients.extend(&route.to);
        }
        if is_for_notify {
            recipients.extend(&composer.settings.notify);
        }
        if is_partial && recipients.is_empty() {
            self.troubles.push(say!("The crawl for the route {} looks unfinished.", quote(name)));
        }
        if !recipients.is_empty() {
            let mut reply = replier.reply_to(&answer)?;
            if is_partial {
                reply.append(Section::paragraphs("", [NOT_SENT_TO_CLIENT.into()]));
            }
            let key = format!("{}{name}:{}", self.letter.digest, files.names().join(":"));
            let outgoing = Outgoing { key, subject: subject(&answer)?, reply: &reply };
            self.composed.handovers.extend(composer.hand_over(job, &outgoing, recipients)?);
        }
        replier.add_to(&mut self.composed);
        Ok(())
    }
}

/// Returns true if both crawls have a date, and the first is the earlier.
fn is_dated_before(crawl: Option<&Crawl>, other: Option<&Crawl>) -> bool {
    let date_of = |crawl: Option<&Crawl>| crawl?.observed_at;
    match (date_of(crawl), date_of(other)) {
        (Some(date), Some(other_date)) => date < other_date,
        _ => false,
    }
}

fn why_turned_away(report: &Report) -> Sentence {
    say!(
        "{} has only one page, with no link to the rest of the site. A firewall may have turned the crawler away.",
        quote(report.origin.name())
    )
}

/// Returns the latest crawl in the answer. A sitemap or a backlink export does not count, because it does not show that
/// the crawler still runs.
fn latest_crawl(answer: &Answer, owner: String, received_at: i64) -> Option<Crawl> {
    let is_crawl = |report: &&Report| {
        let audit = &report.audit;
        audit.backlinks.is_none() && audit.shape.kind != Kind::Sitemap
    };
    let observed_at = |report: &Report| report.observed_at.map(|observed| observed.millis());
    let report = answer.reports().filter(is_crawl).max_by_key(|report| observed_at(report))?;
    let fingerprint = report.for_history.fingerprint.map(|fingerprint| format!("{fingerprint:032x}"));
    Some(Crawl { owner, received_at, observed_at: observed_at(report), fingerprint })
}

/// Says what is wrong with each file that belongs to no route.
fn why_unrouted(part: &Opened, budget: &Budget) -> io::Result<Vec<Sentence>> {
    let answer = part.answer(&Terms::new(Format::Csv), budget)?;
    let other_site = |report: &Report| {
        let (file, site) = (quote(report.origin.name()), quote(report.audit.site.host()));
        say!("{} is about {}, and no route of this sender has that site.", file, site)
    };
    Ok(answer.current().take(NAMED_FILES).map(other_site).chain(why_uncounted(part, &answer)).collect())
}

fn why_uncounted(part: &Opened, answer: &Answer) -> Vec<Sentence> {
    if part.names().is_empty() {
        return vec![NO_ATTACHMENT.into()];
    }
    answer.failures().take(NAMED_FILES).map(|failure| failure.line(FrontEnd::Mail)).collect()
}

/// Returns true if a route with `only_changes` should send the answer. A route's first report is news, even if a
/// teammate has sent the site before. A sitemap is never news.
fn has_news(answer: &Answer) -> bool {
    let is_news = |report: &Report| {
        report.for_history.is_first_of_sender || report.since.as_ref().is_none_or(|since| since.progress.has_changes())
    };
    // A crawl that is sent twice shows the same changes twice, so only its first arrival is news.
    let is_unknown = |report: &&Report| {
        let entry = &report.for_history;
        entry.fingerprint.is_some() && (entry.is_new_entry || entry.is_left_out)
    };
    answer.reports().filter(is_unknown).any(is_news)
}

/// Returns the headline of the report that matters most. That is one with an alert, or else one with a change, or else
/// a crawl.
fn subject(answer: &Answer) -> io::Result<String> {
    let rank = |report: &&Report| {
        let changes = report.since.as_ref().map(|since| &since.progress);
        let is_urgent = changes.is_some_and(|changes| changes.partial.is_some() || !changes.alerts.is_empty());
        let has_changes = changes.is_some_and(|changes| changes.has_changes());
        let totals = &report.audit.totals;
        (is_urgent, has_changes, totals.names_pages, totals.counts.total())
    };
    let Some(report) = answer.current().max_by_key(rank) else { return Ok(String::new()) };
    let (site, headline) = (report.audit.site.host(), summary::headline(report, answer)?.unmarked());
    let headline = printable(headline.trim_end_matches('.'));
    Ok(if headline.contains(site) { headline } else { format!("{site}: {headline}") })
}
