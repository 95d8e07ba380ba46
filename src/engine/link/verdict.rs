//! The words in which a link is described.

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
    /// Which side of the count a link falls on.
    Classification {
        /// It stays on the site.
        Internal = "internal",
        /// Everything else, `mailto:` and the like included.
        External = "external",
    }
}

named! {
    /// How a link's destination relates to the site, whatever the scope.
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
    /// How a link is written.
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
    /// Which ends of a link are on the site.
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

/// What [`Site::classify`](super::Site::classify) says about one link.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Internal or external, under the site's scope.
    pub classification: Classification,
    /// The absolute URL that a browser would open.
    pub resolved: String,
    /// How that URL relates to the site.
    pub reason: Reason,
    /// How the link was written.
    pub form: Form,
}
