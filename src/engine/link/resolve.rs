//! Resolving a link against the address of its page, as a browser does.

use std::sync::LazyLock;

use url::{ParseError, Url};

use super::address::{Base, Resolved};
use super::shortcut;

impl Base {
    #[inline]
    pub fn resolve(&self, link: &str, out: &mut Resolved) -> Result<(), ParseError> {
        if shortcut::resolve(self, link, out).is_none() {
            *out = self.resolve_in_full(link)?;
        }
        Ok(())
    }
}

impl Resolved {
    /// Reads an absolute URL.
    pub fn parse(&mut self, url: &str) -> Result<(), ParseError> {
        static NOWHERE: LazyLock<Option<Base>> = LazyLock::new(|| Url::parse("about:blank").ok().map(Base::new));
        NOWHERE.as_ref().ok_or(ParseError::RelativeUrlWithoutBase)?.resolve(url, self)
    }
}
