//! One HTML file of a built site: its links and assets, its ids, and what it says of itself.

use std::ops::ControlFlow;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::budget::Budget;
use crate::link::{Base, Resolved};
use crate::read::markup::{self, Tag, Token};
use crate::read::page::{Address, PageLinks, PendingLink, cut_short};
use crate::read::raw::{Facts, RawLink, RowKind, Sink, says_nofollow};
use crate::scratch::{Blob, RecordBatch};
use crate::words::Outcome;

const ICON_RELATIONS: [&str; 4] = ["icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon"];
/// A theme names these in the head, whether or not it shows a link to them.
const HELPER_RELATIONS: [&str; 3] = ["index", "search", "amphtml"];
const PAGE_ELEMENTS: [&str; 4] = ["html", "head", "body", "title"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PageRole {
    Ordinary,
    /// No click is meant to lead to it: it is `noindex`, or a form or a frame opens it.
    Aside,
    /// It only redirects, or it is a scrap of markup or text.
    NoPage,
}

#[derive(Debug)]
pub struct BuiltPage {
    /// The path that it goes by on the site, and the same as an absolute URL.
    pub path: String,
    pub url: String,
    pub role: PageRole,
    /// The `href` of its `base` element.
    pub(super) base: String,
    /// Where a meta refresh sends a visitor.
    pub(super) refresh: Option<Resolved>,
    pub(super) rows: u64,
    /// The hashes of its ids and anchor names, sorted.
    ids: Box<[u64]>,
}

impl BuiltPage {
    /// Whether a browser would find nothing at this fragment, which starts with its `#`.
    pub fn lacks(&self, fragment: &str) -> bool {
        let name = fragment.strip_prefix('#').unwrap_or_default();
        let name = name.split_once(":~:").map_or(name, |(name, _directive)| name);
        let is_route = name.starts_with(['!', '/']);
        let has = |id: &str| self.ids.binary_search(&xxh3_64(id.as_bytes())).is_ok();
        if name.is_empty() || is_route || has(name) {
            return false;
        }
        let decoded = percent_decode_str(name).decode_utf8_lossy();
        !has(&decoded) && !decoded.eq_ignore_ascii_case("top")
    }
}

/// A link or an asset while it waits in scratch space.
#[derive(Serialize, Deserialize)]
pub struct StoredLink<'a> {
    line: u64,
    url: &'a str,
    anchor: &'a str,
    alt: &'a str,
    rel: &'a str,
    position: &'a str,
    row_type: &'a str,
    kind: RowKind,
    is_labelled: bool,
}

impl<'a> StoredLink<'a> {
    pub fn on(self, page: &'a BuiltPage) -> RawLink<'a> {
        let Self { line, url, anchor, alt, rel, position, row_type, kind, is_labelled } = self;
        let facts = Facts { kind, is_nofollow: says_nofollow(rel), is_labelled, ..Facts::default() };
        RawLink {
            line,
            url,
            source: &page.path,
            base: &page.base,
            anchor,
            alt,
            rel,
            position,
            row_type,
            final_url: "",
            facts,
        }
    }
}

pub struct Parsed {
    pub page: BuiltPage,
    /// What its forms and frames open.
    pub opens: Vec<Resolved>,
    /// Where its hyperlinks and its refresh lead, if that was asked for.
    pub leads_to: Vec<Resolved>,
}

struct Store<'a> {
    links: &'a mut RecordBatch,
    has_hyperlink: bool,
    hyperlinks: Option<Vec<String>>,
}

impl Sink for Store<'_> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        let RawLink { line, url, anchor, alt, rel, position, row_type, facts, .. } = link;
        let Facts { kind, is_labelled, .. } = facts;
        self.links.push(&StoredLink { line, url, anchor, alt, rel, position, row_type, kind, is_labelled })?;
        if kind == RowKind::Hyperlink {
            self.has_hyperlink = true;
            self.hyperlinks.iter_mut().for_each(|hyperlinks| hyperlinks.push(url.to_owned()));
        }
        Ok(())
    }
}

