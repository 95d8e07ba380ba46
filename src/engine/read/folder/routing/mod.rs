//! Works out which host a built site is made for, and reads that host's settings.

mod netlify;
mod rules;
mod source;
mod vercel;

use serde::Deserialize;

use self::vercel::UrlStyle;
use crate::budget::Budget;
use crate::link::{Base, Pattern};
use crate::read::folder::files::FolderFiles;
use crate::say;
use crate::scratch::Blob;
use crate::words::{Note, Outcome, Sentence, quote};

pub use rules::{Action, RedirectRule, RedirectRules, RuleMatch};

const REDIRECTS: &str = "_redirects";
const NETLIFY_TOML: &str = "netlify.toml";
const VERCEL_JSON: &str = "vercel.json";
const WRANGLER_FILES: [&str; 3] = ["wrangler.toml", "wrangler.jsonc", "wrangler.json"];
const WORKER: &str = "_worker.js";
const WORKER_ROUTES: &str = "_routes.json";
/// The settings of servers and hosts whose rules are not read.
const OTHER_SETTINGS: [&str; 4] = [".htaccess", "web.config", "firebase.json", "staticwebapp.config.json"];
/// Any of these words in one of [`OTHER_SETTINGS`] shows that the file routes requests.
const ROUTING_WORDS: [&str; 6] =
    ["redirect", "rewriterule", "\"rewrite", "<rewrite", "fallbackresource", "navigationfallback"];
/// The folders in which Vercel and Cloudflare look for code that answers requests.
pub const FUNCTION_FOLDERS: [&str; 2] = ["api", "functions"];
const FUNCTION_ENDINGS: [&str; 8] = [".js", ".mjs", ".ts", ".jsx", ".tsx", ".py", ".go", ".rb"];

/// Returns the names of the files whose content is read for their routing. The page must upload just these, so a test
/// writes them into `web/page/folders.js`.
pub fn settings_files() -> impl Iterator<Item = &'static str> {
    [REDIRECTS, NETLIFY_TOML, VERCEL_JSON, WORKER_ROUTES].into_iter().chain(WRANGLER_FILES).chain(OTHER_SETTINGS)
}

pub fn is_settings_file(name: &str) -> bool {
    settings_files().any(|known| known == name)
}

#[derive(Debug)]
pub struct Routing {
    pub host: Host,
    pub url_style: UrlStyle,
    pub rules: RedirectRules,
    pub unread: Option<Unread>,
    /// The files that showed the host or gave rules.
    used_files: Vec<String>,
    /// The settings file that did not parse, if any.
    invalid_file: Option<String>,
}

/// Routing that is not read, and so may answer a link that no file answers.
#[derive(Debug)]
pub struct Unread {
    pub file: String,
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

impl Unread {
    fn new(file: &str, paths: &[&str]) -> Self {
        Self { file: file.to_owned(), include: paths.iter().map(|path| Pattern::new(path)).collect(), exclude: vec![] }
    }

    pub fn may_answer(&self, path: &str) -> bool {
        // `/shop/*` stands for `/shop` too.
        let with_slash = format!("{path}/");
        self.include.iter().any(|pattern| pattern.matches(path) || pattern.matches(&with_slash))
            && !self.exclude.iter().any(|pattern| pattern.matches(path))
    }
}

/// The paths for which Cloudflare runs a worker, as `_routes.json` gives them.
#[derive(Deserialize)]
struct WorkerRoutes {
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
}

impl Routing {
    pub fn read(content: &FolderFiles, home: &Base, budget: &Budget) -> Outcome<Self> {
        let (url_style, rules, used_files) = Default::default();
        let routing = Self { host: UNKNOWN, url_style, rules, unread: None, used_files, invalid_file: None };
        let mut reader = SettingsReader { content, home, budget, routing };
        reader.read_all()?;
        Ok(reader.routing)
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let files = Sentence::join(self.used_files.iter().map(|file| quote(file)), " and ");
        let host = self.host.name.map(|host| match self.used_files.is_empty() {
            true => say!("Links were checked as {} would serve this folder.", host),
            false => say!("Links were checked as {} would serve this folder, going by {}.", host, files),
        });
        let rules = self.host.name.is_none() && !self.used_files.is_empty();
        let rules = rules.then(|| say!("The rules in {} were applied.", files));
        let not_understood = self.rules.not_understood.doubt("These redirect rules were not understood");
        let invalid = self.invalid_file.as_deref().map(|file| {
            Note::doubt(say!(
                "{} has a syntax error or a value of the wrong type, so none of its rules was applied.",
                quote(file)
            ))
        });
        host.or(rules).map(Note::routine).into_iter().chain(not_understood).chain(invalid)
    }
}

struct SettingsReader<'a> {
    content: &'a FolderFiles,
    home: &'a Base,
    budget: &'a Budget,
    routing: Routing,
}

