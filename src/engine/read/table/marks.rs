//! What an export's own columns say of a backlink, as the `rel` that the link must have had.

use super::cells::is_yes;
use super::layout::Layout;
use super::record::Record;
use crate::read::raw::has_mark;

/// Every combination of marks. The index has one bit each for nofollow, ugc and sponsored.
const RELS: [&str; 8] = [
    "",
    "nofollow",
    "ugc",
    "nofollow ugc",
    "sponsored",
    "nofollow sponsored",
    "ugc sponsored",
    "nofollow ugc sponsored",
];

/// Returns the `rel` that a backlink must have had, going by the export's own columns.
#[inline(never)]
pub fn rel(record: &Record<'_>, layout: &Layout, is_nofollow: bool) -> &'static str {
    let row_type = record.trimmed(layout.row_type);
    let is_marked = |column: Option<usize>, mark: &str| is_yes(record.trimmed(column)) || has_mark(row_type, mark);
    let marks = [
        is_nofollow || has_mark(row_type, "nofollow"),
        is_marked(layout.ugc, "ugc"),
        is_marked(layout.sponsored, "sponsored"),
    ];
    RELS[marks.iter().enumerate().map(|(bit, is_set)| usize::from(*is_set) << bit).sum::<usize>()]
}

/// Returns whether a backlink's type marks a hyperlink. The type `image` means a hyperlink around a picture.
pub fn is_text_or_image_link(row_type: &str) -> bool {
    ["text", "image", "img"].into_iter().any(|mark| has_mark(row_type, mark))
}
