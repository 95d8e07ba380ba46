//! A request that comes as the fields of a form.

use super::request::{Content, Request, Source};
use crate::link::Site;
use crate::read::{Format, Message, OptionRow, Options};
use crate::words::{FrontEnd, Mentions, Problem};

pub const DOMAIN: &str = "domain";

#[derive(Default)]
pub struct Fields {
    site: Option<Site>,
    answered_site: Option<Site>,
    options: Options,
    ignored: Mentions,
    front_end: FrontEnd,
}

impl Fields {
    /// The page sends the answer to "Which site is this for?" under this name.
    pub const ANSWERED_DOMAIN: &str = "answered_domain";

    /// Takes `domain` and the options. The error comes with the name of its field.
    pub fn read(sent: &[(String, String)], front_end: FrontEnd) -> Result<Self, (&str, Problem)> {
        let mut fields = Self { front_end, ..Self::default() };
        for (name, value) in sent {
            if !fields.take(name, value).map_err(|problem| (name.as_str(), problem))? {
                fields.ignored.add(name);
            }
        }
        Ok(fields)
    }

    /// Says whether it was used.
    fn take(&mut self, name: &str, value: &str) -> Result<bool, Problem> {
        match (name, OptionRow::with_key(name)) {
            (DOMAIN, _) if self.site.is_some() => return Err(Problem::invalid("`domain` is given twice. Keep one.")),
            (DOMAIN, _) => self.site = Some(value.parse()?),
            (Self::ANSWERED_DOMAIN, _) if self.front_end == FrontEnd::Page => self.answered_site = Some(value.parse()?),
            // The form shows the message beside the field, so it need not name the option.
            (_, Some(option)) if self.front_end == FrontEnd::Page => option.set_from_form(&mut self.options, value)?,
            (_, Some(option)) => (option.set)(&mut self.options, value)?,
            (_, None) => return OptionRow::check_unknown_key(name, value).map(|()| false),
        }
        Ok(true)
    }

    pub fn into_request(self, typed: Option<String>, sources: Vec<Source>, format: Format) -> Request {
        let content = match typed {
            Some(text) => Content::Message {
                message: Message::new(text, Vec::new()),
                files: sources.into_iter().map(Ok).collect(),
            },
            None => Content::Files(sources),
        };
        let notes = self.ignored.doubt("Ignored these unknown fields").into_iter().collect();
        let options = Options { format: Some(format), ..self.options };
        Request {
            site: self.site,
            answered_site: self.answered_site,
            options,
            notes,
            ..Request::new(content, self.front_end)
        }
    }
}
