//! The report's bar charts. They are SVG, since the content security policy allows no `style` attribute.

use crate::audit::Audit;
use crate::report::model::TrendPoint;

const LATEST_ENTRIES: usize = 12;
const PERCENT: f64 = 100.0;

pub struct Figure {
    pub title: &'static str,
    pub bars: Vec<FigureBar>,
}

pub struct FigureBar {
    pub label: String,
    pub count: u64,
    /// The CSS class that colours the bar.
    pub tone: &'static str,
}

impl Figure {
    pub fn percent(&self, bar: &FigureBar) -> f64 {
        let most = self.bars.iter().map(|bar| bar.count).max().unwrap_or_default();
        PERCENT * bar.count as f64 / most.max(1) as f64
    }
}

pub fn depths(audit: &Audit) -> Option<Figure> {
    let bars = audit.structure.as_ref()?.by_depth().into_iter().map(|(depth, count)| FigureBar {
        label: depth.to_string(),
        count,
        tone: if depth.is_buried() { "warning" } else { "internal" },
    });
    Some(Figure { title: "Pages by clicks from home", bars: bars.collect() })
}

pub fn trend(trend: &[TrendPoint]) -> Vec<Figure> {
    // An unfinished crawl is left out, because its missing problems would look like a fix.
    let trend: Vec<&TrendPoint> = trend.iter().filter(|point| !point.is_partial).collect();
    if trend.len() < 2 {
        return Vec::new();
    }
    let latest = &trend[trend.len().saturating_sub(LATEST_ENTRIES)..];
    let figure = |title: &'static str, tone: &'static str, count: fn(&TrendPoint) -> u64| {
        let bar =
            |point: &TrendPoint| FigureBar { label: point.observed_at.date.to_string(), count: count(point), tone };
        Figure { title, bars: latest.iter().copied().map(bar).collect() }
    };
    vec![
        figure("Open problems over time", "error", |point| point.open_problems),
        figure("Links over time", "internal", |point| point.counts.total()),
    ]
}
