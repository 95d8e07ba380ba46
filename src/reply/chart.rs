//! Draws a reply's chart: the trend, pages by depth, problems by kind, and hosts. It is a PNG, narrow enough for a
//! phone.
//!
//! Blue and orange stay apart for colour-blind readers, and every bar has its number beside it.

use std::cmp::Reverse;
use std::io;

use linktally_engine::audit::{Audit, Depth, Finding, Severity};
use linktally_engine::link::Counts;
use linktally_engine::report::{Report, TrendPoint, summary};
use linktally_engine::words::{clip, counted, grouped, printable};

use super::canvas::{Align, Canvas, Colour, Pen};

/// A trend is drawn once a series has this many entries.
pub const TREND_FROM_ENTRIES: usize = 3;
const MOST_BARS: usize = 7;
const LABEL_CHARS: usize = 36;

const WIDTH: u32 = 800;
const MARGIN: u32 = 40;
const LEFT: Align = Align::Left(MARGIN);
const RIGHT: Align = Align::Right(WIDTH - MARGIN);
const BAR_WIDTH: u32 = WIDTH - 2 * MARGIN;
const BAR_HEIGHT: u32 = 14;
const THINNEST_BAR: u32 = 3;
const SITE_Y: u32 = 58;
const TOTAL_Y: u32 = 96;
const SPLIT_Y: u32 = 116;
const SPLIT_HEIGHT: u32 = 52;
const SIDE_NAME_Y: u32 = 204;
const SIDE_COUNT_Y: u32 = 238;
const FIRST_PANEL_Y: u32 = 310;
const ROW_HEIGHT: u32 = 56;
const LABEL_ABOVE_BAR: u32 = 10;
const PANEL_GAP: u32 = 76;

const BLUE: Colour = [0x00, 0x5a, 0x9c];
const ORANGE: Colour = [0xe6, 0x9f, 0x00];
const DARK_ORANGE: Colour = [0x8a, 0x5a, 0x00];
const RED: Colour = [0xc2, 0x36, 0x2b];
const DARK_GREY: Colour = [0x4b, 0x53, 0x5c];
const INK: Colour = [0x1b, 0x1f, 0x24];

const TEXT: Pen = Pen { size: 27.0, is_bold: false, colour: INK };
const HEADING: Pen = Pen { is_bold: true, ..TEXT };
const TITLE: Pen = Pen { size: 30.0, ..HEADING };
const LABEL: Pen = Pen { size: 25.0, ..TEXT };
const FIGURE: Pen = Pen { is_bold: true, ..LABEL };

