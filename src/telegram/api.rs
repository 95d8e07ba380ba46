//! Makes calls to the Bot API. Each call has a deadline, and no error holds the token.

use std::time::Duration;

use linktally_engine::words::redacted;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use teloxide::requests::{JsonRequest, Payload, Requester};
use teloxide::types::ResponseParameters;
use teloxide::{ApiError, Bot, RequestError};

use super::settings::Settings;
use crate::front_ends::Remark;
use crate::queue::Setback;

pub const DEADLINE: Duration = Duration::from_secs(20);
pub const LONG_POLL: Duration = Duration::from_secs(20);
pub const WEBHOOK_ADVICE: &str = "a webhook takes this bot's messages: delete it, or make another bot for linktally";
const SLOWEST_BYTES_PER_SECOND: u64 = 100_000;

pub struct Api {
    pub bot: Bot,
    pub bot_id: i64,
    secret: SecretString,
}

#[derive(Serialize)]
struct GetUpdates {
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<i64>,
    timeout: u64,
    allowed_updates: [&'static str; 3],
}

impl Payload for GetUpdates {
    type Output = Vec<Value>;
    const NAME: &'static str = "GetUpdates";
}

#[derive(Serialize)]
struct GetMe {}

impl Payload for GetMe {
    type Output = Value;
    const NAME: &'static str = "GetMe";
}

#[derive(Serialize)]
struct SendMessage(Map<String, Value>);

impl Payload for SendMessage {
    type Output = Value;
    const NAME: &'static str = "SendMessage";
}

/// The Bot API's answer to a file that was sent.
#[derive(Deserialize)]
struct Receipt {
    ok: bool,
    description: Option<ApiError>,
    parameters: Option<ResponseParameters>,
}

pub fn transfer_deadline(bytes: u64) -> Duration {
    DEADLINE + Duration::from_secs(bytes / SLOWEST_BYTES_PER_SECOND)
}

impl Api {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let (url, token) = (settings.api_url()?, settings.token.expose_secret());
        let (id, secret) = token.split_once(':').unwrap_or_default();
        let bot = Bot::with_client(token, crate::front_ends::http_client(&url).build()?).set_api_url(url);
        Ok(Self { bot, bot_id: id.parse()?, secret: secret.into() })
    }

    /// Waits for new updates. Telegram takes `offset` as the confirmation of every update below it.
    pub async fn updates(&self, offset: Option<i64>) -> Result<Vec<Value>, Setback> {
        let allowed_updates = ["message", "edited_message", "callback_query"];
        let request =
            JsonRequest::new(self.bot.clone(), GetUpdates { offset, timeout: LONG_POLL.as_secs(), allowed_updates });
        self.call(LONG_POLL + DEADLINE / 2, request).await
    }

    pub async fn username(&self) -> Result<String, Setback> {
        self.call(DEADLINE, self.ask_for_username()).await
    }

    /// Returns the bot's username, or else says which setting to look at.
    pub async fn check_login(&self) -> anyhow::Result<String> {
        within(DEADLINE, self.ask_for_username()).await?.map_err(|error| {
            let is_token_refused = matches!(error, RequestError::Api(ApiError::InvalidToken));
            let key = if is_token_refused { "telegram.token" } else { "telegram.api_url" };
            Remark::new(self.setback(error)).about(key).into()
        })
    }

    async fn ask_for_username(&self) -> Result<String, RequestError> {
        let me = JsonRequest::new(self.bot.clone(), GetMe {}).await?;
        Ok(me["username"].as_str().unwrap_or_default().to_owned())
    }

    pub async fn send_message(&self, fields: Map<String, Value>) -> Result<(), RequestError> {
        JsonRequest::new(self.bot.clone(), SendMessage(fields)).await.map(drop)
    }

    /// Posts the form directly, because teloxide's requests cannot carry fields that teloxide does not know.
    pub async fn send_file(&self, method: &str, form: reqwest::multipart::Form) -> Result<(), RequestError> {
        let url = format!("{}/bot{}/{method}", self.bot.api_url().as_str().trim_end_matches('/'), self.bot.token());
        let answer = self.bot.client().post(url).multipart(form).send().await?.bytes().await?;
        let invalid = |error: serde_json::Error| RequestError::InvalidJson { source: error.into(), raw: "".into() };
        let receipt: Receipt = serde_json::from_slice(&answer).map_err(invalid)?;
        if receipt.ok {
            return Ok(());
        }
        Err(match receipt.parameters {
            Some(ResponseParameters::RetryAfter(delay)) => RequestError::RetryAfter(delay),
            Some(ResponseParameters::MigrateToChatId(chat)) => RequestError::MigrateToChatId(chat),
            None => receipt.description.unwrap_or(ApiError::Unknown(String::new())).into(),
        })
    }

    pub async fn has_webhook(&self) -> bool {
        self.call(DEADLINE, self.bot.get_webhook_info()).await.is_ok_and(|webhook| webhook.url.is_some())
    }

    pub async fn call<T>(
        &self,
        deadline: Duration,
        request: impl IntoFuture<Output = Result<T, RequestError>>,
    ) -> Result<T, Setback> {
        within(deadline, request).await?.map_err(|error| self.setback(error))
    }

    /// Describes the error without the token, and decides whether the call is worth another try.
    pub fn setback(&self, error: RequestError) -> Setback {
        let is_refusal = |text: &str| text.starts_with("Bad Request") || text.starts_with("Forbidden");
        match error {
            RequestError::RetryAfter(delay) => {
                Setback::Passing { cause: "Telegram asks to slow down".to_owned(), retry_after: Some(delay.duration()) }
            }
            RequestError::InvalidJson { .. } => {
                Setback::passing("the answer is not from a Bot API: Telegram is down, or `telegram.api_url` is wrong")
            }
            RequestError::Api(ApiError::InvalidToken) => {
                Setback::passing("Telegram refused the token: check `telegram.token`")
            }
            RequestError::Api(ApiError::CantGetUpdates) => Setback::passing(WEBHOOK_ADVICE),
            RequestError::Api(ApiError::TerminatedByOtherGetUpdates) => {
                Setback::passing("another program is polling with this token: stop it")
            }
            RequestError::Api(ApiError::Unknown(text)) if !is_refusal(&text) => Setback::passing(self.redacted(text)),
            // The server also answers with these words when it has met a 5xx or a 429 itself.
            RequestError::Api(refusal) if refusal.to_string().contains("temporarily unavailable") => {
                Setback::passing(self.redacted(refusal))
            }
            RequestError::Api(refusal) => Setback::Final(self.redacted(refusal)),
            other => {
                let cause = self.redacted(anyhow::Error::from(other).root_cause());
                Setback::passing(format!("cannot reach `telegram.api_url`: {cause}"))
            }
        }
    }

    pub fn redacted(&self, error: impl std::fmt::Display) -> String {
        redacted(error, self.secret.expose_secret())
    }
}

pub async fn within<T>(deadline: Duration, call: impl IntoFuture<Output = T>) -> Result<T, Setback> {
    tokio::time::timeout(deadline, call)
        .await
        .map_err(|_| Setback::passing(format!("no answer from Telegram within {deadline:?}")))
}
