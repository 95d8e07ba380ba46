//! How much memory an audit will take at its peak, with its report, its comparison and its entry in history.
//!
//! `tests/bench/memory` holds these figures to what the service really takes.

/// Of each: the bytes for one, and how often its text is held.
const ROW: Cost = Cost { each: 48, copies: 0 };
const PAGE: Cost = Cost { each: 450, copies: 7 };
const HOST: Cost = Cost { each: 260, copies: 3 };
const POINTER: Cost = Cost { each: 360, copies: 1 };
const RANKED: Cost = Cost { each: 120, copies: 1 };
const REFERENCE: Cost = Cost { each: 64, copies: 0 };
const ISSUE: Cost = Cost { each: 420, copies: 0 };

struct Cost {
    each: u64,
    copies: u64,
}

impl Cost {
    fn of(&self, held: Held) -> u64 {
        self.each * held.items + self.copies * held.text_bytes
    }
}

/// Some items that stay in memory.
#[derive(Debug, Clone, Copy, Default)]
pub struct Held {
    items: u64,
    text_bytes: u64,
}

impl Held {
    fn without_text(items: u64) -> Self {
        Self { items, text_bytes: 0 }
    }

    pub fn add(&mut self, text: &str) {
        self.items += 1;
        self.text_bytes += text.len() as u64;
    }
}

/// What a tally holds, besides its findings.
pub struct Tallied {
    pub rows: u64,
    pub pages: Held,
    pub hosts: Held,
    pub pointers: Held,
    pub rankings: [Held; 3],
}

pub fn of_rows(Tallied { rows, pages, hosts, pointers, rankings }: Tallied) -> u64 {
    let rankings: u64 = rankings.into_iter().map(|held| RANKED.of(held)).sum();
    ROW.of(Held::without_text(rows)) + PAGE.of(pages) + HOST.of(hosts) + POINTER.of(pointers) + rankings
}

pub fn of_findings(references: usize, issues: usize) -> u64 {
    REFERENCE.of(Held::without_text(references as u64)) + ISSUE.of(Held::without_text(issues as u64))
}
