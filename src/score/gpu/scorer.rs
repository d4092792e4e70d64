//! The GPU as a [`Scorer`]: uploads the cases when they are first needed, and tunes a long job.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::device::Gpu;
use super::encode;
use super::kernels::{MAX_KEPT, MAX_ROWS, MAX_THREADS, Tuning};
use super::layout::DeviceLayout;
use super::queries::Shuffled;
use super::schedule::Schedule;
use super::tuning::{self, Workload};
use super::upload::Upload;
use crate::measure::FixedMeasure;
use crate::score::cpu::{SimdLevel, Tally, summarise_tallies};
use crate::score::{Neighbour, Probes, Problem, Reach, Scorer, ShortList, Summary, Wanted, Weighting};
use crate::{Error, Progress, Result};

/// The most measures whose results are read back together.
const MEASURES_PER_READ: usize = 4096;
/// A job of fewer pair evaluations ends too soon on any card to be worth a trial.
const LEAST_TUNED_PAIRS: f64 = 1e12;

/// Scores measures and answers queries on a [`Gpu`], for one problem.
pub struct GpuScorer {
    gpu: Arc<Gpu>,
    problem: Arc<Problem>,
    evaluations: usize,
    sorted: Mutex<Option<Upload>>,
    shuffled: Mutex<Option<Shuffled>>,
    /// Settled at the first call.
    pub(super) tuning: Option<Tuning>,
}

/// Works with what a cell holds, which is made first if the cell is empty.
fn with<T, R>(
    cell: &Mutex<Option<T>>,
    make: impl FnOnce() -> Result<T>,
    work: impl FnOnce(&mut T) -> Result<R>,
) -> Result<R> {
    let mut cell = cell.lock().expect("no holder panics");
    let held = cell.take().map_or_else(make, Ok)?;
    work(cell.insert(held))
}

impl GpuScorer {
    /// A scorer for a job that scores `evaluations` measures in all. Only a long job is tuned.
    pub fn new(gpu: Arc<Gpu>, problem: Arc<Problem>, evaluations: usize) -> Result<GpuScorer> {
        DeviceLayout::of(&problem, gpu.tuning.workgroup_bytes).check(gpu.binding_bytes)?;
        Ok(GpuScorer { gpu, problem, evaluations, sorted: Mutex::default(), shuffled: Mutex::default(), tuning: None })
    }

    /// Works with the cases in the order of their labels.
    pub(super) fn with_sorted<R>(&self, work: impl FnOnce(&mut Upload) -> Result<R>) -> Result<R> {
        with(&self.sorted, || Upload::new(&self.gpu, &self.problem, &self.problem.ranks.labels), work)
    }

    /// Under a solution similarity the device counts the pairs, and the host sums the few counts of each case.
    fn summarise_solutions(&self, measure: &FixedMeasure, wanted: Wanted, progress: &Progress) -> Result<Summary> {
        let problem = &*self.problem;
        summarise_tallies(problem, SimdLevel::chosen_or_best(), wanted, progress, |band| {
            let rows =
                self.tallies(measure, &Probes::of_cases(problem, measure, band.clone()), &Progress::default())?;
            Ok(Tally::from_rows(problem, measure, band.start, &rows))
        })
    }

