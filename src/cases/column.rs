//! A column of numbers or symbols.

use indexmap::IndexSet;
use xxhash_rust::xxh3::xxh3_64;

use super::dates::{self, DateOrder};
use crate::error::refuse;
use crate::output::quoted;

/// The code of a missing symbol.
pub const MISSING_SYMBOL: u32 = u32::MAX;

/// A column of symbols, each stored once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Symbols {
    /// The distinct symbols.
    pub names: IndexSet<String>,
    /// For each row, an index into `names` or [`MISSING_SYMBOL`].
    pub codes: Vec<u32>,
}

impl Symbols {
    /// Adds a row; `None` is a missing value.
    pub fn push(&mut self, symbol: Option<&str>) {
        let code = symbol.map_or(MISSING_SYMBOL, |name| {
            let known = self.names.get_index_of(name);
            known.unwrap_or_else(|| self.names.insert_full(name.to_owned()).0) as u32
        });
        self.codes.push(code);
    }

    /// The symbol in a row, unless it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.names.get_index(self.codes[row] as usize).map(String::as_str)
    }
}

impl<'a> FromIterator<Option<&'a str>> for Symbols {
    fn from_iter<I: IntoIterator<Item = Option<&'a str>>>(rows: I) -> Self {
        let mut symbols = Symbols::default();
        rows.into_iter().for_each(|symbol| symbols.push(symbol));
        symbols
    }
}

/// The least and greatest of the numbers that are not missing, or zeros if there are none.
pub(crate) fn extent(numbers: &[f64]) -> (f64, f64) {
    let (least, most) = numbers.iter().fold((f64::NAN, f64::NAN), |(least, most), &n| (least.min(n), most.max(n)));
    if least.is_nan() { (0.0, 0.0) } else { (least, most) }
}

/// The numbers that are not missing, in rising order.
pub(crate) fn sorted_present(numbers: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

/// The one of some rising numbers that lies nearest to a share of the way through them.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[(share * (sorted.len() - 1) as f64).round() as usize]
}

/// What tells a number from others. A fraction is still the same after it was stored in single precision.
fn significant_bits(number: f64) -> u64 {
    let single = number as f32;
    let is_fraction = single.is_normal() && single.fract() != 0.0;
    // Adding zero turns −0 into 0.
    (if is_fraction { single.into() } else { number } + 0.0).to_bits()
}

/// The cells of one column.
#[derive(Clone, Debug)]
pub enum Values {
    /// Finite numbers, with NaN for a missing one.
    Numbers(Vec<f64>),
    /// Symbols.
    Symbols(Symbols),
}

impl PartialEq for Values {
    /// Two missing numbers are equal.
    fn eq(&self, other: &Values) -> bool {
        match (self, other) {
            (Values::Numbers(ours), Values::Numbers(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a == b || a.is_nan() && b.is_nan())
            }
            (Values::Symbols(ours), Values::Symbols(theirs)) => {
                let rows = ours.codes.len();
                rows == theirs.codes.len() && (0..rows).all(|row| ours.get(row) == theirs.get(row))
            }
            _ => false,
        }
    }
}

/// How a column was written, as far as that decides how its queries are read.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Notation {
    /// Bare numbers, or symbols in any letter case.
    #[default]
    Plain,
    /// Numbers with a currency or a unit. With `%`, the values are fractions.
    Unit(String),
    /// Days since 1970-01-01, with the order of day and month if the cases showed one.
    Dates(Option<DateOrder>),
    /// Symbols whose letter case matters.
    CaseSensitive,
}

/// An attribute or a target.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The name in the header.
    pub name: String,
    /// One cell for each row.
    pub values: Values,
    /// How the cells were written.
    pub notation: Notation,
}

impl Column {
    /// A column in plain notation.
    pub fn new(name: impl Into<String>, values: Values) -> Column {
        Column { name: name.into(), values, notation: Notation::Plain }
    }

    /// What names rows that have no identifier.
    pub(crate) fn of_lines(lines: &[usize]) -> Column {
        Column::numbers("line", lines.iter().map(|&line| line as f64).collect())
    }

    /// Whether it only counts the rows, as the `ids` of cases or queries do that have no identifiers.
    pub(crate) fn counts_rows(&self) -> bool {
        matches!(self.values, Values::Numbers(_)) && matches!(self.name.as_str(), "line" | "row")
    }

