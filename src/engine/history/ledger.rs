//! Holds one owner's history for the length of one request. The ledger gathers the request's edits, and answers each
//! read as if they were committed already.

use std::cell::RefCell;
use std::collections::btree_map::{self, BTreeMap};
use std::collections::{HashMap, HashSet};
use std::io;
use std::rc::Rc;

use super::entry::Entry;
use super::figures::SiteHistory;
use super::records::{Edit, HistoryReader, SiteEdit};
use crate::audit::names_a_finding_or_alert;
use crate::read::{Lists, RememberedList, Rule, SiteOptions, check_rules};
use crate::report::Report;
use crate::say;
use crate::words::{Note, Outcome, Sentence, counted, quote, some_of};

/// Entries that are not stored yet get ids from this number on, so that they sort after every stored entry.
pub(super) const FIRST_UNSTORED_ID: i64 = 1 << 52;
const NAMED_RULES: usize = 10;

/// Trust limits how much of the history a request may change. Anyone can forge a mail's sender, so any further change
/// waits for a confirming reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Everything,
    /// The request may add crawls and set their options, but may neither forget a site nor accept an issue.
    Crawls,
    Nothing,
}

/// History is stored either by the service, or by the app on the user's device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Service,
    /// A browser keeps no files, and takes a new site only if its user asks for that.
    Device {
        is_asked: bool,
    },
}

pub struct Ledger {
    pub(super) records: Rc<dyn HistoryReader>,
    pub(super) place: Place,
    /// The request arrived at this time, in milliseconds since 1970.
    pub received_at: i64,
    pub trust: Trust,
    /// This request adds the first entry for each of these sites.
    pub new_sites: Vec<String>,
    /// The reply must include these sentences, which tell of the edits.
    pub told: Vec<Sentence>,
    /// These changes wait for more trust. Each is worded to follow "To", as in "keep these options for example.com".
    pub held_back: Vec<Sentence>,
    pub edits: Vec<SiteEdit>,
    settings: RefCell<HashMap<String, SiteOptions>>,
    pub(super) sites: RefCell<BTreeMap<String, SiteHistory>>,
}

impl Ledger {
    pub fn new(records: Rc<dyn HistoryReader>, place: Place, received_at: i64) -> Self {
        Self {
            records,
            place,
            received_at,
            trust: Trust::Everything,
            new_sites: Vec::new(),
            told: Vec::new(),
            held_back: Vec::new(),
            edits: Vec::new(),
            settings: RefCell::default(),
            sites: RefCell::default(),
        }
    }

    /// Returns a site's settings, including this request's edits so far.
    pub fn settings(&self, site: &str) -> io::Result<SiteOptions> {
        if let Some(settings) = self.settings.borrow().get(site) {
            return Ok(settings.clone());
        }
        let settings = self.records.settings(site)?;
        self.settings.borrow_mut().insert(site.to_owned(), settings.clone());
        Ok(settings)
    }

    /// Runs `work` on a site's history, which is loaded the first time that it is needed.
    pub(super) fn with_site<T>(
        &self,
        site: &str,
        work: impl FnOnce(&mut SiteHistory) -> io::Result<T>,
    ) -> io::Result<T> {
        match self.sites.borrow_mut().entry(site.to_owned()) {
            btree_map::Entry::Occupied(known) => work(known.into_mut()),
            btree_map::Entry::Vacant(unknown) => {
                work(unknown.insert(SiteHistory::load(Rc::clone(&self.records), site, self.settings(site)?.accept)?))
            }
        }
    }

    /// Frees the earlier crawls that were unpacked for comparisons, since writing the reply needs the memory.
    pub(crate) fn drop_unpacked_facts(&mut self) {
        self.sites.get_mut().values_mut().for_each(SiteHistory::drop_unpacked_facts);
    }

    /// Returns whether a site has an entry or a setting.
    pub fn knows(&self, site: &str) -> io::Result<bool> {
        let has_entries = self.with_site(site, |history| Ok(!history.entries.is_empty()))?;
        Ok(has_entries || self.settings(site)? != SiteOptions::default())
    }

    /// Counts the remembered reports of a site.
    pub fn report_count(&self, site: &str) -> io::Result<usize> {
        self.with_site(site, |history| Ok(history.entries.iter().filter(|entry| entry.series.is_listed()).count()))
    }

    /// Returns the entry of a site's latest whole crawl, which may be one that this request has added.
    pub fn latest_crawl(&self, site: &str) -> io::Result<Option<Entry>> {
        self.with_site(site, |history| Ok(history.walk_of_crawls()?.and_then(|walk| walk.baseline)))
    }

    /// Returns the request's edits, followed by edits that cache the figures which it had to work out.
    pub fn into_edits(mut self) -> Vec<SiteEdit> {
        for (site, history) in self.sites.into_inner() {
            let stored = history.fresh_figures.into_iter().filter(|(id, _)| *id < FIRST_UNSTORED_ID);
            let edits = stored.map(|(id, figures)| Edit::CacheFigures(id, figures));
            self.edits.extend(edits.map(|edit| SiteEdit { site: site.clone(), edit }));
        }
        self.edits
    }

    pub fn edit(&mut self, site: &str, edit: Edit) {
        self.edits.push(SiteEdit { site: site.to_owned(), edit });
    }

