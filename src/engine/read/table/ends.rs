//! Decides which columns hold a link's two ends, from their names and what they hold.

use std::cmp::Reverse;

use super::names::{self, Header, Hint, Names};
use super::profiles::{ANY_TABLE, PROFILES, Profile, SEARCH_FIGURES};
use super::redirect_map::MapColumns;
use super::search_figures::SearchColumns;
use super::survey::{ColumnSurvey, Survey};
use crate::read::refusal::Seems;

#[derive(Debug, PartialEq, Eq)]
pub struct Ends {
    pub source: Option<usize>,
    pub destination: Option<usize>,
    /// Further columns of URLs, which are plainly neither the source nor the destination.
    pub unread: Vec<usize>,
}

impl Ends {
    pub fn only_destination(column: usize) -> Self {
        Self { source: None, destination: Some(column), unread: Vec::new() }
    }
}

#[derive(Debug)]
pub enum Decision {
    Read(&'static Profile, Ends),
    /// Any of these columns could hold the links or their pages, so the sender is asked.
    Ask(Vec<usize>),
    Map(MapColumns),
    Refuse(Seems),
}

/// Returns the known export that has this header, if the header names both ends and the rows need no look.
pub fn export_with_both_ends(header: &Header) -> Option<(&'static Profile, Ends)> {
    let mut matching = PROFILES.iter().filter_map(|profile| Some((profile, named_ends(header, profile)?)));
    matching.find(|(_, ends)| ends.source.is_some() && ends.destination.is_some())
}

pub fn is_export(header: &Header) -> bool {
    PROFILES.iter().any(|profile| named_ends(header, profile).is_some())
}

pub fn named_ends(header: &Header, profile: &Profile) -> Option<Ends> {
    let required = |names: Names| if names.is_empty() { Some(None) } else { header.find(names).map(Some) };
    required(profile.marks)?;
    Some(Ends { source: required(profile.source)?, destination: required(profile.destination)?, unread: Vec::new() })
}

/// Returns an export's two ends, if its cells bear the header out. In Spanish, `Destino` may head the links or their
/// target window.
fn surveyed_ends(header: &Header, survey: &Survey, profile: &Profile) -> Option<Ends> {
    let ends = named_ends(header, profile)?;
    let with_most_links =
        |names: Names| header.find_each(names).min_by_key(|column| Reverse(survey.columns[*column].links));
    let ends =
        Ends { source: with_most_links(profile.source), destination: with_most_links(profile.destination), ..ends };
    let cells = &survey.columns[ends.source.and(ends.destination)?];
    // A report on a list of URLs may have a `Source` column too, which then names no page.
    let lacks_sources = profile.lists_only_redirects && !survey.columns[ends.source?].is_mostly_links();
    let has_links = cells.filled == 0 || cells.may_hold_links() || profile.is_as_written;
    (has_links && !lacks_sources).then_some(ends)
}

/// Returns the column of statuses. If there are several, codes are preferred to words.
pub fn status_column(header: &Header, survey: &Survey) -> Option<usize> {
    let likely = header.find_each(names::MAYBE_STATUS).filter(|column| survey.columns[*column].is_mostly_statuses());
    let candidates: Vec<usize> = header.find_each(names::STATUS).chain(likely).collect();
    let first_that = |test: fn(&ColumnSurvey) -> bool| candidates.iter().find(|column| test(&survey.columns[**column]));
    let numbers = first_that(|column| column.has_status_numbers() || column.is_numbers());
    numbers.or(first_that(ColumnSurvey::is_mostly_statuses)).or(candidates.first()).copied()
}

pub fn decide(header: &Header, survey: &Survey) -> Decision {
    if let Some(columns) = SearchColumns::find(header, survey) {
        return Decision::Read(&SEARCH_FIGURES, Ends::only_destination(columns.url));
    }
    let table = SurveyedTable { header, survey };
    let with_both_ends = PROFILES.iter().find_map(|profile| Some((profile, surveyed_ends(header, survey, profile)?)));
    match with_both_ends.or_else(|| table.export_with_one_end()) {
        Some((profile, ends)) => Decision::Read(profile, ends),
        None => table.as_chains().or_else(|| table.as_map()).unwrap_or_else(|| table.as_any_table()),
    }
}

struct SurveyedTable<'a> {
    header: &'a Header,
    survey: &'a Survey,
}

