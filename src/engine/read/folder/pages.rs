//! Parses a folder's pages on all threads.

use std::ops::Range;

use super::links::ParsedLinks;
use super::page::{self, Parsed};
use super::server::Server;
use crate::budget::Budget;
use crate::parallel::{Steps, in_order};
use crate::say;
use crate::scratch::RecordWriter;
use crate::words::{Outcome, Problem, Stop, quote};

/// Pages differ in size, and a few together less so.
const PAGES_AT_ONCE: usize = 8;

pub struct PageParser<'a> {
    pub server: &'a Server,
    /// Whether to say where each page's hyperlinks lead.
    pub lists_hyperlinks: bool,
    pub budget: &'a Budget,
}

struct Worker<'a> {
    files: Range<usize>,
    links: ParsedLinks<'a>,
    parsed: Vec<Parsed<'a>>,
}

impl<'a> PageParser<'a> {
    /// Gives each file's page to `take`, in order, and adds its links to `links`.
    pub fn parse_all(
        &self,
        files: &[String],
        links: &mut RecordWriter,
        mut take: impl FnMut(&str, Parsed<'a>) + Send,
    ) -> Outcome<()> {
        for file in files {
            self.budget.spend_bytes(self.server.content.files[file].size()?)?;
        }
        let mut starts = (0..files.len()).step_by(PAGES_AT_ONCE);
        let threads = self.budget.machine.threads.get().min(starts.len());
        let steps = Steps {
            new_state: || Worker { files: 0..0, links: ParsedLinks::new(self.budget), parsed: Vec::new() },
            take: |worker: &mut Worker<'a>| {
                let Some(start) = starts.next() else { return Ok(false) };
                worker.files = start..files.len().min(start + PAGES_AT_ONCE);
                Ok(true)
            },
            work: |worker: &mut Worker<'a>| {
                let parse = |file: &String| self.parse(file, &mut worker.links).map_err(|stop| in_file(stop, file));
                worker.parsed = files[worker.files.clone()].iter().map(parse).collect::<Outcome<_>>()?;
                Ok(())
            },
            merge: |worker: &mut Worker<'a>| {
                let parsed = worker.parsed.drain(..);
                files[worker.files.clone()].iter().zip(parsed).for_each(|(file, page)| take(file, page));
                worker.links.move_to(links)
            },
        };
        in_order(threads, steps)
    }

    fn parse(&self, file: &str, links: &mut ParsedLinks<'_>) -> Outcome<Parsed<'a>> {
        page::parse(file, self.server, self.lists_hyperlinks, links, self.budget)
    }
}

fn in_file(stop: Stop, file: &str) -> Stop {
    match stop {
        Stop::Refused(problem) => Problem::new(problem.kind, say!("In {}: {}", quote(file), problem)).into(),
        failed @ Stop::Failed(_) => failed,
    }
}
