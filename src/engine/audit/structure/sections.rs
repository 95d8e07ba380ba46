//! Divides a site's pages into sections, and sums up each section.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Structure;
use crate::audit::tally::pages::SourcePages;
use crate::link::{Pattern, readable};

/// On a site of this many pages, sections are worth naming.
const LARGE_FROM_PAGES: u64 = 100;

#[derive(Debug, Clone, Default, Serialize)]
pub struct SectionFigures {
    pub section: String,
    pub pages: u64,
    pub internal_links: u64,
    pub external_links: u64,
    pub median_depth: Option<u32>,
    pub unreachable: u64,
}

impl SectionFigures {
    /// Returns the mean number of links on a page, to one decimal.
    pub fn links_a_page(&self) -> f64 {
        tenths(self.internal_links + self.external_links, self.pages)
    }

    /// Returns the share of external links in percent, to one decimal.
    pub fn external_percent(&self) -> f64 {
        tenths(100 * self.external_links, self.internal_links + self.external_links)
    }
}

fn tenths(dividend: u64, divisor: u64) -> f64 {
    (10.0 * dividend as f64 / divisor.max(1) as f64).round() / 10.0
}

#[derive(Debug, Default)]
pub struct Sections {
    pub(crate) names: SectionNames,
    /// The sections with the most pages come first.
    pub figures: Vec<SectionFigures>,
}

impl Sections {
    pub(crate) fn new(base: &str, named: &[String], pages: &SourcePages, structure: Option<&Structure>) -> Self {
        let names = SectionNames::new(base, named, pages.counted().map(|(page, _)| page));
        let mut sums: IndexMap<&str, (SectionFigures, Vec<u32>)> = IndexMap::new();
        for (page, counts) in pages.counted() {
            let (figures, depths) = sums.entry(names.section_of(page)).or_default();
            figures.pages += 1;
            figures.internal_links += counts.internal;
            figures.external_links += counts.external;
            if let Some(crawled) = structure.and_then(|structure| structure.page(page)) {
                figures.unreachable += u64::from(crawled.is_unreachable());
                depths.extend(crawled.depth);
            }
        }
        let finished = sums.into_iter().map(|(name, (figures, mut depths))| {
            depths.sort_unstable();
            let median_depth = depths.get(depths.len().saturating_sub(1) / 2).copied();
            SectionFigures { section: name.to_owned(), median_depth, ..figures }
        });
        let mut figures: Vec<SectionFigures> = finished.collect();
        figures.sort_by_cached_key(|figures| (Reverse(figures.pages), figures.section.clone()));
        Self { names, figures }
    }

    /// Returns the section of any URL on the site.
    pub fn section_of(&self, url: &str) -> &str {
        self.names.section_of(url)
    }

    /// Returns whether `/` holds over half of a large site, so that its folders tell little.
    pub fn are_flat(&self) -> bool {
        let pages: u64 = self.figures.iter().map(|figures| figures.pages).sum();
        let is_most = |largest: &SectionFigures| largest.section == ROOT && 2 * largest.pages > pages;
        pages >= LARGE_FROM_PAGES && self.figures.first().is_some_and(is_most)
    }
}

pub const ROOT: &str = "/";
/// A folder with fewer source pages joins the section above it.
const FEWEST_PAGES: usize = 5;
/// These are the codes of ISO 639-1, without those that sites use as words more often than as languages, such as `my`
/// and `to`.
const LANGUAGES: &str = "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id is \
    it ja ka kk km kn ko ku ky lb lo lt lv mk ml mn mr ms mt nb ne nl nn no pa pl ps pt ro ru si sk sl sq sr sv sw ta \
    te th tl tr uk ur uz vi zh zu";

/// The sections of one site. History stores this, so its fields are part of the data format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SectionNames {
    /// This is the site's own path, with its closing slash.
    base: String,
    /// The sender has named these sections.
    named: Vec<(String, Pattern)>,
    /// These folders have enough pages to be sections.
    folders: BTreeSet<Box<str>>,
}

