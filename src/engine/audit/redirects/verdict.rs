//! Judges one old URL by where its redirects lead.

use serde::Serialize;

use super::table::{ChainUrl, OldSide, RedirectPath};
use crate::audit::findings::table::{Finding, Severity};
use crate::link::{Resolved, Site};

const TEMPORARY: [u16; 3] = [302, 303, 307];
const GONE: u16 = 410;
const HOME_FILES: [&str; 5] = ["index.html", "index.htm", "index.php", "default.asp", "default.aspx"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OldUrlVerdict {
    Good,
    /// The old URL has an error or a warning.
    Faulty,
    /// The file does not show that the redirects end with a 200 or a 410.
    Unchecked,
}

#[derive(Debug, Serialize)]
pub struct OldUrl {
    pub url: String,
    pub line: u64,
    pub verdict: OldUrlVerdict,
    pub finding: Option<Finding>,
    /// This is the status that the old URL itself answered.
    pub status: Option<u16>,
    /// Each redirect on the way has its status here, if the file gives it.
    pub hops: Vec<Option<u16>>,
    pub ends_at: String,
    pub end_status: Option<u16>,
    #[serde(rename = "loop")]
    pub is_loop: bool,
    /// The redirect map says that the redirects should end at this URL.
    pub expected: Option<String>,
    /// A visitor to this URL reaches no page, even if that is meant, as with a 410.
    #[serde(skip)]
    pub is_dead: bool,
}

impl OldUrl {
    /// Judges the first URL of a path. `targets` are the URLs at which the redirect map allows it to end.
    pub fn judge(path: &RedirectPath<'_>, targets: &[&Resolved], site: &Site, old: &OldSide) -> Self {
        let exact_status = |step: &ChainUrl| step.status.filter(|_| !step.is_status_a_class);
        let finding = first_finding(path, targets, site, old);
        let verdict = match finding {
            Some(finding) if finding.severity() <= Severity::Warning => OldUrlVerdict::Faulty,
            _ if path.end().works() || path.end().status == Some(GONE) => OldUrlVerdict::Good,
            _ => OldUrlVerdict::Unchecked,
        };
        Self {
            url: path.start().address().to_owned(),
            line: path.line,
            verdict,
            finding,
            status: path.urls.iter().copied().find(|step| !step.is_hsts).and_then(exact_status),
            hops: path.redirects().map(exact_status).collect(),
            ends_at: path.end().address().to_owned(),
            end_status: exact_status(path.end()),
            is_loop: path.is_loop,
            expected: targets.last().map(|target| target.as_str().to_owned()),
            is_dead: path.is_loop || path.end().is_broken(),
        }
    }
}

fn first_finding(path: &RedirectPath<'_>, targets: &[&Resolved], site: &Site, old: &OldSide) -> Option<Finding> {
    let (end, hops) = (path.end(), path.redirects().count());
    let works = end.works();
    let is_on_old_host = old.has_host(end.host());
    // A 410 is meant if the old address gives it, also after a step from http to https.
    let is_meant_gone = end.status == Some(GONE) && (is_on_old_host || is_same_page(path.start(), end));
    let fails = end.is_broken() && !is_meant_gone;
    let is_as_mapped = targets.iter().any(|target| ends_at(path, target));
    let is_temporary = |step: &ChainUrl| step.status.is_some_and(|status| TEMPORARY.contains(&status)) && !step.is_hsts;

    let findings = [
        (Finding::NotRedirected, (fails && hops == 0) || (works && is_on_old_host)),
        (Finding::BrokenRedirect, fails || path.is_loop),
        // An end that was not crawled, or that turned the crawler away, may still lead on to the right URL.
        (Finding::WrongRedirect, !targets.is_empty() && !is_as_mapped && (works || is_meant_gone)),
        (Finding::RedirectToHome, !is_as_mapped && goes_home(path, site)),
        (Finding::TemporaryRedirect, path.urls.iter().copied().any(is_temporary)),
        (Finding::RedirectChain, hops > 1),
    ];
    findings.into_iter().find_map(|(finding, fits)| fits.then_some(finding))
}

/// Returns whether the redirects end at `target`. A last step that only adds https or a closing slash does not count.
fn ends_at(path: &RedirectPath<'_>, target: &Resolved) -> bool {
    path.urls.iter().any(|step| step.address() == target.as_str() && is_same_page(step, path.end()))
}

fn is_same_page(a: &ChainUrl, b: &ChainUrl) -> bool {
    let has_same_path = path_of(a) == path_of(b);
    has_same_path && a.host().trim_start_matches("www.") == b.host().trim_start_matches("www.")
}

fn path_of(step: &ChainUrl) -> Option<&str> {
    Some(step.url.as_ref()?.tail().trim_end_matches('/'))
}

/// Returns whether an old URL leads to the home page. That page may itself redirect, as to `/en/`, so passing through
/// it is enough.
fn goes_home(path: &RedirectPath<'_>, site: &Site) -> bool {
    let Some(start) = &path.start().url else { return false };
    let is_home_path = |url: &Resolved| {
        let folder = HOME_FILES.iter().find_map(|file| url.path().strip_suffix(file)).unwrap_or(url.path());
        folder == "/" || folder.trim_end_matches('/') == site.base().url().path().trim_end_matches('/')
    };
    // `/?p=12` is a page of its own. But a redirect often carries the old URL's query along.
    let is_home = |url: &Resolved| {
        let is_on_site = url.host() == Some(site.host()) || url.host() == site.twin();
        let has_no_own_query = url.query().is_empty() || (url.query() == start.query() && !is_home_path(start));
        is_on_site && is_home_path(url) && has_no_own_query
    };
    let starts_at_home = is_home_path(start) && start.query().is_empty();
    !starts_at_home && path.urls[1..].iter().filter_map(|step| step.url.as_ref()).any(is_home)
}