impl SettingsReader<'_> {
    /// Tries each host in turn, and takes the first that fits.
    fn read_all(&mut self) -> Outcome<()> {
        let content = self.content;
        let mut has_forced_rule = false;
        if let Some(file) = content.files.get(REDIRECTS) {
            let text = self.use_file(REDIRECTS, file)?;
            has_forced_rule = netlify::add_redirects_file(&text, self.home, &mut self.routing.rules);
        }
        let wrangler = WRANGLER_FILES.iter().find_map(|name| content.nearest(name));
        let has_worker = content.files.contains_key(WORKER) || content.has_folder(WORKER);
        if let Some((name, file)) = content.nearest(NETLIFY_TOML) {
            self.read_netlify(name, file)?;
        } else if has_forced_rule {
            self.routing.host = NETLIFY;
        } else if let Some((name, file)) = content.nearest(VERCEL_JSON) {
            self.read_vercel(name, file)?;
        } else if wrangler.is_some() || has_worker || content.files.contains_key(WORKER_ROUTES) {
            self.read_cloudflare(wrangler, has_worker)?;
        } else if content.files.contains_key("CNAME") {
            self.routing.used_files.push("CNAME".to_owned());
            self.routing.host = GITHUB_PAGES;
        } else if self.home.host().ends_with(".github.io") {
            self.routing.host = GITHUB_PAGES;
        } else {
            // A site on Cloudflare Pages needs no settings file for its functions.
            self.routing.unread = self.functions("functions/", "");
            self.find_other_routing()?;
        }
        Ok(())
    }

    fn text_of(&self, file: &Blob) -> Outcome<String> {
        self.budget.limits.check_item(usize::try_from(file.size()?).unwrap_or(usize::MAX))?;
        Ok(std::io::read_to_string(file.valid_text(self.budget)?)?)
    }

    fn use_file(&mut self, name: &str, file: &Blob) -> Outcome<String> {
        self.routing.used_files.push(name.to_owned());
        self.text_of(file)
    }

    fn give_up_on(&mut self, name: &str) {
        self.routing.unread = Some(Unread::new(name, &["*"]));
        self.routing.invalid_file = Some(name.to_owned());
    }

    fn read_netlify(&mut self, name: &str, file: &Blob) -> Outcome<()> {
        self.routing.host = NETLIFY;
        let Ok(settings) = toml::from_str::<netlify::NetlifyToml>(&self.use_file(name, file)?) else {
            self.give_up_on(name);
            return Ok(());
        };
        settings.add_rules(self.home, &mut self.routing.rules);
        let paths: Vec<&str> = settings.edge_functions.iter().map(|edge| edge.path.as_deref().unwrap_or("*")).collect();
        self.routing.unread = (!paths.is_empty()).then(|| Unread::new(name, &paths));
        Ok(())
    }

    fn read_vercel(&mut self, name: &str, file: &Blob) -> Outcome<()> {
        let Ok(settings) = serde_json::from_str::<vercel::VercelJson>(&self.use_file(name, file)?) else {
            self.routing.host = VERCEL_WITH_CLEAN_URLS;
            self.give_up_on(name);
            return Ok(());
        };
        // Vercel serves the pages of a Next.js build without their ending, whatever the settings say.
        let is_clean = settings.clean_urls || self.content.has_folder("_next");
        self.routing.host = if is_clean { VERCEL_WITH_CLEAN_URLS } else { VERCEL };
        self.routing.url_style = settings.url_style();
        let not_understood_before = self.routing.rules.not_understood.count;
        settings.add_rules(&mut self.routing.rules);
        let has_unread_rules = self.routing.rules.not_understood.count > not_understood_before;
        self.routing.unread = if settings.has_other_routes() || has_unread_rules {
            Some(Unread::new(name, &["*"]))
        } else {
            self.functions("api/", "/api")
        };
        Ok(())
    }

    fn read_cloudflare(&mut self, wrangler: Option<(&str, &Blob)>, has_worker: bool) -> Outcome<()> {
        self.routing.host = CLOUDFLARE;
        let mut worker = has_worker.then_some(WORKER);
        if let Some((name, file)) = wrangler {
            let text = self.use_file(name, file)?;
            let names_script = text.contains("\"main\"") || text.lines().any(|line| line.starts_with("main"));
            worker = worker.or(names_script.then_some(name));
        }
        self.routing.unread = worker.map(|file| Unread::new(file, &["*"])).or_else(|| self.functions("functions/", ""));
        if let Some(file) = self.content.files.get(WORKER_ROUTES)
            && let Ok(routes) = serde_json::from_str::<WorkerRoutes>(&self.use_file(WORKER_ROUTES, file)?)
            && let Some(unread) = &mut self.routing.unread
        {
            unread.include = routes.include.iter().map(|path| Pattern::new(path)).collect();
            unread.exclude = routes.exclude.iter().map(|path| Pattern::new(path)).collect();
        }
        Ok(())
    }

    /// Returns the paths that a folder of functions answers, such as `/go/*` for `functions/go/[slug].js`.
    /// The folder may be at or above the top of the site, and its functions answer below `served_at`.
    fn functions(&self, folder: &str, served_at: &str) -> Option<Unread> {
        let path_of = |file: &String| {
            let name = file.trim_start_matches("../").strip_prefix(folder)?;
            let name = FUNCTION_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending))?;
            let path = match name.split_once('[').map(|(start, _)| start).or(name.strip_suffix("_middleware")) {
                Some(start) => format!("{served_at}/{start}*"),
                None => format!("{served_at}/{}/", name.trim_end_matches("/index")),
            };
            Some(Pattern::new(&path))
        };
        let include: Vec<Pattern> =
            self.content.files.keys().chain(self.content.above.keys()).filter_map(path_of).collect();
        (!include.is_empty()).then(|| Unread { file: folder.to_owned(), include, exclude: Vec::new() })
    }

    /// Looks for routing in [`OTHER_SETTINGS`]. Apache and IIS also read such a file in each folder of the site, for
    /// the paths in that folder.
    fn find_other_routing(&mut self) -> Outcome<()> {
        let content = self.content;
        let is_other_settings = |path: &str| OTHER_SETTINGS.contains(&path.rsplit('/').next().unwrap_or_default());
        for (path, file) in content.above.iter().chain(&content.files).filter(|(path, _)| is_other_settings(path)) {
            let text = self.text_of(file)?.to_lowercase();
            let mut lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            if lines.any(|line| ROUTING_WORDS.iter().any(|word| line.contains(word))) {
                let folder = path.trim_start_matches("../").rsplit_once('/').map(|(folder, _)| format!("/{folder}"));
                let unread = self.routing.unread.get_or_insert_with(|| Unread::new(path, &[]));
                unread.include.push(Pattern::new(&format!("{}/*", folder.unwrap_or_default())));
            }
        }
        Ok(())
    }
}

