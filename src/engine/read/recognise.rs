//! Decides the format of a text. No format is the fallback for the rest: a file without evidence is refused.

use std::io::Read;

use super::blob::decode;
use super::document::{Document, Evidence, Origin, Reader, Recognised};
use super::refusal::{Seems, label_in_xls};
use super::signs::{self, NameHint};
use super::table::{self, RowSource};
use super::typed::{Head, LineCounts, List, SurveyExtent};
use super::{json, lychee, page, xml};
use crate::budget::Budget;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem};

const START_BYTES: u64 = 1 << 16;
/// Text has fewer control characters than one in this many bytes.
const BYTES_PER_CONTROL: usize = 100;

/// The start of a text shows some formats beyond doubt.
#[derive(Debug, PartialEq, Eq)]
enum StartKind {
    Json,
    WrappedJson,
    Xml(xml::XmlFormat),
    Html,
    Markdown,
    LycheeDump,
    Foreign(Seems),
    /// The start decides nothing, so the text may be a table or a list.
    Lines,
}

/// A text that has no table in it is one of these kinds.
#[derive(Debug, PartialEq, Eq)]
enum TextKind {
    List,
    Markdown,
    Html,
    Foreign(Seems),
}

/// Returns the first part of a file as text, or refuses a binary file.
pub fn start_of(blob: &Blob, budget: &Budget) -> Outcome<String> {
    let mut start = Vec::new();
    blob.text(budget)?.take(START_BYTES).read_to_end(&mut start)?;
    let controls = start.iter().filter(|byte| signs::is_binary_byte(byte)).count();
    if controls * BYTES_PER_CONTROL > start.len() {
        return Err(Seems::Binary.into());
    }
    Ok(decode(&start).into_owned())
}

pub fn text(name: &str, start: &str, blob: Blob, extent: SurveyExtent, budget: &Budget) -> Outcome<Recognised> {
    let name_hint = NameHint::from_name(name);
    let start = start.trim_start();
    let text_file = Some(blob.clone());
    let recognised = match kind_of_start(start, name_hint) {
        StartKind::Json => json::recognise(blob, budget),
        StartKind::WrappedJson => {
            let message = "A comment or a Markdown fence stands above the JSON. Remove it, and send the file again.";
            Err(Problem::invalid(message).into())
        }
        StartKind::Xml(kind) => Ok(Recognised::new(Reader::Xml(kind), blob)),
        StartKind::Html => html(blob, None, budget),
        StartKind::Markdown => Ok(Recognised::new(Reader::Markdown, blob)),
        StartKind::LycheeDump => Ok(Recognised::new(Reader::LycheeDump, blob)),
        StartKind::Foreign(seems) => Err(seems.into()),
        StartKind::Lines => rows_or_lines(start, name_hint, blob, extent, budget),
    };
    Ok(Recognised { text_file, ..recognised? })
}

fn kind_of_start(start: &str, name_hint: NameHint) -> StartKind {
    if json::is_json(start) {
        return StartKind::Json;
    }
    if name_hint != NameHint::Markdown && json::is_wrapped(start) {
        return StartKind::WrappedJson;
    }
    if (name_hint == NameHint::Code && start.starts_with('<')) || start.starts_with("<?php") {
        return StartKind::Foreign(Seems::SourceCode);
    }
    let Some(root) = page::first_element(start) else {
        return if lychee::is_dump(start) { StartKind::LycheeDump } else { StartKind::Lines };
    };
    let is_whole_page = matches!(root.as_str(), "html" | "head" | "body");
    match xml::XmlFormat::from_root(&root) {
        Some(Ok(kind)) => StartKind::Xml(kind),
        Some(Err(seems)) => StartKind::Foreign(seems),
        None if is_whole_page || name_hint == NameHint::Html => StartKind::Html,
        None if start.starts_with("<?xml") || root.contains(':') => StartKind::Foreign(Seems::OtherXml),
        None if name_hint == NameHint::Markdown => StartKind::Markdown,
        None if page::has_markdown_links(start) && !page::has_doctype(start) => StartKind::Markdown,
        None => StartKind::Html,
    }
}

fn rows_or_lines(
    start: &str,
    name_hint: NameHint,
    blob: Blob,
    extent: SurveyExtent,
    budget: &Budget,
) -> Outcome<Recognised> {
    let sign = signs::in_text(start, name_hint);
    let is_markup = name_hint == NameHint::Markdown || name_hint == NameHint::Html || page::has_markdown_links(start);
    let evidence = table::HeaderEvidence {
        needs_known_names: sign.is_some(),
        needs_export: is_markup || sign == Some(Seems::SourceCode),
    };
    let no_table = match table::find_in_text(&blob, evidence, budget)? {
        Ok(found) => return Ok(Recognised::table(found, blob)),
        Err(seems) => seems,
    };
    let marks =
        MarkupSigns { name_hint, has_markdown: page::has_markdown_links(start), has_anchors: page::has_anchors(start) };
    let mut list = List::in_file(&blob, budget)?;
    let is_unmarked = sign.is_none() && !is_markup && !marks.has_anchors;
    let surveyed = match extent {
        SurveyExtent::Start => list.survey_start(is_unmarked, &blob, budget)?,
        SurveyExtent::Whole => list.survey(&blob, budget)?,
    };
    match what_lines_are(&surveyed.counts, marks, sign, no_table) {
        TextKind::List => {
            let notes = surveyed.counts.separator_note().into_iter().collect();
            Ok(Recognised { head: surveyed.into_head()?, notes, ..Recognised::new(Reader::List(list), blob) })
        }
        TextKind::Markdown => Ok(Recognised::new(Reader::Markdown, blob)),
        TextKind::Html => html(blob, None, budget),
        TextKind::Foreign(seems) => Err(seems.into()),
    }
}

