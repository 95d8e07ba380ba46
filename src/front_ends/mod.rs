//! What the front ends have in common: how they call other services, and how their settings hold lists.

mod http_client;
pub mod string_list;

pub use http_client::{http_client, is_loopback};
