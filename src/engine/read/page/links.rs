//! Gathers a page's links and assets from its tags and text, whether HTML or Markdown gave them.

use std::borrow::Cow;

use crate::read::blob::decode;
use crate::read::markup::{Tag, Token};
use crate::read::raw::{LinkFacts, RawLink, RowKind, Sink, says_nofollow};
use crate::words::Outcome;

/// A link's text is cut here, because an unclosed `<a>` would otherwise take the rest of the page as its text.
const ANCHOR_BYTES: usize = 2000;

const LABELS: [&str; 3] = ["title", "aria-label", "aria-labelledby"];

/// The page's URL and the `href` of its `base` element, against which its links are resolved. Either may be empty.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub source: &'a str,
    pub base: &'a str,
}

/// A link or an asset whose text may still be coming.
#[derive(Default)]
pub struct PendingLink {
    pub line: u64,
    pub url: String,
    pub rel: String,
    pub alt: String,
    pub text: String,
    pub position: &'static str,
    /// The link, or an element inside it, has a title or an ARIA label.
    pub is_labelled: bool,
}

pub struct PageLinks<'a, S> {
    address: Address<'a>,
    pub sink: &'a mut S,
    pub consumed: u64,
    open_link: Option<PendingLink>,
    landmarks: Landmarks,
    /// The number of open `template` elements, whose content is not part of the page.
    templates: usize,
    /// The number of open templates that declare a shadow root, whose content browsers do show.
    shadow_roots: usize,
}

impl<'a, S: Sink> PageLinks<'a, S> {
    pub fn new(address: Address<'a>, sink: &'a mut S) -> Self {
        Self {
            address,
            sink,
            consumed: 0,
            open_link: None,
            landmarks: Landmarks::default(),
            templates: 0,
            shadow_roots: 0,
        }
    }

    pub fn is_in_template(&self) -> bool {
        self.templates > 0
    }

    pub fn is_in_shadow_root(&self) -> bool {
        self.shadow_roots > 0
    }

    pub fn position(&self) -> &'static str {
        self.landmarks.position()
    }

    /// Takes the next token. `lines_above` is the number of lines before the HTML, which may be part of a Markdown
    /// file.
    pub fn take(&mut self, token: Token<'_>, lines_above: u64) -> Outcome<()> {
        match token {
            Token::Start(tag) if tag.name == "template" => match tag.get("shadowrootmode") {
                Some(_) if self.templates == 0 => self.shadow_roots += 1,
                _ => self.templates += 1,
            },
            Token::End("template") if self.templates > 0 => self.templates -= 1,
            Token::End("template") => self.shadow_roots = self.shadow_roots.saturating_sub(1),
            _ if self.templates > 0 => {}
            Token::Start(tag) => self.start(tag, lines_above)?,
            Token::End("a") => self.close_link()?,
            Token::End(name) => self.landmarks.end(name),
            Token::Text(text) if self.open_link.is_some() => self.add_text(&decode(text)),
            Token::Text(_) | Token::Comment(_) | Token::Script(_) | Token::OpenComment | Token::CutShort => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &Tag, lines_above: u64) -> Outcome<()> {
        self.landmarks.start(tag);
        let has_label = |attribute: &&str| tag.get(attribute).is_some_and(|label| !label.trim().is_empty());
        let is_labelled = || tag.name == "title" || LABELS.iter().any(has_label);
        if let Some(link) = &mut self.open_link
            && tag.name != "a"
        {
            link.is_labelled |= is_labelled();
        }
        let landmarks = &self.landmarks;
        let pending = |url: Option<&str>| {
            url.map(|url| PendingLink {
                line: lines_above + tag.line,
                url: url.to_owned(),
                rel: tag.get("rel").unwrap_or_default().to_owned(),
                alt: tag.get("alt").or(tag.get("aria-label")).unwrap_or_default().to_owned(),
                text: tag.get("alt").unwrap_or_default().to_owned(),
                position: landmarks.position(),
                is_labelled: is_labelled(),
            })
        };
        let (attribute, kind, row_type) = match tag.name.as_str() {
            "a" => return self.open_link(pending(tag.get("href").or(tag.get("xlink:href")))),
            "area" => {
                self.open_link(pending(tag.get("href")))?;
                return self.close_link();
            }
            "img" => ("src", RowKind::Embedded, "Image"),
            "script" => ("src", RowKind::Embedded, "JavaScript"),
            "iframe" => ("src", RowKind::Embedded, "Iframe"),
            "link" if tag.has_rel("stylesheet") => ("href", RowKind::Embedded, "CSS"),
            "link" if tag.has_rel("canonical") => ("href", RowKind::Canonical, "Canonical"),
            "svg" => {
                self.add_alt(tag.get("aria-label").unwrap_or_default());
                return Ok(());
            }
            _ => return Ok(()),
        };
        let asset = pending(tag.get(attribute));
        let alt = tag.get("alt").unwrap_or_default();
        self.add_text(alt);
        self.add_alt(alt);
        asset.map_or(Ok(()), |asset| self.add_asset(&asset, kind, row_type))
    }

    /// Starts a link. Any link that is still open ends here, as it does in a browser.
    pub fn open_link(&mut self, link: Option<PendingLink>) -> Outcome<()> {
        self.close_link()?;
        self.consumed += u64::from(link.is_some());
        self.open_link = link;
        Ok(())
    }

    pub fn close_link(&mut self) -> Outcome<()> {
        self.open_link.take().map_or(Ok(()), |link| self.send(&link, RowKind::Hyperlink, ""))
    }

    pub fn add_asset(&mut self, asset: &PendingLink, kind: RowKind, row_type: &str) -> Outcome<()> {
        self.consumed += 1;
        self.send(asset, kind, row_type)
    }

    pub fn add_text(&mut self, text: &str) {
        if let Some(link) = &mut self.open_link {
            let room = ANCHOR_BYTES.saturating_sub(link.text.len());
            link.text.push_str(text.get(..text.floor_char_boundary(room)).unwrap_or_default());
        }
    }

    pub fn add_alt(&mut self, alt: &str) {
        if let Some(link) = self.open_link.as_mut().filter(|link| link.alt.is_empty()) {
            alt.clone_into(&mut link.alt);
        }
    }

    fn send(&mut self, pending: &PendingLink, kind: RowKind, row_type: &str) -> Outcome<()> {
        self.sink.link(RawLink {
            line: pending.line,
            url: &pending.url,
            source: self.address.source,
            base: self.address.base,
            anchor: &squeeze(&pending.text),
            alt: &squeeze(&pending.alt),
            rel: &pending.rel,
            position: pending.position,
            row_type,
            final_url: "",
            facts: LinkFacts {
                kind,
                is_nofollow: says_nofollow(&pending.rel),
                is_labelled: pending.is_labelled,
                ..LinkFacts::default()
            },
        })
    }
}

