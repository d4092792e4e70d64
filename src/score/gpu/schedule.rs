//! Cuts the work on one batch into dispatches that are short, as is each of their invocations.

use std::ops::Range;

use super::encode::ramp_count;
use super::kernels::{Kernel, MAX_ROWS, Stage};
use super::layout::{DeviceLayout, MAX_BAND};
use super::records::Job;
use super::stream::{Budget, Dispatch};
use super::tuning::Tuning;
use crate::measure::{FixedMeasure, Precision};
use crate::score::ErrorFunction::{B2p, Pci, PciLoo, Pii, Ss2p, WeightedLoo};
use crate::score::Wanted;

/// The most cases in one dispatch. It leaves enough workgroups to fill a card, and one-word sums cannot overflow.
const MAX_SPAN: u64 = 1 << 15;
/// The cost of what a sweep does with a similarity, and of a loss apart from its ramps, and of a ramp.
const STEP_COST: u64 = 8;
/// The cost of the ranks that `counts` looks up for each case of a row, whatever the number of individuals.
const COUNT_COST: u64 = 64;

/// The dispatches of a batch of measures that are alike in precision and symmetry.
pub struct Schedule<'a> {
    layout: &'a DeviceLayout,
    tuning: Tuning,
    precision: Precision,
    symmetric: bool,
    job: Job,
    /// For each column, the most ramps that any of the measures has.
    ramps: Vec<u64>,
    /// How many sweeps share the progress.
    sweeps: u64,
    /// Each step's stages run on one band of rows after another, and each step ends before the next begins. The
    /// last in the list is the next to run.
    steps: Vec<&'static [Stage]>,
    /// The rows to do: all, or fewer for a trial.
    rows: u32,
    next_row: u32,
}

impl<'a> Schedule<'a> {
    pub fn new(layout: &'a DeviceLayout, batch: &[&FixedMeasure], wanted: Wanted, tuning: Tuning, rows: u32) -> Self {
        let steps: [(bool, &[Stage]); 5] = [
            (layout.tabled > 0, &[Stage::Tabulate]),
            (wanted.profile(), &[Stage::Radii]),
            (wanted.credible_sets(), &[Stage::Bounds, Stage::Counts]),
            (wanted.any(&[Pii, Ss2p]), &[Stage::Tally]),
            (wanted.has(WeightedLoo), &[Stage::Nearest, Stage::Weigh, Stage::Means]),
        ];
        let steps: Vec<_> = steps.into_iter().rev().filter_map(|(needed, stages)| needed.then_some(stages)).collect();
        let sweeps = steps.iter().copied().flatten().filter(|stage| stage.is_sweep()).count() as u64;
        let most_ramps = |&attribute: &usize| {
            batch.iter().map(|measure| ramp_count(&measure.locals[attribute]) as u64).fold(0, u64::max)
        };
        let [gaps, ss2p, pii, pci, pci_loo] = [B2p, Ss2p, Pii, Pci, PciLoo].map(|error| u32::from(wanted.has(error)));
        let job = Job { individuals: batch.len() as u32, gaps, ss2p, pii, pci, pci_loo, two: 2, ..Job::default() };
        let ramps = layout.attributes.iter().map(most_ramps).collect();
        let FixedMeasure { precision, symmetric, .. } = *batch[0];
        Schedule { layout, tuning, precision, symmetric, job, ramps, sweeps, steps, rows, next_row: 0 }
    }

    /// Stores the similarities of some rows.
    pub fn for_matrix(layout: &'a DeviceLayout, measure: &FixedMeasure, tuning: Tuning, rows: Range<u32>) -> Self {
        let mut schedule = Schedule::new(layout, &[measure], Wanted::of(&[]), tuning, rows.end);
        schedule.steps.insert(0, &[Stage::Matrix]);
        Schedule { sweeps: 1, job: Job { first_stored_row: rows.start, ..schedule.job }, ..schedule }
    }

    /// The cost of one row, for the whole batch, in one sweep.
    pub fn row_cost(&self) -> u64 {
        self.pair_cost() * u64::from(self.layout.cases)
    }

    fn pair_cost(&self) -> u64 {
        let direct: u64 = self.ramps[self.layout.tabled..].iter().map(|ramps| STEP_COST * (1 + ramps)).sum();
        let words = u64::from(self.precision.bits() / 16);
        (STEP_COST + self.layout.tabled as u64 + direct) * words * u64::from(self.job.individuals)
    }