/// A host gives one of these answers to a URL whose path has no file of exactly that name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathAnswer {
    File,
    Redirect,
    NotFound,
}

/// Static hosts serve the same files differently in these ways. The manual says where each host's values come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Host {
    /// This is `None` if the folder does not show which host it is made for.
    pub name: Option<&'static str>,
    /// The answer to `/name`, where there is only `name.html`.
    pub without_ending: PathAnswer,
    /// The answer to `/name/`, where there is only `name.html`.
    pub with_slash: PathAnswer,
    /// The answer to a page's path in another letter case.
    pub other_case: PathAnswer,
    /// A redirect applies even where a file has its path.
    pub redirects_win: bool,
}

/// Gives the most lenient of the usual hosts' answers, so that an error is true on all of them.
/// Letter case is the exception, because only Netlify forgives it.
const UNKNOWN: Host = Host {
    name: None,
    without_ending: PathAnswer::File,
    with_slash: PathAnswer::Redirect,
    other_case: PathAnswer::NotFound,
    redirects_win: false,
};
const NETLIFY: Host = Host { name: Some("Netlify"), other_case: PathAnswer::Redirect, ..UNKNOWN };
const VERCEL: Host =
    Host { name: Some("Vercel"), without_ending: PathAnswer::NotFound, with_slash: PathAnswer::NotFound, ..UNKNOWN };
const VERCEL_WITH_CLEAN_URLS: Host = Host { without_ending: PathAnswer::File, with_slash: PathAnswer::File, ..VERCEL };
const CLOUDFLARE: Host = Host { name: Some("Cloudflare"), redirects_win: true, ..UNKNOWN };
pub const GITHUB_PAGES: Host = Host { name: Some("GitHub Pages"), with_slash: PathAnswer::NotFound, ..UNKNOWN };
