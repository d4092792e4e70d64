//! A long job's progress, which another thread can watch and stop.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Shared by reference between a job and whoever waits for it. Each job counts its work in its own unit.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    expected: AtomicU64,
    stopped: AtomicBool,
    time_limit: Option<(Instant, Duration)>,
}

impl Progress {
    /// Progress that stops its job when so much time has passed from now.
    pub fn with_time_limit(limit: Duration) -> Progress {
        Progress { time_limit: Some((Instant::now(), limit)), ..Progress::default() }
    }

    /// The share of the expected work that is done, or of the time limit if that is more, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        let of_time = self.time_limit.map_or(0.0, |(start, limit)| start.elapsed().div_duration_f64(limit));
        (self.done() as f64 / self.expected.load(Relaxed).max(1) as f64).max(of_time).min(1.0)
    }

    /// The work so far; for scoring and evolution, in pair evaluations.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// Asks the job to stop. Evolution ends with its best result so far; other jobs give [`Error::Stopped`].
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Whether [`Progress::stop`] was called or the time is up.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed) || self.time_limit.is_some_and(|(start, limit)| start.elapsed() >= limit)
    }

    /// Announces work to come.
    pub fn expect(&self, work: u64) {
        let _ = self.expected.fetch_update(Relaxed, Relaxed, |expected| Some(expected.saturating_add(work)));
    }

    /// Counts finished work, and fails if the job should stop.
    pub fn advance(&self, work: u64) -> Result<()> {
        self.done.fetch_add(work, Relaxed);
        if self.is_stopped() { Err(Error::Stopped) } else { Ok(()) }
    }
}