/// Collapses whitespace, as a browser does when it shows a text.
fn squeeze(text: &str) -> Cow<'_, str> {
    let is_one_word = text.bytes().all(|byte| byte.is_ascii_graphic());
    if is_one_word { text.into() } else { text.split_whitespace().collect::<Vec<&str>>().join(" ").into() }
}

/// A landmark that is nested deeper than this is ignored, so that each tag takes a bounded time.
const MOST_LANDMARKS: usize = 32;

/// The open elements, such as `nav` and `footer`, that say where on its page a link stands.
#[derive(Default)]
struct Landmarks {
    open: Vec<Landmark>,
}

struct Landmark {
    element: String,
    position: &'static str,
    /// The number of elements with the same name that are open inside the landmark. Their end tags do not close it.
    nested: usize,
}

impl Landmarks {
    fn start(&mut self, tag: &Tag) {
        if tag.name == "body" {
            self.open.clear();
        }
        match self.position_of(tag) {
            Some(position) if self.open.len() < MOST_LANDMARKS => {
                self.open.push(Landmark { element: tag.name.clone(), position, nested: 0 })
            }
            _ => {
                if let Some(around) = self.open.iter_mut().rfind(|landmark| landmark.element == tag.name) {
                    around.nested += 1;
                }
            }
        }
    }

    fn end(&mut self, name: &str) {
        let Some(index) = self.open.iter().rposition(|landmark| landmark.element == name) else { return };
        match self.open[index].nested.checked_sub(1) {
            Some(nested) => self.open[index].nested = nested,
            None => self.open.truncate(index),
        }
    }

    /// Returns the innermost landmark's position, except that a menu inside the footer counts as the footer.
    fn position(&self) -> &'static str {
        let is_in_footer = self.open.iter().any(|landmark| landmark.position == "footer");
        if is_in_footer { "footer" } else { self.open.last().map_or("content", |landmark| landmark.position) }
    }

    fn position_of(&self, tag: &Tag) -> Option<&'static str> {
        // An article's own header and footer are part of the content.
        let is_in_content = || self.open.iter().any(|landmark| landmark.position == "content");
        match (tag.name.as_str(), tag.get("role").unwrap_or_default()) {
            ("nav", _) | (_, "navigation") => Some("navigation"),
            ("aside", _) | (_, "complementary") => Some("aside"),
            ("main" | "article", _) | (_, "main") => Some("content"),
            (_, "banner") => Some("header"),
            (_, "contentinfo") => Some("footer"),
            ("header", _) if !is_in_content() => Some("header"),
            ("footer", _) if !is_in_content() => Some("footer"),
            ("head", _) => Some("head"),
            _ => None,
        }
    }
}
