//! Turns what a pass gathered into its audit.

use std::io;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::companions::search::SearchFigures;
use super::findings::counts;
use super::findings::issues::{self, Group};
use super::findings::references::{ReferenceTally, ReferenceText};
use super::findings::rules::Rules;
use super::findings::table::Finding;
use super::hints::{Hints, note_on_base_path};
use super::late_findings::{LateFacts, WholeFile};
use super::redirects::{self, RedirectCheck};
use super::result::{Audit, Skipped};
use super::structure::sections::Sections;
use super::structure::{Partial, Structure};
use super::tally::ids::Key;
use super::tally::totals::Totals;
use super::tally::whole::Tally;
use crate::link::{Site, without_fragment};
use crate::parallel::both;
use crate::read::{Document, Folder, Kind, Reading};
use crate::say;
use crate::scratch::Records;
use crate::words::{Note, Outcome, Problem, Remedy, counted, quote, some_of};

/// With fewer rows, starting a thread takes longer than the work.
const ROWS_FOR_ONE_THREAD: u64 = 10_000;
const NAMED_TYPES: usize = 8;

pub fn finish<R>(
    tally: Tally<'_, R>,
    reading: Reading,
    companions: &[&Document],
    mut check: Option<RedirectCheck>,
) -> Outcome<(Audit, R)> {
    let Tally {
        pass,
        totals,
        mut pages,
        hosts,
        urls,
        outbound,
        backlinks,
        mut references,
        skipped,
        page_rows,
        recorder,
        ..
    } = tally;
    let site = &pass.site;
    let threads = if reading.consumed < ROWS_FOR_ONE_THREAD { 1 } else { pass.budget.machine.threads.get() };
    let folder = pass.document.folder();
    if let Some(folder) = folder {
        pages.complete_from(folder);
    }
    pages.are_filtered = totals.is_filtered();
    let named_pages = if totals.names_pages { pages.all() } else { &[] };
    let (mut urls, edges) = urls.finish(named_pages.iter().map(|page| &*page.address), folder);
    let skipped = skipped.finish()?;
    check_nothing_is_lost(reading.consumed, &totals, skipped.count())?;
    if totals.counts.total() == 0 {
        return Err(nothing_counted(site, pass.document.shape.kind, &totals, &skipped)?.into());
    }
    let mut notes = reading.notes;
    let mut shape = pass.document.shape;
    match &mut check {
        Some(check) => {
            shape.format = redirects::FORMAT;
            notes.append(&mut check.notes);
        }
        None => notes.extend(shape.caveat.map(Note::doubt)),
    }
    let referring_hosts = backlinks.referring_hosts();
    let backlinks = totals.is_mostly_incoming().then(|| backlinks.finish());
    let lost = backlinks.as_ref().map_or(totals.lost, |backlinks| backlinks.lost);
    if lost > 0 {
        notes.push(Note::routine(say!("The total includes {} that the export marks as lost.", counted(lost, "link"))));
    }

    let is_crawl = totals.names_pages && !totals.is_mostly_incoming();
    let finish_hosts = || {
        let hosts = hosts.finish();
        (outbound.finish(&hosts, &pages), hosts)
    };
    let find_structure = || match totals.is_filtered() {
        _ if !is_crawl => None,
        true => Some(Err(Partial::Filtered)),
        false => Some(Structure::new(site, folder, &pages, &urls, edges, threads)),
    };
    let ((outbound, hosts), structure) = both(threads, finish_hosts, find_structure);
    let (outbound, sitewide_links) = outbound?;
    notes.extend(structure.as_ref().and_then(|structure| note_on_structure(structure, folder.is_some())));
    let mut structure = structure.and_then(Result::ok);
    let is_table_of_statuses = totals.has_statuses && !totals.names_pages;
    let companions = if is_crawl || is_table_of_statuses { companions } else { &[] };
    let search = SearchFigures::find(companions, pass, &urls, check.is_some())?;
    notes.extend(search.iter().flat_map(|search| search.notes(&pages, totals.names_pages)));
    if let Some((structure, search)) = structure.as_mut().zip(search.as_ref()) {
        structure.add_visits(search);
    }
    let sections = Sections::new(own_path(site, folder), &pass.options.sections, &pages, structure.as_ref());

    let whole_file = WholeFile {
        pass,
        totals: &totals,
        pages: &pages,
        hosts: &hosts,
        urls: &urls,
        structure: structure.as_ref(),
        search: search.as_ref(),
        check: check.as_ref(),
    };
    let LateFacts { has_backlink_export, has_sitemap, likely_host } =
        whole_file.raise_findings(companions, &mut references, &mut notes)?;

    let ReferenceTally { mut references, texts, positions, wordings } = references;
    let texts = texts.finish()?;
    if let Some(folder) = folder {
        urls.answered = answered_suggestions(&texts, folder)?;
    }
    references.retain(|reference| check.is_some() || reference.finding.is_confirmed(&urls, || reference.url));
    let findings = counts::counts(&references, &texts, wordings, &hosts)?;
    references.retain(|reference| reference.is_own);
    references.shrink_to_fit();
    let mut groups = issues::group(&mut references, &urls, &hosts, search.as_ref(), threads);
    if let Some((host, links)) = &likely_host {
        groups.insert(0, wrong_host_issue(host, *links));
    }

    let mut audit = Audit {
        site: site.clone(),
        shape,
        check,
        likely_check: None,
        old_hosts: pass.options.old.clone(),
        counts_assets: pass.options.assets == Some(true),
        rows_read: reading.consumed,
        crawled_at: reading.crawled_at,
        hosts: hosts.into_counts(&sitewide_links),
        referring_hosts,
        backlinks,
        findings,
        positions,
        texts,
        totals,
        pages,
        likely_host: likely_host.map(|(host, _)| host),
        structure,
        sections,
        notes,
        has_sitemap,
        has_backlink_export,
        search,
        outbound,
        page_rows,
        urls,
        skipped,
        groups,
        accepted: Vec::new(),
        rules: Rules::default(),
        hints: Hints::default(),
        bundles: OnceLock::new(),
        references,
    };
    audit.add_hints(folder);
    if let Some(folder) = folder {
        audit.notes.extend(note_on_base_path(&audit, folder)?);
    }
    Ok((audit, recorder))
}

