//! What the front ends have in common: their HTTP client, lists in their settings, and messages about settings.

mod http_client;
mod remark;
pub mod string_list;

pub use http_client::{http_client, is_loopback, web_url};
pub use remark::{Remark, is_example_host, is_set_by_variable, variable_for};
