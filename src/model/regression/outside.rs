//! Where a query has what the model knows nothing about.

use std::collections::HashSet;

use super::stored::Stored;
use crate::cases::{Column, Table, Values, extent};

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
    /// `base` has the cases that answer queries.
    pub fn new(stored: &Stored, base: &Table) -> Familiar {
        let Stored { cases, roles, .. } = stored;
        // Where cases are held out, the measure is that of the first fold's search.
        let learned = (!roles.held_out.is_empty() && !roles.folds.is_empty())
            .then(|| cases.attributes.select(&roles.known(cases, Some(0))));
        let met = |(attribute, is_clock): (usize, bool)| {
            let column = &base.columns()[attribute];
            let (least, most) = column.numeric_labels().map_or((0.0, 0.0), extent);
            let mut symbols: HashSet<String> = match &learned.as_ref().unwrap_or(base).columns()[attribute].values {
                Values::Symbols(symbols) => symbols.names.iter().cloned().collect(),
                Values::Numbers(_) => HashSet::new(),
            };
            if let Some(learned) = stored.learned_symbols().get(attribute) {
                symbols = learned.iter().filter(|&name| symbols.contains(name)).cloned().collect();
            }
            let range = (least, if is_clock { f64::INFINITY } else { most });
            Met { range, symbols, has_blanks: cases.attributes.columns()[attribute].missing_rows() > 0 }
        };
        Familiar(cases.clocks().into_iter().enumerate().map(met).collect())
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
