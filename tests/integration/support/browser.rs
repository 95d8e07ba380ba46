//! Chromium, driven through WebDriver. It can resolve no name, so it reaches only loopback.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use axum::http::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::web::{Api, Call};
use super::{eventually, free_port};

pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";
pub const CONTROL: &str = "\u{e009}";

pub struct Browser {
    driver: Child,
    api: Api,
    session: String,
    home: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let (port, home) = (free_port(), TempDir::new().unwrap());
        let mut driver = Command::new("chromedriver");
        driver.arg(format!("--port={port}")).env("HOME", home.path()).env("TMPDIR", home.path());
        let driver = driver.process_group(0).stdout(Stdio::null()).spawn().expect("tests/run installs chromium-driver");
        let mut browser = Self { driver, api: Api::on(port), session: "/session".to_owned(), home };
        eventually("chromedriver", || std::net::TcpStream::connect(("127.0.0.1", port)).ok());
        let mut arguments = vec![
            "--headless",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1200,900",
        ];
        // Chromium refuses to run its sandbox as root, as in a container.
        arguments.extend((browser.home.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
        let wishes = json!({"goog:chromeOptions": {"args": arguments}, "goog:loggingPrefs": {"browser": "ALL"}});
        let session = browser.post("", json!({"capabilities": {"alwaysMatch": wishes}}));
        browser.session = format!("/session/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.try_post(path, body).unwrap()
    }

    fn try_post(&self, path: &str, body: Value) -> Result<Value, Value> {
        let answer =
            self.api.without_key(Method::POST, &format!("{}{path}", self.session)).body(body.to_string()).answer();
        if answer.status == 200 {
            Ok(answer.json["value"].clone())
        } else {
            Err(answer.json["value"]["message"].clone())
        }
    }

    pub fn go(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    /// Returns the file's path.
    pub fn save(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.home.path().join(name);
        std::fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    pub fn open(&self, file: &Path) {
        self.go(&format!("file://{}", file.display()));
    }

    pub fn devtools(&self, command: &str, parameters: Value) {
        self.post("/goog/cdp/execute", json!({"cmd": command, "params": parameters}));
    }

    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// Waits until the element is there and takes the action.
    #[track_caller]
    fn act(&self, selector: &str, action: &str, body: Value) {
        eventually(selector, || {
            let found = self.try_post("/element", json!({"using": "css selector", "value": selector})).ok()?;
            let id = found.as_object()?.values().next()?.as_str()?;
            self.try_post(&format!("/element/{id}/{action}"), body.clone()).ok()
        });
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.act(selector, "click", json!({}));
    }

    #[track_caller]
    pub fn press(&self, selector: &str, keys: &str) {
        self.act(selector, "value", json!({"text": keys}));
    }

    /// Waits until what shows of the element holds these words, and returns it with single spaces.
    #[track_caller]
    pub fn sees(&self, selector: &str, words: &str) -> String {
        let script = "const found = document.querySelector(arguments[0]); \
            return found?.checkVisibility() ? (found.value ?? found.innerText).replace(/\\s+/g, ' ') : null";
        eventually(&format!("{words:?} in {selector}"), || {
            let shown = self.try_post("/execute/sync", json!({"script": script, "args": [selector]})).ok()?;
            shown.as_str().filter(|shown| shown.contains(words)).map(str::to_owned)
        })
    }

    /// Since the last call: script errors, breaches of the content security policy, and failed loads.
    pub fn errors(&self) -> Vec<String> {
        let log = self.post("/se/log", json!({"type": "browser"}));
        let severe = log.as_array().unwrap().iter().filter(|entry| entry["level"] == "SEVERE");
        severe.map(|entry| entry["message"].to_string()).collect()
    }

    pub fn fits_a_phone(&self) -> bool {
        let phone = json!({"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", phone);
        let fits = self.evaluate("document.documentElement.scrollWidth <= innerWidth") == true;
        self.devtools("Emulation.clearDeviceMetricsOverride", json!({}));
        fits
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        Command::new("kill").args(["-s", "KILL", "--", &format!("-{}", self.driver.id())]).status().ok();
        self.driver.wait().ok();
    }
}
