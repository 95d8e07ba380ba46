//! What differs between static hosts. The manual of inputs names the source of each row.

/// What a host answers to a URL whose path has no file of exactly that name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    File,
    Redirect,
    NotFound,
}

/// What differs between static hosts. The manual of inputs names the source of each host's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Host {
    /// This is `None` if the folder does not show which host it is made for.
    pub name: Option<&'static str>,
    /// The answer to `/name`, where there is only `name.html`.
    pub without_ending: Answer,
    /// The answer to `/name/`, where there is only `name.html`.
    pub with_slash: Answer,
    /// The answer to a page's path in another letter case.
    pub other_case: Answer,
    /// A redirect applies even where a file has its path.
    pub redirects_win: bool,
}

/// Gives the most lenient of the usual hosts' answers, so that an error is true on all of them.
/// Letter case is the exception, because only Netlify forgives it.
pub const UNKNOWN: Host = Host {
    name: None,
    without_ending: Answer::File,
    with_slash: Answer::Redirect,
    other_case: Answer::NotFound,
    redirects_win: false,
};
pub const NETLIFY: Host = Host { name: Some("Netlify"), other_case: Answer::Redirect, ..UNKNOWN };
pub const VERCEL: Host =
    Host { name: Some("Vercel"), without_ending: Answer::NotFound, with_slash: Answer::NotFound, ..UNKNOWN };
pub const VERCEL_WITH_CLEAN_URLS: Host = Host { without_ending: Answer::File, with_slash: Answer::File, ..VERCEL };
pub const CLOUDFLARE: Host = Host { name: Some("Cloudflare"), redirects_win: true, ..UNKNOWN };
pub const GITHUB_PAGES: Host = Host { name: Some("GitHub Pages"), with_slash: Answer::NotFound, ..UNKNOWN };