impl SurveyedTable<'_> {
    /// Returns the columns that have one of these names and may hold links. A `Target` column may hold `_blank`.
    fn named(&self, names: Names) -> Vec<usize> {
        self.header.all(names).filter(|column| self.survey.columns[*column].may_hold_links()).collect()
    }

    /// Returns the columns of URLs that are not in `taken`, without those that only repeat another column.
    fn other_links(&self, taken: &[usize]) -> Vec<usize> {
        let columns = &self.survey.columns;
        let mut found: Vec<usize> = Vec::new();
        for (index, column) in columns.iter().enumerate().filter(|(_, column)| column.is_mostly_links()) {
            if !taken.iter().chain(&found).any(|other| columns[*other].digest == column.digest) {
                found.push(index);
            }
        }
        found
    }

    fn hinted(&self, columns: &[usize], hint: Hint) -> Vec<usize> {
        columns.iter().copied().filter(|column| names::hint(&self.header.names[*column]) == hint).collect()
    }

    /// Recognises an export that names only one end. One name is too little evidence if another column could be the
    /// other end.
    fn export_with_one_end(&self) -> Option<(&'static Profile, Ends)> {
        PROFILES.iter().find_map(|profile| {
            let ends = named_ends(self.header, profile)?;
            let own = ends.destination.xor(ends.source)?;
            let other_end = if ends.source.is_none() { names::SOURCE } else { names::DESTINATION };
            // A crawler's table of URLs has canonicals and the like, under names in any language.
            let is_crawlers = self.header.find(names::STATUS).is_some();
            let stands_alone = self.named(other_end).is_empty() && (is_crawlers || self.other_links(&[own]).is_empty());
            (self.survey.columns[own].may_hold_links() && stands_alone).then_some((profile, ends))
        })
    }

    /// Recognises a script's table of the URLs that it requested, with their statuses and where they led.
    fn as_chains(&self) -> Option<Decision> {
        let ends = [self.named(names::FINAL_URL), self.named(names::REDIRECT_URL)].concat();
        let has_statuses = status_column(self.header, self.survey).or(self.header.find(names::FINAL_STATUS)).is_some();
        let starts = [names::SOURCE, names::DESTINATION, names::ASKED_URL].map(|names| self.named(names)).concat();
        let [start] = starts[..] else { return None };
        // Any other column of pages could hold the links' sources.
        let has_pages = !self.hinted(&self.other_links(&[&ends[..], &starts].concat()), Hint::Source).is_empty();
        let only_start = Ends::only_destination(start);
        (!ends.is_empty() && has_statuses && !has_pages).then_some(Decision::Read(&ANY_TABLE, only_start))
    }

    fn as_map(&self) -> Option<Decision> {
        MapColumns::by_heading(self.header, self.survey).map(Decision::Map)
    }

    fn as_any_table(&self) -> Decision {
        let mut sources = self.named(names::SOURCE);
        let mut destinations = self.named(names::DESTINATION);
        let others = self.other_links(&[sources.as_slice(), destinations.as_slice()].concat());
        // A table that counts each URL's inlinks has one row a page, so no other column holds source pages.
        let has_a_row_a_page = destinations.len() == 1 && self.header.find(names::INLINKS).is_some();
        if sources.is_empty() && !has_a_row_a_page {
            sources = self.hinted(&others, Hint::Source);
        }
        if destinations.is_empty() {
            destinations = self.hinted(&others, Hint::Destination);
        }
        let has_named_destination = !destinations.is_empty();
        let mut unexplained = if has_a_row_a_page { Vec::new() } else { self.hinted(&others, Hint::Nothing) };
        if destinations.is_empty() {
            destinations = std::mem::take(&mut unexplained);
        }
        if destinations.is_empty() && !sources.is_empty() {
            destinations = self.hinted(&others, Hint::NeitherEnd);
            destinations.retain(|column| names::may_name_a_destination(&self.header.names[*column]));
        }
        if destinations.is_empty() {
            destinations = std::mem::take(&mut sources);
        }
        let (source, destination) = match (sources.as_slice(), destinations.as_slice()) {
            (_, []) if self.has_numbers() => return Decision::Refuse(Seems::CountsByPage),
            (_, []) => return Decision::Refuse(Seems::TableWithoutLinks),
            ([], [destination]) if unexplained.is_empty() => (None, *destination),
            ([source], [destination]) => (Some(*source), *destination),
            _ => return Decision::Ask([sources, destinations, unexplained].concat()),
        };
        let (source, destination) = match self.asset_of(destination, &others) {
            Some(asset) if source.is_none() && !has_a_row_a_page => (Some(destination), asset),
            _ => (source, destination),
        };
        if source.is_none() && self.counts_by_page(destination, has_named_destination) {
            return Decision::Refuse(Seems::CountsByPage);
        }
        let cells = &self.survey.columns[destination];
        // Under an unknown heading, paths may be those of files on a disk.
        let is_named = has_named_destination || self.header.is_named(destination, names::SOURCE);
        if source.is_none() && !is_named && cells.web_urls == 0 {
            return Decision::Refuse(Seems::TableWithoutLinks);
        }
        if source.is_none() && !cells.is_a_list_of_links() {
            return Decision::Refuse(Seems::Report);
        }
        let unread = others.into_iter().filter(|column| *column != destination && Some(*column) != source).collect();
        Decision::Read(&ANY_TABLE, Ends { source, destination: Some(destination), unread })
    }

    /// Returns the column of a page's image, script or canonical, if the row's status belongs to that and not to the
    /// page.
    fn asset_of(&self, page: usize, others: &[usize]) -> Option<usize> {
        let status = status_column(self.header, self.survey)?;
        let mut assets = others
            .iter()
            .copied()
            .filter(|column| *column != page && names::kind_of_asset(&self.header.names[*column]).is_some());
        let (Some(asset), None) = (assets.next(), assets.next()) else { return None };
        // In `URL, Status, Canonical`, the status belongs to the URL.
        (self.header.is_named(page, names::SOURCE) || asset < status).then_some(asset)
    }

    fn has_numbers(&self) -> bool {
        self.survey.columns.iter().any(|column| column.is_numbers())
    }

    /// Returns whether the table is about the figures beside its one column of URLs. The cells show this in any
    /// language.
    fn counts_by_page(&self, urls: usize, is_named_as_links: bool) -> bool {
        let (header, columns) = (self.header, &self.survey.columns);
        let status = status_column(header, self.survey);
        let is_status = |index: usize| {
            header.is_named(index, names::STATUS) || columns[index].is_statuses() || Some(index) == status
        };
        let is_figure = |index: &usize| {
            let is_label = header.is_named(*index, names::NOT_COUNTS) || columns[*index].numbers_the_rows();
            columns[*index].is_numbers() && !is_label && !is_status(*index)
        };
        let figures: Vec<usize> = (0..columns.len()).filter(is_figure).collect();
        if figures.is_empty() || !is_named_as_links {
            return !figures.is_empty();
        }
        // With a status, an anchor or a final URL, each row is something that was checked or linked.
        let describes_links = header.find(&["anchor", "anchortext", "linktext", "finalurl"]).is_some();
        if describes_links || (0..columns.len()).any(is_status) {
            return false;
        }
        let has_text = |index: usize| index != urls && columns[index].filled > 0 && !columns[index].is_numbers();
        !(0..columns.len()).any(has_text) || figures.iter().any(|index| names::names_a_count(&header.names[*index]))
    }
}

