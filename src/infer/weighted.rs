//! Inference from similarity-weighted cases: their mean is the estimate, and their scatter says how far to trust it.

use super::{CaseBase, Estimate};
use crate::Result;
use crate::cases::Table;
use crate::error::refuse;
use crate::score::weights::{WEIGHTLESS, weight};

/// The share of a spread that comes from the neighbours' scatter. That alone would vanish where one case has all the
/// weight, so the rest comes from the errors made on cases with a like estimate.
const SCATTER_SHARE: f64 = 0.5;

/// A case base that knows how wrong it is about each of its own cases.
pub struct Weighted {
    pub base: CaseBase,
    residuals: Vec<f64>,
    /// Each case's residual, less the weighted mean of the others'.
    errors: Vec<f64>,
    bands: Bands,
}

/// The cases in the order of their leave-one-out estimates.
struct Bands {
    estimates: Vec<f64>,
    /// Running sums, from 0, of the errors below the estimates and of those above.
    sums: Vec<[f64; 2]>,
    mean_error: f64,
}

impl Bands {
    fn new(mut cases: Vec<(f64, f64)>, least_error: f64) -> Bands {
        cases.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut sum, mut sums) = ([0.0; 2], vec![[0.0; 2]]);
        for (_, error) in &cases {
            sum[usize::from(*error > 0.0)] += error.abs();
            sums.push(sum);
        }
        let mean_error = ((sum[0] + sum[1]) / cases.len() as f64).max(least_error);
        Bands { estimates: cases.into_iter().map(|(estimate, _)| estimate).collect(), sums, mean_error }
    }

    /// The mean error on each side among the cases nearest an estimate. One average case joins them, so it is never 0.
    fn errors_near(&self, estimate: f64) -> [f64; 2] {
        let (place, reach) = (self.estimates.partition_point(|&other| other < estimate), self.estimates.len().isqrt());
        let (first, end) = (place.saturating_sub(reach), (place + reach).min(self.estimates.len()));
        [0, 1].map(|side| {
            (2.0 * (self.sums[end][side] - self.sums[first][side]) + self.mean_error) / (end - first + 1) as f64
        })
    }
}

fn mean(weights: &[(usize, f64)], of: impl Fn(usize) -> f64) -> f64 {
    weights.iter().map(|&(case, weight)| weight * of(case)).sum()
}

impl Weighted {
    /// Estimates each case from the others.
    pub fn fit(base: CaseBase) -> Result<Weighted> {
        let (residuals, probes) = (base.residuals(), base.fixed.probes_of(&base.problem.cases, 0..base.problem.size()));
        let errors = base.map_rows(&probes, |case, row| {
            residuals[case] - mean(&Self::weights(row, Some(case)), |other| residuals[other])
        });
        Weighted::with_errors(base, errors)
    }

    /// Takes the errors that [`Weighted::errors`] gave.
    pub fn with_errors(base: CaseBase, errors: Vec<f64>) -> Result<Weighted> {
        let (problem, residuals, offsets) = (&base.problem, base.residuals(), base.offsets(&base.table));
        if errors.len() != problem.size() {
            refuse!("its errors do not fit its cases");
        }
        let cases = errors
            .iter()
            .enumerate()
            .map(|(case, &error)| (residuals[case] - error + offsets[problem.rows[case]], error));
        // Even cases that predict each other perfectly need a spread that calibration can widen.
        let bands = Bands::new(cases.collect(), problem.grid.length(1e-6 * f64::from(problem.ranks.span().max(1))));
        Ok(Weighted { base, residuals, errors, bands })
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

    /// Each query's weighted mean, with a spread for each side, so that a skewed target gets a skewed interval.
    pub fn estimates(&self, queries: &Table) -> Vec<Estimate> {
        let offsets = self.base.offsets(queries);
        self.base.map_rows(&self.base.probes(queries), |query, similarities| {
            let weights = Self::weights(similarities, None);
            let centre = mean(&weights, |case| self.residuals[case]);
            let estimate = centre + offsets[query];
            let errors = self.bands.errors_near(estimate);
            let [below, above] = [(0, -1.0), (1, 1.0)].map(|(side, sign): (usize, f64)| {
                let beyond = |case: usize| (sign * (self.residuals[case] - centre)).max(0.0);
                let scatter = (2.0 * mean(&weights, |case| beyond(case) * beyond(case))).sqrt();
                SCATTER_SHARE * scatter + (1.0 - SCATTER_SHARE) * errors[side]
            });
            Estimate { lower: estimate, upper: estimate, below, above }
        })
    }
}
