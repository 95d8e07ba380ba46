//! The stored form of a task. Later releases must keep reading it.

use std::io;

use linktally_engine::answer::{Fields, Request, Source};
use linktally_engine::read::{Format, Input};
use linktally_engine::words::{FrontEnd, Problem};
use serde::{Deserialize, Serialize};

use super::rate_limits::Stranger;
use crate::queue::TaskAccess;
use crate::store::Payload;

pub const FILE: &str = "order.json";
pub const TEXT_FILE: &str = "text";

#[derive(Serialize, Deserialize)]
pub struct Order {
    #[serde(rename = "ticket")]
    pub access: TaskAccess,
    pub is_from_page: bool,
    /// Only what a key sends is remembered.
    pub is_remembered: bool,
    /// The anonymous user who is charged for what is stored. It is `None` for any other caller.
    #[serde(default)]
    pub stranger: Option<Stranger>,
    /// The names and values of `domain` and the options, as they were sent.
    pub fields: Vec<(String, String)>,
    /// The sender's name for each [`input_file`].
    pub files: Vec<String>,
}

pub fn input_file(index: usize) -> String {
    format!("input-{index}")
}

impl Order {
    fn front_end(&self) -> FrontEnd {
        if self.is_from_page { FrontEnd::Page } else { FrontEnd::Api }
    }

    /// Parses the fields. An error comes with the name of the field that is at fault.
    pub fn fields(&self) -> Result<Fields, (&str, Problem)> {
        Fields::read(&self.fields, self.front_end())
    }

    pub fn request(&self, payload: &Payload, format: Format) -> io::Result<Request> {
        let fields = self.fields().map_err(|(_, problem)| io::Error::other(problem))?;
        let mut sources = Vec::new();
        for (index, name) in self.files.iter().enumerate() {
            let input = Input { name: name.clone(), blob: payload.blob(&input_file(index))? };
            sources.push(Source::from_page(input));
        }
        let text = payload.has(TEXT_FILE).then(|| payload.read(TEXT_FILE)).transpose()?;
        Ok(fields.into_request(text.map(|text| String::from_utf8_lossy(&text).into_owned()), sources, format))
    }
}
