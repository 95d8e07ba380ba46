//! The statuses and redirects of a file that gives them by page, and not by link, as advertools does.

use foldhash::HashMap;

use super::names::Header;
use super::record::Record;
use super::statuses;
use crate::link::without_fragment;

/// What one URL answered.
#[derive(Debug, Default)]
pub struct Response {
    pub status: Option<u16>,
    /// The URL at which its redirects end, or an empty text.
    pub final_url: Box<str>,
    pub final_status: Option<u16>,
}

/// The statuses and redirects of a file that gives them by page and not by link, as advertools does.
#[derive(Debug)]
pub struct ResponsesByPage {
    page: usize,
    status: usize,
    /// The columns that list the URLs that redirected to a row's page, and the status of each.
    redirect_urls: Option<usize>,
    redirect_reasons: Option<usize>,
    joiner: &'static str,
    responses: HashMap<Box<str>, Response>,
}

impl ResponsesByPage {
    /// Returns `None` if the file has no statuses.
    pub fn new(header: &Header, page: usize, joiner: &'static str) -> Option<Self> {
        Some(Self {
            page,
            status: header.find(&["status", "statuscode"])?,
            redirect_urls: header.find(&["redirecturls"]),
            redirect_reasons: header.find(&["redirectreasons"]),
            joiner,
            responses: HashMap::default(),
        })
    }

    pub fn add(&mut self, record: &Record<'_>) {
        let page = without_fragment(record.trimmed(Some(self.page)));
        let status = statuses::code(record.trimmed(Some(self.status)));
        let reasons = record.trimmed(self.redirect_reasons).split(self.joiner);
        for (url, reason) in record.trimmed(self.redirect_urls).split(self.joiner).zip(reasons) {
            // A page may redirect to itself once, to set a cookie.
            let url = without_fragment(url);
            if !url.is_empty() && url != page {
                let response =
                    Response { status: statuses::code(reason), final_url: page.into(), final_status: status };
                self.responses.insert(url.into(), response);
            }
        }
        if status.is_some() {
            self.responses.insert(page.into(), Response { status, ..Response::default() });
        }
    }

    pub fn of(&self, url: &str) -> Option<&Response> {
        self.responses.get(without_fragment(url))
    }
}
