//! Inference from similarity-weighted cases: their mean is the estimate, and their own errors say how far to trust it.

use super::{CaseBase, Estimate};
use crate::Result;
use crate::cases::Table;
use crate::error::refuse;
use crate::score::weights::{FULL_WEIGHT, WEIGHTLESS, weight};
use crate::tune;

/// A case base that knows how wrong it is about each of its own cases.
pub struct Weighted {
    pub base: CaseBase,
    residuals: Vec<f64>,
    /// Each case's residual, less the weighted mean of the others'.
    errors: Vec<f64>,
    mean_error: f64,
}

impl Weighted {
    /// Estimates each case from the others.
    pub fn fit(base: CaseBase) -> Weighted {
        let cases = base.problem.size();
        let mut weighted = Weighted::with_errors(base, vec![0.0; cases]).expect("one for each case");
        let probes = weighted.base.fixed.probes_of(&weighted.base.problem.cases, 0..cases);
        let error =
            |case: usize, row: &[u16]| weighted.residuals[case] - weighted.mean(&Self::weights(row, Some(case)));
        let errors = weighted.base.map_rows(&probes, error);
        weighted.set_errors(errors);
        weighted
    }

    /// Takes the errors that [`Weighted::errors`] gave.
    pub fn with_errors(base: CaseBase, errors: Vec<f64>) -> Result<Weighted> {
        if errors.len() != base.problem.size() {
            refuse!("its errors do not fit its cases");
        }
        let residuals = (0..errors.len()).map(|case| base.residual(case)).collect();
        let mut weighted = Weighted { base, residuals, errors: Vec::new(), mean_error: 0.0 };
        weighted.set_errors(errors);
        Ok(weighted)
    }

    fn set_errors(&mut self, errors: Vec<f64>) {
        // Even cases that predict each other perfectly need a spread that calibration can widen.
        let least = self.base.problem.grid.length(1e-6 * f64::from(self.base.problem.ranks.span().max(1)));
        self.mean_error = (errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64).max(least);
        self.errors = errors;
    }

    pub fn errors(&self) -> &[f64] {
        &self.errors
    }

    /// The cases that have any weight for a query with these similarities, each with its share of the whole.
    pub fn weights(similarities: &[u16], left_out: Option<usize>) -> Vec<(usize, f64)> {
        let (before, after) =
            left_out.map_or((similarities, &[][..]), |case| (&similarities[..case], &similarities[case + 1..]));
        let best = [before, after].map(|part| part.iter().copied().max().unwrap_or(0)).into_iter().max().unwrap_or(0);
        let least = best.saturating_sub(WEIGHTLESS as u16 - 1);
        let near = similarities
            .iter()
            .enumerate()
            .filter(|&(case, &similarity)| similarity >= least && Some(case) != left_out);
        let mut weights: Vec<(usize, f64)> =
            near.map(|(case, &similarity)| (case, weight((best - similarity).into()).into())).collect();
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        weights.iter_mut().for_each(|(_, weight)| *weight /= total);
        weights
    }

    fn mean(&self, weights: &[(usize, f64)]) -> f64 {
        weights.iter().map(|&(case, weight)| weight * self.residuals[case]).sum()
    }

    pub fn estimates(&self, queries: &Table) -> Vec<Estimate> {
        let offsets = self.base.offsets(queries);
        self.base.map_rows(&self.base.probes(queries), |query, similarities| {
            let weights = Self::weights(similarities, None);
            let mean = self.mean(&weights);
            let [below, above] = self.spread(similarities, &weights, mean);
            Estimate { lower: mean + offsets[query], upper: mean + offsets[query], below, above }
        })
    }

    fn spread(&self, similarities: &[u16], weights: &[(usize, f64)], mean: f64) -> [f64; 2] {
        let best = similarities.iter().copied().max().unwrap_or(0);
        let mut sides = [0.0; 2];
        let mut total = 0.0;
        let soft = tune!("SOFT", 0.5);
        for (&similarity, &error) in similarities.iter().zip(&self.errors) {
            let weight = f64::from(weight((f64::from(best - similarity) * soft) as u32)) / f64::from(FULL_WEIGHT);
            total += weight;
            sides[usize::from(error > 0.0)] += weight * error.abs();
        }
        let prior = tune!("PRIOR", 1.0);
        let sides = sides.map(|side| (2.0 * side + prior * self.mean_error) / (total + prior));
        let both = sides[0].midpoint(sides[1]);
        let deviation: f64 = weights.iter().map(|&(case, weight)| weight * (self.residuals[case] - mean).abs()).sum();
        let (skew, dev) = (tune!("SKEW", 0.3), tune!("DEV", 0.3));
        sides.map(|side| (1.0 - dev) * (skew * side + (1.0 - skew) * both) + dev * deviation)
    }
}