    /// Returns whether nothing of a report is to be remembered, because the sender said so, or because a device does
    /// not know the site and was not asked to remember it.
    pub(crate) fn leaves_out(&self, report: &Report) -> io::Result<bool> {
        let Place::Device { is_asked } = self.place else { return Ok(report.for_history.is_left_out) };
        let is_wanted = is_asked && report.for_history.fingerprint.is_some();
        Ok(report.for_history.is_left_out || !(is_wanted || self.knows(report.audit.site.host())?))
    }

    /// Makes the edits that a request's `old:`, `sections:` and `accept:` lines ask for.
    pub(crate) fn change_settings(&mut self, report: &mut Report) -> io::Result<()> {
        let site = report.audit.site.host().to_owned();
        let before = self.settings(&site)?;
        let mut now = before.changed_by(&report.for_history.asked);
        now.accept.retain(|rule| names_a_finding_or_alert(rule) || before.accept.contains(rule));
        if self.trust != Trust::Everything && before.accept != now.accept {
            let wanted = std::mem::replace(&mut now.accept, before.accept.clone());
            self.told.push(say!("In this reply alone, {}.", change_of_rules(&before.accept, &wanted)));
            self.held_back.push(say!("keep this change to the rules of {}", quote(&site)));
        }
        if self.trust == Trust::Nothing {
            self.held_back.extend((before != now).then(|| say!("keep these options for {}", quote(&site))));
            return Ok(());
        }
        if before != SiteOptions::default() {
            self.edit(&site, Edit::UseSettings);
        }
        for (option, list) in RememberedList::all().filter(|(option, _)| before.list(option) != now.list(option)) {
            self.edit(&site, Edit::Remove(option.key(), before.list(option).to_vec()));
            self.edit(&site, Edit::Add(option.key(), now.list(option).to_vec()));
            report.audit.notes.push(Note::routine(if now.list(option).is_empty() {
                say!("No {} is remembered for this site any more.", list.noun)
            } else {
                say!(
                    "The {}s are remembered for this site's next reports. `{}: none` ends that.",
                    list.noun,
                    option.name
                )
            }));
        }
        if before.accept != now.accept {
            self.edit_rules(&site, &before.accept, &now.accept);
            let undo =
                (!now.accept.is_empty()).then(|| say!(" To undo that, send `accept: none`, which ends every rule."));
            self.told.push(say!("From now on, {}.{}", change_of_rules(&before.accept, &now.accept), undo));
        }
        self.settings.borrow_mut().insert(site, now);
        Ok(())
    }

    /// Adds and removes rules as a person wrote them. A rule that does not parse, or one too many, changes nothing.
    pub fn change_rules(&mut self, site: &str, added: &[String], removed: &[String]) -> Outcome<()> {
        let parsed = |rules: &[String]| rules.iter().map(|rule| rule.parse()).collect::<Result<Vec<Rule>, _>>();
        let (mut settings, added, removed) = (self.settings(site)?, parsed(added)?, parsed(removed)?);
        let before = &settings.accept;
        let all: Vec<Rule> = before.iter().chain(missing_from(before, &added)).cloned().collect();
        let accept: Vec<Rule> = missing_from(&removed, &all).into_iter().cloned().collect();
        check_rules(accept.len())?;
        self.edit_rules(site, before, &accept);
        settings.accept = accept;
        self.settings.get_mut().insert(site.to_owned(), settings);
        Ok(())
    }

    /// Removes these values from a site's remembered lists, such as its old hosts. Unknown keys are ignored.
    pub fn remove_from_lists(&mut self, site: &str, mut removed: Lists) {
        for (option, _) in RememberedList::all() {
            if let Some(values) = removed.remove(&option.key()) {
                self.edit(site, Edit::Remove(option.key(), values));
            }
        }
    }

    fn edit_rules(&mut self, site: &str, before: &[Rule], now: &[Rule]) {
        let written = |rules: Vec<&Rule>| rules.into_iter().map(Rule::to_string).collect();
        self.edit(site, Edit::Remove(SiteOptions::RULES_KEY.to_owned(), written(missing_from(now, before))));
        self.edit(site, Edit::Add(SiteOptions::RULES_KEY.to_owned(), written(missing_from(before, now))));
        if let Some(history) = self.sites.get_mut().get_mut(site) {
            history.set_rules(now.to_vec());
        }
    }
}

/// Returns the `rules` that are not among the `known` ones.
fn missing_from<'r>(known: &[Rule], rules: &'r [Rule]) -> Vec<&'r Rule> {
    let known: HashSet<&Rule> = known.iter().collect();
    rules.iter().filter(|rule| !known.contains(rule)).collect()
}

fn change_of_rules(before: &[Rule], now: &[Rule]) -> Sentence {
    let added = missing_from(before, now);
    let named = some_of(added.iter().take(NAMED_RULES).map(ToString::to_string), added.len() as u64);
    let ended = missing_from(now, before).len() as u64;
    let ended = (ended > 0)
        .then(|| say!("{} no longer {}", counted(ended, "earlier rule"), if ended == 1 { "applies" } else { "apply" }));
    let added = (!added.is_empty()).then(|| say!("these are ignored as known: {}", named));
    Sentence::join(ended.into_iter().chain(added), ", and ")
}
