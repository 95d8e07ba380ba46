//! What every outgoing HTTP call has in common.

use url::{Host, Url};

const IDLE_CONNECTIONS: usize = 16;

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
