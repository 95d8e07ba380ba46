//! What each column of a table means.

use super::cells::{ITEM_JOINER, is_yes};
use super::chains::ChainColumns;
use super::ends::{Decision, Ends, status_column};
use super::names::{self, Header, Names};
use super::profiles::{Profile, REDIRECT_MAP};
use super::record::Record;
use super::redirect_map::{self, MapColumns};
use super::search_figures::SearchColumns;
use super::statuses::ResponsesByPage;
use super::survey::Survey;
use crate::read::document::{Evidence, Kind, Shape};
use crate::read::raw::{RowKind, has_mark};
use crate::say;
use crate::words::{Note, Problem, Sentence, quote, some_of};

const NAMED_COLUMNS: usize = 10;

type MaybeColumn = Option<usize>;

/// Rows of an unknown type count as assets in some exports, and as links in others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnknownTypes {
    Assets,
    Links,
}

#[derive(Debug)]
pub struct Layout {
    pub shape: Shape,
    pub profile: &'static Profile,
    pub joiner: Option<&'static str>,
    pub search_columns: Option<SearchColumns>,
    pub responses: Option<ResponsesByPage>,
    pub chain: Option<ChainColumns>,
    /// This is set if the table is a redirect map, or could be one.
    pub map: Option<MapColumns>,
    /// Why the rows cannot be read as links. The table is kept, because it may still serve as a map.
    pub refusal: Option<Problem>,
    pub unknown_types: UnknownTypes,
    /// The type `image` means a hyperlink around a picture, as it does for backlinks.
    pub images_are_links: bool,
    /// A word in a cell may stand for a hyperlink that could not be read.
    pub labels_may_hide_links: bool,
    pub destination_name: String,
    /// This is set if the destination column's name says that its URLs are not hyperlinks, as `Image URL` does.
    pub asset_kind: Option<RowKind>,
    pub source: MaybeColumn,
    pub destination: MaybeColumn,
    pub anchor: MaybeColumn,
    pub alt: MaybeColumn,
    pub position: MaybeColumn,
    pub rel: MaybeColumn,
    pub row_type: MaybeColumn,
    pub follow: MaybeColumn,
    pub nofollow: MaybeColumn,
    pub status: MaybeColumn,
    /// The status in words, which is read where the cell of the code is empty.
    pub status_text: MaybeColumn,
    pub indexability: MaybeColumn,
    pub content_type: MaybeColumn,
    pub lost: MaybeColumn,
    pub spam: MaybeColumn,
    pub ugc: MaybeColumn,
    pub sponsored: MaybeColumn,
    pub inlinks: MaybeColumn,
    pub rating: MaybeColumn,
    pub path_type: MaybeColumn,
    pub redirect_url: MaybeColumn,
    pub base: MaybeColumn,
    pub crawl_time: MaybeColumn,
}

impl Layout {
    /// Returns the layout for a decision, with notes on how the table is read.
    pub fn from_decision(decision: Decision, header: &Header, survey: &Survey) -> Result<(Self, Vec<Note>), Problem> {
        match decision {
            Decision::Read(profile, ends) => {
                let mut layout = Self::new(profile, &ends, header, survey);
                if layout.joiner.is_none() && layout.shape.evidence != Evidence::Destinations {
                    layout.chain = ChainColumns::find(header, &layout);
                    layout.map = MapColumns::by_shape(header, survey);
                }
                layout.shape.has_status_column |= layout.chain.as_ref().is_some_and(ChainColumns::has_statuses);
                let notes = layout.notes(&ends, header, survey);
                Ok((layout, notes))
            }
            Decision::Map(columns) => {
                Ok((Self::only_as_map(columns, redirect_map::refusal(), header, survey), Vec::new()))
            }
            Decision::Ask(candidates) => {
                let question = Problem::invalid(say!(
                    "Which column holds the links? It could be any of {}. Head that one `target`, and the one with \
                     the pages that hold them `source`. Remove the others, and send the file again.",
                    listed(header, &candidates)
                ));
                let Some(columns) = MapColumns::by_shape(header, survey) else { return Err(question) };
                Ok((Self::only_as_map(columns, question, header, survey), Vec::new()))
            }
            Decision::Refuse(seems) => Err(seems.into()),
        }
    }

