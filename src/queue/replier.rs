//! What both bots do with a request: count it with its owner's history, link to the full report, and answer follow-ups.
//!
//! A follow-up is a question, a rule or a tap that is about an earlier request or a remembered site. It adds no entry
//! to history. Only the rules that it names change what is remembered.

use std::io;

use linktally_engine::answer::{Opened, Request, Terms};
use linktally_engine::budget::Budget;
use linktally_engine::history::{Holds, Trust};
use linktally_engine::read::{Command, Format, Options, Rule};
use linktally_engine::report::{Answer, Body, Section, html};
use linktally_engine::say;
use linktally_engine::words::{BOOKMARKLET_ADVICE, FrontEnd, Remedy, Sentence, Stop, counted, quote};
use serde::{Deserialize, Serialize};

use super::adapter::{Composed, Job};
use super::tasks::{TaskAccess, VIEW_FILE};
use crate::history::OwnerHistory;
use crate::reply::{Offer, RememberedSite, Reply, Undo, key_of, key_of_cause};
use crate::store::{Payload, millis, now};

pub struct Replier<'a> {
    pub history: OwnerHistory,
    pub(super) job: &'a Job,
    /// The channel takes this many bytes of files in one reply.
    pub(super) room: u64,
    pub(super) budget: &'a Budget,
    published: Option<(TaskAccess, Payload)>,
}

impl<'a> Replier<'a> {
    pub fn new(job: &'a Job, owner: String, room: u64, budget: &'a Budget) -> Self {
        Self { history: job.history_of(&owner), job, room, budget, published: None }
    }

    /// Does the request's command, or else counts it.
    pub fn reply(&mut self, opened: Opened) -> anyhow::Result<Reply> {
        if let Some(command) = opened.command() {
            return self.history.run_command(command);
        }
        let answer = self.answer(&opened, Terms::new(Format::Csv))?;
        self.reply_to(&answer)
    }

    /// Runs a request again once its sender has confirmed it. The reply says only what is remembered now.
    pub fn confirm(&mut self, opened: Opened) -> anyhow::Result<Reply> {
        if let Some(command) = opened.command() {
            return self.history.run_command(command);
        }
        let answer = self.history.answer(&opened, Terms::new(Format::Csv), self.budget)?;
        if answer.why_refused().is_some() {
            return self.reply_to(&answer);
        }
        let lines = ["Confirmed.".into()].into_iter().chain(self.history.take_told());
        Ok(Reply::done(lines))
    }

    /// Counts a route's files with the route's options.
    pub fn answer_for_others(&mut self, opened: &Opened, defaults: Options) -> anyhow::Result<Answer> {
        let terms = Terms { defaults, is_for_others: true, ..Terms::new(Format::Csv) };
        let answer = self.answer(opened, terms)?;
        Ok(Answer { is_for_others: true, ..answer })
    }

    pub(super) fn answer(&mut self, opened: &Opened, terms: Terms) -> anyhow::Result<Answer> {
        let terms = Terms { also_as_html: self.job.context.public_url.is_some(), ..terms };
        Ok(Answer { brand: self.job.context.brand.clone(), ..self.history.answer(opened, terms, self.budget)? })
    }

    pub fn reply_to(&mut self, answer: &Answer) -> anyhow::Result<Reply> {
        if answer.keeps_search_figures {
            return Ok(Reply::done(self.history.take_told()));
        }
        let mut reply = Reply::new(answer, self.room, self.budget.scratch())?;
        reply.append(Section::paragraphs("", self.history.take_told()));
        let Some(public_url) = &self.job.context.public_url else { return Ok(reply) };
        if answer.has_counts() {
            let url = format!("{public_url}{}", self.publish(answer)?.view_path());
            reply.append(Section::new("", Body::Link { label: "Full report", url }));
        } else if answer.failures().any(|failure| failure.problem.remedy == Some(Remedy::SendLinks)) {
            reply.append(Section::new("", Body::Link { label: BOOKMARKLET_ADVICE, url: public_url.to_string() }));
        }
        Ok(reply)
    }

    /// Adds what must be committed together with the reply.
    pub fn add_to(self, composed: &mut Composed) {
        let report = self.published.as_ref().map(|(access, _)| access.name().to_owned());
        composed.history.push(self.history.into_changes(report));
        composed.published.extend(self.published);
    }

    fn publish(&mut self, answer: &Answer) -> anyhow::Result<TaskAccess> {
        let payload = self.job.context.store.new_payload()?;
        let bar = html::DownloadBar::until(now() + millis(self.job.context.keep_results));
        payload.write_with(VIEW_FILE, |out| html::write(answer, Some(&bar), out))?;
        let access = TaskAccess::new(&payload)?;
        self.published = Some((access.clone(), payload));
        Ok(access)
    }
}

