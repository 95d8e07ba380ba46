//! A stand-in for the Bot API. It keeps updates until an offset confirms them, and refuses what Telegram would.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Path, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use quick_xml::events::Event;
use serde_json::{Value, json};

use super::service::Service;
use super::{eventually, serve_http};

pub const TOKEN: &str = "42:very-secret-token";
pub const USER: i64 = 1001;

#[derive(Clone, Debug)]
pub struct Call {
    pub method: String,
    pub fields: Value,
    /// A message's text as the user sees it.
    pub text: String,
    pub file: Option<(String, Vec<u8>)>,
}

#[derive(Clone)]
pub enum Fault {
    Refuse(u16, &'static str),
    RetryAfter(u32),
    /// A proxy's page, which echoes the path and so the token.
    HtmlPage(u16),
    Stall,
}

#[derive(Default)]
pub struct World {
    pub updates: Vec<Value>,
    pub next_update: i64,
    pub calls: Vec<Call>,
    /// Each fault happens once, at the next call of its method.
    pub faults: Vec<(&'static str, Fault)>,
    pub chat_faults: HashMap<i64, Fault>,
    files: Vec<Vec<u8>>,
    messages: i64,
}

#[derive(Clone)]
pub struct Telegram {
    url: String,
    world: Arc<Mutex<World>>,
}

impl Telegram {
    pub fn start() -> Self {
        let world = Arc::new(Mutex::new(World { next_update: 5000, ..World::default() }));
        let routes = Router::new().route("/{bot}/{method}", post(call)).route("/file/{bot}/{*path}", get(download));
        Self { url: serve_http(routes.layer(DefaultBodyLimit::max(50_000_000)).with_state(Arc::clone(&world))), world }
    }

    pub fn configure(&self, service: Service) -> Service {
        service.with("telegram.token", TOKEN).with("telegram.api_url", &self.url).with("telegram.allow", "*")
    }

