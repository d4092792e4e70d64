//! The choice of a backend for a job.

mod adapter;
mod forecast;
mod log;
mod standby;
mod supervised;
#[cfg(not(feature = "gpu"))]
mod without_gpu;

use std::sync::Arc;

use adapter::NO_ADAPTER;
pub use adapter::{Adapter, AdapterKind};
use forecast::{Forecast, start_up};
use log::Log;
use serde::{Deserialize, Serialize};
use standby::Standby;
use supervised::{Supervised, with_remedy};
#[cfg(not(feature = "gpu"))]
use without_gpu::Devices;

#[cfg(feature = "gpu")]
use super::gpu::Devices;
use super::{CpuScorer, Problem, ReferenceScorer, Scorer, Wanted, cpu};
use crate::message::message;
use crate::{Error, Result};

/// Where measures are scored. Every backend gives the same integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum BackendChoice {
    /// Whichever of the GPU and the CPU will finish sooner
    #[default]
    Auto,
    /// A graphics card, or a software adapter if there is no other
    Gpu,
    /// The processor's cores and vector units
    Cpu,
    /// The literal definitions, for small inputs
    Reference,
}

crate::output::display_as_serialised!(BackendChoice);

/// The backend that a job gets, and why. It prints as `backend (hardware): reason`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Plan {
    /// Never [`BackendChoice::Auto`].
    pub backend: BackendChoice,
    /// What it runs on.
    pub hardware: String,
    /// Why it was taken.
    pub reason: String,
}

impl std::fmt::Display for Plan {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} ({}): {}", self.backend, self.hardware, self.reason)
    }
}

/// The hardware of a run, which by default is chosen for each job.
///
/// Its clones share one device, which is opened when it is first needed.
#[derive(Clone, Debug, Default)]
pub struct Backend {
    choice: BackendChoice,
    adapter: Option<String>,
    devices: Arc<Devices>,
    log: Arc<Log>,
}

impl Backend {
    /// `adapter` is a part of the name of the adapter to take, in upper or lower case. "NAME, API" tells apart two
    /// ways to one card.
    pub fn new(choice: BackendChoice, adapter: Option<String>) -> Backend {
        Backend { choice, adapter, ..Backend::default() }
    }

    /// Whether it is `auto` or `cpu` with no adapter named, so that work which only the CPU can do goes against no wish.
    pub(crate) fn is_for_cpu(&self) -> bool {
        matches!(self.choice, BackendChoice::Auto | BackendChoice::Cpu) && self.adapter.is_none()
    }

    /// This machine's adapters, the most promising first.
    pub(crate) fn adapters(&self) -> Vec<Adapter> {
        self.devices.adapters()
    }

    /// The index among [`Backend::adapters`] of the one that `gpu` takes. `auto` considers the same one, unless it is
    /// software. It is an error if a name was given and none has it.
    pub(crate) fn preferred_adapter(&self) -> Result<Option<usize>> {
        let adapters = self.adapters();
        let Some(name) = &self.adapter else { return Ok((!adapters.is_empty()).then_some(0)) };
        let named =
            adapters.iter().position(|adapter| adapter.to_string().to_lowercase().contains(&name.to_lowercase()));
        named.map(Some).ok_or_else(|| {
            Error::Gpu(message!("no adapter has '{name}' in its name"; "`casebound devices` lists them for " [adapter]))
        })
    }

    /// The backend that [`Backend::scorer`] takes for a job that scores `evaluations` measures in all.
    pub(crate) fn plan(&self, problem: &Problem, wanted: Wanted, evaluations: usize) -> Result<Plan> {
        cpu::SimdLevel::chosen()?;
        let asked = |hardware: String| Plan { backend: self.choice, hardware, reason: "as asked".into() };
        match self.choice {
            BackendChoice::Reference => {
                ReferenceScorer::check_size(problem, wanted, evaluations)?;
                Ok(asked("the literal definitions".into()))
            }
            BackendChoice::Cpu => Ok(asked(cpu::description())),
            BackendChoice::Gpu => {
                let adapter = self.preferred_adapter()?.ok_or_else(|| with_remedy(Error::Gpu(NO_ADAPTER.into())))?;
                self.devices.check_fits(adapter, problem).map_err(with_remedy)?;
                let adapter = &self.adapters()[adapter];
                Ok(asked(format!("{adapter}, {}", adapter.kind)))
            }
            BackendChoice::Auto => self.plan_auto(problem, Forecast::new(problem, evaluations)),
        }
    }

