//! The app that needs no server, as `deploy/build-site` writes it. `tests/run-app` builds it and runs these.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex};

use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::stored_data::{assert_shows_as_released, connect, with_data_of};
use crate::support::browser::{Browser, ENTER};
use crate::support::service::Service;
use crate::support::*;

const UNDER: &str = "/any/path/";

/// This server stands in for a static host, and records which files it is asked for.
#[derive(Default)]
struct Host {
    files: HashMap<String, Vec<u8>>,
    asked_for: Vec<String>,
}

struct App {
    host: Arc<Mutex<Host>>,
    url: String,
}

impl App {
    fn start() -> Self {
        let (site, mut host) = (project("target/site"), Host::default());
        for file in walkdir::WalkDir::new(&site).into_iter().map(Result::unwrap).filter(|file| file.path().is_file()) {
            let name = file.path().strip_prefix(&site).unwrap().to_str().unwrap().replace("index.html", "");
            host.files.insert(name, std::fs::read(file.path()).unwrap());
        }
        let host = Arc::new(Mutex::new(host));
        let served = Arc::clone(&host);
        let serve = async move |uri: Uri| {
            let (mut host, name) = (served.lock().unwrap(), uri.path().strip_prefix(UNDER).unwrap_or("elsewhere"));
            host.asked_for.push(name.to_owned());
            let media_type = match name.rsplit('.').next().unwrap() {
                "" => "text/html",
                "js" => "text/javascript",
                "css" => "text/css",
                "svg" => "image/svg+xml",
                _ => "application/octet-stream",
            };
            let found = host.files.get(name).map(|bytes| ([("content-type", media_type)], bytes.clone()));
            found.ok_or(StatusCode::NOT_FOUND).into_response()
        };
        Self { host, url: serve_http(axum::Router::new().fallback(serve)) + UNDER }
    }

    fn open(&self, browser: &Browser) {
        browser.go(&self.url);
        browser.sees("#count", "Count links");
    }

    fn install(&self, browser: &Browser) {
        self.open(browser);
        eventually("the service worker", || {
            (browser.evaluate("!!navigator.serviceWorker.controller") == true).then_some(())
        });
    }
}

fn count_file(browser: &Browser, name: &str, content: impl AsRef<[u8]>) {
    browser.click("#clear");
    browser.press("#file", &browser.save(name, content));
    browser.sees("#files", name);
}

#[test]
#[ignore = "needs target/site: tests/run-app runs it"]
fn every_fixture_gives_the_json_of_the_native_binary() {
    const COUNT_EACH: &str = "(async () => {
        const { ask } = await import('./assets/module.js');
        const answers = [];
        for (const file of document.querySelector('#all').files) {
            const call = { fields: [['domain', 'example.com']], files: [[file.name, file]], download: 'json', isToBeKept: false, now: Date.now() };
            answers.push(await (await ask({ count: [call, { entries: [], options: [] }] })).file?.text() ?? '');
        }
        return answers;
    })()";
    let (app, browser) = (App::start(), Browser::start());
    let files = walkdir::WalkDir::new(project("tests/fixtures")).sort_by_file_name().into_iter().map(Result::unwrap);
    let paths: Vec<String> =
        files.filter(|file| file.path().is_file()).map(|file| file.path().display().to_string()).collect();
    app.open(&browser);
    browser.post("/timeouts", json!({"script": null}));
    browser.evaluate("document.body.insertAdjacentHTML('beforeend', '<input id=all type=file multiple>')");
    browser.press("#all", &paths.join("\n"));
    let answers: Vec<String> = serde_json::from_value(browser.evaluate(COUNT_EACH)).unwrap();
    assert_eq!(answers.len(), paths.len());

    // Advice is worded for its front end.
    let without_advice = |json: &str| -> Vec<Value> {
        let mut objects: Vec<Value> = json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        for object in &mut objects {
            object.pointer_mut("/error/message").map(Value::take);
            object["passed_over"].as_array_mut().into_iter().flatten().for_each(|file| drop(file["why"].take()));
        }
        if objects.iter().all(|object| object.get("error").is_some()) { Vec::new() } else { objects }
    };
    for (path, answer) in paths.iter().zip(&answers) {
        let (folder, name) = path.rsplit_once('/').unwrap();
        let native = linktally()
            .current_dir(folder)
            .args(["count", name, "--domain", "example.com", "--format", "json"])
            .output();
        assert!(without_advice(answer) == without_advice(&text(&native.unwrap().stdout)), "{path}");
    }
    assert!(answers.iter().filter(|answer| !answer.is_empty()).count() > 100);
}

