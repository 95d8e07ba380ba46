//! A task as it is stored. Later releases must keep reading this form.

use std::io;

use linktally_engine::answer::{Content, Request, Source};
use linktally_engine::link::Site;
use linktally_engine::read::{Format, Input, Message, OptionRow, Options};
use linktally_engine::words::{FrontEnd, Problem};
use serde::{Deserialize, Serialize};

use crate::queue::tasks::Ticket;
use crate::store::Payload;

pub const FILE: &str = "order.json";
pub const TEXT_FILE: &str = "text";
pub const DOMAIN: &str = "domain";

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub ticket: Ticket,
    pub is_from_page: bool,
    /// Only what a key sends is remembered.
    pub is_remembered: bool,
    /// `domain` and the options, each with its value as it was sent.
    pub fields: Vec<(String, String)>,
    /// The sender's name for each [`input_file`].
    pub files: Vec<String>,
}

pub fn input_file(index: usize) -> String {
    format!("input-{index}")
}

impl Order {
    /// The error comes with the name of its field.
    pub fn site_and_options(&self) -> Result<(Option<Site>, Options), (&str, Problem)> {
        let (mut site, mut options) = (None, Options::default());
        for (name, value) in &self.fields {
            let applied = match name.as_str() {
                DOMAIN if site.is_some() => Err(Problem::invalid("`domain` is given twice. Keep one.")),
                DOMAIN => value.parse().map(|parsed| site = Some(parsed)),
                key => OptionRow::with_key(key).map_or(Ok(()), |option| (option.set)(&mut options, value)),
            };
            applied.map_err(|problem| (name.as_str(), problem))?;
        }
        Ok((site, options))
    }

    pub fn request(&self, payload: &Payload, format: Format) -> io::Result<Request> {
        let (site, options) = self.site_and_options().map_err(|(_, problem)| io::Error::other(problem))?;
        let mut inputs = Vec::new();
        for (index, name) in self.files.iter().enumerate() {
            inputs.push(Input { name: name.clone(), blob: payload.blob(&input_file(index))? });
        }
        let content = match payload.get(TEXT_FILE) {
            Some(_) => {
                let text = String::from_utf8_lossy(&payload.read(TEXT_FILE)?).into_owned();
                Content::Message {
                    message: Message::new(text, Vec::new()),
                    files: inputs.into_iter().map(Ok).collect(),
                }
            }
            None => Content::Files(inputs.into_iter().map(Source::File).collect()),
        };
        let front_end = if self.is_from_page { FrontEnd::Page } else { FrontEnd::Api };
        Ok(Request { site, options: Options { format: Some(format), ..options }, ..Request::new(content, front_end) })
    }
}
