//! What both bots do with a request: count it with its owner's history, and link to the full report.

use linktally_engine::answer::{Opened, Terms};
use linktally_engine::budget::Budget;
use linktally_engine::read::{Format, Options};
use linktally_engine::report::{Answer, Body, Section, html};
use linktally_engine::words::{BOOKMARKLET_ADVICE, Remedy};

use super::adapter::{Composed, Job};
use super::tasks::VIEW_FILE;
use super::ticket::Ticket;
use crate::history::Memory;
use crate::reply::Reply;
use crate::store::{Payload, millis, now};

pub struct Replier<'a> {
    pub memory: Memory,
    pub(super) job: &'a Job,
    /// How many bytes of files the channel takes.
    pub(super) room: u64,
    pub(super) budget: &'a Budget,
    published: Option<(Ticket, Payload)>,
}

impl<'a> Replier<'a> {
    pub fn new(job: &'a Job, owner: String, room: u64, budget: &'a Budget) -> Self {
        Self { memory: Memory::new(&job.history, &owner, job.received_at), job, room, budget, published: None }
    }

    /// Does the request's command, or else counts it.
    pub fn reply(&mut self, opened: Opened) -> anyhow::Result<Reply> {
        if let Some(command) = opened.command() {
            return self.memory.obey(command);
        }
        let answer = self.answer(&opened, Terms::new(Format::Csv))?;
        self.reply_to(&answer)
    }

    /// Does the same for a request that was answered before, and says only what is remembered now.
    pub fn confirm(&mut self, opened: Opened) -> anyhow::Result<Reply> {
        if let Some(command) = opened.command() {
            return self.memory.obey(command);
        }
        let answer = self.memory.answer(&opened, Terms::new(Format::Csv), self.budget)?;
        if answer.why_refused().is_some() {
            return self.reply_to(&answer);
        }
        let lines = ["Confirmed.".into()].into_iter().chain(self.memory.take_told());
        Ok(Reply::done(lines))
    }

    /// For a route, with its options.
    pub fn answer_for_others(&mut self, opened: &Opened, defaults: Options) -> anyhow::Result<Answer> {
        let terms = Terms { defaults, is_for_others: true, ..Terms::new(Format::Csv) };
        let answer = self.answer(opened, terms)?;
        Ok(Answer { is_for_others: true, ..answer })
    }

    pub(super) fn answer(&mut self, opened: &Opened, terms: Terms) -> anyhow::Result<Answer> {
        let terms = Terms { also_as_html: self.job.public_url.is_some(), ..terms };
        Ok(Answer { brand: self.job.brand.clone(), ..self.memory.answer(opened, terms, self.budget)? })
    }

    pub fn reply_to(&mut self, answer: &Answer) -> anyhow::Result<Reply> {
        if answer.keeps_search_figures {
            return Ok(Reply::done(self.memory.take_told()));
        }
        let mut reply = Reply::new(answer, self.room, self.budget.scratch())?;
        reply.append(Section::paragraphs("", self.memory.take_told()));
        let Some(public_url) = &self.job.public_url else { return Ok(reply) };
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
        let report = self.published.as_ref().map(|(ticket, _)| ticket.name().to_owned());
        composed.history.push(self.memory.into_changes(report));
        composed.published.extend(self.published);
    }

    fn publish(&mut self, answer: &Answer) -> anyhow::Result<Ticket> {
        let payload = self.job.store.new_payload()?;
        let bar = html::Bar::until(now() + millis(self.job.keep_results));
        payload.write_with(VIEW_FILE, |out| html::write(answer, Some(&bar), out))?;
        let ticket = Ticket::new(&payload)?;
        self.published = Some((ticket.clone(), payload));
        Ok(ticket)
    }
}
