//! A query beside single cases: what makes them similar, and what they share.

use crate::Result;
use crate::cases::Table;
use crate::infer::CaseBase;
use crate::lid::{Term, shared_term};
use crate::measure::ONE;

/// The most conditions of a shared term.
const CONDITIONS: usize = 5;

pub struct Comparison<'a> {
    base: &'a CaseBase,
    /// For each row of the case base, its row among all cases.
    pub rows: Vec<usize>,
    /// For each, its place in the backend's order.
    places: Vec<usize>,
}

impl<'a> Comparison<'a> {
    pub fn new(base: &'a CaseBase, rows: Vec<usize>) -> Comparison<'a> {
        let mut places = vec![0; base.problem.size()];
        base.problem.rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        Comparison { base, rows, places }
    }

    /// The similarity of one query to a row of the case base, and each attribute's share of that.
    pub fn shares(&self, query: &Table, base_row: usize) -> (f64, Vec<f64>) {
        let CaseBase { fixed, problem, measure, .. } = self.base;
        let probes = self.base.probes(query).columns;
        let loss = |attribute: usize| {
            let probe = fixed.locals[attribute].probe(problem.cases.columns[attribute].codes[self.places[base_row]]);
            fixed.loss(attribute, probes[attribute][0], probe)
        };
        let losses: Vec<u32> = (0..fixed.locals.len()).map(loss).collect();
        let total: u32 = losses.iter().sum();
        let similarity = f64::from(fixed.similarity_of_loss(total)) / f64::from(ONE);
        // An attribute's share is its weight, less its part of the shortfall from 1.
        let shortfall_per_loss = (1.0 - similarity) / f64::from(total.max(1));
        let weights = measure.weights().into_iter().zip(losses);
        (similarity, weights.map(|(weight, loss)| weight - shortfall_per_loss * f64::from(loss)).collect())
    }
}

/// What one query shares with some rows of the cases, in the few attributes that are most important.
pub fn telling_term(query: &Table, cases: &Table, rows: &[usize], importances: &[f64]) -> Result<Term> {
    let mut term = shared_term(query, 0, cases, rows)?;
    let is_shared = |name: &str| term.conditions.iter().any(|condition| condition.feature == name);
    let names = cases.columns().iter().map(|column| column.name.as_str());
    let mut shared: Vec<(&str, f64)> =
        names.zip(importances.iter().copied()).filter(|(name, _)| is_shared(name)).collect();
    shared.sort_by(|a, b| b.1.total_cmp(&a.1));
    shared.truncate(CONDITIONS);
    term.conditions.retain(|condition| shared.iter().any(|(name, _)| *name == condition.feature));
    Ok(term)
}
