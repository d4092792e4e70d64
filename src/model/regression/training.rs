//! Training, a generation at a time. All searches move in step, so it can stop, be saved or give a model at any point.

use std::io::Write;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::assembly::{Assembly, Learned};
use super::plan::Plan;
use super::run::Run;
use super::{History, RegressionMethod, RegressionSettings, Regressor, working_labels};
use crate::cases::{Cases, Labels};
use crate::error::refuse;
use crate::evolve::Population;
use crate::input::read_text;
use crate::limits::MAX_JSON_BYTES;
use crate::measure::Measure;
use crate::model::file::{checksum, seal, unseal};
use crate::score::{self, Backend, ErrorValue};
use crate::{Error, Progress, Result};

/// A training in progress.
pub struct Training<'a> {
    cases: &'a Cases,
    settings: RegressionSettings,
    backend: Backend,
    labels: Vec<f64>,
    plan: Plan,
    runs: Vec<Run>,
    state: State,
}

/// All that changes from one generation to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    generation: usize,
    populations: Vec<Population>,
    /// For each run, the generations that changed its least error, with that error.
    curves: Vec<Vec<(usize, ErrorValue)>>,
    uniform_error: Option<ErrorValue>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Checkpoint {
    cases: String,
    settings: String,
    state: State,
}

impl Regressor {
    /// Trains a model from start to end.
    pub fn train(
        cases: &Cases,
        settings: &RegressionSettings,
        backend: &Backend,
        progress: &Progress,
    ) -> Result<Regressor> {
        let mut training = Training::new(cases, settings, backend)?;
        training.run(progress, |_| Ok(()))?;
        training.model()
    }
}

impl<'a> Training<'a> {
    /// Checks the cases and settings, and prepares the searches.
    pub fn new(cases: &'a Cases, settings: &RegressionSettings, backend: &Backend) -> Result<Training<'a>> {
        settings.check()?;
        cases.check()?;
        let labels = working_labels(cases, settings.log_target)?;
        Labels::new(&cases.target.name, &labels)?;
        let plan = Plan::new(&cases.attributes, settings)?;
        let searches: Vec<(usize, bool)> =
            (0..plan.folds.len()).flat_map(|fold| plan.adapted.iter().map(move |&adapted| (fold, adapted))).collect();
        let runs = searches.par_iter().map(|&search| Run::new(&cases.attributes, &labels, &plan, search, settings));
        let runs = runs.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        let state = State {
            populations: vec![Population::default(); runs.len()],
            curves: vec![Vec::new(); runs.len()],
            ..State::default()
        };
        Ok(Training { cases, settings: settings.clone(), backend: backend.clone(), labels, plan, runs, state })
    }

    /// The generations that are done.
    pub fn generation(&self) -> usize {
        self.state.generation
    }

    /// The generations of the whole training.
    pub fn generations(&self) -> usize {
        self.plan.generations
    }

    /// The first search's least error so far.
    pub fn least_error(&self) -> Option<ErrorValue> {
        self.state.populations[0].least_error()
    }

    /// The pair evaluations that are still to do.
    pub fn pairs_left(&self) -> u64 {
        self.plan.pairs_per_generation(&self.settings).saturating_mul((self.generations() - self.generation()) as u64)
    }

    fn evaluations(&self) -> usize {
        self.generations().saturating_mul(self.settings.population * self.runs.len())
    }

    /// The backend that the searches get, and why.
    pub fn backend(&self) -> Result<score::Plan> {
        self.backend.plan(&self.runs[0].problem(0), self.runs[0].wanted(), self.evaluations())
    }

    /// Runs the remaining generations, or until `progress` is stopped, and calls `after_each`.
    pub fn run(&mut self, progress: &Progress, mut after_each: impl FnMut(&mut Training) -> Result<()>) -> Result<()> {
        progress.expect(self.pairs_left());
        while self.generation() < self.generations() {
            // Inside the pool, a generation's parallel steps need no hand-over from this thread.
            match rayon::scope(|_| self.step(progress)) {
                Err(Error::Stopped) => break,
                other => other?,
            }
            after_each(self)?;
        }
        Ok(())
    }

    /// One generation of every search. If it fails, nothing has changed.
    fn step(&mut self, progress: &Progress) -> Result<()> {
        progress.advance(0)?;
        let (generation, evaluations, backend) = (self.generation(), self.evaluations(), &self.backend);
        let runs = self.runs.par_iter_mut().zip(&self.state.populations);
        let populations = runs
            .map(|(run, parents)| run.advance(parents, generation, backend, evaluations, progress))
            .collect::<Result<_>>()?;
        let has_rival = self.settings.method == RegressionMethod::Ccbi
            && self.settings.init.is_none()
            && !self.runs[0].is_sampled();
        if generation == 0 && has_rival {
            self.state.uniform_error = Some(self.runs[0].uniform_error(progress)?);
        }
        (self.state.populations, self.state.generation) = (populations, generation + 1);
        for (curve, population) in self.state.curves.iter_mut().zip(&self.state.populations) {
            let changed = population.least_error().filter(|&error| curve.last().is_none_or(|last| last.1 != error));
            curve.extend(changed.map(|error| (generation + 1, error)));
        }
        Ok(())
    }

    /// The model of the best measures so far.
    pub fn model(&mut self) -> Result<Regressor> {
        let State { generation, populations, curves, uniform_error } = &self.state;
        let mut learned = Vec::new();
        for ((run, population), curve) in self.runs.iter().zip(populations).zip(curves) {
            if self.backend.used_gpu() {
                run.verify(population, generation.saturating_sub(1))?;
            }
            let history =
                History { start: run.best(&Population::default()), curve: curve.clone(), uniform_error: None };
            let (table, labels, adaptation) = (run.table.clone(), &run.labels[..], run.adaptation.clone());
            learned.push(Learned {
                fold: &self.plan.folds[run.fold],
                table,
                labels,
                adaptation,
                measure: run.best(population),
                history,
            });
        }
        learned[0].history.uniform_error = *uniform_error;
        if uniform_error.is_some() && *uniform_error < self.least_error() {
            learned[0].measure = Measure::uniform(&learned[0].table).to_file(&learned[0].table);
        }
        let settings = RegressionSettings { generations: Some(*generation), ..self.settings.clone() };
        Assembly { cases: self.cases, labels: &self.labels, settings, plan: &self.plan, learned }.finish()
    }

    fn fingerprint(&self) -> (String, String) {
        (checksum(self.cases), checksum(&self.settings))
    }

    /// Writes what [`Training::resume`] needs.
    pub fn write_checkpoint(&self, out: impl Write) -> std::io::Result<()> {
        let (cases, settings) = self.fingerprint();
        seal(&Checkpoint { cases, settings, state: self.state.clone() }, out)
    }

    /// Carries on from a checkpoint of the same cases and settings, as if there had been no break.
    pub fn resume(&mut self, path: &Path) -> Result<()> {
        let place = path.display();
        let Checkpoint { cases, settings, state } =
            unseal(&read_text(path, "a checkpoint", MAX_JSON_BYTES)?, "checkpoint")
                .map_err(|error| error.at(&place))?;
        let fits = state.populations.len() == self.runs.len()
            && state.curves.len() == self.runs.len()
            && state.generation <= self.generations();
        match self.fingerprint() {
            (own, _) if own != cases => refuse!(
                "{place}: this checkpoint is from other data; give the same file and columns, or leave out --resume"
            ),
            (_, own) if own != settings || !fits => {
                refuse!("{place}: this checkpoint is from other options; give the same ones, or leave out --resume")
            }
            _ => self.state = state,
        }
        Ok(())
    }
}
