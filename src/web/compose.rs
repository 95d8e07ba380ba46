//! Turns a stored task into its result.
//!
//! A task is answered in one format. Any other is made when it is first asked for, by counting the stored input
//! again: most are never wanted, and a count takes less time than writing them all.

use std::collections::HashSet;
use std::io::{self, Write};

use linktally_engine::answer::{Opened, Terms};
use linktally_engine::budget::Budget;
use linktally_engine::read::{Format, Options};
use linktally_engine::report::json::Detail;
use linktally_engine::report::{self, Answer, Brand, Section, html};
use linktally_engine::scratch::Blob;
use linktally_engine::words::{Note, Problem, Sentence};
use serde::{Deserialize, Serialize};

use super::Web;
use super::order::{self, Order};
use super::schema::{Code, Fault, TaskBody, TaskStatus, signed_path};
use super::settings::{Settings, owner_of_key};
use super::webhook;
use crate::history::{HowToForget, OwnerHistory};
use crate::queue::tasks::VIEW_FILE;
use crate::queue::{Compose, Composed, Job, ReplyKind, TaskAccess};
use crate::reply::Reply;
use crate::store::{Payload, millis, now};

pub const OUTCOME_FILE: &str = "outcome.json";

/// A file of a task's result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResultFile {
    Download(Format),
    /// The HTML report with a bar of its downloads.
    View,
}

impl ResultFile {
    /// Returns the file that a task is first answered in.
    fn first_of(order: &Order) -> Self {
        if order.is_from_page { Self::View } else { Self::Download(Format::Json) }
    }

    pub fn file(self) -> String {
        match self {
            Self::Download(format) => format!("result.{}", format.as_str()),
            Self::View => VIEW_FILE.to_owned(),
        }
    }

    pub fn format(self) -> Format {
        match self {
            Self::Download(format) => format,
            Self::View => Format::Html,
        }
    }
}

/// The stored record of how a task ended. Later releases must keep reading this form.
#[derive(Default, Serialize, Deserialize)]
pub struct TaskOutcome {
    /// The reason why nothing was counted.
    pub error: Option<Fault>,
    /// The question that asks for the site, if naming it would get more counted.
    pub question: Option<Sentence>,
    /// Sentences that say what was remembered, or dropped from history.
    pub told: Vec<Sentence>,
    /// The start of the name of each download, such as `example.com-2026-12-07-`.
    pub name_start: String,
    pub is_comparison: bool,
    /// The task was only a Search Console table to keep.
    #[serde(default)]
    pub has_no_report: bool,
    /// The time at which the result expires, in milliseconds since 1970. It lasts longer while its webhook waits.
    #[serde(default)]
    pub expires_at: Option<i64>,
}

impl TaskOutcome {
    fn from_answer(answer: &Answer, told: Vec<Sentence>, expires_at: i64) -> Self {
        let fault = |(first, words): (&Problem, Sentence)| Fault {
            code: first.into(),
            message: words.to_string(),
            field: None,
        };
        Self {
            error: answer.why_refused().map(fault),
            question: answer.question(),
            told,
            expires_at: Some(expires_at),
            name_start: report::file_name(answer, ""),
            is_comparison: answer.comparison.is_some(),
            has_no_report: answer.keeps_search_figures,
        }
    }

    fn failed(code: Code, message: String) -> Self {
        Self { error: Some(Fault { code, message, field: None }), ..Self::default() }
    }

    /// Returns the task's body, still without its reports.
    pub fn body(&self, access: &TaskAccess) -> TaskBody {
        let mut body = TaskBody::new(access, if self.error.is_some() { TaskStatus::Failed } else { TaskStatus::Done });
        body.error.clone_from(&self.error);
        body.notes.clone_from(&self.told);
        body
    }
}

impl Compose for Web {
    const IN_A_GROUP: u32 = 32;

    /// Every task with files is heavy.
    fn is_short(&self, job: &Job) -> bool {
        !job.is_heavy
    }

    fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed> {
        self.composer.compose(job, budget)
    }

    /// Only the service's own process knows how much each anonymous user has stored.
    fn review(&self, job: &Job, composed: Composed) -> anyhow::Result<Composed> {
        let order: Order = job.payload.read_json(order::FILE)?;
        if order.stranger.is_none() || composed.kind != ReplyKind::Counts {
            return Ok(composed);
        }
        let file = ResultFile::first_of(&order).file();
        let Err(refusal) = self.strangers.charge(order.stranger, job.payload.blob(&file)?.size()?) else {
            return Ok(composed);
        };
        job.payload.remove_unsaved(&file);
        self.composer.conclude(job, &order, &TaskOutcome::failed(Code::RateLimited, refusal.to_string()), None)
    }

    fn refuse(&self, job: &Job, problem: Problem) -> anyhow::Result<Composed> {
        let outcome = TaskOutcome::failed(Code::from(&problem), problem.to_string());
        self.composer.conclude(job, &job.payload.read_json(order::FILE)?, &outcome, None)
    }

    fn write_parts(&self, job: &Job, reply: &Reply) -> anyhow::Result<Composed> {
        let lines: Vec<Sentence> = reply.cards.iter().flatten().flat_map(Section::lines).collect();
        let outcome = TaskOutcome::failed(Code::Unavailable, Sentence::join(&lines, "\n").to_string());
        self.composer.conclude(job, &job.payload.read_json(order::FILE)?, &outcome, None)
    }

