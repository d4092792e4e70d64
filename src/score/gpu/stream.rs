//! Packs dispatches into short submissions, and keeps two in flight so that the device never waits for the host.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::bindings::Slot;
use super::buffers::{Buffers, JOB_BYTES, MAX_JOBS};
use super::device::{Gpu, PATIENCE};
use super::kernels::Kernel;
use super::records::{Job, append};
use crate::{Progress, Result};

/// The time from submitting to finishing that the budget aims at. It includes the wait for the submission before.
const TARGET_LATENCY: Duration = Duration::from_millis(40);

/// How much work one submission may hold, in [`Dispatch::cost`]. It follows the measured pace of the device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget(pub u64);

impl Budget {
    /// About 16 million pairs of 8 attributes: milliseconds on the slowest card.
    pub const FIRST: Budget = Budget(1 << 28);
    const LEAST: u64 = 1 << 24;

    /// A small submission is mostly overhead, so only a slow one lowers the budget. None can raise it past four times
    /// what was seen to be quick.
    pub fn after(self, cost: u64, latency: Duration) -> Budget {
        let room = TARGET_LATENCY.div_duration_f64(latency);
        let scaled = |cost: u64| (cost as f64 * room.clamp(0.125, 4.0)) as u64;
        Budget(if room < 1.0 { scaled(self.0).max(Budget::LEAST) } else { scaled(cost).max(self.0) })
    }
}

/// One launch of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    pub kernel: Kernel,
    pub job: Job,
    pub workgroups: [u32; 2],
    /// Its work, roughly in additions of one attribute's loss to one pair.
    pub cost: u64,
    /// Its share of the pairs that progress counts.
    pub pairs: u64,
}

struct InFlight {
    index: wgpu::SubmissionIndex,
    since: Instant,
    /// Without the stages that may skip most of their work.
    sure_cost: u64,
    pairs: u64,
}

/// The submissions of one call.
pub struct Stream<'a> {
    gpu: &'a Gpu,
    pub buffers: &'a mut Buffers,
    budget: &'a mut Budget,
    progress: &'a Progress,
    waiting: Vec<Dispatch>,
    encoder: wgpu::CommandEncoder,
    in_flight: VecDeque<InFlight>,
    signature: u32,
    /// The pairs of all the dispatches so far.
    pairs: u64,
}

impl<'a> Stream<'a> {
    pub fn new(gpu: &'a Gpu, buffers: &'a mut Buffers, budget: &'a mut Budget, progress: &'a Progress) -> Stream<'a> {
        let encoder = gpu.device.create_command_encoder(&Default::default());
        let signature = gpu.new_signature();
        Stream {
            gpu,
            buffers,
            budget,
            progress,
            waiting: Vec::new(),
            encoder,
            in_flight: VecDeque::new(),
            signature,
            pairs: 0,
        }
    }

    /// Fills a buffer with zeros, before the next dispatches.
    pub fn clear(&mut self, slot: Slot) {
        self.encoder.clear_buffer(self.buffers.get(slot), 0, None);
    }

    /// Pushes bands of dispatches while there are any, and gives the signatures that each individual must collect.
    pub fn push_all(&mut self, mut next_band: impl FnMut(Budget) -> Option<Vec<Dispatch>>) -> Result<u32> {
        let mut signatures = 0u32;
        while let Some(dispatches) = next_band(*self.budget) {
            for dispatch in dispatches {
                let [across, down] = dispatch.workgroups;
                let signers = if dispatch.kernel.stage.has_queries() { across * down } else { down };
                signatures = signatures.wrapping_add(signers.wrapping_mul(self.signature));
                self.pairs += dispatch.pairs;
                self.push(Dispatch { job: Job { signature: self.signature, two: 2, ..dispatch.job }, ..dispatch })?;
            }
        }
        Ok(signatures)
    }

    fn push(&mut self, dispatch: Dispatch) -> Result<()> {
        let cost = self.waiting.iter().map(|waiting| waiting.cost).sum::<u64>() + dispatch.cost;
        if self.waiting.len() == MAX_JOBS || (cost > self.budget.0 && !self.waiting.is_empty()) {
            self.submit(|_, _| {})?;
        }
        self.waiting.push(dispatch);
        Ok(())
    }

    /// Ends a batch: copies so many words of some buffers, one after the other, to a place in `results`.
    pub fn save(&mut self, slots: &[(Slot, usize)], results: &wgpu::Buffer, mut at: usize) -> Result<()> {
        self.submit(|encoder, buffers| {
            for &(slot, words) in slots {
                encoder.copy_buffer_to_buffer(buffers.get(slot), 0, results, 4 * at as u64, 4 * words as u64);
                at += words;
            }
        })
    }

    fn submit(&mut self, last: impl FnOnce(&mut wgpu::CommandEncoder, &Buffers)) -> Result<()> {
        let (gpu, dispatches) = (self.gpu, std::mem::take(&mut self.waiting));
        let mut encoder = std::mem::replace(&mut self.encoder, gpu.device.create_command_encoder(&Default::default()));
        let mut jobs = Vec::new();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for Dispatch { kernel, job, workgroups: [across, down], .. } in &dispatches {
            pass.set_pipeline(&gpu.pipeline(*kernel));
            pass.set_bind_group(0, self.buffers.bind_group(gpu), &[4 * append(&mut jobs, &[*job])]);
            pass.dispatch_workgroups(*across, *down, 1);
            jobs.resize(jobs.len().next_multiple_of(JOB_BYTES / 4), 0);
        }
        drop(pass);
        last(&mut encoder, self.buffers);
        self.buffers.write(gpu, Slot::Job, &jobs);
        let commands = encoder.finish();
        gpu.fault.check()?;

        let since = Instant::now();
        let index = gpu.queue.submit([commands]).ok_or_else(|| gpu.fault.lost("it refused a submission"))?;
        let sure = dispatches.iter().filter(|dispatch| !dispatch.kernel.stage.skips());
        let sure_cost = sure.map(|dispatch| dispatch.cost).sum();
        let pairs = dispatches.iter().map(|dispatch| dispatch.pairs).sum();
        self.in_flight.push_back(InFlight { index, since, sure_cost, pairs });
        if self.in_flight.len() > 1 { self.retire() } else { Ok(()) }
    }

    fn retire(&mut self) -> Result<()> {
        let Some(InFlight { index, since, sure_cost, pairs }) = self.in_flight.pop_front() else { return Ok(()) };
        self.gpu.wait(index)?;
        *self.budget = self.budget.after(sure_cost, since.elapsed());
        self.progress.advance(pairs)
    }

    /// Waits for all the batches, and reads what they saved. Progress has then advanced by exactly `pairs`.
    pub fn finish(mut self, results: &wgpu::Buffer, pairs: u64) -> Result<Vec<u32>> {
        let (sender, mapped) = std::sync::mpsc::channel();
        results.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        self.retire()?;
        // Another thread's wait may be the one that runs the callback.
        let fault = &self.gpu.fault;
        mapped.recv_timeout(PATIENCE).map_err(|cause| fault.lost(cause))?.map_err(|cause| fault.lost(cause))?;
        let bytes = results.get_mapped_range(..).map_err(|cause| fault.lost(cause))?;
        self.progress.advance(pairs - self.pairs)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}
