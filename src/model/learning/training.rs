//! Training a measure, a generation at a time.

use std::time::Duration;

use super::course::Course;
use super::settings::RegressionSettings;
use crate::cases::Cases;
use crate::infer::Effort;
use crate::learn::Roles;
use crate::score::{self, Backend, ErrorValue};
use crate::{Error, Progress, Result};

/// A pair of the final fit takes about as long as so many of a generation.
const FIT_COST: u64 = 2;
/// A fit that would pass the time limit by more than this is hurried.
const GRACE: Duration = Duration::from_secs(1);

/// Checks the cases and settings, and gives their course. Roles are given only by a checkpoint of an earlier release.
type Start<'a, Model> =
    fn(&'a Cases, &RegressionSettings, Option<Roles>, &Backend) -> Result<Box<dyn Course<Model> + 'a>>;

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
pub struct Training<'a, Model> {
    pub(in crate::model) cases: &'a Cases,
    pub(in crate::model) settings: RegressionSettings,
    pub(in crate::model) course: Box<dyn Course<Model> + 'a>,
    /// Those of a checkpoint of an earlier release.
    pub(in crate::model) given_roles: Option<Roles>,
    backend: Backend,
    start: Start<'a, Model>,
}

impl<'a, Model> Training<'a, Model> {
    pub(in crate::model) fn starting(
        cases: &'a Cases,
        settings: &RegressionSettings,
        backend: &Backend,
        start: Start<'a, Model>,
    ) -> Result<Self> {
        cases.check()?;
        let course = start(cases, settings, None, backend)?;
        Ok(Training {
            cases,
            settings: settings.with_method(),
            course,
            given_roles: None,
            backend: backend.clone(),
            start,
        })
    }

    /// The same training from its start, with the roles that an earlier release gave the cases.
    pub(in crate::model) fn with_roles(&self, roles: Roles) -> Result<Self> {
        Ok(Training {
            course: (self.start)(self.cases, &self.settings, Some(roles.clone()), &self.backend)?,
            settings: self.settings.clone(),
            given_roles: Some(roles),
            backend: self.backend.clone(),
            ..*self
        })
    }

    /// Runs it to its end, and gives the model.
    pub(in crate::model) fn complete(mut self, progress: &Progress) -> Result<Model> {
        self.run(progress, |_| Ok(()))?;
        self.model(progress)
    }

    pub(crate) fn cases(&self) -> &Cases {
        self.cases
    }

    pub(crate) fn settings(&self) -> &RegressionSettings {
        &self.settings
    }

    /// The generations that are done.
    pub fn generation(&self) -> usize {
        self.course.generation()
    }

    /// The generations of the whole training.
    pub fn generations(&self) -> usize {
        self.course.generations()
    }

    /// The error of the best measure so far, on the cases that it learns from.
    pub fn least_error(&self) -> Option<ErrorValue> {
        self.course.least_error()
    }

    /// The backend that the searches get, and why.
    pub(crate) fn backend(&self) -> Result<score::Plan> {
        self.course.plan()
    }

    /// Runs the remaining generations, or until `progress` is stopped, and calls `after_each`. A time limit stops it
    /// early enough for [`Training::model`].
    pub fn run(&mut self, progress: &Progress, mut after_each: impl FnMut(&Self) -> Result<()>) -> Result<()> {
        let fit = [Effort::Full, Effort::Hurried].map(|effort| self.course.pairs_to_finish(effort));
        progress.expect(self.course.pairs_left().saturating_add(fit[0]));
        progress.reserve(fit.map(|pairs| FIT_COST * pairs));
        while self.generation() < self.generations() {
            // Inside the pool, a generation's parallel steps need no hand-over from this thread.
            match rayon::scope(|_| self.course.step(progress)) {
                Err(Error::Stopped) => break,
                other => other?,
            }
            after_each(self)?;
        }
        Ok(())
    }

    /// Whether a whole fit would end well past the time limit, and a hurried one would be quicker.
    fn effort(&self, progress: &Progress) -> Effort {
        let [full, hurried] = [Effort::Full, Effort::Hurried].map(|effort| self.course.pairs_to_finish(effort));
        let is_late = progress.overrun(FIT_COST * full).is_some_and(|overrun| overrun > GRACE);
        if is_late && hurried < full { Effort::Hurried } else { Effort::Full }
    }

    /// Whether [`Training::model`] would now fit its profile on a sample of the cases, to keep the time limit.
    pub fn is_hurried(&self, progress: &Progress) -> bool {
        self.effort(progress) == Effort::Hurried
    }

    /// The model of the best measures so far. Only [`Progress::abandon`] stops this.
    pub fn model(&self, progress: &Progress) -> Result<Model> {
        let effort = self.effort(progress);
        let settings = RegressionSettings { generations: Some(self.generation()), ..self.settings.clone() };
        progress.finish(self.course.pairs_to_finish(effort), || self.course.finish(settings, effort, progress))
    }
}

impl<Model> std::fmt::Debug for Training<'_, Model> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Training")
            .field("settings", &self.settings)
            .field("generation", &self.generation())
            .finish_non_exhaustive()
    }
}
