//! One scorer's device memory. The queue runs in order, so each buffer can be rewritten for the next submission.

use wgpu::{BufferBindingType, BufferUsages};

use super::bindings::Slot;
use super::device::Gpu;
use super::records::Job;

/// The distance between the jobs of a submission.
pub const JOB_BYTES: usize = wgpu::Limits::defaults().min_uniform_buffer_offset_alignment as usize;
/// The most dispatches in one submission.
pub const MAX_JOBS: usize = 64;

fn create_for(slot: Slot, gpu: &Gpu, words: usize) -> wgpu::Buffer {
    let kind = match slot.binding_type() {
        BufferBindingType::Uniform => BufferUsages::UNIFORM,
        BufferBindingType::Storage { .. } => BufferUsages::STORAGE | BufferUsages::COPY_SRC,
    };
    create(gpu, words.max(1).next_multiple_of(4), kind)
}

/// A buffer that can be copied to.
pub fn create(gpu: &Gpu, words: usize, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (4 * words as u64, usage | BufferUsages::COPY_DST);
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

/// The cases, and room that grows to what the batches need.
pub struct Buffers {
    all: [wgpu::Buffer; Slot::ALL.len()],
    bound: Option<wgpu::BindGroup>,
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Buffers {
        let mut buffers = Buffers { all: Slot::ALL.map(|slot| create_for(slot, gpu, 1)), bound: None };
        buffers.reserve(gpu, Slot::Job, MAX_JOBS * JOB_BYTES / 4);
        buffers
    }

    pub fn get(&self, slot: Slot) -> &wgpu::Buffer {
        &self.all[slot as usize]
    }

    /// Makes room for so many words. If the buffer must grow, its contents are lost.
    pub fn reserve(&mut self, gpu: &Gpu, slot: Slot, words: usize) {
        if self.get(slot).size() < 4 * words as u64 {
            self.all[slot as usize] = create_for(slot, gpu, words);
            self.bound = None;
        }
    }

    /// Replaces a buffer's contents, from the next submission on.
    pub fn write(&mut self, gpu: &Gpu, slot: Slot, words: &[u32]) {
        self.reserve(gpu, slot, words.len());
        self.write_at(gpu, slot, 0, words);
    }

    /// Replaces some of the words for which there is room.
    pub fn write_at(&self, gpu: &Gpu, slot: Slot, at: usize, words: &[u32]) {
        gpu.queue.write_buffer(self.get(slot), 4 * at as u64, bytemuck::cast_slice(words));
    }

    pub fn bind_group(&mut self, gpu: &Gpu) -> &wgpu::BindGroup {
        self.bound.get_or_insert_with(|| {
            let entries = Slot::ALL.map(|slot| {
                let one_job = wgpu::BufferSize::new(size_of::<Job>().next_multiple_of(16) as u64);
                let size = one_job.filter(|_| slot == Slot::Job);
                let binding = wgpu::BufferBinding { buffer: &self.all[slot as usize], offset: 0, size };
                wgpu::BindGroupEntry { binding: slot as u32, resource: wgpu::BindingResource::Buffer(binding) }
            });
            let settings = wgpu::BindGroupDescriptor { label: None, layout: &gpu.bindings, entries: &entries };
            gpu.device.create_bind_group(&settings)
        })
    }
}
