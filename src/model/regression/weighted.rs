//! Training `weighted`: members that learn on short lists, their mean, and calibration on their folds.

use super::course::{Course, State, Trained};
use super::recipe::{WeightedRecipe, calibration_cases};
use super::stored::working_labels;
use crate::cases::Cases;
use crate::infer::{CaseBase, Effort, Inference, Known, Units, Weighted, WeightedFit, logarithms_help};
use crate::learn::lists::{Learner, Rendered, Rule, Taught};
use crate::learn::{History, Roles};
use crate::score::{Backend, Bins, ErrorValue, Plan};
use crate::{Progress, Result};

pub struct WeightedCourse {
    /// The cases that are no copies.
    pub known: Known,
    log_target: bool,
    units: Units,
    roles: Roles,
    pub learner: Learner,
    backend: Backend,
}

impl WeightedCourse {
    pub fn new(cases: &Cases, recipe: WeightedRecipe, backend: &Backend) -> Result<WeightedCourse> {
        let needed = calibration_cases(cases, recipe.confidence)?;
        WeightedCourse::with_roles(cases, Roles::for_lists(cases, recipe.learning.seed, needed.max(3)), recipe, backend)
    }

    pub fn with_roles(
        cases: &Cases,
        roles: Roles,
        recipe: WeightedRecipe,
        backend: &Backend,
    ) -> Result<WeightedCourse> {
        let rows = roles.known(cases.rows(), None);
        let mut known =
            Known::select(&cases.attributes, &working_labels(cases, recipe.log_target == Some(true))?, &rows);
        let takes_logarithms =
            recipe.log_target.is_none() && logarithms_help(&known.table, &known.labels, recipe.learning.seed);
        if takes_logarithms {
            known.labels = known.labels.iter().map(|&label| libm::log(label)).collect();
        }
        let units = Units::new(&known.labels);
        let among_known =
            |fold: &Vec<usize>| fold.iter().map(|&row| rows.partition_point(|&other| other < row)).collect();
        let folds = roles.folds.iter().map(among_known).collect();
        let learner = Learner::new(known.table.clone(), units.numbers(&known.labels), folds, recipe.learning, backend)?;
        let log_target = recipe.log_target.unwrap_or(takes_logarithms);
        Ok(WeightedCourse { known, log_target, units, roles, learner, backend: backend.clone() })
    }

    /// The model with a rule and its measure, calibrated by what the members make of their folds.
    pub fn fit(
        &self,
        members: &[Taught],
        (rule, rendered): (Rule, Rendered),
        history: History,
        progress: &Progress,
    ) -> Result<Trained> {
        let (fit, estimates) = WeightedFit::new(&self.learner, members, (rule, rendered.reach), self.units, progress)?;
        let measure = rendered.measure.to_file(&self.known.table);
        let base = CaseBase::new(self.known.clone(), &measure, Bins::default(), &self.backend)?;
        let inference = Inference::Weighted(Weighted::new(base, fit)?);
        Ok(Trained { measure, log_target: self.log_target, inference, history, roles: self.roles.clone(), estimates })
    }

    /// Each generation's mean error, on the scale of the working labels.
    fn errors(&self) -> impl Iterator<Item = ErrorValue> {
        self.learner.state().errors.iter().map(|&error| ErrorValue::Real(f64::from(error) * self.units.unit))
    }
}

impl Course for WeightedCourse {
    fn generation(&self) -> usize {
        self.learner.state().errors.len()
    }

    fn generations(&self) -> usize {
        self.learner.generations()
    }

    fn least_error(&self) -> Option<ErrorValue> {
        self.errors().last()
    }

    fn plan(&self) -> Result<Plan> {
        self.learner.plan(&self.backend)
    }

    fn pairs_left(&self) -> u64 {
        self.learner.pairs_per_generation().saturating_mul((self.generations() - self.generation()) as u64)
    }

    fn pairs_to_finish(&self, _: Effort) -> u64 {
        self.roles.folds.iter().map(Vec::len).sum::<usize>() as u64 * self.known.labels.len() as u64
    }

    fn step(&mut self, progress: &Progress) -> Result<()> {
        self.learner.step(progress)
    }

    fn state(&self) -> State {
        State::Lists(self.learner.state().clone())
    }

    fn restore(&mut self, state: State) -> bool {
        let State::Lists(state) = state else { return false };
        self.learner.restore(state)
    }

    fn finish(&self, _: Effort, progress: &Progress) -> Result<Trained> {
        let [mean, (_, first)] = self.learner.mean();
        let start = first.measure.to_file(&self.known.table);
        let history = History { start, curve: (1..).zip(self.errors()).collect(), uniform_error: None };
        self.fit(&self.learner.taught(), mean, history, progress)
    }
}
