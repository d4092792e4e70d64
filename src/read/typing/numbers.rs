//! Columns of numbers, which must all be on one scale.

use super::{Quantities, TextColumn};
use crate::cases::Notation;
use crate::message::{Phrase, remedy};
use crate::output::quoted;
use crate::read::Decimal;
use crate::read::cell::number::{self, Number};
use crate::read::cells::Cells;
use crate::read::findings::Findings;

/// The unit of a column.
#[derive(Default)]
pub struct Scale {
    pub(super) unit: String,
    /// The largest magnitude among a model's cases, which tells 12 from 12% in a query.
    largest: Option<f64>,
}

impl Scale {
    pub(super) fn with_unit(unit: &str) -> Scale {
        Scale { unit: unit.to_owned(), largest: None }
    }

    /// The scale of a model's column.
    pub fn of(numbers: &[f64], notation: &Notation) -> Scale {
        let unit = if let Notation::Unit(unit) = notation { unit.clone() } else { String::new() };
        Scale { unit, largest: Some(numbers.iter().fold(0.0, |largest, number| number.abs().max(largest))) }
    }

    pub(super) fn notation(self) -> Notation {
        if self.unit.is_empty() { Notation::Plain } else { Notation::Unit(self.unit) }
    }

    /// Whether a number is plainly on this scale. Bare numbers take on the first currency among them.
    fn admits(&mut self, number: Number) -> bool {
        match (self.unit.as_str(), number.unit) {
            ("", "") => true,
            (ours, theirs) if ours == theirs => true,
            ("%", "") => number.value.abs() <= self.largest.unwrap_or(0.0).max(1.0),
            ("", "%") => self.largest.is_some_and(|largest| largest <= 1.0),
            (ours, "") => self.largest.is_some() || number.value == 0.0 || number::is_currency(ours),
            ("", theirs) if number::is_currency(theirs) => {
                self.unit = theirs.to_owned();
                true
            }
            _ => false,
        }
    }

    /// What a cell on this scale is, for a message.
    pub(super) fn expects(&self, decimal: Decimal) -> String {
        let comma = if decimal == Decimal::Comma { " with a decimal comma" } else { "" };
        match self.unit.as_str() {
            "" => format!("a plain number{comma}"),
            "%" => format!("a percentage{comma}"),
            unit => format!("a number of {}{comma}", quoted(unit)),
        }
    }
}

impl TextColumn<'_> {
    pub(super) fn try_numbers(self, decimal: Decimal, scale: &mut Scale) -> Quantities {
        if let (Cells::Floats(numbers, _), "") = (self.cells, scale.unit.as_str()) {
            let known = |&number: &f64| if self.missing.has_number(number) { f64::NAN } else { number };
            return Quantities { values: numbers.iter().map(known).collect(), ..Quantities::default() };
        }
        self.quantities(|_, cell| match number::parse(cell, decimal) {
            Some(number) if self.missing.has_number(number.value) => Some(f64::NAN),
            Some(number) => scale.admits(number).then_some(number.value),
            // Truth values, where the cases had 1 and 0.
            None if scale.largest == Some(1.0) => cell.to_lowercase().parse::<bool>().ok().map(f64::from),
            None => None,
        })
    }

    /// Reads a column that is known to be numeric.
    pub fn numbers(self, scale: &mut Scale, findings: &mut Findings) -> Vec<f64> {
        let decimal = self.decimal(findings);
        let read = self.try_numbers(decimal, scale);
        self.accept(read, &scale.expects(decimal), &self.as_numeric(), findings)
    }

    pub(super) fn as_numeric(self) -> Vec<Phrase> {
        remedy!(", or " [numeric = self.argument()] " to make all such cells missing")
    }
}
