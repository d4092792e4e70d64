//! The backend on compute shaders. `docs/gpu.md` describes its stages, limits and faults.

mod adapters;
mod bindings;
mod buffers;
mod device;
mod devices;
mod encode;
mod kernels;
mod layout;
mod lists;
mod queries;
mod records;
mod schedule;
mod scorer;
mod stream;
mod tuning;
mod upload;

#[cfg(all(test, target_os = "linux"))]
mod slots;
#[cfg(test)]
mod tests;

pub use devices::Devices;
