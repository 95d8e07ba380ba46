//! Reads what a table says about a URL's status: a code, a class such as `4xx`, or a checker's word.

use foldhash::HashMap;

use super::names::{Header, Names};
use super::record::Record;
use crate::link::without_fragment;

/// A column that holds only these numbers is one of statuses, and hardly one of counts.
pub const USUAL_CODES: [u16; 18] =
    [200, 204, 301, 302, 303, 304, 307, 308, 400, 401, 403, 404, 410, 429, 500, 502, 503, 504];
/// The words that link checkers start a status with, and the code that says the same.
const WORDS: [(u16, Names); 8] = [
    (200, &["ok", "valid", "alive", "live", "working", "good", "success", "successful"]),
    (301, &["moved permanently", "permanent redirect"]),
    (302, &["moved temporarily", "temporary redirect"]),
    (401, &["unauthorized", "unauthorised"]),
    (403, &["forbidden"]),
    (
        404,
        &[
            "broken",
            "dead",
            "not found",
            "notfound",
            "page not found",
            "file not found",
            "file missing",
            "nicht gefunden",
            "introuvable",
            "non trouvé",
            "no encontrado",
            "no encontrada",
            "non trovato",
            "não encontrado",
            "niet gevonden",
        ],
    ),
    (410, &["gone"]),
    (0, &["timeout", "timed out", "no response", "unreachable", "connection refused", "dns lookup failed"]),
];
/// The words that give only a class, with the code that stands for it.
const CLASS_WORDS: [(u16, Names); 3] = [
    (REDIRECT_CLASS, &["redirect", "redirected", "redirection", "moved", "weiterleitung", "redirección"]),
    (404, &["client error", "error", "failed", "fehler", "erreur"]),
    (500, &["server error", "internal server error", "bad gateway", "service unavailable"]),
];
/// These phrases say that there is no status, as an empty cell does.
const NOT_CHECKED: Names =
    &["not crawled", "not checked", "unchecked", "skipped", "excluded", "ignored", "filtered", "blocked by robots"];
/// Each class by its first digit, with the code that the audit judges it by. That code is never shown.
const CLASSES: [(u8, u16); 4] = [(b'2', 200), (b'3', REDIRECT_CLASS), (b'4', 404), (b'5', 500)];
pub const REDIRECT_CLASS: u16 = 300;
/// These words are so plain that no note says how they were read.
const PLAIN_WORDS: Names = &["ok", "broken"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatusCell {
    Empty,
    Code(u16),
    Word { code: u16, is_plain: bool },
    Class(u16),
    Unreadable,
}

impl StatusCell {
    pub fn read(cell: &str) -> Self {
        if let Some(code) = code(cell) {
            return Self::Code(code);
        }
        // Xenu gives a negative number to a link that it did not check.
        if cell.starts_with('-') || super::survey::is_placeholder(cell) {
            return Self::Empty;
        }
        let cell = super::names::narrow(cell).to_lowercase().replace('_', " ");
        let starts_with =
            |word: &&str| cell.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
        if let Some(found) = cell.split(|c: char| !c.is_alphanumeric()).find_map(code_or_class) {
            found
        } else if let Some((code, _)) = WORDS.iter().find(|(_, words)| words.iter().any(starts_with)) {
            Self::Word { code: *code, is_plain: PLAIN_WORDS.contains(&cell.as_str()) }
        } else if let Some((code, _)) = CLASS_WORDS.iter().find(|(_, words)| words.iter().any(starts_with)) {
            Self::Class(*code)
        } else if NOT_CHECKED.iter().any(starts_with) {
            Self::Empty
        } else {
            Self::Unreadable
        }
    }

    /// Returns the words in which a note says how the cell was read.
    pub fn meaning(self) -> &'static str {
        match self.code() {
            Some(0) => "no response",
            Some(200..=299) => "working",
            Some(300..=399) => "a redirect",
            Some(401 | 403) => "access denied",
            Some(_) => "broken",
            None => "no status",
        }
    }

    #[inline]
    pub fn code(self) -> Option<u16> {
        match self {
            Self::Code(code) | Self::Word { code, .. } | Self::Class(code) => Some(code),
            Self::Empty | Self::Unreadable => None,
        }
    }
}

/// Parses `404`, `404 Not Found`, and a spreadsheet's `404.0`, `404,00` or `4.04E+02`.
pub fn code(cell: &str) -> Option<u16> {
    let digits = cell.bytes().take_while(u8::is_ascii_digit).count();
    let (whole, rest) = cell.split_at_checked(digits)?;
    let decimal: Option<f32> = if rest.starts_with(['.', ',']) { cell.replace(',', ".").parse().ok() } else { None };
    let code = match decimal {
        Some(number) => (number.fract() == 0.0).then_some(number as u16),
        None if rest.starts_with(char::is_alphanumeric) => None,
        None => whole.parse().ok(),
    };
    code.filter(|code| matches!(code, 0 | 100..=999))
}

/// Parses one word of a cell such as `Not Found (404)` or `Client error (4xx)`.
fn code_or_class(word: &str) -> Option<StatusCell> {
    match word.as_bytes() {
        [digit, b'x' | b'0', b'x'] => {
            CLASSES.iter().find(|(first, _)| first == digit).map(|(_, code)| StatusCell::Class(*code))
        }
        _ => word.parse().ok().filter(|code| USUAL_CODES.contains(code)).map(StatusCell::Code),
    }
}

/// The crawler got this response from one URL.
#[derive(Debug, Default)]
pub struct UrlResponse {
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
    responses: HashMap<Box<str>, UrlResponse>,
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
        let status = code(record.trimmed(Some(self.status)));
        let reasons = record.trimmed(self.redirect_reasons).split(self.joiner);
        for (url, reason) in record.trimmed(self.redirect_urls).split(self.joiner).zip(reasons) {
            // A page may redirect to itself once, to set a cookie.
            let url = without_fragment(url);
            if !url.is_empty() && url != page {
                let response = UrlResponse { status: code(reason), final_url: page.into(), final_status: status };
                self.responses.insert(url.into(), response);
            }
        }
        if status.is_some() {
            self.responses.insert(page.into(), UrlResponse { status, ..UrlResponse::default() });
        }
    }

    pub fn for_url(&self, url: &str) -> Option<&UrlResponse> {
        self.responses.get(without_fragment(url))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_read_as_what_it_says() {
        for (cell, expected) in [
            ("404,00", StatusCell::Code(404)),
            ("Not Found (404)", StatusCell::Code(404)),
            ("HTTP/1.1 301 Moved", StatusCell::Code(301)),
            ("４０４", StatusCell::Code(404)),
            ("Client Error (4XX)", StatusCell::Class(404)),
            ("Redirected", StatusCell::Class(300)),
            ("NOT_FOUND", StatusCell::Word { code: 404, is_plain: false }),
            ("Server Error", StatusCell::Class(500)),
            ("Not crawled", StatusCell::Empty),
            ("missing alt", StatusCell::Unreadable),
            ("12", StatusCell::Unreadable),
            ("n/a", StatusCell::Empty),
        ] {
            assert_eq!(StatusCell::read(cell), expected, "{cell}");
        }
    }
}
