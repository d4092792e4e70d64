//! What the choice of a backend sees of the GPUs.

use std::sync::{Arc, OnceLock};

use super::adapters::Found;
use super::device::Gpu;
use super::layout::DeviceLayout;
use super::scorer::GpuScorer;
use crate::score::{Adapter, Problem, Scorer};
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
        let found = &self.found()[adapter];
        DeviceLayout::of(problem, found.tuning().workgroup_bytes).check(found.binding_bytes())
    }

    pub fn scorer(&self, adapter: usize, problem: Arc<Problem>, evaluations: usize) -> Result<Box<dyn Scorer>> {
        let gpu = self.opened.get_or_init(|| Gpu::open(&self.found()[adapter]).map(Arc::new));
        let gpu = gpu.as_ref().map_err(|cause| Error::Gpu(cause.to_string().into()))?;
        Ok(Box::new(GpuScorer::new(Arc::clone(gpu), problem, evaluations)?))
    }
}
