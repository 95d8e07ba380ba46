//! What the IMAP and SMTP connections share: deadlines, trusted certificates, and a password or an OAuth token.
//!
//! The mail libraries have no deadlines of their own.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use linktally_engine::words::redacted;
use oauth2::basic::BasicClient;
use oauth2::{AuthType, ClientId, ClientSecret, RefreshToken, RequestTokenError, Scope, TokenResponse, TokenUrl};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::{ClientConfig, Error as TlsError, RootCertStore};

use super::settings::{OAuth, ServerSettings, Settings};
use crate::front_ends::{Remark, http_client, is_loopback};

pub const COMMAND_DEADLINE: Duration = Duration::from_secs(25);
const SLOWEST_BYTES_PER_SECOND: u64 = 50_000;

const LONGEST_TOKEN_LIFE: Duration = Duration::from_hours(1);
/// An access token is replaced before it expires, so that no login is tried with one that has just run out.
const USED_SHARE_OF_LIFE: f64 = 0.8;

pub fn transfer_deadline(bytes: u64) -> Duration {
    COMMAND_DEADLINE + Duration::from_secs(bytes / SLOWEST_BYTES_PER_SECOND)
}

pub async fn within<T>(deadline: Duration, call: impl Future<Output = T>) -> anyhow::Result<T> {
    tokio::time::timeout(deadline, call).await.ok().with_context(|| format!("no answer within {deadline:?}"))
}

/// Says why a connection failed before the login, and which settings to check. `section` is `imap` or `smtp`.
pub fn connection_failure(section: &str, error: &anyhow::Error) -> Remark {
    let [host, port, tls] = ["host", "port", "tls"].map(|name| format!("email.{section}.{name}"));
    let usual = format!("`{port}` and `{tls}`. IMAP usually has port 993, and SMTP has 465 or 587");
    // An `io::Error` does not give the error inside it as its source.
    let tls_error = error.chain().find_map(|cause| cause.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref());
    match tls_error {
        Some(TlsError::InvalidCertificate(why)) => {
            let advice = format!("check `{host}`. A private certificate needs `email.ca_file`");
            let text = format!("cannot connect, because the certificate is not trusted ({why}): {advice}");
            Remark::new(text).about(host).about("email.ca_file")
        }
        Some(why) => {
            Remark::new(format!("cannot connect, because TLS failed ({why}): check {usual}")).about(port).about(tls)
        }
        None => {
            let text = format!("cannot connect ({}): check `{host}`, {usual}", error.root_cause());
            Remark::new(text).about(host).about(port).about(tls)
        }
    }
}

pub enum Login {
    Password(SecretString),
    Token(SecretString),
}

impl Login {
    pub fn secret(&self) -> &str {
        let (Self::Password(secret) | Self::Token(secret)) = self;
        secret.expose_secret()
    }

    pub fn redacted(&self, words: impl std::fmt::Display) -> String {
        redacted(words, self.secret())
    }

    /// Adds to `cause` the settings that a refused login should make the operator check. `section` is `imap` or `smtp`.
    pub fn refusal(&self, cause: &str, section: &str) -> Remark {
        let username = format!("email.{section}.username");
        let secret = match self {
            Self::Password(_) => format!("email.{section}.password"),
            Self::Token(_) => "email.oauth".to_owned(),
        };
        Remark::new(format!("{cause}: check `{username}` and `{secret}`")).about(username).about(secret)
    }
}

pub struct Credentials {
    pub tls: Arc<ClientConfig>,
    pub extra_roots: Vec<CertificateDer<'static>>,
    tokens: Option<Tokens>,
}

struct Tokens {
    oauth: OAuth,
    url: TokenUrl,
    http: reqwest::Client,
    /// This file holds the newest refresh token. Microsoft issues a new one at each use, and retires the old one after
    /// 90 days.
    newest_refresh_token: PathBuf,
    /// The current access token, and the time at which to replace it.
    access: Mutex<Option<(SecretString, Instant)>>,
}

impl Credentials {
    pub fn new(settings: &Settings, data_dir: &Path) -> anyhow::Result<Self> {
        let extra_roots = match &settings.ca_file {
            Some(path) => {
                let roots = read_roots(path).with_context(|| format!("cannot read {}", path.display()));
                roots.context(Remark::naming("email.ca_file"))?
            }
            None => Vec::new(),
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        roots.add_parsable_certificates(extra_roots.clone());
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but needs no cmake and is what the other clients use"
        )]
        let provider = ring::default_provider();
        let tls = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
        let tls = Arc::new(tls.with_root_certificates(roots).with_no_client_auth());
        let tokens = settings.oauth.as_ref().map(|oauth| Tokens::new(oauth, &extra_roots, data_dir)).transpose()?;
        Ok(Self { tls, extra_roots, tokens })
    }

    pub async fn login(&self, server: &ServerSettings) -> anyhow::Result<Login> {
        match (&server.password, &self.tokens) {
            (Some(password), _) => Ok(Login::Password(password.clone())),
            (None, Some(tokens)) => {
                tokens.access_token().await.map(Login::Token).context(Remark::naming("email.oauth"))
            }
            (None, None) => Err(anyhow!("there is no password")),
        }
    }

    /// Drops the access token after a refused login, so that the next login fetches a new one.
    pub async fn forget_token(&self) {
        if let Some(tokens) = &self.tokens {
            tokens.access.lock().await.take();
        }
    }
}

