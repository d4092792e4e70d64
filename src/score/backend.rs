//! The choice of a backend, and what happens when a GPU fails.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::{Problem, ReferenceScorer, Scorer, Wanted};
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

impl std::fmt::Display for BackendChoice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(["auto", "gpu", "cpu", "reference"][*self as usize])
    }
}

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

/// Makes the scorers of a run. Its clones share one device, which is opened when it is first needed.
#[derive(Clone, Debug, Default)]
pub struct Backend {
    choice: BackendChoice,
    adapter: Option<String>,
    shared: Arc<Shared>,
}

#[derive(Debug, Default)]
struct Shared {
    notes: Mutex<Vec<String>>,
    used_gpu: AtomicBool,
}

impl Backend {
    /// `adapter` is a part of the name of the adapter to take, in any case of letters.
    pub fn new(choice: BackendChoice, adapter: Option<String>) -> Backend {
        Backend { choice, adapter, shared: Arc::default() }
    }

    /// The backend that [`Backend::scorer`] takes for a job that scores `evaluations` measures in all.
    pub fn plan(&self, problem: &Problem, wanted: Wanted, evaluations: usize) -> Result<Plan> {
        if self.choice == BackendChoice::Gpu || self.adapter.is_some() {
            return Err(Error::Gpu("this build has no GPU backend; use --backend cpu".into()));
        }
        ReferenceScorer::check_size(problem, wanted, evaluations)?;
        let reason = "this build has no other backend".into();
        Ok(Plan { backend: BackendChoice::Reference, hardware: "the literal definitions".into(), reason })
    }

    /// A scorer for a job that scores `evaluations` measures in all.
    pub fn scorer(&self, problem: Arc<Problem>, wanted: Wanted, evaluations: usize) -> Result<Box<dyn Scorer>> {
        self.plan(&problem, wanted, evaluations)?;
        Ok(Box::new(ReferenceScorer::new(problem)))
    }

    /// Whether any summary came from a GPU.
    pub fn used_gpu(&self) -> bool {
        self.shared.used_gpu.load(Relaxed)
    }

    /// What the user should be told since the last call, such as that the GPU failed and the CPU took over.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.notes.lock().expect("no holder panics"))
    }
}
