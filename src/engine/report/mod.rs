//! The results of a request, and each way of showing them.
//!
//! [`summary`] turns an [`Answer`] into typed [`Section`]s, which text, Telegram, mail, HTML and the workbook each render.

mod brand;
mod breakdown;
mod cell;
pub mod csv;
pub mod html;
pub mod json;
mod json_writer;
mod junit;
mod listing;
mod markdown;
mod matches;
mod model;
mod output;
mod section;
pub mod sheets;
pub mod summary;
pub mod text;
mod worksheet;
mod xlsx;

pub use brand::{Brand, Logo, MOST_LOGO_BYTES};
pub use breakdown::{BreakdownWriter, SHORT};
pub use cell::BYTE_ORDER_MARK;
pub use json_writer::{JsonArray, JsonObject, write_object};
pub use model::{Answer, Compared, Failure, ForHistory, Report, Since, SiteFrom, TrendPoint};
pub use output::{breakdown_ending, file_name, write, write_file};
pub use section::{Area, Body, Section};