#[test]
#[ignore = "needs target/site: tests/run-app runs it"]
fn it_counts_compares_and_gives_each_download_without_a_request() {
    for browser in Browser::each() {
        let app = App::start();
        app.install(&browser);
        app.host.lock().unwrap().asked_for.clear();
        browser.click("#example");
        browser.click("#submit");
        browser.sees(".tiles", "Total links 5 Internal links 3 60% External links 2");
        for (format, ending, start) in [
            ("csv", "links.csv", "\u{feff}url,"),
            ("xlsx", ".xlsx", "PK"),
            ("json", ".json", "{\"headline\":\"example.com"),
            ("html", ".html", "<!doctype html>"),
            ("md", ".md", "# example.com"),
            ("junit", ".xml", "<?xml"),
        ] {
            browser.click(&format!(".downloads [value={format}]"));
            assert!(browser.downloaded(ending).starts_with(start.as_bytes()), "{format}");
        }

        browser.post("/back", json!({}));
        count_file(&browser, "before.csv", weekly("example.com", 0..3));
        browser
            .press("#file", &browser.save("after.zip", zipped(&[("a.csv", weekly("example.com", 0..1).as_bytes())])));
        browser.click("#compare");
        browser.click("#submit");
        browser.sees("article", "2 links are fixed");

        assert_eq!(browser.evaluate("fetch('manifest.json').then(() => 'sent', () => 'refused')"), "refused");
        assert_eq!(browser.evaluate("indexedDB.databases().then(all => all.length)"), 0);
        // A browser looks for a new version when it likes.
        assert!(app.host.lock().unwrap().asked_for.iter().all(|name| name == "service-worker.js"));
    }
}

#[test]
#[ignore = "needs target/site: tests/run-app runs it"]
fn it_takes_a_folder_and_a_companion_and_fits_a_phone() {
    let (app, browser) = (App::start(), Browser::start());
    let site = folder_of(&[("index.html", "<a href=gone>a</a><img src=a.png>"), ("a.png", "x")]);
    app.open(&browser);
    browser.drop_from_disk(site.path());
    browser.sees("#files", "/");
    browser.press(
        "#file",
        &browser.save("Pages.csv", "Top pages,Clicks,Impressions,CTR,Position\nhttps://example.com/,900,2000,45%,1\n"),
    );
    assert!(browser.fits_a_phone());
    browser.press("#domain", &format!("example.com{ENTER}"));
    browser.sees(".first", "had 900 clicks");
    assert!(browser.fits_a_phone());
    assert_eq!(browser.errors(), [""; 0]);
}

#[test]
#[ignore = "needs target/site: tests/run-app runs it"]
fn a_site_is_remembered_only_if_asked_with_its_accepted_issues_until_it_is_forgotten() {
    for browser in Browser::each() {
        let app = App::start();
        app.open(&browser);
        count_file(&browser, "2026-11-01.csv", weekly("example.com", 0..3));
        browser.evaluate("navigator.storage.persist = async () => false");
        browser.click("#keep");
        browser.sees("#eviction", "install this app");
        browser.click("#submit");
        browser.sees("article", "This device now remembers");
        app.open(&browser);
        browser.click(".site a");
        browser.click(".causes > li > button");
        browser.sees("#site", "No problems are open");

        app.open(&browser);
        count_file(&browser, "2026-11-08.csv", weekly("example.com", 0..4));
        browser.press("#file", &browser.save("other.csv", weekly("other.example", 0..1)));
        browser.sees("#files", "other.csv");
        browser.click("#submit");
        browser.sees("article", "New since 1 Nov");
        browser.post("/back", json!({}));
        assert!(!browser.sees("#sites", "example.com 1 new problem").contains("other.example"));
        browser.click(".site a");
        browser.click("#forget");
        browser.post("/alert/accept", json!({}));
        browser.sees("#count", "Count links");
        assert_eq!(browser.evaluate("sites.hidden"), true);
    }
}

