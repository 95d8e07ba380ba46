//! Stores the files of one request. Small files are rows, which are saved with the next change to the request. Large
//! files are in a folder, and each is whole and on disk before the database mentions it.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use linktally_engine::scratch::{Blob, Buffer, Scratch};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use sqlx::{QueryBuilder, SqliteConnection};
use tempfile::NamedTempFile;

use super::database::Store;
use super::disk::{sync_file, sync_folder};
use super::machine::random_hex;
use crate::sync::lock;

pub const SMALL_BYTES: u64 = 1 << 16;
/// SQLite takes at most 32,766 values in one statement.
const ROWS_OF_A_STATEMENT: usize = 1000;
const NAME_BYTES: usize = 12;

/// One request's files. Between the service and a child, only the small files that the database lacks are serialized.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Payload {
    /// The name is random, so a button can carry it without giving away other requests.
    pub name: String,
    folder: PathBuf,
    /// Files are drafted in this folder, which is on the same disk so that they can be linked.
    scratch: PathBuf,
    #[serde(serialize_with = "serialize_unsaved")]
    small: Arc<Mutex<HashMap<String, SmallFile>>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct SmallFile {
    bytes: Arc<[u8]>,
    is_saved: bool,
}

fn serialize_unsaved<S: Serializer>(
    small: &Mutex<HashMap<String, SmallFile>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(lock(small).iter().filter(|(_, file)| !file.is_saved))
}

impl Payload {
    pub(super) fn create(store: &Store) -> io::Result<Self> {
        Ok(Self::named(store, random_hex::<NAME_BYTES>()?))
    }

    pub(super) fn named(store: &Store, name: String) -> Self {
        Self { folder: store.payloads().join(&name), scratch: store.scratch(), name, small: Arc::default() }
    }

    /// Takes in the small files that another process has written to the same payload.
    pub fn take_unsaved_files_of(&self, other: &Self) {
        let files = std::mem::take(&mut *other.small());
        self.small().extend(files);
    }

    /// Removes a file that was written since the payload was loaded.
    pub fn remove_unsaved(&self, file: &str) {
        self.small().retain(|name, _| name != file && *name != length_name(file));
        fs::remove_file(self.folder.join(file)).ok();
    }

