//! Chromium and Firefox, driven through WebDriver. Neither can resolve a name, so they reach only loopback.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use axum::http::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::web::{Api, Call};
use super::{HANG, eventually, free_port};

pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";
pub const CONTROL: &str = "\u{e009}";

pub struct Browser {
    driver: Child,
    api: Api,
    session: String,
    home: TempDir,
}

const DOWNLOADS: &str = "Downloads";
const SMALLEST_BUTTON_PIXELS: u32 = 24;

fn is_owned_by_root(folder: &Path) -> bool {
    cfg_select! {
        unix => std::os::unix::fs::MetadataExt::uid(&folder.metadata().unwrap()) == 0,
        _ => { _ = folder; false }
    }
}

impl Browser {
    /// Starts Chromium.
    pub fn start() -> Self {
        Self::driven_by("chromedriver", |home| {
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
            arguments.extend(is_owned_by_root(home).then_some("--no-sandbox"));
            json!({"goog:chromeOptions": {"args": arguments}, "goog:loggingPrefs": {"browser": "ALL"}})
        })
    }

    pub fn firefox() -> Self {
        Self::driven_by("geckodriver", |home| {
            let prefs = json!({
                "network.dns.disabled": true,
                "network.proxy.type": 0,
                "browser.download.folderList": 2,
                "browser.download.dir": home.join(DOWNLOADS),
                "browser.download.alwaysOpenPanel": false,
            });
            json!({"moz:firefoxOptions": {"args": ["-headless", "--width=1200", "--height=900"], "prefs": prefs}})
        })
    }

    /// Starts Chromium, and then Firefox if tests/run-extra or tests/run-app has asked for it.
    pub fn each() -> impl Iterator<Item = Self> {
        let firefox = std::env::var_os("TEST_FIREFOX").map(|_| Self::firefox as fn() -> Self);
        [Self::start as fn() -> Self].into_iter().chain(firefox).map(|start| start())
    }

    fn driven_by(program: &str, wishes: impl Fn(&Path) -> Value) -> Self {
        let (port, home) = (free_port(), TempDir::new().unwrap());
        std::fs::create_dir(home.path().join(DOWNLOADS)).unwrap();
        let mut driver = Command::new(program);
        driver.arg(format!("--port={port}")).env("HOME", home.path()).env("TMPDIR", home.path());
        // geckodriver's default port would be shared by all the tests that run at once.
        driver.args((program == "geckodriver").then_some("--websocket-port=0"));
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut driver, 0);
        let driver = driver.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("tests/run installs it");
        let mut browser = Self { driver, api: Api::on(port), session: "/session".to_owned(), home };
        eventually(program, || std::net::TcpStream::connect(("127.0.0.1", port)).ok());
        let session = browser.post("", json!({"capabilities": {"alwaysMatch": wishes(browser.home.path())}}));
        browser.session = format!("/session/{}", session["sessionId"].as_str().unwrap());
        browser.post("/timeouts", json!({"script": HANG.as_millis(), "pageLoad": HANG.as_millis()}));
        browser
    }

    /// Waits for the file whose name ends so, and takes it away.
    pub fn downloaded(&self, ending: &str) -> Vec<u8> {
        eventually(ending, || {
            let names: Vec<String> = self
                .home
                .path()
                .join(DOWNLOADS)
                .read_dir()
                .ok()?
                .flatten()
                .map(|file| file.path().display().to_string())
                .collect();
            let is_under_way = names.iter().any(|name| name.ends_with(".part") || name.ends_with(".crdownload"));
            let path = names.iter().find(|name| name.ends_with(ending) && !is_under_way)?;
            let bytes = std::fs::read(path).ok().filter(|bytes| !bytes.is_empty())?;
            std::fs::remove_file(path).ok().map(|()| bytes)
        })
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.try_post(path, body).unwrap()
    }

    fn try_post(&self, path: &str, body: Value) -> Result<Value, Value> {
        let call = self.api.without_key(Method::POST, &format!("{}{path}", self.session));
        let answer = call.header("Content-Type", "application/json").body(body.to_string()).answer();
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
            let done = self.try_post(&format!("/element/{id}/{action}"), body.clone()).ok();
            if done.is_none() {
                // The element may lie under a bar that sticks to the top.
                let script = "arguments[0].scrollIntoView({block: 'center'})";
                self.try_post("/execute/sync", json!({"script": script, "args": [found]})).ok();
            }
            done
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
            return found?.checkVisibility() ? (found.matches('input, textarea') ? found.value : found.innerText).replace(/\\s+/g, ' ') : null";
        eventually(&format!("{words:?} in {selector}"), || {
            let shown = self.try_post("/execute/sync", json!({"script": script, "args": [selector]})).ok()?;
            shown.as_str().filter(|shown| shown.contains(words)).map(str::to_owned)
        })
    }

    /// Returns the script errors, breaches of the content security policy and failed loads since the last call.
    pub fn errors(&self) -> Vec<String> {
        let log = self.post("/se/log", json!({"type": "browser"}));
        let severe = log.as_array().unwrap().iter().filter(|entry| entry["level"] == "SEVERE");
        severe.map(|entry| entry["message"].to_string()).collect()
    }

    /// Drops a file on the page, as a user does from a file manager.
    pub fn drop_from_disk(&self, path: &Path) {
        let data = json!({"items": [], "files": [path], "dragOperationsMask": 1});
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.devtools("Input.dispatchDragEvent", json!({"type": kind, "x": 200, "y": 200, "data": data}));
        }
    }

    pub fn be_a_phone(&self) {
        let phone = json!({"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", phone);
    }

    /// Returns whether nothing sticks out at the side, and every button is large enough for a finger.
    pub fn fits_a_phone(&self) -> bool {
        self.be_a_phone();
        let fits = self.evaluate(&format!(
            "document.documentElement.scrollWidth <= innerWidth && [...document.querySelectorAll('button, summary, .button')]
                .every(button => !button.checkVisibility() || Math.min(button.offsetWidth, button.offsetHeight) >= {SMALLEST_BUTTON_PIXELS})"
        ));
        self.devtools("Emulation.clearDeviceMetricsOverride", json!({}));
        fits == true
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        Command::new("kill").args(["-s", "KILL", "--", &format!("-{}", self.driver.id())]).status().ok();
        self.driver.wait().ok();
    }
}
