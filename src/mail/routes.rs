//! The `[email.routes]` sections of the settings, which say whose mail is answered to other people.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, ensure};
use linktally_engine::link::{Scope, Site};
use linktally_engine::read::{Format, OptionRow, Options, Takes};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::header::is_bounce_sender;
use super::recipients;
use super::settings::{is_pattern, pattern_matches};
use crate::front_ends::{Remark, StringList};

#[derive(Default)]
pub struct Route {
    pub from: String,
    pub to: Vec<String>,
    site: Option<String>,
    pub only_changes: bool,
    pub expect_days: Option<u32>,
    /// The route's options, each with its value as it was written.
    options: Vec<(&'static OptionRow, String)>,
}

/// This is written by hand because the table of options supplies some of the keys. A flattened map would hide an
/// unknown key from `serde_ignored`.
impl<'de> Deserialize<'de> for Route {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Route {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a section")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut keys: M) -> Result<Self, M::Error> {
        while let Some(key) = keys.next_key::<String>()? {
            let option = OptionRow::with_key(&key).filter(|option| option.is_for_routes);
            match (key.as_str(), option) {
                ("from", _) => self.from = keys.next_value()?,
                ("to", _) => self.to = keys.next_value::<StringList>()?.split_at_commas(),
                ("site", _) => self.site = keys.next_value()?,
                ("only_changes", _) => self.only_changes = keys.next_value()?,
                ("expect_days", _) => self.expect_days = keys.next_value()?,
                (_, Some(option)) if option.takes == Takes::YesOrNo => {
                    self.options.push((option, keys.next_value::<bool>()?.to_string()));
                }
                (_, Some(option)) => {
                    let StringList(values) = keys.next_value()?;
                    self.options
                        .extend(values.into_iter().filter(|value| !value.is_empty()).map(|value| (option, value)));
                }
                (_, None) => drop(keys.next_value::<IgnoredAny>()?),
            }
        }
        Ok(self)
    }
}

impl Route {
    pub fn validate(&self, name: &str, own_address: &str, has_telegram: bool) -> anyhow::Result<()> {
        let key = |key: &str| format!("email.routes.{name}.{key}");
        ensure!(is_pattern(&self.from), Remark::on(key("from"), "must be an address or `@domain`"));
        ensure!(!self.to.is_empty(), Remark::on(key("to"), "must name a recipient"));
        recipients::validate(&self.to, &key("to"), own_address, has_telegram)?;
        ensure!(self.expect_days != Some(0), Remark::on(key("expect_days"), "must be at least 1"));
        self.site.as_deref().map(str::parse::<Site>).transpose().with_context(|| Remark::naming(key("site")))?;
        let mut options = Options::default();
        for (option, value) in &self.options {
            option.set(&mut options, value).with_context(|| Remark::naming(key(&option.key())))?;
        }
        Ok(())
    }

    pub fn sends_to(&self, recipient: &str) -> bool {
        self.to.iter().any(|to| to == recipient)
    }

    /// Returns the host of the route's site, if it has a site.
    pub fn host(&self) -> Option<String> {
        self.site().map(|site| site.host().to_owned())
    }

    fn site(&self) -> Option<Site> {
        self.site.as_deref()?.parse().ok()
    }

    /// Returns the options for the route's files. [`Self::validate`] has already refused any bad value.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        for (option, value) in &self.options {
            option.set(&mut options, value).ok();
        }
        options.format.get_or_insert(Format::Html);
        options
    }
}

/// Returns the name under which a route's history and crawls are stored.
pub fn owner(name: &str) -> String {
    format!("route:{name}")
}

/// Returns the index of the route for a file about `site`. A route with that very host wins over one with its www twin,
/// and that over one whose scope covers the site.
pub fn for_site(routes: &[(&str, &Route)], site: &Site) -> Option<usize> {
    let find = |scope_of: &dyn Fn(&Route) -> Scope| {
        routes.iter().position(|(_, route)| {
            let own = route.site().map(|own| own.with_scope(scope_of(route)));
            own.is_some_and(|own| own.covers(own.reason(Some(site.host()))))
        })
    };
    find(&|_| Scope::Host)
        .or_else(|| find(&|_| Scope::Www))
        .or_else(|| find(&|route| route.options().scope.unwrap_or_default()))
}

/// Returns the index of the route that takes the files which no other route does.
pub fn fallback_route(routes: &[(&str, &Route)]) -> Option<usize> {
    routes.iter().position(|(_, route)| route.site.is_none())
}

/// Returns a warning for each route that can never match, with the reason.
pub fn never_matching(routes: &BTreeMap<String, Route>, own_address: &str) -> Vec<Remark> {
    let warning = |(name, route): (&String, &Route)| {
        let key = format!("email.routes.{name}");
        if route.from.eq_ignore_ascii_case(own_address) || is_bounce_sender(&route.from) {
            return Some(Remark::on(key, "can never match: mail from that sender is never answered"));
        }
        let mut earlier = routes.iter().take_while(|(earlier, _)| *earlier != name);
        let (winner, _) = earlier
            .find(|(_, earlier)| pattern_matches(&earlier.from, &route.from) && earlier.host() == route.host())?;
        let winner = format!("email.routes.{winner}");
        let predicate = format!("can never match: `{winner}` has the same sender and site, and comes first");
        Some(Remark::on(key, predicate).about(winner))
    };
    routes.iter().filter_map(warning).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_nearest_site_wins_and_shadowed_routes_are_named() {
        let route = |from: &str, site: Option<&str>, scope: &str| json!({"from": from, "to": "a@b.test", "site": site, "scope": scope});
        let routes: BTreeMap<String, Route> = serde_json::from_value(json!({
            "a": route("@crawler.test", Some("acme.com"), "domain"),
            "b": route("bot@crawler.test", Some("shop.acme.com"), "host"),
            "c": route("bot@crawler.test", Some("https://acme.com/"), "host"),
            "d": route("bot@crawler.test", None, "host"),
        }))
        .unwrap();
        let listed: Vec<(&str, &Route)> = routes.iter().map(|(name, route)| (name.as_str(), route)).collect();
        let places = ["acme.com", "www.shop.acme.com", "blog.acme.com", "notacme.com"]
            .map(|site| for_site(&listed, &site.parse().unwrap()));
        assert_eq!((places, fallback_route(&listed)), ([Some(0), Some(1), Some(0), None], Some(3)));
        let warnings = never_matching(&routes, "links@b.test");
        assert!(warnings.len() == 1 && warnings[0].keys == ["email.routes.c", "email.routes.a"], "{warnings:?}");
    }
}
