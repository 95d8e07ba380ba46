//! Audits one document, for a given site or for the one that its rows are about.

use std::io;

use super::finish::finish;
use super::redirects::{self, ChainTable, RedirectCheck};
use super::result::Audit;
use super::tally::count::count;
use super::tally::site_vote::SiteVote;
use super::tally::whole::{Pass, Recorder, Tally};
use crate::budget::Budget;
use crate::link::Site;
use crate::read::{Document, Options};
use crate::words::Outcome;

/// The first rows nearly always name the right site, so the audit starts on their guess.
const GUESS_ROWS: u64 = 2000;

pub struct AuditJob<'a, R> {
    pub document: &'a Document,
    /// These are the request's own options.
    pub options: &'a Options,
    /// The options may depend on the site, which is not always known beforehand.
    pub options_for: &'a dyn Fn(&Site) -> Outcome<Options>,
    /// Makes the recorder of one pass.
    pub recorder_for: &'a dyn Fn(&Options) -> R,
    /// These are all of the request's documents, some of which may add to a crawl.
    pub companions: &'a [&'a Document],
    /// Opens the Search Console table that is kept for a site, if there is one.
    pub kept_table_for: &'a dyn Fn(&Site) -> io::Result<Option<Document>>,
    /// The audit's facts will be taken, for history or a comparison.
    pub is_for_facts: bool,
    /// The request's earlier documents had this many links, which count towards its limit.
    pub links_before: u64,
    pub budget: &'a Budget,
}

/// Returns the site that a document's rows are about.
pub fn own_site(document: &Document, budget: &Budget) -> Outcome<Site> {
    // A crawl of old URLs is about the site that they lead to.
    let old_urls =
        ChainTable::read(document, None, &Options::default(), budget)?.filter(|table| table.likely_check().is_some());
    old_urls.and_then(|table| table.new_site(&[])).map_or_else(|| site_by_vote(document, budget), Ok)
}

fn site_by_vote(document: &Document, budget: &Budget) -> Outcome<Site> {
    let (all_rows, _) = SiteVote::from_rows(document, u64::MAX, budget)?;
    Ok(all_rows.site()?)
}

impl<R: Recorder> AuditJob<'_, R> {
    pub fn audit(&self, site: Site) -> Outcome<(Audit, R)> {
        self.pass(site, None)
    }

    /// Takes the site from the rows. The audit is repeated only if the whole file disagrees with its first rows.
    pub fn audit_own_site(&self) -> Outcome<(Audit, R)> {
        if let Some(site) = self.site_of_old_urls()? {
            return self.audit(site);
        }
        let (first_rows, has_more) = SiteVote::from_rows(self.document, GUESS_ROWS, self.budget)?;
        if !has_more {
            return self.audit(first_rows.site()?);
        }
        let Ok(guess) = first_rows.site() else { return self.audit(site_by_vote(self.document, self.budget)?) };
        let mut all_rows = SiteVote::new(self.document.shape.evidence);
        let (audit, recorder) = self.pass(guess, Some(&mut all_rows))?;
        if all_rows.site()?.base().as_str() == audit.site.base().as_str() {
            return Ok((audit, recorder));
        }
        self.audit(all_rows.site()?)
    }

    fn site_of_old_urls(&self) -> Outcome<Option<Site>> {
        let Some(table) = ChainTable::read(self.document, None, self.options, self.budget)? else { return Ok(None) };
        redirects::site_of(&table, self.options, self.options_for)
    }

    fn pass(&self, site: Site, vote: Option<&mut SiteVote>) -> Outcome<(Audit, R)> {
        let options = (self.options_for)(&site)?;
        let recorder = (self.recorder_for)(&options);
        let kept_table = (self.kept_table_for)(&site)?;
        let companions: Vec<&Document> = self.companions.iter().copied().chain(&kept_table).collect();
        let (check, likely_check) = match ChainTable::read(self.document, Some(&site), &options, self.budget)? {
            Some(table) => match RedirectCheck::judge(&table, &site, &options, self.companions, self.budget)? {
                Some(check) => (Some(check), None),
                None => (None, redirects::question(&table, &site, &options)),
            },
            None => (None, None),
        };
        let pass = Pass::new(self.document, site, options, self.links_before, self.budget);
        let pass = Pass { is_for_facts: self.is_for_facts, is_redirect_check: check.is_some(), ..pass };
        let mut tally = Tally::new(&pass, vote, recorder);
        let reading = count(&mut tally)?;
        let (audit, recorder) = finish(tally, reading, &companions, check)?;
        Ok((Audit { likely_check, ..audit }, recorder))
    }
}
