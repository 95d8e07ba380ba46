//! Finds out who is calling: a key, a browser that signed in with a key, or an anonymous user.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::connections::Peer;
use super::refusal::Refusal;
use super::settings::owner_of_key;
use super::{SharedWeb, Web};
use crate::sync::lock;

/// An IPv6 client is known by its /64 network, because one subscriber usually has all of it.
const IPV6_NETWORK_MASK: u128 = u128::MAX << 64;

#[derive(Debug, Clone)]
pub enum Caller {
    /// The caller has shown the key of this name.
    Key(String),
    Anonymous(IpAddr),
    /// The user of `linktally web`.
    Local,
}

impl Caller {
    /// Returns the owner of the caller's tasks. All anonymous callers share one owner, and so one lane of the queue.
    pub fn owner(&self) -> String {
        match self {
            Self::Key(name) => owner_of_key(name),
            Self::Anonymous(_) => "anonymous".to_owned(),
            Self::Local => "local".to_owned(),
        }
    }
}

/// The other end of a call, before its key has been checked.
pub struct Client {
    pub address: IpAddr,
    peer: Peer,
}

impl FromRequestParts<SharedWeb> for Client {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &SharedWeb) -> Result<Self, Refusal> {
        let peer = parts.extensions.get::<Peer>().cloned().ok_or_else(|| Refusal::unavailable("a call has no peer"))?;
        Ok(Self { address: client_address(peer.address, &parts.headers), peer })
    }
}

impl Client {
    /// Returns the key's name. A right key is never held up by the wrong ones from its address.
    pub fn authenticate(&self, key: &str, web: &Web) -> Result<String, Refusal> {
        let given = Sha256::digest(key);
        let mut found = None;
        for (name, known) in &web.settings.keys {
            if bool::from(Sha256::digest(known.key.expose_secret()).ct_eq(&given)) {
                found = Some(name.clone());
            }
        }
        let Some(name) = found else {
            web.queue.metrics.count("web", "wrong_key");
            web.wrong_keys.take(self.address, 1).map_err(|wait| Refusal::rate_limited("Too many wrong keys.", wait))?;
            return Err(Refusal::unauthorized("This key is not known here."));
        };
        self.take_slot(&name, web)?;
        Ok(name)
    }

    /// Counts the connection as one of this key's, or refuses the call if the key has too many.
    pub fn take_slot(&self, key_name: &str, web: &Web) -> Result<(), Refusal> {
        let mut slot = lock(&self.peer.slot);
        // A proxy sends the calls of several keys through one connection.
        *slot = None;
        *slot = web.slots.take(key_name);
        let refusal = || Refusal::rate_limited("This key has too many connections open.", Duration::from_secs(1));
        if slot.is_some() { Ok(()) } else { Err(refusal()) }
    }
}

/// A call with `Authorization: Bearer KEY`.
pub struct Bearer(pub Caller);

impl FromRequestParts<SharedWeb> for Bearer {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, web: &SharedWeb) -> Result<Self, Refusal> {
        let client = Client::from_request_parts(parts, web).await?;
        let credentials = header_text(&parts.headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let Some((_, key)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(Refusal::unauthorized("Send the header `Authorization: Bearer KEY`."));
        };
        Ok(Self(Caller::Key(client.authenticate(key.trim(), web)?)))
    }
}

pub fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Returns the client's address. A peer on this machine or on a private network is taken for a proxy. Only the last
/// address in `X-Forwarded-For` is then used, because the proxy itself wrote that one.
fn client_address(peer: IpAddr, headers: &HeaderMap) -> IpAddr {
    let may_be_proxy = match peer.to_canonical() {
        IpAddr::V4(peer) => peer.is_loopback() || peer.is_private(),
        IpAddr::V6(peer) => peer.is_loopback() || peer.is_unique_local(),
    };
    let last_header = headers.get_all("x-forwarded-for").iter().next_back().and_then(|value| value.to_str().ok());
    let forwarded: Option<IpAddr> = last_header.and_then(|list| list.rsplit(',').next()?.trim().parse().ok());
    let client = if may_be_proxy { forwarded.unwrap_or(peer) } else { peer };
    match client.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & IPV6_NETWORK_MASK).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_nearby_proxy_is_believed() {
        for (peer, forwarded, expected) in [
            ("127.0.0.1", "198.51.100.1, 203.0.113.9", "203.0.113.9"),
            ("::ffff:172.18.0.2", "2001:db8::1:2", "2001:db8::"),
            ("192.0.2.7", "203.0.113.9", "192.0.2.7"),
            ("127.0.0.1", "unknown", "127.0.0.1"),
        ] {
            let headers = HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), forwarded.parse().unwrap())]);
            assert_eq!(client_address(peer.parse().unwrap(), &headers).to_string(), expected);
        }
    }
}
