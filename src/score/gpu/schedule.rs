//! Cuts the work on one batch into dispatches that are short, as is each of their invocations.
//!
//! A dispatch takes a *band* of rows and a *span* of cases.

use std::ops::Range;

use super::encode::ramp_count;
use super::kernels::{Kernel, MAX_PARTS, MAX_ROWS, Stage, Tuning};
use super::layout::{DeviceLayout, MAX_BAND_ROWS, slots_for};
use super::records::{Job, SEGMENT};
use super::stream::{Budget, Dispatch};
use crate::measure::{FixedMeasure, Precision};
use crate::score::ErrorFunction::{B2p, Pci, PciLoo, Pii, Ss2p, WeightedLoo};
use crate::score::Wanted;

/// The most workgroups down a dispatch, which is within every device's limit.
const MAX_BAND: u64 = 1 << 15;
/// The cost of what a stage does with a similarity, of a loss that is not resident, and of each of its ramps.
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
    /// The cases that one workgroup may have to visit: all, or one segment.
    cases: u32,
    /// The first column whose losses are computed for each pair.
    first_computed: usize,
    /// For each column, the ramps of all the measures together, and the most that any one has.
    ramps: Vec<(u64, u64)>,
    /// How many stages share the progress.
    stages_with_pairs: u64,
    /// Each step's stages run on one band of rows after another, and each step ends before the next begins. The
    /// last in the list is the next to run.
    steps: Vec<Vec<Stage>>,
    /// The rows to do: all, or fewer for a trial.
    rows: u32,
    next_row: u32,
}

impl<'a> Schedule<'a> {
    pub fn new(layout: &'a DeviceLayout, batch: &[&FixedMeasure], wanted: Wanted, tuning: Tuning, rows: u32) -> Self {
        let steps = [
            (layout.tabled > 0, vec![Stage::Tabulate]),
            (wanted.profile(), vec![Stage::Radii]),
            (wanted.credible_sets(), vec![Stage::Bounds, Stage::Counts]),
            (wanted.has(Pii), vec![Stage::Within]),
            (wanted.has(Pii), vec![Stage::Ties]),
            (wanted.has(Ss2p), vec![Stage::Squares]),
            (wanted.has(WeightedLoo), vec![Stage::Best, Stage::Weigh, Stage::Means]),
        ];
        let steps: Vec<_> = steps.into_iter().rev().filter_map(|(needed, stages)| needed.then_some(stages)).collect();
        let ramps_of = |&attribute: &usize| {
            let counts = batch.iter().map(|measure| ramp_count(&measure.locals[attribute]) as u64);
            counts.fold((0, 0), |(all, most), count| (all + count, count.max(most)))
        };
        let [gaps, pci, pci_loo] = [B2p, Pci, PciLoo].map(|error| u32::from(wanted.has(error)));
        Schedule {
            layout,
            tuning,
            precision: batch[0].precision,
            symmetric: batch[0].symmetric,
            job: Job { places: batch.len() as u32, gaps, pci, pci_loo, ..Job::default() },
            cases: layout.cases,
            first_computed: layout.tabled,
            ramps: layout.attributes.iter().map(ramps_of).collect(),
            stages_with_pairs: steps.iter().flatten().filter(|stage| stage.has_pairs()).count() as u64,
            steps,
            rows,
            next_row: 0,
        }
    }

    /// One stage for some queries. `job` says where they are, and has a place for each segment.
    pub fn for_queries(
        layout: &'a DeviceLayout,
        measure: &FixedMeasure,
        stage: Stage,
        tuning: Tuning,
        job: Job,
    ) -> Self {
        let alone = Schedule::new(layout, &[measure], Wanted::of(&[]), tuning, job.end_row);
        Schedule {
            job,
            cases: layout.cases.min(SEGMENT),
            first_computed: layout.resident,
            ramps: alone.ramps.iter().map(|&(ramps, _)| (ramps * u64::from(job.places), ramps)).collect(),
            stages_with_pairs: 1,
            steps: vec![vec![stage]],
            ..alone
        }
    }

    /// The cost of one row, for the whole batch, in one stage.
    pub fn row_cost(&self) -> u64 {
        self.pair_cost() * u64::from(self.cases)
    }

    fn pair_cost(&self) -> u64 {
        let resident = self.layout.resident as u64;
        let others = self.layout.columns.len() as u64 - resident;
        let ramps: u64 = self.ramps[self.first_computed..].iter().map(|(all, _)| all).sum();
        let each = resident + STEP_COST * (1 + others);
        (each * u64::from(self.job.places) + STEP_COST * ramps) * u64::from(self.precision.bits() / 16)
    }

