//! Stores a call's body in a payload. A large body goes to disk as it arrives.

use axum::body::{Body, Bytes};
use futures_util::{Stream, TryStreamExt};
use linktally_engine::answer::{DOMAIN, Fields};
use linktally_engine::budget::Limits;
use linktally_engine::read::{OPTIONS, OptionRow};
use linktally_engine::words::{Sentence, clip, printable, quote, size};
use tempfile::TempPath;
use tokio::io::AsyncWriteExt;
use xxhash_rust::xxh3::Xxh3;

use super::body::{BodyError, Unparsed, limited};
use super::order::{self, TEXT_FILE};
use super::refusal::Refusal;
use crate::store::{Payload, SMALL_BYTES};

/// This leaves room for the most rules that `accept` takes.
const BYTES_OF_ALL_FIELDS: usize = 8 << 20;
const MOST_FIELDS: usize = 1000;
const FILE_NAME_CHARS: usize = 255;
const JSON_NAME: &str = "request";
/// In this field, the page names an earlier task whose files are to be counted again.
const AGAIN: &str = "again";
/// In this field, the page sends a built site's folder as a bundle.
const FOLDER: &str = "folder";

/// An upload holds the parts that a call has sent so far. Dropping it deletes its files, unless its task was stored.
pub struct Upload {
    pub payload: Payload,
    pub fields: Vec<(String, String)>,
    pub files: Vec<String>,
    pub has_text: bool,
    pub again: Option<String>,
    pub bytes: u64,
    /// The body is small and has no file part, which could be an archive. So its count cannot take long.
    pub is_light: bool,
    pub is_stored: bool,
    /// A hash that recognises a repeated call. It covers the parts and not the raw body, because a multipart boundary
    /// differs from one try to the next.
    digest: Xxh3,
    limits: Limits,
    unparsed: Unparsed,
}

impl Drop for Upload {
    fn drop(&mut self) {
        if !self.is_stored {
            self.payload.discard();
        }
    }
}

impl Upload {
    pub fn new(payload: Payload, limits: Limits) -> Self {
        Self {
            payload,
            fields: Vec::new(),
            files: Vec::new(),
            has_text: false,
            again: None,
            bytes: 0,
            is_light: true,
            is_stored: false,
            digest: Xxh3::default(),
            limits,
            unparsed: Unparsed::default(),
        }
    }

    pub fn digest(&self) -> String {
        format!("{:032x}", self.digest.digest128())
    }

    pub async fn take_json(&mut self, body: Body, most_bytes: u64) -> Result<(), Refusal> {
        let chunks = limited(body, most_bytes, self.unparsed.clone())?;
        self.spool(chunks.err_into(), order::input_file(0), most_bytes).await?;
        self.files.push(JSON_NAME.to_owned());
        Ok(())
    }

    pub async fn take_form(&mut self, body: Body, boundary: String, most_bytes: u64) -> Result<(), Refusal> {
        let mut form = multer::Multipart::new(limited(body, most_bytes, self.unparsed.clone())?, boundary);
        for parts in 1.. {
            let Some(part) = form.next_field().await? else { break };
            // This also ends a body of countless empty parts, which are neither stored nor counted as fields.
            self.limits.check_files(u64::saturating_sub(parts, MOST_FIELDS as u64))?;
            let name = part.name().unwrap_or_default().to_owned();
            self.digest.update(format!("\0{name}\0{}\0", part.file_name().unwrap_or_default()).as_bytes());
            match name.as_str() {
                "file" => self.take_file(part, "", most_bytes).await?,
                FOLDER => self.take_file(part, "/", most_bytes).await?,
                TEXT_FILE if !self.has_text => {
                    self.has_text = true;
                    self.spool(part.err_into(), name, self.limits.item_bytes).await?;
                }
                _ => self.take_field(name, part).await?,
            }
        }
        Ok(())
    }

