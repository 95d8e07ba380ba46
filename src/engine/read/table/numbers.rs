//! Parses figures as spreadsheets and dashboards write them, in any locale.

use super::names::narrow;

const DIGITS_IN_A_GROUP: usize = 3;
const SUFFIXES: [(char, f64); 3] = [('k', 1e3), ('K', 1e3), ('M', 1e6)];
const BEST_RATING: f64 = 100.0;
/// A count may be this far from a whole number, because `1.1K` is not exactly 1,100 in binary.
const ROUNDING_ERROR: f64 = 1e-6;

/// Parses a whole number, such as `1,234`, `12.00` or `1.2K`. Returns `None` for `12.5` and `<10`.
pub fn count(cell: &str) -> Option<u32> {
    cell.parse().ok().or_else(|| {
        let number = number(cell).filter(|number| *number <= f64::from(u32::MAX))?;
        ((number - number.round()).abs() < ROUNDING_ERROR).then_some(number.round() as u32)
    })
}

/// Parses a rating. It is at most 100, so a dot or a comma in it is always the decimal mark.
pub fn rating(cell: &str) -> Option<u8> {
    let rating: f64 = cell.replace(',', ".").parse().ok()?;
    (0.0..=BEST_RATING).contains(&rating).then_some(rating.round() as u8)
}

pub fn number(cell: &str) -> Option<f64> {
    let text = narrow(cell).replace([' ', '\u{a0}', '\u{202f}', '\'', '’'], "");
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let suffixed = SUFFIXES.iter().find_map(|(suffix, factor)| Some((text.strip_suffix(*suffix)?, *factor)));
    let (digits, factor) = suffixed.unwrap_or((&text, 1.0));
    let decimal_mark = digits.rfind(['.', ',']).filter(|at| suffixed.is_some() || !ends_a_group(digits, *at));
    let (whole, fraction) = decimal_mark.map_or((digits, ""), |at| (&digits[..at], &digits[at + 1..]));
    let is_grouped = whole.rsplit_once(['.', ',']).is_none_or(|(_, last)| last.len() == DIGITS_IN_A_GROUP);
    let plain = whole.replace(['.', ','], "") + if fraction.is_empty() { "" } else { "." } + fraction;
    plain.parse::<f64>().ok().filter(|_| is_grouped).map(|number| number * factor)
}

/// Returns whether the mark at offset `at` separates thousands, as in `1,200` and `1.200.000`, but not in `0.125` or
/// `1,200.000`.
fn ends_a_group(digits: &str, at: usize) -> bool {
    let (before, from_mark) = digits.split_at(at);
    let other_mark = if from_mark.starts_with('.') { ',' } else { '.' };
    let first_group = before.find(['.', ',']).unwrap_or(before.len());
    from_mark.len() == 1 + DIGITS_IN_A_GROUP
        && first_group <= DIGITS_IN_A_GROUP
        && !before.starts_with('0')
        && !before.contains(other_mark)
}

/// Returns true for `1,234.5`, `1 234` and `7.3%`, but not for a date.
pub fn is_number(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['-', '+', '<']).trim_end_matches(['%', 'k', 'K', 'M']).trim();
    let is_part = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’');
    let has_thousands = digits.split('.').skip(1).all(|group| group.len() == "000".len());
    let is_dotted_date = digits.matches('.').count() == 2 && digits.len() == "07.12.2026".len() && !has_thousands;
    digits.starts_with(|c: char| c.is_ascii_digit()) && digits.chars().all(is_part) && !is_dotted_date
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_read_as_what_it_says_or_not_at_all() {
        for cell in ["1200", "1,200", "1.200", "1 200", "1200.00", "1200,000", "1.200,00", "1.2K", "1,2 k", "1.2E+03"] {
            assert_eq!(count(cell), Some(1200), "{cell}");
        }
        for cell in ["12.5", "<10", "many", "07.12.2026", "1.2.3", "12%", "-3", ""] {
            assert_eq!(count(cell), None, "{cell}");
        }
    }
}
