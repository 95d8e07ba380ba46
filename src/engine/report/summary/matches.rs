//! The answer to `links to:` and `links from:`.

use super::words::{path_of, ranking, titled};
use crate::link::Pattern;
use crate::report::model::Report;
use crate::report::section::Section;
use crate::say;
use crate::words::{counted, quote};

pub fn answer(report: &Report) -> Vec<Section> {
    let Some(matches) = &report.breakdown.matches else { return Vec::new() };
    let (pages, anchors) = (matches.pages(), matches.anchors());
    let end = |word: &str, pattern: &Option<Pattern>| {
        pattern.as_ref().map(|pattern| say!(" {} {}", word, quote(&pattern.to_string())))
    };
    let ends = say!("{}{}", end("from", &matches.question.from), end("to", &matches.question.to));
    let mut words = match matches.links {
        0 => say!("There is no link{}. A pattern must match the whole path, and `*` stands for anything.", ends),
        links => say!("{}{}, on {}.", counted(links, "link"), ends, counted(pages.len() as u64, "page")),
    };
    if matches.folded > 0 {
        words += say!(" By way of a redirect or a canonical: {}.", matches.folded);
    }
    let shown = |section: Section| Section { is_folded: false, ..section };
    vec![
        Section::paragraphs("Answer", [words]),
        shown(ranking(
            titled("On these pages", pages.len()),
            pages.iter().map(|(page, links)| (links.to_string(), path_of(page, &report.audit.site))),
        )),
        shown(ranking(
            titled("With these anchors", anchors.len()),
            anchors.iter().map(|(anchor, links)| (links.to_string(), anchor)),
        )),
    ]
}