    /// Stores a file. `ending` is added to its name, where a slash marks a folder.
    async fn take_file(&mut self, part: multer::Field<'_>, ending: &str, most_bytes: u64) -> Result<(), Refusal> {
        let index = self.files.len();
        self.limits.check_files(index as u64 + 1)?;
        let name = part.file_name().and_then(|path| path.rsplit(['/', '\\']).next()).filter(|name| !name.is_empty());
        self.files.push(printable(&clip(name.unwrap_or("file"), FILE_NAME_CHARS)) + ending);
        self.is_light = false;
        self.spool(part.err_into(), order::input_file(index), most_bytes).await
    }

    async fn take_field(&mut self, name: String, mut part: multer::Field<'_>) -> Result<(), Refusal> {
        if !([DOMAIN, Fields::ANSWERED_DOMAIN, AGAIN].contains(&&*name) || OptionRow::with_key(&name).is_some()) {
            let known = Sentence::join(OPTIONS.iter().map(|option| quote(&option.key())), ", ");
            let message = format!("{} is not a field here. The fields are `file`, `domain`, {known}.", quote(&name));
            return Err(Refusal::invalid(message));
        }
        let bytes_before: usize = self.fields.iter().map(|(_, value)| value.len()).sum();
        let mut value = Vec::new();
        while let Some(chunk) = part.chunk().await? {
            self.record_chunk(&chunk);
            value.extend_from_slice(&chunk);
            if bytes_before + value.len() > BYTES_OF_ALL_FIELDS || self.fields.len() >= MOST_FIELDS {
                let limit = size(BYTES_OF_ALL_FIELDS as u64);
                let message = format!("The limit is {MOST_FIELDS} fields, of {limit} together.");
                return Err(Refusal::too_large(message).in_field(&name));
            }
        }
        self.is_light &= self.bytes <= SMALL_BYTES;
        let value = String::from_utf8_lossy(&value).trim().to_owned();
        match name.as_str() {
            _ if value.is_empty() => {}
            AGAIN => self.again = Some(value),
            _ => self.fields.push((name, value)),
        }
        Ok(())
    }

    fn record_chunk(&mut self, chunk: &[u8]) {
        self.unparsed.reset();
        self.digest.update(chunk);
        self.bytes += chunk.len() as u64;
    }

    /// Stores the chunks as one file of the payload. They stay in memory until the body is no longer small.
    async fn spool(
        &mut self,
        mut chunks: impl Stream<Item = Result<Bytes, Refusal>> + Unpin,
        file: String,
        most_bytes: u64,
    ) -> Result<(), Refusal> {
        let bytes_before = self.bytes;
        let mut pending = Vec::new();
        let mut draft: Option<(tokio::fs::File, TempPath)> = None;
        while let Some(chunk) = chunks.try_next().await? {
            self.record_chunk(&chunk);
            if self.bytes - bytes_before > most_bytes {
                return Err(BodyError::TooLarge(most_bytes).into());
            }
            pending.extend_from_slice(&chunk);
            if draft.is_none() && self.bytes > SMALL_BYTES {
                let (out, path) = self.payload.draft()?.into_parts();
                draft = Some((out.into(), path));
            }
            if let Some((out, _)) = &mut draft {
                out.write_all(&std::mem::take(&mut pending)).await?;
            }
        }
        let Some((mut out, path)) = draft else { return Ok(self.payload.write(&file, &pending)?) };
        out.flush().await?;
        self.is_light = false;
        let payload = self.payload.clone();
        Ok(tokio::task::spawn_blocking(move || payload.link(&path, &file)).await??)
    }
}

impl From<multer::Error> for Refusal {
    fn from(error: multer::Error) -> Self {
        match error {
            multer::Error::StreamReadFailed(cause) => cause.downcast().map_or(BodyError::Broken, |error| *error).into(),
            _ => BodyError::Broken.into(),
        }
    }
}
