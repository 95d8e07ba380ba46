//! Hosts that should not be linked from a live site.

use std::net::IpAddr;

use crate::link::host::{ip_address, registrable_domain};

const PRIVATE_ENDINGS: &[&str] = &["localhost", "local", "localdomain", "test", "internal", "lan"];
/// Hosting companies' domains, under which a site lives before it has its own.
const PREVIEW_DOMAINS: &[&str] = &[
    "acquia-sites.com",
    "amplifyapp.com",
    "azurewebsites.net",
    "cloudwaysapps.com",
    "ddev.site",
    "flywheelsites.com",
    "flywheelstaging.com",
    "herokuapp.com",
    "hostingersite.com",
    "kinsta.cloud",
    "lndo.site",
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
/// Whole words of a subdomain.
const WORDS: &[&str] = &["preprod", "stg", "uat"];
/// Words that live services use too, as in `preview.redd.it`, and so count only in a host that has the site's name.
const WEAK_WORDS: &[&str] = &["dev", "develop", "preview", "qa", "sandbox", "stage", "test", "testing"];
/// Parts of any label.
const COMPOUNDS: &[&str] = &["devsite", "devserver", "stagingsite", "stagingserver"];
/// Sites for developers, not in development.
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

pub fn is_staging(host: &str, site: &str) -> bool {
    match ip_address(host) {
        Some(IpAddr::V4(ip)) => ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_unspecified(),
        Some(IpAddr::V6(ip)) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
        None => has_staging_name(host, site),
    }
}

fn has_staging_name(host: &str, site: &str) -> bool {
    let is_preview =
        |domain: &&str| host.strip_suffix(domain).is_some_and(|name| name.ends_with('.') && name != "www.");
    let subdomain = registrable_domain(host).and_then(|domain| host.strip_suffix(domain)).unwrap_or_default();
    let site_name = registrable_domain(site).and_then(|domain| domain.split('.').next());
    let dashed = format!("-{}-", host.replace('.', "-"));
    let has_site_name = site_name.is_some_and(|name| dashed.contains(&format!("-{name}-")));
    let is_telling = |word: &str| {
        WORDS.contains(&word)
            || word.starts_with("staging")
            || word.ends_with("staging")
            || (has_site_name && WEAK_WORDS.contains(&word))
    };
    let mut words = subdomain.split(|c: char| !c.is_ascii_alphabetic());
    host.rsplit('.').next().is_some_and(|ending| PRIVATE_ENDINGS.contains(&ending))
        || PREVIEW_DOMAINS.iter().any(is_preview)
        || COMPOUNDS.iter().any(|part| host.contains(part))
        || (words.any(is_telling) && !PUBLIC_HOSTS.contains(&host))
}

#[cfg(test)]
mod tests {
    use super::is_staging;

    #[test]
    fn staging_hosts_are_told_from_their_look_alikes() {
        for host in [
            "localhost",
            "192.168.1.4",
            "[::1]",
            "shop.local",
            "staging2.a.com",
            "example-dev.b.com",
            "a.netlify.app",
            "preview.example.com",
        ] {
            assert!(is_staging(host, "example.com"), "{host}");
        }
        for host in [
            "8.8.8.8",
            "dev.to",
            "dev.other.org",
            "preview.redd.it",
            "web.dev",
            "developer.mozilla.org",
            "www.test.de",
            "contest.a.com",
            "www.wpengine.com",
        ] {
            assert!(!is_staging(host, "example.com"), "{host}");
        }
    }
}
