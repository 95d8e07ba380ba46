//! Keeps a site's old hosts, sections and rules for its next reports, and says so.

use std::collections::HashSet;

use linktally_engine::read::{Remembered, Rule, SiteOptions};
use linktally_engine::report::Report;
use linktally_engine::say;
use linktally_engine::words::{Note, Sentence, quote, some_of};

use super::memory::{Memory, Trust};

const NAMED_RULES: usize = 10;

impl Memory {
    /// Those that are applied are stored again, so that they last as long as they are used.
    pub(super) fn keep_options(&mut self, report: &mut Report, remembered: &Remembered) {
        let (site, mut now) = (report.audit.site.host().to_owned(), report.for_history.options.clone());
        let before = remembered.get(&site).cloned().unwrap_or_default();
        if report.for_history.is_left_out || [&before, &now] == [&SiteOptions::default(); 2] {
            return;
        }
        if self.trust != Trust::Everything && before.accept != now.accept {
            let wanted = std::mem::replace(&mut now.accept, before.accept.clone());
            self.told.push(say!("In this reply alone, {}.", change_of_rules(&before.accept, &wanted)));
            self.held_back.push(say!("keep this change to the rules of {}", quote(&site)));
        }
        if self.trust == Trust::Nothing {
            self.held_back.extend((before != now).then(|| say!("keep these options for {}", quote(&site))));
            return;
        }
        let lists =
            [("old host", "old", &before.old, &now.old), ("section", "sections", &before.sections, &now.sections)];
        for (what, name, _, now) in lists.into_iter().filter(|(_, _, before, now)| before != now) {
            report.audit.notes.push(Note::routine(match now.is_empty() {
                true => say!("No {} is remembered for this site any more.", what),
                false => say!("The {}s are remembered for this site's next reports. `{}: none` ends that.", what, name),
            }));
        }
        if before.accept != now.accept {
            let change = change_of_rules(&before.accept, &now.accept);
            self.told.push(match now.accept.is_empty() {
                true => say!("From now on, {}.", change),
                false => say!("From now on, {}. To undo that, send `accept: none`, which ends every rule.", change),
            });
        }
        self.changes.site_options.insert(site, now);
    }
}

fn change_of_rules(before: &[Rule], now: &[Rule]) -> Sentence {
    let known: HashSet<&Rule> = before.iter().collect();
    let added: Vec<&Rule> = now.iter().filter(|rule| !known.contains(rule)).collect();
    let named = some_of(added.iter().take(NAMED_RULES).map(ToString::to_string), added.len() as u64);
    match (now.len() - added.len() < before.len(), added.is_empty()) {
        (true, true) => say!("the site's earlier rules have ended"),
        (true, false) => say!("the site's earlier rules have ended, and these are accepted as known: {}", named),
        (false, _) => say!("these are accepted as known: {}", named),
    }
}
