//! A long job's progress, which another thread can watch and stop.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// The pace of a job counts once it has been watched for so long.
const SHORTEST_WATCH: Duration = Duration::from_millis(200);

/// A job stops for its whole last step only if that would end within this time of the limit.
const NEAR: Duration = Duration::from_millis(500);

/// Shared by reference between a job and whoever waits for it. Each job counts its work in its own unit.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    expected: AtomicU64,
    /// The work that has to follow a stop, done in whole and in a hurry. The time limit leaves room for it.
    reserved: [AtomicU64; 2],
    stopped: AtomicBool,
    abandoned: AtomicBool,
    finishing: AtomicBool,
    time_limit: Option<(Instant, Duration)>,
    /// When the work was announced, which may be well after the time limit began.
    began: std::sync::OnceLock<Instant>,
}

impl Progress {
    /// Progress that stops its job in time to have a result when so much time has passed from now.
    pub fn with_time_limit(limit: Duration) -> Progress {
        Progress { time_limit: Some((Instant::now(), limit)), ..Progress::default() }
    }

    /// The share of the job that is done, from 0 to 1. A time limit counts until the job starts to finish.
    pub fn fraction(&self) -> f64 {
        let limit = self.time_limit.filter(|_| !self.finishing.load(Relaxed));
        let of_time = limit.map_or(0.0, |(start, limit)| start.elapsed().div_duration_f64(limit));
        (self.done() as f64 / self.expected.load(Relaxed).max(1) as f64).max(of_time).min(1.0)
    }

    /// The work so far; for scoring and training, in pair evaluations.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// Asks the job to stop. A training makes a model of its best measure so far; other jobs give [`Error::Stopped`].
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Asks the job to stop at once. Even a training then gives [`Error::Stopped`].
    pub fn abandon(&self) {
        self.abandoned.store(true, Relaxed);
    }

    /// Whether the job should stop: because it was asked to, or because its time is up.
    pub fn is_stopped(&self) -> bool {
        let is_over = || {
            let [whole, hurried] = self.reserved.each_ref().map(|work| self.overrun(work.load(Relaxed)));
            self.stopped.load(Relaxed) || whole.is_some_and(|overrun| overrun <= NEAR) || hurried.is_some()
        };
        self.abandoned.load(Relaxed) || !self.finishing.load(Relaxed) && is_over()
    }

    /// Whether [`Progress::stop`] was called.
    pub(crate) fn was_asked_to_stop(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// Announces work to come.
    pub fn expect(&self, work: u64) {
        self.began.get_or_init(Instant::now);
        self.expected.fetch_add(work.min(u64::MAX - self.expected.load(Relaxed)), Relaxed);
    }

    /// Counts finished work, and fails if the job should stop.
    pub fn advance(&self, work: u64) -> Result<()> {
        self.done.fetch_add(work, Relaxed);
        if self.is_stopped() { Err(Error::Stopped) } else { Ok(()) }
    }

    /// Announces the work of [`Progress::finish`], done in whole and in a hurry.
    pub(crate) fn reserve(&self, works: [u64; 2]) {
        self.reserved.iter().zip(works).for_each(|(reserved, work)| reserved.store(work, Relaxed));
    }

    /// By how much so much more work would pass the time limit, at the pace so far.
    pub(crate) fn overrun(&self, work: u64) -> Option<Duration> {
        let (start, limit) = self.time_limit?;
        let watched = self.began.get().map(Instant::elapsed).filter(|&time| time >= SHORTEST_WATCH && self.done() > 0);
        let needed = watched.map_or(0.0, |time| time.as_secs_f64() * work as f64 / self.done() as f64);
        start.elapsed().saturating_add(Duration::try_from_secs_f64(needed).unwrap_or(Duration::MAX)).checked_sub(limit)
    }

    /// Runs the last `work` of a job, which only [`Progress::abandon`] ends. Work that a stop cut off is forgotten.
    pub(crate) fn finish<T>(&self, work: u64, last_step: impl FnOnce() -> T) -> T {
        self.expected.store(self.done().saturating_add(work), Relaxed);
        self.finishing.store(true, Relaxed);
        let result = last_step();
        self.finishing.store(false, Relaxed);
        self.reserve([0; 2]);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A job that has done 1,000 units in 10 of its 100 seconds.
    fn a_tenth_through() -> Progress {
        let start = Instant::now().checked_sub(Duration::from_secs(10)).unwrap();
        let time_limit = Some((start, Duration::from_secs(100)));
        Progress { time_limit, began: start.into(), done: 1000.into(), ..Progress::default() }
    }

    #[test]
    fn a_time_limit_leaves_room_for_the_whole_last_step_if_it_can_and_else_for_a_hurried_one() {
        for (works, is_stopped) in
            [([5000, 10], false), ([9000, 10], true), ([50_000, 10], false), ([50_000, 9500], true)]
        {
            let progress = a_tenth_through();
            progress.reserve(works);
            assert_eq!(progress.is_stopped(), is_stopped, "{works:?}");
        }
    }
}
