//! Scores populations: sorts them into batches, runs those, and checks what comes back.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::appended::with_queries;
use super::bindings::Slot;
use super::buffers::{self, Buffers};
use super::device::Gpu;
use super::encode;
use super::kernels::{MAX_ROWS, MAX_THREADS};
use super::layout::{BATCH_WORDS, DeviceLayout};
use super::records::Job;
use super::schedule::Schedule;
use super::stream::{Budget, Dispatch, Stream};
use super::tuning::{self, Tuning, Workload};
use crate::measure::FixedMeasure;
use crate::score::{Neighbour, Probes, Problem, Reach, Scorer, Summary, Wanted};
use crate::{Error, Progress, Result};

/// The most measures whose results are read back together.
const MEASURES_PER_READ: usize = 4096;
/// About the most similarities that are read back together.
const MATRIX_CELLS_PER_READ: usize = 1 << 22;
/// The queries that are appended to the cases at a time. They are also compared with each other, which is wasted.
const QUERIES_PER_UPLOAD: usize = 1024;
/// A job of fewer pair evaluations ends too soon on any card to be worth a trial.
const LEAST_TUNED_PAIRS: f64 = 1e11;

/// Holds a problem's cases on a [`Gpu`], and scores measures there.
pub struct GpuScorer {
    gpu: Arc<Gpu>,
    problem: Arc<Problem>,
    layout: DeviceLayout,
    buffers: Buffers,
    evaluations: usize,
    pub(super) budget: Budget,
    /// Settled at the first call.
    pub(super) tuning: Option<Tuning>,
}

impl GpuScorer {
    /// Uploads the cases for a job that scores `evaluations` measures in all. Only a long job is tuned.
    pub fn new(gpu: Arc<Gpu>, problem: Arc<Problem>, evaluations: usize) -> Result<GpuScorer> {
        let layout = DeviceLayout::of(&problem);
        layout.check(gpu.binding_bytes)?;
        let buffers = Buffers::new(&gpu, &problem, &layout)?;
        Ok(GpuScorer { gpu, problem, layout, buffers, evaluations, budget: Budget::FIRST, tuning: None })
    }

    /// The indices of the measures, in batches that fit and that are alike in precision and symmetry.
    fn batches(&self, measures: &[FixedMeasure], tuning: Tuning) -> Result<Vec<Vec<usize>>> {
        let kind = |&index: &usize| (measures[index].precision.bits(), measures[index].symmetric);
        let mut order: Vec<usize> = (0..measures.len()).collect();
        order.sort_by_key(kind);
        let most = tuning.batch.min(self.layout.max_batch());
        let (mut batches, mut words) = (Vec::<Vec<usize>>::new(), 0);
        for index in order {
            let size = encode::checked_size(&measures[index], &self.layout, self.gpu.binding_bytes)?;
            words += size;
            match batches.last_mut() {
                Some(batch) if batch.len() < most && words <= BATCH_WORDS && kind(&batch[0]) == kind(&index) => {
                    batch.push(index);
                }
                _ => {
                    batches.push(vec![index]);
                    words = size;
                }
            }
        }
        Ok(batches)
    }

    /// Each measure's complete totals over the first `rows` rows.
    pub(super) fn run(
        &mut self,
        measures: &[FixedMeasure],
        wanted: Wanted,
        tuning: Tuning,
        rows: u32,
        progress: &Progress,
    ) -> Result<Vec<Vec<u32>>> {
        let batches = self.batches(measures, tuning)?;
        let (gpu, layout, total_words) = (&*self.gpu, &self.layout, encode::total_words(&self.problem));
        let largest = batches.iter().map(Vec::len).fold(0, usize::max);
        self.buffers.reserve(gpu, Slot::Tables, largest * layout.table_words);
        self.buffers.reserve(gpu, Slot::Rows, layout.row_words(largest));
        self.buffers.reserve(gpu, Slot::Totals, largest * total_words);
        let results = buffers::create(gpu, measures.len() * total_words, wgpu::BufferUsages::MAP_READ);

        let signature = gpu.new_signature();
        let mut stream = Stream::new(gpu, &mut self.buffers, &mut self.budget, progress);
        let mut expected = Vec::with_capacity(measures.len());
        let mut uncounted = measures.len() as u64 * u64::from(rows) * u64::from(layout.cases);
        for indices in &batches {
            let batch: Vec<&FixedMeasure> = indices.iter().map(|&index| &measures[index]).collect();
            stream.buffers.write(gpu, Slot::Measures, &encode::measures(&batch, layout));
            stream.clear_totals();
            let (signatures, pairs) =
                push_all(&mut stream, Schedule::new(layout, &batch, wanted, tuning, rows), signature)?;
            uncounted -= pairs;
            stream.save(Slot::Totals, batch.len() * total_words, &results, expected.len() * total_words)?;
            expected.extend(indices.iter().map(|&index| (index, signatures)));
        }

        let words = stream.finish(&results)?;
        let mut all = vec![Vec::new(); measures.len()];
        for ((index, signatures), totals) in expected.into_iter().zip(words.chunks(total_words)) {
            encode::check_complete(totals, signatures)?;
            all[index] = totals.to_vec();
        }
        progress.advance(uncounted)?;
        Ok(all)
    }

