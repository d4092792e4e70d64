//! Numbers as a spreadsheet formats them.

use crate::read::Decimal;

const MINUS: [char; 3] = ['-', '−', '–'];
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A number, which may be infinite, and the currency, unit or `%` that stood beside it.
#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub value: f64,
    pub unit: &'a str,
}

pub fn parse(cell: &str, decimal: Decimal) -> Option<Number<'_>> {
    if (decimal == Decimal::Point || !cell.contains('.'))
        && let Ok(value) = cell.parse::<f64>()
    {
        return (!value.is_nan()).then_some(Number { value, unit: "" });
    }
    if cell.trim_start_matches(MINUS) == "∞" {
        return Some(Number { value: f64::INFINITY, unit: "" });
    }
    // `4+` is an open end, or a grade.
    if !cell.bytes().any(|byte| byte.is_ascii_digit()) || cell.ends_with('+') {
        return None;
    }
    let bracketed = cell.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
    let mut minuses = usize::from(bracketed.is_some());
    let mut unsigned = |text| {
        let stripped = str::strip_prefix(text, MINUS).or_else(|| str::strip_suffix(text, MINUS));
        minuses += usize::from(stripped.is_some());
        stripped.or_else(|| str::strip_prefix(text, '+')).unwrap_or(text).trim()
    };
    let text = unsigned(bracketed.unwrap_or(cell));
    let start = text.find(|letter: char| letter.is_ascii_digit() || matches!(letter, '.' | ','))?;
    let end = text.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    let (before, digits, after) = (unsigned(&text[..start]), text.get(start..end)?, unsigned(&text[end..]));
    let unit = match (before, after) {
        ("", unit) if matches!(unit, "" | "%") || is_currency(unit) || is_word(unit) => unit,
        (currency, "") if is_currency(currency) => currency,
        _ => return None,
    };
    let value = magnitude(digits, decimal, unit == "%")?;
    (minuses < 2).then_some(Number { value: if minuses == 1 { -value } else { value }, unit })
}

pub fn parse_either(cell: &str) -> Option<Number<'_>> {
    parse(cell, Decimal::Point).or_else(|| parse(cell, Decimal::Comma))
}

pub fn is_currency(unit: &str) -> bool {
    let sign = unit.trim_matches(|letter: char| letter.is_ascii_uppercase());
    let is_sign = |letter| matches!(letter, '$' | '¢'..='¥' | '₠'..='₿' | '฿' | '￥');
    unit.len() <= 5 && sign.chars().count() == 1 && sign.starts_with(is_sign)
        || matches!(unit, "USD" | "EUR" | "GBP" | "CHF" | "JPY" | "CNY" | "INR" | "CAD" | "AUD" | "kr" | "zł" | "Kč")
}

/// Whether a unit is a word such as `kg`, which could as well be the end of a symbol.
pub fn is_word(unit: &str) -> bool {
    unit.len() <= 12
        && unit.starts_with(|letter: char| letter.is_alphabetic() || letter == '°')
        && unit.chars().all(|letter| letter.is_alphabetic() || "°/²³".contains(letter))
        && !is_currency(unit)
}

fn magnitude(digits: &str, decimal: Decimal, percent: bool) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (digits, exponent) = match digits.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, exponent.parse::<i16>().ok()?),
        None => (digits, 0),
    };
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let mut plain = String::with_capacity(digits.len() + 8);
    match whole.chars().find(|letter| !letter.is_ascii_digit()) {
        None => plain.push_str(whole),
        Some(gap) if (gap == other || GROUPING.contains(&gap)) && is_grouped(whole, gap) => {
            plain.extend(whole.split(gap))
        }
        Some(_) => return None,
    }
    plain.extend([".", fraction]);
    // Moving the exponent gives 12.3% the very bits of 0.123, which a division would not.
    let exponent = i32::from(exponent) - if percent { 2 } else { 0 };
    if exponent != 0 {
        plain.extend(["e", &exponent.to_string()]);
    }
    plain.parse().ok()
}

/// Groups of three digits, or the Indian groups of two before the last three. `0,000` is zero with either mark.
fn is_grouped(whole: &str, gap: char) -> bool {
    let mut groups = whole.split(gap);
    let (first, last) = (groups.next().unwrap_or_default(), groups.next_back().unwrap_or_default());
    (1..=3).contains(&first.len())
        && (!first.starts_with('0') || whole.chars().all(|letter| letter == '0' || letter == gap))
        && last.len() == 3
        && groups.all(|group| group.len() == 3 || group.len() == 2 && gap == ',')
        && whole.chars().all(|letter| letter.is_ascii_digit() || letter == gap)
}

/// A number that a format holds as such, in the form in which the text beside it is read.
pub fn text(number: impl ToString, decimal: Option<Decimal>) -> String {
    let text = number.to_string();
    if decimal == Some(Decimal::Comma) { text.replace('.', ",") } else { text }
}
