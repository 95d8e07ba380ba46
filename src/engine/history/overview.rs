//! Builds the overview of an owner's sites, and the details of one site for its page and the API.

use std::io;

use serde::Serialize;

use super::entry::{Entry, Holds, Series};
use super::figures::{Figures, SiteHistory, Walk};
use super::ledger::Ledger;
use crate::audit::{Alert, Cause, Facts, Issue, PartialCrawl, ProblemCounts, Rules, View, exact_rule};
use crate::link::host;
use crate::read::{self, Rule};
use crate::report::{Area, Section, TrendPoint, summary};
use crate::say;
use crate::words::{Sentence, counted, grouped, quote};

/// A site's page lists this many issues of a series, and counts the rest.
const MOST_LISTED_ISSUES: usize = 20_000;
/// The overview in words names this many sites, and counts the rest.
const MOST_NAMED_SITES: usize = 60;

/// A site in the overview. It describes the site's latest whole crawl, if it has one.
#[derive(Default)]
pub struct SiteLine {
    pub site: String,
    /// The site has this many entries in all its series.
    pub reports: usize,
    /// These are the figures of the entry that the line describes. A route that has had no crawl yet has none.
    pub latest: Option<TrendPoint>,
    pub problems: ProblemCounts,
    /// The alerts that the entry raised come first, and then those that are still open.
    pub alerts: Vec<Alert>,
    /// This is set if a partial crawl has come after that entry.
    pub partial: Option<PartialCrawl>,
    /// A route expects a crawl of the site, and none has come in time.
    pub is_overdue: bool,
}

/// A site's standing says how much attention it needs. The most urgent standing sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    HasAlert,
    LacksAWholeCrawl,
    HasGotWorse,
    Fine,
}

/// The overview as the page shows it.
#[derive(Serialize)]
pub struct PageOverview {
    headline: String,
    sites: Vec<SiteRow>,
}

#[derive(Serialize)]
struct SiteRow {
    site: String,
    name: String,
    standing: Standing,
    /// The site has only one report, so nothing can be new yet.
    is_first: bool,
    words: Sentence,
}

#[derive(Serialize)]
pub struct EntryLine {
    pub id: i64,
    /// The time of storing, in milliseconds since 1970, tells two entries of one day apart.
    stored_at: i64,
    #[serde(flatten)]
    pub point: TrendPoint,
    /// The entry's stored facts cannot be read, so only its totals are known.
    #[serde(rename = "damaged", skip_serializing_if = "std::ops::Not::not")]
    pub is_damaged: bool,
    /// The entry's files are kept, so its report can be made again.
    #[serde(rename = "kept")]
    pub has_files: bool,
    /// The entry's report can be opened at this path, until it expires.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
}

#[derive(Serialize)]
pub struct SiteOverview {
    /// The name is the host as people write it, and not as punycode.
    name: String,
    /// The series with the latest entry comes first.
    pub series: Vec<SeriesOverview>,
    pub rules: Vec<String>,
    #[serde(flatten)]
    lists: read::Lists,
}

#[derive(Serialize)]
pub struct SeriesOverview {
    name: Sentence,
    #[serde(flatten)]
    pub series: Series,
    /// The latest entry comes first.
    pub entries: Vec<EntryLine>,
    alerts: Vec<Sentence>,
    #[serde(flatten)]
    latest: CausesAndIssues,
}

/// The causes and issues of a series' latest entry.
#[derive(Default, Serialize)]
struct CausesAndIssues {
    causes: Vec<ListedCause>,
    issues: Vec<ListedIssue>,
    accepted: Vec<ListedIssue>,
    issues_left_out: usize,
    /// A rule that gives only a path is about this origin.
    origin: String,
}

#[derive(Serialize)]
struct ListedCause {
    #[serde(flatten)]
    cause: Cause<'static>,
    title: Sentence,
    detail: Sentence,
    /// These rules would accept the whole cause, including any of its issues that are not listed.
    rules: Vec<String>,
}

