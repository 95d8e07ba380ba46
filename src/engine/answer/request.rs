//! A request, as every front end hands it in, and the checks of one that comes as a form or as JSON.

use std::io;

use crate::budget::Budget;
use crate::link::Site;
use crate::read::{
    self, Envelope, FolderFiles, Format, Head, Input, Item, Message, OptionRow, Options, Origin, RawLink, Sink,
    SurveyExtent,
};
use crate::report::Failure;
use crate::say;
use crate::scratch::Blob;
use crate::words::{FrontEnd, Mentions, Note, Outcome, Problem, Stop};

#[derive(Clone)]
pub enum Source {
    File(Input),
    /// The folder holds a built site.
    Folder {
        name: String,
        files: FolderFiles,
    },
    /// The file holds a whole built site, as the page sends it.
    Bundle(Input),
}

#[derive(Clone)]
pub enum Content {
    Files(Vec<Source>),
    /// A chat message with its files, some of which may not have arrived.
    Message {
        message: Message,
        files: Vec<Result<Source, Failure>>,
    },
    Mail(Blob),
    /// A mail of which only the attached files are read.
    Attachments(Blob),
}

#[derive(Clone)]
pub struct Request {
    pub content: Content,
    pub front_end: FrontEnd,
    /// This site comes from a flag or a button, so it wins over anything that the content says.
    pub site: Option<Site>,
    /// This site applies only to files whose site would otherwise be asked for.
    pub answered_site: Option<Site>,
    pub options: Options,
    /// These settings come from a message that was sent alone just before. Anything that names its own site wins over
    /// them.
    pub earlier_settings: Option<Head>,
    /// The front end adds these notes to each report.
    pub notes: Vec<Note>,
}

impl Request {
    pub fn new(content: Content, front_end: FrontEnd) -> Self {
        Self {
            content,
            front_end,
            site: None,
            answered_site: None,
            options: Options::default(),
            earlier_settings: None,
            notes: Vec::new(),
        }
    }
}

impl Source {
    /// The page gives a folder's bundle a name that ends in a slash.
    pub fn from_page(input: Input) -> Self {
        if input.name.ends_with('/') { Self::Bundle(input) } else { Self::File(input) }
    }

    /// Opens the file or the folder. A folder is read as if it were served at the path of `site`.
    fn open(self, site: Option<&Site>, extent: SurveyExtent, budget: &Budget) -> io::Result<Vec<Item>> {
        match self {
            Self::File(input) => read::open(input, extent, budget),
            Self::Folder { name, files } => read::open_folder(name, files, site, budget),
            Self::Bundle(bundle) => match Stop::split(FolderFiles::of_bundle(&bundle.blob, budget))? {
                Ok(files) => {
                    let files = FolderFiles { repository: bundle.name.clone(), ..files };
                    Ok(read::read_from(&bundle, read::open_folder(bundle.name.clone(), files, site, budget)?))
                }
                Err(problem) => Ok(vec![Item::Unread { origin: Origin::File(bundle.name), problem }]),
            },
        }
    }
}

impl Content {
    pub(super) fn open(self, site: Option<&Site>, extent: SurveyExtent, budget: &Budget) -> io::Result<Vec<Item>> {
        match self {
            Self::Files(sources) => {
                let mut items = Vec::new();
                for source in sources {
                    items.extend(source.open(site, extent, budget)?);
                }
                Ok(items)
            }
            Self::Mail(mail) => read::open_mail(&mail, budget),
            Self::Attachments(mail) => read::open_attachments(&mail, budget),
            Self::Message { message, files } => {
                let envelope = Envelope::new(message, open_files(files, site, budget)?, budget);
                Ok(vec![match Stop::split(envelope)? {
                    Ok(envelope) => Item::Envelope(envelope.into()),
                    Err(problem) => Item::Unread { origin: Origin::Message, problem },
                }])
            }
        }
    }
}

fn open_files(files: Vec<Result<Source, Failure>>, site: Option<&Site>, budget: &Budget) -> io::Result<Vec<Item>> {
    let mut items = Vec::new();
    for file in files {
        match file {
            Ok(source) => items.extend(source.open(site, SurveyExtent::Whole, budget)?),
            Err(Failure { origin, problem }) => items.push(Item::Unread { origin, problem }),
        }
    }
    Ok(items)
}

pub const DOMAIN: &str = "domain";

/// A request that comes as the fields of a form.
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

    /// Reads `domain` and the options. An error comes with the name of its field.
    pub fn read(sent: &[(String, String)], front_end: FrontEnd) -> Result<Self, (&str, Problem)> {
        let mut fields = Self { front_end, ..Self::default() };
        for (name, value) in sent {
            if !fields.take(name, value).map_err(|problem| (name.as_str(), problem))? {
                fields.ignored.add(name);
            }
        }
        Ok(fields)
    }

    /// Applies one field, and returns whether its name is known.
    fn take(&mut self, name: &str, value: &str) -> Result<bool, Problem> {
        match (name, OptionRow::with_key(name)) {
            (DOMAIN, _) if self.site.is_some() => return Err(Problem::invalid("`domain` is given twice. Keep one.")),
            (DOMAIN, _) => self.site = Some(value.parse()?),
            (Self::ANSWERED_DOMAIN, _) if self.front_end == FrontEnd::Page => self.answered_site = Some(value.parse()?),
            // The form shows the message beside the field, so it need not name the option.
            (_, Some(option)) if self.front_end == FrontEnd::Page => option.set_from_form(&mut self.options, value)?,
            (_, Some(option)) => option.set(&mut self.options, value)?,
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

/// Finds the faults of a JSON request without counting it, so that a program hears of them at once.
pub fn check_json_request(blob: Blob, budget: &Budget) -> Outcome<()> {
    let document = read::json_request(blob, budget)?;
    let Some(domain) = &document.head.domain else {
        return Err(Problem::invalid("`domain` is missing. Give the site, such as `example.com`.").into());
    };
    let mut check = UrlChecker { site: &domain.site, links: 0, budget };
    document.read(&mut check, budget)?;
    if check.links == 0 {
        return Err(Problem::invalid("`urls` is empty, so there is nothing to count.").into());
    }
    Ok(())
}

struct UrlChecker<'a> {
    site: &'a Site,
    links: u64,
    budget: &'a Budget,
}

impl Sink for UrlChecker<'_> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        let index = self.links;
        self.links += 1;
        self.budget.limits.check_links(self.links)?;
        self.budget.spend_address(self.site.base().as_str().len())?;
        self.site.classify(link.url).map_err(|problem| Problem::invalid(say!("`urls[{}]`: {}", index, problem)))?;
        Ok(())
    }
}
