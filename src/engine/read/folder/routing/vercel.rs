//! Reads the routing of `vercel.json`.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::rules::{RedirectRule, RedirectRules};
use super::source::SourcePattern;

const REDIRECT_STATUS: u16 = 308;
const REWRITE_STATUS: u16 = 200;

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct VercelJson {
    pub clean_urls: bool,
    trailing_slash: Option<bool>,
    redirects: Vec<VercelRule>,
    rewrites: Vec<VercelRule>,
    routes: Vec<LowLevelRoute>,
    bulk_redirects_path: Option<IgnoredAny>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct VercelRule {
    source: String,
    destination: String,
    status_code: Option<u16>,
    has: Vec<IgnoredAny>,
    missing: Vec<IgnoredAny>,
}

/// An entry of the low-level `routes` list.
#[derive(Deserialize)]
struct LowLevelRoute {
    #[serde(alias = "destination")]
    dest: Option<IgnoredAny>,
    status: Option<u16>,
}

impl VercelJson {
    pub fn add_rules(&self, rules: &mut RedirectRules) {
        for (list, usual_status) in [(&self.redirects, REDIRECT_STATUS), (&self.rewrites, REWRITE_STATUS)] {
            for (line, written) in (1..).zip(list) {
                let rule = |source: SourcePattern| RedirectRule {
                    line,
                    source,
                    target: written.destination.clone(),
                    status: written.status_code.unwrap_or(usual_status),
                    has_conditions: !written.has.is_empty() || !written.missing.is_empty(),
                    is_forced: usual_status == REDIRECT_STATUS,
                };
                rules.add(SourcePattern::with_groups(&written.source).map(rule), &written.source);
            }
        }
    }

    /// Returns whether the settings route requests by other means than `redirects` and `rewrites`.
    pub fn has_other_routes(&self) -> bool {
        let may_answer = |route: &LowLevelRoute| route.status.map_or(route.dest.is_some(), |status| status < 400);
        self.bulk_redirects_path.is_some() || self.routes.iter().any(may_answer)
    }

    pub fn url_style(&self) -> UrlStyle {
        UrlStyle { drops_html: self.clean_urls, closing_slash: self.trailing_slash }
    }
}

/// The form to which `cleanUrls` and `trailingSlash` redirect every path. The default leaves all paths alone.
#[derive(Debug, Clone, Copy, Default)]
pub struct UrlStyle {
    drops_html: bool,
    closing_slash: Option<bool>,
}

impl UrlStyle {
    /// Returns the path to which `path` is redirected, if any.
    pub fn redirect(self, path: &str) -> Option<String> {
        let bare = path.strip_suffix('/').unwrap_or(path);
        if self.drops_html {
            let endings = ["/index.html", "/index", ".html"];
            if let Some(stem) = endings.iter().find_map(|ending| bare.strip_suffix(ending)) {
                let has_slash = stem.is_empty() || self.closing_slash == Some(true);
                return Some([stem, if has_slash { "/" } else { "" }].concat());
            }
        }
        let wants_slash = self.closing_slash?;
        let has_slash = bare.len() < path.len();
        let is_file_name = bare.rsplit('/').next().is_some_and(|name| name.contains('.'));
        if bare.is_empty() || (wants_slash && path.starts_with("/.well-known")) {
            return None;
        }
        match (has_slash, wants_slash && !is_file_name) {
            (true, false) => Some(bare.to_owned()),
            (false, true) => Some(format!("{bare}/")),
            (true, true) | (false, false) => None,
        }
    }
}