#[cfg(test)]
mod tests {
    use super::super::record::Record;
    use super::*;

    fn decided(table: &str) -> String {
        let mut lines = table.lines();
        let header = Header::new(lines.next().unwrap().split(',').map(str::to_owned).collect());
        let mut survey = Survey::new(&header);
        for text in lines {
            let starts = text.split(',').map(|cell| (cell.as_ptr() as usize - text.as_ptr() as usize, cell.len()));
            let fields: Vec<_> = starts.map(|(start, length)| start..start + length).collect();
            survey.add(&Record { line: 0, is_unterminated: false, text, fields: &fields });
        }
        match decide(&header, &survey) {
            Decision::Read(_, ends) => format!("{:?} to {}", ends.source, ends.destination.unwrap()),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn ends_are_used_or_asked_about() {
        for (table, expected) in [
            ("source,url\n,/a\n/p,/b", "Some(0) to 1"),
            ("srcUrl,target_url\n/p,/a", "Some(0) to 1"),
            ("Page URL,Broken Link URL\n/p,/a", "Some(0) to 1"),
            ("url,Seite\n/a,/p", "Ask([0, 1])"),
            ("源页面,断链\na.html,b.html", "Ask([0, 1])"),
            ("url,image url\n/a,/a.png", "None to 0"),
            ("url,copy\n/a,/a", "None to 0"),
            ("url,target\n/a,_blank", "None to 0"),
            ("Titel,Verweis\nStart,https://example.com/", "None to 1"),
            ("op,path\nadd,/a", "Refuse(TableWithoutLinks)"),
        ] {
            assert_eq!(decided(table), expected, "{table}");
        }
    }

    #[test]
    fn counts_by_page_are_no_links() {
        for (table, expected) in [
            ("ページ,リンク数\n/a,15", "Refuse(CountsByPage)"),
            ("Titre,Page cible,Liens entrants\nA,/a,15", "Refuse(CountsByPage)"),
            ("URL,Klicks\n/a,15", "Refuse(CountsByPage)"),
            ("URL,Title,Backlinks\n/a,A,15", "Refuse(CountsByPage)"),
            ("PR,URL,HTTP status code\n7,/a,404", "None to 1"),
            ("№,Ссылка,Код\n1,http://a/,200\n2,http://b/,404", "None to 1"),
            ("url,priority\n/a,0.5", "None to 0"),
        ] {
            assert_eq!(decided(table), expected, "{table}");
        }
    }
}
