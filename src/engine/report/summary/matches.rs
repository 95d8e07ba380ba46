//! The answer to `links to:` and `links from:`.

use super::headline::site_name;
use super::{ranking, titled};
use crate::link::Pattern;
use crate::report::model::Report;
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, quote};

/// Returns a sentence such as "example.com: 474 links on 237 pages go to `facebook.com`.", or `None` if the request
/// asked no question.
pub fn one_line_answer(report: &Report) -> Option<Sentence> {
    let matches = report.breakdown.matches.as_ref()?;
    let shown = |pattern: &Option<Pattern>| pattern.as_ref().map(|pattern| quote(&pattern.to_string()));
    let (from, to) = (shown(&matches.question.from), shown(&matches.question.to));
    let site = site_name(&report.audit);
    if matches.links == 0 {
        let (from, to) = (from.map(|from| say!(" from {}", from)), to.map(|to| say!(" to {}", to)));
        let hint = match &matches.question.near_miss {
            Some(other) => say!("Did you mean {}?", quote(other)),
            None => say!("Give the whole path, or use `*` for the rest, as in `/blog/*`."),
        };
        return Some(say!("{} has no link{}{}. {}", site, from, to, hint));
    }
    let (links, pages) = (counted(matches.links, "link"), counted(matches.pages().len() as u64, "page"));
    let go = if matches.links == 1 { "goes" } else { "go" };
    let on_pages = report.audit.totals.names_pages.then(|| say!(" on {}", pages));
    let mut words = match (from, to) {
        (from, Some(to)) => say!("{}{} {}{} to {}.", links, on_pages, go, from.map(|from| say!(" from {}", from)), to),
        (from, None) => say!("{}{} {} out from {}.", links, on_pages, go, from),
    };
    if matches.folded > 0 {
        words += say!(" That includes {} by way of a redirect or a canonical.", counted(matches.folded, "link"));
    }
    Some(say!("{}: {}", site, words))
}

pub fn answer(report: &Report) -> Vec<Section> {
    let Some(matches) = &report.breakdown.matches else { return Vec::new() };
    let (pages, anchors) = (matches.pages(), matches.anchors());
    let page_rows = pages.iter().map(|(page, links)| (counted(*links, "link"), report.audit.site.path_of(page)));
    let anchor_rows = anchors.iter().map(|(anchor, links)| (counted(*links, "link"), anchor));
    vec![
        Section::paragraphs("", one_line_answer(report)),
        ranking(titled("On these pages", pages.len()), page_rows),
        ranking(titled("With these link texts", anchors.len()), anchor_rows),
    ]
}
