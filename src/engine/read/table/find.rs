//! Looks for a table in a text, a sheet or JSON records, and works out how to read it.

use super::cells::is_link;
use super::ends::{self, Decision, export_with_both_ends};
use super::header::{SEPARATORS, Sample, Start, TopLine, find_start, split};
use super::layout::Layout;
use super::names::{self, Header};
use super::profiles::Profile;
use super::reader::Table;
use super::search_figures::SearchColumns;
use super::source::RowSource;
use super::survey::Survey;
use crate::budget::Budget;
use crate::read::refusal::Seems;
use crate::read::typed::{Head, Naming};
use crate::scratch::Blob;
use crate::words::{Mentions, Note, Outcome, Problem};

const LONGEST_PASTED_HEADER: usize = 2000;
/// At least this many rows are surveyed, even if no decision needs them, because the notes do.
const FEWEST_SURVEYED_ROWS: u64 = 200;

pub struct FoundTable {
    pub table: Table,
    /// The domain line and options above the table.
    pub head: Head,
    pub notes: Vec<Note>,
}

/// The result of a search for a table. If there is none, the error may say what the file seems to be instead.
pub type SearchResult = Result<FoundTable, Option<Seems>>;

/// A header needs more evidence if the text could also be something other than a table.
#[derive(Clone, Copy, Default)]
pub struct HeaderEvidence {
    pub needs_known_names: bool,
    pub needs_export: bool,
}

pub fn find_in_text(blob: &Blob, evidence: HeaderEvidence, budget: &Budget) -> Outcome<SearchResult> {
    let sample = Sample::of_text(blob, budget)?;
    if sample.has_rows_in_quotes() {
        return Err(Seems::RowsInQuotes.into());
    }
    find(blob, &sample, evidence, budget)
}

pub fn find_in_sheet(rows: &Blob, budget: &Budget) -> Outcome<SearchResult> {
    find(rows, &Sample::of_sheet(rows, budget)?, HeaderEvidence::default(), budget)
}

/// `profile` is given if the JSON around the records has already shown which export this is.
pub fn find_in_records(
    rows: &Blob,
    keys: Vec<String>,
    profile: Option<&'static Profile>,
    budget: &Budget,
) -> Outcome<FoundTable> {
    let header = Header::new(keys);
    let survey = survey(rows, RowSource::Stored, 0, &header, budget)?;
    let known = profile.and_then(|profile| Some(Decision::Read(profile, ends::named_ends(&header, profile)?)));
    let decision = match known.unwrap_or_else(|| ends::decide(&header, &survey)) {
        Decision::Refuse(Seems::TableWithoutLinks) => Decision::Refuse(Seems::OtherJson),
        decision => decision,
    };
    let (layout, notes) = Layout::from_decision(decision, &header, &survey)?;
    let table = Table::new(rows, RowSource::Stored, 0, &header, layout, budget)?;
    Ok(FoundTable { table, head: Head::default(), notes })
}

/// Returns whether a line of a message is the header of an export that was pasted into it.
pub fn is_pasted_header(line: &str) -> bool {
    let names_both_ends = |separator: &u8| {
        let header = Header::new(split(line, *separator));
        let is_any_table = header.all(names::SOURCE).count() == 1 && header.find(names::DESTINATION).is_some();
        !header.names.iter().any(|name| is_link(name)) && (is_any_table || export_with_both_ends(&header).is_some())
    };
    let mut present = SEPARATORS.iter().filter(|separator| line.as_bytes().contains(separator));
    line.len() < LONGEST_PASTED_HEADER && present.any(names_both_ends)
}