#[derive(Serialize)]
struct ListedIssue {
    #[serde(flatten)]
    issue: Issue,
    /// This rule would accept the issue and no other.
    rule: String,
    /// These rules of the site accept the issue now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted_by: Vec<String>,
}

impl Ledger {
    /// Returns `None` for a site with no entry.
    pub fn site_line(&self, site: &str) -> io::Result<Option<SiteLine>> {
        let reports = self.report_count(site)?;
        self.with_site(site, |history| {
            let Some(latest_series) = history.series().into_iter().next() else { return Ok(None) };
            let walk = match history.walk_of_crawls()? {
                Some(crawls) => crawls,
                None => history.walk(|entry| entry.series == latest_series)?,
            };
            let Some((entry, figures)) = walk.latest_whole() else { return Ok(None) };
            let (_, newest) = &walk.figures[walk.figures.len() - 1];
            let mut alerts = figures.alerts.clone();
            let is_known = |alert: &Alert| figures.alerts.iter().any(|known| known.host == alert.host);
            alerts.extend(newest.alerts.iter().filter(|alert| !is_known(alert)).cloned());
            alerts.extend(alerts_of_url_tables(entry, history)?);
            Ok(Some(SiteLine {
                site: site.to_owned(),
                reports,
                latest: Some(figures.point(entry)),
                problems: figures.problems,
                alerts,
                partial: newest.partial,
                is_overdue: false,
            }))
        })
    }

    /// Returns each series of a site with its entries. The series with the latest entry comes first.
    pub fn entries_by_series(&self, site: &str) -> io::Result<Vec<(Series, Vec<EntryLine>)>> {
        self.with_site(site, |history| {
            let all = history.series();
            let with_entries = |series: Series| {
                let entries = entry_lines(&history.walk(|entry| entry.series == series)?);
                Ok((series, entries))
            };
            all.into_iter().map(with_entries).collect()
        })
    }

    /// Returns `None` if nothing is remembered of the site.
    pub fn site_overview(&self, site: &str) -> io::Result<Option<SiteOverview>> {
        if !self.knows(site)? {
            return Ok(None);
        }
        let settings = self.settings(site)?;
        let series = self.with_site(site, |history| {
            history.series().into_iter().map(|series| series_overview(series, history)).collect()
        })?;
        let rules = settings.accept.iter().map(Rule::to_string).collect();
        Ok(Some(SiteOverview { name: host::in_unicode(site), series, rules, lists: settings.into_options().lists() }))
    }
}

/// Returns the alerts of the latest table of URLs, unless it is older than `crawl`. A crawl of links cannot show
/// `noindex`, so the site's line would otherwise miss that alert.
fn alerts_of_url_tables(crawl: &Entry, history: &mut SiteHistory) -> io::Result<Vec<Alert>> {
    let is_beside_it = |entry: &&Entry| {
        let is_another_table = entry.series.holds == Holds::Urls && entry.series != crawl.series;
        is_another_table && entry.series.is_of_crawls() && entry.date() >= crawl.date()
    };
    let Some(table) = history.entries.iter().rfind(is_beside_it).cloned() else { return Ok(Vec::new()) };
    let mut walk = history.walk(|entry| entry.series == table.series)?;
    Ok(walk.figures.pop().map(|(_, figures)| figures.alerts).unwrap_or_default())
}

fn entry_lines(walk: &Walk) -> Vec<EntryLine> {
    let line = |(entry, figures): &(Entry, Figures)| EntryLine {
        id: entry.id,
        stored_at: entry.stored_at,
        point: figures.point(entry),
        is_damaged: figures.is_damaged,
        has_files: entry.has_files,
        report: None,
    };
    walk.figures.iter().rev().map(line).collect()
}

fn series_overview(series: Series, history: &mut SiteHistory) -> io::Result<SeriesOverview> {
    let walk = history.walk(|entry| entry.series == series)?;
    let (entry, figures) = &walk.figures[walk.figures.len() - 1];
    let mut entries = entry_lines(&walk);
    let latest = match history.facts_of(entry)? {
        Some(facts) => CausesAndIssues::new(&facts, &history.rules_on(entry.date()))?,
        None => {
            entries[0].is_damaged = true;
            CausesAndIssues::default()
        }
    };
    let alerts = figures.alerts.iter().map(Alert::in_words).collect();
    Ok(SeriesOverview { name: series.in_words(), series, entries, alerts, latest })
}

