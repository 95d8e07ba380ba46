//! A request, as every front end hands it in.

use std::io;

use crate::budget::Budget;
use crate::link::Site;
use crate::read::{self, Envelope, FolderFiles, Head, Input, Item, Look, Message, Options, Origin};
use crate::report::Failure;
use crate::scratch::Blob;
use crate::words::{FrontEnd, Note, Stop};

#[derive(Clone)]
pub enum Source {
    File(Input),
    /// A built site.
    Folder {
        name: String,
        files: FolderFiles,
    },
    /// The same in one file, as the page sends it.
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
    /// From a flag or a button, so above anything that the content says.
    pub site: Option<Site>,
    /// Applies only to files whose site would otherwise be asked for.
    pub answered_site: Option<Site>,
    pub options: Options,
    /// From a message that was sent alone just before. They give way to anything that names its own site.
    pub earlier_settings: Option<Head>,
    /// What the front end has to say in each report.
    pub notes: Vec<Note>,
}

impl Request {
    pub fn new(content: Content, front_end: FrontEnd) -> Self {
        let (site, answered_site, options, earlier_settings, notes) = Default::default();
        Self { content, front_end, site, answered_site, options, earlier_settings, notes }
    }
}

impl Source {
    /// The page gives a folder's bundle a name that ends in a slash.
    pub fn from_page(input: Input) -> Self {
        if input.name.ends_with('/') { Self::Bundle(input) } else { Self::File(input) }
    }

    /// A folder is served at the path of `site`.
    fn open(self, site: Option<&Site>, look: Look, budget: &Budget) -> io::Result<Vec<Item>> {
        match self {
            Self::File(input) => read::open(input, look, budget),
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
    pub(super) fn open(self, site: Option<&Site>, look: Look, budget: &Budget) -> io::Result<Vec<Item>> {
        match self {
            Self::Files(sources) => {
                let mut items = Vec::new();
                for source in sources {
                    items.extend(source.open(site, look, budget)?);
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
            Ok(source) => items.extend(source.open(site, Look::AtAll, budget)?),
            Err(Failure { origin, problem }) => items.push(Item::Unread { origin, problem }),
        }
    }
    Ok(items)
}
