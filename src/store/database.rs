//! Opens the data folder and its database.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::pool::PoolConnection;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Sqlite, SqliteExecutor, SqlitePool};

use super::disk::make_private;
use super::payload::Payload;
use super::room::{RESERVE, RoomState};
use super::seal;
use crate::front_ends::Remark;

pub type Connection = sqlx::SqliteConnection;
pub type Transaction = sqlx::Transaction<'static, Sqlite>;

pub(super) const DATABASE: &str = "queue.sqlite";
pub(super) const PAYLOADS: &str = "payloads";
const SCRATCH: &str = "scratch";
pub(super) const LOCK: &str = "lock";
/// After an outage, thousands of tasks may wait in line for the one connection.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

pub struct Store {
    pub database: SqlitePool,
    pub(super) folder: PathBuf,
    scratch: PathBuf,
    /// The random id that the seal file names. It is set once the folder is sealed.
    pub(super) database_id: OnceLock<String>,
    pub(super) room: Mutex<RoomState>,
    _lock: Option<File>,
}

impl Store {
    /// Takes the folder for this process alone. Each migration is one transaction, so a kill leaves it undone.
    pub async fn open(folder: &Path) -> anyhow::Result<Self> {
        let cannot_use = || Remark::new(format!("`data_dir`: cannot use {}", folder.display())).about("data_dir");
        let lock = claim_folder(folder).with_context(cannot_use)?;
        seal::check_database_exists(folder)?;
        // Scratch space and the reserve are deleted first, because even opening the database needs some room.
        fs::remove_dir_all(folder.join(SCRATCH)).ok();
        fs::remove_file(folder.join(RESERVE)).ok();
        let store = Self { _lock: Some(lock), ..Self::connect(folder).await? };
        store.check_seal().await?;
        sqlx::migrate!("src/store/migrations").run(&store.database).await.context("cannot migrate the database")?;
        fs::create_dir_all(store.scratch())?;
        fs::create_dir_all(store.payloads())?;
        if let Err(error) = store.allow_shrinking().await {
            tracing::warn!("the database cannot be rewritten, so it will not shrink before the next start: {error}");
        }
        Ok(store)
    }

    /// Opens the store from another process, while the service may be running.
    pub async fn visit(folder: &Path) -> anyhow::Result<Self> {
        seal::check_database_exists(folder)?;
        let exists = folder.join(DATABASE).try_exists();
        let cannot_read = || Remark::new(format!("`data_dir`: cannot read {}", folder.display())).about("data_dir");
        if !exists.with_context(cannot_read)? {
            let advice = "check `data_dir`, or start `linktally serve` first";
            bail!(Remark::new(format!("there is no queue in {}: {advice}", folder.display())).about("data_dir"));
        }
        Self::connect(folder).await
    }

    /// Opens the store for a child process of the service, which has scratch space of its own.
    pub async fn read_only(folder: &Path, scratch: PathBuf) -> anyhow::Result<Self> {
        Ok(Self { scratch, ..Self::connect_with(folder, SqliteConnectOptions::new().read_only(true)).await? })
    }

    async fn connect(folder: &Path) -> anyhow::Result<Self> {
        let options = SqliteConnectOptions::new()
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            // What is deleted must not linger in free pages.
            .pragma("secure_delete", "on");
        Self::connect_with(folder, options).await
    }

    async fn connect_with(folder: &Path, options: SqliteConnectOptions) -> anyhow::Result<Self> {
        // SQLite has one writer anyway, and one connection never waits for a lock of its own.
        let pool = SqlitePoolOptions::new()
            .max_connections(1)
            .acquire_timeout(LONGEST_WAIT)
            .idle_timeout(None)
            .max_lifetime(None)
            .test_before_acquire(false);
        let database = pool
            .connect_with(options.filename(folder.join(DATABASE)))
            .await
            .with_context(|| format!("cannot open the database in {}", folder.display()))?;
        let scratch = folder.join(SCRATCH);
        Ok(Self {
            database,
            folder: folder.to_owned(),
            scratch,
            database_id: OnceLock::new(),
            room: Mutex::default(),
            _lock: None,
        })
    }

    pub async fn close(&self) {
        self.database.close().await;
    }

    /// Returns the only connection. Whoever holds it, or a transaction, must not ask for it again.
    pub async fn connection(&self) -> sqlx::Result<PoolConnection<Sqlite>> {
        self.database.acquire().await
    }

    pub async fn begin(&self) -> sqlx::Result<Transaction> {
        self.database.begin_with("BEGIN IMMEDIATE").await
    }

    pub fn scratch(&self) -> PathBuf {
        self.scratch.clone()
    }

    pub fn payloads(&self) -> PathBuf {
        self.folder.join(PAYLOADS)
    }

    pub fn new_payload(&self) -> io::Result<Payload> {
        Payload::create(self)
    }

    pub async fn payload(&self, database: &mut Connection, name: String) -> sqlx::Result<Payload> {
        let payload = Payload::named(self, name);
        Payload::load(std::slice::from_ref(&payload), database).await.map(|()| payload)
    }

    pub async fn payloads_named(&self, database: &mut Connection, names: &[&str]) -> sqlx::Result<Vec<Payload>> {
        let all: Vec<Payload> = names.iter().map(|name| Payload::named(self, (*name).to_owned())).collect();
        Payload::load(&all, database).await.map(|()| all)
    }
}

/// Reads a bookmark, which is a single value that is stored under a name, such as the place reached in a mailbox.
pub async fn bookmark(database: impl SqliteExecutor<'_>, name: &str) -> sqlx::Result<Option<String>> {
    sqlx::query_scalar("SELECT value FROM bookmarks WHERE name = ?").bind(name).fetch_optional(database).await
}

pub async fn set_bookmark(database: impl SqliteExecutor<'_>, name: &str, value: &str) -> sqlx::Result<()> {
    let store = sqlx::query("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)").bind(name).bind(value);
    store.execute(database).await.map(drop)
}

fn claim_folder(folder: &Path) -> anyhow::Result<File> {
    fs::create_dir_all(folder)?;
    make_private(folder)?;
    let lock = File::create(folder.join(LOCK))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => bail!("another `linktally serve` is already using it"),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}