    pub fn with_service() -> (Self, Service) {
        let telegram = Self::start();
        let service = telegram.configure(Service::new()).started();
        (telegram, service)
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    pub fn push(&self, kind: &str, content: Value) {
        let mut world = self.world();
        world.next_update += 1;
        let update = json!({"update_id": world.next_update, kind: content});
        world.updates.push(update);
    }

    /// Sends a message with these fields, by default from `USER` in private and long after the last one.
    pub fn send(&self, fields: Value) -> i64 {
        self.send_as("message", fields)
    }

    pub fn send_as(&self, kind: &str, fields: Value) -> i64 {
        let mut world = self.world();
        world.messages += 1;
        let mut message = json!({"message_id": world.messages, "date": 1000 * world.messages, "chat": {"id": USER}, "from": {"id": USER}});
        drop(world);
        message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.push(kind, message.clone());
        message["message_id"].as_i64().unwrap()
    }

    pub fn say(&self, text: &str) -> i64 {
        self.send(json!({"text": text}))
    }

    pub fn say_as(&self, user: i64, text: &str) -> i64 {
        self.send(json!({"text": text, "chat": {"id": user}, "from": {"id": user}}))
    }

    pub fn document(&self, name: &str, bytes: impl Into<Vec<u8>>) -> Value {
        let files = &mut self.world().files;
        files.push(bytes.into());
        let id = (files.len() - 1).to_string();
        json!({"file_id": id, "file_unique_id": id, "file_name": name, "mime_type": "odd type"})
    }

    pub fn press(&self, user: i64, under: &Call, label: &str) {
        let rows = under.fields["reply_markup"]["inline_keyboard"].as_array().unwrap();
        let button = rows
            .iter()
            .flat_map(|row| row.as_array().unwrap())
            .find(|button| button["text"].as_str().unwrap().contains(label));
        let (id, message) = (self.world().next_update.to_string(), json!({"message_id": 1, "chat": {"id": user}}));
        self.push(
            "callback_query",
            json!({"id": id, "from": {"id": user}, "message": message, "data": button.unwrap()["callback_data"]}),
        );
    }

    pub fn calls(&self, method: &str) -> Vec<Call> {
        self.world().calls.iter().filter(|call| call.method == method).cloned().collect()
    }

    /// Waits for a call, and takes it off the record.
    #[track_caller]
    pub fn next(&self, method: &str) -> Call {
        eventually(method, || {
            let calls = &mut self.world().calls;
            calls.iter().position(|call| call.method == method).map(|at| calls.remove(at))
        })
    }

    #[track_caller]
    pub fn reply(&self) -> Call {
        self.next("SendMessage")
    }

    pub fn ask(&self, fields: Value) -> String {
        self.send(fields);
        self.reply().text
    }

    pub fn wait_until_confirmed(&self) {
        eventually("the confirmation", || self.world().updates.is_empty().then_some(()));
    }
}

type Shared = State<Arc<Mutex<World>>>;

fn refusal(code: u16, description: &str, parameters: Value) -> Response {
    let body = json!({"ok": false, "error_code": code, "description": description, "parameters": parameters});
    (StatusCode::from_u16(code).unwrap(), body.to_string()).into_response()
}

async fn strike(world: &Mutex<World>, method: &str, chat: Option<i64>) -> Option<Response> {
    let fault = {
        let mut world = world.lock().unwrap();
        let once = world.faults.iter().position(|(target, _)| *target == method).map(|at| world.faults.remove(at).1);
        once.or_else(|| world.chat_faults.get(&chat?).cloned())?
    };
    Some(match fault {
        Fault::Refuse(code, description) => refusal(code, description, Value::Null),
        Fault::RetryAfter(seconds) => refusal(429, "Too Many Requests", json!({"retry_after": seconds})),
        Fault::HtmlPage(code) => {
            (StatusCode::from_u16(code).unwrap(), format!("<html>No /bot{TOKEN}/{method}</html>")).into_response()
        }
        Fault::Stall => std::future::pending().await,
    })
}

async fn call(State(world): Shared, Path((bot, method)): Path<(String, String)>, request: Request) -> Response {
    if bot != format!("bot{TOKEN}") {
        return refusal(401, "Unauthorized", Value::Null);
    }
    let Some((fields, files)) = read(request).await else { return StatusCode::BAD_REQUEST.into_response() };
    if let Some(response) = strike(&world, &method, fields["chat_id"].as_i64()).await {
        return response;
    }
    let receipt =
        json!({"message_id": 1, "date": 1, "chat": {"id": fields["chat_id"], "type": "private"}, "text": "."});
    let mut text = String::new();
    let result = match method.as_str() {
        "GetUpdates" => updates(&world, fields["offset"].as_i64()).await,
        "GetMe" => json!({"id": 42, "is_bot": true, "first_name": "linktally", "username": "tally_bot"}),
        "GetWebhookInfo" => json!({"url": "", "has_custom_certificate": false, "pending_update_count": 0}),
        // A local Bot API server answers with a path on disk. The test gives that path as the file's id.
        "GetFile" if fields["file_id"].as_str().unwrap().starts_with('/') => {
            let size = std::fs::metadata(fields["file_id"].as_str().unwrap()).unwrap().len();
            json!({"file_id": "f", "file_unique_id": "f", "file_size": size, "file_path": fields["file_id"]})
        }
        "GetFile" => {
            match world.lock().unwrap().files[fields["file_id"].as_str().unwrap().parse::<usize>().unwrap()].len() {
                20_971_521.. => return refusal(400, "Bad Request: file is too big", Value::Null),
                size => {
                    json!({"file_id": "f", "file_unique_id": "f", "file_size": size, "file_path": format!("documents/{}", fields["file_id"].as_str().unwrap())})
                }
            }
        }
        "SendMessage" => match shown(&fields) {
            Ok(shown) => {
                text = shown;
                receipt
            }
            Err(why) => return refusal(400, &format!("Bad Request: {why}"), Value::Null),
        },
        "SendDocument" | "SendPhoto" => receipt,
        "SendMediaGroup"
            if (2..=10).contains(&files.len()) && fields["media"].as_array().map(Vec::len) == Some(files.len()) =>
        {
            json!([receipt])
        }
        "SendMediaGroup" => return refusal(400, "Bad Request: wrong number of media", Value::Null),
        _ => json!(true),
    };
    if method == "SendMediaGroup" {
        // The chat shows each of an album's files, and `media` tells that it came in one.
        let documents = files.into_iter().map(|file| Call {
            method: "SendDocument".to_owned(),
            fields: fields.clone(),
            text: String::new(),
            file: Some(file),
        });
        world.lock().unwrap().calls.extend(documents);
    } else if method != "GetUpdates" {
        world.lock().unwrap().calls.push(Call { method, fields, text, file: files.into_iter().next() });
    }
    json!({"ok": true, "result": result}).to_string().into_response()
}

/// Returns `None` if the caller died while it was sending.
async fn read(request: Request) -> Option<(Value, Vec<(String, Vec<u8>)>)> {
    if request.headers()["content-type"] == "application/json" {
        return Some((serde_json::from_str(&String::from_request(request, &()).await.ok()?).unwrap(), Vec::new()));
    }
    let (mut form, mut fields, mut files) =
        (Multipart::from_request(request, &()).await.unwrap(), json!({}), Vec::new());
    while let Some(field) = form.next_field().await.ok()? {
        let (name, file_name) = (field.name().unwrap().to_owned(), field.file_name().map(str::to_owned));
        let bytes = field.bytes().await.ok()?;
        match file_name {
            Some(file_name) => files.push((file_name, bytes.to_vec())),
            None => fields[name] = serde_json::from_slice(&bytes).unwrap_or_default(),
        }
    }
    Some((fields, files))
}

async fn updates(world: &Mutex<World>, offset: Option<i64>) -> Value {
    world.lock().unwrap().updates.retain(|update| update["update_id"].as_i64() >= offset);
    for _ in 0..50 {
        let waiting: Vec<Value> = world.lock().unwrap().updates.iter().take(100).cloned().collect();
        if !waiting.is_empty() {
            return waiting.into();
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    json!([])
}

async fn download(State(world): Shared, Path((_, path)): Path<(String, String)>) -> Response {
    let index: usize = path.strip_prefix("documents/").unwrap().parse().unwrap();
    strike(&world, "download", None).await.unwrap_or_else(|| world.lock().unwrap().files[index].clone().into_response())
}

fn shown(fields: &Value) -> Result<String, &'static str> {
    let html = fields["text"].as_str().unwrap();
    let (mut reader, mut text, mut open, mut entities) = (quick_xml::Reader::from_str(html), String::new(), 0, 0);
    loop {
        match reader.read_event().map_err(|_| "can't parse entities")? {
            Event::Start(tag) if ["b", "i", "code", "pre", "blockquote"].contains(&tag.name().as_ref()) => {
                (open, entities) = (open + 1, entities + 1)
            }
            Event::End(_) => open -= 1,
            Event::Text(piece) => text += &piece,
            Event::GeneralRef(name) => {
                text += &quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(|_| "can't parse entities")?
            }
            Event::Eof if open == 0 => break,
            _ => return Err("can't parse entities"),
        }
    }
    let rows = fields["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten();
    if rows.flat_map(|row| row.as_array().unwrap()).any(|button| button["callback_data"].as_str().unwrap().len() > 64) {
        return Err("BUTTON_DATA_INVALID");
    }
    match text.encode_utf16().count() {
        1..=4096 if html.len() <= 32_768 && entities <= 100 && !text.trim().is_empty() => Ok(text),
        _ => Err("message is too long"),
    }
}
