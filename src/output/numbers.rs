//! Numbers as a person reads them.

/// A number with about four significant digits, and all its whole ones.
pub fn number(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e12).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let decimals = if value == 0.0 { 0 } else { (3 - value.abs().log10().floor() as i32).max(0) as usize };
    let text = format!("{:.decimals$}", value + 0.0);
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}

/// A whole number with commas between its thousands.
pub fn count(value: impl TryInto<u128>) -> String {
    let digits = value.try_into().unwrap_or(u128::MAX).to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A share as a percentage with one decimal.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A level of confidence as the user gave it, such as 90% or 99.95%.
pub fn level(confidence: f64) -> String {
    format!("{}%", (confidence * 1e8).round() / 1e6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        let shown = [0.0, -0.0, 0.123456, 12.0, 99.999, 123456.7, -1.5, 2e-7].map(number);
        assert_eq!(shown, ["0", "0", "0.1235", "12", "100", "123457", "-1.5", "2.000e-7"]);
        assert_eq!([count(999), count(1000), count(12345678)], ["999", "1,000", "12,345,678"]);
    }
}