/// Adds the page's links to `links`.
pub fn parse(
    file: &Blob,
    path: String,
    address: &Base,
    lists_hyperlinks: bool,
    links: &mut RecordBatch,
    budget: &Budget,
) -> Outcome<Parsed> {
    let mut store = Store { links, has_hyperlink: false, hyperlinks: lists_hyperlinks.then(Vec::new) };
    let mut page = PageLinks::new(Address { source: "", base: "" }, &mut store);
    let mut marks = Marks::default();
    markup::walk(file.text(budget)?, budget, |token| {
        let tag = match token {
            Token::CutShort => return Err(cut_short().into()),
            Token::Start(tag) if !page.is_in_template() => Some(tag),
            Token::End("noscript") => {
                marks.is_in_noscript = false;
                None
            }
            _ => None,
        };
        page.take(token, 0)?;
        if let Some(tag) = tag {
            marks.take(tag);
            for (url, row_type) in further_assets(tag) {
                let asset = PendingLink {
                    line: tag.line,
                    url: url.to_owned(),
                    position: page.position(),
                    ..PendingLink::default()
                };
                page.add_asset(&asset, RowKind::Embedded, row_type)?;
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    page.close_link()?;

    let base = marks.base.unwrap_or_default();
    let links_base = address.join(&base).map_or_else(|_| address.clone(), Base::new);
    let resolved = |url: &String| {
        let mut resolved = Resolved::default();
        links_base.resolve(url, &mut resolved).ok().map(|()| resolved)
    };
    let mut refresh = marks.refresh.as_ref().and_then(|link| resolved(&link.url));
    refresh.take_if(|target| target.without_fragment() == address.as_str());
    if let (Some(link), Some(_)) = (&marks.refresh, &refresh) {
        page.add_asset(link, RowKind::Redirect, "Meta Refresh")?;
    }
    let rows = page.consumed;
    let role = match (refresh.is_some() || !(marks.has_page_element || store.has_hyperlink), marks.is_noindex) {
        (true, _) => PageRole::NoPage,
        (false, true) => PageRole::Aside,
        (false, false) => PageRole::Ordinary,
    };
    marks.ids.sort_unstable();
    Ok(Parsed {
        opens: marks.opens.iter().filter_map(resolved).collect(),
        leads_to: store.hyperlinks.iter().flatten().filter_map(resolved).chain(refresh.clone()).collect(),
        page: BuiltPage { path, url: address.as_str().to_owned(), role, base, refresh, rows, ids: marks.ids.into() },
    })
}

/// What a page's tags say of the page itself.
#[derive(Default)]
struct Marks {
    base: Option<String>,
    refresh: Option<PendingLink>,
    ids: Vec<u64>,
    opens: Vec<String>,
    is_noindex: bool,
    has_page_element: bool,
    is_in_noscript: bool,
}

impl Marks {
    fn take(&mut self, tag: &Tag) {
        let name = tag.name.as_str();
        let anchor_name = if name == "a" { tag.get("name") } else { None };
        self.ids.extend(tag.get("id").into_iter().chain(anchor_name).map(|id| xxh3_64(id.as_bytes())));
        self.has_page_element |= PAGE_ELEMENTS.contains(&name);
        let opened = match name {
            "form" => tag.get("action"),
            "iframe" | "frame" => tag.get("src"),
            "link" if HELPER_RELATIONS.iter().any(|relation| tag.has_rel(relation)) => tag.get("href"),
            _ => tag.get("formaction"),
        };
        self.opens.extend(opened.filter(|url| !url.is_empty() && !url.starts_with(['#', '?'])).map(str::to_owned));
        match name {
            "base" if self.base.is_none() => self.base = tag.get("href").map(|href| href.trim().to_owned()),
            "noscript" => self.is_in_noscript = true,
            "meta" => self.take_meta(tag),
            _ => {}
        }
    }

    fn take_meta(&mut self, tag: &Tag) {
        let content = tag.get("content").unwrap_or_default();
        let is =
            |attribute: &str, value: &str| tag.get(attribute).is_some_and(|own| own.trim().eq_ignore_ascii_case(value));
        if is("name", "robots") || is("name", "googlebot") {
            let is_noindex = |word: &str| word.eq_ignore_ascii_case("noindex") || word.eq_ignore_ascii_case("none");
            self.is_noindex |= content.split([',', ' ']).any(is_noindex);
        }
        if is("http-equiv", "refresh") && !self.is_in_noscript && self.refresh.is_none() {
            let link = |url: &str| PendingLink {
                line: tag.line,
                url: url.to_owned(),
                position: "head",
                ..PendingLink::default()
            };
            self.refresh = refresh_url(content).map(link);
        }
    }
}

/// The URL of `0; url='/a'`, in which the label and the quotes are optional.
fn refresh_url(content: &str) -> Option<&str> {
    let after_delay = content.trim().trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let rest = after_delay.strip_prefix([';', ',', ' '])?.trim_start_matches([';', ',', ' ']);
    let url = match rest.split_once('=') {
        Some((label, url)) if label.trim().eq_ignore_ascii_case("url") => url.trim(),
        _ => rest,
    };
    Some(url.trim_matches(['"', '\''])).filter(|url| !url.is_empty())
}

/// The files that a tag loads, besides those that count in any page, each with the name of its type.
fn further_assets(tag: &Tag) -> Vec<(&str, &'static str)> {
    let (attribute, row_type) = match tag.name.as_str() {
        "img" => ("", ""),
        "link" if ICON_RELATIONS.iter().any(|relation| tag.has_rel(relation)) => ("href", "Icon"),
        "link" if tag.has_rel("modulepreload") => ("href", "JavaScript"),
        "video" | "audio" | "source" | "track" | "embed" => ("src", "Media"),
        "object" => ("data", "Media"),
        "frame" => ("src", "Iframe"),
        _ => return Vec::new(),
    };
    let mut images: Vec<&str> = srcset_urls(tag.get("srcset").unwrap_or_default()).chain(tag.get("poster")).collect();
    images.retain(|image| Some(*image) != tag.get("src"));
    let own = tag.get(attribute).map(|url| (url, row_type));
    own.into_iter().chain(images.into_iter().map(|image| (image, "Image"))).collect()
}

/// A URL may hold commas, so only a space or a comma at its end ends it.
fn srcset_urls(mut srcset: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = srcset.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == ',');
        let (url, rest) = start.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((start, ""));
        srcset = if url.ends_with(',') { rest } else { rest.split_once(',').map_or("", |(_descriptor, next)| next) };
        Some(url.trim_end_matches(',')).filter(|url| !url.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refresh_and_a_srcset_are_read_as_browsers_read_them() {
        let urls = ["0; url=/a", "5;URL = '/a'", "0,/a", "0.5 /a", "30", "0; url="].map(refresh_url);
        assert_eq!(urls, [Some("/a"), Some("/a"), Some("/a"), Some("/a"), None, None]);
        let urls: Vec<&str> = srcset_urls(" /w_1,h_2/a.png 1x,/b.png 2x ,\n/c.png, /d.png").collect();
        assert_eq!(urls, ["/w_1,h_2/a.png", "/b.png", "/c.png", "/d.png"]);
    }
}
