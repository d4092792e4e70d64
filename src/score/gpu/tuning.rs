//! The sizes of a workgroup, chosen by timing them. Every choice gives the same integers.

use std::time::Duration;

use super::kernels::{Tuning, Variant};
use crate::Result;
use crate::measure::Precision;
use crate::score::Wanted;

/// The invocations and parts that are tried besides the usual ones.
pub const OTHER_SIZES: [(u32, u32); 2] = [(256, 4), (128, 4)];
/// Each further size costs a compilation, which only a job this long repays.
const WORTH_TUNING: Duration = Duration::from_secs(20);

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

/// The fastest tuning, or the usual one if the job is too short to look for it. `trial` times a sample of the work,
/// and the whole job is `samples` times as large.
pub fn fastest(usual: Tuning, samples: f64, mut trial: impl FnMut(Tuning) -> Result<Duration>) -> Result<Tuning> {
    // The first run of a tuning compiles its shaders.
    let mut timed = |tuning: Tuning| Result::Ok((trial(tuning)?.min(trial(tuning)?).min(trial(tuning)?), tuning));
    let mut best = timed(usual)?;
    if best.0.as_secs_f64() * samples >= WORTH_TUNING.as_secs_f64() {
        for (threads, parts) in OTHER_SIZES {
            best = std::cmp::min_by_key(best, timed(Tuning { threads, parts, ..usual })?, |(time, _)| *time);
        }
    }
    Ok(best.1)
}
