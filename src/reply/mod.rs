//! What only bots send: a reply's cards and offers, its attachments, the chart, and a mail's HTML.

mod acceptable;
mod attachments;
mod brand;
mod canvas;
pub mod chart;
pub mod mail_html;
mod parts;
mod small_talk;

pub use brand::BrandSettings;
pub use parts::{NO_EARLIER_REQUEST, Offer, Reply};
pub use small_talk::SmallTalk;
