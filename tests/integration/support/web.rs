//! A caller of the API, and a receiver of its webhooks.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{HeaderMap, Method, StatusCode};
use reqwest::RequestBuilder;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use super::service::Service;
use super::{RUNTIME, eventually, free_port, serve_http, text};

pub const KEY: &str = "the-key-of-the-tests-0123456789";
pub const OTHER_KEY: &str = "another-key-0123456789abcdef";
pub const WEBHOOK_SECRET: &str = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=";
pub const COUNT: &str = "/seo/internal-link-count";

pub struct Api {
    pub port: u16,
    pub url: String,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    /// This is null unless the body is JSON.
    pub json: Value,
}

impl Answer {
    pub fn error(&self) -> (u16, &str) {
        (self.status, self.json["error"]["code"].as_str().unwrap_or_default())
    }

    pub fn link(&self, name: &str) -> String {
        self.json["_links"][name].as_str().unwrap_or_else(|| panic!("{}", text(&self.bytes))).to_owned()
    }
}

pub trait Call {
    fn answer(self) -> Answer;
}

impl Call for RequestBuilder {
    fn answer(self) -> Answer {
        RUNTIME.block_on(async {
            let response = self.send().await.unwrap();
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            let bytes = response.bytes().await.unwrap().to_vec();
            Answer { status, headers, json: serde_json::from_slice(&bytes).unwrap_or_default(), bytes }
        })
    }
}

/// A JSON request with this many internal links, and one external.
pub fn request(internal: usize) -> String {
    let urls = (0..internal).map(|number| format!("/page-{number}")).chain(["https://example.net/".to_owned()]);
    json!({"domain": "example.com", "urls": urls.collect::<Vec<String>>()}).to_string()
}

pub fn file(name: &str, bytes: impl Into<Vec<u8>>) -> Part {
    Part::bytes(bytes.into()).file_name(name.to_owned())
}

impl Api {
    pub fn new() -> Self {
        Self::on(free_port())
    }

    pub fn on(port: u16) -> Self {
        Self { port, url: format!("http://127.0.0.1:{port}") }
    }

    pub fn configure(&self, service: Service) -> Service {
        service.with("web.port", self.port).with("web.keys.ci.key", KEY).with("web.keys.other.key", OTHER_KEY)
    }

    pub fn with_service() -> (Self, Service) {
        let api = Self::new();
        let service = api.configure(Service::new()).started();
        (api, service)
    }

    pub fn without_key(&self, method: Method, path: &str) -> RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap();
        client.request(method, format!("{}{path}", self.url))
    }

    pub fn get(&self, path: &str) -> Answer {
        self.without_key(Method::GET, path).bearer_auth(KEY).answer()
    }

    pub fn post(&self) -> RequestBuilder {
        self.without_key(Method::POST, COUNT).bearer_auth(KEY)
    }

    /// Waits for a task's result. A running task gets no deadline here, since the service has a time limit of its own.
    pub fn result(&self, accepted: &Answer) -> Answer {
        let path = accepted.link("result") + "?format=json";
        let has_started = |answer: &Answer| answer.json["status"] != "queued";
        loop {
            let answer = eventually("a task to start", || Some(self.get(&path)).filter(has_started));
            if answer.status != 202 {
                return answer;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    pub fn count(&self, form: Form) -> Answer {
        self.result(&self.post().multipart(form).answer())
    }
}

#[derive(Default)]
pub struct Hooks {
    pub calls: Vec<(HeaderMap, String)>,
    /// The receiver answers with these statuses in turn. After them, every call gets a 204.
    pub statuses: Vec<u16>,
}

/// Points the key's webhook at a new receiver, whose every answer also names a place to be redirected to.
pub fn receive_webhooks(service: Service) -> (Arc<Mutex<Hooks>>, Service) {
    let hooks = Arc::new(Mutex::new(Hooks::default()));
    let seen = Arc::clone(&hooks);
    let receive = async move |uri: axum::http::Uri, headers: HeaderMap, body: String| {
        let mut hooks = seen.lock().unwrap();
        hooks.calls.push((headers, if uri.path() == "/hook" { body } else { "redirected".to_owned() }));
        let status = if hooks.statuses.is_empty() { 204 } else { hooks.statuses.remove(0) };
        (StatusCode::from_u16(status).unwrap(), [("location", "/elsewhere")])
    };
    let url = serve_http(axum::Router::new().fallback(receive)) + "/hook?token=hook-token";
    (hooks, service.with("web.keys.ci.webhook_url", url).with("web.keys.ci.webhook_secret", WEBHOOK_SECRET))
}