    /// Times the sizes on the first rows of these measures, unless a scorer of like work already has.
    fn tune(
        &self,
        upload: &mut Upload,
        measures: &[FixedMeasure],
        wanted: Wanted,
        progress: &Progress,
    ) -> Result<Tuning> {
        let measures = &measures[..measures.len().min(MAX_THREADS as usize)];
        let usual = self.gpu.tuning;
        let cases = upload.layout.cases;
        let sizes = [self.problem.size(), upload.layout.columns.len(), measures.len()];
        let workload = Workload::new(upload.layout.variant, measures[0].precision, wanted, sizes);
        // The lock also keeps two scorers' trials from disturbing each other.
        let mut tunings = self.gpu.tunings.lock().expect("no holder panics");
        if let Some(&known) = tunings.get(&workload) {
            return Ok(known);
        }
        if (self.evaluations as f64 * self.problem.pairs() as f64) < LEAST_TUNED_PAIRS {
            return Ok(usual);
        }

        let first = upload.batches(measures)?.swap_remove(0);
        let batch: Vec<&FixedMeasure> = first.iter().map(|&index| &measures[index]).collect();
        let row_cost = Schedule::new(&upload.layout, &batch, wanted, usual, cases).row_cost();
        let row_cost = row_cost * measures.len() as u64 / batch.len() as u64;
        let trial = |upload: &mut Upload, tuning: Tuning, rows: u32| {
            if progress.is_stopped() {
                return Err(Error::Stopped);
            }
            let start = Instant::now();
            upload.totals(measures, wanted, tuning, rows, &Progress::default())?;
            Ok(start.elapsed())
        };
        // The sample grows with the budget, until one stage of it fills a submission.
        let mut rows = 0;
        loop {
            let filling = (upload.budget.0 / row_cost).clamp(MAX_ROWS.min(cases).into(), cases.into()) as u32;
            if filling <= rows + rows / 4 {
                break;
            }
            rows = filling;
            trial(upload, usual, rows)?;
            trial(upload, usual, rows)?;
        }
        let samples = self.evaluations as f64 / measures.len() as f64 * f64::from(cases) / f64::from(rows);
        let fastest = tuning::fastest(usual, samples, |tuning| trial(upload, tuning, rows))?;
        Ok(*tunings.entry(workload).or_insert(fastest))
    }
}

impl Scorer for GpuScorer {
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>> {
        if self.problem.grid.solutions().is_some() {
            return measures.iter().map(|measure| self.summarise_solutions(measure, wanted, progress)).collect();
        }
        let mut summaries = Vec::with_capacity(measures.len());
        for measures in measures.chunks(MEASURES_PER_READ) {
            let (tuning, totals) = self.with_sorted(|upload| {
                let tuning = self.tuning.map_or_else(|| self.tune(upload, measures, wanted, progress), Ok)?;
                Ok((tuning, upload.totals(measures, wanted, tuning, upload.layout.cases, progress)?))
            })?;
            self.tuning = Some(tuning);
            summaries.extend(totals.iter().map(|totals| encode::summary(totals, &self.problem, wanted)));
        }
        Ok(summaries)
    }

    fn similarities(&mut self, measure: &FixedMeasure, rows: Range<usize>, out: &mut [u16]) -> Result<()> {
        let queries = Probes::of_cases(&self.problem, measure, rows);
        let copy = |query: usize, row: &[u16]| out[query * row.len()..][..row.len()].copy_from_slice(row);
        self.with_sorted(|upload| upload.map_rows(measure, &queries, &Progress::default(), copy)).map(drop)
    }

    fn nearest(
        &self,
        measure: &Arc<FixedMeasure>,
        queries: &Probes,
        reach: Reach,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        if let Reach::Count(count @ ..MAX_KEPT) = reach {
            let make = || Shuffled::new(&self.gpu, &self.problem);
            return with(&self.shuffled, make, |shuffled| shuffled.nearest(measure, queries, count, progress));
        }
        let of_row = |query: usize, row: &[u16]| queries.nearest(query, row, &self.problem, reach);
        self.with_sorted(|upload| upload.map_rows(measure, queries, progress, of_row))
    }

    fn credible_sets(
        &self,
        measure: &Arc<FixedMeasure>,
        radii: &[u32],
        queries: &Probes,
        progress: &Progress,
    ) -> Result<Vec<[i64; 2]>> {
        self.with_sorted(|upload| upload.credible_sets(measure, radii, queries, self.problem.ranks.span(), progress))
    }

    fn tallies(&self, measure: &FixedMeasure, queries: &Probes, progress: &Progress) -> Result<Vec<Vec<u32>>> {
        self.with_sorted(|upload| upload.tallies(&self.problem, measure, queries, progress))
    }

    fn list_errors(
        &self,
        _: &Problem,
        measure: &FixedMeasure,
        lists: &[ShortList],
        population: &[Weighting],
    ) -> Result<Vec<u64>> {
        self.with_sorted(|upload| upload.list_errors(measure, lists, population))
    }
}
