//! Addresses, and the patterns that settings have for them.

use lettre::Address;

pub fn is_address(text: &str) -> bool {
    text.parse::<Address>().is_ok()
}

/// Returns true for an address or an `@domain`.
pub fn is_pattern(text: &str) -> bool {
    is_address(text) || (text.starts_with('@') && is_address(&format!("anyone{text}")))
}

/// Returns the part after the `@`. A bare domain is returned as it is.
pub fn domain_of(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or_default()
}

/// Returns true if the pattern covers the address. A pattern is an address, `@domain` or `*`.
pub fn matches(pattern: &str, address: &str) -> bool {
    let domain = address.rfind('@').and_then(|at| address.get(at..)).unwrap_or_default();
    pattern == "*" || pattern.eq_ignore_ascii_case(address) || pattern.eq_ignore_ascii_case(domain)
}
