//! Runs the commands that need the service's settings: `serve`, `web`, `check`, `backup` and `queue`.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow};
use linktally_engine::words::printable;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::front_ends::Remark;
use crate::mail::Mail;
use crate::queue::{Metrics, State, child, operator};
use crate::service::{self, Level, Log, LogFormat, Settings, SettingsText};
use crate::store::{MINUTE, Store, now};
use crate::telegram::{self, Telegram};

/// After a command has ended, its background work gets this long to finish before the process exits.
const SHUTDOWN_WAIT: Duration = Duration::from_millis(500);

/// Loads the settings, starts the log, and runs a command to its end.
pub fn run<F>(config: Option<&Path>, command: impl FnOnce(Settings) -> F) -> anyhow::Result<ExitCode>
where
    F: Future<Output = anyhow::Result<ExitCode>>,
{
    run_with(&read_settings(config)?, command)
}

fn read_settings(config: Option<&Path>) -> anyhow::Result<SettingsText> {
    config.map_or_else(|| Ok(SettingsText::default()), SettingsText::read)
}

/// Works like [`run`] on a file that has been read. An error names the lines of the settings that it is about.
fn run_with<F>(file: &SettingsText, command: impl FnOnce(Settings) -> F) -> anyhow::Result<ExitCode>
where
    F: Future<Output = anyhow::Result<ExitCode>>,
{
    let ended = service::load_settings(file).and_then(|(settings, warnings)| {
        start_log(&settings.log);
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        block_on(command(settings))
    });
    ended.map_err(|error| anyhow!(file.with_lines(&Remark::from_error(&error))))
}

/// Serves the page on loopback, with a temporary data folder that is deleted when the command ends.
pub fn web(port: u16, opens_browser: bool) -> anyhow::Result<ExitCode> {
    let folder =
        tempfile::Builder::new().prefix("linktally-web-").tempdir().context("cannot make a temporary folder")?;
    let settings = Settings::local_page(port, folder.path().to_owned());
    start_log(&settings.log);
    let announce = |address: SocketAddr| {
        let promise = "Nothing leaves this machine. Ctrl-C stops it, and deletes all that it was given.";
        writeln!(io::stdout(), "Open http://{address}/ in your browser.\n{promise}").ok();
        if opens_browser {
            // Where there is no browser, the address above is all that is needed.
            open::that_detached(format!("http://{address}/")).ok();
        }
    };
    block_on(async { service::run(settings, announce).await.map(|()| ExitCode::SUCCESS) })
}

/// Does one piece of the service's work, as its child process.
pub fn work() -> anyhow::Result<ExitCode> {
    let child = service::Child::new(child::read_assignment()?)?;
    start_log(&child.settings.log);
    // A child opens no socket, so its runtime needs only the timers that its database uses, and only this thread.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    runtime.block_on(runtime.spawn_blocking(|| child.work()))?.map(|()| ExitCode::SUCCESS)
}

/// Runs a command on a new runtime.
fn block_on(command: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let ended = runtime.block_on(command);
    runtime.shutdown_timeout(SHUTDOWN_WAIT);
    ended
}

/// Starts the log for this crate alone, because the libraries' own traces hold passwords and tokens.
fn start_log(log: &Log) {
    let level = match log.level {
        Level::Error => tracing::Level::ERROR,
        Level::Warn => tracing::Level::WARN,
        Level::Info => tracing::Level::INFO,
        Level::Debug => tracing::Level::DEBUG,
        Level::Trace => tracing::Level::TRACE,
    };
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let lines = if matches!(log.format, LogFormat::Json) { lines.json().boxed() } else { lines.boxed() };
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("linktally", level)).init();
    // A panic is logged by its place alone, because its message may quote a sender's text.
    std::panic::set_hook(Box::new(|panic| tracing::error!(at = panic.location().map(ToString::to_string), "panicked")));
}

pub async fn serve(settings: Settings) -> anyhow::Result<ExitCode> {
    settings.validate()?;
    service::run(settings, |address| tracing::info!("serving the web on http://{address}/"))
        .await
        .map(|()| ExitCode::SUCCESS)
}

pub fn check(config: Option<&Path>) -> anyhow::Result<ExitCode> {
    let file = read_settings(config)?;
    run_with(&file, |settings| try_logins(settings, &file))
}