const NOTHING_KEPT: &str = "I no longer have that crawl. Send the file again.";
const NOT_OPEN: &str = "That is already ignored, or the site's latest crawl no longer has it.";

/// Names a remembered site's kept file. Later releases must keep reading this form.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct KeptFile {
    /// This is the site's [key](key_of). Without one, the site is the one that the sender sent last.
    pub site_key: Option<String>,
    pub is_backlinks: bool,
}

pub enum Topic {
    Request(Box<Request>),
    Kept(KeptFile, FrontEnd),
}

impl KeptFile {
    pub fn for_site(site: &str) -> Self {
        Self { site_key: Some(key_of(site)), is_backlinks: false }
    }

    /// Returns a short word for a button or a Message-ID, which [`Self::from_token`] reads back.
    pub fn token(subject: &RememberedSite) -> String {
        let kind = if subject.kept == Some(Holds::Backlinks) { "backlinks" } else { "crawl" };
        format!("{kind}-{}", key_of(&subject.site))
    }

    pub fn from_token(token: &str) -> Option<Self> {
        let (kind, key) = token.split_once('-').filter(|(kind, _)| ["crawl", "backlinks"].contains(kind))?;
        Some(Self { site_key: Some(key.to_owned()), is_backlinks: kind == "backlinks" })
    }
}

