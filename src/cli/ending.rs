//! The ways in which the program ends before its work is done. None leaves a draft of an output behind.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::console::tell;
use crate::message::message;
use crate::message::spell_option;
use crate::output::remove_drafts;
use crate::{Error, Message, Progress, Result};

/// The job that a signal stops. Without one, a signal ends the program.
static STOPPABLE: OnceLock<Arc<Progress>> = OnceLock::new();

/// Ends the program as clap does for a wrong call, with status 2.
pub fn wrong_call(problem: impl Into<Message>) -> ! {
    remove_drafts();
    let problem = problem.into().spelled(spell_option);
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{problem}\n")).exit()
}

/// From now on, a signal only stops this job.
pub fn stop_on_signal(progress: &Arc<Progress>) {
    STOPPABLE.get_or_init(|| progress.clone());
}

/// Catches Ctrl-C, SIGTERM and SIGHUP. A second one ends even a job that can be stopped, if it comes a second or more
/// later: `timeout` and job schedulers often send the same signal twice at once.
pub fn catch_signals() -> Result<()> {
    let mut first = None;
    let handler = move || {
        let is_repeated = first.get_or_insert_with(Instant::now).elapsed() >= Duration::from_secs(1);
        match STOPPABLE.get() {
            Some(progress) if !is_repeated => return progress.stop(),
            Some(_) => tell("error: stopped again, so the model was not saved"),
            None => {}
        }
        remove_drafts();
        // A shell leaves its loop only if the command died of the signal.
        #[cfg(unix)]
        // SAFETY: both calls only concern this process's own handling of a signal.
        unsafe {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            libc::raise(libc::SIGINT);
        }
        std::process::exit(130)
    };
    // SAFETY: as above. `nohup` has the hang-up ignored, and that must hold.
    #[cfg(unix)]
    let ignores_hang_up = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    ctrlc::set_handler(handler).map_err(|cause| Error::Input(message!("signals cannot be caught: {cause}")))?;
    #[cfg(unix)]
    if ignores_hang_up {
        // SAFETY: as above.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
    Ok(())
}
