//! Hosts that should not be linked from a live site.

use std::net::IpAddr;

use crate::link::host::{ip_address, registrable_domain};

const LOCAL_DOMAINS: &[&str] =
    &["localhost", "local", "localdomain", "test", "internal", "lan", "ddev.site", "lndo.site"];
/// A site lives under one of these hosting companies' domains before it has its own.
const PREVIEW_DOMAINS: &[&str] = &[
    "acquia-sites.com",
    "amplifyapp.com",
    "azurewebsites.net",
    "cloudwaysapps.com",
    "flywheelsites.com",
    "flywheelstaging.com",
    "herokuapp.com",
    "hostingersite.com",
    "kinsta.cloud",
    "mybluehost.me",
    "myftpupload.com",
    "nazwa.pl",
    "netlify.app",
    "ngrok-free.app",
    "ngrok.app",
    "ngrok.io",
    "onrender.com",
    "pages.dev",
    "pantheonsite.io",
    "platformsh.site",
    "sg-host.com",
    "trycloudflare.com",
    "vercel.app",
    "webflow.io",
    "wpcomstaging.com",
    "wpengine.com",
    "wpenginepowered.com",
];
/// These mark a staging host as whole words of its subdomain.
const WORDS: &[&str] = &["preprod", "staging", "stg", "uat"];
/// Live services use these words too, as in `preview.redd.it`, so they count only in a host that has the site's name.
const WEAK_WORDS: &[&str] = &["dev", "develop", "preview", "qa", "sandbox", "stage", "test", "testing"];
/// These mark a staging host as any part of its name.
const COMPOUNDS: &[&str] = &["devsite", "devserver", "stagingsite", "stagingserver"];
/// These are live sites for developers, though their names look like staging.
const PUBLIC_HOSTS: &[&str] = &[
    "dev.azure.com",
    "dev.mysql.com",
    "dev.twitter.com",
    "dev.w3.org",
    "dev.chromium.org",
    "dev.opera.com",
    "dev.twitch.tv",
    "dev.epicgames.com",
    "dev.socrata.com",
    "dev.bitly.com",
];

/// A preview's name is taken for the site's if both start with this many of the same letters.
const SHARED_LETTERS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Staging {
    No,
    /// The host can be reached only from one machine or one network.
    Local,
    /// The host's name says that it is a staging host, or a preview of this site.
    Named,
    /// The host is under a preview domain, where it may as well be someone else's live site.
    Preview,
}

impl Staging {
    pub fn of_host(host: &str, site: &str) -> Self {
        if is_local(host) {
            return Self::Local;
        }
        let site_name = registrable_domain(site).and_then(|domain| domain.split('.').next()).unwrap_or(site);
        match PREVIEW_DOMAINS.iter().find_map(|domain| host.strip_suffix(domain)?.strip_suffix('.')) {
            Some("www") => Self::No,
            Some(name) if has_word(name, site_name) || starts_alike(name, site_name) => Self::Named,
            Some(_) => Self::Preview,
            None if has_staging_word(host, site_name) => Self::Named,
            None => Self::No,
        }
    }
}

/// Returns whether a link's text is its own address, as in "open http://localhost:4000", with or without the scheme and
/// path.
pub fn shows_its_address(anchor: &str, url: &str, host: &str) -> bool {
    let bare = |address: &str| {
        let address = address.split_once("://").map_or(address, |(_, rest)| rest);
        address.trim_matches(['`', '<', '>', '/']).to_lowercase()
    };
    let text = bare(anchor);
    text.starts_with(host) && bare(url).starts_with(&text)
}

fn is_local(host: &str) -> bool {
    let is_under = |ending: &&str| host.strip_suffix(ending).is_some_and(|name| name.is_empty() || name.ends_with('.'));
    match ip_address(host) {
        Some(IpAddr::V4(ip)) => ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_unspecified(),
        Some(IpAddr::V6(ip)) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
        None => LOCAL_DOMAINS.iter().any(is_under),
    }
}

/// Returns whether a host has a word between dots or hyphens. The word may have hyphens of its own.
fn has_word(host: &str, word: &str) -> bool {
    format!("-{}-", host.replace('.', "-")).contains(&format!("-{word}-"))
}

/// Hosting companies shorten a site's name, and add a suffix to it.
fn starts_alike(name: &str, site_name: &str) -> bool {
    let start = |label: &str| -> String { label.chars().filter(|c| *c != '-').take(SHARED_LETTERS).collect() };
    let own_start = start(site_name);
    own_start.len() == SHARED_LETTERS && name.split('.').any(|label| start(label) == own_start)
}

fn has_staging_word(host: &str, site_name: &str) -> bool {
    let subdomain = registrable_domain(host).and_then(|domain| host.strip_suffix(domain)).unwrap_or_default();
    let has_site_name = has_word(host, site_name);
    let is_telling = |word: &str| WORDS.contains(&word) || (has_site_name && WEAK_WORDS.contains(&word));
    let mut words = subdomain.split(|c: char| !c.is_ascii_alphabetic());
    COMPOUNDS.iter().any(|part| host.contains(part)) || (words.any(is_telling) && !PUBLIC_HOSTS.contains(&host))
}

#[cfg(test)]
mod tests {
    use super::Staging;

    #[test]
    fn staging_hosts_are_told_from_their_look_alikes() {
        for (expected, hosts) in [
            (Staging::Local, "localhost 192.168.1.4 [::1] shop.local shop.ddev.site"),
            (Staging::Named, "staging2.a.com example-dev.b.com preview.example.com examplestg.wpengine.com"),
            (Staging::Named, "deploy-preview-7--example.netlify.app 1f3a.example-docs.pages.dev"),
            (Staging::Preview, "a.netlify.app counterexample.vercel.app"),
            (Staging::No, "8.8.8.8 dev.to dev.other.org preview.redd.it web.dev developer.mozilla.org www.test.de"),
            (Staging::No, "contest.a.com www.wpengine.com homestaging.a.com stagingideas.a.com"),
        ] {
            hosts.split(' ').for_each(|host| assert_eq!(Staging::of_host(host, "example.com"), expected, "{host}"));
        }
    }
}