    fn plan_auto(&self, problem: &Problem, forecast: Forecast) -> Result<Plan> {
        let on_cpu = |reason: &str| {
            Ok(Plan { backend: BackendChoice::Cpu, hardware: cpu::description(), reason: reason.into() })
        };
        if self.log.is_gpu_dismissed() {
            return on_cpu("the GPU failed earlier in this run");
        }
        if self.adapter.is_none() && forecast.is_idle() {
            return on_cpu("a GPU takes over only if the queries come to repay starting it");
        }
        let is_open = self.devices.is_open();
        if self.adapter.is_none() && !forecast.favours(AdapterKind::Discrete, start_up(None, is_open)) {
            return on_cpu("the job is too short to repay starting a GPU");
        }
        let Some(index) = self.preferred_adapter()? else { return on_cpu(NO_ADAPTER) };
        let adapter = &self.adapters()[index];
        if adapter.kind == AdapterKind::Software {
            let which = if self.adapter.is_some() { "named" } else { "only" };
            return on_cpu(&format!("the {which} adapter is software"));
        }
        if let Err(misfit) = self.devices.check_fits(index, problem) {
            return on_cpu(&misfit.to_string());
        }
        if !forecast.favours(adapter.kind, start_up(Some(adapter), is_open)) {
            return on_cpu(&format!("it should finish sooner than {}", adapter.name));
        }
        let reason = "it should finish sooner than the CPU".into();
        Ok(Plan { backend: BackendChoice::Gpu, hardware: format!("{adapter}, {}", adapter.kind), reason })
    }

    /// A scorer for a job that scores `evaluations` measures in all.
    pub(crate) fn scorer(&self, problem: Arc<Problem>, wanted: Wanted, evaluations: usize) -> Result<Box<dyn Scorer>> {
        match self.plan(&problem, wanted, evaluations)?.backend {
            BackendChoice::Reference => Ok(Box::new(ReferenceScorer::new(problem))),
            BackendChoice::Cpu | BackendChoice::Auto => Ok(self.on_cpu(problem)),
            BackendChoice::Gpu => {
                let adapter = self.preferred_adapter()?.expect("the plan found one");
                let gpu = self.devices.scorer(adapter, Arc::clone(&problem), evaluations);
                self.supervise(gpu, problem, evaluations)
            }
        }
    }

    /// The CPU's scorer. Under `auto` it may hand queries to a card.
    fn on_cpu(&self, problem: Arc<Problem>) -> Box<dyn Scorer> {
        let cpu = CpuScorer::new(Arc::clone(&problem));
        if self.choice != BackendChoice::Auto {
            return Box::new(cpu);
        }
        let forecast = Forecast::new(&problem, 0);
        let backend = self.clone();
        let open = move || {
            let index = backend.preferred_adapter().ok()??;
            let is_card = backend.adapters()[index].kind != AdapterKind::Software;
            is_card.then(|| backend.devices.scorer(index, problem, 0).ok())?
        };
        let start_up = start_up(None, self.devices.is_open());
        Box::new(Standby::new(cpu, Box::new(open), forecast, start_up, Arc::clone(&self.log)))
    }

    /// Puts a GPU's scorer, or the failure to make one, under this backend's policy for faults.
    pub(super) fn supervise(
        &self,
        gpu: Result<Box<dyn Scorer>>,
        problem: Arc<Problem>,
        evaluations: usize,
    ) -> Result<Box<dyn Scorer>> {
        let forecast = Forecast::new(&problem, evaluations);
        let cpu = (self.choice == BackendChoice::Auto).then(|| self.on_cpu(problem));
        Ok(Box::new(Supervised::new(gpu, cpu, forecast, Arc::clone(&self.log))?))
    }

    /// Whether any result came from a GPU.
    pub fn used_gpu(&self) -> bool {
        self.log.used_gpu()
    }

    /// What the user should be told since the last call, such as that the GPU failed and the CPU took over.
    pub fn take_notes(&self) -> Vec<String> {
        self.log.take_notes()
    }
}
