//! Markdown as GitHub renders it: inline, reference and bare links and `a` tags. Code holds no link.

use std::io::Read;
use std::ops::ControlFlow;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{AstNode, NodeValue};
use comrak::{Arena, Options};

use super::links::{Address, PageLinks, PendingLink};
use crate::budget::{Budget, check_markdown};
use crate::read::markup;
use crate::read::raw::{Reading, RowKind, Sink};
use crate::scratch::Blob;
use crate::words::Outcome;

pub fn read_markdown_file(blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
    check_markdown(blob.size()?)?;
    let mut text = String::new();
    blob.valid_text(budget)?.read_to_string(&mut text)?;
    read_markdown(&text, "", sink, budget)
}

pub fn read_markdown(text: &str, source: &str, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
    check_markdown(text.len() as u64)?;
    let arena = Arena::new();
    let root = comrak::parse_document(&arena, text, &github_options());
    let mut page = PageLinks::new(Address { source, base: "" }, sink);
    for edge in root.traverse() {
        match edge {
            NodeEdge::Start(node) => start(node, &mut page, budget)?,
            NodeEdge::End(node) if matches!(node.data.borrow().value, NodeValue::Link(_)) => page.close_link()?,
            NodeEdge::End(_) => {}
        }
    }
    page.close_link()?;
    Ok(Reading::new(page.consumed))
}

fn github_options() -> Options<'static> {
    let mut options = Options::default();
    options.extension.autolink = true;
    options.extension.table = true;
    options.extension.strikethrough = true;
    options.extension.tasklist = true;
    options.extension.footnotes = true;
    options.extension.front_matter_delimiter = Some("---".to_owned());
    options
}

fn start<'a>(node: &'a AstNode<'a>, page: &mut PageLinks<'_, impl Sink>, budget: &Budget) -> Outcome<()> {
    let data = node.data.borrow();
    let line = data.sourcepos.start.line as u64;
    let pending = |url: &str| PendingLink { line, url: url.to_owned(), ..PendingLink::default() };
    let mut read_html = |html: &str| {
        markup::walk(html.as_bytes(), budget, |token| {
            page.take(token, line.saturating_sub(1)).map(ControlFlow::Continue)
        })
    };
    match &data.value {
        NodeValue::HtmlBlock(block) => read_html(&block.literal)?,
        NodeValue::HtmlInline(html) => read_html(html)?,
        // Inside an `a` tag, a bare URL is only that link's text.
        NodeValue::Link(_) if follows_anchor_tag(node) => {}
        NodeValue::Link(link) => {
            page.open_link(Some(PendingLink { is_labelled: !link.title.is_empty(), ..pending(&link.url) }))?
        }
        NodeValue::Image(image) => {
            let alt = node.first_child().and_then(|child| child.data.borrow().value.text().map(str::to_owned));
            let alt = alt.unwrap_or_default();
            page.add_alt(&alt);
            page.add_asset(&PendingLink { text: alt.clone(), alt, ..pending(&image.url) }, RowKind::Embedded, "Image")?;
        }
        NodeValue::Text(text) => page.add_text(text),
        NodeValue::Code(code) => page.add_text(&code.literal),
        NodeValue::SoftBreak | NodeValue::LineBreak => page.add_text(" "),
        _ => {}
    }
    Ok(())
}

fn follows_anchor_tag<'a>(node: &'a AstNode<'a>) -> bool {
    node.previous_sibling().is_some_and(|previous| match &previous.data.borrow().value {
        NodeValue::HtmlInline(html) => super::marks::has_anchors(html),
        _ => false,
    })
}