    /// The similarities of rows that start at a multiple of [`MAX_ROWS`], each padded like the cases.
    fn matrix(&mut self, measure: &FixedMeasure, rows: Range<u32>) -> Result<Vec<u32>> {
        let (gpu, layout, total_words) = (&*self.gpu, &self.layout, encode::total_words(&self.problem));
        encode::checked_size(measure, layout, gpu.binding_bytes)?;
        let words_of = |rows: usize| rows * layout.padded() / 2;
        self.buffers.reserve(gpu, Slot::Tables, layout.table_words);
        self.buffers.reserve(gpu, Slot::Rows, words_of(rows.len().next_multiple_of(MAX_ROWS as usize)));
        self.buffers.reserve(gpu, Slot::Totals, total_words);
        let results = buffers::create(gpu, total_words + words_of(rows.len()), wgpu::BufferUsages::MAP_READ);

        let progress = Progress::default();
        let mut stream = Stream::new(gpu, &mut self.buffers, &mut self.budget, &progress);
        stream.buffers.write(gpu, Slot::Measures, &encode::measures(&[measure], layout));
        stream.clear_totals();
        let schedule = Schedule::for_matrix(layout, measure, self.tuning.unwrap_or_default(), rows.clone());
        let (signatures, _) = push_all(&mut stream, schedule, gpu.new_signature())?;
        stream.save(Slot::Totals, total_words, &results, 0)?;
        stream.save(Slot::Rows, words_of(rows.len()), &results, total_words)?;
        let mut words = stream.finish(&results)?;
        encode::check_complete(&words[..total_words], signatures)?;
        Ok(words.split_off(total_words))
    }

    /// The result of `each` for every query's number and its similarities to the cases.
    fn map_rows<T>(
        &self,
        measure: &FixedMeasure,
        queries: &Probes,
        progress: &Progress,
        each: impl Fn(usize, &[u16]) -> T,
    ) -> Result<Vec<T>> {
        let cases = self.problem.size();
        let mut results = Vec::with_capacity(queries.len());
        for first in (0..queries.len()).step_by(QUERIES_PER_UPLOAD) {
            let (problem, measure) =
                with_queries(&self.problem, measure, queries, first..queries.len().min(first + QUERIES_PER_UPLOAD));
            let rows = cases..problem.size();
            GpuScorer::new(Arc::clone(&self.gpu), Arc::new(problem), 0)?.for_each_row(&measure, rows, |row| {
                results.push(each(results.len(), &row[..cases]));
                progress.advance(cases as u64)
            })?;
        }
        Ok(results)
    }

    /// Gives `each` the similarities of some of the cases, as queries, to all of them.
    fn for_each_row(
        &mut self,
        measure: &FixedMeasure,
        rows: Range<usize>,
        mut each: impl FnMut(&[u16]) -> Result<()>,
    ) -> Result<()> {
        let stride = self.layout.padded();
        let band = (MATRIX_CELLS_PER_READ / stride).next_multiple_of(MAX_ROWS as usize).max(MAX_ROWS as usize);
        for first in (rows.start - rows.start % MAX_ROWS as usize..rows.end).step_by(band) {
            let words = self.matrix(measure, first as u32..rows.end.min(first + band) as u32)?;
            for row in bytemuck::cast_slice::<u32, u16>(&words).chunks(stride).skip(rows.start.saturating_sub(first)) {
                each(&row[..self.problem.size()])?;
            }
        }
        Ok(())
    }