impl CausesAndIssues {
    fn new(facts: &Facts, rules: &Rules) -> io::Result<Self> {
        let (view, origin) = (View::new(facts, rules)?, facts.site.base().origin());
        let listed = |issue: Issue| {
            let accepting = rules.accepting(issue.finding, &issue.url, &facts.site);
            let accepted_by = accepting.into_iter().map(|number| rules.all[number].to_string()).collect();
            ListedIssue { rule: exact_rule(issue.finding, &issue.url, origin).to_string(), accepted_by, issue }
        };
        // An older data format kept only the counts of its least important issues.
        let has_url = |issue: &Issue| !issue.url.is_empty();
        let issues: Vec<ListedIssue> = view.issues().filter(has_url).take(MOST_LISTED_ISSUES).map(listed).collect();
        let accepted: Vec<ListedIssue> = view.accepted().filter(has_url).take(MOST_LISTED_ISSUES).map(listed).collect();
        let cause_count = issues.iter().filter_map(|listed| listed.issue.cause).max().map_or(0, |last| last + 1);
        let names_pages = facts.shows.names_pages;
        let file = summary::FileContext { site: &facts.site, names_pages, leaves_rows_out: false, wrong_host: None };
        let mut causes = Vec::new();
        for cause in view.causes()?.take(cause_count as usize) {
            let cause = cause?;
            let card = summary::card(&cause, file);
            let rules = view.rules_for(&cause)?.iter().map(Rule::to_string).collect();
            causes.push(ListedCause { cause: cause.without_members(), title: card.name(), detail: card.detail, rules });
        }
        let issues_left_out = view.issue_count() - issues.len() - accepted.len();
        Ok(Self { causes, issues, accepted, issues_left_out, origin: origin.to_owned() })
    }
}

impl SiteLine {
    /// Returns the line of a site that a route expects, and of which nothing is remembered.
    pub fn without_entries(site: String) -> Self {
        Self { site, ..Self::default() }
    }

    pub fn standing(&self) -> Standing {
        if !self.alerts.is_empty() {
            Standing::HasAlert
        } else if self.is_overdue || self.partial.is_some() {
            Standing::LacksAWholeCrawl
        } else if self.problems.new + self.problems.worse > 0 {
            Standing::HasGotWorse
        } else {
            Standing::Fine
        }
    }

    /// Names the site, and says why it needs attention.
    pub fn in_words(&self) -> Sentence {
        say!("{}: {}.", quote(&host::in_unicode(&self.site)), self.news())
    }

    fn news(&self) -> Sentence {
        let ProblemCounts { new, worse, .. } = self.problems;
        let further_alerts = self.alerts.len().saturating_sub(1) as u64;
        let reasons = [
            self.alerts.first().map(|alert| {
                say!("{}{}", alert.headline, alert.host.as_deref().map(|host| say!(" ({})", quote(host))))
            }),
            (further_alerts > 0).then(|| say!("{}", counted(further_alerts, "more alert"))),
            self.partial.map(|PartialCrawl { pages, before }| {
                say!("the last crawl looks unfinished, with {} in place of {}", counted(pages, "page"), grouped(before))
            }),
            self.is_overdue.then(|| match self.latest {
                Some(latest) => say!("no crawl since {}", latest.observed_at.date.format("%-d %b").to_string()),
                None => say!("no crawl has come yet"),
            }),
            (new > 0).then(|| say!("{}", counted(new, "new problem"))),
            (worse > 0).then(|| say!("{} turned up in new places", counted(worse, "problem"))),
        ];
        Sentence::join(reasons.into_iter().flatten(), ", and ")
    }

