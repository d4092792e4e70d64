//! Training for a numeric target, a generation at a time.

use std::time::Duration;

use rayon::prelude::*;

use super::assembly::{Assembly, Learned, Lesson};
use super::recipe::{Plan, Recipe, Way};
use super::regressor::Regressor;
use super::settings::RegressionSettings;
use super::stored::{Member, Stored, working_labels};
use crate::cases::{Cases, Labels};
use crate::infer::{Effort, Known};
use crate::learn::{Search, Searches};
use crate::score::{self, Backend, ErrorValue};
use crate::{Error, Progress, Result};

/// A pair of the final fit takes about as long as so many of a generation.
const FIT_COST: u64 = 2;
/// A fit that would pass the time limit by more than this is hurried.
const GRACE: Duration = Duration::from_secs(1);

/// A training in progress. It can stop, be saved, or give a model after any generation.
///
/// ```
/// use casebound::Progress;
/// use casebound::cases::{ReadOptions, read_cases};
/// use casebound::model::{RegressionSettings, Training};
/// use casebound::score::Backend;
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("servo.checkpoint");
/// let cases = read_cases("data/servo.csv", &ReadOptions::default())?.cases;
/// let settings = RegressionSettings { generations: Some(5), ..RegressionSettings::default() };
/// let progress = Progress::default();
/// Training::new(&cases, &settings, &Backend::default())?.run(&progress, |training| {
///     if training.generation() == 2 {
///         progress.stop();
///     }
///     training.save_checkpoint(&path)
/// })?;
///
/// let mut training = Training::new(&cases, &settings, &Backend::default())?;
/// training.resume(&path)?;
/// assert_eq!(training.generation(), 2);
/// training.run(&Progress::default(), |_| Ok(()))?;
/// assert_eq!(training.model(&Progress::default())?.settings().generations, Some(5));
/// # Ok::<(), casebound::Error>(())
/// ```
pub struct Training<'a> {
    pub(in crate::model) cases: &'a Cases,
    pub(in crate::model) settings: RegressionSettings,
    pub(in crate::model) searches: Searches,
    recipe: Recipe,
    plan: Plan,
    labels: Vec<f64>,
    lessons: Vec<Lesson>,
    backend: Backend,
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
        training.model(progress)
    }
}

impl<'a> Training<'a> {
    /// Checks the cases and settings, and prepares the searches.
    pub fn new(cases: &'a Cases, settings: &RegressionSettings, backend: &Backend) -> Result<Training<'a>> {
        let recipe = settings.recipe()?;
        cases.check()?;
        let labels = working_labels(cases, settings.log_target)?;
        Labels::new(&cases.target.name, &labels)?;
        let plan = recipe.plan(cases)?;
        let kinds = recipe.adapt.searches();
        let prepare = |search: usize| {
            let (place, is_adapted) = (search / kinds.len(), kinds[search % kinds.len()]);
            let fold = plan.folds[place];
            let known = Known::select(&cases.attributes, &labels, &plan.roles.known(cases.rows(), fold));
            let known = if is_adapted { known.adapted() } else { known };
            let name = [place as u64, u64::from(is_adapted)];
            Ok((Search::new(known.table.clone(), &known.residuals(), &plan.evolution, &name)?, Lesson { fold, known }))
        };
        // Collected whole first, so that the error is the same on any number of threads.
        let prepared: Vec<Result<_>> = (0..plan.folds.len() * kinds.len()).into_par_iter().map(prepare).collect();
        let (searches, lessons) = prepared.into_iter().collect::<Result<(Vec<_>, Vec<_>)>>()?;
        let searches = Searches::new(searches, plan.evolution.clone(), backend);
        Ok(Training {
            cases,
            settings: settings.clone(),
            searches,
            recipe,
            plan,
            labels,
            lessons,
            backend: backend.clone(),
        })
    }

    /// The generations that are done.
    pub fn generation(&self) -> usize {
        self.searches.state().generation
    }

    /// The generations of the whole training.
    pub fn generations(&self) -> usize {
        self.searches.generations()
    }

    /// The first search's least error so far.
    pub fn least_error(&self) -> Option<ErrorValue> {
        self.searches.least_error()
    }

    /// The backend that the searches get, and why.
    pub(crate) fn backend(&self) -> Result<score::Plan> {
        self.searches.plan()
    }

    /// Runs the remaining generations, or until `progress` is stopped, and calls `after_each`. A time limit stops it
    /// early enough for [`Training::model`].
    pub fn run(&mut self, progress: &Progress, mut after_each: impl FnMut(&Training) -> Result<()>) -> Result<()> {
        let fit = self.assembly(Effort::Full, progress).pairs();
        progress.expect(self.searches.pairs_left().saturating_add(fit));
        while self.generation() < self.generations() {
            progress.reserve(FIT_COST * self.assembly(self.effort(progress), progress).pairs());
            // Inside the pool, a generation's parallel steps need no hand-over from this thread.
            match rayon::scope(|_| self.searches.step(progress)) {
                Err(Error::Stopped) => break,
                other => other?,
            }
            after_each(self)?;
        }
        Ok(())
    }

    /// Whether a whole fit would end well past the time limit. Only calibration on held-out cases allows less.
    fn effort(&self, progress: &Progress) -> Effort {
        let can_hurry = matches!(self.recipe.way, Way::Credible { .. }) && !self.plan.roles.held_out.is_empty();
        let overrun = || progress.overrun(FIT_COST * self.assembly(Effort::Full, progress).pairs());
        if can_hurry && overrun().is_some_and(|overrun| overrun > GRACE) { Effort::Hurried } else { Effort::Full }
    }

    /// Whether [`Training::model`] would now fit its profile on a sample of the cases, to keep the time limit.
    pub fn is_hurried(&self, progress: &Progress) -> bool {
        self.effort(progress) == Effort::Hurried
    }

    fn assembly<'b>(&'b self, effort: Effort, progress: &'b Progress) -> Assembly<'b> {
        let Training { cases, labels, recipe, plan, backend, .. } = self;
        Assembly { table: &cases.attributes, labels, recipe, plan, effort, backend, progress }
    }

    /// The model of the best measures so far. Only [`Progress::abandon`] stops this.
    pub fn model(&self, progress: &Progress) -> Result<Regressor> {
        let assembly = self.assembly(self.effort(progress), progress);
        progress.finish(assembly.pairs(), || {
            let found = self.searches.best(progress)?.into_iter().zip(&self.lessons);
            let learned: Vec<_> =
                found.map(|((measure, history), lesson)| Learned { lesson, measure, history }).collect();
            let parts = assembly.finish(&learned)?;
            let members =
                parts.members.iter().map(|(learned, inference)| Member::new(learned.measure.clone(), inference));
            let stored = Stored {
                settings: RegressionSettings { generations: Some(self.generation()), ..self.settings.clone() },
                members: members.collect(),
                adaptation: parts.members.iter().find_map(|(_, inference)| inference.base().known.adaptation.clone()),
                history: parts.members[0].0.history.clone(),
                roles: self.plan.roles.clone(),
                estimates: parts.estimates,
                cases: self.cases.clone(),
            };
            Regressor::new(stored, parts.members.into_iter().map(|(_, inference)| inference).collect())
        })
    }
}

impl std::fmt::Debug for Training<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Training")
            .field("settings", &self.settings)
            .field("generation", &self.generation())
            .finish_non_exhaustive()
    }
}
