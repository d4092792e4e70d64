//! Cases on the device, and the errors of populations on them.

use std::sync::Arc;

use super::bindings::Slot;
use super::buffers::{self, Buffers};
use super::device::Gpu;
use super::encode;
use super::kernels::Tuning;
use super::layout::{BATCH_WORDS, DeviceLayout};
use super::schedule::Schedule;
use super::stream::{Budget, Stream};
use crate::measure::FixedMeasure;
use crate::score::{Problem, Wanted};
use crate::{Progress, Result};

/// A problem in device memory.
pub struct Upload {
    pub gpu: Arc<Gpu>,
    pub layout: DeviceLayout,
    pub buffers: Buffers,
    pub budget: Budget,
    /// The size of one individual's `totals`.
    pub total_words: usize,
}

impl Upload {
    /// The shaders see `labels` as those of the cases.
    pub fn new(gpu: &Arc<Gpu>, problem: &Problem, labels: &[u32]) -> Result<Upload> {
        let layout = DeviceLayout::of(problem, gpu.tuning.workgroup_bytes);
        let mut buffers = Buffers::new(gpu);
        let (shape, facts) = encode::facts(problem, &layout);
        buffers.write(gpu, Slot::Shape, bytemuck::cast_slice(&[shape]));
        buffers.write(gpu, Slot::Facts, &facts);
        buffers.write(gpu, Slot::Codes, &encode::codes(problem, &layout));
        buffers.write(gpu, Slot::Entries, &encode::entries(problem, &layout));
        buffers.write(gpu, Slot::Labels, &encode::labels(labels, problem, &layout));
        gpu.fault.check()?;
        let total_words = encode::total_words(problem);
        Ok(Upload { gpu: Arc::clone(gpu), layout, buffers, budget: Budget::FIRST, total_words })
    }

    /// The indices of the measures, in batches that fit and that are alike in precision and symmetry.
    pub fn batches(&self, measures: &[FixedMeasure]) -> Result<Vec<Vec<usize>>> {
        let kind = |&index: &usize| (measures[index].precision.bits(), measures[index].symmetric);
        let mut order: Vec<usize> = (0..measures.len()).collect();
        order.sort_by_key(kind);
        let most = self.layout.max_batch();
        let mut batches: Vec<Vec<usize>> = Vec::new();
        let mut words = 0;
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
    pub fn totals(
        &mut self,
        measures: &[FixedMeasure],
        wanted: Wanted,
        tuning: Tuning,
        rows: u32,
        progress: &Progress,
    ) -> Result<Vec<Vec<u32>>> {
        let batches = self.batches(measures)?;
        let Upload { ref gpu, ref layout, total_words, .. } = *self;
        let largest = batches.iter().map(Vec::len).fold(0, usize::max);
        self.buffers.reserve(gpu, Slot::Tables, largest * layout.table_words);
        self.buffers.reserve(gpu, Slot::Rows, layout.row_words(largest));
        self.buffers.reserve(gpu, Slot::Totals, largest * total_words);
        let results = buffers::create(gpu, measures.len() * total_words, wgpu::BufferUsages::MAP_READ);

        let mut stream = Stream::new(gpu, &mut self.buffers, &mut self.budget, progress);
        let mut expected = Vec::with_capacity(measures.len());
        for indices in &batches {
            let batch: Vec<&FixedMeasure> = indices.iter().map(|&index| &measures[index]).collect();
            stream.buffers.write(gpu, Slot::Measures, &encode::measures(&batch, layout));
            stream.clear(Slot::Totals);
            let mut schedule = Schedule::new(layout, &batch, wanted, tuning, rows);
            let signatures = stream.push_all(|budget| schedule.next_band(budget))?;
            stream.save(&[(Slot::Totals, batch.len() * total_words)], &results, expected.len() * total_words)?;
            expected.extend(indices.iter().map(|&index| (index, signatures)));
        }

        let words = stream.finish(&results, measures.len() as u64 * u64::from(rows) * u64::from(layout.cases))?;
        let mut all = vec![Vec::new(); measures.len()];
        for ((index, signatures), totals) in expected.into_iter().zip(words.chunks(total_words)) {
            encode::check_complete(totals, signatures)?;
            all[index] = totals.to_vec();
        }
        Ok(all)
    }
}
