//! An open device, with what its scorers share: pipelines, tunings and the first fault.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::adapters::Found;
use super::bindings::bind_group_layout;
use super::kernels::{Kernel, Tuning};
use super::tuning::Workload;
use crate::message::message;
use crate::{Error, Result};

/// Thousands of times as long as a submission should take, which leaves a driver time to compile.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// A device that any number of scorers share, from any threads. After a fault, all fail.
#[derive(Debug)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub bindings: wgpu::BindGroupLayout,
    pub binding_bytes: u64,
    /// The usual one.
    pub tuning: Tuning,
    pub pipelines: Mutex<HashMap<Kernel, wgpu::ComputePipeline>>,
    pub tunings: Mutex<HashMap<Workload, Tuning>>,
    pub fault: Fault,
    calls: AtomicU32,
}

/// The first thing that went wrong with a device.
#[derive(Clone, Debug, Default)]
pub struct Fault(Arc<OnceLock<String>>);

impl Fault {
    fn set(&self, message: String) -> Error {
        Error::Gpu(self.0.get_or_init(|| message).as_str().into())
    }

    pub fn report(&self, error: wgpu::Error) {
        self.set(match error {
            wgpu::Error::OutOfMemory { .. } => "the GPU ran out of memory".into(),
            other => format!("the GPU failed: {}", other.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
        });
    }

    pub fn lost(&self, detail: impl std::fmt::Display) -> Error {
        self.set(format!("the GPU was lost ({detail})"))
    }

    pub fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |message| Err(Error::Gpu(message.as_str().into())))
    }
}

impl Gpu {
    pub fn open(adapter: &Found) -> Result<Gpu> {
        let settings = wgpu::DeviceDescriptor {
            // The defaults would also ask for graphics, which a card that only computes may lack.
            required_limits: adapter.handle.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.handle.request_device(&settings))
            .map_err(|cause| Error::Gpu(message!("{} could not be opened: {cause}", adapter.about.name)))?;

        let fault = Fault::default();
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| on_error.report(error)));
        device.set_device_lost_callback(move |reason, detail| {
            on_loss.lost(if detail.is_empty() { format!("{reason:?}").to_lowercase() } else { detail });
        });
        let bindings = bind_group_layout(&device);
        let (pipelines, tunings, calls) = Default::default();
        Ok(Gpu {
            device,
            queue,
            bindings,
            binding_bytes: adapter.binding_bytes(),
            tuning: adapter.tuning(),
            pipelines,
            tunings,
            fault,
            calls,
        })
    }

    /// An odd number that differs from call to call, so that an earlier call's words cannot pass for a result.
    pub fn new_signature(&self) -> u32 {
        self.calls.fetch_add(2, Relaxed) | 1
    }

    /// A kernel's pipeline, which is compiled when it is first asked for.
    pub fn pipeline(&self, kernel: Kernel) -> wgpu::ComputePipeline {
        let mut pipelines = self.pipelines.lock().expect("no holder panics");
        pipelines.entry(kernel).or_insert_with(|| self.compile(kernel.source())).clone()
    }

    pub fn compile(&self, source: String) -> wgpu::ComputePipeline {
        let source = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.into()) };
        // This is the one place where runtime checks are turned off.
        // SAFETY: every index comes from a `DeviceLayout` or from a measure that passed `encode::checked_size`, and values
        // that are computed (similarities, bounds of ranks) are clamped before they index. Every loop counts to a
        // bound or halves a range. No divisor is zero. Each stage writes its workgroup memory before it reads it.
        let checks = wgpu::ShaderRuntimeChecks::unchecked();
        let module = unsafe { self.device.create_shader_module_trusted(source, checks) };
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.bindings)],
            ..Default::default()
        });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }

    /// Waits for a submission, and fails if anything has gone wrong.
    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        self.fault.check()?;
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: Some(PATIENCE) };
        // wgpu panics if the driver reports a lost device during the wait.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(wait))) {
            Ok(Ok(_)) => self.fault.check(),
            Ok(Err(cause)) => Err(self.fault.lost(cause)),
            Err(_) => Err(self.fault.lost("its driver failed")),
        }
    }
}

impl Drop for Gpu {
    /// Dropping a queue waits for it with no time limit, and aborts the process on an error, so a faulty one is leaked.
    fn drop(&mut self) {
        if self.fault.check().is_err() {
            std::mem::forget(self.queue.clone());
        }
    }
}
