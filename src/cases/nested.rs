//! Puts a nested table together, value by value.

use indexmap::IndexMap;

use super::{Column, Conventions, Symbols, Table, Values};

/// Gathers values by path.
#[derive(Default)]
pub struct NestedBuilder {
    pub rows: usize,
    paths: IndexMap<String, Gathered>,
}

#[derive(Default)]
struct Gathered {
    numbers: (Vec<f64>, Vec<u32>),
    symbols: (Symbols, Vec<u32>),
}

impl NestedBuilder {
    pub fn paths(&self) -> usize {
        self.paths.len()
    }

    pub fn number(&mut self, case: u32, path: &str, number: f64) {
        let (numbers, cases) = &mut self.at(path).numbers;
        numbers.push(number);
        cases.push(case);
    }

    pub fn symbol(&mut self, case: u32, path: &str, symbol: Option<&str>) {
        let (symbols, cases) = &mut self.at(path).symbols;
        symbols.push(symbol);
        cases.push(case);
    }

    /// Adds all rows of a nested table.
    pub fn append(&mut self, table: &Table) {
        for (column, owners) in table.features() {
            for (cell, owner) in owners.unwrap_or_default().iter().enumerate() {
                let case = self.rows as u32 + owner;
                match &column.values {
                    Values::Numbers(numbers) => self.number(case, &column.name, numbers[cell]),
                    Values::Symbols(symbols) => self.symbol(case, &column.name, symbols.get(cell)),
                }
            }
        }
        self.rows += table.rows();
    }

    fn at(&mut self, path: &str) -> &mut Gathered {
        let known = self.paths.get_index_of(path);
        let index = known.unwrap_or_else(|| self.paths.insert_full(path.to_owned(), Gathered::default()).0);
        &mut self.paths[index]
    }

    pub fn finish(self, conventions: &Conventions) -> Table {
        let mut paths = Vec::new();
        for (name, Gathered { numbers, symbols }) in self.paths {
            for (values, cases) in [(Values::Symbols(symbols.0), symbols.1), (Values::Numbers(numbers.0), numbers.1)] {
                if !cases.is_empty() {
                    paths.push((Column::new(&name, values), cases));
                }
            }
        }
        Table::nested(self.rows, paths, conventions)
    }
}
