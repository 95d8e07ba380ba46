//! Signs a browser in and out with a key.
//!
//! The cookie holds an expiry time, signed with the key. So changing a key ends its sessions, and the service need
//! store only the sessions that were signed out.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::IntoResponse;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use linktally_engine::history::overview;
use ring::hmac;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::form_urlencoded;

use crate::history::OwnerHistory;
use crate::queue::{self, Intake};
use crate::store::{DAY, SECOND, now};
use crate::web::body;
use crate::web::callers::{Bearer, Caller, Client, header_text};
use crate::web::refusal::Refusal;
use crate::web::settings::KeySettings;
use crate::web::{SharedWeb, Web};

const COOKIE: &str = "linktally_session=";
/// This header names the key that the calling tab shows, percent-encoded. It is empty if the tab shows no key.
const SHOWN_NAME: &str = "x-linktally-as";
const LONGEST_KEY_BYTES: u64 = 1 << 12;
const SESSION_LIFE: i64 = 30 * DAY;

/// The person at the page. It holds `None` if they must sign in before they can count.
pub struct Visitor(pub Option<Caller>);

impl Visitor {
    pub fn admitted(self) -> Result<Caller, Refusal> {
        self.0.ok_or_else(|| Refusal::unauthorized("Sign in with your key first."))
    }

    pub fn with_key(self) -> Result<Bearer, Refusal> {
        Self(self.0.filter(|caller| matches!(caller, Caller::Key(_)))).admitted().map(Bearer)
    }
}

impl FromRequestParts<SharedWeb> for Visitor {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, web: &SharedWeb) -> Result<Self, Refusal> {
        let client = Client::from_request_parts(parts, web).await?;
        let name = signed_in_as(web, &parts.headers).await?;
        if let Some(shown) = parts.headers.get(SHOWN_NAME)
            && shown_name(shown) != name
        {
            return Err(Refusal::unauthorized(
                "This tab is out of date: you were signed out, or signed in with another key.",
            ));
        }
        if let Some(name) = name {
            client.take_slot(&name, web)?;
            return Ok(Self(Some(Caller::Key(name))));
        }
        let anonymous = web.settings.anonymous.then_some(Caller::Anonymous(client.address));
        Ok(Self(web.settings.is_local.then_some(Caller::Local).or(anonymous)))
    }
}

fn shown_name(header: &HeaderValue) -> Option<String> {
    form_urlencoded::parse(header.as_bytes()).next().map(|(name, _)| name.into_owned())
}

fn signer(key: &KeySettings) -> hmac::Key {
    hmac::Key::new(hmac::HMAC_SHA256, key.key.expose_secret().as_bytes())
}

fn cookie_in(headers: &HeaderMap) -> Option<&str> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| str::from_utf8(line.as_bytes()).ok());
    lines.flat_map(|line| line.split(';')).find_map(|cookie| cookie.trim().strip_prefix(COOKIE))
}

fn key_that_signed(web: &Web, cookie: &str) -> Option<String> {
    let (expiry, signature) = cookie.split_once('.')?;
    let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?;
    let has_signed =
        |(_, key): &(&String, &KeySettings)| hmac::verify(&signer(key), expiry.as_bytes(), &signature).is_ok();
    let (name, _) = web.settings.keys.iter().find(has_signed)?;
    (expiry.parse::<i64>().ok()? > now()).then(|| name.clone())
}

/// Returns the key that is stored when a session is signed out.
fn signed_out_mark(cookie: &str) -> String {
    format!("signed-out:{:x}", Sha256::digest(cookie))
}

async fn signed_in_as(web: &Web, headers: &HeaderMap) -> sqlx::Result<Option<String>> {
    let cookie = cookie_in(headers).unwrap_or_default();
    let Some(name) = key_that_signed(web, cookie) else { return Ok(None) };
    Ok((!queue::has_seen(&web.queue, &signed_out_mark(cookie)).await?).then_some(name))
}

fn set_cookie(value: &str, life: i64, headers: &HeaderMap) -> impl IntoResponse + use<> {
    let is_https = header_text(headers, header::ORIGIN).is_some_and(|origin| origin.starts_with("https:"));
    let secure = if is_https { "; Secure" } else { "" };
    let cookie = format!("{COOKIE}{value}; Path=/page; Max-Age={}; HttpOnly; SameSite=Strict{secure}", life / SECOND);
    (StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie)])
}

pub async fn show(State(web): State<SharedWeb>, Visitor(caller): Visitor) -> Result<Json<Value>, Refusal> {
    let (name, sites) = match &caller {
        Some(key @ Caller::Key(name)) => {
            (Some(name), web.queue.with_history(key.owner(), OwnerHistory::overview).await??)
        }
        _ => (None, Vec::new()),
    };
    Ok(Json(json!({
        "mayCount": caller.is_some(),
        "hasKeys": !web.settings.keys.is_empty(),
        "isLocal": web.settings.is_local,
        "name": name,
        "uploadBytes": caller.as_ref().map(|caller| web.most_upload_bytes(caller)),
        "keepHours": web.settings.keep_hours,
        "overview": overview::for_the_page(&sites),
    })))
}

/// Signs in with the key that is the call's body.
pub async fn sign_in(
    State(web): State<SharedWeb>,
    client: Client,
    headers: HeaderMap,
    key: Body,
) -> Result<impl IntoResponse, Refusal> {
    let name = client.authenticate(body::text(key, LONGEST_KEY_BYTES).await?.trim(), &web)?;
    let expiry = (now() + SESSION_LIFE).to_string();
    let signature = hmac::sign(&signer(&web.settings.keys[&name]), expiry.as_bytes());
    Ok(set_cookie(&format!("{expiry}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)), SESSION_LIFE, &headers))
}

pub async fn sign_out(State(web): State<SharedWeb>, headers: HeaderMap) -> Result<impl IntoResponse, Refusal> {
    if let Some(cookie) = cookie_in(&headers).filter(|cookie| key_that_signed(&web, cookie).is_some()) {
        let mut intake = Intake::begin(&web.queue).await?;
        intake.is_first_sight(&signed_out_mark(cookie), Some(Duration::from_millis(SESSION_LIFE as u64))).await?;
        intake.commit().await?;
    }
    Ok(set_cookie("", 0, &headers))
}