    /// Returns words such as "3 open problems on 7 Dec", for a site with nothing new.
    fn state(&self) -> Option<Sentence> {
        let latest = self.latest?;
        let problems = if latest.open_problems == 0 {
            "no problems".into()
        } else {
            counted(latest.open_problems, "open problem")
        };
        Some(say!("{} on {}", problems, latest.observed_at.date.format("%-d %b").to_string()))
    }
}

/// Puts the sites that need attention first, and otherwise goes by name.
pub fn sort(sites: &mut [SiteLine]) {
    sites.sort_by(|a, b| (a.standing(), &a.site).cmp(&(b.standing(), &b.site)));
}

/// Returns a headline such as "12 sites: 2 need you, 1 crawl is overdue, 9 are fine".
pub fn headline(sites: &[SiteLine]) -> String {
    if let [site] = sites {
        match site.standing() {
            Standing::HasAlert | Standing::HasGotWorse => return "Your site needs attention".to_owned(),
            Standing::Fine if site.reports == 1 && site.problems.open > 0 => {
                return format!("Your site has {} to fix", counted(site.problems.open, "problem"));
            }
            Standing::Fine => return "Your site has no new problems".to_owned(),
            Standing::LacksAWholeCrawl => {}
        }
    }
    let count = |test: fn(&SiteLine) -> bool| sites.iter().filter(|site| test(site)).count();
    let urgent = count(|site| matches!(site.standing(), Standing::HasAlert | Standing::HasGotWorse));
    let overdue = count(|site| site.standing() == Standing::LacksAWholeCrawl && site.is_overdue);
    let unfinished = count(|site| site.standing() == Standing::LacksAWholeCrawl && !site.is_overdue);
    let fine = count(|site| site.standing() == Standing::Fine);
    let groups = [
        (urgent, "needs you", "need you"),
        (overdue, "crawl is overdue", "crawls are overdue"),
        (unfinished, "crawl looks unfinished", "crawls look unfinished"),
        (fine, "is fine", "are fine"),
    ];
    let groups = groups.into_iter().filter(|(sites, _, _)| *sites > 0);
    let groups: Vec<String> =
        groups.map(|(sites, one, many)| format!("{sites} {}", if sites == 1 { one } else { many })).collect();
    format!("{}: {}", counted(sites.len() as u64, "site"), groups.join(", "))
}

/// Returns the overview for the page. The sites must be [sorted](sort).
pub fn for_the_page(sites: &[SiteLine]) -> PageOverview {
    let row = |line: &SiteLine| SiteRow {
        site: line.site.clone(),
        name: host::in_unicode(&line.site),
        standing: line.standing(),
        is_first: line.reports == 1,
        words: if line.standing() == Standing::Fine { line.state().unwrap_or_default() } else { line.news() },
    };
    PageOverview { headline: headline(sites), sites: sites.iter().map(row).collect() }
}

/// Returns the overview for a reply. The sites must be [sorted](sort).
pub fn in_words(sites: &[SiteLine]) -> Vec<Section> {
    let (fine, others): (Vec<&SiteLine>, Vec<&SiteLine>) =
        sites.iter().partition(|site| site.standing() == Standing::Fine);
    let line = |site: &&SiteLine| {
        let mark = if site.standing() == Standing::LacksAWholeCrawl { "⏳" } else { "⚠" };
        say!("{} {}", mark, site.in_words())
    };
    let fine_line = |site: &&SiteLine| say!("{}: {}", quote(&host::in_unicode(&site.site)), site.state());
    let rest = |sites: &[&SiteLine]| summary::and_more(sites.len().saturating_sub(MOST_NAMED_SITES) as u64, "site");
    let fine_title = format!("Fine: {}, with nothing new", counted(fine.len() as u64, "site"));
    let sections = [
        Section { area: Area::Headline, ..Section::paragraphs("", [say!("{}.", headline(sites))]) },
        Section::paragraphs("", others.iter().take(MOST_NAMED_SITES).map(line).chain(rest(&others))),
        Section::bullets(fine_title, fine.iter().take(MOST_NAMED_SITES).map(fine_line).chain(rest(&fine))).folded(),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect()
}