    /// An upper bound on an invocation's loop iterations for each quad that it takes. All 32 pairs may be suspects.
    fn laps_per_quad(&self) -> u64 {
        let others = (self.layout.columns.len() - self.layout.resident) as u64;
        let ramps: u64 = self.ramps[self.first_computed..].iter().map(|(_, most)| most + 1).sum();
        let per_suspect = 20 + u64::from(self.job.count) + 4 * others + 2 * ramps;
        36 * per_suspect + u64::from(self.layout.variant.slots)
    }

    fn kernel(&self, stage: Stage) -> Kernel {
        let mut variant = self.layout.variant;
        if stage == Stage::Nearest {
            variant.slots = slots_for(self.job.count as usize);
        }
        Kernel::new(stage, self.precision, self.tuning, variant)
    }

    /// The dispatches of the next band of rows, each within the budget if the smallest dispatch is.
    pub fn next_band(&mut self, budget: Budget) -> Option<Vec<Dispatch>> {
        let stages = self.steps.last()?;
        let (dispatches, end_row, last_row) = if stages == &[Stage::Tabulate] {
            let dispatch = self.tabulate(budget);
            (vec![dispatch], self.next_row + dispatch.workgroups[1], self.layout.tabled as u32)
        } else {
            let (band, span) = self.band_and_span(budget);
            let rows = self.next_row..self.rows.min(self.next_row + band);
            (stages.iter().flat_map(|&stage| self.on_band(stage, rows.clone(), span)).collect(), rows.end, self.rows)
        };
        self.next_row = end_row;
        if end_row == last_row {
            self.next_row = 0;
            self.steps.pop();
        }
        Some(dispatches)
    }

    /// A span is at most a segment, which leaves enough workgroups to fill a card, and keeps sums within a word.
    fn band_and_span(&self, budget: Budget) -> (u32, u32) {
        let quad_for_each_team = u64::from(4 * self.tuning.threads / MAX_PARTS);
        let affordable = budget.0 / self.pair_cost();
        let rationed = self.tuning.laps / self.laps_per_quad() * quad_for_each_team;
        let span = rationed.min(affordable / u64::from(MAX_ROWS)).min(SEGMENT.into());
        let span = ((span / quad_for_each_team).max(1) * quad_for_each_team).min(self.layout.padded() as u64);
        let counted = budget.0 / (COUNT_COST * u64::from(self.cases));
        let stored = MAX_BAND_ROWS as u64 / u64::from(self.job.places);
        let band = (affordable / span).min(counted).min(stored).min(MAX_BAND) as u32;
        ((band / MAX_ROWS).max(1) * MAX_ROWS, span as u32)
    }

    /// Its rows are the columns.
    fn tabulate(&self, budget: Budget) -> Dispatch {
        let mut columns = 0;
        let mut cost = 0;
        let tabled = self.layout.columns[..self.layout.tabled].iter().zip(&self.ramps);
        for (column, (ramps, _)) in tabled.skip(self.next_row as usize).take(MAX_BAND as usize) {
            let more = u64::from(column.entries * column.stride) * STEP_COST * (u64::from(self.job.places) + ramps);
            if columns > 0 && cost + more > budget.0 {
                break;
            }
            columns += 1;
            cost += more;
        }
        let job = Job { first_row: self.next_row, ..self.job };
        Dispatch { kernel: self.kernel(Stage::Tabulate), job, workgroups: [job.places, columns], cost, pairs: 0 }
    }

    fn on_band(&self, stage: Stage, rows: Range<u32>, span: u32) -> Vec<Dispatch> {
        let kernel = self.kernel(stage);
        let height = rows.len() as u64;
        let down = (height as u32).div_ceil(kernel.rows());
        let job = Job { first_row: rows.start, end_row: rows.end, ..self.job };
        if !stage.has_pairs() {
            let per_row = if stage == Stage::Counts { COUNT_COST * u64::from(self.cases) } else { 0 };
            return vec![Dispatch { kernel, job, workgroups: [1, down], cost: height * per_row, pairs: 0 }];
        }
        let triangle = self.symmetric && matches!(stage, Stage::Radii | Stage::Ties);
        let first = if triangle { rows.start } else { 0 };
        let measures = if stage.has_queries() { 1 } else { u64::from(job.places) };
        let pairs_before = |case: u32| {
            let share = u64::from(case - first) * u64::from(self.layout.cases) / u64::from(self.cases - first);
            share * height * measures / self.stages_with_pairs
        };
        let on_span = |first_case: u32| {
            let end_case = self.cases.min(first_case + span);
            Dispatch {
                kernel,
                job: Job { first_case, end_case, triangle: u32::from(triangle), ..job },
                workgroups: [job.places, down],
                cost: height * u64::from(end_case - first_case) * self.pair_cost(),
                pairs: pairs_before(end_case) - pairs_before(first_case),
            }
        };
        (first..self.cases).step_by(span as usize).map(on_span).collect()
    }
}