    /// Returns the paths of the files in the payload's folder.
    pub fn large_files(&self) -> Vec<PathBuf> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).collect()
    }

    /// Deletes the large files that a failed attempt has added to those in `kept`.
    pub fn remove_large_files_except(&self, kept: &[PathBuf]) {
        for path in self.large_files().iter().filter(|path| !kept.contains(path)) {
            fs::remove_file(path).ok();
        }
    }

    /// Fetches the small files of several payloads, in one trip to the database.
    pub(super) async fn load(all: &[Self], database: &mut SqliteConnection) -> sqlx::Result<()> {
        let names = Value::from_iter(all.iter().map(|payload| payload.name.as_str()));
        let rows = sqlx::query_as("SELECT key, name, bytes FROM json_each(?) CROSS JOIN files ON folder = value");
        let rows: Vec<(u32, String, Vec<u8>)> = rows.bind(names.to_string()).fetch_all(database).await?;
        for (index, name, bytes) in rows {
            all[index as usize].small().insert(name, SmallFile { bytes: bytes.into(), is_saved: true });
        }
        Ok(())
    }

    /// Adds the small files that were written since the payload was loaded.
    pub async fn save(&self, transaction: &mut SqliteConnection) -> sqlx::Result<()> {
        Self::save_all([self], transaction).await
    }

    /// Saves several payloads, in one trip to the database.
    pub async fn save_all(
        payloads: impl IntoIterator<Item = &Self>,
        transaction: &mut SqliteConnection,
    ) -> sqlx::Result<()> {
        let mut unsaved: Vec<(&str, String, Arc<[u8]>)> = Vec::new();
        for payload in payloads {
            for (name, file) in payload.small().iter().filter(|(_, file)| !file.is_saved) {
                unsaved.push((&payload.name, name.clone(), Arc::clone(&file.bytes)));
            }
        }
        for rows in unsaved.chunks(ROWS_OF_A_STATEMENT) {
            let mut insert = QueryBuilder::new("INSERT OR REPLACE INTO files ");
            insert.push_values(rows, |mut row, (folder, name, bytes)| {
                row.push_bind(folder).push_bind(name).push_bind(&**bytes);
            });
            insert.build().execute(&mut *transaction).await?;
        }
        Ok(())
    }

    fn small(&self) -> MutexGuard<'_, HashMap<String, SmallFile>> {
        lock(&self.small)
    }

    pub fn has(&self, file: &str) -> bool {
        let small = self.small();
        small.contains_key(file) || small.contains_key(&length_name(file)) || self.folder.join(file).exists()
    }

    /// Fails if the file is gone, or no longer has the length with which it was stored.
    pub fn blob(&self, file: &str) -> io::Result<Blob> {
        if let Some(small) = self.small().get(file) {
            return Ok(Blob::Memory(Arc::clone(&small.bytes)));
        }
        let path = self.folder.join(file);
        if !path.try_exists()? {
            return Err(io::Error::new(io::ErrorKind::NotFound, format!("the stored file {file} is gone")));
        }
        let length = path.metadata()?.len();
        let stored =
            self.small().get(&length_name(file)).and_then(|row| serde_json::from_slice::<u64>(&row.bytes).ok());
        match stored {
            Some(stored) if stored != length => Err(io::Error::new(
                io::ErrorKind::InvalidData,
                format!("the stored file {file} is damaged: it has {length} bytes, and was stored with {stored}"),
            )),
            _ => Ok(Blob::File(path)),
        }
    }

    pub fn read(&self, file: &str) -> io::Result<Vec<u8>> {
        self.blob(file)?.to_vec()
    }

    pub fn read_json<T: DeserializeOwned>(&self, file: &str) -> io::Result<T> {
        Ok(serde_json::from_slice(&self.read(file)?)?)
    }

    pub fn write(&self, file: &str, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() as u64 <= SMALL_BYTES {
            self.small().insert(file.to_owned(), SmallFile { bytes: bytes.into(), is_saved: false });
            return Ok(());
        }
        let mut draft = self.draft()?;
        draft.as_file_mut().write_all(bytes)?;
        self.link(draft.path(), file)
    }

    pub fn write_json(&self, file: &str, value: &impl Serialize) -> io::Result<()> {
        self.write(file, &serde_json::to_vec(value)?)
    }

    /// Returns a temporary file to fill and then [`link`](Self::link).
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::new_in(&self.scratch)
    }

    /// Takes in finished bytes from memory or from anywhere in the data folder, and copies no large file.
    pub fn adopt(&self, finished: &Blob, file: &str) -> io::Result<()> {
        match finished.path() {
            Some(path) if finished.size()? > SMALL_BYTES => self.link(path, file),
            _ => self.write(file, &finished.to_vec()?),
        }
    }

    /// Drafts a file whose size is not known beforehand. It is then to be [adopted](Self::adopt).
    pub fn draft_with(&self, write: impl FnOnce(&mut Buffer) -> io::Result<()>) -> io::Result<Blob> {
        let mut buffer = Buffer::new(&Scratch::in_folder(&self.scratch));
        write(&mut buffer)?;
        buffer.finish()
    }

    pub fn write_with(&self, file: &str, write: impl FnOnce(&mut Buffer) -> io::Result<()>) -> io::Result<()> {
        self.adopt(&self.draft_with(write)?, file)
    }

    /// Deletes the folder of a payload that the database never came to mention.
    pub fn discard(&self) {
        fs::remove_dir_all(&self.folder).ok();
    }

    /// Takes in a finished file as [`adopt`](Self::adopt) does, but even a small file stays on disk.
    pub fn link(&self, finished: &Path, file: &str) -> io::Result<()> {
        sync_file(finished)?;
        fs::create_dir_all(&self.folder)?;
        let path = self.folder.join(file);
        // An earlier attempt may have left a file of this name.
        fs::remove_file(&path).ok();
        self.small().remove(file);
        fs::hard_link(finished, &path)?;
        self.write_json(&length_name(file), &path.metadata()?.len())?;
        sync_folder(&self.folder)?;
        sync_folder(&self.folder.with_file_name(""))
    }
}

/// Names the row that holds a large file's length.
fn length_name(file: &str) -> String {
    format!("{file}.length")
}