    /// A numeric column; NaN is a missing value.
    pub fn numbers(name: impl Into<String>, numbers: Vec<f64>) -> Column {
        Column::new(name, Values::Numbers(numbers))
    }

    /// A symbolic column; `None` is a missing value.
    pub fn symbols<'a>(name: impl Into<String>, rows: impl IntoIterator<Item = Option<&'a str>>) -> Column {
        Column::new(name, Values::Symbols(rows.into_iter().collect()))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(numbers) => numbers.len(),
            Values::Symbols(symbols) => symbols.codes.len(),
        }
    }

    /// The given rows, in that order. Symbols that none of them has are forgotten.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select(&self, rows: &[usize]) -> Column {
        let values = match &self.values {
            Values::Numbers(numbers) => Values::Numbers(rows.iter().map(|&row| numbers[row]).collect()),
            Values::Symbols(symbols) => Values::Symbols(rows.iter().map(|&row| symbols.get(row)).collect()),
        };
        Column { name: self.name.clone(), values, notation: self.notation.clone() }
    }

    /// Whether a row has no value.
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.values {
            Values::Numbers(numbers) => numbers[row].is_nan(),
            Values::Symbols(symbols) => symbols.codes[row] == MISSING_SYMBOL,
        }
    }

    /// Takes a row's value away.
    pub(crate) fn clear(&mut self, row: usize) {
        match &mut self.values {
            Values::Numbers(numbers) => numbers[row] = f64::NAN,
            Values::Symbols(symbols) => symbols.codes[row] = MISSING_SYMBOL,
        }
    }

    /// Gives each row's value as an integer that is the same in any table and on any platform.
    pub(crate) fn keys(&self) -> impl Fn(usize) -> u64 {
        let of_symbols: Vec<u64> = match &self.values {
            Values::Numbers(_) => Vec::new(),
            Values::Symbols(symbols) => symbols.names.iter().map(|name| xxh3_64(name.as_bytes())).collect(),
        };
        move |row| match &self.values {
            _ if self.is_missing(row) => u64::MAX,
            Values::Numbers(numbers) => xxh3_64(&significant_bits(numbers[row]).to_le_bytes()),
            Values::Symbols(symbols) => of_symbols[symbols.codes[row] as usize],
        }
    }

    /// The number of rows that have no value.
    pub(crate) fn missing_rows(&self) -> usize {
        (0..self.rows()).filter(|&row| self.is_missing(row)).count()
    }

    /// Whether its numbers are days.
    pub(crate) fn holds_dates(&self) -> bool {
        matches!(self.notation, Notation::Dates(_))
    }

    /// A number on this column's scale as a person reads it: a date, if the column holds dates.
    pub(crate) fn number_text(&self, number: f64) -> String {
        let date = self.holds_dates().then(|| dates::moment(number));
        date.flatten().map_or_else(|| number.to_string(), dates::text)
    }

    /// Checks what the public fields cannot promise.
    pub(crate) fn check(&self, rows: usize) -> crate::Result<()> {
        let name = quoted(&self.name);
        if self.rows() != rows {
            refuse!("column {name} has {} rows, but the first has {rows}", self.rows());
        }
        match (&self.values, &self.notation) {
            (Values::Numbers(_), Notation::CaseSensitive)
            | (Values::Symbols(_), Notation::Unit(_) | Notation::Dates(_)) => {
                refuse!("column {name} has a notation that does not suit its type")
            }
            (Values::Numbers(numbers), _) => {
                if let Some(row) = numbers.iter().position(|number| number.is_infinite()) {
                    refuse!("column {name} has an infinite value in row {}", row + 1; "make it finite or missing");
                }
            }
            (Values::Symbols(Symbols { names, codes }), _) => {
                if let Some(code) = codes.iter().find(|&&code| code != MISSING_SYMBOL && code as usize >= names.len()) {
                    refuse!("column {name} has the code {code}, but only {} symbols", names.len());
                }
            }
        }
        Ok(())
    }

    /// A cell as a person reads it, unless it is missing.
    pub fn text(&self, row: usize) -> Option<String> {
        match &self.values {
            Values::Numbers(numbers) => (!numbers[row].is_nan()).then(|| self.number_text(numbers[row])),
            Values::Symbols(symbols) => symbols.get(row).map(str::to_owned),
        }
    }
}
