//! What only bots send: a reply's cards and offers, its attachments, the chart, and a mail's HTML.

mod attachments;
mod brand;
mod canvas;
pub mod chart;
pub mod mail_html;
mod offers;
mod parts;
mod small_talk;

pub use brand::BrandSettings;
pub use offers::{Offer, Subject, Undo, key_of, key_of_cause};
pub use parts::Reply;
pub use small_talk::SmallTalk;