    /// Times the sizes on the first rows of these measures, unless a scorer of like work already has.
    fn tune(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Tuning> {
        let measures = &measures[..measures.len().min(MAX_THREADS as usize)];
        let (cases, sizes) = (self.layout.cases, [self.problem.size(), self.layout.columns.len(), measures.len()]);
        let workload = Workload::new(self.layout.variant, measures[0].precision, wanted, sizes);
        let gpu = Arc::clone(&self.gpu);
        // The lock also keeps two scorers' trials from disturbing each other.
        let mut tunings = gpu.tunings.lock().expect("no holder panics");
        if let Some(&known) = tunings.get(&workload) {
            return Ok(known);
        }
        if (self.evaluations as f64 * self.problem.pairs() as f64) < LEAST_TUNED_PAIRS {
            return Ok(Tuning::default());
        }

        let first = self.batches(measures, Tuning::default())?.swap_remove(0);
        let batch: Vec<&FixedMeasure> = first.iter().map(|&index| &measures[index]).collect();
        let row_cost = Schedule::new(&self.layout, &batch, wanted, Tuning::default(), cases).row_cost();
        let row_cost = row_cost * measures.len() as u64 / batch.len() as u64;
        let trial = |scorer: &mut GpuScorer, tuning: Tuning, rows: u32| {
            if progress.is_stopped() {
                return Err(Error::Stopped);
            }
            let start = Instant::now();
            scorer.run(measures, wanted, tuning, rows, &Progress::default())?;
            Ok(start.elapsed())
        };
        // The sample grows with the budget, until a sweep of it fills a submission.
        let mut rows = 0;
        loop {
            let filling = (self.budget.0 / row_cost).clamp(u64::from(MAX_ROWS).min(cases.into()), cases.into()) as u32;
            if filling <= rows + rows / 4 {
                break;
            }
            rows = filling;
            trial(self, Tuning::default(), rows)?;
            trial(self, Tuning::default(), rows)?;
        }
        let samples = self.evaluations as f64 / measures.len() as f64 * f64::from(cases) / f64::from(rows);
        let fastest = tuning::fastest(samples, |tuning| trial(self, tuning, rows))?;
        Ok(*tunings.entry(workload).or_insert(fastest.unwrap_or_default()))
    }
}

/// Pushes a schedule's dispatches, and gives the signatures that each measure must collect and the pairs counted.
fn push_all(stream: &mut Stream, mut schedule: Schedule, signature: u32) -> Result<(u32, u64)> {
    let (mut signatures, mut pairs) = (0u32, 0);
    while let Some(dispatches) = schedule.next_band(*stream.budget) {
        for dispatch in dispatches {
            signatures = signatures.wrapping_add(dispatch.workgroups[1].wrapping_mul(signature));
            pairs += dispatch.pairs;
            stream.push(Dispatch { job: Job { signature, ..dispatch.job }, ..dispatch })?;
        }
    }
    Ok((signatures, pairs))
}

impl Scorer for GpuScorer {
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>> {
        let mut summaries = Vec::with_capacity(measures.len());
        for measures in measures.chunks(MEASURES_PER_READ) {
            let tuning = self.tuning.map_or_else(|| self.tune(measures, wanted, progress), Ok)?;
            self.tuning = Some(tuning);
            let totals = self.run(measures, wanted, tuning, self.layout.cases, progress)?;
            summaries.extend(totals.iter().map(|totals| encode::summary(totals, &self.problem, wanted)));
        }
        Ok(summaries)
    }

    fn similarities(&mut self, measure: &FixedMeasure, rows: Range<usize>, out: &mut [u16]) -> Result<()> {
        let mut out = out.chunks_mut(self.problem.size());
        self.for_each_row(measure, rows, |row| {
            out.next().expect("one for each row").copy_from_slice(row);
            Ok(())
        })
    }

    fn nearest(
        &self,
        measure: &Arc<FixedMeasure>,
        queries: &Probes,
        reach: Reach,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        self.map_rows(measure, queries, progress, |query, row| queries.nearest(query, row, &self.problem, reach))
    }

    fn credible_sets(
        &self,
        measure: &Arc<FixedMeasure>,
        radii: &[u32],
        queries: &Probes,
        progress: &Progress,
    ) -> Result<Vec<[i64; 2]>> {
        self.map_rows(measure, queries, progress, |query, row| queries.credible_set(query, row, &self.problem, radii))
    }
}