    fn only_as_map(columns: MapColumns, refusal: Problem, header: &Header, survey: &Survey) -> Self {
        let ends = Ends::only_destination(columns.old);
        Self { map: Some(columns), refusal: Some(refusal), ..Self::new(&REDIRECT_MAP, &ends, header, survey) }
    }

    fn new(profile: &'static Profile, ends: &Ends, header: &Header, survey: &Survey) -> Self {
        let Ends { source, destination, .. } = *ends;
        let find = |names: Names| header.find(names);
        let find_if = |applies: bool, names: Names| if applies { header.find(names) } else { None };
        let evidence = if source.is_none() { Evidence::NearlyAllRows } else { profile.evidence };
        let is_backlinks = evidence == Evidence::Destinations;
        let has_arrays = destination.is_some_and(|column| survey.columns[column].has_arrays);
        let joiner = profile.joiner.or(has_arrays.then_some(ITEM_JOINER));
        let (type_column, types) = survey.type_column().unzip();
        let types = types.unwrap_or_default();
        let types_are_a_crawlers = types.has_crawlers_hyperlink || (profile.is_export() && types.has_asset);
        // Beside a lone URL, `image` may be the type of the file, and not of a link.
        // But where only such rows have a type, the others are the hyperlinks.
        let marks_only_assets = types.has_empty && !types.has_unknown;
        let are_rows_typed =
            source.is_some() || types.has_crawlers_hyperlink || types.has_hyperlink || marks_only_assets;
        // A crawl's links start on one host and go to many. Backlinks do the opposite.
        let hosts_in = |column: MaybeColumn| column.map_or(0, |column| survey.columns[column].hosts.len());
        let has_incoming_rows = hosts_in(source) > hosts_in(destination).max(1) && !types.has_crawlers_hyperlink;
        let indexability = find_if(source.is_none(), names::INDEXABILITY_STATUS);
        // In a backlink export, and in a file with one row for each page, the status is that of the source page.
        let status = if is_backlinks || joiner.is_some() { None } else { status_column(header, survey) };
        let names_an_asset = source.is_some() && type_column.is_none() && !profile.is_export();
        let asset_column = destination.filter(|_| names_an_asset);
        let search_columns = SearchColumns::find(header, survey);
        let kind = if search_columns.is_some() { Kind::SearchFigures } else { Kind::Rows };
        Self {
            search_columns,
            shape: Shape {
                has_status_column: status.is_some(),
                shows_noindex: indexability.is_some(),
                has_only_sources: destination.is_none(),
                shows_nofollow: [names::FOLLOW, names::NOFOLLOW, names::REL]
                    .into_iter()
                    .any(|names| find(names).is_some()),
                shows_anchor_and_alt: find(names::ANCHOR).is_some()
                    && find(names::ALT).is_some()
                    && header.find_one("finaladdress").is_none(),
                lists_only_redirects: profile.lists_only_redirects,
                // A table of URLs that types its rows leaves its images and scripts out.
                caveat: profile.note.filter(|_| source.is_some() || !are_rows_typed || type_column.is_none()),
                ..Shape::new(profile.format, kind, evidence)
            },
            profile,
            joiner,
            responses: source.zip(joiner).and_then(|(page, joiner)| ResponsesByPage::new(header, page, joiner)),
            unknown_types: if types_are_a_crawlers { UnknownTypes::Assets } else { UnknownTypes::Links },
            chain: None,
            map: None,
            refusal: None,
            images_are_links: is_backlinks || has_incoming_rows,
            labels_may_hide_links: false,
            destination_name: destination.or(source).map(|column| header.names[column].clone()).unwrap_or_default(),
            asset_kind: asset_column.and_then(|column| names::kind_of_asset(&header.names[column])),
            source,
            destination,
            anchor: find(names::ANCHOR),
            alt: find(names::ALT),
            position: find(names::POSITION),
            rel: find(names::REL),
            row_type: if are_rows_typed { type_column } else { None },
            follow: find(names::FOLLOW),
            nofollow: find(names::NOFOLLOW),
            status,
            status_text: status.and_then(|status| status_text_column(status, header, survey)),
            indexability,
            content_type: find(names::CONTENT_TYPE),
            lost: find(names::LOST),
            spam: find(names::SPAM),
            ugc: find(names::UGC),
            sponsored: find(names::SPONSORED),
            inlinks: find_if(source.is_none(), names::INLINKS),
            rating: find_if(evidence != Evidence::SourcePages, names::RATING),
            path_type: find(names::PATH_TYPE),
            redirect_url: header.find_each(names::REDIRECT_URL).find(|column| {
                source.is_none() && Some(*column) != destination && survey.columns[*column].may_hold_links()
            }),
            crawl_time: find(names::CRAWL_TIME),
            base: find_if(profile.is_as_written, names::BASE),
        }
    }

