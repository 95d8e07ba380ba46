//! Alerts: changes between two crawls that no single crawl shows.
//!
//! An alert is one row in the table below and the function that the row names. That function decides when the alert is
//! raised, gives its keys in JSON, and words it. A false alert costs more than a missed one, so each is cautious.

mod hidden;
mod hosts;
mod links;

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use hidden::HiddenPages;
use hosts::WatchedPages;

use super::moves::Move;
use super::pair::Pair;
use crate::audit::facts::{Facts, ToldAlert};
use crate::audit::findings::rules::Rules;
use crate::words::Sentence;

/// No more alerts about hosts than this stay open at once, so that a flood of them does not fill history.
pub const MOST_WATCHED: usize = 200;

macro_rules! alerts {
    ($($variant:ident = $name:literal, $raise:path, is_about_a_host: $is_about_a_host:literal;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum AlertKind { $($variant,)+ }

        impl AlertKind {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            /// An alert about a host can be accepted, stays open while the host is linked, and is raised for a partial
            /// crawl too.
            pub const fn is_about_a_host(self) -> bool {
                match self { $(Self::$variant => $is_about_a_host,)+ }
            }

            fn raise(self, input: &AlertInput<'_>) -> Vec<Alert> {
                match self { $(Self::$variant => $raise(input),)+ }
            }
        }
    };
}

alerts! {
    NewTemplateHost = "new_template_host", hosts::new_template_hosts, is_about_a_host: true;
    NewOutsideHost = "new_outside_host", hosts::new_outside_hosts, is_about_a_host: true;
    PagesHidden = "pages_hidden", hidden::pages_hidden, is_about_a_host: false;
    PagesGone = "pages_gone", hidden::pages_gone, is_about_a_host: false;
    LinksNofollowed = "links_nofollowed", links::links_nofollowed, is_about_a_host: false;
    InlinksLost = "inlinks_lost", links::inlinks_lost, is_about_a_host: false;
}

impl FromStr for AlertKind {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name).ok_or(())
    }
}

/// The two files and what is already known of their differences, from which alerts are raised.
pub struct AlertInput<'a> {
    pub pair: &'a Pair<'a>,
    pub hidden: &'a HiddenPages,
    pub moved: &'a [Move],
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Alert {
    pub kind: AlertKind,
    pub host: Option<String>,
    /// This is a clause for a headline or a subject, such as "a new outside link has appeared on 13 pages".
    pub headline: Sentence,
    /// This says what happened, with an example.
    pub what: Sentence,
    pub advice: Sentence,
    /// These are the alert's own keys in JSON.
    details: Value,
    watch: Option<WatchedPages>,
}

impl Alert {
    fn new(kind: AlertKind, details: Value, headline: Sentence, what: Sentence, advice: &str) -> Self {
        Self { kind, host: None, headline, what, advice: Sentence::fill(advice, &[]), details, watch: None }
    }

    pub fn to_json(&self) -> Value {
        let mut object = self.details.clone();
        object["alert"] = self.kind.name().into();
        object
    }

    /// Says what happened and what to do, as one paragraph.
    pub fn in_words(&self) -> Sentence {
        Sentence::join([&self.what, &self.advice].into_iter().filter(|words| !words.is_empty()), " ")
    }

    /// Returns the rule that accepts an alert about a host, without its `accept:` label.
    pub fn rule(&self) -> Option<String> {
        self.host.as_ref().map(|host| format!("{} {host}", self.kind.name()))
    }

    pub(crate) fn is_accepted_by(&self, rules: &Rules) -> bool {
        self.host.as_deref().is_some_and(|host| rules.accept_alert(self.kind.name(), host))
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.watch.is_some()
    }

    /// Returns whether a whole crawl shows that the alert's host is gone from the pages that it was raised for.
    pub(crate) fn has_ended(&self, crawl: &Facts) -> bool {
        self.host.as_deref().zip(self.watch.as_ref()).is_some_and(|(host, watch)| watch.shows_gone(host, crawl))
    }
}

/// Raises every alert, or only those about hosts if the later crawl is not whole.
pub fn raise(input: &AlertInput<'_>, is_whole: bool) -> Vec<Alert> {
    if input.pair.later.told_alerts.is_some() {
        return told(input.pair.later);
    }
    let kinds = AlertKind::ALL.iter().filter(|kind| is_whole || kind.is_about_a_host());
    kinds.flat_map(|kind| kind.raise(input)).collect()
}

/// Returns the alerts that an entry of an older data format was stored with.
pub(crate) fn told(entry: &Facts) -> Vec<Alert> {
    let alert = |ToldAlert { name, words }: &ToldAlert| {
        Some(Alert::new(name.parse().ok()?, json!({"message": words}), words.clone(), words.clone(), ""))
    };
    entry.told_alerts.iter().flatten().filter_map(alert).collect()
}

pub(crate) fn not_accepted(mut alerts: Vec<Alert>, rules: &Rules) -> Vec<Alert> {
    alerts.retain(|alert| !alert.is_accepted_by(rules));
    alerts
}
