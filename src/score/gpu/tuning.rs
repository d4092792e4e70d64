//! Tile and batch sizes, chosen by timing them. Every choice gives the same integers.

use std::time::Duration;

use super::kernels::{MAX_THREADS, Variant};
use crate::Result;
use crate::measure::Precision;
use crate::score::Wanted;

/// The invocations that a workgroup of a sweep can have. Its tile has four cases for each.
pub const THREADS: [u32; 3] = [64, 128, MAX_THREADS];
/// A smaller batch overlaps more of the transfers with compute, and its tables stay in a smaller cache.
const BATCHES: [usize; 2] = [32, MAX_THREADS as usize];
/// Each further size costs a compilation, which only a job this long repays.
const WORTH_TUNING: Duration = Duration::from_secs(5);

/// The sizes that a call runs with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    pub threads: u32,
    /// The most individuals in a batch.
    pub batch: usize,
    /// The most loop iterations that an invocation may spend on its tiles.
    pub laps: u64,
}

impl Default for Tuning {
    fn default() -> Tuning {
        // Old lavapipe allows 65,535 iterations, and the rest are left for the start and end of a stage.
        Tuning { threads: 128, batch: MAX_THREADS as usize, laps: 48_000 }
    }
}

/// What the best tuning depends on. Sizes are logarithms, so that the folds of one data set are tuned once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Workload {
    pub variant: Variant,
    pub precision_is_wide: bool,
    pub wanted: Wanted,
    pub sizes: [u32; 3],
}

impl Workload {
    pub fn new(variant: Variant, precision: Precision, wanted: Wanted, sizes: [usize; 3]) -> Workload {
        Workload { variant, precision_is_wide: precision == Precision::Wide, wanted, sizes: sizes.map(usize::ilog2) }
    }
}

/// The fastest tuning, or `None` if the job is too short to look for it. `trial` times a sample of the work, and the
/// whole job is `samples` times as large.
pub fn fastest(samples: f64, mut trial: impl FnMut(Tuning) -> Result<Duration>) -> Result<Option<Tuning>> {
    // The first run of a tuning compiles its shaders.
    let mut timed = |tuning: Tuning| Ok((trial(tuning)?.min(trial(tuning)?).min(trial(tuning)?), tuning));
    let mut best = timed(Tuning::default())?;
    if best.0.as_secs_f64() * samples < WORTH_TUNING.as_secs_f64() {
        return Ok(None);
    }
    let mut consider = |change: &dyn Fn(Tuning) -> Tuning| -> Result<()> {
        if change(best.1) != best.1 && change(best.1) != Tuning::default() {
            best = std::cmp::min_by_key(best, timed(change(best.1))?, |(time, _)| *time);
        }
        Ok(())
    };
    THREADS.into_iter().try_for_each(|threads| consider(&|tuning| Tuning { threads, ..tuning }))?;
    BATCHES.into_iter().try_for_each(|batch| consider(&|tuning| Tuning { batch, ..tuning }))?;
    Ok(Some(best.1))
}
