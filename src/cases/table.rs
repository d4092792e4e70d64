//! Named columns of numbers or symbols.

use indexmap::IndexSet;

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

/// The cells of one column.
#[derive(Clone, Debug)]
pub enum Values {
    /// Finite numbers, with NaN for a missing one.
    Numbers(Vec<f64>),
    /// Symbols.
    Symbols(Symbols),
}

/// An attribute or a target.
#[derive(Clone, Debug)]
pub struct Column {
    /// The name in the header.
    pub name: String,
    /// One cell for each row.
    pub values: Values,
}

impl Column {
    /// A numeric column; NaN is a missing value.
    pub fn numbers(name: impl Into<String>, numbers: Vec<f64>) -> Column {
        Column { name: name.into(), values: Values::Numbers(numbers) }
    }

    /// A symbolic column; `None` is a missing value.
    pub fn symbols<'a>(name: impl Into<String>, rows: impl IntoIterator<Item = Option<&'a str>>) -> Column {
        Column { name: name.into(), values: Values::Symbols(rows.into_iter().collect()) }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(numbers) => numbers.len(),
            Values::Symbols(symbols) => symbols.codes.len(),
        }
    }

    /// The given rows, in that order. Symbols that none of them has are forgotten.
    pub fn select(&self, rows: &[usize]) -> Column {
        match &self.values {
            Values::Numbers(numbers) => Column::numbers(&self.name, rows.iter().map(|&row| numbers[row]).collect()),
            Values::Symbols(symbols) => Column::symbols(&self.name, rows.iter().map(|&row| symbols.get(row))),
        }
    }

    /// A cell as a person reads it, unless it is missing.
    pub fn text(&self, row: usize) -> Option<String> {
        match &self.values {
            Values::Numbers(numbers) => (!numbers[row].is_nan()).then(|| numbers[row].to_string()),
            Values::Symbols(symbols) => symbols.get(row).map(str::to_owned),
        }
    }
}

/// At least one column, all of one length and with distinct names.
#[derive(Clone, Debug)]
pub struct Table {
    columns: Vec<Column>,
}

impl Table {
    /// Checks that the columns make a table.
    pub fn new(columns: Vec<Column>) -> crate::Result<Table> {
        use crate::error::refuse;
        let Some(first) = columns.first() else {
            refuse!("there is no attribute; a case needs at least one column besides the target");
        };
        let mut names = IndexSet::new();
        for column in &columns {
            if column.rows() != first.rows() {
                refuse!(
                    "column '{}' has {} rows, but '{}' has {}",
                    column.name,
                    column.rows(),
                    first.name,
                    first.rows()
                );
            }
            if !names.insert(&column.name) {
                refuse!("two columns are named '{}'; rename one", column.name);
            }
            if matches!(&column.values, Values::Numbers(numbers) if numbers.iter().any(|number| number.is_infinite())) {
                refuse!("column '{}' has an infinite value; make it finite or missing", column.name);
            }
        }
        Ok(Table { columns })
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns[0].rows()
    }

    /// The given rows, in that order.
    pub fn select(&self, rows: &[usize]) -> Table {
        Table { columns: self.columns.iter().map(|column| column.select(rows)).collect() }
    }
}
