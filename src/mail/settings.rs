//! The `[email]` section of the settings, and the addresses and patterns in it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::slice;

use anyhow::{bail, ensure};
use lettre::Address;
use secrecy::SecretString;
use serde::Deserialize;

use super::authentication::is_provider_that_verifies;
use super::recipients::{self, Recipient};
use super::routes::{self, Route};
use crate::front_ends::{Remark, is_example_host};
use crate::history::rhythm::Watched;

const OPEN_BUT_UNVERIFIED: &str = "has \"*\", so only verified mail is answered, but this server is not known to \
    verify senders: set `email.authserv_id` to the first word of the Authentication-Results header that it writes";

#[derive(Deserialize)]
#[serde(default)]
pub struct Settings {
    pub address: String,
    #[serde(deserialize_with = "crate::front_ends::list_in_lower_case")]
    pub allow: Vec<String>,
    verify_sender: Option<bool>,
    pub authserv_id: Option<String>,
    pub trust_own_tenant: bool,
    #[serde(deserialize_with = "crate::front_ends::list_in_lower_case")]
    pub groups: Vec<String>,
    hello_name: Option<String>,
    pub folder: String,
    pub poll_seconds: u32,
    pub ca_file: Option<PathBuf>,
    pub attachment_bytes: u64,
    pub replies_per_hour: u32,
    pub imap: ServerSettings,
    pub smtp: ServerSettings,
    pub oauth: Option<OAuth>,
    #[serde(deserialize_with = "crate::front_ends::list_as_written")]
    pub notify: Vec<String>,
    reply_to: Option<String>,
    pub routes: BTreeMap<String, Route>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            address: String::new(),
            allow: Vec::new(),
            verify_sender: None,
            authserv_id: None,
            trust_own_tenant: false,
            groups: Vec::new(),
            hello_name: None,
            folder: "INBOX".to_owned(),
            poll_seconds: 15,
            ca_file: None,
            // Base64 makes this 19 MB, and many providers refuse more than 20.
            attachment_bytes: 14_000_000,
            replies_per_hour: 120,
            imap: ServerSettings::default(),
            smtp: ServerSettings::default(),
            oauth: None,
            notify: Vec::new(),
            reply_to: None,
            routes: BTreeMap::new(),
        }
    }
}