impl SectionNames {
    pub fn new<'a>(base: &str, named: &[String], pages: impl Iterator<Item = &'a str>) -> Self {
        let named = named.iter().map(|name| (name.clone(), Pattern::new(&widened(name)))).collect();
        let mut names = Self { base: base.to_owned(), named, folders: BTreeSet::new() };
        let mut in_languages: HashMap<&str, usize> = HashMap::default();
        let mut in_folders: HashMap<(Option<&str>, Option<&str>), usize> = HashMap::default();
        for path in pages.map(path_in).filter(|path| names.named_section(path).is_none()) {
            *in_folders.entry(names.folders_of(path)).or_default() += 1;
        }
        for ((language, folder), pages) in in_folders {
            match (language, folder) {
                (_, Some(folder)) if pages >= FEWEST_PAGES => drop(names.folders.insert(folder.into())),
                (Some(language), _) => *in_languages.entry(language).or_default() += pages,
                _ => {}
            }
        }
        in_languages.retain(|_, pages| *pages >= FEWEST_PAGES);
        names.folders.extend(in_languages.into_keys().map(Box::from));
        names
    }

    pub fn section_of<'a>(&'a self, url: &str) -> &'a str {
        let path = path_in(url);
        let (language, folder) = self.folders_of(path);
        let large = || [folder, language].into_iter().flatten().find_map(|folder| self.folders.get(folder));
        self.named_section(path).or_else(|| large().map(|folder| &**folder)).unwrap_or(ROOT)
    }

    fn named_section(&self, path: &str) -> Option<&str> {
        if self.named.is_empty() {
            return None;
        }
        let forms = [path, path.trim_end_matches('/'), &readable(path)];
        let (name, _) = self.named.iter().find(|(_, pattern)| forms.iter().any(|form| pattern.matches(form)))?;
        Some(name)
    }

    /// Returns a path's language folder and its first other folder, each as the start of the path.
    fn folders_of<'p>(&self, path: &'p str) -> (Option<&'p str>, Option<&'p str>) {
        let start = if path.starts_with(&self.base) { self.base.len() } else { ROOT.len() };
        let folder_from = |start: usize| Some(&path[..=start + path.get(start..)?.find('/')?]);
        match folder_from(start) {
            Some(first) if is_language(&first[start..first.len() - 1]) => (Some(first), folder_from(first.len())),
            first => (None, first),
        }
    }
}

/// A folder's name stands for all that is in it.
fn widened(name: &str) -> String {
    if name.ends_with('/') && name != ROOT { format!("{name}*") } else { name.to_owned() }
}

/// Returns the path of an absolute URL.
pub fn path_in(url: &str) -> &str {
    let after_scheme = url.split_once(':').and_then(|(_, rest)| rest.strip_prefix("//")).unwrap_or(url);
    let tail = after_scheme.find('/').map_or(ROOT, |start| &after_scheme[start..]);
    tail.split(['?', '#']).next().unwrap_or(tail)
}

/// Returns whether a folder names a language, as `de`, `pt-br`, `zh_Hans` and `es-419` do.
fn is_language(folder: &str) -> bool {
    let (language, region) = folder.split_once(['-', '_']).unwrap_or((folder, ""));
    let is_region = matches!(region.len(), 0 | 2) || ["hans", "hant", "419"].contains(&region.to_lowercase().as_str());
    language.len() == 2 && is_region && LANGUAGES.split(' ').any(|code| code.eq_ignore_ascii_case(language))
}

#[cfg(test)]
mod tests {

    use super::SectionNames;

    #[test]
    fn a_small_folder_joins_the_section_above_it() {
        let sizes =
            [("/blog/", 5), ("/few/", 4), ("/de/blog/", 5), ("/de/a/", 3), ("/de/", 2), ("/js/a/", 5), ("/fr/a/", 4)];
        let pages: Vec<String> = sizes
            .iter()
            .flat_map(|(path, pages)| (0..*pages).map(move |page| format!("https://a.example{path}{page}")))
            .collect();
        let names = SectionNames::new("/", &["/*.html".to_owned()], pages.iter().map(String::as_str));
        for (path, section) in [
            ("/blog/", "/blog/"),
            ("/blog/a.html", "/*.html"),
            ("/few/1", "/"),
            ("/de/blog/x/y", "/de/blog/"),
            ("/de/a/1", "/de/"),
            ("/js/a/1", "/js/"),
            ("/fr/a/1", "/"),
            ("/?next=/blog/", "/"),
        ] {
            assert_eq!(names.section_of(&format!("https://a.example{path}")), section, "{path}");
        }
    }
}