/// The two parts of all links, each with its name.
type Split = [(&'static str, u64); 2];

/// A panel's title and its bars.
type Panel = (&'static str, Vec<ChartBar>);

struct ChartBar {
    label: String,
    figure: u64,
    /// The figure's unit. It is given only where the label could suggest another unit.
    unit: Option<&'static str>,
    colour: Colour,
}

impl ChartBar {
    fn new(label: impl ToString, figure: u64, colour: Colour) -> Self {
        Self { label: label.to_string(), figure, unit: None, colour }
    }
}

pub fn draw_report(report: &Report) -> io::Result<Vec<u8>> {
    let audit = &report.audit;
    let trend = if report.trend.len() >= TREND_FROM_ENTRIES { report.trend.as_slice() } else { &[] };
    let panels = [("Pages by clicks from home", depths(audit)), ("Problems by kind", problems(audit)?), hosts(audit)];
    let split = match &audit.backlinks {
        Some(backlinks) => [
            ("Live and followed", backlinks.live_followed),
            ("Lost or not followed", backlinks.links - backlinks.live_followed),
        ],
        None => by_side(audit.totals.counts),
    };
    render(audit.site.host(), split, by_date(trend).into_iter().chain(panels))
}

/// Draws the trend alone, or returns `None` if the series is empty.
pub fn draw_trend(site: &str, trend: &[TrendPoint]) -> io::Result<Option<Vec<u8>>> {
    trend.last().map(|latest| render(site, by_side(latest.counts), by_date(trend))).transpose()
}

fn by_side(counts: Counts) -> Split {
    [("Internal", counts.internal), ("External", counts.external)]
}

fn by_date(trend: &[TrendPoint]) -> [Panel; 2] {
    // An unfinished crawl is left out, because its lower figures would look like a fix.
    let whole: Vec<&TrendPoint> = trend.iter().filter(|point| !point.is_partial).collect();
    let latest = &whole[whole.len().saturating_sub(MOST_BARS)..];
    let bars = |figure: fn(&TrendPoint) -> u64, colour: Colour| {
        latest.iter().map(|point| ChartBar::new(point.observed_at.date, figure(point), colour)).collect()
    };
    [
        ("Open problems over time", bars(|point| point.open_problems, RED)),
        ("Links over time", bars(|point| point.counts.total(), BLUE)),
    ]
}

fn depths(audit: &Audit) -> Vec<ChartBar> {
    let bar =
        |(depth, figure): (Depth, u64)| ChartBar::new(depth, figure, if depth.is_buried() { ORANGE } else { BLUE });
    audit.structure.iter().flat_map(|structure| structure.by_depth()).map(bar).collect()
}

fn problems(audit: &Audit) -> io::Result<Vec<ChartBar>> {
    let mut findings = summary::problem_findings(audit)?;
    findings.sort_unstable();
    let mut kinds: Vec<&[Finding]> = findings.chunk_by(|a, b| a == b).collect();
    kinds.sort_by_key(|alike| (alike[0].severity(), Reverse(alike.len())));
    let bar = |alike: &[Finding]| ChartBar {
        label: summary::heading_of(alike[0]),
        figure: alike.len() as u64,
        unit: Some("problem"),
        colour: if alike[0].severity() == Severity::Error { RED } else { ORANGE },
    };
    Ok(kinds.into_iter().take(MOST_BARS).map(bar).collect())
}

fn hosts(audit: &Audit) -> Panel {
    let has_sitewide = audit.hosts.iter().any(|host| host.sitewide_links > 0);
    let (title, mut hosts): (&str, Vec<(&str, u64)>) = match &audit.backlinks {
        Some(backlinks) => {
            ("Links from each site", backlinks.hosts.iter().map(|host| (host.name.as_str(), host.links)).collect())
        }
        None => (
            if has_sitewide { "Links to other sites, apart from sitewide ones" } else { "Links to other sites" },
            audit.hosts.iter().map(|host| (&*host.host, u64::from(host.links - host.sitewide_links))).collect(),
        ),
    };
    hosts.retain(|(_, links)| *links > 0);
    hosts.sort_by_key(|(_, links)| Reverse(*links));
    let bar = |(host, figure): (&str, u64)| ChartBar::new(printable(&clip(host, LABEL_CHARS)), figure, ORANGE);
    (title, hosts.into_iter().take(MOST_BARS).map(bar).collect())
}

fn render(site: &str, split: Split, panels: impl IntoIterator<Item = Panel>) -> io::Result<Vec<u8>> {
    let panels: Vec<Panel> = panels.into_iter().filter(|(_, bars)| !bars.is_empty()).collect();
    let height_of = |(_, bars): &Panel| ROW_HEIGHT * bars.len() as u32 + PANEL_GAP;
    let height = FIRST_PANEL_Y + panels.iter().map(height_of).sum::<u32>() - PANEL_GAP / 2;
    let mut canvas = Canvas::new(WIDTH, height)?;
    draw_totals(&mut canvas, site, split);
    let mut y = FIRST_PANEL_Y;
    for panel in &panels {
        draw_panel(&mut canvas, y, panel);
        y += height_of(panel);
    }
    canvas.to_png()
}

fn draw_totals(canvas: &mut Canvas, site: &str, split: Split) {
    let [(left_name, left_links), (right_name, right_links)] = split;
    let total = left_links + right_links;
    canvas.text(LEFT, SITE_Y, TITLE, &printable(&clip(site, LABEL_CHARS)));
    canvas.text(LEFT, TOTAL_Y, Pen { colour: DARK_GREY, ..TEXT }, &counted(total, "link"));
    canvas.rectangle((MARGIN, SPLIT_Y), (BAR_WIDTH, SPLIT_HEIGHT), ORANGE);
    canvas.rectangle((MARGIN, SPLIT_Y), (bar_width(left_links, total), SPLIT_HEIGHT), BLUE);
    let [left_share, right_share] = summary::shares(Counts::new(left_links, right_links));
    canvas.text(LEFT, SIDE_NAME_Y, Pen { colour: BLUE, ..HEADING }, left_name);
    canvas.text(LEFT, SIDE_COUNT_Y, TEXT, &format!("{} ({left_share})", grouped(left_links)));
    canvas.text(RIGHT, SIDE_NAME_Y, Pen { colour: DARK_ORANGE, ..HEADING }, right_name);
    canvas.text(RIGHT, SIDE_COUNT_Y, TEXT, &format!("{} ({right_share})", grouped(right_links)));
}

fn draw_panel(canvas: &mut Canvas, top: u32, (title, bars): &Panel) {
    canvas.text(LEFT, top, HEADING, title);
    let most = bars.iter().map(|bar| bar.figure).max().unwrap_or_default();
    for (row, bar) in (1..).zip(bars) {
        let y = top + row * ROW_HEIGHT;
        canvas.text(LEFT, y - LABEL_ABOVE_BAR, LABEL, &bar.label);
        let figure = bar.unit.map_or_else(|| grouped(bar.figure), |unit| counted(bar.figure, unit));
        canvas.text(RIGHT, y - LABEL_ABOVE_BAR, FIGURE, &figure);
        canvas.rectangle((MARGIN, y), (bar_width(bar.figure, most).max(THINNEST_BAR), BAR_HEIGHT), bar.colour);
    }
}

fn bar_width(part: u64, whole: u64) -> u32 {
    (part * u64::from(BAR_WIDTH) / whole.max(1)) as u32
}
