//! The exports that are known by their header. A new one is one more row here, and a fixture.

use super::names::{self, Names};
use crate::read::document::Evidence;
use crate::read::refusal::Seems;

#[derive(Debug)]
pub struct Profile {
    pub format: &'static str,
    pub evidence: Evidence,
    /// The names that the source column may have. The list is empty if the export has no such column.
    pub source: Names,
    pub destination: Names,
    /// If the names of the two ends are too common to identify the export, one of these columns must be there too.
    pub marks: Names,
    /// Links stand as the page wrote them.
    pub is_as_written: bool,
    /// A row with no source is where the crawl began.
    pub has_start_row: bool,
    /// Lines that start with `# ` are the tool's own remarks.
    pub has_comments: bool,
    /// If one cell holds all the links of a page, this text stands between them.
    pub joiner: Option<&'static str>,
    /// The export lists only the links that redirect, so it is a part of a crawl.
    pub lists_only_redirects: bool,
    pub note: Option<&'static str>,
}

impl Profile {
    pub fn is_export(&self) -> bool {
        self.evidence != Evidence::EitherEnd
    }
}

const fn export(format: &'static str, evidence: Evidence, source: Names, destination: Names, marks: Names) -> Profile {
    Profile {
        format,
        evidence,
        source,
        destination,
        marks,
        is_as_written: false,
        has_start_row: false,
        has_comments: false,
        joiner: None,
        lists_only_redirects: false,
        note: None,
    }
}

const fn crawl(format: &'static str, source: Names, destination: Names, marks: Names) -> Profile {
    export(format, Evidence::SourcePages, source, destination, marks)
}

const fn backlinks(format: &'static str, source: Names, destination: Names, marks: Names) -> Profile {
    export(format, Evidence::Destinations, source, destination, marks)
}

pub static ANY_TABLE: Profile = export("table", Evidence::EitherEnd, &[], &[], &[]);

/// Search Console's table of pages, which is recognised by what its columns hold.
pub static SEARCH_FIGURES: Profile = export("search_console_pages", Evidence::NearlyAllRows, &[], &[], &[]);

/// A redirect map, which is recognised by its headings and gets no report of its own.
pub static REDIRECT_MAP: Profile = export("redirect_map", Evidence::Nothing, &[], &[], &[]);

/// SiteOne's export, which is recognised by the JSON around its rows.
pub static SITEONE: Profile = Profile {
    note: Some("SiteOne has one row for each URL, not for each link: every row was counted, images and scripts too."),
    ..export("siteone", Evidence::NearlyAllRows, &[], &["url"], &[])
};

/// The exports that are recognised by their header. The first match wins.
pub static PROFILES: &[Profile] = &[
    Profile {
        lists_only_redirects: true,
        ..crawl("screaming_frog_redirects", &["source"], &["address"], &["finaladdress"])
    },
    crawl(
        "screaming_frog",
        &["source", "fuente", "desde", "quelle", "fonte", "from"],
        &["destination", "destino", "hasta", "ziel", "destinazione", "to"],
        names::TYPE,
    ),
    backlinks("ahrefs_backlinks", &["referringpageurl"], &["targeturl", "linkurl"], &[]),
    backlinks("semrush_backlinks", &["sourceurl"], &["targeturl"], &["lostlink", "pageascore", "newlink"]),
    crawl("ahrefs_site_audit", &["sourceurl"], &["targeturl"], &["isnofollow", "targethttpstatuscode"]),
    backlinks("majestic", &["sourceurl"], &["targeturl"], &["anchortext", "sourcetrustflow", "flagdeleted"]),
    crawl("sitebulb", &["linkingurl"], &["targeturl", "url"], &[]),
    backlinks("moz", &["url"], &["targeturl"], &["spamscore", "linkstate", "linktype", "anchortext"]),
    crawl("xenu", &["originpage"], &["linktopage"], &[]),
    crawl("semrush_redirects", &["pageurlwithredirectlink"], &["initialredirecturl"], &[]),
    Profile {
        is_as_written: true,
        has_start_row: true,
        has_comments: true,
        ..crawl("linkchecker", &["parentname"], &["urlname"], &[])
    },
    Profile {
        has_start_row: true,
        note: Some("linkinator does not say what kind a link is: every row was counted, images and scripts too."),
        ..crawl("linkinator", &["parent"], &["url"], &["state"])
    },
    Profile { joiner: Some("@@"), ..crawl("advertools", &["url"], &["linksurl"], &[]) },
    Profile {
        note: Some("Search Console names only the linking pages, so each row was counted as one link to the site."),
        ..export("search_console", Evidence::Nothing, &["linkingpage"], &[], &[])
    },
    export("screaming_frog_redirects", Evidence::NearlyAllRows, &[], &["address"], &["finaladdress"]),
    Profile {
        note: Some(
            "This export has one row for each URL, not for each link: every row was counted, images and scripts too. \
             For links, send Bulk Export > Links > All Outlinks.",
        ),
        ..export(
            "screaming_frog_urls",
            Evidence::NearlyAllRows,
            &[],
            &["address", "adresse", "direccin", "indirizzo"],
            &[],
        )
    },
];

/// Summaries that have no rows of links, recognised by the first cells of one of their lines.
pub static SUMMARIES: &[(Names, Seems)] = &[
    (&["sitecrawled"], Seems::CrawlOverview),
    (&["targetpage", "incominglinks"], Seems::SearchConsoleCounts),
    (&["targetpage", "internallinks"], Seems::SearchConsoleCounts),
    (&["site", "linkingpages"], Seems::SearchConsoleCounts),
    (&["rank", "linktext"], Seems::SearchConsoleCounts),
];
