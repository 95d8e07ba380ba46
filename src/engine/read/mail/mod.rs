//! Takes a mail apart into the text that its sender typed and its attachments. A page saved as MHTML is a mail too.

mod divider;
mod flowed;
mod gateways;
mod history;
mod html_body;
mod parse;
mod subject;

pub use divider::lines_above_forward;
pub use parse::{Parsed, is_mail, parse};
