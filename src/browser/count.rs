//! Counts what the form holds, and writes its report or one of its downloads.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::rc::Rc;

use linktally_engine::answer::{Fields, Opened, Source, Terms};
use linktally_engine::budget::{Budget, Limits, Machine};
use linktally_engine::history::{Ledger, Place};
use linktally_engine::read::{Format, Input, Observed};
use linktally_engine::report::{self, Answer, html};
use linktally_engine::say;
use linktally_engine::scratch::Scratch;
use linktally_engine::words::{FrontEnd, Note, Outcome, ProblemKind, Sentence, quote, quote_up_to};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::device::{self, DeviceRecords};
use crate::host::{self, Handle};

/// A browser may close a tab that uses more than these limits allow.
const LIMITS: Limits =
    Limits { links: 4_000_000, unpacked_bytes: 1 << 30, mail_bytes: 100 << 20, ..Limits::COMMAND_LINE };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Count {
    /// The form's `domain` field and its options.
    fields: Vec<(String, String)>,
    text: Option<String>,
    files: Vec<(String, Handle)>,
    /// The format of a download. If this is `None`, the report is written for the page.
    download: Option<String>,
    /// The user has asked for the counted sites to be remembered.
    is_to_be_kept: bool,
    /// The time of the count, in milliseconds since 1970.
    now: i64,
}

impl Count {
    pub fn answer(&self, records: DeviceRecords) -> Outcome<Value> {
        let fields = match Fields::read(&self.fields, FrontEnd::Page) {
            Ok(fields) => fields,
            Err((field, problem)) => return Ok(json!({"fault": {"field": field, "message": problem.to_string()}})),
        };
        let format = self.download.as_deref().map_or(Ok(Format::Html), str::parse)?;
        let scratch = Scratch::Foreign(host::create_temporary);
        let budget = Budget::new(LIMITS, Machine::new(scratch, NonZeroUsize::MIN, Observed::at_millis(self.now).date));
        let sources =
            self.files.iter().map(|(name, file)| Source::from_page(Input { name: name.clone(), blob: file.blob() }));
        let opened = Opened::new(fields.into_request(self.text.clone(), sources.collect(), format), &budget)?;
        let has_use_for_history = self.is_to_be_kept || !records.site_names().is_empty();
        let mut ledger = Ledger::new(Rc::new(records), Place::Device { is_asked: self.is_to_be_kept }, self.now);
        let mut answer = match has_use_for_history {
            true => opened.answer_with(&mut ledger, &Terms::new(format), &budget)?,
            false => opened.answer(&Terms::new(format), &budget)?,
        };
        if let Some((first, words)) = answer.why_refused() {
            let advice = (first.kind == ProblemKind::TooLarge).then(|| self.advice_on_limits());
            return Ok(json!({"error": say!("{}{}", words, advice), "question": answer.question()}));
        }
        self.say_what_is_remembered(&mut answer, &ledger.new_sites);
        Ok(json!({
            "question": answer.question(),
            "file": self.write(&answer, format, budget.scratch())?,
            "name": report::file_name(&answer, &report::breakdown_ending(format, answer.comparison.is_some())),
            "downloads": Format::downloads().map(|(label, format)| [label, format.as_str()]).collect::<Vec<_>>(),
            "edits": device::for_the_device(ledger.into_edits())?,
        }))
    }

    fn advice_on_limits(&self) -> Sentence {
        let name = self.files.first().map_or("FILE", |(name, _)| name);
        let command = format!("linktally count '{}' --output report.html", name.replace('\'', r"'\''"));
        say!("\nThe command line takes far more than a browser: {}", quote_up_to(&command, usize::MAX))
    }

    fn say_what_is_remembered(&self, answer: &mut Answer, new_sites: &[String]) {
        for report in answer.all_reports_mut() {
            let site = report.audit.site.host();
            let note = match report.for_history.fingerprint {
                None if self.is_to_be_kept => Note::doubt("This is no crawl or single page, so it is not remembered."),
                Some(_) if new_sites.iter().any(|new| new == site) => Note::routine(say!(
                    "This device now remembers the totals and issues of {}. Its page under Your sites has Forget.",
                    quote(site)
                )),
                None | Some(_) => continue,
            };
            report.audit.notes.push(note);
        }
    }

    fn write(&self, answer: &Answer, format: Format, scratch: &Scratch) -> io::Result<Handle> {
        let file = Handle::create();
        let mut out = BufWriter::new(file.cursor());
        match self.download {
            Some(_) => report::write_file(answer, format, &mut out, scratch)?,
            None => html::write_main(answer, &mut out)?,
        }
        out.flush().map(|()| file)
    }
}
