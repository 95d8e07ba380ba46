//! Writes sections as Telegram HTML, in messages that stay within Telegram's limits.
//!
//! A sender's text always stands in `code` or `pre`, where `/about` is no command and no link is tappable.

use linktally_engine::report::{Area, Body, Section};
use linktally_engine::words::{Sentence, Span};

/// Telegram allows 4,096 UTF-16 units, and drops formatting past 100 entities.
const MOST_UNITS: usize = 4000;
const MOST_ENTITIES: usize = 90;
/// Even in the widest characters, a piece this long fits a message.
const PIECE_CHARS: usize = MOST_UNITS / 2;
/// This much text fills about one screen of a phone. Problems that do not fit are folded away.
const SHOWN_UNITS: usize = 1200;

/// A run of text in one style.
struct StyledText {
    tag: Option<&'static str>,
    text: String,
    is_folded: bool,
}

#[derive(Default)]
struct DraftMessage {
    shown: String,
    folded: String,
    units: usize,
    entities: usize,
}

impl StyledText {
    fn units(&self) -> usize {
        self.text.encode_utf16().count()
    }
}

impl DraftMessage {
    fn has_room(&self, pieces: &[StyledText]) -> bool {
        let units: usize = pieces.iter().map(StyledText::units).sum();
        let entities = pieces.iter().filter(|piece| piece.tag.is_some()).count();
        self.units + units <= MOST_UNITS && self.entities + entities <= MOST_ENTITIES
    }

    fn push(&mut self, piece: &StyledText) {
        let escaped = quick_xml::escape::partial_escape(&piece.text);
        let html = if piece.is_folded { &mut self.folded } else { &mut self.shown };
        match piece.tag {
            Some(tag) => html.push_str(&format!("<{tag}>{escaped}</{tag}>")),
            None => html.push_str(&escaped),
        }
        self.units += piece.units();
        self.entities += usize::from(piece.tag.is_some());
    }

    fn html(&self) -> String {
        let folded = self.folded.trim();
        let quote =
            if folded.is_empty() { String::new() } else { format!("<blockquote expandable>{folded}</blockquote>") };
        format!("{}{quote}", self.shown).trim().to_owned()
    }
}

/// Returns the HTML of each message. Folded sections come last, in an expandable quote. A section stays in one message
/// if it fits.
pub fn messages(card: &[Section]) -> Vec<String> {
    let mut card = within_one_screen(card.to_vec());
    card.sort_by_key(|section| section.is_folded);
    let mut full = Vec::new();
    let mut open = DraftMessage::default();
    for pieces in card.iter().map(pieces) {
        if !open.has_room(&pieces) {
            full.push(std::mem::take(&mut open));
        }
        for piece in &pieces {
            if !open.has_room(std::slice::from_ref(piece)) {
                full.push(std::mem::take(&mut open));
            }
            open.push(piece);
        }
    }
    full.iter().chain([&open]).map(DraftMessage::html).filter(|html| !html.is_empty()).collect()
}

/// Folds problems away from the end of their list until the card fits a screen. The first problem always shows, and the
/// folded ones keep their numbers.
fn within_one_screen(mut card: Vec<Section>) -> Vec<Section> {
    let shown_units = |card: &[Section]| -> usize {
        let shown = card.iter().filter(|section| !section.is_folded && !matches!(section.body, Body::Listing(_)));
        shown.flat_map(pieces).map(|piece| piece.units()).sum()
    };
    let is_shown_list = |place: &usize| !card[*place].is_folded && matches!(card[*place].body, Body::Problems(_));
    let lists: Vec<usize> = (0..card.len()).filter(is_shown_list).collect();
    let mut folded_lists = Vec::new();
    for place in lists.iter().copied().rev() {
        let always_shown = usize::from(place == lists[0]);
        let (mut further, mut number) = (Vec::new(), 0);
        while shown_units(&card) > SHOWN_UNITS
            && let Section { body: Body::Problems(cards), numbered_from, .. } = &mut card[place]
            && cards.len() > always_shown
        {
            further.splice(..0, cards.pop());
            number = *numbered_from + cards.len();
        }
        // A new problem must still be called new when it is folded.
        let title = if card[place].area == Area::Changes { &card[place].title } else { "Then fix" };
        folded_lists
            .insert(0, Section { numbered_from: number, ..Section::new(title, Body::Problems(further)).folded() });
    }
    folded_lists.into_iter().chain(card).filter(|section| !section.is_empty()).collect()
}

fn pieces(section: &Section) -> Vec<StyledText> {
    let mut pieces = Vec::new();
    let mut push = |tag: Option<&'static str>, text: &str| {
        let chars: Vec<char> = text.chars().collect();
        let length = if text.encode_utf16().count() <= MOST_UNITS { MOST_UNITS } else { PIECE_CHARS };
        pieces.extend(chars.chunks(length).map(|chunk| StyledText {
            tag,
            text: String::from_iter(chunk),
            is_folded: section.is_folded,
        }));
    };
    if !section.title.is_empty() {
        push(Some("b"), &section.title);
        push(None, "\n");
    }
    let text = Sentence::join(section.lines(), "\n");
    if section.is_verbatim() {
        // Clients draw `pre` as a block of its own, which would break a quote apart.
        push(Some(if section.is_folded { "code" } else { "pre" }), &text.unmarked());
    } else {
        for Span { text, is_quoted } in text.spans() {
            let quoted = is_quoted.then_some(if text.contains('\n') { "pre" } else { "code" });
            push(quoted.or((section.area == Area::Headline).then_some("b")), text);
        }
    }
    push(None, "\n\n");
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(60))]
        #[test]
        fn messages_fit_and_lose_nothing(lines in prop::collection::vec("(a|😀|<|&|`/x`){0,1500}", 1..6), is_listing: bool, is_folded: bool) {
            let section = Section { is_folded, ..if is_listing { Section::listing("T", lines.clone()) } else { Section::paragraphs("T", lines.iter().map(|line| Sentence::fill(line, &[]))) } };
            let mut shown = String::new();
            for html in messages(&[section]) {
                let bare = ["b", "pre", "code", "blockquote"].iter().fold(html.replace(" expandable", ""), |html, tag| html.replace(&format!("<{tag}>"), "").replace(&format!("</{tag}>"), ""));
                let text = quick_xml::escape::unescape(&bare).unwrap();
                prop_assert!(!bare.contains('<') && text.encode_utf16().count() <= 4096 && html.matches("</").count() <= 100);
                shown += &text;
            }
            prop_assert_eq!(shown.replace(['\n', '`'], ""), format!("T{}", lines.concat()).replace('`', ""));
        }
    }
}