/// Microsoft gives the real reason as a code such as `AADSTS700025`, at the start of the description.
fn entra_code(description: Option<&String>) -> Option<String> {
    let digits = description?.strip_prefix("AADSTS")?.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(format!(", AADSTS{digits}"))
}

fn read_roots(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let roots = CertificateDer::pem_file_iter(path)?.collect::<Result<Vec<CertificateDer<'static>>, _>>()?;
    ensure!(!roots.is_empty(), "it holds no PEM certificate");
    Ok(roots)
}

impl Tokens {
    fn new(oauth: &OAuth, extra_roots: &[CertificateDer<'_>], data_dir: &Path) -> anyhow::Result<Self> {
        let is_safe = |url: &TokenUrl| url.url().scheme() == "https" || is_loopback(url.url());
        let url = TokenUrl::new(oauth.token_url.clone()).ok().filter(is_safe);
        let url = url.context(Remark::on("email.oauth.token_url", "must be an https URL"))?;
        let mut http = http_client(url.url());
        for root in extra_roots {
            http = http.add_root_certificate(reqwest::Certificate::from_der(root)?);
        }
        // The file is named after the configured token, so that setting a new token takes effect.
        let name = format!("refresh-token-{:.16x}", Sha256::digest(oauth.refresh_token.expose_secret()));
        Ok(Self {
            oauth: oauth.clone(),
            url,
            http: http.build()?,
            newest_refresh_token: data_dir.join(name),
            access: Mutex::new(None),
        })
    }

    async fn access_token(&self) -> anyhow::Result<SecretString> {
        let oauth = &self.oauth;
        let mut access = self.access.lock().await;
        if let Some((token, _)) = access.as_ref().filter(|(_, stale_at)| Instant::now() < *stale_at) {
            return Ok(token.clone());
        }
        let mut client = BasicClient::new(ClientId::new(oauth.client_id.clone()))
            .set_token_uri(self.url.clone())
            .set_auth_type(AuthType::RequestBody);
        if let Some(secret) = &oauth.client_secret {
            client = client.set_client_secret(ClientSecret::new(secret.expose_secret().to_owned()));
        }
        let newest = std::fs::read_to_string(&self.newest_refresh_token);
        let refresh_token =
            RefreshToken::new(newest.unwrap_or_else(|_| oauth.refresh_token.expose_secret().to_owned()));
        let request = client.exchange_refresh_token(&refresh_token).add_scopes(oauth.scope.clone().map(Scope::new));
        // A server's description of the error, or a body that does not parse, may hold a token.
        let granted =
            within(COMMAND_DEADLINE, request.request_async(&self.http)).await?.map_err(|error| match error {
                RequestTokenError::ServerResponse(refusal) => anyhow!(
                    "the token was refused ({}{}): get a new refresh token, and check the client's id and secret",
                    refusal.error(),
                    entra_code(refusal.error_description()).unwrap_or_default()
                ),
                RequestTokenError::Request(error) => {
                    anyhow!("cannot reach `token_url`: {}", anyhow::Error::from(error).root_cause())
                }
                _ => anyhow!("`token_url` did not answer with a token"),
            })?;
        if let Some(Err(error)) = granted.refresh_token().map(|token| self.keep(token)) {
            tracing::warn!("cannot keep the new refresh token: {error}");
        }
        let life = granted.expires_in().unwrap_or_default().min(LONGEST_TOKEN_LIFE);
        let token = SecretString::from(granted.access_token().secret().as_str());
        *access = Some((token.clone(), Instant::now() + life.mul_f64(USED_SHARE_OF_LIFE)));
        Ok(token)
    }

    fn keep(&self, token: &RefreshToken) -> std::io::Result<()> {
        let draft = tempfile::NamedTempFile::new_in(self.newest_refresh_token.with_file_name(""))?;
        std::fs::write(&draft, token.secret())?;
        draft.as_file().sync_all()?;
        draft.persist(&self.newest_refresh_token).map(drop).map_err(std::io::Error::from)
    }
}
