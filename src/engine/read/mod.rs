//! Bytes to raw links, in three steps. `README.md` beside this file is the manual of inputs.
//!
//! 1. Containers (zip, gzip, workbook, mail, folder) yield inputs. Only [`open`] recurses.
//! 2. [`recognise`] looks at each input and names its format, or refuses it.
//! 3. A [`Document`] streams that one format into a [`Sink`], as often as needed.
//!
//! Nothing here judges a link.

mod archive;
mod blob;
mod chunks;
mod decoding;
mod document;
mod folder;
mod format;
mod json;
mod lines;
mod lychee;
mod mail;
mod markup;
mod message;
mod observed;
mod open;
mod options;
mod page;
mod raw;
mod recognise;
mod refusal;
mod signs;
mod skip;
mod table;
mod token_guard;
mod typed;
mod workbook;
mod xml;

pub use blob::Input;
pub use chunks::{Chunk, ChunkReader, Chunks};
pub(crate) use decoding::{is_damaged, may_be_damaged};
pub use document::{Chunked, Document, Evidence, Kind, Origin, Shape};
pub use folder::{
    FUNCTION_FOLDERS, Folder, FolderFiles, LinkBatch, PageRole, Served, is_settings_file, settings_files,
};
pub use format::{Encoding, Format, FormatContent};
pub use json::is_well_formed as is_well_formed_json;
pub use message::Message;
pub use observed::Observed;
pub use open::{Envelope, Item, SiteZip, open, open_attachments, open_folder, open_mail, read_from};
pub use options::{
    Control, FormField, Lists, OPTIONS, OptionRow, Options, RememberedList, Rule, SiteOptions, Takes, check_rules,
};
pub use raw::{Indexing, LinkFacts, RawLink, Reading, RowKind, Sink, has_mark};
pub use recognise::json_request;
pub use skip::Skip;
pub use table::{Chain, MOST_HOPS, MapColumns, PageFigures};
pub use typed::{Command, DomainLine, Head, Naming, SurveyExtent, labelled_link, words::is_page_name};
