//! The adapters of this machine.

use super::kernels::{MAX_PARTS, MAX_THREADS, Tuning};
use crate::score::{Adapter, AdapterKind};

/// A workgroup that took more would have a card's compute unit to itself, and leave it idle at every barrier.
const MAX_WORKGROUP_BYTES: u32 = 48 << 10;
/// Old lavapipe allows 65,535 loop iterations, and the rest are left for the start and end of a stage.
const SOFTWARE_LAPS: u64 = 48_000;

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
        }
        .with_env();
        let handles = pollster::block_on(wgpu::Instance::new(settings).enumerate_adapters(wgpu::Backends::all()));
        let mut found: Vec<Found> = handles.into_iter().map(Found::new).collect();
        if let Ok(name) = std::env::var("WGPU_ADAPTER_NAME") {
            found.retain(|found| found.about.name.to_lowercase().contains(&name.to_lowercase()));
        }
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

    /// The sizes that it runs with unless others are timed.
    pub fn tuning(&self) -> Tuning {
        Tuning {
            threads: MAX_THREADS,
            parts: MAX_PARTS,
            workgroup_bytes: self.handle.limits().max_compute_workgroup_storage_size.min(MAX_WORKGROUP_BYTES),
            laps: if self.about.kind == AdapterKind::Software { SOFTWARE_LAPS } else { u32::MAX.into() },
        }
    }

    /// The size of the largest buffer that the backend will use on it.
    pub fn binding_bytes(&self) -> u64 {
        self.handle.limits().max_storage_buffer_binding_size.min(wgpu::Limits::defaults().max_buffer_size)
    }
}
