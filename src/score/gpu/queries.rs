//! Answers to queries: rows of similarities, credible sets, tallies and nearest cases.

use std::ops::Range;
use std::sync::Arc;

use rand::seq::SliceRandom;

use super::bindings::Slot;
use super::buffers;
use super::device::Gpu;
use super::encode;
use super::kernels::{MAX_ROWS, Stage};
use super::layout::{DeviceLayout, check_binding};
use super::records::{Job, LOWER_AT, NO_KEY, RADII_AT, ROW_WORDS, SEGMENT, UPPER_AT};
use super::schedule::Schedule;
use super::stream::Stream;
use super::upload::Upload;
use crate::measure::{FixedMeasure, Form, ONE};
use crate::random::stream;
use crate::score::{Neighbour, Probes, Problem, least};
use crate::{Progress, Result};

/// About the most words that go to the device, and that come back, for one batch of queries.
const WORDS_PER_BATCH: usize = 1 << 22;

/// One stage's work on some queries.
struct Question<'a> {
    stage: Stage,
    measure: &'a FixedMeasure,
    queries: &'a Probes,
    /// The size of the answer to each.
    words: usize,
    /// For [`Stage::Sets`].
    radii: &'a [u32],
    /// For [`Stage::Nearest`] and [`Stage::Tally`].
    count: usize,
}

impl<'a> Question<'a> {
    fn new(stage: Stage, measure: &'a FixedMeasure, queries: &'a Probes, words: usize) -> Question<'a> {
        Question { stage, measure, queries, words, radii: &[], count: 0 }
    }

    /// For each column the queries' codes and then their values, and last the cases that they leave out.
    fn encode(&self, batch: Range<usize>, padded: usize, layout: &DeviceLayout) -> Vec<u32> {
        let queries = || (0..padded).map(|place| (batch.start + place).min(batch.end - 1));
        let mut words = Vec::new();
        for (&attribute, column) in layout.attributes.iter().zip(&layout.columns) {
            let operands =
                |query: usize| match (self.queries.columns[attribute][query], &self.measure.locals[attribute].form) {
                    (None, _) => (column.missing_code, 0),
                    (Some(position), Form::Difference(_)) => (u32::MAX, position),
                    (Some(level), Form::Table(table)) if level < column.missing_code => {
                        (level, table.class(level) as u32)
                    }
                    (Some(_), Form::Table(_)) => (u32::MAX, 0),
                };
            words.extend(queries().map(|query| operands(query).0));
            words.extend(queries().map(|query| operands(query).1));
        }
        words.extend(queries().map(|query| self.queries.left_out(query).map_or(u32::MAX, |case| case as u32)));
        words
    }
}

impl Upload {
    fn segments(&self) -> usize {
        self.layout.cases.div_ceil(SEGMENT) as usize
    }

    /// The result of `each` for every query's number and the words of its answer.
    fn ask<T>(
        &mut self,
        question: &Question,
        progress: &Progress,
        mut each: impl FnMut(usize, &[u32]) -> T,
    ) -> Result<Vec<T>> {
        let Question { stage, measure, queries, words, .. } = *question;
        let places = self.segments() as u32;
        let Upload { ref gpu, ref layout, total_words, .. } = *self;
        encode::checked_size(measure, layout, gpu.binding_bytes)?;
        let measure_words = encode::measures(&[measure], layout);
        let query_words = 2 * layout.columns.len() + 1;
        let step = if stage == Stage::Matrix { 8 } else { MAX_ROWS as usize };
        let most = (WORDS_PER_BATCH / words.max(query_words)).min(queries.len()).max(1).next_multiple_of(step);
        let all_words = measure_words.len() + most * query_words;
        check_binding("a measure and its queries", all_words, gpu.binding_bytes)?;
        self.buffers.reserve(gpu, Slot::Measures, all_words);
        self.buffers.reserve(gpu, Slot::Rows, most * words);
        self.buffers.write(gpu, Slot::Measures, &measure_words);
        let mut totals = vec![0; total_words];
        totals[RADII_AT as usize..].iter_mut().zip(question.radii).for_each(|(stored, radius)| *stored = radius + 1);

        let mut answers = Vec::with_capacity(queries.len());
        for first in (0..queries.len()).step_by(most) {
            let size = most.min(queries.len() - first);
            let asked = question.encode(first..first + size, most, layout);
            self.buffers.write_at(gpu, Slot::Measures, measure_words.len(), &asked);
            self.buffers.write(gpu, Slot::Totals, &totals);
            let job = Job {
                places,
                end_row: size as u32,
                queries_at: measure_words.len() as u32,
                queries: most as u32,
                left_out_at: (all_words - most) as u32,
                count: question.count as u32,
                ..Job::default()
            };
            let results = buffers::create(gpu, total_words + size * words, wgpu::BufferUsages::MAP_READ);
            let mut stream = Stream::new(gpu, &mut self.buffers, &mut self.budget, progress);
            if stage == Stage::Tally {
                stream.clear(Slot::Rows);
            }
            let mut schedule = Schedule::for_queries(layout, measure, stage, gpu.tuning, job);
            let signatures = stream.push_all(|budget| schedule.next_band(budget))?;
            stream.save(&[(Slot::Totals, total_words), (Slot::Rows, size * words)], &results, 0)?;
            let read = stream.finish(&results, size as u64 * u64::from(layout.cases))?;
            encode::check_complete(&read, signatures)?;
            let rows = read[total_words..].chunks(words).zip(first..first + size);
            answers.extend(rows.map(|(words, query)| each(query, words)));
        }
        Ok(answers)
    }

