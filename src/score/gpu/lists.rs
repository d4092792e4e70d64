//! The errors of a population on short lists.

use super::bindings::Slot;
use super::buffers;
use super::encode;
use super::kernels::{Kernel, MAX_THREADS, Stage};
use super::layout::check_binding;
use super::records::{Job, List, SUM_WEIGHTED_LOO, append};
use super::stream::{Dispatch, Stream};
use super::upload::Upload;
use crate::measure::FixedMeasure;
use crate::score::{ShortList, Weighting};
use crate::{Progress, Result};

/// The lists of one dispatch.
const LISTS_AT_ONCE: usize = 1024;

impl Upload {
    /// As [`crate::score::Scorer::list_errors`].
    pub fn list_errors(
        &mut self,
        measure: &FixedMeasure,
        lists: &[ShortList],
        population: &[Weighting],
    ) -> Result<Vec<u64>> {
        encode::checked_size(measure, &self.layout, self.gpu.binding_bytes)?;
        let mut errors = vec![0; population.len()];
        let most = MAX_THREADS as usize;
        for (batch, errors) in population.chunks(most).zip(errors.chunks_mut(most)) {
            for lists in lists.chunks(LISTS_AT_ONCE) {
                self.add_list_errors(measure, lists, batch, errors)?;
            }
        }
        Ok(errors)
    }

    fn add_list_errors(
        &mut self,
        measure: &FixedMeasure,
        lists: &[ShortList],
        batch: &[Weighting],
        errors: &mut [u64],
    ) -> Result<()> {
        let Upload { ref gpu, ref layout, total_words, .. } = *self;
        let mut words = encode::measures(&[measure], layout);
        let mut shortfalls = 0;
        let mut records = Vec::new();
        for ShortList { query, cases, misses } in lists {
            records.push(List {
                query: *query as u32,
                length: cases.len() as u32,
                cases_at: append(&mut words, &cases.iter().map(|&case| case as u32).collect::<Vec<_>>()),
                misses_at: append(&mut words, &misses.iter().map(|&miss| i32::from(miss)).collect::<Vec<_>>()),
                shortfalls_at: shortfalls as u32,
            });
            shortfalls += cases.len() * layout.columns.len();
        }
        let factors = |&attribute: &usize| batch.iter().map(move |weighting| u32::from(weighting[attribute]));
        let job = Job {
            places: batch.len() as u32,
            queries_at: append(&mut words, &records),
            weightings_at: append(&mut words, &layout.attributes.iter().flat_map(factors).collect::<Vec<_>>()),
            ..Job::default()
        };
        check_binding("a measure and its lists", words.len().max(shortfalls), gpu.binding_bytes)?;
        self.buffers.write(gpu, Slot::Measures, &words);
        self.buffers.reserve(gpu, Slot::Rows, shortfalls);
        self.buffers.reserve(gpu, Slot::Totals, batch.len() * total_words);

        let kernel = Kernel::new(Stage::Lists, measure.precision, gpu.tuning, layout.variant);
        let mut only = Some(vec![Dispatch { kernel, job, workgroups: [1, lists.len() as u32], cost: 0, pairs: 0 }]);
        let results = buffers::create(gpu, batch.len() * total_words, wgpu::BufferUsages::MAP_READ);
        let progress = Progress::default();
        let mut stream = Stream::new(gpu, &mut self.buffers, &mut self.budget, &progress);
        stream.clear(Slot::Totals);
        let signatures = stream.push_all(|_| only.take())?;
        stream.save(&[(Slot::Totals, batch.len() * total_words)], &results, 0)?;
        for (totals, error) in stream.finish(&results, 0)?.chunks(total_words).zip(errors) {
            encode::check_complete(totals, signatures)?;
            *error += encode::sum(totals, SUM_WEIGHTED_LOO) as u64;
        }
        Ok(())
    }
}
