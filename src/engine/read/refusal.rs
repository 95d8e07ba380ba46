//! What a file that is not counted seems to be, and what to send in its place.

use crate::say;
use crate::words::{Problem, Remedy, Stop, quote};

const SEND_LINKS: &str = "Send a list of links, or an export as CSV, xlsx, JSON, HTML or a sitemap.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seems {
    Empty,
    Image,
    Recording,
    Pdf,
    RichText,
    OutlookRichText,
    OfficeDocument,
    LockedWorkbook,
    OtherArchive,
    ContactCard,
    Binary,
    Log,
    SourceCode,
    Report,
    Prose,
    Words,
    RowsWithoutHeader,
    RowsInQuotes,
    HeaderWithoutRows,
    TableWithoutLinks,
    XlsWithLabels,
    CountsByPage,
    ClicksWithoutImpressions,
    CrawlOverview,
    SearchConsoleCounts,
    SitemapIndex,
    OtherXml,
    Lighthouse,
    NetworkLog,
    OtherJson,
}

impl Seems {
    fn description(self) -> &'static str {
        match self {
            Self::Empty => "The file is empty, so there are no links.",
            Self::Image => "An image has no links to read.",
            Self::Recording => "A video or a sound file has no links to read.",
            Self::Pdf => "A PDF is not read.",
            Self::RichText => "Rich text is not read.",
            Self::OutlookRichText => {
                "Outlook sent this mail as Rich Text, which packs its attachments into a file that only Outlook reads."
            }
            Self::OfficeDocument => "This office document is not read.",
            Self::LockedWorkbook => "This Office file has a password, or is not a spreadsheet.",
            Self::OtherArchive => "This kind of archive is not read.",
            Self::ContactCard => "A contact card or an invitation has no links to count.",
            Self::Binary => "This is not text, or it is UTF-16 without a byte order mark: save it as UTF-8.",
            Self::Log => "This seems to be a log, and not a list of links.",
            Self::SourceCode => "This seems to be source code or settings, and not a list of links.",
            Self::Report => "This seems to be a report laid out for reading, and not a list of links.",
            Self::Prose => "There are no links to count: this seems to be running text, and not a list.",
            Self::Words => "There are no links to count: this seems to be a list of words or file names.",
            Self::RowsWithoutHeader => {
                "These lines seem to be a table's rows, with no header to say which cell is the link."
            }
            Self::RowsInQuotes => "Each row of this table stands whole in quotes, so its cells cannot be told apart.",
            Self::HeaderWithoutRows => "This seems to be a table's header, with no rows below it.",
            Self::TableWithoutLinks => "This table has no column of links.",
            Self::XlsWithLabels => {
                "If these cells hide links behind their text, those cannot be read from an xls file."
            }
            Self::CountsByPage => "This seems to be a report of figures for each page, and not a list of links.",
            Self::ClicksWithoutImpressions => {
                "This table has clicks for each page, but it needs a column of impressions too."
            }
            Self::CrawlOverview => "This is Screaming Frog's crawl overview, a summary with no links.",
            Self::SearchConsoleCounts => "This Search Console file holds counts, not links.",
            Self::SitemapIndex => "This sitemap index lists sitemaps, not pages.",
            Self::OtherXml => "This XML is neither a sitemap nor a feed.",
            Self::Lighthouse => "This is a Lighthouse report, which does not list a page's links.",
            Self::NetworkLog => "This HAR file logs a browser's requests, and not a page's links.",
            Self::OtherJson => "This JSON has no links in a form that is known.",
        }
    }

    fn remedy(self) -> Remedy {
        Remedy::Say(match self {
            Self::Prose | Self::Lighthouse | Self::NetworkLog => return Remedy::SendLinks,
            Self::OutlookRichText => "Under Format Text, choose HTML or Plain Text, and send the mail again.",
            Self::RichText => "Save it as plain text.",
            Self::OfficeDocument | Self::LockedWorkbook => "Save its links as xlsx, CSV or plain text.",
            Self::XlsWithLabels => "Save it as xlsx, and send it again.",
            Self::OtherArchive => "Use zip or gzip.",
            Self::Log | Self::SourceCode | Self::Report | Self::Words => {
                "Send the tool's CSV or JSON export. If it is a list after all, put the site's domain on its first line."
            }
            Self::RowsWithoutHeader => {
                "Add a header row that names that column `url`. If each line is one link, put the site's domain on the first line."
            }
            Self::RowsInQuotes => "A spreadsheet saves it so after opening it as one column. Send the original export.",
            Self::CountsByPage => {
                "Send the export that has a row for each link. To count just these URLs, remove the columns of figures."
            }
            Self::TableWithoutLinks => "If one of them does hold links, head it `url`.",
            Self::HeaderWithoutRows => "If the export should have rows, check its filter and export it again.",
            Self::ClicksWithoutImpressions => {
                "In Search Console, export Performance > Pages, and send it with a crawl."
            }
            Self::CrawlOverview => "Send Bulk Export > Links > All Outlinks.",
            Self::SearchConsoleCounts => {
                "Under Links, choose Export external links, and send Latest links or More sample links."
            }
            Self::SitemapIndex => "Send the sitemaps that it names.",
            Self::OtherXml => "Send a sitemap, or the links as CSV.",
            Self::OtherJson => r#"A request looks like `{"domain": "example.com", "urls": ["/about"]}`."#,
            _ => SEND_LINKS,
        })
    }
}

pub fn computed_link(line: u64) -> Problem {
    Problem::invalid(say!(
        "A formula in row {} works out its link, so the link cannot be read and the total would be too low. \
         Put the URLs themselves into that column, and send the file again.",
        line
    ))
}

/// Returns the refusal of an xls file whose column of links also holds a label.
pub fn label_in_xls(line: u64, label: &str) -> Problem {
    let message =
        say!("The cell {} in row {} may hide a link, which cannot be read from an xls file.", quote(label), line);
    Problem::invalid(message).with(Seems::XlsWithLabels.remedy())
}

impl From<Seems> for Problem {
    fn from(seems: Seems) -> Self {
        Self::no_links(seems.description()).with(seems.remedy())
    }
}

impl From<Seems> for Stop {
    fn from(seems: Seems) -> Self {
        Problem::from(seems).into()
    }
}