/// An allowed sender's mail that the receiving server has not verified is treated in one of these ways.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unverified {
    Ignored,
    /// The mail is answered, but changes nothing until its sender confirms it. It feeds no route.
    Answered,
    /// The mail is remembered and routed. Only `forget` and `accept` need a confirmation.
    Believed,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ServerSettings {
    pub host: String,
    port: Option<u16>,
    tls: Option<Tls>,
    username: Option<String>,
    pub password: Option<SecretString>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
// Read as an identifier, a wrong value gets an error that lists the right ones.
#[serde(variant_identifier, rename_all = "lowercase")]
pub enum Tls {
    Implicit,
    Starttls,
}

#[derive(Clone, Deserialize)]
pub struct OAuth {
    pub token_url: String,
    pub client_id: String,
    pub client_secret: Option<SecretString>,
    pub refresh_token: SecretString,
    pub scope: Option<String>,
}

impl ServerSettings {
    pub fn tls(&self) -> Tls {
        self.tls.unwrap_or(if matches!(self.port, Some(25 | 143 | 587)) { Tls::Starttls } else { Tls::Implicit })
    }

    pub fn port(&self, implicit: u16, starttls: u16) -> u16 {
        self.port.unwrap_or(if self.tls() == Tls::Implicit { implicit } else { starttls })
    }
}

/// Returns the owner of the history that a mail from this address belongs to.
pub(super) fn owner_of_address(address: &str) -> String {
    format!("mail:{}", address.to_lowercase())
}

impl Settings {
    pub fn serves_nobody(&self) -> bool {
        self.allow.is_empty() && self.routes.is_empty()
    }

    /// Returns the owner of an address's history, or `None` if the address is not allowed.
    pub fn owner_of(&self, address: &str) -> Option<String> {
        let address = address.to_lowercase();
        let is_allowed = is_address(&address) && self.allows(&address);
        is_allowed.then(|| owner_of_address(&address))
    }

    pub fn unverified(&self) -> Unverified {
        match self.verify_sender {
            Some(true) => Unverified::Ignored,
            Some(false) => Unverified::Believed,
            None if self.allows_anyone() => Unverified::Ignored,
            None => Unverified::Answered,
        }
    }

    pub fn allows(&self, address: &str) -> bool {
        self.allow.iter().any(|entry| pattern_matches(entry, address))
    }

    fn allows_anyone(&self) -> bool {
        self.allow.iter().any(|entry| entry == "*")
    }

    /// Returns true if the receiving server is known to write Authentication-Results. Otherwise the sender may have
    /// written them.
    pub fn server_writes_results(&self) -> bool {
        self.verify_sender == Some(true) || self.authserv_id.is_some() || is_provider_that_verifies(&self.imap.host)
    }

    pub fn username<'a>(&'a self, server: &'a ServerSettings) -> &'a str {
        server.username.as_deref().unwrap_or(&self.address)
    }

    /// Returns the name that the SMTP server is greeted with.
    pub fn hello_name(&self) -> String {
        let domain = domain_of(&self.address);
        let in_ascii = url::Host::parse(domain).map_or_else(|_| domain.to_owned(), |host| host.to_string());
        self.hello_name.clone().unwrap_or(in_ascii)
    }

    pub fn validate(&self, has_telegram: bool) -> anyhow::Result<()> {
        ensure!(
            is_address(&self.address),
            Remark::on("email.address", "must be the bot's own address, such as `links@example.com`")
        );
        ensure!(self.poll_seconds > 0, Remark::on("email.poll_seconds", "must be at least 1"));
        ensure!(self.replies_per_hour > 0, Remark::on("email.replies_per_hour", "must be at least 1"));
        if let Some(entry) = self.allow.iter().find(|entry| *entry != "*" && !is_pattern(entry)) {
            bail!(Remark::on(
                "email.allow",
                format!("takes `sam@example.org`, `@example.org` or \"*\", not `{entry}`")
            ));
        }
        ensure!(
            self.unverified() != Unverified::Ignored || self.server_writes_results(),
            Remark::on("email.allow", OPEN_BUT_UNVERIFIED)
        );
        ensure!(
            self.groups.iter().all(|group| is_address(group)),
            Remark::on("email.groups", "takes addresses, such as `seo@example.com`")
        );
        ensure!(
            self.hello_name.as_deref().is_none_or(is_hostname),
            Remark::on("email.hello_name", "must be a hostname")
        );
        for (name, server) in [("imap", &self.imap), ("smtp", &self.smtp)] {
            ensure!(
                is_hostname(&server.host),
                Remark::on(format!("email.{name}.host"), format!("must be a hostname, such as `{name}.example.com`"))
            );
            ensure!(
                server.password.is_some() || self.oauth.is_some(),
                Remark::on(format!("email.{name}.password"), "is missing, and there is no `email.oauth`")
            );
        }
        recipients::validate(&self.notify, "email.notify", &self.address, has_telegram)?;
        ensure!(
            self.reply_to.as_deref().is_none_or(|to| is_address(to) && !to.eq_ignore_ascii_case(&self.address)),
            Remark::on("email.reply_to", "must be an address that people read, and not the bot's own")
        );
        self.routes.iter().try_for_each(|(name, route)| route.validate(name, &self.address, has_telegram))
    }

    /// Returns the routes that name the sender, in the order of their names.
    pub fn routes_from(&self, sender: &str) -> Vec<(&str, &Route)> {
        let routes = self.routes.iter().map(|(name, route)| (name.as_str(), route));
        routes.filter(|(_, route)| pattern_matches(&route.from, sender)).collect()
    }

    /// Returns the address that a client's answer to routed mail goes to.
    pub fn reply_to(&self) -> Option<&str> {
        let is_mail = |recipient: &&String| matches!(Recipient::parse(recipient), Recipient::Mail(_));
        self.reply_to.as_ref().or(self.notify.iter().find(is_mail)).map(String::as_str)
    }

    pub fn watched_routes(&self) -> Vec<Watched> {
        let watched = |(name, route): (&String, &Route)| Watched {
            owner: routes::owner(name),
            site: route.host(),
            expect_days: route.expect_days,
        };
        self.routes.iter().map(watched).collect()
    }

    /// Returns a warning for each address or host that is well formed, but is probably not what was meant.
    pub fn warnings_on_addresses(&self) -> Vec<Remark> {
        let mut warnings = Vec::new();
        let mut check = |key: &str, values: &[String]| {
            warnings.extend(values.iter().filter_map(|value| warning_on_address(format!("email.{key}"), value)));
        };
        check("address", slice::from_ref(&self.address));
        check("allow", &self.allow);
        check("groups", &self.groups);
        check("notify", &self.notify);
        check("reply_to", self.reply_to.as_slice());
        for (name, route) in &self.routes {
            check(&format!("routes.{name}.from"), slice::from_ref(&route.from));
            check(&format!("routes.{name}.to"), &route.to);
            check(&format!("routes.{name}.site"), route.host().as_slice());
        }
        let example_id = self.authserv_id.as_deref().filter(|id| is_example_host(id));
        warnings.extend(example_id.map(|id| Remark::on_example("email.authserv_id", id)));
        warnings
    }

    pub fn warnings_on_routes(&self) -> Vec<Remark> {
        let mut warnings = routes::never_matching(&self.routes, &self.address);
        if !self.routes.is_empty() && self.notify.is_empty() {
            let text = "set `email.notify`, or nobody is told when a crawl fails or stops arriving";
            warnings.push(Remark::new(text).about("email.notify"));
        }
        let mut recipients = self.routes.values().flat_map(|route| &route.to);
        if self.reply_to().is_none() && recipients.any(|to| matches!(Recipient::parse(to), Recipient::Mail(_))) {
            let text = "set `email.reply_to`, or nobody reads a client's answer to routed mail";
            warnings.push(Remark::new(text).about("email.reply_to"));
        }
        for (name, route) in &self.routes {
            let notified = route.to.iter().filter(|to| self.notify.iter().any(|other| other.eq_ignore_ascii_case(to)));
            warnings.extend(notified.map(|to| {
                let key = format!("email.routes.{name}.to");
                let danger = "which hears of every route's site: it must not be a client";
                Remark::new(format!("`{to}` is in both `{key}` and `email.notify`, {danger}"))
                    .about(key)
                    .about("email.notify")
            }));
        }
        warnings
    }
}

/// `value` is an address, a pattern, a chat or a host.
fn warning_on_address(key: String, value: &str) -> Option<Remark> {
    let domain = domain_of(value);
    if value.contains("*@") {
        Some(Remark::on(key, format!("has `{value}`, which matches nobody. For the whole domain, write `@{domain}`")))
    } else if is_example_host(domain) {
        Some(Remark::on_example(key, value))
    } else if !domain.contains(['.', ':']) && !["*", "localhost"].contains(&domain) {
        Some(Remark::on(key, format!("has `{value}`, which lacks an ending such as `.com`")))
    } else {
        None
    }
}

fn is_hostname(text: &str) -> bool {
    tokio_rustls::rustls::pki_types::ServerName::try_from(text).is_ok()
}

pub fn is_address(text: &str) -> bool {
    text.parse::<Address>().is_ok()
}

/// Returns true for an address or an `@domain`.
pub fn is_pattern(text: &str) -> bool {
    is_address(text) || (text.starts_with('@') && is_address(&format!("anyone{text}")))
}

/// Returns the part after the `@`. A bare domain is returned as it is.
pub fn domain_of(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or_default()
}

/// Returns true if the pattern covers the address. A pattern is an address, `@domain` or `*`.
pub fn pattern_matches(pattern: &str, address: &str) -> bool {
    let domain = address.rfind('@').and_then(|at| address.get(at..)).unwrap_or_default();
    pattern == "*" || pattern.eq_ignore_ascii_case(address) || pattern.eq_ignore_ascii_case(domain)
}