/// The signs that a text is Markdown or HTML.
#[derive(Clone, Copy)]
struct MarkupSigns {
    name_hint: NameHint,
    has_markdown: bool,
    has_anchors: bool,
}

/// Decides what a text with no table is. `sign` is what its start looks like, and `no_table` is what the search for a
/// table took it for.
fn what_lines_are(counts: &LineCounts, marks: MarkupSigns, sign: Option<Seems>, no_table: Option<Seems>) -> TextKind {
    if counts.opens_with_site || counts.has_only_links() {
        return TextKind::List;
    }
    match marks.name_hint {
        NameHint::Markdown => return TextKind::Markdown,
        NameHint::Html if marks.has_anchors => return TextKind::Html,
        _ => {}
    }
    if let Some(seems) = sign {
        return TextKind::Foreign(seems);
    }
    // Markdown would miss a bare path, and a list would count an image as a link.
    let would_misread_as_list = marks.has_markdown && !counts.has_bare_paths();
    if counts.is_plainly_a_list() && !would_misread_as_list && !marks.has_anchors {
        TextKind::List
    } else if marks.has_markdown {
        TextKind::Markdown
    } else if marks.has_anchors && !counts.seems_to_be_rows() {
        TextKind::Html
    } else {
        TextKind::Foreign(no_table.unwrap_or_else(|| counts.seems()))
    }
}

/// Recognises an HTML page. `address` is the URL that it was saved from, if its container says so.
pub fn html(blob: Blob, address: Option<&str>, budget: &Budget) -> Outcome<Recognised> {
    let about = page::About::read(&blob, budget)?;
    let domain = about.domain_line(address);
    let text_file = Some(blob.clone());
    let mut page = Recognised { text_file, ..Recognised::new(Reader::Html { base: about.base }, blob) };
    page.head.domain = domain;
    Ok(page)
}

/// Opens a body that must be a JSON request, as the API's is.
pub fn json_request(blob: Blob, budget: &Budget) -> Outcome<Document> {
    let (head, notes) = json::read_head(&blob, budget)?;
    if !head.has_links {
        return Err(Problem::invalid("Send a JSON object with `domain` and `urls`, or files as multipart.").into());
    }
    let text_file = Some(blob.clone());
    Ok(Recognised { head, notes, text_file, ..Recognised::new(Reader::Request, blob) }.into_document(Origin::Request))
}

/// Recognises a sheet, which holds a table, or a list that was typed into its cells.
pub fn sheet(rows: Blob, hides_links: bool, budget: &Budget) -> Outcome<Recognised> {
    let no_table = match table::find_in_sheet(&rows, budget)? {
        Ok(mut found) => {
            // A backlink export has no hidden links, and its bare hosts must not be taken for labels.
            let layout = &mut found.table.layout;
            layout.labels_may_hide_links = hides_links && layout.shape.evidence != Evidence::Destinations;
            return Ok(Recognised::table(found, rows));
        }
        Err(seems) => seems,
    };
    let lines = rows.converted(budget, || RowSource::Stored.as_pasted(&rows, budget))?;
    let list = List::default();
    let surveyed = list.survey(&lines, budget)?;
    if !surveyed.counts.opens_with_site && !surveyed.counts.is_plainly_a_list() {
        let seems = no_table.unwrap_or(Seems::TableWithoutLinks);
        return Err(if hides_links && seems == Seems::TableWithoutLinks { Seems::XlsWithLabels } else { seems }.into());
    }
    if hides_links {
        check_list_has_no_label(&rows, budget)?;
    }
    Ok(Recognised { head: surveyed.into_head()?, ..Recognised::new(Reader::List(list), lines) })
}

/// Refuses a list in an xls file if a row is neither a link nor a setting.
fn check_list_has_no_label(rows: &Blob, budget: &Budget) -> Outcome<()> {
    let mut is_first_row = true;
    RowSource::Stored.for_each(rows, 0, budget, |row| {
        let text = row.joined();
        let is_setting = (is_first_row || text.contains(':')) && Head::from_text(&text).is_whole_text();
        if !is_setting && row.cells().all(|cell| cell.is_empty() || table::is_label(cell)) {
            return Err(label_in_xls(row.line, &text).into());
        }
        is_first_row = false;
        Ok(true)
    })
}
