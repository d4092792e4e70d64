//! Shares the cores among runs.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use crate::message::message;
use crate::{Error, Result};

/// With this many training cases a run can use all cores, or a GPU, by itself.
const LARGE_FROM: usize = 1000;

/// The result of `run` for each item, in order; the first error ends all. Small runs go side by side, and then large
/// ones in turn.
///
/// Each small run has a pool of one thread. In a shared pool a waiting thread would start another run, whose time
/// would count towards the first one's.
pub fn run_all<I: Sync, R: Send>(
    items: &[I],
    training_cases: impl Fn(&I) -> usize,
    run: impl Fn(&I) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let threads = rayon::current_num_threads();
    let (mut small, mut large): (Vec<usize>, Vec<usize>) =
        (0..items.len()).partition(|&item| training_cases(&items[item]) < LARGE_FROM);
    if small.len() * 2 <= threads {
        large.append(&mut small);
    }
    let (results, failure) = (Mutex::new(Vec::new()), OnceLock::new());
    let work_through = |queue: &[usize], next: &AtomicUsize| {
        while let Some(&item) = queue.get(next.fetch_add(1, Relaxed)).filter(|_| failure.get().is_none()) {
            match run(&items[item]) {
                Ok(result) => results.lock().expect("pushing cannot panic").push((item, result)),
                Err(error) => drop(failure.set(error)),
            }
        }
    };
    let pools = (0..threads.min(small.len())).map(|_| rayon::ThreadPoolBuilder::new().num_threads(1).build());
    let pools = pools.collect::<Result<Vec<_>, _>>();
    let pools = pools.map_err(|cause| Error::Input(message!("threads could not be started: {cause}")))?;
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for pool in &pools {
            scope.spawn(|| pool.install(|| work_through(&small, &next)));
        }
    });
    work_through(&large, &AtomicUsize::new(0));

    let mut results = results.into_inner().expect("pushing cannot panic");
    results.sort_by_key(|&(item, _)| item);
    failure.into_inner().map_or_else(|| Ok(results.into_iter().map(|(_, result)| result).collect()), Err)
}