/// The app of data format 3 stored the same entries as the service, so the records are made from the service's rows.
#[test]
#[ignore = "needs target/site: tests/run-app runs it"]
fn a_site_that_format_3_stored_on_the_device_shows_all_that_it_showed() {
    const ENTRIES: &str = "SELECT id, snapshot, digest, json_object(
            'id', 1 << 52, 'site', site, 'series', series || '', 'fingerprint', fingerprint, 'observed_at', observed_at,
            'ordered_at', ordered_at, 'stored_at', stored_at, 'internal_links', internal_links,
            'external_links', external_links, 'open_errors', open_errors, 'bytes', length(snapshot) + length(digest)
        ) FROM history";
    const STORE: &str = "const [entries, options] = arguments;
        const request = indexedDB.open('linktally', 1);
        const blob = (bytes) => new Blob([new Uint8Array(bytes)]);
        request.onupgradeneeded = () => {
            const store = request.result.createObjectStore('entries', { keyPath: 'id', autoIncrement: true });
            for (const [id, snapshot, digest, entry] of entries) {
                store.put({ id, entry: JSON.parse(entry), snapshot: blob(snapshot), digest: blob(digest) });
            }
            request.result.createObjectStore('options', { keyPath: 'site' }).put(options);
        };
        return new Promise((resolve) => (request.onsuccess = () => resolve(request.result.close())));";
    let folder = with_data_of("data-format-3-with-clicks.zip", Service::new());
    let mut database = connect(&folder);
    let entries: Vec<(i64, Vec<u8>, Vec<u8>, String)> =
        RUNTIME.block_on(sqlx::query_as(ENTRIES).fetch_all(&mut database)).unwrap();
    let options =
        json!({"site": "example.com", "old": ["old.example.org"], "sections": ["/a/*"], "accept": ["broken /known"]});

    for browser in Browser::each() {
        let app = App::start();
        // This file has the app's origin, and runs none of its scripts.
        browser.go(&format!("{}assets/icon.svg", app.url));
        browser.post("/execute/sync", json!({"script": STORE, "args": [entries, options]}));
        for _visit in ["converts the entries", "reads the converted ones"] {
            app.open(&browser);
            browser.sees("#sites", "example.com");
            let site = browser.evaluate("import('./assets/counter.js').then(({ site }) => site('example.com'))");
            assert_shows_as_released(&site, &folder);
            for (shown, stored) in [("old", "old"), ("sections", "sections"), ("rules", "accept")] {
                assert_eq!(site[shown], options[stored]);
            }
        }
    }
}

#[test]
#[ignore = "needs target/site: tests/run-app runs it"]
fn it_installs_takes_a_shared_file_picks_up_a_new_version_and_opens_offline() {
    let (app, browser) = (App::start(), Browser::start());
    app.install(&browser);
    let command = json!({"cmd": "Page.getInstallabilityErrors", "params": {}});
    assert_eq!(browser.post("/goog/cdp/execute", command)["installabilityErrors"], json!([]));

    let form = format!(
        "<form method=post enctype=multipart/form-data action='{}share'><input type=file name=file><button>",
        app.url
    );
    browser.go(&serve_http(axum::Router::new().fallback(async move || axum::response::Html(form))));
    browser.press("input", &browser.save("shared.txt", FIVE_LINKS));
    browser.click("button");
    browser.sees("#files", "shared.txt");

    for (name, old, new) in
        [("", "Count a site's", "Newly count a site's"), ("service-worker.js", "version: \"", "version: \"new")]
    {
        let mut host = app.host.lock().unwrap();
        let changed = text(&host.files[name]).replace(old, new);
        host.files.insert(name.to_owned(), changed.into());
    }
    app.open(&browser);
    browser.sees("#new-version", "A new version is ready");

    app.host.lock().unwrap().files.clear();
    browser.click("#new-version button");
    browser.sees("h1", "Newly count");
    browser.click("#example");
    browser.click("#submit");
    browser.sees(".tiles", "Total links 5");
}

#[test]
#[ignore = "needs target/site: tests/run-app runs it"]
fn the_next_count_works_after_a_missing_module_a_cancel_a_crash_and_a_refusal() {
    let (app, browser) = (App::start(), Browser::start());
    let module = app.host.lock().unwrap().files.remove_entry("assets/linktally.wasm").unwrap();
    app.open(&browser);
    browser.click("#example");
    browser.click("#submit");
    browser.sees("#submit-error", "could not be loaded");
    app.host.lock().unwrap().files.extend([module]);

    let with_workers_that = |do_this: &str| {
        browser.evaluate(&format!("void (Worker.prototype.postMessage = function (message) {{ {do_this} }})"))
    };
    browser.evaluate("void (window.post = Worker.prototype.postMessage)");
    with_workers_that("");
    browser.click("#submit");
    browser.sees("#stage", "Counting");
    browser.click("#cancel");
    with_workers_that("post.call(this, { ...message, module: null })");
    browser.click("#submit");
    browser.sees("#submit-error", "The count crashed");
    with_workers_that("post.call(this, message)");

    count_file(&browser, "huge.txt", list(1) + &"/a\n".repeat(4_000_000));
    browser.click("#submit");
    assert_says(&browser.sees("#file-error", "more than the limit of 4,000,000 links"), "linktally count 'huge.txt'");
    browser.click("#clear");
    browser.click("#example");
    browser.click("#submit");
    browser.sees(".tiles", "Total links 5");
}

#[test]
#[ignore = "needs target/site: tests/run-app runs it"]
fn it_is_small_enough_to_download() {
    let gzipped = |bytes: &Vec<u8>| {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        packed.write_all(bytes).and_then(|()| packed.finish()).unwrap().len()
    };
    let bytes: usize = App::start().host.lock().unwrap().files.values().map(gzipped).sum();
    assert!(bytes <= 2_500_000, "{bytes}");
}
