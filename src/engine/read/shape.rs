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
    /// Search Console's clicks and impressions by page. It adds to a crawl, and gets no report.
    SearchFigures,
}

/// Which rows tell whose site a file is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// A list or a page: its links may go anywhere.
    Nothing,
    /// A crawl.
    SourcePages,
    /// A backlink export.
    Destinations,
    /// A table of unknown make.
    EitherEnd,
    /// A sitemap, or a table without sources.
    NearlyAllRows,
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// Its name in a report. Nothing is decided by it.
    pub format: &'static str,
    pub kind: Kind,
    pub evidence: Evidence,
    /// An unparsable link fails the whole request.
    pub is_strict: bool,
    /// Its rows name no destination: each is a link to the site.
    pub has_only_sources: bool,
    /// An empty anchor and alt mean that the link has neither, and not that the format leaves them out.
    pub shows_anchor_and_alt: bool,
    /// A link that is not marked nofollow is followed.
    pub shows_nofollow: bool,
    /// Its rows say whether their URLs are marked `noindex`.
    pub shows_noindex: bool,
    /// Its rows are only the links that redirect, so it says nothing of a page's other links.
    pub lists_only_redirects: bool,
    /// What a count of this format's rows does not mean.
    pub caveat: Option<&'static str>,
    /// A link without a status was not checked.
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
