//! What a page's tags say of the page itself, and the further files that they load.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::read::markup::{Tag, Token};

const ICON_RELATIONS: [&str; 4] = ["icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon"];
const SOCIAL_IMAGES: [&str; 5] =
    ["og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"];
/// A theme may name its index or search page only in a `link` element with one of these relations, so no click is meant
/// to lead there.
const HELPER_RELATIONS: [&str; 3] = ["index", "search", "amphtml"];
const PAGE_ELEMENTS: [&str; 4] = ["html", "head", "body", "title"];
/// Chrome, Edge and the SingleFile extension add a comment that starts like this to a page that they save.
const SAVERS_COMMENTS: [&str; 2] = ["saved from url=", "Page saved with SingleFile"];
/// A refresh with a longer delay ends a session or reloads news, and is no redirect.
const LONGEST_REDIRECT_SECONDS: u64 = 30;
/// Scripts are read only to find redirect stubs. A stub's scripts are short, so no more than this is kept.
const KEPT_SCRIPT_BYTES: usize = 1 << 14;

/// A meta refresh that sends visitors to a URL.
pub struct Refresh {
    pub line: u64,
    pub url: String,
}

#[derive(Default)]
pub struct PageMarks {
    pub base: Option<String>,
    /// The hashes of the page's ids and anchor names.
    pub ids: Vec<u64>,
    /// The URLs that the page's forms and frames open.
    pub opens: HashSet<String>,
    pub is_noindex: bool,
    pub has_page_element: bool,
    pub is_saved_by_a_browser: bool,
    refresh: Option<Refresh>,
    refresh_in_noscript: Option<Refresh>,
    scripts: String,
    is_in_noscript: bool,
}

impl PageMarks {
    /// Takes the next token. Ids inside a shadow root are left out, because a fragment cannot point at them.
    pub fn take(&mut self, token: Token<'_>, is_in_shadow_root: bool) {
        match token {
            Token::Start(tag) => {
                let anchor_name = if tag.name == "a" { tag.get("name") } else { None };
                let ids = tag.get("id").into_iter().chain(anchor_name).filter(|_| !is_in_shadow_root);
                self.ids.extend(ids.map(|id| xxh3_64(id.as_bytes())));
                self.take_tag(tag);
            }
            Token::End("noscript") => self.is_in_noscript = false,
            Token::Comment(text) => {
                self.is_saved_by_a_browser |= SAVERS_COMMENTS.iter().any(|start| text.trim_start().starts_with(start));
            }
            Token::Script(text) if self.scripts.len() + text.len() <= KEPT_SCRIPT_BYTES => {
                self.scripts.push_str(&String::from_utf8_lossy(text));
            }
            _ => {}
        }
    }

    /// A refresh in `noscript` counts only if a script names the same URL, and so sends all other visitors there too.
    pub fn refresh(&self) -> Option<&Refresh> {
        let is_in_a_script = |refresh: &&Refresh| {
            let scripts = self.scripts.replace("\\/", "/");
            ['"', '\'', '`'].iter().any(|quote| scripts.contains(&format!("{quote}{}{quote}", refresh.url)))
        };
        self.refresh.as_ref().or(self.refresh_in_noscript.as_ref().filter(is_in_a_script))
    }

    /// Returns true if a script opens another URL, as on the stubs that Quarto writes for a page's old addresses.
    pub fn has_redirecting_script(&self) -> bool {
        let scripts = self.scripts.replace(' ', "");
        ["location.replace(", "location.assign(", "location.href=", "location="]
            .iter()
            .any(|code| scripts.contains(code))
    }

