//! Each case's share of the counts, for finding where another implementation parts from this one.

use serde::Serialize;

use super::CpuScorer;
use super::bounds::Bounds;
use super::pci::prefix_sums;
use crate::cases::Column;
use crate::measure::FixedMeasure;
use crate::score::Summary;

/// The terms of the counts in which one case is the query x, and its credible sets in the target's units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct CaseShare {
    /// Its share of `pii`.
    pub pii: u64,
    /// Its share of `pci`.
    pub pci: u64,
    /// Its share of `pci-loo`.
    pub pci_loo: u64,
    /// The lower end of its credible set.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
    /// The lower end with the case itself left out.
    pub lower_loo: f64,
    /// The upper end with the case itself left out.
    pub upper_loo: f64,
    /// What names the case.
    pub id: Option<String>,
}

impl CpuScorer {
    /// The shares in the order of the cases' table, under the profile that a backend found for the measure.
    pub fn per_case(&self, measure: &FixedMeasure, summary: &Summary, ids: &Column) -> Vec<CaseShare> {
        let (problem, ranks) = (&self.problem, &self.problem.ranks);
        let share = |x: usize, similarities: &[u16]| {
            let label = ranks.labels[x];
            let radius = |y: usize| summary.radii[problem.bins.of(similarities[y].into())].unwrap_or(0);
            let (mut pii, mut left_out) =
                (0, Bounds { lower: i64::MIN, upper: i64::MAX, lower_ties: 0, upper_ties: 0 });
            for (y, &other) in ranks.labels.iter().enumerate() {
                let (distance, radius) = (label.abs_diff(other), radius(y));
                pii += u64::from(
                    ranks.nearer_than(other, radius)
                        - ranks.nearer_than(other, distance)
                        - u32::from(distance < radius),
                );
                if y != x {
                    left_out = left_out.with(other, radius);
                }
            }
            let whole = left_out.with(label, radius(x));
            let [pci, pci_loo] = [(whole, false), (left_out, true)].map(|(set, is_left_out)| {
                let (covered, excess) = set.cover(label, is_left_out, ranks);
                let mut prefix = Vec::new();
                prefix_sums(ranks.distinct_below(label.into()), covered, ranks, &mut prefix);
                prefix[(covered[1] - covered[0]) as usize] - excess
            });
            let [lower, upper, lower_loo, upper_loo] =
                [whole.lower, whole.upper, left_out.lower, left_out.upper].map(|steps| problem.grid.value(steps));
            let row = problem.rows[x];
            (row, CaseShare { pii, pci, pci_loo, lower, upper, lower_loo, upper_loo, id: ids.text(row) })
        };
        let probes = measure.probes_of(&problem.cases, 0..problem.size());
        let mut shares = self.map_rows(measure, &probes, share);
        shares.sort_by_key(|&(row, _)| row);
        shares.into_iter().map(|(_, share)| share).collect()
    }
}
