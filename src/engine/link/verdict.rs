//! The verdict on a link, the words that it is given in, and the totals of many verdicts.

use std::fmt;

use serde::ser::{Serialize, Serializer};
use serde_json::Value;

use super::address::{scheme_of, significant};

/// Declares an enum together with the name that each variant has in JSON and CSV.
macro_rules! named {
    ($(#[$meta:meta])* $enum:ident { $($(#[$doc:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $enum { $($(#[$doc])* $variant,)+ }

        impl $enum {
            /// The name used in JSON and CSV.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }
        }
    };
}

named! {
    /// Every link counts as either internal or external.
    Classification {
        /// The link stays on the site.
        Internal = "internal",
        /// Everything else, `mailto:` and the like included.
        External = "external",
    }
}

named! {
    /// The reason says how a link's destination relates to the site, whatever the scope.
    #[non_exhaustive]
    Reason {
        /// The site's own hostname.
        SameHost = "same_host",
        /// That hostname with `www.` added or taken away.
        WwwTwin = "www_twin",
        /// Any other host of the same registrable domain.
        Subdomain = "subdomain",
        /// Any other http(s) host.
        OtherSite = "other_site",
        /// Not an http(s) URL.
        NonWeb = "non_web",
    }
}

named! {
    /// The form says how a link is written.
    #[non_exhaustive]
    Form {
        /// `https://example.com/a`
        Absolute = "absolute",
        /// `//example.com/a`
        ProtocolRelative = "protocol_relative",
        /// `/a`
        RootRelative = "root_relative",
        /// `a` or `../a`
        PathRelative = "path_relative",
        /// `?page=2`
        QueryOnly = "query_only",
        /// `#pricing`
        FragmentOnly = "fragment_only",
        /// A crawler resolved the link before it exported it.
        Unknown = "unknown",
    }
}

named! {
    /// The direction says which ends of a link are on the site.
    Direction {
        Internal = "internal",
        Outbound = "outbound",
        Incoming = "incoming",
        Unrelated = "unrelated",
    }
}

impl Form {
    pub(crate) const ALL: [Self; 7] = [
        Self::Absolute,
        Self::ProtocolRelative,
        Self::RootRelative,
        Self::PathRelative,
        Self::QueryOnly,
        Self::FragmentOnly,
        Self::Unknown,
    ];

    #[inline]
    pub(crate) fn of(link: &str) -> Self {
        match link.as_bytes() {
            [b'/', b'0'..=b'9' | b'a'..=b'z', ..] => Self::RootRelative,
            _ if link.starts_with("https://") => Self::Absolute,
            _ => Self::of_any(link),
        }
    }

    fn of_any(link: &str) -> Self {
        let mut bytes = significant(link);
        match (bytes.next(), bytes.next()) {
            (Some(b'/' | b'\\'), Some(b'/' | b'\\')) => Self::ProtocolRelative,
            (Some(b'/' | b'\\'), _) => Self::RootRelative,
            (Some(b'?'), _) => Self::QueryOnly,
            (Some(b'#'), _) => Self::FragmentOnly,
            _ if scheme_of(link.trim_start()).is_some() => Self::Absolute,
            _ => Self::PathRelative,
        }
    }
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Internal, Self::Outbound, Self::Incoming, Self::Unrelated];

    pub fn between(source_on_site: bool, destination_on_site: bool) -> Self {
        match (source_on_site, destination_on_site) {
            (true, true) => Self::Internal,
            (true, false) => Self::Outbound,
            (false, true) => Self::Incoming,
            (false, false) => Self::Unrelated,
        }
    }

    pub fn classification(self) -> Classification {
        match self {
            Self::Internal => Classification::Internal,
            _ => Classification::External,
        }
    }
}

/// [`Site::classify`](super::Site::classify) gives this verdict on one link.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Internal or external, under the site's scope.
    pub classification: Classification,
    /// The absolute URL that a browser would open.
    pub resolved: String,
    /// The relation of the resolved URL to the site.
    pub reason: Reason,
    /// The way in which the link was written.
    pub form: Form,
}

const MILLION: u64 = 1_000_000;

/// The numbers of internal and of external links.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Links that stay on the site.
    pub internal: u64,
    /// All other links.
    pub external: u64,
}

impl Counts {
    #[doc(hidden)]
    pub fn new(internal: u64, external: u64) -> Self {
        Self { internal, external }
    }

    /// Internal and external links together.
    pub fn total(&self) -> u64 {
        self.internal + self.external
    }

    /// The internal share, rounded half up to six decimals.
    pub fn internal_ratio(&self) -> f64 {
        self.ratios().0.into()
    }

    /// One minus [`internal_ratio`](Self::internal_ratio), to six decimals.
    pub fn external_ratio(&self) -> f64 {
        self.ratios().1.into()
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.internal += other.internal;
        self.external += other.external;
    }

    pub(crate) fn add(&mut self, classification: Classification) {
        match classification {
            Classification::Internal => self.internal += 1,
            Classification::External => self.external += 1,
        }
    }

    /// Returns the keys and values that every JSON object with totals has.
    pub(crate) fn members(&self) -> [(&'static str, Value); 5] {
        [
            ("total_links", self.total().into()),
            ("internal_links", self.internal.into()),
            ("external_links", self.external.into()),
            ("internal_ratio", self.internal_ratio().into()),
            ("external_ratio", self.external_ratio().into()),
        ]
    }

    pub(crate) fn ratios(&self) -> (Ratio, Ratio) {
        let total = self.total().max(1);
        let internal = (2 * self.internal * MILLION + total) / (2 * total);
        (Ratio(internal), Ratio(MILLION - internal))
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.members())
    }
}

/// A share, in millionths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ratio(u64);

impl From<Ratio> for f64 {
    fn from(ratio: Ratio) -> Self {
        ratio.0 as Self / MILLION as Self
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_half_rounds_up_and_the_rest_is_subtracted() {
        let (internal, external) = Counts { internal: 1, external: 127 }.ratios();
        assert_eq!([internal.to_string(), external.to_string()], ["0.007813", "0.992187"]);
    }

    #[test]
    fn a_tiny_ratio_is_written_without_an_exponent() {
        assert_eq!(Counts { internal: 1, external: 999_999 }.ratios().0.to_string(), "0.000001");
    }
}
