//! The backend on compute shaders. `docs/gpu.md` describes its stages, limits and faults.

mod adapters;
mod appended;
mod bindings;
mod buffers;
mod device;
mod devices;
mod encode;
mod kernels;
mod layout;
mod records;
mod schedule;
mod scorer;
mod stream;
mod tuning;

#[cfg(test)]
mod tests;

pub use devices::Devices;
