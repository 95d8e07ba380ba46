//! `linktally serve` as a child process, with a data folder of its own.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use tempfile::TempDir;

use super::web::Api;
use super::{HANG, eventually, linktally, text};

pub struct Service {
    home: TempDir,
    settings: BTreeMap<String, String>,
    child: Option<Child>,
}

impl Service {
    pub fn new() -> Self {
        let service = Self { home: TempDir::new().unwrap(), settings: BTreeMap::new(), child: None };
        let data = service.data().display().to_string();
        service.with("data_dir", data).with("log.level", "trace").with("limits.seconds", HANG.as_secs())
    }

    /// An empty value unsets the key.
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.set(key, value);
        self
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.settings.insert(format!("LINKTALLY_{}", key.replace('.', "__").to_uppercase()), value.to_string());
    }

    /// Moves the service's wall clock, while it runs too. Call it once before the start.
    pub fn set_clock_ahead(&mut self, days: u32) {
        let (draft, file) = (self.home.path().join("clock.new"), self.home.path().join("clock"));
        fs::write(&draft, format!("+{days}d\n")).unwrap();
        fs::rename(draft, &file).unwrap();
        for (name, value) in [
            ("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1"),
            ("FAKETIME_TIMESTAMP_FILE", file.to_str().unwrap()),
            ("FAKETIME_NO_CACHE", "1"),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        ] {
            self.settings.insert(name.to_owned(), value.to_owned());
        }
    }

    pub fn started(mut self) -> Self {
        self.start();
        self
    }

    pub fn start(&mut self) {
        self.start_with(&[]);
    }

    pub fn start_with(&mut self, arguments: &[&str]) {
        self.start_as(self.command(), arguments);
    }

    /// Starts the service so that a write past this size of a file fails, as on a full disk.
    #[cfg(target_os = "linux")]
    pub fn start_with_file_limit(&mut self, bytes: u64) {
        self.start_as(self.command_with_file_limit(bytes), &[]);
    }

    #[cfg(target_os = "linux")]
    pub fn command_with_file_limit(&self, bytes: u64) -> Command {
        let mut command = Command::new("prlimit");
        command.env_clear().envs(&self.settings).arg(format!("--fsize={bytes}:unlimited"));
        command.args(["sh", "-c", r#"trap '' XFSZ; exec "$0" "$@""#]).arg(linktally().get_program());
        command
    }

    #[cfg(target_os = "linux")]
    pub fn lift_file_limit(&self) {
        let arguments = ["--fsize=unlimited", "--pid", &self.process_id().to_string()];
        assert!(Command::new("prlimit").args(arguments).status().unwrap().success());
    }

    fn start_as(&mut self, mut command: Command, arguments: &[&str]) {
        let log = File::options().create(true).append(true).open(self.home.path().join("log")).unwrap();
        let starts = self.log().matches("started").count();
        self.child = Some(command.arg("serve").args(arguments).stderr(log).spawn().unwrap());
        eventually("the start", || {
            assert!(self.child.as_mut().unwrap().try_wait().unwrap().is_none(), "it did not start");
            (self.log().matches("started").count() > starts).then_some(())
        });
    }

    pub fn is_running(&self) -> bool {
        self.child.is_some()
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    pub fn stop_with(&mut self, signal: &str) {
        let mut child = self.child.take().unwrap();
        assert!(Command::new("kill").args(["-s", signal, &child.id().to_string()]).status().unwrap().success());
        assert!(child.wait().unwrap().success());
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command().args(arguments).output().unwrap()
    }

    pub fn queue(&self) -> String {
        text(&self.run(&["queue"]).stdout)
    }

    /// Waits for as long as the queue keeps getting shorter.
    #[track_caller]
    pub fn wait_until_idle(&self) {
        let mut shortest = usize::MAX;
        while shortest > 0 {
            shortest = eventually("a shorter queue", || self.queue_length().filter(|length| *length < shortest));
        }
    }

    /// Returns `None` if the queue cannot be read. Its first line is a heading, or says that nothing is waiting.
    fn queue_length(&self) -> Option<usize> {
        self.queue().lines().count().checked_sub(1)
    }

    /// Three kills during one request rightly end it, and on a busy machine blind kills would do that.
    pub fn kill_without_hitting_a_request_again(&mut self) {
        let was_hit = |line: &str| match line.split_whitespace().collect::<Vec<&str>>()[..] {
            [_, "waiting", _, _, _, tries, ..] => tries != "0",
            [_, "working", _, _, _, tries, ..] => tries != "1",
            _ => false,
        };
        eventually("the survivors of the last kill", || (!self.queue().lines().any(was_hit)).then_some(()));
        // A service manager ends the children too. One that outlived the service for a moment could still write a file.
        let service = self.process_id().to_string();
        assert!(Command::new("kill").args(["-s", "STOP", &service]).status().unwrap().success());
        Command::new("pkill").args(["-KILL", "-P", &service]).status().unwrap();
        self.kill();
    }

    pub fn data(&self) -> PathBuf {
        self.home.path().join("data")
    }

    /// Returns whether any file of the data folder holds this text.
    pub fn has_stored(&self, text: &str) -> bool {
        let files =
            walkdir::WalkDir::new(self.data()).into_iter().flatten().filter_map(|entry| fs::read(entry.path()).ok());
        files.into_iter().any(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
    }

    pub fn process_id(&self) -> u32 {
        self.child.as_ref().unwrap().id()
    }

    pub fn open_files(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.process_id())).unwrap().count()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.home.path().join("log")).unwrap_or_default()
    }

    #[track_caller]
    pub fn wait_for_log(&self, words: &str, times: usize) {
        eventually(words, || (self.log().matches(words).count() >= times).then_some(()));
    }

    fn command(&self) -> Command {
        let mut command = linktally();
        command.envs(&self.settings);
        command
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("{}", self.queue());
            let log = self.log();
            log.lines().rev().take(30).collect::<Vec<_>>().iter().rev().for_each(|line| eprintln!("{line}"));
        }
    }
}

/// This runs `linktally web`, with no settings.
pub struct LocalPage {
    pub api: Api,
    service: Service,
}

impl LocalPage {
    pub fn start() -> Self {
        let mut service = Service::new();
        let mut command = linktally();
        command.arg("web").env("TMPDIR", service.home.path()).stdout(Stdio::piped());
        let child = service.child.insert(command.spawn().unwrap());
        let printed = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = printed.split("http://127.0.0.1:").nth(1).unwrap().split('/').next().unwrap();
        Self { api: Api::on(port.parse().unwrap()), service }
    }

    pub fn files_left_after(mut self, signal: &str) -> usize {
        self.service.stop_with(signal);
        self.service.home.path().read_dir().unwrap().count()
    }
}