    fn completed(&self, job: &Job) {
        if let Some(waiting) = self.waiting.get(&job.payload.name) {
            waiting.send_replace(Some(job.payload.clone()));
        }
    }
}

/// All that writing a result needs. A child process has only this, and no client for webhooks.
pub struct WebComposer {
    owners_with_a_webhook: HashSet<String>,
}

impl WebComposer {
    pub fn new(settings: &Settings) -> Self {
        let with_a_webhook = settings.keys.iter().filter(|(_, key)| key.webhook_url.is_some());
        Self { owners_with_a_webhook: with_a_webhook.map(|(name, _)| owner_of_key(name)).collect() }
    }

    pub fn compose(&self, job: &Job, budget: &Budget) -> anyhow::Result<Composed> {
        let order: Order = job.payload.read_json(order::FILE)?;
        let output = ResultFile::first_of(&order);
        let mut history = job.history_of(&job.recipient);
        history.how_to_forget = Some(HowToForget::OnThePage);
        let mut answer = count(&order, &job.payload, Terms::new(output.format()), &mut history, budget)?;
        answer.brand = job.context.brand.clone();
        let mut outcome =
            TaskOutcome::from_answer(&answer, history.take_told(), now() + millis(job.context.keep_results));
        // The page has no report to go to, so it shows these words under its form.
        if outcome.has_no_report && order.is_from_page {
            outcome = TaskOutcome::failed(Code::InvalidInput, Sentence::join(&outcome.told, " ").to_string());
        }
        if outcome.error.is_none() {
            job.payload
                .write_with(&output.file(), |out| write(&mut answer, output, &order.access, &outcome, out, budget))?;
        }
        let composed = self.conclude(job, &order, &outcome, Some(&answer))?;
        Ok(Composed { history: vec![history.into_changes(Some(job.payload.name.clone()))], ..composed })
    }

    /// Stores the outcome, and the webhook if the task's key has one.
    fn conclude(
        &self,
        job: &Job,
        order: &Order,
        outcome: &TaskOutcome,
        answer: Option<&Answer>,
    ) -> anyhow::Result<Composed> {
        job.payload.write_json(OUTCOME_FILE, outcome)?;
        let mut parts = Vec::new();
        if self.owners_with_a_webhook.contains(&job.recipient) && !order.is_from_page {
            let mut body = Vec::new();
            outcome.body(&order.access).write(answer, Detail::Totals, &mut body)?;
            parts.push(webhook::write_webhook(&job.recipient, String::from_utf8(body)?, &job.payload)?);
        }
        let kind = if outcome.error.is_some() { ReplyKind::Notice } else { ReplyKind::Counts };
        Ok(Composed { kind, parts, ..Composed::default() })
    }
}

/// Makes another file for a task that is done. It changes nothing in history.
pub fn make_other_file(
    payload: &Payload,
    output: ResultFile,
    mut history: OwnerHistory,
    brand: Brand,
    budget: &Budget,
) -> anyhow::Result<Blob> {
    let order: Order = payload.read_json(order::FILE)?;
    let terms = Terms { rerun: Some(Options::default()), ..Terms::new(output.format()) };
    let mut answer = Answer { brand, ..count(&order, payload, terms, &mut history, budget)? };
    anyhow::ensure!(answer.has_counts(), "a task that was counted is refused now, as after a change of limits");
    let outcome = payload.read_json(OUTCOME_FILE)?;
    Ok(payload.draft_with(|out| write(&mut answer, output, &order.access, &outcome, out, budget))?)
}

fn count(
    order: &Order,
    payload: &Payload,
    terms: Terms,
    history: &mut OwnerHistory,
    budget: &Budget,
) -> anyhow::Result<Answer> {
    let opened = Opened::new(order.request(payload, terms.usual_format)?, budget)?;
    Ok(if order.is_remembered { history.answer(&opened, terms, budget)? } else { opened.answer(&terms, budget)? })
}

fn write(
    answer: &mut Answer,
    output: ResultFile,
    access: &TaskAccess,
    outcome: &TaskOutcome,
    out: &mut impl Write,
    budget: &Budget,
) -> io::Result<()> {
    match output {
        ResultFile::Download(Format::Json) => {
            outcome.body(access).write(Some(answer), Detail::Whole, out)?;
            out.write_all(b"\n")?;
        }
        ResultFile::Download(format) => report::write_file(answer, format, out, budget.scratch())?,
        ResultFile::View => {
            if let Some(report) = answer.results.iter_mut().flatten().next() {
                report.audit.notes.extend(outcome.told.iter().cloned().map(Note::routine));
            }
            let download = |(label, format): (&'static str, Format)| {
                (label, format!("{}?format={}", signed_path(access), format.as_str()))
            };
            let bar = html::DownloadBar::until(outcome.expires_at.unwrap_or(i64::MAX));
            let bar = html::DownloadBar { downloads: Format::downloads().map(download).collect(), ..bar };
            html::write(answer, Some(&bar), out)?;
        }
    }
    Ok(())
}
