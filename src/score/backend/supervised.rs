//! What happens when a GPU fails, or turns out slower than the CPU.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::forecast::Forecast;
use crate::measure::FixedMeasure;
use crate::message::remedy;
use crate::score::{CpuScorer, Neighbour, Probes, Problem, Reach, Scorer, Summary, Wanted};
use crate::{Error, Progress, Result};

/// A job of fewer calls cannot spare one to time the CPU.
const CALLS_FOR_A_RACE: usize = 16;

/// What the scorers of one backend tell it.
#[derive(Debug, Default)]
pub struct Log {
    notes: Mutex<Vec<String>>,
    used_gpu: AtomicBool,
    gpu_dismissed: AtomicBool,
}

impl Log {
    pub fn used_gpu(&self) -> bool {
        self.used_gpu.load(Relaxed)
    }

    pub fn is_gpu_dismissed(&self) -> bool {
        self.gpu_dismissed.load(Relaxed)
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock().expect("no holder panics"))
    }

    fn note_switch(&self, cause: impl std::fmt::Display) {
        let note = format!("{cause}; the CPU took over, which gives the same result");
        let mut notes = self.notes.lock().expect("no holder panics");
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
}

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
    cpu: CpuScorer,
    problem: Arc<Problem>,
    evaluations: usize,
    has_fallback: bool,
    log: Arc<Log>,
    calls: usize,
    /// The GPU's seconds for each measure, if the next call is to time the CPU against them.
    time_to_beat: Option<f64>,
}

impl Supervised {
    pub fn new(
        gpu: Result<Box<dyn Scorer>>,
        problem: Arc<Problem>,
        evaluations: usize,
        has_fallback: bool,
        log: Arc<Log>,
    ) -> Result<Supervised> {
        let cpu = CpuScorer::new(Arc::clone(&problem));
        let mut scorer =
            Supervised { gpu: None, cpu, problem, evaluations, has_fallback, log, calls: 0, time_to_beat: None };
        match gpu {
            Ok(gpu) => scorer.gpu = Some(gpu),
            Err(error) => scorer.survive(error)?,
        }
        Ok(scorer)
    }

    /// Gives the GPU up after its fault, or passes the error on.
    fn survive(&mut self, error: Error) -> Result<()> {
        if !(self.has_fallback && matches!(error, Error::Gpu(_))) {
            return Err(with_remedy(error));
        }
        self.gpu = None;
        self.log.gpu_dismissed.store(true, Relaxed);
        self.log.note_switch(error);
        Ok(())
    }

    /// Answers queries. The GPU would send back every similarity, so it does that only if it was asked for.
    fn answer<T>(&self, ask: impl Fn(&dyn Scorer) -> Result<T>) -> Result<T> {
        match &self.gpu {
            Some(gpu) if !self.has_fallback => {
                ask(&**gpu).inspect(|_| self.log.used_gpu.store(true, Relaxed)).map_err(with_remedy)
            }
            _ => ask(&self.cpu),
        }
    }

    /// The first call compiles and tunes, so the second shows the GPU's pace.
    fn is_worth_a_race(&self, measures: usize, seconds_each: f64) -> bool {
        self.has_fallback
            && self.calls == 2
            && self.evaluations >= CALLS_FOR_A_RACE * measures
            && seconds_each > Forecast::new(&self.problem, self.evaluations).cpu_seconds_each()
    }
}

impl Scorer for Supervised {
    fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, progress: &Progress) -> Result<Vec<Summary>> {
        let start = Instant::now();
        let seconds_each = || start.elapsed().as_secs_f64() / measures.len().max(1) as f64;
        self.calls += 1;
        if let (Some(gpu), None) = (&mut self.gpu, self.time_to_beat) {
            match gpu.summarise(measures, wanted, progress) {
                Ok(summaries) => {
                    self.log.used_gpu.store(true, Relaxed);
                    self.time_to_beat = Some(seconds_each()).filter(|&time| self.is_worth_a_race(measures.len(), time));
                    return Ok(summaries);
                }
                Err(error) => self.survive(error)?,
            }
        }
        let summaries = self.cpu.summarise(measures, wanted, progress)?;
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
        self.cpu.similarities(measure, rows, out)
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
}
