//! Decides whether a column of cases holds numbers, dates or symbols.

use std::collections::HashSet;

use super::{Decimals, Quantities, Scale, TextColumn};
use crate::cases::cell::{most_common, number};
use crate::cases::findings::Findings;
use crate::cases::sheet::Declared;
use crate::cases::{Column, Decimal, Notation, ReadOptions, Values};
use crate::message::{message, remedy};
use crate::output::{listed, quoted};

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
    /// Reads column `index` with its declared type, or else with the one that its cells show.
    pub fn typed(
        self,
        wanted: Wanted,
        declared: &Declared,
        (decimals, index): (&Decimals, usize),
        options: &ReadOptions,
        findings: &mut Findings,
    ) -> Column {
        let dates = |mut order, findings: &mut Findings| (self.dates(&mut order, findings), Notation::Dates(order));
        let quantities = match declared {
            _ if wanted == Wanted::Symbols => None,
            Declared::Nominal(_) | Declared::Text => None,
            Declared::Numeric => Some((self.numbers(Decimal::Point, &mut Scale::default(), findings), Notation::Plain)),
            Declared::Date(order) => Some(dates(options.dialect.date_order.or(*order), findings)),
            Declared::Nothing if self.has_dates() => Some(dates(options.dialect.date_order, findings)),
            Declared::Nothing => self.numbers_unless_symbolic(wanted, decimals, index, findings),
        };
        let (values, notation) = match quantities {
            Some((numbers, notation)) => (Values::Numbers(numbers), notation),
            None => {
                let symbols = match declared {
                    Declared::Nominal(values) => self.declared_symbols(values, findings),
                    _ => self.symbols(options.case_sensitive, findings),
                };
                (
                    Values::Symbols(symbols),
                    if options.case_sensitive { Notation::CaseSensitive } else { Notation::Plain },
                )
            }
        };
        Column { name: self.name.to_owned(), values, notation }
    }

    fn numbers_unless_symbolic(
        self,
        wanted: Wanted,
        decimals: &Decimals,
        index: usize,
        findings: &mut Findings,
    ) -> Option<(Vec<f64>, Notation)> {
        if !(b'0'..=b'9').any(|digit| self.cells.contains(digit)) {
            return None;
        }
        let mut doubts = Findings::about(&findings.file);
        let decimal = decimals.of(index, self, &mut doubts);
        let mut scale = Scale::with_unit(self.usual_unit(decimal));
        let read = self.try_numbers(decimal, &mut scale);
        if !read.values.iter().any(|value| value.is_finite()) {
            return None;
        }
        let name = quoted(self.name);
        if !read.strays.is_empty() && self.is_symbolic(&read, wanted) {
            let words = listed(self.distinct(&read.strays).into_iter().take(3).map(quoted));
            findings.note(message!(
                "column {name}: read as symbols, since it has {words} besides numbers"; "see " [missing]
            ));
            return None;
        }
        findings.problems.append(&mut doubts.problems);
        if number::is_word(&scale.unit) {
            findings.note(message!(
                "column {name}: read as numbers of {}", quoted(&scale.unit); [symbolic = name] " overrules"
            ));
        }
        let remedy = remedy!(", or " [symbolic = name] " if the column holds symbols");
        Some((self.accept(read, &scale.expects(decimal), &remedy, findings), scale.notation()))
    }

    /// The unit that most numbers have. A word counts only after enough numbers that it is no part of a symbol.
    fn usual_unit(&self, decimal: Decimal) -> &str {
        let sample = self.present().take(1000).filter_map(|cell| Some((cell, number::parse(cell, decimal)?.unit)));
        let unit = most_common(sample.clone().map(|(_, unit)| unit)).unwrap_or_default();
        let cells: HashSet<_> = sample.filter(|&(_, other)| other == unit).map(|(cell, _)| cell).collect();
        let spaced = cells.iter().all(|cell| cell.contains(char::is_whitespace));
        if number::is_word(unit) && cells.len() <= if spaced { 2 } else { FEW } { "" } else { unit }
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
