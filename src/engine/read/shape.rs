//! What the audit must know about a document's format.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Typed lines, or the JSON request.
    List,
    /// One page, as HTML or Markdown.
    Page,
    Sitemap,
    /// A built site.
    Folder,
    /// An export, a table or a feed.
    Rows,
    /// Search Console's clicks and impressions by page. They add to a crawl's report, and get none of their own.
    SearchFigures,
}

/// Which of a document's URLs show the site that it is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// No URL shows it, as in a list or a page, whose links may go anywhere.
    Nothing,
    /// The source pages show it, as in a crawl.
    SourcePages,
    /// The destinations show it, as in a backlink export.
    Destinations,
    /// Either end of the links may show it, as in a table from an unknown tool.
    EitherEnd,
    /// Nearly all URLs must agree, as in a sitemap or a table without sources.
    NearlyAllRows,
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// The format's name in a report. No decision depends on it.
    pub format: &'static str,
    pub kind: Kind,
    pub evidence: Evidence,
    /// An unparsable link fails the whole request.
    pub is_strict: bool,
    /// The rows name no destination, and each is a link to the site.
    pub has_only_sources: bool,
    /// An empty anchor and alt mean that the link has neither, and not that the format leaves them out.
    pub shows_anchor_and_alt: bool,
    /// A link that is not marked nofollow is followed.
    pub shows_nofollow: bool,
    /// The rows say whether their URLs are marked `noindex`.
    pub shows_noindex: bool,
    /// The rows are only the links that redirect, so they say nothing about a page's other links.
    pub lists_only_redirects: bool,
    /// A warning about what a count of this format's rows does not mean.
    pub caveat: Option<&'static str>,
    /// The format gives statuses, so a link without one was not checked.
    pub has_status_column: bool,
}

impl Shape {
    pub const fn new(format: &'static str, kind: Kind, evidence: Evidence) -> Self {
        Self {
            format,
            kind,
            evidence,
            is_strict: false,
            has_only_sources: false,
            shows_anchor_and_alt: false,
            shows_nofollow: false,
            shows_noindex: false,
            lists_only_redirects: false,
            caveat: None,
            has_status_column: false,
        }
    }
}
