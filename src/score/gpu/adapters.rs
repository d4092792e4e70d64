//! The adapters of this machine.

use crate::score::{Adapter, AdapterKind};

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
