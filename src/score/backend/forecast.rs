//! A guess at how long a job takes on each kind of hardware, made before any of it is started.

use super::adapter::{Adapter, AdapterKind};
use crate::score::Problem;

/// Seconds to find the adapters, open one and compile its shaders.
const START_UP: f64 = 0.5;
/// The same on DirectX 12, where wgpu usually has only the slow compiler FXC.
const START_UP_WITH_FXC: f64 = 5.0;
/// Seconds for a call with queries, and for each of them, whatever the number of cases.
const QUERY_OVERHEADS: [f64; 2] = [1e-3, 1e-6];
/// Seconds of uploads and round trips for each measure, whatever the number of cases.
const GPU_OVERHEAD: f64 = 1e-5;
/// Under a solution similarity: the seconds of a round trip for each measure, and of each count that comes back.
const TALLY_OVERHEADS: [f64; 2] = [1e-3, 2e-9];
/// Pair evaluations a second on one core, with 8 attributes.
const CORE_RATE: f64 = 1e10;
/// The same on a discrete card.
const DISCRETE_RATE: f64 = 4e11;

/// The seconds before an adapter, or else a usual one, gives its first result.
pub fn start_up(adapter: Option<&Adapter>, is_open: bool) -> f64 {
    match adapter {
        _ if is_open => 0.0,
        Some(adapter) if adapter.api == "dx12" => START_UP_WITH_FXC,
        _ => START_UP,
    }
}

/// The size of a job.
#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    pub evaluations: f64,
    cases: f64,
    /// The work of one measure, in pair evaluations with 8 attributes of few levels.
    work: f64,
    threads: f64,
    /// The seconds that one measure takes on a GPU besides its pairs.
    gpu_overhead: f64,
}

impl Forecast {
    pub fn new(problem: &Problem, evaluations: usize) -> Forecast {
        let columns = problem.cases.columns.iter();
        let attributes: f64 = columns.map(|column| if column.levels.count() < 256 { 1.0 } else { 4.0 }).sum();
        let work = problem.pairs() as f64 * (attributes + 4.0) / 12.0;
        let gpu_overhead = match problem.size() * problem.tally_size() {
            0 => GPU_OVERHEAD,
            counts => TALLY_OVERHEADS[0] + TALLY_OVERHEADS[1] * counts as f64,
        };
        Forecast {
            gpu_overhead,
            evaluations: evaluations as f64,
            cases: problem.size() as f64,
            work,
            threads: rayon::current_num_threads() as f64,
        }
    }

    /// Whether the job only answers queries.
    pub fn is_idle(self) -> bool {
        self.evaluations == 0.0
    }

    /// The seconds that one measure should take on the CPU.
    pub fn cpu_seconds_each(self) -> f64 {
        self.work / (CORE_RATE * self.threads)
    }

    /// The seconds that a discrete card should take for some queries.
    pub fn gpu_seconds_for_queries(self, queries: usize) -> f64 {
        let [call, each] = QUERY_OVERHEADS;
        call + queries as f64 * (each + self.work / self.cases / DISCRETE_RATE)
    }

    /// Whether such an adapter should finish before the CPU. Its rates are hopeful, since a GPU that turns out slower
    /// is dropped, while one that is never tried is never found to be faster.
    pub fn favours(self, kind: AdapterKind, start_up: f64) -> bool {
        let rate = match kind {
            AdapterKind::Discrete => DISCRETE_RATE,
            AdapterKind::Integrated | AdapterKind::Other => 1.5e11,
            AdapterKind::Software => return false,
        };
        start_up + self.evaluations * (self.gpu_overhead + self.work / rate)
            < self.evaluations * self.cpu_seconds_each()
    }
}

#[cfg(test)]
mod tests {
    use super::AdapterKind::{Discrete, Integrated, Software};
    use super::*;

    #[test]
    fn a_gpu_is_favoured_only_where_it_repays_its_start() {
        let job = |cases: f64, evaluations: f64, threads: f64| Forecast {
            evaluations,
            cases,
            work: cases * cases,
            threads,
            gpu_overhead: GPU_OVERHEAD,
        };
        assert!(job(4000.0, 6400.0, 8.0).favours(Discrete, START_UP));
        assert!(!job(4000.0, 6400.0, 8.0).favours(Software, 0.0));
        assert!(!job(4000.0, 640.0, 8.0).favours(Discrete, START_UP));
        assert!(job(4000.0, 640.0, 8.0).favours(Discrete, 0.0));
        let on_dx12 = Adapter { name: "a card".into(), kind: Discrete, api: "dx12".into(), driver: String::new() };
        assert!(!job(4000.0, 6400.0, 8.0).favours(Discrete, start_up(Some(&on_dx12), false)));
        assert!(!job(200.0, 1e7, 8.0).favours(Discrete, 0.0));
        assert!(job(1e5, 6400.0, 32.0).favours(Discrete, START_UP));
        assert!(!job(1e5, 6400.0, 32.0).favours(Integrated, START_UP));
    }
}