    fn take_tag(&mut self, tag: &Tag) {
        let name = tag.name.as_str();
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
        if is_meta_named(tag, &["robots", "googlebot"]) {
            let is_noindex = |word: &str| word.eq_ignore_ascii_case("noindex") || word.eq_ignore_ascii_case("none");
            self.is_noindex |= content.split([',', ' ']).any(is_noindex);
        }
        let first = if self.is_in_noscript { &mut self.refresh_in_noscript } else { &mut self.refresh };
        if first.is_none() && tag.get("http-equiv").is_some_and(|name| name.trim().eq_ignore_ascii_case("refresh")) {
            *first = redirect_url(content).map(|url| Refresh { line: tag.line, url: url.to_owned() });
        }
    }
}

/// Generators write a meta tag's name as `name` or as `property`.
fn is_meta_named(tag: &Tag, names: &[&str]) -> bool {
    let mut own_names = tag.get("name").into_iter().chain(tag.get("property"));
    own_names.any(|own| names.iter().any(|name| own.trim().eq_ignore_ascii_case(name)))
}

/// Returns the URL of a refresh such as `0; url='/a'` if its delay is short. The steps are the HTML standard's.
fn redirect_url(content: &str) -> Option<&str> {
    let content = content.trim_ascii_start();
    let after_delay = content.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let delay = content.strip_suffix(after_delay).filter(|delay| !delay.is_empty())?;
    let whole_seconds = format!("0{}", delay.split('.').next()?).parse::<u64>().ok()?;
    let has_separator = after_delay.starts_with(|c: char| c == ';' || c == ',' || c.is_ascii_whitespace());
    if whole_seconds > LONGEST_REDIRECT_SECONDS || !has_separator {
        return None;
    }
    let rest = after_delay.trim_ascii_start();
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let url = match rest.split_once('=') {
        Some((label, url)) if label.trim_ascii_end().eq_ignore_ascii_case("url") => url.trim_ascii_start(),
        _ => rest,
    };
    let in_quotes = |quote: char| url.strip_prefix(quote)?.split(quote).next();
    Some(in_quotes('"').or(in_quotes('\'')).unwrap_or(url).trim_ascii()).filter(|url| !url.is_empty())
}

/// Returns the files that a tag loads, each with the name of its type. It leaves out those that
/// [`PageLinks`](crate::read::page::PageLinks) finds in any page.
pub fn further_assets(tag: &Tag) -> Vec<(&str, &'static str)> {
    let (attribute, row_type) = match tag.name.as_str() {
        "img" => ("", ""),
        "meta" if is_meta_named(tag, &SOCIAL_IMAGES) => ("content", "Image"),
        "link" if ICON_RELATIONS.iter().any(|relation| tag.has_rel(relation)) => ("href", "Icon"),
        "link" if tag.has_rel("modulepreload") => ("href", "JavaScript"),
        "video" | "audio" | "source" | "track" | "embed" => ("src", "Media"),
        "object" => ("data", "Media"),
        "frame" => ("src", "Iframe"),
        _ => return Vec::new(),
    };
    let mut images: Vec<&str> = srcset_urls(tag.get("srcset").unwrap_or_default()).chain(tag.get("poster")).collect();
    images.retain(|image| Some(*image) != tag.get("src"));
    let own = tag.get(attribute).filter(|url| !url.is_empty()).map(|url| (url, row_type));
    own.into_iter().chain(images.into_iter().map(|image| (image, "Image"))).collect()
}

/// Splits a `srcset`. A URL may hold commas, so only a space, or a comma before a space, ends it.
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
        for content in ["0; url=/a", "30;URL = '/a' junk", "0,/a", "0.5 /a", ".5;url=\"/a"] {
            assert_eq!(redirect_url(content), Some("/a"), "{content}");
        }
        for content in ["30", "0; url=", "31; url=/a", "; url=/a", "0url=/a", "-1; url=/a"] {
            assert_eq!(redirect_url(content), None, "{content}");
        }
        let urls: Vec<&str> = srcset_urls(" /w_1,h_2/a.png 1x,/b.png 2x ,\n/c.png, /d.png").collect();
        assert_eq!(urls, ["/w_1,h_2/a.png", "/b.png", "/c.png", "/d.png"]);
    }
}