    /// The result of `each` for every query's number and its similarities to the cases.
    pub fn map_rows<T>(
        &mut self,
        measure: &FixedMeasure,
        queries: &Probes,
        progress: &Progress,
        mut each: impl FnMut(usize, &[u16]) -> T,
    ) -> Result<Vec<T>> {
        let cases = self.layout.cases as usize;
        let question = Question::new(Stage::Matrix, measure, queries, self.layout.padded() / 2);
        self.ask(&question, progress, |query, words| each(query, &bytemuck::cast_slice(words)[..cases]))
    }

    /// As [`crate::score::Scorer::credible_sets`], for labels from 0 to `span`.
    pub fn credible_sets(
        &mut self,
        measure: &FixedMeasure,
        radii: &[u32],
        queries: &Probes,
        span: u32,
        progress: &Progress,
    ) -> Result<Vec<[i64; 2]>> {
        let words = self.segments() * ROW_WORDS as usize;
        let question = Question { radii, ..Question::new(Stage::Sets, measure, queries, words) };
        self.ask(&question, progress, |_, words| {
            let segments = || words.chunks(ROW_WORDS as usize);
            let reach = |at: u32| i64::from(segments().map(|ends| ends[at as usize]).fold(u32::MAX, u32::min));
            [i64::from(span) - reach(LOWER_AT), reach(UPPER_AT)]
        })
    }

    /// As [`crate::score::Scorer::tallies`].
    pub fn tallies(
        &mut self,
        problem: &Problem,
        measure: &FixedMeasure,
        queries: &Probes,
        progress: &Progress,
    ) -> Result<Vec<Vec<u32>>> {
        let bins = problem.bins.count();
        let lists = problem.tally_size() / bins + self.segments() - 1;
        let question = Question { count: lists, ..Question::new(Stage::Tally, measure, queries, lists * bins) };
        self.ask(&question, progress, |_, words| {
            let mut counts = vec![0; problem.tally_size()];
            for (segment, labels) in problem.ranks.labels.chunks(SEGMENT as usize).enumerate() {
                let cells = labels[0] as usize * bins..(labels[labels.len() - 1] as usize + 1) * bins;
                cells.for_each(|cell| counts[cell] += words[segment * bins + cell]);
            }
            counts
        })
    }
}

/// The cases in an order of their own. In that of the labels a query's nearest cases would come together, each a little
/// nearer than the last, and all would be suspects.
pub struct Shuffled {
    pub upload: Upload,
    /// The problem's cases by their rows in the table, which break ties. Each segment is shuffled by itself.
    by_row: Vec<u32>,
}

impl Shuffled {
    pub fn new(gpu: &Arc<Gpu>, problem: &Problem) -> Result<Shuffled> {
        let mut by_row: Vec<u32> = (0..problem.size() as u32).collect();
        by_row.sort_unstable_by_key(|&case| problem.rows[case as usize]);
        let mut ranks: Vec<u32> = (0..problem.size() as u32).collect();
        let random = &mut stream(0, &[]);
        ranks.chunks_mut(SEGMENT as usize).for_each(|segment| segment.shuffle(random));
        let order: Vec<usize> = ranks.iter().map(|&rank| by_row[rank as usize] as usize).collect();
        let shuffled = Problem { cases: problem.cases.select(&order).into(), ..problem.clone() };
        ranks.iter_mut().for_each(|rank| *rank %= SEGMENT);
        Ok(Shuffled { upload: Upload::new(gpu, &shuffled, &ranks)?, by_row })
    }

    /// The `count` nearest cases of each query. `count` is less than [`super::kernels::MAX_KEPT`].
    pub fn nearest(
        &mut self,
        measure: &FixedMeasure,
        queries: &Probes,
        count: usize,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        // One more, in case the query leaves one of them out.
        let kept = count + 1;
        let words = self.upload.segments() * kept;
        let question = Question { count: kept, ..Question::new(Stage::Nearest, measure, queries, words) };
        self.upload.ask(&question, progress, |query, words| {
            let keys = words.chunks(kept).zip(0..).flat_map(|(keys, segment)| {
                let found = keys.iter().filter(|&&key| key != NO_KEY);
                found.map(move |key| (key / SEGMENT, segment * SEGMENT + key % SEGMENT))
            });
            let neighbours = least(keys, kept).into_iter().map(|(shortfall, rank)| Neighbour {
                case: self.by_row[rank as usize],
                similarity: (ONE - shortfall) as u16,
            });
            neighbours.filter(|near| Some(near.case as usize) != queries.left_out(query)).take(count).collect()
        })
    }
}
