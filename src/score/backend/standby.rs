//! Queries under `auto`. How many will come, and how much the CPU's index will skip, is not known beforehand. So they
//! start on the CPU, and move to the GPU once the time that it would have saved has paid for starting it.

use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Instant;

use super::forecast::Forecast;
use super::log::Log;
use crate::measure::FixedMeasure;
use crate::score::{CpuScorer, Neighbour, Probes, Reach, Scorer, Summary, Wanted};
use crate::{Error, Progress, Result};

/// Makes a GPU's scorer, if there is a GPU worth trying.
pub type Opener = Box<dyn FnOnce() -> Option<Box<dyn Scorer>> + Send>;

/// What the calls of one kind have shown.
#[derive(Clone, Copy, Default)]
struct Record {
    cpu_seconds_each: f64,
    /// The seconds that the GPU should have saved.
    lost: f64,
    gpu_calls: usize,
    gpu_was_slower: bool,
}

/// The CPU's scorer, with a GPU standing by.
pub struct Standby {
    cpu: CpuScorer,
    gpu: LazyLock<Option<Box<dyn Scorer>>, Opener>,
    forecast: Forecast,
    /// The seconds before the GPU's first answer.
    start_up: f64,
    log: Arc<Log>,
    nearest: Mutex<Record>,
    sets: Mutex<Record>,
}

impl Standby {
    pub fn new(cpu: CpuScorer, gpu: Opener, forecast: Forecast, start_up: f64, log: Arc<Log>) -> Standby {
        let (nearest, sets) = Default::default();
        Standby { cpu, gpu: LazyLock::new(gpu), forecast, start_up, log, nearest, sets }
    }

    fn answer<T>(&self, record: &Mutex<Record>, queries: usize, ask: impl Fn(&dyn Scorer) -> Result<T>) -> Result<T> {
        let record = || record.lock().expect("no holder panics");
        let known = *record();
        let on_cpu = known.cpu_seconds_each * queries as f64;
        let on_gpu = self.forecast.gpu_seconds_for_queries(queries);
        let is_due = on_gpu < on_cpu && known.lost > self.start_up && !known.gpu_was_slower;
        if is_due
            && !self.log.is_gpu_dismissed()
            && let Some(gpu) = &*self.gpu
        {
            let start = Instant::now();
            match ask(&**gpu) {
                Err(fault @ Error::Gpu(_)) => self.log.dismiss_gpu(fault),
                answers => {
                    self.log.note_gpu_result();
                    // The first call compiles and uploads.
                    record().gpu_was_slower = known.gpu_calls > 0 && start.elapsed().as_secs_f64() > on_cpu;
                    record().gpu_calls += 1;
                    return answers;
                }
            }
        }
        let start = Instant::now();
        let answers = ask(&self.cpu);
        let seconds = start.elapsed().as_secs_f64();
        record().cpu_seconds_each = seconds / queries.max(1) as f64;
        record().lost += (seconds - on_gpu).max(0.0);
        answers
    }
}

impl Scorer for Standby {
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>> {
        self.cpu.summarise(measures, wanted, progress)
    }

    fn similarities(&mut self, measure: &FixedMeasure, rows: Range<usize>, out: &mut [u16]) -> Result<()> {
        self.cpu.similarities(measure, rows, out)
    }

    fn nearest(
        &self,
        measure: &Arc<FixedMeasure>,
        queries: &Probes,
        reach: Reach,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        let ask = |scorer: &dyn Scorer| scorer.nearest(measure, queries, reach, progress);
        match reach {
            Reach::Count(_) => self.answer(&self.nearest, queries.len(), ask),
            // The GPU would send back every similarity.
            Reach::Within(_) => ask(&self.cpu),
        }
    }

    fn tallies(&self, measure: &FixedMeasure, queries: &Probes, progress: &Progress) -> Result<Vec<Vec<u32>>> {
        self.cpu.tallies(measure, queries, progress)
    }

    fn credible_sets(
        &self,
        measure: &Arc<FixedMeasure>,
        radii: &[u32],
        queries: &Probes,
        progress: &Progress,
    ) -> Result<Vec<[i64; 2]>> {
        self.answer(&self.sets, queries.len(), |scorer| scorer.credible_sets(measure, radii, queries, progress))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::tests::Awkward;

    #[test]
    fn queries_move_to_the_gpu_only_once_it_would_have_paid_for_its_start() {
        let Awkward { problem, measures, .. } = Awkward::new(1, 40..41);
        let measure = Arc::new(measures[0].clone());
        let queries = Probes::of_cases(&problem, &measure, 0..40);
        for (lost, moves) in [(9.0, false), (11.0, true)] {
            let cpu = || CpuScorer::new(Arc::clone(&problem));
            let stand_in: Box<dyn Scorer> = Box::new(cpu());
            let forecast = Forecast::new(&problem, 0);
            let standby = Standby::new(cpu(), Box::new(|| Some(stand_in)), forecast, 10.0, Arc::default());
            *standby.nearest.lock().unwrap() = Record { cpu_seconds_each: 1.0, lost, ..Record::default() };
            let ask = |scorer: &dyn Scorer| scorer.nearest(&measure, &queries, Reach::Count(3), &Progress::default());
            assert_eq!(ask(&standby).unwrap(), ask(&cpu()).unwrap());
            assert_eq!(standby.log.used_gpu(), moves);
        }
    }
}