fn answered_suggestions(texts: &Records, folder: &Folder) -> io::Result<HashSet<Key>> {
    let mut answered = HashSet::default();
    for text in texts.iter::<ReferenceText<'_>>()? {
        let suggested = text?.suggested;
        if !suggested.is_empty() && folder.answers(&suggested) {
            answered.insert(Key::of(without_fragment(&suggested)));
        }
    }
    Ok(answered)
}

/// Returns the path that the site lives under, with its closing slash.
fn own_path<'a>(site: &'a Site, folder: Option<&'a Folder>) -> &'a str {
    let path = folder.map_or(site.base(), Folder::home).url().path();
    path.rfind('/').map_or(path, |slash| &path[..=slash])
}

/// Checks that every row was tallied. A difference is a fault of this program, so it is the operator's error and no
/// count is given.
fn check_nothing_is_lost(consumed: u64, totals: &Totals, skipped: u64) -> io::Result<()> {
    let tallied = totals.counts.total() + totals.left_out.values().sum::<u64>() + skipped;
    if tallied != consumed {
        return Err(io::Error::other(format!("a reader consumed {consumed} rows, but {tallied} were tallied")));
    }
    Ok(())
}

fn nothing_counted(site: &Site, kind: Kind, totals: &Totals, skipped: &Records) -> io::Result<Problem> {
    let mut message = say!("There are no links to count for {}.", quote(site.host()));
    if !totals.left_out.is_empty() {
        let types = some_of(totals.left_out.keys().take(NAMED_TYPES), totals.left_out.len() as u64);
        message += &say!(" No row is a hyperlink; their types are {}.", types);
        return Ok(Problem::no_links(message).with(Remedy::CountAssets));
    }
    if let Some(Skipped { line, text, why }) = skipped.iter()?.next().transpose()? {
        message +=
            &say!(" Skipped {}, such as line {}, {}: {}.", counted(skipped.count(), "line"), line, quote(&text), why);
    }
    if kind == Kind::Rows && skipped.count() == 0 {
        return Ok(Problem::no_links(say!("{} The file has no rows.", message)));
    }
    Ok(Problem::no_links(message).with(Remedy::SendLinks))
}

fn note_on_structure(structure: &Result<Structure, Partial>, is_folder: bool) -> Option<Note> {
    match structure {
        Err(partial) => Some(Note::routine(partial.explanation(is_folder))),
        Ok(Structure { blind_redirects: 0, .. }) => None,
        Ok(Structure { blind_redirects, .. }) => Some(Note::doubt(say!(
            "The file does not say where the redirects of {} lead, so paths through them are missing from depths and inlinks, \
             and no page is called unreachable. For that, send an export with redirect rows, such as Screaming Frog's \
             Bulk Export > Links > All Inlinks.",
            counted(*blind_redirects, "linked URL")
        ))),
    }
}

fn wrong_host_issue(likely_host: &str, links: u64) -> Group {
    let url = Key::of(likely_host);
    Group {
        finding: Finding::WrongHost,
        url,
        status: None,
        first_reference: 0,
        references: links as u32,
        pages: 0,
        page: Key::default(),
        is_on_one_page: false,
        host: url,
        depends_on_page: false,
        clicks: 0,
        position: 0,
        offset: 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_no_tally_has_is_an_error() {
        assert!(check_nothing_is_lost(2, &Totals::default(), 2).is_ok());
        assert!(check_nothing_is_lost(3, &Totals::default(), 2).is_err());
    }
}
