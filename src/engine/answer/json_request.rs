//! Finds the faults of a JSON request without counting it, so that a program hears of them at once.

use crate::budget::Budget;
use crate::link::Site;
use crate::read::{self, RawLink, Sink};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem};

pub fn check_json_request(blob: Blob, budget: &Budget) -> Outcome<()> {
    let document = read::json_request(blob, budget)?;
    let Some(domain) = &document.head.domain else {
        return Err(Problem::invalid("`domain` is missing. Give the site, such as `example.com`.").into());
    };
    let mut check = Check { site: &domain.site, links: 0, budget };
    document.read(&mut check, budget)?;
    if check.links == 0 {
        return Err(Problem::invalid("`urls` is empty, so there is nothing to count.").into());
    }
    Ok(())
}

struct Check<'a> {
    site: &'a Site,
    links: u64,
    budget: &'a Budget,
}

impl Sink for Check<'_> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        let index = self.links;
        self.links += 1;
        self.budget.limits.check_links(self.links)?;
        self.budget.spend_address(self.site.base().as_str().len())?;
        self.site.classify(link.url).map_err(|problem| Problem::invalid(say!("`urls[{}]`: {}", index, problem)))?;
        Ok(())
    }
}
