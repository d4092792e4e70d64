//! The options of every command that scores measures.

use clap::{Args, value_parser};

use super::console::note;
use super::ending::wrong_call;
use crate::message::message;
use crate::score::{Backend, BackendChoice};
use crate::{Error, Result};

/// Where the work runs.
#[derive(Args, Clone, Debug)]
pub struct BackendArgs {
    /// Where measures are scored; all give the same result
    #[arg(long, value_enum, default_value_t, help_heading = "Hardware")]
    pub backend: BackendChoice,
    /// The GPU to use, by a part of its name in `casebound devices`
    #[arg(long, value_name = "NAME", help_heading = "Hardware")]
    pub adapter: Option<String>,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), help_heading = "Hardware")]
    pub threads: Option<u16>,
}

impl BackendArgs {
    /// Sizes rayon's global pool, so it must come before any parallel work.
    pub fn open(&self) -> Result<Backend> {
        if self.adapter.is_some() && matches!(self.backend, BackendChoice::Cpu | BackendChoice::Reference) {
            wrong_call(
                message!("the {} backend uses no adapter", self.backend; "leave out " [adapter] ", or use " [backend = "gpu"]),
            );
        }
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
            pool.map_err(|cause| Error::Input(message!("{threads} threads could not be started: {cause}")))?;
        }
        Ok(Backend::new(self.backend, self.adapter.clone()))
    }

    /// Like [`BackendArgs::open`], for a backend that takes a GPU, software or not, unless there is none or the options
    /// leave it out.
    pub fn any_gpu(&self) -> Result<Option<Backend>> {
        let found = self.open()?;
        let take = match self.backend {
            BackendChoice::Gpu => true,
            BackendChoice::Auto => found.preferred_adapter()?.is_some(),
            BackendChoice::Cpu | BackendChoice::Reference => return Ok(None),
        };
        if !take {
            note("there is no GPU adapter, so the gpu backend is left out");
        }
        Ok(take.then(|| Backend::new(BackendChoice::Gpu, self.adapter.clone())))
    }
}

/// Where there is no desktop session, turns off the Mesa layer that looks for one and prints an error when it fails.
/// That layer only reorders the adapters.
///
/// # Safety
///
/// It may set an environment variable, so no other thread may be running.
pub unsafe fn quiet_drivers() {
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
