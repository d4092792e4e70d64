//! Where a query has what the model knows nothing about.

use std::collections::HashSet;

use crate::cases::{Cases, Column, Table, Values, extent};

/// What a model has met of one attribute.
#[derive(Clone)]
struct Met {
    range: (f64, f64),
    symbols: HashSet<String>,
    has_blanks: bool,
}

#[derive(Clone)]
pub struct Familiar(Vec<Met>);

impl Familiar {
    /// `base` has the cases that answer queries, and `learned` those that the measure was learned from, if fewer.
    pub fn new(cases: &Cases, base: &Table, learned: Option<&Table>) -> Familiar {
        let met = |(attribute, is_clock): (usize, bool)| {
            let column = &base.columns()[attribute];
            let (least, most) = column.numeric_labels().map_or((0.0, 0.0), extent);
            let symbols = match &learned.unwrap_or(base).columns()[attribute].values {
                Values::Symbols(symbols) => symbols.names.iter().cloned().collect(),
                Values::Numbers(_) => HashSet::new(),
            };
            let range = (least, if is_clock { f64::INFINITY } else { most });
            Met { range, symbols, has_blanks: cases.attributes.columns()[attribute].missing_rows() > 0 }
        };
        Familiar(cases.clocks().into_iter().enumerate().map(met).collect())
    }

    /// The same, where each attribute's symbols but these came after the measure was learned.
    pub fn knowing_only(mut self, learned: &[Vec<String>]) -> Familiar {
        for (met, learned) in self.0.iter_mut().zip(learned) {
            met.symbols = learned.iter().filter(|&name| met.symbols.contains(name)).cloned().collect();
        }
        self
    }

    /// The attributes in which a query has a symbol that the measure does not know.
    pub fn new_symbols(&self, queries: &Table, row: usize) -> Vec<usize> {
        let is_symbol = |column: &Column| matches!(column.values, Values::Symbols(_)) && !column.is_missing(row);
        let mut outside = self.outside(queries, row);
        outside.retain(|&attribute| is_symbol(&queries.columns()[attribute]));
        outside
    }

    /// The attributes in which a query lies outside the cases.
    pub fn outside(&self, queries: &Table, row: usize) -> Vec<usize> {
        let is_met = |met: &Met, asked: &Column| match &asked.values {
            _ if asked.is_missing(row) => met.has_blanks,
            Values::Symbols(symbols) => symbols.get(row).is_some_and(|name| met.symbols.contains(name)),
            Values::Numbers(numbers) => (met.range.0..=met.range.1).contains(&numbers[row]),
        };
        (0..self.0.len()).filter(|&attribute| !is_met(&self.0[attribute], &queries.columns()[attribute])).collect()
    }
}
