//! Unpacks the files that hold other files, and passes the rest to recognition. This is the only place that recurses.

use std::io::{self, Read};

use super::archive::{self, Zip, ZipMember};
use super::blob::Input;
use super::document::{Document, Origin, Reader, Recognised};
use super::folder::{Folder, FolderFiles, is_part_of_site, site_root};
use super::mail::{self, ParsedMail};
use super::message::Message;
use super::typed::SurveyExtent;
use super::workbook::{self, InputSheet};
use super::{recognise, signs};
use crate::budget::Budget;
use crate::link::Site;
use crate::scratch::Blob;
use crate::words::{Note, Outcome, Problem, Stop};

const ZIP_MARK: &[u8] = b"PK\x03\x04";
const EMPTY_ZIP_MARK: &[u8] = b"PK\x05\x06";
const GZIP_MARK: &[u8] = b"\x1f\x8b";
const XLS_MARK: &[u8] = b"\xd0\xcf\x11\xe0";
/// Every format that is recognised by its first bytes shows itself within this many.
const MARK_BYTES: u64 = 512;

/// One thing that a request holds, once its containers are opened.
#[derive(Debug)]
pub enum Item {
    Document(Box<Document>),
    Envelope(Box<Envelope>),
    SiteZip(Box<SiteZip>),
    Unread { origin: Origin, problem: Problem },
}

/// A zip that has an `index.html` where a built site would. It stays packed until the request's site is known.
#[derive(Debug)]
pub struct SiteZip {
    pub name: String,
    blob: Blob,
    depth: u64,
    extent: SurveyExtent,
    reads_mail_text: bool,
}

impl SiteZip {
    /// Returns one folder if a site is given and the pages make one site. Otherwise it returns each file by itself.
    pub fn open(&self, site: Option<&Site>, budget: &Budget) -> io::Result<Vec<Item>> {
        let opener = Opener { budget, depth: self.depth, extent: self.extent, reads_mail_text: self.reads_mail_text };
        or_unread(Origin::File(self.name.clone()), opener.site_zip(&self.name, &self.blob, site))
    }
}

/// A message and the files that came with it.
#[derive(Debug)]
pub struct Envelope {
    pub body: Document,
    pub subject: String,
    pub items: Vec<Item>,
}

impl Envelope {
    pub fn new(mut message: Message, mut items: Vec<Item>, budget: &Budget) -> Outcome<Self> {
        if let Some(table) = message.take_table() {
            items.extend(open(table, SurveyExtent::Whole, budget)?);
        }
        Ok(Self { body: message.into_document(budget)?, subject: String::new(), items })
    }
}

/// Returns everything that one file holds. A fault in the file is an [`Item::Unread`], and only the machine's failures
/// are errors.
pub fn open(input: Input, extent: SurveyExtent, budget: &Budget) -> io::Result<Vec<Item>> {
    Opener { budget, depth: 0, extent, reads_mail_text: true }.open_file(input.name, Ok(input.blob))
}

/// Opens the folder of a built site, which is served at the path of `site`.
pub fn open_folder(name: String, files: FolderFiles, site: Option<&Site>, budget: &Budget) -> io::Result<Vec<Item>> {
    let origin = Origin::File(name);
    or_unread(origin.clone(), Folder::open(files, site, budget).map(|folder| folder_document(folder, origin)))
}

fn folder_document(folder: Folder, origin: Origin) -> Vec<Item> {
    document(Recognised::new(Reader::Folder(folder.into()), [].as_slice().into()), origin)
}

/// Reads a request that is known to be a mail.
pub fn open_mail(mail: &Blob, budget: &Budget) -> io::Result<Vec<Item>> {
    let opener = Opener { budget, depth: 0, extent: SurveyExtent::Whole, reads_mail_text: true };
    or_unread(Origin::Message, opener.mail(Origin::Message, mail))
}

/// Reads the files of a mail, and leaves out its subject and text, and those of any mail that is attached to it.
pub fn open_attachments(mail: &Blob, budget: &Budget) -> io::Result<Vec<Item>> {
    let opener = Opener { budget, depth: 0, extent: SurveyExtent::Whole, reads_mail_text: false };
    or_unread(Origin::Message, opener.mail(Origin::Message, mail))
}

/// Records `file` as the file that each document can be read from again, unless a smaller file inside it is known.
pub fn read_from(file: &Input, mut items: Vec<Item>) -> Vec<Item> {
    for item in &mut items {
        if let Item::Document(document) = item {
            document.file.get_or_insert_with(|| file.clone());
        }
    }
    items
}

/// Turns a refusal into an [`Item::Unread`], so that the files beside the refused one are still counted.
fn or_unread(origin: Origin, items: Outcome<Vec<Item>>) -> io::Result<Vec<Item>> {
    Ok(Stop::split(items)?.unwrap_or_else(|problem| vec![Item::Unread { origin, problem }]))
}

fn document(recognised: Recognised, origin: Origin) -> Vec<Item> {
    vec![Item::Document(recognised.into_document(origin).into())]
}

#[derive(Clone, Copy)]
struct Opener<'a> {
    budget: &'a Budget,
    /// The number of archives and mails around the input.
    depth: u64,
    extent: SurveyExtent,
    reads_mail_text: bool,
}

