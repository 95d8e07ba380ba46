//! What the text cannot show, as a PNG narrow enough for a phone: pages by depth, issues by kind, and hosts.
//!
//! Blue and orange stay apart for colour-blind readers, and every bar has its number beside it.

use std::cmp::Reverse;
use std::io;
use std::sync::{Arc, LazyLock};

use askama::Template;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, fontdb};

use super::model::{Report, TrendPoint};
use crate::audit::{Audit, Depth, Finding, Severity};
use crate::link::Counts;
use crate::phrase::{clip, printable};

pub const TREND_FROM_ENTRIES: usize = 3;
const BARS: usize = 7;
const BAR_WIDTH: u64 = 720;
const THINNEST_BAR: u64 = 3;
const LABEL_CHARS: usize = 36;
const FIRST_PANEL_Y: u64 = 310;
const ROW_HEIGHT: u64 = 56;
const PANEL_GAP: u64 = 76;
const BLUE: &str = "#005a9c";
const ORANGE: &str = "#e69f00";
const RED: &str = "#c2362b";
const GREY: &str = "#8b939c";

static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    for font in [dejavu::sans::regular(), dejavu::sans::bold()] {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(font)));
    }
    Arc::new(fonts)
});

#[derive(Template)]
#[template(path = "chart.svg", config = "src/report/askama.toml")]
struct Chart {
    site: String,
    counts: Counts,
    panels: Vec<Panel>,
    height: u64,
}

struct Panel {
    title: &'static str,
    y: u64,
    /// Each with its width.
    bars: Vec<(Bar, u64)>,
}

struct Bar {
    label: String,
    figure: u64,
    colour: &'static str,
}

pub fn of_report(report: &Report) -> io::Result<Vec<u8>> {
    let audit = &report.audit;
    let trend = if report.trend.len() >= TREND_FROM_ENTRIES { report.trend.as_slice() } else { &[] };
    let panels = [("Pages by clicks from home", depths(audit)), ("Issues by kind", issues(audit)), hosts(audit)];
    render(audit.site.host(), audit.totals.counts, by_date(trend).into_iter().chain(panels))
}

/// `None` for an empty series.
pub fn of_trend(site: &str, trend: &[TrendPoint]) -> io::Result<Option<Vec<u8>>> {
    trend.last().map(|latest| render(site, latest.counts, by_date(trend))).transpose()
}

fn by_date(trend: &[TrendPoint]) -> [(&'static str, Vec<Bar>); 2] {
    let latest = &trend[trend.len().saturating_sub(BARS)..];
    let bars = |figure: fn(&TrendPoint) -> u64, colour: &'static str| {
        latest
            .iter()
            .map(|point| Bar { label: point.observed_at.date.to_string(), figure: figure(point), colour })
            .collect()
    };
    [
        ("Open errors over time", bars(|point| point.open_errors, RED)),
        ("Links over time", bars(|point| point.counts.total(), BLUE)),
    ]
}

fn depths(audit: &Audit) -> Vec<Bar> {
    let bar = |(depth, figure): (Depth, u64)| Bar {
        label: depth.to_string(),
        figure,
        colour: if depth.is_buried() { ORANGE } else { BLUE },
    };
    audit.structure.iter().flat_map(|structure| structure.by_depth()).map(bar).collect()
}

fn issues(audit: &Audit) -> Vec<Bar> {
    let mut kinds = audit.issues_by_finding(0);
    kinds.sort_by_key(|(finding, issues)| (finding.severity(), Reverse(*issues)));
    let bar = |(finding, figure): (Finding, u64)| {
        let colour = match finding.severity() {
            Severity::Error => RED,
            Severity::Warning => ORANGE,
            Severity::Notice => GREY,
        };
        Bar { label: format!("{} ({})", finding.definition().title, finding.severity().as_str()), figure, colour }
    };
    kinds.into_iter().take(BARS).map(bar).collect()
}

fn hosts(audit: &Audit) -> (&'static str, Vec<Bar>) {
    let has_sitewide = audit.hosts.iter().any(|host| host.sitewide_links > 0);
    let (title, mut hosts): (&str, Vec<(&str, u64)>) = match &audit.backlinks {
        Some(backlinks) => {
            ("Referring hosts", backlinks.hosts.iter().map(|host| (host.name.as_str(), host.links)).collect())
        }
        None => (
            if has_sitewide { "Outbound hosts, without sitewide links" } else { "Outbound hosts" },
            audit.hosts.iter().map(|host| (&*host.host, u64::from(host.links - host.sitewide_links))).collect(),
        ),
    };
    hosts.retain(|(_, links)| *links > 0);
    hosts.sort_by_key(|(_, links)| Reverse(*links));
    let bar = |(host, figure): (&str, u64)| Bar { label: printable(&clip(host, LABEL_CHARS)), figure, colour: ORANGE };
    (title, hosts.into_iter().take(BARS).map(bar).collect())
}

fn render(
    site: &str,
    counts: Counts,
    panels: impl IntoIterator<Item = (&'static str, Vec<Bar>)>,
) -> io::Result<Vec<u8>> {
    let mut chart =
        Chart { site: printable(&clip(site, LABEL_CHARS)), counts, panels: Vec::new(), height: FIRST_PANEL_Y };
    for (title, bars) in panels.into_iter().filter(|(_, bars)| !bars.is_empty()) {
        let most = bars.iter().map(|bar| bar.figure).max().unwrap_or_default().max(1);
        let with_width = |bar: Bar| {
            let width = (bar.figure * BAR_WIDTH / most).max(THINNEST_BAR);
            (bar, width)
        };
        let y = chart.height;
        chart.height += ROW_HEIGHT * bars.len() as u64 + PANEL_GAP;
        chart.panels.push(Panel { title, y, bars: bars.into_iter().map(with_width).collect() });
    }
    chart.height -= PANEL_GAP / 2;
    let fonts = usvg::FontdbResolver::new(|| Arc::clone(&FONTS));
    let resolvers = usvg::Resolvers { font: &fonts, ..usvg::Resolvers::default() };
    let svg = chart.render().map_err(io::Error::other)?;
    let tree = usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers).map_err(io::Error::other)?;
    let size = tree.size().to_int_size();
    let mut pixels =
        Pixmap::new(size.width(), size.height()).ok_or_else(|| io::Error::other("the chart has no size"))?;
    resvg::render(&tree, Transform::identity(), &mut pixels.as_mut());
    pixels.encode_png().map_err(io::Error::other)
}
