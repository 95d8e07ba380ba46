//! Recognises JSON and JSON Lines: the strict request, lychee's and Firecrawl's reports, and records that make a table.
//!
//! Most JSON has a URL somewhere and is still no list of links, so a file of any other shape is refused.

mod firecrawl;
mod parser;
mod records;
mod request;

use struson::reader::ValueType;

use self::records::RowsAt;
use crate::budget::Budget;
use crate::read::document::{Reader, Recognised};
use crate::read::lychee;
use crate::read::refusal::Seems;
use crate::read::table::{self, SITEONE};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Note, Outcome, Problem, quote, some_of};

pub use firecrawl::read as read_firecrawl;
pub use parser::{Parser, is_well_formed, parse};
pub use request::{read as read_request, read_head};

/// A reply names at most this many arrays.
const NAMED_ARRAYS: usize = 10;
/// These keys name an array of rows, without saying what the rows are.
const ROWS_NAMES: [&str; 9] = ["data", "results", "result", "rows", "records", "items", "pages", "edges", "value"];
const LINKS_NAME_ENDINGS: [&str; 3] = ["links", "urls", "hrefs"];

/// The kinds of JSON file that are told apart.
#[derive(Debug, PartialEq, Eq)]
enum JsonKind {
    Request,
    Lychee,
    Firecrawl,
    SiteOne,
    Records(RowsAt),
    /// These records count only if they name both ends of a link.
    DoubtfulRecords(RowsAt),
    SeveralRequests,
    SeveralArrays,
    Foreign(Seems),
}

/// Returns whether a text starts as JSON, and not as `[a Markdown link](…)`.
pub fn is_json(start: &str) -> bool {
    start.starts_with('{')
        || start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '"', ']', '[']))
}

/// Returns whether JSON follows a comment or a Markdown fence.
pub fn is_wrapped(start: &str) -> bool {
    let is_wrapping = |line: &&str| ["```", "// ", "/*", "# "].iter().any(|mark| line.starts_with(mark));
    let first = start.lines().map(str::trim).find(|line| !line.is_empty() && !is_wrapping(line));
    first.is_some_and(|line| line == "[" || is_json(line))
}

pub(super) fn recognise(blob: Blob, budget: &Budget) -> Outcome<Recognised> {
    let outline = parse(&blob, budget, Outline::read)?;
    let kind = kind_of(&outline);
    let (place, profile) = match &kind {
        JsonKind::Request => {
            let (head, notes) = request::read_head(&blob, budget)?;
            return Ok(Recognised { head, notes, ..Recognised::new(Reader::Request, blob) });
        }
        JsonKind::Lychee => return Ok(Recognised::new(Reader::Lychee, blob)),
        JsonKind::Firecrawl => return Ok(Recognised::new(Reader::Firecrawl, blob)),
        JsonKind::SiteOne => (RowsAt::Under("results".to_owned()), Some(&SITEONE)),
        JsonKind::Records(place) | JsonKind::DoubtfulRecords(place) => (place.clone(), None),
        JsonKind::SeveralRequests => {
            return Err(Problem::invalid("The file holds more than one JSON request. Send one a file.").into());
        }
        JsonKind::SeveralArrays => {
            let names = some_of(outline.arrays.iter().take(NAMED_ARRAYS), outline.arrays.len() as u64);
            return Err(Problem::invalid(say!("Which array holds the links: {}? Send only that one.", names)).into());
        }
        JsonKind::Foreign(seems) => return Err((*seems).into()),
    };
    let stored = records::store(&place, &blob, budget)?;
    let found = table::find_in_records(&stored.rows, stored.keys, profile, budget);
    let names_sources = found.as_ref().is_ok_and(|found| found.table.layout.source.is_some());
    if matches!(kind, JsonKind::DoubtfulRecords(_)) && !names_sources {
        return Err(Seems::OtherJson.into());
    }
    let mut found = found?;
    if !found.table.layout.profile.is_export() {
        if let RowsAt::Under(name) = &place {
            found.notes.push(Note::routine(say!("Only the array {} was read.", quote(name))));
        }
        found.notes.extend(stored.nested.doubt("Objects inside a row were not read"));
    }
    Ok(Recognised::table(found, stored.rows))
}

