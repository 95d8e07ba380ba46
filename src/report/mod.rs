//! What a request comes to, and each way of showing it.
//!
//! [`summary`] turns an [`Answer`] into typed [`Section`]s, which text, Telegram, mail, HTML and the workbook each render.

mod attachments;
mod breakdown;
mod canvas;
mod cell;
pub mod chart;
mod csv;
pub mod html;
mod json;
mod listing;
pub mod mail_html;
mod model;
mod output;
mod reply;
mod section;
mod sheets;
pub mod summary;
pub mod text;
mod xlsx;

pub use attachments::{breakdown_ending, file_name};
pub use breakdown::{BreakdownWriter, Encoding};
pub use json::{totals, write_array, write_failure};
pub use model::{Answer, Compared, Failure, ForHistory, Report, Since, SiteFrom, TrendPoint};
pub use output::{save, write, write_file};
pub use reply::{Offer, Reply};
pub use section::{Body, Section};
