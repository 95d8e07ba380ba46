//! What an unverified sender asks for waits until a reply brings its code back.

use std::io;

use linktally_engine::read::SiteOptions;
use linktally_engine::say;
use linktally_engine::words::{counted, quote};

use super::changes::{CODE_BYTES, CODE_CHARS, Wish, rules_in};
use super::memory::{Memory, wait_for};
use crate::reply::Reply;
use crate::store::random_hex;

impl Memory {
    /// Returns the code, which is the same for all wishes of one request.
    pub(super) fn hold_for_confirmation(&mut self, wish: Wish) -> io::Result<String> {
        self.changes.unconfirmed.push(wish);
        let fresh = random_hex::<CODE_BYTES>()?;
        Ok(self.changes.confirmation_code.get_or_insert(fresh).clone())
    }

    pub fn confirmation_code(&self) -> Option<&str> {
        self.changes.confirmation_code.as_deref()
    }

    /// Does what the owner asked for, if `text` holds the code that they were sent.
    ///
    /// `forgotten_site` is set where the reply repeats a `forget`, which must then be the one that waits.
    pub fn confirm(&mut self, text: &str, forgotten_site: Option<&str>) -> anyhow::Result<Option<Reply>> {
        let wishes =
            sqlx::query_as("SELECT site, accept FROM unconfirmed WHERE owner = ? AND instr(?, substr(code, 1, ?))");
        let wishes = wishes.bind(&self.changes.circle.owner).bind(text).bind(CODE_CHARS);
        let mut wishes: Vec<Wish> = wait_for(wishes.fetch_all(&self.history.store.database))?;
        wishes.retain(|wish| forgotten_site.is_none_or(|site| wish.site == site && wish.accept.is_none()));
        if wishes.is_empty() {
            return Ok(None);
        }
        self.changes.confirming_text = Some(text.to_owned());
        let mut remembered = self.site_options()?;
        let mut lines = Vec::new();
        for Wish { site, accept } in wishes {
            let Some(accept) = accept.as_deref().map(rules_in) else { return self.forget(site).map(Some) };
            let rules = counted(accept.len() as u64, "rule");
            lines.push(say!(
                "Confirmed: {} now has {} of known issues. `accept: none` ends them.",
                quote(&site),
                rules
            ));
            let options = SiteOptions { accept, ..remembered.remove(&site).unwrap_or_default() };
            self.changes.site_options.insert(site, options);
        }
        Ok(Some(Reply { is_to_a_command: true, ..Reply::notice(lines) }))
    }
}
