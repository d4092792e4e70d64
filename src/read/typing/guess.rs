//! Decides whether a column of cases holds numbers, dates or symbols.

use std::collections::HashSet;

use super::{Quantities, Scale, TextColumn};
use crate::cases::{Column, Notation, Values};
use crate::message::{message, remedy};
use crate::output::{listed, quoted};
use crate::read::cell::{most_common, number};
use crate::read::cells::Declared;
use crate::read::findings::Findings;
use crate::read::{Decimal, ReadOptions};

/// A column with more distinct numbers than this is no list of categories.
const FEW: usize = 12;

/// What a column is read for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Attribute,
    Target,
    Symbols,
}

impl TextColumn<'_> {
    /// Reads the column with its declared type, or else with the one that its cells show.
    pub fn typed(self, wanted: Wanted, options: &ReadOptions, findings: &mut Findings) -> Column {
        let dates = |order, findings: &mut Findings| {
            let mut order = options.dialect.date_order.or(order);
            (self.dates(&mut order, None, findings), Notation::Dates(order))
        };
        let quantities = match self.declared {
            _ if self.is_forced => {
                let mut scale = Scale::with_unit(self.usual_unit(self.decimal(&mut Findings::default())));
                Some((self.numbers(&mut scale, findings), scale.notation()))
            }
            _ if wanted == Wanted::Symbols => None,
            Declared::Nominal(_) | Declared::Text => None,
            Declared::Numeric | Declared::Floats => {
                Some((self.numbers(&mut Scale::default(), findings), Notation::Plain))
            }
            Declared::Date(_, order) => Some(dates(*order, findings)),
            Declared::Nothing if self.has_dates() => Some(dates(None, findings)),
            Declared::Nothing => self.numbers_unless_symbolic(wanted, findings),
        };
        let of_symbols = if options.case_sensitive { Notation::CaseSensitive } else { Notation::Plain };
        let (values, notation) = match (quantities, self.declared) {
            (Some((numbers, notation)), _) => (Values::Numbers(numbers), notation),
            (None, Declared::Nominal(values)) => (Values::Symbols(self.declared_symbols(values, findings)), of_symbols),
            (None, _) => (Values::Symbols(self.symbols(options.case_sensitive, findings)), of_symbols),
        };
        Column { name: self.name.to_owned(), values, notation }
    }

    fn numbers_unless_symbolic(self, wanted: Wanted, findings: &mut Findings) -> Option<(Vec<f64>, Notation)> {
        if !(b'0'..=b'9').any(|digit| self.cells.contains(digit)) {
            return None;
        }
        let name = quoted(self.name);
        if self.has_grades() {
            findings.note(message!(
                "column {name}: read as symbols, since signs follow its digits"; [numeric = self.argument()] " overrules"
            ));
            return None;
        }
        let mut doubts = Findings::about(&findings.file);
        let decimal = self.decimal(&mut doubts);
        let mut scale = Scale::with_unit(self.usual_unit(decimal));
        let read = self.try_numbers(decimal, &mut scale);
        if !read.values.iter().any(|value| value.is_finite()) {
            return None;
        }
        if !read.strays.is_empty() && self.is_symbolic(&read, wanted) {
            let words = listed(self.distinct(&read.strays).into_iter().take(3).map(quoted));
            findings.note(message!(
                "column {name}: read as symbols, since it has {words} besides numbers";
                [numeric = self.argument()] " makes those missing"
            ));
            return None;
        }
        findings.problems.append(&mut doubts.problems);
        if number::is_word(&scale.unit) {
            findings.note(message!(
                "column {name}: read as numbers of {}", quoted(&scale.unit); [symbolic = self.argument()] " overrules"
            ));
        }
        let remedy = [self.as_numeric(), remedy!(", or " [symbolic = self.argument()] " if the column holds symbols")];
        Some((self.accept(read, &scale.expects(decimal), &remedy.concat(), findings), scale.notation()))
    }

    /// Whether the cells are single digits, some with a sign after them.
    fn has_grades(self) -> bool {
        let is_signed = |cell: &str| matches!(cell.as_bytes(), [b'0'..=b'9', b'+' | b'-']);
        self.present().all(|cell| cell.len() == 1 || is_signed(cell)) && self.present().any(is_signed)
    }

    /// The unit that most numbers have. A word counts only after enough numbers that it is no part of a symbol.
    fn usual_unit(&self, decimal: Decimal) -> &str {
        let sample = self.present().take(1000).filter_map(|cell| Some((cell, number::parse(cell, decimal)?.unit)));
        let unit = most_common(sample.clone().map(|(_, unit)| unit)).unwrap_or_default();
        let cells: HashSet<_> = sample.filter(|&(_, other)| other == unit).map(|(cell, _)| cell).collect();
        let spaced = cells.iter().all(|cell| cell.contains(char::is_whitespace));
        if number::is_word(unit) && !self.is_forced && cells.len() <= if spaced { 2 } else { FEW } { "" } else { unit }
    }

    /// Whether the words among the numbers are plainly symbols, and no slips or marks for a missing value.
    fn is_symbolic(self, read: &Quantities, wanted: Wanted) -> bool {
        let numbers = read.values.iter().filter(|value| !value.is_nan());
        let (number_cells, word_cells) = (numbers.clone().count(), read.strays.len());
        let distinct_numbers = numbers.clone().map(|value| value.to_bits()).collect::<HashSet<_>>().len();
        let words = self.distinct(&read.strays);
        let on_other_scales =
            words.iter().filter(|word| number::parse_either(word.trim_start_matches(['<', '>', '~'])).is_some());
        if distinct_numbers > FEW && on_other_scales.count() * 2 > words.len() {
            return false;
        }
        if word_cells > number_cells && words.len() >= distinct_numbers {
            return true;
        }
        if wanted == Wanted::Target || numbers.clone().any(|value| value.fract() != 0.0) {
            return false;
        }
        // Ticket numbers, some with letters.
        let codes = words.len() > FEW && words.len() * 5 > distinct_numbers;
        // 2, 3, 4, 5more.
        let open_ended = words
            .iter()
            .all(|word| word.to_lowercase().ends_with("more") || word.ends_with('+') || word.starts_with('>'));
        // 2 to 10, J, Q, K: words that are about as common as each number.
        let peers = words.len() > 1
            && word_cells >= 3 * words.len()
            && 2 * word_cells * distinct_numbers >= number_cells * words.len();
        codes || distinct_numbers <= FEW && (open_ended || peers)
    }
}
