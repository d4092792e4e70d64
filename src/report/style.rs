//! Numbers as the user's own file has them: with its currency or unit, and its decimal mark.

use crate::cases::{Cases, Column, Notation, Values, is_currency};
use crate::output::count;

/// Bare numbers get their digits grouped from here. Smaller ones may be years.
const GROUPED_FROM: f64 = 10_000.0;
/// The decimals of a value beyond which it shows only the noise of floating point.
const MOST_DECIMALS: usize = 12;

/// How the values of one column are written.
pub struct Style<'a> {
    column: &'a Column,
    has_decimal_comma: bool,
    is_grouped: bool,
    /// None for as many as a value has.
    decimals: Option<usize>,
}

impl<'a> Style<'a> {
    /// For values as they are.
    pub fn of(cases: &Cases, column: &'a Column) -> Style<'a> {
        let is_grouped = matches!(column.notation, Notation::Unit(_));
        Style { column, has_decimal_comma: cases.attributes.conventions.decimal_comma, is_grouped, decimals: None }
    }

    /// For labels of about this `size`, with three digits for a difference as large as `width`. All get the same
    /// decimals, so that a reader can add them up.
    pub fn of_target(cases: &'a Cases, size: f64, width: f64) -> Style<'a> {
        let style = Style::of(cases, &cases.target);
        let width = [width.abs(), size.abs() / 10.0, 1.0].into_iter().find(|width| width.is_normal()).unwrap_or(1.0);
        let decimals = (2.0 - (width * style.factor()).log10().floor()).max(0.0) as usize;
        Style {
            is_grouped: style.is_grouped || size.abs() >= GROUPED_FROM,
            decimals: Some(if decimals == 1 && is_currency(style.unit()) { 2 } else { decimals }),
            ..style
        }
    }

    fn unit(&self) -> &str {
        if let Notation::Unit(unit) = &self.column.notation { unit } else { "" }
    }

    fn factor(&self) -> f64 {
        if self.unit() == "%" { 100.0 } else { 1.0 }
    }

    /// A cell of the column, from its [`Column::text`].
    pub fn cell(&self, text: &str) -> String {
        match (&self.column.values, text.parse()) {
            (Values::Numbers(_), Ok(number)) => self.value(number),
            _ => text.into(),
        }
    }

    pub fn value(&self, value: f64) -> String {
        if self.column.holds_dates() {
            return self.column.number_text(value);
        }
        format!("{}{}", if self.is_negative(value) { "-" } else { "" }, self.size(value))
    }

    /// A difference of two values, with its sign.
    pub fn change(&self, change: f64) -> String {
        let size = self.size(change);
        format!("{}{size}", sign(change, &self.digits(change)))
    }

    /// The change that a factor makes, as a percentage with its sign.
    pub fn factor_change(&self, factor: f64) -> String {
        let size = self.share((factor - 1.0).abs());
        format!("{}{size}", sign(factor - 1.0, &size))
    }

    pub fn share(&self, share: f64) -> String {
        self.marked(format!("{:.1}%", 100.0 * share))
    }

    fn is_negative(&self, value: f64) -> bool {
        sign(value, &self.digits(value)) == "-"
    }

    /// A value or a difference without its sign.
    pub fn size(&self, value: f64) -> String {
        let digits = self.marked(self.digits(value));
        match self.unit() {
            "" if self.column.holds_dates() => format!("{digits} days"),
            "" => digits,
            "%" => format!("{digits}%"),
            unit if !is_currency(unit) || self.has_decimal_comma || unit.contains(char::is_lowercase) => {
                format!("{digits} {unit}")
            }
            code if code.ends_with(char::is_alphabetic) => format!("{code} {digits}"),
            sign => format!("{sign}{digits}"),
        }
    }

    fn digits(&self, value: f64) -> String {
        let size = value.abs() * self.factor();
        let plain = match self.decimals {
            Some(decimals) => format!("{size:.decimals$}"),
            None if self.factor() == 1.0 => size.to_string(),
            None => format!("{size:.MOST_DECIMALS$}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        };
        let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
        match whole.parse::<u128>() {
            Ok(whole) if self.is_grouped => count(whole) + fraction,
            _ => plain,
        }
    }

    /// A number that was written with a decimal point, with the file's marks.
    pub fn marked(&self, text: String) -> String {
        let swapped = |letter| match letter {
            '.' => ',',
            ',' => '.',
            other => other,
        };
        if self.has_decimal_comma { text.chars().map(swapped).collect() } else { text }
    }
}

/// What rounds to zero has none.
fn sign(value: f64, digits: &str) -> &'static str {
    match digits.contains(|letter| matches!(letter, '1'..='9')) {
        false => "",
        true if value < 0.0 => "-",
        true => "+",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::{ReadOptions, read_cases_from};

    #[test]
    fn labels_are_written_as_their_file_has_them() {
        let written = |file: &str, value: f64, width: f64| {
            let cases = read_cases_from(file.as_bytes(), "file", &ReadOptions::default()).unwrap().cases;
            let style = Style::of_target(&cases, value, width);
            [style.value(value), style.change(-width), style.change(-width * 1e-4)]
        };
        assert_eq!(written("a,y\n1,$5\n2,$7\n", 1234.4, 300.0), ["$1,234", "-$300", "$0"]);
        assert_eq!(written("a;y\n1;1.005,50 €\n2;7,25 €\n", 1234.5, 30.0), ["1.234,50 €", "-30,00 €", "0,00 €"]);
        assert_eq!(written("a,y\n1,5%\n2,7%\n", 0.0612, 0.02), ["6.12%", "-2.00%", "0.00%"]);
        assert_eq!(written("a,y\n1,5\n2,7\n", -182_537.2, 6e3), ["-182,537", "-6,000", "-1"]);
    }
}
