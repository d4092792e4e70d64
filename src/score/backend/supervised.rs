//! What happens when a GPU fails, or turns out slower than the CPU.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::forecast::Forecast;
use super::log::Log;
use crate::measure::FixedMeasure;
use crate::message::remedy;
use crate::score::{Neighbour, Probes, Problem, Reach, Scorer, ShortList, Summary, Wanted, Weighting};
use crate::{Error, Progress, Result};

/// A job of fewer calls cannot spare one to time the CPU.
const CALLS_FOR_A_RACE: usize = 16;

/// Tells a user who asked for the GPU what to do about a fault.
pub fn with_remedy(error: Error) -> Error {
    match error {
        Error::Gpu(mut cause) => {
            cause.remedy = remedy!("use " [backend = "auto"] " or " [backend = "cpu"] ", which give the same result");
            Error::Gpu(cause)
        }
        other => other,
    }
}

/// A GPU's scorer with, under `auto`, the CPU behind it.
pub struct Supervised {
    gpu: Option<Box<dyn Scorer>>,
    /// `None` if the GPU was asked for.
    cpu: Option<Box<dyn Scorer>>,
    forecast: Forecast,
    log: Arc<Log>,
    calls: usize,
    /// The GPU's seconds for each measure, if the next call is to time the CPU against them.
    time_to_beat: Option<f64>,
}

impl Supervised {
    pub fn new(
        gpu: Result<Box<dyn Scorer>>,
        cpu: Option<Box<dyn Scorer>>,
        forecast: Forecast,
        log: Arc<Log>,
    ) -> Result<Supervised> {
        let mut scorer = Supervised { gpu: None, cpu, forecast, log, calls: 0, time_to_beat: None };
        match gpu {
            Ok(gpu) => scorer.gpu = Some(gpu),
            Err(error) => scorer.survive(error)?,
        }
        Ok(scorer)
    }

    /// Gives the GPU up after its fault, or passes the error on.
    fn survive(&mut self, error: Error) -> Result<()> {
        if !(self.cpu.is_some() && matches!(error, Error::Gpu(_))) {
            return Err(with_remedy(error));
        }
        self.gpu = None;
        self.log.dismiss_gpu(error);
        Ok(())
    }

    fn cpu(&mut self) -> &mut dyn Scorer {
        self.cpu.as_deref_mut().expect("only `auto` goes on without the GPU")
    }

    /// Answers queries. Under `auto` the CPU's scorer decides where.
    fn answer<T>(&self, ask: impl Fn(&dyn Scorer) -> Result<T>) -> Result<T> {
        let scorer = self.cpu.as_deref().or(self.gpu.as_deref()).expect("one is left");
        let answers = ask(scorer).map_err(with_remedy)?;
        if self.cpu.is_none() {
            self.log.note_gpu_result();
        }
        Ok(answers)
    }

    /// The first call compiles and tunes, so the second shows the GPU's pace.
    fn is_worth_a_race(&self, measures: usize, seconds_each: f64) -> bool {
        self.cpu.is_some()
            && self.calls == 2
            && self.forecast.evaluations >= (CALLS_FOR_A_RACE * measures) as f64
            && seconds_each > self.forecast.cpu_seconds_each()
    }
}

impl Scorer for Supervised {
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>> {
        let start = Instant::now();
        let seconds_each = || start.elapsed().as_secs_f64() / measures.len().max(1) as f64;
        // A single measure between two generations says nothing about their pace.
        let is_generation = measures.len() > 1;
        self.calls += usize::from(is_generation);
        let is_cpus_turn = is_generation && self.time_to_beat.is_some();
        if !is_cpus_turn && let Some(gpu) = &mut self.gpu {
            match gpu.summarise(measures, wanted, progress) {
                Ok(summaries) => {
                    self.log.note_gpu_result();
                    if is_generation && self.is_worth_a_race(measures.len(), seconds_each()) {
                        self.time_to_beat = Some(seconds_each());
                    }
                    return Ok(summaries);
                }
                Err(error) => self.survive(error)?,
            }
        }
        let summaries = self.cpu().summarise(measures, wanted, progress)?;
        if self.time_to_beat.take().is_some_and(|time| seconds_each() < time) {
            self.gpu = None;
            self.log.note_switch("the GPU was slower than the CPU on these cases");
        }
        Ok(summaries)
    }

    fn similarities(&mut self, measure: &FixedMeasure, rows: Range<usize>, out: &mut [u16]) -> Result<()> {
        match self.gpu.as_mut().map(|gpu| gpu.similarities(measure, rows.clone(), out)) {
            Some(Ok(())) => return Ok(()),
            Some(Err(error)) => self.survive(error)?,
            None => {}
        }
        self.cpu().similarities(measure, rows, out)
    }

    fn nearest(
        &self,
        measure: &Arc<FixedMeasure>,
        queries: &Probes,
        reach: Reach,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        self.answer(|scorer| scorer.nearest(measure, queries, reach, progress))
    }

    fn credible_sets(
        &self,
        measure: &Arc<FixedMeasure>,
        radii: &[u32],
        queries: &Probes,
        progress: &Progress,
    ) -> Result<Vec<[i64; 2]>> {
        self.answer(|scorer| scorer.credible_sets(measure, radii, queries, progress))
    }

    fn tallies(&self, measure: &FixedMeasure, queries: &Probes, progress: &Progress) -> Result<Vec<Vec<u32>>> {
        self.answer(|scorer| scorer.tallies(measure, queries, progress))
    }

    fn list_errors(
        &self,
        problem: &Problem,
        measure: &FixedMeasure,
        lists: &[ShortList],
        population: &[Weighting],
    ) -> Result<Vec<u64>> {
        self.answer(|scorer| scorer.list_errors(problem, measure, lists, population))
    }
}
