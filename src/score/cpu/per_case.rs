//! Each case's share of the counts, for finding where another implementation parts from this one.

use fearless_simd::Fallback;
use serde::Serialize;

use super::CpuScorer;
use super::bounds::Bounds;
use super::pci::prefix_sums;
use super::solutions::bands;
use super::terms::{Run, Terms};
use crate::cases::{Column, Solutions};
use crate::measure::FixedMeasure;
use crate::score::Summary;

/// The terms of the counts in which one case is the query x, and its credible sets in the target's units.
/// Under a solution similarity the ends are NaN, and the sets are in `solutions`.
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
    #[serde(skip_serializing_if = "is_nan")]
    pub lower: f64,
    /// The upper end.
    #[serde(skip_serializing_if = "is_nan")]
    pub upper: f64,
    /// The lower end with the case itself left out.
    #[serde(skip_serializing_if = "is_nan")]
    pub lower_loo: f64,
    /// The upper end with the case itself left out.
    #[serde(skip_serializing_if = "is_nan")]
    pub upper_loo: f64,
    /// Its sets under a solution similarity.
    #[serde(flatten)]
    pub solutions: Option<SolutionSets>,
    /// What names the case.
    pub id: Option<String>,
}

/// One case's sets of labels.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct SolutionSets {
    /// Its credible set.
    pub set: Vec<String>,
    /// The same with the case itself left out.
    pub set_loo: Vec<String>,
    /// Its precise set: the labels that are at least as similar as its own to that of every case.
    pub precise: Vec<String>,
}

fn is_nan(end: &f64) -> bool {
    end.is_nan()
}

impl CpuScorer {
    /// The shares in the order of the cases' table, under the profile that a backend found for the measure.
    pub fn per_case(&self, measure: &FixedMeasure, summary: &Summary, ids: &Column) -> Vec<CaseShare> {
        let shares = match self.problem.grid.solutions() {
            Some(solutions) => self.shares_of_solutions(measure, summary, solutions),
            None => self.shares_of_numbers(measure, summary),
        };
        let mut shares: Vec<(usize, CaseShare)> = self.problem.rows.iter().copied().zip(shares).collect();
        shares.sort_by_key(|&(row, _)| row);
        shares.into_iter().map(|(row, share)| CaseShare { id: ids.text(row), ..share }).collect()
    }

    fn shares_of_solutions(&self, measure: &FixedMeasure, summary: &Summary, solutions: &Solutions) -> Vec<CaseShare> {
        let problem = &*self.problem;
        let terms = Terms::new(problem, solutions, &summary.radii);
        let precise: Vec<_> = (0..solutions.count()).map(|solution| solutions.precise_set(solution)).collect();
        let mut shares = Vec::with_capacity(problem.size());
        for mut tally in bands(problem).flat_map(|band| self.prepared().tallies_of_cases(measure, band)) {
            let runs: Vec<Run> = (0..tally.cases.len()).map(|lane| Run::of_lane(&tally, problem, lane)).collect();
            let pii: Vec<u64> = runs.iter().map(|run| terms.squares_and_pii(Fallback::new(), &tally, run).1).collect();
            let whole = terms.sets(&tally);
            terms.leave_out(&mut tally);
            let left_out = terms.sets(&tally);
            shares.extend(runs.iter().enumerate().map(|(lane, run)| CaseShare {
                pii: pii[lane],
                pci: whole.pci[lane],
                pci_loo: left_out.pci[lane],
                lower: f64::NAN,
                upper: f64::NAN,
                lower_loo: f64::NAN,
                upper_loo: f64::NAN,
                solutions: Some(SolutionSets {
                    set: solutions.named(whole.of_lane(lane)),
                    set_loo: solutions.named(left_out.of_lane(lane)),
                    precise: solutions.named(precise[run.solution].iter().copied()),
                }),
                id: None,
            }));
        }
        shares
    }

    fn shares_of_numbers(&self, measure: &FixedMeasure, summary: &Summary) -> Vec<CaseShare> {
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
            CaseShare { pii, pci, pci_loo, lower, upper, lower_loo, upper_loo, solutions: None, id: None }
        };
        let probes = measure.probes_of(&problem.cases, 0..problem.size());
        self.map_rows(measure, &probes, share)
    }
}
