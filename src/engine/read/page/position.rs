//! Where on its page a link stands, by the landmarks around it.

use crate::read::markup::Tag;

/// Deeper landmarks than these are left to the ones around them.
const MOST_LANDMARKS: usize = 32;

#[derive(Default)]
pub struct Landmarks {
    open: Vec<Landmark>,
}

struct Landmark {
    element: String,
    position: &'static str,
    /// The elements of that name that are open inside it.
    nested: usize,
}

impl Landmarks {
    pub fn start(&mut self, tag: &Tag) {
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

    pub fn end(&mut self, name: &str) {
        let Some(index) = self.open.iter().rposition(|landmark| landmark.element == name) else { return };
        match self.open[index].nested.checked_sub(1) {
            Some(nested) => self.open[index].nested = nested,
            None => self.open.truncate(index),
        }
    }

    /// A menu in the footer is found in the footer.
    pub fn position(&self) -> &'static str {
        let is_in_footer = self.open.iter().any(|landmark| landmark.position == "footer");
        if is_in_footer { "footer" } else { self.open.last().map_or("content", |landmark| landmark.position) }
    }

    fn position_of(&self, tag: &Tag) -> Option<&'static str> {
        // An article's own header and footer are part of the content.
        let is_in_content = self.open.iter().any(|landmark| landmark.position == "content");
        match (tag.name.as_str(), tag.get("role").unwrap_or_default()) {
            ("nav", _) | (_, "navigation") => Some("navigation"),
            ("aside", _) | (_, "complementary") => Some("aside"),
            ("main" | "article", _) | (_, "main") => Some("content"),
            (_, "banner") => Some("header"),
            (_, "contentinfo") => Some("footer"),
            ("header", _) if !is_in_content => Some("header"),
            ("footer", _) if !is_in_content => Some("footer"),
            ("head", _) => Some("head"),
            _ => None,
        }
    }
}