impl Opener<'_> {
    fn inside(self) -> Outcome<Self> {
        let depth = self.depth + 1;
        self.budget.limits.check_depth(depth)?;
        Ok(Self { depth, ..self })
    }

    fn open_file(self, name: String, blob: Outcome<Blob>) -> io::Result<Vec<Item>> {
        or_unread(Origin::File(name.clone()), blob.and_then(|blob| self.unpack(Input { name, blob })))
    }

    fn unpack(self, input: Input) -> Outcome<Vec<Item>> {
        Ok(read_from(&input, self.items_of(input.clone())?))
    }

    fn items_of(self, Input { name, blob }: Input) -> Outcome<Vec<Item>> {
        let mut mark = Vec::new();
        blob.open()?.take(MARK_BYTES).read_to_end(&mut mark)?;
        if mark.starts_with(ZIP_MARK) || mark.starts_with(EMPTY_ZIP_MARK) {
            return self.zip(&name, &blob);
        }
        if mark.starts_with(GZIP_MARK) {
            return self.inside()?.unpack(Input { name, blob: archive::gunzip(&blob, self.budget)? });
        }
        if mark.starts_with(XLS_MARK) {
            return self.sheets(&name, workbook::xls(&blob, self.budget)?);
        }
        if let Some(seems) = signs::in_bytes(&mark) {
            return Err(seems.into());
        }
        let start = recognise::start_of(&blob, self.budget)?;
        if mail::is_mail(&start) {
            return self.mail(Origin::File(name), &blob);
        }
        self.budget.spend_bytes(blob.size()?)?;
        Ok(document(recognise::text(&name, &start, blob, self.extent, self.budget)?, Origin::File(name)))
    }

    fn zip(self, name: &str, blob: &Blob) -> Outcome<Vec<Item>> {
        let mut zip = Zip::open(blob)?;
        if let Some(sheets) = workbook::in_zip(blob, &mut zip, self.budget)? {
            return self.sheets(name, sheets);
        }
        let members = zip.files()?;
        if site_root(&members).is_some() {
            let Self { depth, extent, reads_mail_text, .. } = self;
            let zip = SiteZip { name: name.to_owned(), blob: blob.clone(), depth, extent, reads_mail_text };
            return Ok(vec![Item::SiteZip(zip.into())]);
        }
        self.members(name, &mut zip, &members)
    }

    fn site_zip(self, name: &str, blob: &Blob, site: Option<&Site>) -> Outcome<Vec<Item>> {
        let mut zip = Zip::open(blob)?;
        let mut members = zip.files()?;
        let root = site_root(&members).unwrap_or_default().to_owned();
        let mut items = Vec::new();
        if site.is_some() {
            let files = FolderFiles::of_zip(&mut zip, &members, &root, self.budget)?;
            let folder = Folder::open(files, site, self.budget)?;
            if folder.is_one_site(self.budget)? {
                let zip = Input { name: name.to_owned(), blob: blob.clone() };
                items = read_from(&zip, folder_document(folder, Origin::File(name.to_owned())));
                members.retain(|member| !member.is_clutter() && !is_part_of_site(member, &root));
            }
        }
        items.extend(self.members(name, &mut zip, &members)?);
        Ok(items)
    }

    fn members(self, name: &str, zip: &mut Zip, members: &[ZipMember]) -> Outcome<Vec<Item>> {
        self.budget.limits.check_files(members.len() as u64)?;
        let inside = self.inside()?;
        let mut items = Vec::new();
        for ZipMember { index, path, .. } in members {
            self.budget.spend_file()?;
            items.extend(inside.open_file(format!("{name}/{path}"), zip.extract(*index, self.budget))?);
        }
        Ok(items)
    }

    fn sheets(self, workbook: &str, sheets: Vec<InputSheet>) -> Outcome<Vec<Item>> {
        let is_alone = sheets.len() == 1;
        let mut items = Vec::new();
        for InputSheet { name, cells } in sheets {
            let origin = Origin::File(if is_alone { workbook.to_owned() } else { format!("{workbook}/{name}") });
            let opened = cells.and_then(|cells| {
                let mut recognised = recognise::sheet(cells.rows, cells.hides_links, self.budget)?;
                recognised.notes.extend(cells.notes);
                Ok(document(recognised, origin.clone()))
            });
            items.extend(or_unread(origin, opened)?);
        }
        Ok(items)
    }

    fn mail(self, origin: Origin, blob: &Blob) -> Outcome<Vec<Item>> {
        let is_attached = self.depth > 0;
        // Attachments are surveyed whole, because choosing a mail's site may read them to their ends anyway.
        let inside = Self { extent: SurveyExtent::Whole, ..self.inside()? };
        match mail::parse(blob, self.budget)? {
            ParsedMail::SavedPage { .. } if origin == Origin::Message && !self.reads_mail_text => Ok(Vec::new()),
            ParsedMail::SavedPage { html, address, frames } => {
                let mut page = recognise::html(html, Some(&address), self.budget)?;
                if frames > 0 {
                    page.notes.push(Note::routine("The pages in its frames were not read."));
                }
                Ok(document(page, origin))
            }
            ParsedMail::Mail { body, subject, attachments } => {
                let mut items = Vec::new();
                for attachment in attachments {
                    let origin = Origin::File(attachment.name.clone());
                    items.extend(match attachment.content {
                        Ok(blob) if attachment.is_mail => or_unread(origin.clone(), inside.mail(origin, &blob))?,
                        content => inside.open_file(attachment.name, content)?,
                    });
                }
                if !self.reads_mail_text {
                    return Ok(items);
                }
                let body = if is_attached { body.forwarded() } else { body };
                let envelope = Envelope { subject, ..Envelope::new(body, items, self.budget)? };
                Ok(vec![Item::Envelope(envelope.into())])
            }
        }
    }
}
