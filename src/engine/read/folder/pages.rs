//! Parses a folder's pages on all threads.

use std::ops::Range;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::files::{FolderFiles, INDEX_NAMES};
use super::page::{self, Parsed};
use crate::budget::Budget;
use crate::link::Base;
use crate::parallel::{Steps, in_order};
use crate::say;
use crate::scratch::{RecordBatch, RecordWriter};
use crate::words::{Outcome, Problem, Stop, quote};

/// Pages differ in size, and a few together less so.
const PAGES_AT_ONCE: usize = 8;
/// What a file's name may hold, but a URL's path would read another way.
const SPECIAL_IN_PATH: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#').add(b'\\');

pub struct PageParser<'a> {
    pub content: &'a FolderFiles,
    /// The URL at which the folder is served. It ends in a slash.
    pub home: &'a Base,
    /// Whether to say where each page's hyperlinks lead.
    pub lists_hyperlinks: bool,
    pub budget: &'a Budget,
}

struct Worker {
    files: Range<usize>,
    links: RecordBatch,
    parsed: Outcome<Vec<Parsed>>,
}

impl PageParser<'_> {
    /// Gives each file's page to `take`, in order, and adds its links to `links`.
    pub fn parse_all(
        &self,
        files: &[String],
        links: &mut RecordWriter,
        mut take: impl FnMut(&str, Parsed) + Send,
    ) -> Outcome<()> {
        for file in files {
            self.budget.spend_bytes(self.content.files[file].size()?)?;
        }
        let mut starts = (0..files.len()).step_by(PAGES_AT_ONCE);
        let threads = self.budget.machine.threads.get().min(starts.len());
        let steps = Steps {
            new_state: || Worker { files: 0..0, links: RecordBatch::default(), parsed: Ok(Vec::new()) },
            take: |worker: &mut Worker| {
                let Some(start) = starts.next() else { return Ok(false) };
                worker.files = start..files.len().min(start + PAGES_AT_ONCE);
                Ok(true)
            },
            work: |worker: &mut Worker| {
                let parse = |file: &String| self.parse(file, &mut worker.links).map_err(|stop| in_file(stop, file));
                worker.parsed = files[worker.files.clone()].iter().map(parse).collect();
            },
            merge: |worker: &mut Worker| {
                let parsed = std::mem::replace(&mut worker.parsed, Ok(Vec::new()))?;
                files[worker.files.clone()].iter().zip(parsed).for_each(|(file, page)| take(file, page));
                Ok(links.append(&mut worker.links).map(drop)?)
            },
        };
        in_order(threads, steps)
    }

    fn parse(&self, file: &str, links: &mut RecordBatch) -> Outcome<Parsed> {
        let name = file.rsplit('/').next().unwrap_or(file);
        let within = if INDEX_NAMES.contains(&name) { file.strip_suffix(name).unwrap_or(file) } else { file };
        let path = format!("{}{}", self.home.url().path(), utf8_percent_encode(within, SPECIAL_IN_PATH));
        let address =
            self.home.join(&path).map_err(|error| Problem::invalid(say!("Its name makes no URL: {}.", error)))?;
        page::parse(&self.content.files[file], path, &Base::new(address), self.lists_hyperlinks, links, self.budget)
    }
}

fn in_file(stop: Stop, file: &str) -> Stop {
    match stop {
        Stop::Refused(problem) => Problem::new(problem.kind, say!("In {}: {}", quote(file), problem)).into(),
        failed @ Stop::Failed(_) => failed,
    }
}
