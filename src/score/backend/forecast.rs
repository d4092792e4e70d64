//! A guess at how long a job takes on each kind of hardware, made before any of it is started.

use super::AdapterKind;
use crate::score::Problem;

/// Seconds to find the adapters, open one and compile its shaders.
const START_UP: f64 = 0.5;
/// Seconds of uploads and round trips for each measure, whatever the number of cases.
const GPU_OVERHEAD: f64 = 1e-5;
/// Pair evaluations a second on one core, with 8 attributes.
const CORE_RATE: f64 = 1e10;

/// The size of a job.
#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    evaluations: f64,
    /// The work of one measure, in pair evaluations with 8 attributes of few levels.
    work: f64,
    threads: f64,
}

impl Forecast {
    pub fn new(problem: &Problem, evaluations: usize) -> Forecast {
        let columns = problem.cases.columns.iter();
        let attributes: f64 = columns.map(|column| if column.levels.count() < 256 { 1.0 } else { 4.0 }).sum();
        let work = problem.pairs() as f64 * (attributes + 4.0) / 12.0;
        Forecast { evaluations: evaluations as f64, work, threads: rayon::current_num_threads() as f64 }
    }

    /// Whether the job only answers queries.
    pub fn is_idle(self) -> bool {
        self.evaluations == 0.0
    }

    /// The seconds that one measure should take on the CPU.
    pub fn cpu_seconds_each(self) -> f64 {
        self.work / (CORE_RATE * self.threads)
    }

    /// Whether such an adapter should finish before the CPU. Its rates are hopeful, since a GPU that turns out slower
    /// is dropped, while one that is never tried is never found to be faster.
    pub fn favours(self, kind: AdapterKind, is_open: bool) -> bool {
        let rate = match kind {
            AdapterKind::Discrete => 4e11,
            AdapterKind::Integrated | AdapterKind::Other => 1.5e11,
            AdapterKind::Software => return false,
        };
        let start_up = if is_open { 0.0 } else { START_UP };
        start_up + self.evaluations * (GPU_OVERHEAD + self.work / rate) < self.evaluations * self.cpu_seconds_each()
    }
}

#[cfg(test)]
mod tests {
    use super::AdapterKind::{Discrete, Integrated, Software};
    use super::*;

    #[test]
    fn a_gpu_is_favoured_only_where_it_repays_its_start() {
        let job = |cases: f64, evaluations: f64, threads: f64| Forecast { evaluations, work: cases * cases, threads };
        assert!(job(4000.0, 6400.0, 8.0).favours(Discrete, false));
        assert!(!job(4000.0, 6400.0, 8.0).favours(Software, true));
        assert!(!job(4000.0, 640.0, 8.0).favours(Discrete, false));
        assert!(job(4000.0, 640.0, 8.0).favours(Discrete, true));
        assert!(!job(200.0, 1e7, 8.0).favours(Discrete, true));
        assert!(job(1e5, 6400.0, 32.0).favours(Discrete, false));
        assert!(!job(1e5, 6400.0, 32.0).favours(Integrated, false));
    }
}