    fn notes(&self, ends: &Ends, header: &Header, survey: &Survey) -> Vec<Note> {
        let name = |column: usize| quote(&header.names[column]);
        let mut notes = Vec::from_iter(self.search_columns.and_then(|columns| columns.note(header)));
        if let Some(destination) = ends.destination
            && !self.profile.is_export()
        {
            let pages = ends.source.map(|source| say!(", and their pages from {}", name(source)));
            let note = say!("Links were read from the column {}{}", name(destination), pages);
            notes.push(if ends.unread.is_empty() {
                Note::routine(say!("{}.", note))
            } else {
                Note::doubt(say!("{}. Not counted: the URLs in {}.", note, listed(header, &ends.unread)))
            });
        }
        if let Some(column) = status_column(header, survey)
            && self.status.is_none()
            && self.joiner.is_none()
            && survey.columns[column].has_status_numbers()
        {
            notes.push(Note::routine(say!(
                "The statuses under {} were left out, since they are not known to be those of the links.",
                name(column)
            )));
        }
        if let Some(column) = header.find(names::TYPE)
            && self.source.is_some()
            && survey.type_column().is_none()
        {
            let note = say!("The column {} names no known kind of link, so every row was counted.", name(column));
            notes.push(Note::doubt(note));
        }
        notes
    }
}

fn status_text_column(status: usize, header: &Header, survey: &Survey) -> MaybeColumn {
    let others = header.find_each(names::STATUS).chain(header.find_each(names::MAYBE_STATUS));
    let in_words = others
        .filter(|column| survey.columns[*column].is_mostly_statuses() && !survey.columns[*column].has_status_numbers());
    header.find_each(names::STATUS_TEXT).chain(in_words).find(|column| *column != status)
}

fn listed(header: &Header, columns: &[usize]) -> Sentence {
    some_of(columns.iter().take(NAMED_COLUMNS).map(|column| &header.names[*column]), columns.len() as u64)
}

/// Every combination of marks. The index has one bit each for nofollow, ugc and sponsored.
const RELS: [&str; 8] = [
    "",
    "nofollow",
    "ugc",
    "nofollow ugc",
    "sponsored",
    "nofollow sponsored",
    "ugc sponsored",
    "nofollow ugc sponsored",
];

/// Returns the `rel` that a backlink must have had, going by the export's own columns.
#[inline(never)]
pub fn backlink_rel(record: &Record<'_>, layout: &Layout, is_nofollow: bool) -> &'static str {
    let row_type = record.trimmed(layout.row_type);
    let is_marked = |column: Option<usize>, mark: &str| is_yes(record.trimmed(column)) || has_mark(row_type, mark);
    let nofollow = usize::from(is_nofollow || has_mark(row_type, "nofollow"));
    let ugc = usize::from(is_marked(layout.ugc, "ugc"));
    let sponsored = usize::from(is_marked(layout.sponsored, "sponsored"));
    RELS[nofollow | ugc << 1 | sponsored << 2]
}

/// Returns whether a backlink's type marks a hyperlink. The type `image` means a hyperlink around a picture.
pub fn is_text_or_image_link(row_type: &str) -> bool {
    ["text", "image", "img"].into_iter().any(|mark| has_mark(row_type, mark))
}