fn find(blob: &Blob, sample: &Sample, evidence: HeaderEvidence, budget: &Budget) -> Outcome<SearchResult> {
    let (index, has_header) = match find_start(&sample.top, |index, first| sample.rows_from(index, first, budget)) {
        Start::Refused(seems) => return Err(seems.into()),
        Start::KnownHeader(index) => (index, true),
        Start::UnknownHeader(index) if !evidence.needs_known_names => (index, true),
        Start::FirstRow(index) if !evidence.needs_known_names => (index, false),
        _ if is_lone_header(sample) => return Ok(Err(Some(Seems::HeaderWithoutRows))),
        _ => return Ok(Err(looks_like_a_table(sample).then_some(Seems::TableWithoutLinks))),
    };
    let (line, source) = (&sample.top[index], sample.sources[index]);
    let numbered = || (1..=line.cells.len()).map(|number| format!("column {number}")).collect();
    let header = Header::new(if has_header { line.cells.clone() } else { numbered() });
    let is_drawn = source == RowSource::Csv { separator: b'|' };
    let is_top_of_csv = index == 0 && !is_drawn && header.names.len() > 1;
    if evidence.needs_export && !is_top_of_csv && export_with_both_ends(&header).is_none() {
        return Ok(Err(None));
    }
    let lines_above = line.number - u64::from(!has_header);
    let survey = survey(blob, source, lines_above, &header, budget)?;
    let decision = match ends::decide(&header, &survey) {
        Decision::Refuse(_) if survey.rows == 0 => return Ok(Err(Some(Seems::HeaderWithoutRows))),
        // A report that draws several tables has rows of several widths.
        Decision::Read(profile, _) if is_drawn && !profile.is_export() && survey.misfits > 0 => {
            return Ok(Err(Some(Seems::Report)));
        }
        Decision::Refuse(Seems::CountsByPage) if SearchColumns::lack_impressions(&header) => {
            return Err(Seems::ClicksWithoutImpressions.into());
        }
        Decision::Refuse(Seems::CountsByPage) => return Err(Seems::CountsByPage.into()),
        Decision::Refuse(seems) => return Ok(Err(Some(seems))),
        decision => decision,
    };
    let (layout, mut notes) = Layout::from_decision(decision, &header, &survey)?;
    let (head, titles) = read_titles(&sample.top[..index])?;
    notes.extend(titles);
    Ok(Ok(FoundTable { table: Table::new(blob, source, lines_above, &header, layout, budget)?, head, notes }))
}

/// Returns whether the text is just a header row. A sentence differs from one by the space after its commas.
fn is_lone_header(sample: &Sample) -> bool {
    const FEWEST_NAMES: usize = 3;
    let [line] = sample.top.as_slice() else { return false };
    line.cells.len() >= FEWEST_NAMES && !line.text.contains(", ") && !line.cells.iter().any(|cell| is_link(cell))
}

fn looks_like_a_table(sample: &Sample) -> bool {
    let width = sample.top.first().map_or(0, |line| line.cells.len());
    let has_links = sample.top.iter().flat_map(|line| &line.cells).any(|cell| is_link(cell));
    width > 1 && sample.top.len() > 1 && sample.top.iter().all(|line| line.cells.len() == width) && !has_links
}

/// Reads every row, unless the rest can no longer change the decision.
fn survey(blob: &Blob, source: RowSource, lines_above: u64, header: &Header, budget: &Budget) -> Outcome<Survey> {
    let mut survey = Survey::new(header);
    let is_export = export_with_both_ends(header).is_some();
    let named_ends: Vec<usize> = header.all(names::SOURCE).chain(header.all(names::DESTINATION)).collect();
    let names_both_ends = header.find(names::SOURCE).is_some() && header.find(names::DESTINATION).is_some();
    // Stored rows are surveyed to the end because a JSON array may first appear in any row, and so is a table drawn
    // with `|`, because all its rows must have one width.
    let may_stop_early = source != RowSource::Stored && source != RowSource::Csv { separator: b'|' };
    source.for_each(blob, lines_above, budget, |record| {
        survey.add(record);
        let all_hold_links = || named_ends.iter().all(|column| survey.columns[*column].may_hold_links());
        let are_ends_settled = is_export || (names_both_ends && all_hold_links());
        let is_enough = may_stop_early && survey.rows >= FEWEST_SURVEYED_ROWS;
        Ok(!(is_enough && are_ends_settled && survey.are_types_settled()))
    })?;
    Ok(survey)
}

/// Returns the settings among the lines above a table, and a note that names the other lines.
fn read_titles(above: &[TopLine]) -> Result<(Head, Option<Note>), Problem> {
    let unpadded = |line: &TopLine| match line.cells.split_first() {
        Some((first, rest)) if rest.iter().all(String::is_empty) => first.clone(),
        _ => line.text.trim_matches('"').to_owned(),
    };
    let lines: Vec<String> = above.iter().map(unpadded).collect();
    let mut head = Head::checked(&lines.join("\n"))?;
    // An unlabelled URL above a list may be its first link. Above a table, it can only be the site.
    head.domain.iter_mut().for_each(|domain| domain.naming = Naming::Labelled);
    let domain_line = head.domain.as_ref().map(|domain| domain.line);
    let mut titles = Mentions::default();
    for (number, line) in (1..).zip(&lines) {
        if Some(number) != domain_line && line.contains(char::is_alphanumeric) {
            titles.add(line);
        }
    }
    let has_links = lines.iter().any(|line| is_link(line)) && head.has_links;
    let what = "The text above the table's header was not counted";
    Ok((head, if has_links { titles.doubt(what) } else { titles.routine(what) }))
}
