//! What the front ends have in common: messages about their settings, lists in their settings, and an HTTP client.

use std::fmt::Display;

use serde::{Deserialize, Deserializer};
use url::{Host, Url};

const IDLE_CONNECTIONS: usize = 16;

/// An error, a warning or a result of `linktally check`, with the settings that the operator should look at.
///
/// The command line adds the lines of those settings in the file. It finds the remark inside an `anyhow::Error` too,
/// whether the remark is the error itself or its context.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{text}")]
pub struct Remark {
    pub text: String,
    /// The full names of the settings or sections, such as `email.imap.host`.
    pub keys: Vec<String>,
}

impl Remark {
    pub fn new(text: impl Display) -> Self {
        Self { text: text.to_string(), keys: Vec::new() }
    }

    /// Makes a sentence whose subject is the setting, as in "`web.port` must be a number".
    pub fn on(key: impl Display, predicate: impl Display) -> Self {
        Self::new(format!("`{key}` {predicate}")).about(key)
    }

    /// Makes the context for an error that a setting's value caused, as in "`brand.logo`: the file is too large".
    pub fn naming(key: impl Display) -> Self {
        Self::new(format!("`{key}`")).about(key)
    }

    /// Joins an error and its causes into one text, and keeps the keys of the outermost remark among them.
    pub fn from_error(error: &anyhow::Error) -> Self {
        let keys = error.downcast_ref::<Self>().map(|remark| remark.keys.clone());
        Self { text: format!("{error:#}"), keys: keys.unwrap_or_default() }
    }

    /// Makes the warning that a setting still has a value from a guide.
    pub fn on_example(key: impl Display, value: &str) -> Self {
        Self::on(key, format!("has `{value}`, which is only an example. Put your own there"))
    }

    /// Adds a setting that the operator should look at.
    #[must_use]
    pub fn about(mut self, key: impl Display) -> Self {
        self.keys.push(key.to_string());
        self
    }
}

/// Returns the name of the environment variable that sets a key.
pub fn variable_for(key: &str) -> String {
    format!("LINKTALLY_{}", key.replace('.', "__").to_uppercase())
}

pub fn is_set_by_variable(key: &str) -> bool {
    std::env::var_os(variable_for(key)).is_some_and(|value| !value.is_empty())
}

/// Returns true for a host that is reserved for examples (RFC 2606), as the hosts in the guides are.
pub fn is_example_host(host: &str) -> bool {
    let host = format!(".{}", host.to_lowercase());
    [".example", ".example.com", ".example.net", ".example.org"].iter().any(|ending| host.ends_with(ending))
}

/// A list in the settings. That is an array in the file, or one string with commas in the environment.
pub struct StringList(pub Vec<String>);

impl<'de> Deserialize<'de> for StringList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = config::Value::deserialize(deserializer)?;
        let items = value.clone().into_array().unwrap_or_else(|_| vec![value]);
        let items: Result<Vec<String>, config::ConfigError> =
            items.into_iter().map(config::Value::into_string).collect();
        items.map(Self).map_err(|_| serde::de::Error::custom("expected a list of strings"))
    }
}

impl StringList {
    pub fn split_at_commas(&self) -> Vec<String> {
        let items = self.0.iter().flat_map(|item| item.split(',')).map(str::trim);
        items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }
}

pub fn list_as_written<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(StringList::deserialize(deserializer)?.split_at_commas())
}

pub fn list_in_lower_case<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(list_as_written(deserializer)?.iter().map(|item| item.to_lowercase()).collect())
}

/// Parses an http or https URL.
pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Starts a client that follows no redirect, because the URLs and forms that it sends hold secrets. Calls to this
/// machine bypass any proxy.
pub fn http_client(url: &Url) -> reqwest::ClientBuilder {
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).tcp_nodelay(true);
    let client = client.pool_max_idle_per_host(IDLE_CONNECTIONS);
    if is_loopback(url) { client.no_proxy() } else { client }
}
