//! The adapters of this machine.

use std::sync::{Arc, OnceLock};

use super::device::Gpu;
use super::layout::Layout;
use super::scorer::GpuScorer;
use crate::score::{Adapter, AdapterKind, Problem, Scorer};
use crate::{Error, Result};

/// The adapters, looked for once, and the one device that a run opens. An adapter is named by its index.
#[derive(Debug, Default)]
pub struct Devices {
    found: OnceLock<Vec<Found>>,
    opened: OnceLock<Result<Arc<Gpu>>>,
}

impl Devices {
    fn found(&self) -> &[Found] {
        self.found.get_or_init(Found::all)
    }

    pub fn adapters(&self) -> Vec<Adapter> {
        self.found().iter().map(|found| found.about.clone()).collect()
    }

    pub fn is_open(&self) -> bool {
        self.opened.get().is_some()
    }

    pub fn check_fits(&self, adapter: usize, problem: &Problem) -> Result<()> {
        Layout::of(problem).check(self.found()[adapter].binding_bytes())
    }

    pub fn scorer(&self, adapter: usize, problem: Arc<Problem>, evaluations: usize) -> Result<Box<dyn Scorer>> {
        let gpu = self.opened.get_or_init(|| Gpu::open(&self.found()[adapter]).map(Arc::new));
        let gpu = gpu.as_ref().map_err(|cause| Error::Gpu(cause.to_string()))?;
        Ok(Box::new(GpuScorer::new(Arc::clone(gpu), problem, evaluations)?))
    }
}

/// An adapter that can run the shaders.
#[derive(Clone, Debug)]
pub struct Found {
    pub about: Adapter,
    pub handle: wgpu::Adapter,
}

impl Found {
    /// All of them, the most promising first.
    pub fn all() -> Vec<Found> {
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Vec::new();
        }
        let settings = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let handles = pollster::block_on(wgpu::Instance::new(settings).enumerate_adapters(wgpu::Backends::all()));
        let mut found: Vec<Found> = handles.into_iter().map(Found::new).collect();
        found.sort_by_key(|found| found.about.kind);
        found
    }

    fn new(handle: wgpu::Adapter) -> Found {
        let info = handle.get_info();
        let kind = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
            wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => AdapterKind::Other,
            wgpu::DeviceType::Cpu => AdapterKind::Software,
        };
        let driver = format!("{} {}", info.driver, info.driver_info).trim().to_string();
        Found { about: Adapter { name: info.name, kind, api: info.backend.to_string(), driver }, handle }
    }

    /// The size of the largest buffer that the backend will use on it.
    pub fn binding_bytes(&self) -> u64 {
        self.handle.limits().max_storage_buffer_binding_size.min(wgpu::Limits::defaults().max_buffer_size)
    }
}
