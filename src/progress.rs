//! A long job's progress, which another thread can watch and stop.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Error, Result};

/// Shared by reference between a job and whoever waits for it. Work is counted in pair evaluations.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    expected: AtomicU64,
    stopped: AtomicBool,
}

impl Progress {
    /// The share of the expected work that is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        (self.done() as f64 / self.expected.load(Relaxed).max(1) as f64).min(1.0)
    }

    /// Pair evaluations so far.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// Asks the job to stop. Training ends with its best result so far; other jobs give [`Error::Stopped`].
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Whether [`Progress::stop`] was called.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// Announces work to come.
    pub fn expect(&self, pairs: u64) {
        self.expected.store(self.expected.load(Relaxed).saturating_add(pairs), Relaxed);
    }

    /// Counts finished work, and fails if the job should stop.
    pub(crate) fn advance(&self, pairs: u64) -> Result<()> {
        self.done.fetch_add(pairs, Relaxed);
        if self.is_stopped() { Err(Error::Stopped) } else { Ok(()) }
    }
}