/// Prints the warnings on each front end's settings, and then whether each login works.
async fn try_logins(settings: Settings, file: &SettingsText) -> anyhow::Result<ExitCode> {
    let warn = |about: &str, warning: &Remark| writeln!(io::stdout(), "{about}: WARNING, {}", file.with_lines(warning));
    settings.validate()?;
    let data_dir = settings.data_dir()?;
    for warning in settings.warnings_on_teams() {
        warn("teams", &warning)?;
    }
    for warning in settings.warnings_on_limits() {
        warn("limits", &warning)?;
    }
    let mut results = Vec::new();
    if let Some(telegram) = settings.telegram {
        let serves_nobody = telegram.allow.is_empty();
        for warning in telegram.warnings() {
            warn("telegram", &warning)?;
        }
        let login = Telegram::new(telegram, settings.limits)?.check().await;
        results.push(("telegram", login.map(|done| mention_empty_list(done, serves_nobody, "telegram.allow"))));
    }
    if let Some(email) = settings.email {
        let serves_nobody = email.serves_nobody();
        for warning in email.warnings_on_addresses() {
            warn("email", &warning)?;
        }
        for warning in email.warnings_on_routes() {
            warn("routes", &warning)?;
        }
        let mail = Mail::new(email, &data_dir, &Metrics::default(), telegram::write_to_chat)?;
        let (imap, smtp) = tokio::join!(mail.check_imap(), mail.check_smtp());
        results.push(("imap", imap.map(|done| mention_empty_list(done, serves_nobody, "email.allow"))));
        results.push(("smtp", smtp));
    }
    if let Some(web) = settings.web {
        if let Some(warning) = web.warning() {
            warn("web", &warning)?;
        }
        results.push(("web", crate::web::check(&web)));
    }
    for (name, result) in &results {
        match result {
            Ok(done) => writeln!(io::stdout(), "{name}: ok, {}", file.with_lines(done))?,
            Err(error) => writeln!(io::stdout(), "{name}: FAILED, {}", file.with_lines(&Remark::from_error(error)))?,
        }
    }
    Ok(if results.iter().all(|(_, result)| result.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// If the list of allowed senders at `key` is empty, adds to the remark on a working login that nobody is served.
fn mention_empty_list(mut done: Remark, is_empty: bool, key: &str) -> Remark {
    if is_empty {
        done.text = format!("but `{key}` is empty, so nobody is served: {done}");
        done.keys.push(key.to_owned());
    }
    done
}

pub async fn backup(settings: Settings, path: &Path) -> anyhow::Result<ExitCode> {
    let store = Store::visit(&settings.data_dir()?).await?;
    store.back_up(path).await.with_context(|| format!("cannot back up to {}", path.display()))?;
    writeln!(io::stdout(), "Copied to {}. To restore, stop the service and make that its `data_dir`.", path.display())?;
    Ok(ExitCode::SUCCESS)
}

/// Prints a table of the requests that are waiting or have failed.
pub async fn list(settings: Settings) -> anyhow::Result<ExitCode> {
    let entries = operator::unfinished(&Store::visit(&settings.data_dir()?).await?).await?;
    let mut out = io::stdout().lock();
    if entries.is_empty() {
        writeln!(out, "Nothing is waiting, and nothing has failed.")?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(
        out,
        "{:>6}  {:<8} {:<8} {:>8} {:>5}  RECIPIENT, AND THE LAST ERROR",
        "ID", "STATE", "CHANNEL", "AGE", "TRIES"
    )?;
    for entry in entries {
        let age = format!("{} min", (now() - entry.received_at) / MINUTE);
        let detail = printable(&format!("{}  {}", entry.recipient, entry.last_error.unwrap_or_default()));
        writeln!(
            out,
            "{:>6}  {:<8} {:<8} {age:>8} {:>5}  {}",
            entry.id,
            entry.state.as_str(),
            entry.channel.as_str(),
            entry.attempts,
            detail.trim_end()
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Makes the requests with these ids due again. If there are no ids, it retries every failed request.
pub async fn retry(settings: Settings, mut ids: Vec<i64>) -> anyhow::Result<ExitCode> {
    let store = Store::visit(&settings.data_dir()?).await?;
    if ids.is_empty() {
        let unfinished = operator::unfinished(&store).await?;
        ids = unfinished.iter().filter(|entry| entry.state == State::Failed).map(|entry| entry.id).collect();
    }
    if ids.is_empty() {
        writeln!(io::stdout(), "Nothing has failed.")?;
    }
    let mut status = ExitCode::SUCCESS;
    for id in ids {
        if operator::retry(&store, id).await? {
            writeln!(io::stdout(), "Request {id} will be tried again.")?;
        } else {
            writeln!(io::stderr(), "Request {id} is neither failed nor waiting.")?;
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
