//! A task as it is stored. Later releases must keep reading this form.

use std::io;

use linktally_engine::answer::{Content, Request, Source};
use linktally_engine::link::Site;
use linktally_engine::read::{Format, Input, Message, OptionRow, Options};
use linktally_engine::words::{FrontEnd, Mentions, Problem};
use serde::{Deserialize, Serialize};

use super::strangers::Stranger;
use crate::queue::Ticket;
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
    /// Who is charged for what is stored, if the caller has no key.
    #[serde(default)]
    pub stranger: Option<Stranger>,
    /// `domain` and the options, each with its value as it was sent.
    pub fields: Vec<(String, String)>,
    /// The sender's name for each [`input_file`].
    pub files: Vec<String>,
}

#[derive(Default)]
pub struct Fields {
    site: Option<Site>,
    options: Options,
    ignored: Mentions,
}

pub fn input_file(index: usize) -> String {
    format!("input-{index}")
}

impl Order {
    /// The error comes with the name of its field.
    pub fn fields(&self) -> Result<Fields, (&str, Problem)> {
        let mut fields = Fields::default();
        for (name, value) in &self.fields {
            let is_used = match (name.as_str(), OptionRow::with_key(name)) {
                (DOMAIN, _) if fields.site.is_some() => Err(Problem::invalid("`domain` is given twice. Keep one.")),
                (DOMAIN, _) => value.parse().map(|site| fields.site = Some(site)).map(|()| true),
                // A person at the form can mend it at once.
                (_, Some(option)) if self.is_from_page => (option.set)(&mut fields.options, value).map(|()| true),
                (_, Some(option)) => option.set_unless_ignored(&mut fields.options, value),
                (_, None) => Ok(false),
            };
            if !is_used.map_err(|problem| (name.as_str(), problem))? {
                fields.ignored.add(name);
            }
        }
        Ok(fields)
    }

    pub fn request(&self, payload: &Payload, format: Format) -> io::Result<Request> {
        let Fields { site, options, ignored } = self.fields().map_err(|(_, problem)| io::Error::other(problem))?;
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
        let notes = ignored.doubt("Ignored these fields, whose values are not understood").into_iter().collect();
        Ok(Request {
            site,
            options: Options { format: Some(format), ..options },
            notes,
            ..Request::new(content, front_end)
        })
    }
}
