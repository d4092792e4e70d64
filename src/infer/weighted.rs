//! Inference from similarity-weighted cases: their mean is the estimate, and their scatter says how far to trust it.

use std::ops::Range;

use rayon::prelude::*;

use super::{CaseBase, Estimate};
use crate::cases::Table;
use crate::error::refuse;
use crate::score::weights::{WEIGHTLESS, weight};
use crate::score::{Neighbour, Probes, Reach};
use crate::{Progress, Result};

/// The share of a spread that comes from the neighbours' scatter. That alone would vanish where one case has all the
/// weight, so the rest comes from the errors made on cases with a like estimate.
const SCATTER_SHARE: f64 = 0.5;

/// Any case may have weight, so the queries of a batch can have this many neighbours between them.
const PAIRS_AT_ONCE: usize = 1 << 24;

/// A case base that knows how wrong it is about each of its own cases.
#[derive(Clone)]
pub struct Weighted {
    pub base: CaseBase,
    residuals: Vec<f64>,
    /// Each case's residual, less the weighted mean of the others'.
    errors: Vec<f64>,
    bands: Bands,
}

/// The cases in the order of their leave-one-out estimates.
#[derive(Clone)]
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

/// The result of `each` for the number and the weights of every query, a batch at a time.
fn map_weights<T: Send>(
    base: &CaseBase,
    queries: usize,
    probes: impl Fn(Range<usize>) -> Probes,
    progress: &Progress,
    each: impl Fn(usize, &[(usize, f64)]) -> T + Sync,
) -> Result<Vec<T>> {
    let batch = (PAIRS_AT_ONCE / base.problem.size()).max(1).next_multiple_of(32 * rayon::current_num_threads());
    let mut results = Vec::with_capacity(queries);
    for first in (0..queries).step_by(batch) {
        let lists = base.nearest(&probes(first..queries.min(first + batch)), Weighted::REACH, progress)?;
        results.par_extend(
            lists.par_iter().enumerate().map(|(query, near)| each(first + query, &Weighted::weights(near))),
        );
    }
    Ok(results)
}

impl Weighted {
    /// The cases that have any weight.
    pub const REACH: Reach = Reach::Within(WEIGHTLESS);

    /// Estimates each case from the others.
    pub fn fit(base: CaseBase, progress: &Progress) -> Result<Weighted> {
        let residuals = base.residuals();
        let error = |case: usize, weights: &[(usize, f64)]| residuals[case] - mean(weights, |other| residuals[other]);
        let errors = map_weights(&base, residuals.len(), |cases| base.own_probes(cases), progress, error)?;
        Weighted::with_errors(base, errors)
    }

    /// Takes the errors that [`Weighted::errors`] gave.
    pub fn with_errors(base: CaseBase, errors: Vec<f64>) -> Result<Weighted> {
        let problem = &base.problem;
        let residuals = base.residuals();
        let offsets = base.known.offsets(&base.known.table);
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

    /// Each of a query's neighbours with its share of the whole weight.
    pub fn weights(neighbours: &[Neighbour]) -> Vec<(usize, f64)> {
        let best = neighbours.iter().map(|neighbour| neighbour.similarity).max().unwrap_or(0);
        let weigh = |near: &Neighbour| (near.case as usize, weight((best - near.similarity).into()).into());
        let mut weights: Vec<(usize, f64)> = neighbours.iter().map(weigh).collect();
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        weights.iter_mut().for_each(|(_, weight)| *weight /= total);
        weights
    }

    /// Each query's weighted mean, with a spread for each side, so that a skewed target gets a skewed interval.
    pub fn estimates(&self, queries: &Table, progress: &Progress) -> Result<Vec<Estimate>> {
        let offsets = self.base.known.offsets(queries);
        let probes = |rows: Range<usize>| self.base.probes(&queries.select(&rows.collect::<Vec<_>>()));
        map_weights(&self.base, queries.rows(), probes, progress, |query, weights| {
            let centre = mean(weights, |case| self.residuals[case]);
            let estimate = centre + offsets[query];
            let errors = self.bands.errors_near(estimate);
            let [below, above] = [(0, -1.0), (1, 1.0)].map(|(side, sign): (usize, f64)| {
                let beyond = |case: usize| (sign * (self.residuals[case] - centre)).max(0.0);
                let scatter = (2.0 * mean(weights, |case| beyond(case) * beyond(case))).sqrt();
                SCATTER_SHARE * scatter + (1.0 - SCATTER_SHARE) * errors[side]
            });
            Estimate { lower: estimate, upper: estimate, below, above }
        })
    }
}
