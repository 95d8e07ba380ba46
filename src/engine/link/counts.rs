//! Totals, and ratios that always sum to one.

use std::fmt;

use serde::ser::{Serialize, Serializer};
use serde_json::Value;

use super::Classification;

const MILLION: u64 = 1_000_000;

/// How many links are internal and how many external.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Links that stay on the site.
    pub internal: u64,
    /// All other links.
    pub external: u64,
}

impl Counts {
    #[doc(hidden)]
    pub fn new(internal: u64, external: u64) -> Self {
        Self { internal, external }
    }

    /// Internal and external links together.
    pub fn total(&self) -> u64 {
        self.internal + self.external
    }

    /// The internal share, rounded half up to six decimals.
    pub fn internal_ratio(&self) -> f64 {
        self.ratios().0.into()
    }

    /// One minus [`internal_ratio`](Self::internal_ratio), to six decimals.
    pub fn external_ratio(&self) -> f64 {
        self.ratios().1.into()
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.internal += other.internal;
        self.external += other.external;
    }

    pub(crate) fn add(&mut self, classification: Classification) {
        match classification {
            Classification::Internal => self.internal += 1,
            Classification::External => self.external += 1,
        }
    }

    /// Returns the keys and values that every JSON object with totals has.
    pub(crate) fn members(&self) -> [(&'static str, Value); 5] {
        [
            ("total_links", self.total().into()),
            ("internal_links", self.internal.into()),
            ("external_links", self.external.into()),
            ("internal_ratio", self.internal_ratio().into()),
            ("external_ratio", self.external_ratio().into()),
        ]
    }

    pub(crate) fn ratios(&self) -> (Ratio, Ratio) {
        let total = self.total().max(1);
        let internal = (2 * self.internal * MILLION + total) / (2 * total);
        (Ratio(internal), Ratio(MILLION - internal))
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.members())
    }
}

/// A share, in millionths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ratio(u64);

impl From<Ratio> for f64 {
    fn from(ratio: Ratio) -> Self {
        ratio.0 as Self / MILLION as Self
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_rounds_up_and_the_rest_is_subtracted() {
        let (internal, external) = Counts { internal: 1, external: 127 }.ratios();
        assert_eq!([internal.to_string(), external.to_string()], ["0.007813", "0.992187"]);
    }

    #[test]
    fn a_tiny_ratio_is_written_without_an_exponent() {
        assert_eq!(Counts { internal: 1, external: 999_999 }.ratios().0.to_string(), "0.000001");
    }
}
