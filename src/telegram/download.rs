//! Gets a request's files from Telegram, or from the folder of a local Bot API server.

use std::path::Path;

use linktally_engine::read::{Input, Origin};
use linktally_engine::report::Failure;
use linktally_engine::say;
use linktally_engine::scratch::Blob;
use linktally_engine::words::{Problem, size};
use teloxide::net::Download;
use teloxide::requests::Requester;
use teloxide::types::FileId;
use tokio::io::AsyncWriteExt;

use super::api::{DEADLINE, transfer_deadline, within};
use super::ask::SentFile;
use super::{Telegram, TelegramComposer};
use crate::queue::{Job, Setback};
use crate::store::Payload;

/// A download is given up after this many retries, which take about a quarter of an hour.
const MOST_SETBACKS: u32 = 20;
const TOO_BIG: &str = "too big";
const ON_ITS_OWN_DISK: &str = "the server keeps the file on its own disk";
const OUT_OF_REACH: &str = "This bot is not set up to read files, so sending it again will not help. \
    Ask its operator to check `telegram.local_files`.";
const NOT_DOWNLOADED: &str = "Telegram would not hand over this file. Send it again.";
const NOT_READABLE: &str = "That has no links that I can read. Send the domain and the links as text, or an export as a file. /help shows how.";

fn content_name(index: usize) -> String {
    format!("file-{index}")
}

/// Names the empty file that is stored in place of one that Telegram says is too big.
fn too_big_name(index: usize) -> String {
    format!("file-{index}.too-big")
}

/// Names the empty file that is stored in place of one that only the operator can make readable.
fn out_of_reach_name(index: usize) -> String {
    format!("file-{index}.out-of-reach")
}

impl Telegram {
    pub(super) async fn download_all(&self, files: &[SentFile], job: &Job) -> Result<(), Setback> {
        for (index, file) in files.iter().enumerate() {
            let name = content_name(index);
            // A crash may have cut a stored file short, so it is used only if it has the size that Telegram gave.
            let is_stored =
                job.payload.blob(&name).and_then(|blob| blob.size()).is_ok_and(|size| Some(size) == file.size);
            if file.id.is_empty() || self.composer.is_too_big(file) || is_stored {
                continue;
            }
            match self.download(file, &job.payload, &name).await {
                Ok(()) => {}
                Err(Setback::Final(refusal)) if refusal.contains(TOO_BIG) => {
                    job.payload.write(&too_big_name(index), b"")?
                }
                Err(Setback::Final(refusal)) if refusal.starts_with(ON_ITS_OWN_DISK) => {
                    tracing::error!("cannot download: {refusal}");
                    job.payload.write(&out_of_reach_name(index), b"")?
                }
                Err(setback @ Setback::Outage(_)) => return Err(setback),
                Err(setback @ Setback::Passing { .. }) if job.setbacks < MOST_SETBACKS => return Err(setback),
                Err(setback) => tracing::warn!("giving up on a download: {setback}"),
            }
        }
        Ok(())
    }

    async fn download(&self, file: &SentFile, payload: &Payload, name: &str) -> Result<(), Setback> {
        let api = &self.api;
        // A local server answers only once it has the whole file itself.
        let deadline =
            self.settings.local_files.as_ref().map_or(DEADLINE, |_| transfer_deadline(file.size.unwrap_or_default()));
        let found = api.call(deadline, api.bot.get_file(FileId(file.id.clone()))).await?;
        // teloxide reads a missing size as the largest number.
        let size = Some(found.size).filter(|size| *size != u32::MAX).map(u64::from).or(file.size);
        let draft = payload.draft()?;
        let mut out = tokio::fs::File::from_std(draft.reopen()?);
        if Path::new(&found.path).is_absolute() {
            tokio::io::copy(&mut self.open_local(Path::new(&found.path)).await?, &mut out).await?;
        } else {
            let deadline = transfer_deadline(size.unwrap_or(self.composer.largest_download));
            match within(deadline, api.bot.download_file(&found.path, &mut out)).await? {
                Ok(()) => {}
                Err(teloxide::DownloadError::Io(error)) => return Err(std::io::Error::from(error.kind()).into()),
                Err(error) => return Err(Setback::passing(api.redacted(anyhow::Error::from(error).root_cause()))),
            }
        }
        out.flush().await?;
        out.sync_all().await?;
        if out.metadata().await?.len() < size.unwrap_or_default() {
            return Err(Setback::passing("the download broke off"));
        }
        Ok(payload.adopt(&Blob::File(draft.path().to_owned()), name)?)
    }

    /// Opens a file that a local server has stored. The server chooses the path, so only a path inside `local_files` is
    /// read. No error shows the path, because it holds the token.
    async fn open_local(&self, path: &Path) -> Result<tokio::fs::File, Setback> {
        let refusal = |why: &str| Setback::Final(format!("{ON_ITS_OWN_DISK}, {why}"));
        let folder =
            self.settings.local_files.as_ref().ok_or_else(|| refusal("but `telegram.local_files` is not set"))?;
        let path = tokio::fs::canonicalize(path).await?;
        if !path.starts_with(tokio::fs::canonicalize(folder).await?) || !path.is_file() {
            return Err(refusal("outside `telegram.local_files`"));
        }
        let file = tokio::fs::File::open(path).await?;
        if file.metadata().await?.len() > self.composer.largest_download {
            return Err(Setback::Final(TOO_BIG.to_owned()));
        }
        Ok(file)
    }
}

impl TelegramComposer {
    fn is_too_big(&self, file: &SentFile) -> bool {
        file.size.is_some_and(|size| size > self.largest_download)
    }

    /// Returns the downloaded file, or the reason why there is none.
    pub(super) fn input(&self, file: &SentFile, index: usize, payload: &Payload) -> Result<Input, Failure> {
        let name = file.name.clone();
        let problem = if let Ok(blob) = payload.blob(&content_name(index)) {
            return Ok(Input { name, blob });
        } else if file.id.is_empty() {
            Problem::no_links(NOT_READABLE)
        } else if self.is_too_big(file) || payload.has(&too_big_name(index)) {
            Problem::too_large(say!(
                "This bot can download only {}. Zip the file, which makes an export some ten times smaller; \
                 or mail it; or run `linktally count` on it.",
                size(self.largest_download).replace("20 MiB", "20 MB")
            ))
        } else if payload.has(&out_of_reach_name(index)) {
            Problem::invalid(OUT_OF_REACH)
        } else {
            Problem::invalid(NOT_DOWNLOADED)
        };
        Err(Failure { origin: Origin::File(name), problem })
    }
}