fn kind_of(outline: &Outline) -> JsonKind {
    if outline.has("urls") && !outline.has_more {
        return JsonKind::Request;
    }
    if outline.has("urls") && outline.has("domain") {
        return JsonKind::SeveralRequests;
    }
    if outline.keys.iter().any(|key| lychee::lists_links(key)) {
        return JsonKind::Lychee;
    }
    if outline.has_firecrawl_page {
        return JsonKind::Firecrawl;
    }
    if outline.has("crawler") && outline.has("results") {
        return JsonKind::SiteOne;
    }
    if outline.has("lighthouseVersion") || outline.has("lighthouseResult") {
        return JsonKind::Foreign(Seems::Lighthouse);
    }
    if outline.keys == ["log"] {
        return JsonKind::Foreign(Seems::NetworkLog);
    }
    if !outline.is_object || outline.has_more || outline.has("links_url") {
        return JsonKind::Records(RowsAt::TopLevel);
    }
    match outline.arrays.as_slice() {
        [] if outline.keys == ["url"] => JsonKind::Records(RowsAt::TopLevel),
        [] => JsonKind::DoubtfulRecords(RowsAt::TopLevel),
        [name] if may_name_links(name) => JsonKind::Records(RowsAt::Under(name.clone())),
        [name] => JsonKind::DoubtfulRecords(RowsAt::Under(name.clone())),
        names if names.iter().any(|name| may_name_links(name)) => JsonKind::SeveralArrays,
        _ => JsonKind::Foreign(Seems::OtherJson),
    }
}

fn may_name_links(array: &str) -> bool {
    let key = table::key(array);
    ROWS_NAMES.contains(&key.as_str()) || LINKS_NAME_ENDINGS.iter().any(|ending| key.ends_with(ending))
}

/// Keys beyond this many are not looked at.
const MOST_KEYS: usize = 200;

/// The outline of a JSON file's first value is enough to tell which tool wrote it.
#[derive(Debug, Default)]
struct Outline {
    is_object: bool,
    keys: Vec<String>,
    /// The keys whose arrays hold objects or strings.
    arrays: Vec<String>,
    /// A page with `metadata.sourceURL` stands at the top, in a top-level array, or under `data`.
    has_firecrawl_page: bool,
    /// Further values follow, as in JSON Lines.
    has_more: bool,
}

impl Outline {
    fn read(parser: &mut Parser<'_>) -> Outcome<Self> {
        let mut outline = Self { is_object: parser.peek()? == ValueType::Object, ..Self::default() };
        if outline.is_object {
            parser.members(|parser, key| outline.take_member(parser, key))?;
            outline.has_more = parser.has_next()?;
        } else {
            parser.items(|parser| {
                outline.has_firecrawl_page = is_firecrawl_page(parser)?;
                parser.stop();
                Ok(())
            })?;
        }
        Ok(outline)
    }

    fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|known| known == key)
    }

    fn take_member(&mut self, parser: &mut Parser<'_>, key: &str) -> Outcome<()> {
        if self.keys.len() == MOST_KEYS {
            return parser.skip();
        }
        self.keys.push(key.to_owned());
        match (key, parser.peek()?) {
            ("metadata", _) => self.has_firecrawl_page |= names_source_url(parser)?,
            ("data", ValueType::Object) => self.has_firecrawl_page |= is_firecrawl_page(parser)?,
            _ => {
                let mut is_filled = false;
                parser.items(|parser| {
                    is_filled |= matches!(parser.peek()?, ValueType::Object | ValueType::String);
                    self.has_firecrawl_page |= is_firecrawl_page(parser)? && key == "data";
                    Ok(())
                })?;
                self.arrays.extend(is_filled.then(|| key.to_owned()));
            }
        }
        Ok(())
    }
}

fn is_firecrawl_page(parser: &mut Parser<'_>) -> Outcome<bool> {
    let mut is_page = false;
    parser.members(|parser, key| match key {
        "metadata" => names_source_url(parser).map(|names| is_page = names),
        _ => parser.skip(),
    })?;
    Ok(is_page)
}

fn names_source_url(parser: &mut Parser<'_>) -> Outcome<bool> {
    let mut names = false;
    parser.members(|parser, key| {
        names |= key == "sourceURL";
        parser.skip()
    })?;
    Ok(names)
}