    /// An upper bound on the loop iterations of an invocation for each tile of a sweep.
    fn laps_per_tile(&self) -> u64 {
        let (layout, groups) = (self.layout, self.layout.groups.len() as u64);
        let direct: u64 = self.ramps[layout.tabled..].iter().map(|ramps| 3 + 2 * (ramps + 1)).sum();
        8 + layout.tabled as u64 + 4 * groups + u64::from(layout.entries() / self.tuning.threads) + 4 * direct
    }

    fn kernel(&self, stage: Stage) -> Kernel {
        Kernel::new(stage, self.precision, self.tuning.threads, self.layout.variant)
    }

    /// The dispatches of the next band of rows, each within the budget if the smallest dispatch is.
    pub fn next_band(&mut self, budget: Budget) -> Option<Vec<Dispatch>> {
        let stages = *self.steps.last()?;
        let (rows, end, dispatches);
        if stages == [Stage::Tabulate] {
            end = self.layout.tabled as u32;
            let dispatch = self.tabulate(budget);
            rows = self.next_row..self.next_row + dispatch.workgroups[1];
            dispatches = vec![dispatch];
        } else {
            let tile = 4 * u64::from(self.tuning.threads);
            let affordable = budget.0 / self.pair_cost();
            let span = (self.tuning.laps / self.laps_per_tile() * tile).min(affordable / u64::from(MAX_ROWS));
            let span = ((span.min(MAX_SPAN) / tile).max(1) * tile).min(self.layout.padded() as u64);
            let counted = budget.0 / (COUNT_COST * u64::from(self.layout.cases));
            let band = (affordable / span).min(counted).min(u64::from(MAX_BAND)) as u32;
            end = self.rows;
            let start = self.next_row.max(self.job.first_stored_row);
            rows = start..end.min(start + (band / MAX_ROWS).max(1) * MAX_ROWS);
            dispatches = stages.iter().flat_map(|&stage| self.on_band(stage, rows.clone(), span as u32)).collect();
        }
        self.next_row = rows.end;
        if rows.end == end {
            self.next_row = 0;
            self.steps.pop();
        }
        Some(dispatches)
    }

    /// Its rows are the columns.
    fn tabulate(&self, budget: Budget) -> Dispatch {
        let (mut columns, mut cost) = (0, 0);
        let tabled = self.layout.columns[..self.layout.tabled].iter().zip(&self.ramps);
        for (column, ramps) in tabled.skip(self.next_row as usize).take(MAX_BAND as usize) {
            let more = u64::from(column.entries * column.stride * self.job.individuals) * STEP_COST * (1 + ramps);
            if columns > 0 && cost + more > budget.0 {
                break;
            }
            (columns, cost) = (columns + 1, cost + more);
        }
        let job = Job { first_row: self.next_row, ..self.job };
        Dispatch { kernel: self.kernel(Stage::Tabulate), job, workgroups: [job.individuals, columns], cost, pairs: 0 }
    }

    fn on_band(&self, stage: Stage, rows: Range<u32>, span: u32) -> Vec<Dispatch> {
        let (kernel, cases, height) = (self.kernel(stage), self.layout.cases, rows.len() as u64);
        let job = Job { first_row: rows.start, ..self.job };
        let down = (height as u32).div_ceil(kernel.rows());
        if !stage.is_sweep() {
            let per_row = if stage == Stage::Counts { COUNT_COST * u64::from(cases) } else { 0 };
            return vec![Dispatch { kernel, job, workgroups: [1, down], cost: height * per_row, pairs: 0 }];
        }
        let triangle = stage == Stage::Radii && self.symmetric;
        let transposed = u32::from(stage == Stage::Tally && !self.symmetric);
        let first = if triangle { rows.start } else { 0 };
        let pairs_before = |case: u32| {
            let share = u64::from(case - first) * u64::from(cases) / u64::from(cases - first);
            share * height * u64::from(job.individuals) / self.sweeps
        };
        let on_span = |first_case: u32| {
            let end_case = cases.min(first_case + span);
            Dispatch {
                kernel,
                job: Job { first_case, end_case, triangle: u32::from(triangle), transposed, ..job },
                workgroups: [job.individuals, down],
                cost: height * u64::from(end_case - first_case) * self.pair_cost(),
                pairs: pairs_before(end_case) - pairs_before(first_case),
            }
        };
        (first..cases).step_by(span as usize).map(on_span).collect()
    }
}