impl Replier<'_> {
    pub fn nothing_kept() -> Reply {
        Reply::notice([NOTHING_KEPT.into()])
    }

    /// Answers a question, a change of rules or another scope. Returns `None` if there is nothing to apply it to.
    pub fn follow_up(&mut self, topic: Topic, mut asked: Options) -> anyhow::Result<Option<Reply>> {
        if asked.are_a_follow_up() && asked.format.is_none() {
            // The sender already has the request's files, so this reply is one message.
            asked.format = Some(Format::Text);
            asked.summary = Some(!asked.has_question());
        }
        let kept = match &topic {
            Topic::Kept(kept, _) => Some(kept.clone()),
            Topic::Request(_) => None,
        };
        let Some(answer) = self.answer_again(topic, &asked)? else {
            return kept.map_or(Ok(None), |kept| self.change_rules_without_a_file(&kept, &asked));
        };
        let mut reply = self.reply_to(&answer)?;
        // Counting for another site or scope needs the request's own file.
        reply.offers.retain(|offer| kept.is_none() || matches!(offer, Offer::Format(_)) || offer.line().is_none());
        Ok(Some(reply))
    }

    /// Returns the reply to a site's latest crawl, without its files. A site with no kept file gives its history.
    pub fn open_site(&mut self, kept: KeptFile) -> anyhow::Result<Reply> {
        let Some(site) = self.site_of(&kept)? else { return Ok(Self::nothing_kept()) };
        let summary = Options { summary: Some(true), ..Options::default() };
        match self.follow_up(Topic::Kept(kept, FrontEnd::Chat), summary)? {
            Some(reply) => Ok(reply),
            None => self.history.run_command(&Command::History(Some(site))),
        }
    }

    pub fn file(&mut self, topic: Topic, format: Format) -> anyhow::Result<Reply> {
        let is_kept = matches!(topic, Topic::Kept(..));
        let asked = Options { format: Some(format), summary: Some(false), ..Options::default() };
        let Some(answer) = self.answer_again(topic, &asked)? else { return Ok(Self::nothing_kept()) };
        if !answer.has_counts() {
            return self.reply_to(&answer);
        }
        let mut reply = Reply::file(&answer, format, self.room, self.budget.scratch())?;
        if let Some(report) = answer.reports().next().filter(|_| is_kept) {
            let date = answer.date_of(report).format("%-d %b %Y").to_string();
            let origin = say!("This is from the latest export for {}, of {}.", quote(report.audit.site.host()), date);
            reply.cards.insert(0, vec![Section::paragraphs("", [origin])]);
        }
        Ok(Reply { is_to_a_command: true, ..reply })
    }

    pub fn ignore_problem(&mut self, kept: &KeptFile, key: &str) -> anyhow::Result<Reply> {
        let Some(site) = self.site_of(kept)? else { return Ok(Self::nothing_kept()) };
        let Some(problem) = self.history.ledger.find_problem(&site, |cause| key_of_cause(cause) == key)? else {
            return Ok(Reply::done([NOT_OPEN.into()]));
        };
        let left = match problem.others {
            0 => say!("No problems are left."),
            1 => say!("1 problem is left."),
            others => say!("{} are left.", counted(others, "problem")),
        };
        let told = say!("Ignoring {} from now on. {}", problem.name, left);
        self.add_rules(site, Undo { rules: problem.rules, name: problem.name }, told)
    }

    pub fn accept_alert(&mut self, kept: &KeptFile, key: &str) -> anyhow::Result<Reply> {
        let Some(site) = self.site_of(kept)? else { return Ok(Self::nothing_kept()) };
        let alerts = self.history.ledger.site_line(&site)?.into_iter().flat_map(|line| line.alerts);
        let mut about_hosts = alerts.filter_map(|alert| Some((alert.rule()?, alert.host?)));
        let Some((rule, host)) = about_hosts.find(|(rule, _)| key_of(rule) == key) else {
            return Ok(Reply::done([NOT_OPEN.into()]));
        };
        let told = say!("Noted: the links to {} are yours, so this alert is closed.", quote(&host));
        self.add_rules(site, Undo { rules: vec![rule], name: say!("the alert about {}", quote(&host)) }, told)
    }

    pub fn undo(&mut self, kept: &KeptFile, undo: &Undo) -> anyhow::Result<Reply> {
        let Some(site) = self.site_of(kept)? else { return Ok(Self::nothing_kept()) };
        let refusal = self.change_rules(&site, &[], &undo.rules)?;
        Ok(refusal.unwrap_or_else(|| Reply::done([say!("No longer ignoring {}.", undo.name)])))
    }

    fn add_rules(&mut self, site: String, undo: Undo, told: Sentence) -> anyhow::Result<Reply> {
        let refusal = self.change_rules(&site, &undo.rules, &[])?;
        let subject = Some(RememberedSite { site, kept: None });
        Ok(refusal.unwrap_or_else(|| Reply { offers: vec![Offer::Undo(undo)], subject, ..Reply::done([told]) }))
    }

    /// Returns the refusal, if there is one.
    fn change_rules(&mut self, site: &str, added: &[String], removed: &[String]) -> io::Result<Option<Reply>> {
        Ok(Stop::split(self.history.change_rules(site, added, removed))?.err().as_ref().map(Reply::refusal))
    }

    /// A site has no kept file if only single pages of it were sent, or if an older release stored its entries.
    fn change_rules_without_a_file(&mut self, kept: &KeptFile, asked: &Options) -> anyhow::Result<Option<Reply>> {
        let Some(site) = self.site_of(kept)?.filter(|_| asked.changes_rules()) else { return Ok(None) };
        if self.history.ledger.trust != Trust::Everything {
            self.history.ledger.held_back.push(say!("make this change to the rules of {}", quote(&site)));
            return Ok(Some(Reply::done(["Nothing is changed yet.".into()])));
        }
        let has_ended = |rule: &&Rule| asked.has_no_accept && !asked.accept.contains(rule);
        let ended: Vec<String> =
            self.history.ledger.settings(&site)?.accept.iter().filter(has_ended).map(Rule::to_string).collect();
        let added: Vec<String> = asked.accept.iter().map(Rule::to_string).collect();
        let refusal = self.change_rules(&site, &added, &ended)?;
        let rules = counted(self.history.ledger.settings(&site)?.accept.len() as u64, "rule");
        Ok(refusal.or_else(|| Some(Reply::done([say!("{} now has {} for ignoring problems.", quote(&site), rules)]))))
    }

    fn site_of(&self, kept: &KeptFile) -> io::Result<Option<String>> {
        let Some(key) = &kept.site_key else { return self.history.last_site() };
        Ok(self.history.site_names()?.into_iter().find(|site| key_of(site) == *key))
    }

    fn answer_again(&mut self, topic: Topic, asked: &Options) -> anyhow::Result<Option<Answer>> {
        let terms = Terms { rerun: Some(asked.clone()), ..Terms::new(Format::Csv) };
        let (kept, front_end) = match topic {
            Topic::Request(request) => {
                let request = Request { options: asked.with_fallback(&request.options), ..*request };
                return self.answer(&Opened::new(request, self.budget)?, terms).map(Some);
            }
            Topic::Kept(kept, front_end) => (kept, front_end),
        };
        let Some(site) = self.site_of(&kept)? else { return Ok(None) };
        let has_crawl = self.history.ledger.latest_with_files(&site, Holds::Links)?.is_some();
        let holds = if has_crawl && !kept.is_backlinks { Holds::Links } else { Holds::Backlinks };
        let terms = (front_end, Terms { also_as_html: self.job.context.public_url.is_some(), ..terms });
        let answer = self.history.answer_about((&site, holds), asked.clone(), terms, self.budget)?;
        Ok(answer.map(|answer| Answer { brand: self.job.context.brand.clone(), ..answer }))
    }
}
