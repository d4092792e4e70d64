//! Training `weighted`: members that learn on short lists, their mean, and calibration on their folds.

use std::collections::HashMap;

use super::course::{Course, State, Trained};
use super::recipe::{WeightedRecipe, calibration_cases};
use super::stored::working_labels;
use crate::cases::Cases;
use crate::infer::{
    CaseBase, Effort, Estimate, Inference, Known, StandIn, Units, Weighted, WeightedFit, far_rows, logarithms_help,
    stand_ins,
};
use crate::learn::lists::{Fold, Learner, Rendered, Rule, Taught};
use crate::learn::{Apart, History, Roles, all_but};
use crate::score::{Backend, Bins, ErrorValue, Plan};
use crate::{Progress, Result};

pub struct WeightedCourse {
    /// The cases that are no copies.
    pub known: Known,
    log_target: bool,
    units: Units,
    roles: Roles,
    /// The row of each known case.
    rows: Vec<usize>,
    stand_ins: Vec<StandIn>,
    pub learner: Learner,
    backend: Backend,
}

impl WeightedCourse {
    pub fn new(cases: &Cases, recipe: WeightedRecipe, backend: &Backend) -> Result<WeightedCourse> {
        let needed = calibration_cases(cases, recipe.confidence)?;
        WeightedCourse::with_roles(
            cases,
            Roles::for_lists(cases, recipe.learning.seed, needed.max(3))?,
            recipe,
            backend,
        )
    }

    pub fn with_roles(
        cases: &Cases,
        roles: Roles,
        recipe: WeightedRecipe,
        backend: &Backend,
    ) -> Result<WeightedCourse> {
        let rows = roles.precedents(cases, None);
        let labels = cases.target.numeric_labels()?;
        let log_target = recipe.log_target.unwrap_or_else(|| {
            // A label that is wild on either scale has no say in the choice between them.
            let far = [false, true].map(|log_scale| far_rows(labels, &rows, log_scale)).concat();
            let ordinary: Vec<usize> = rows.iter().copied().filter(|row| !far.contains(row)).collect();
            !zero_is_ordinary(labels) && logarithms_help(&cases.attributes, labels, &ordinary)
        });
        let stand_ins = stand_ins(&cases.attributes, labels, &rows, log_target);
        let known = Known::select(&cases.attributes, &working_labels(cases, &stand_ins, log_target)?, &rows);
        let units = Units::new(&known.labels);
        let folds = folds(cases, &roles, &rows);
        let apart = Apart::of(cases).select(&rows);
        let learner =
            Learner::new(known.table.clone(), units.numbers(&known.labels), folds, apart, recipe.learning, backend)?;
        Ok(WeightedCourse { known, log_target, units, roles, rows, stand_ins, learner, backend: backend.clone() })
    }

    /// The model with a rule and its measure, calibrated by what the members make of their folds.
    pub fn fit(
        &self,
        members: &[Taught],
        (rule, rendered): (Rule, Rendered),
        history: History,
        progress: &Progress,
    ) -> Result<Trained> {
        let (fit, estimates) =
            WeightedFit::new(&self.learner, members, (rule, rendered.reach), self.units, &self.backend, progress)?;
        let tested = members.iter().flat_map(|member| &member.fold.asked).map(|&case| self.rows[case]);
        let by_row: HashMap<usize, Estimate> = tested.zip(estimates).collect();
        let estimates = self.roles.calibrating().iter().map(|row| by_row[row]).collect();
        let measure = rendered.measure.to_file(&self.known.table);
        let base = CaseBase::new(self.known.clone(), &measure, Bins::default(), &self.backend)?;
        let inference = Inference::Weighted(Weighted::new(base, fit)?);
        Ok(Trained {
            measure,
            log_target: self.log_target,
            inference,
            history,
            roles: self.roles.clone(),
            stand_ins: self.stand_ins.clone(),
            estimates,
        })
    }

    /// Each generation's mean error, on the scale of the working labels.
    fn errors(&self) -> impl Iterator<Item = ErrorValue> {
        self.learner.state().errors.iter().map(|&error| ErrorValue::Real(f64::from(error) * self.units.unit))
    }
}

/// A fold for each member, by places among these `rows`.
fn folds(cases: &Cases, roles: &Roles, rows: &[usize]) -> Vec<Fold> {
    let places =
        |wanted: &[usize]| (0..rows.len()).filter(|&place| wanted.binary_search(&rows[place]).is_ok()).collect();
    let fold = |(fold, asked): (usize, &Vec<usize>)| Fold {
        unseen: places(&all_but(cases.rows(), &roles.known(cases, Some(fold)))),
        asked: places(asked),
    };
    // Members that look forward never see the latest cases, so one more does.
    let seeing_all = cases.time.is_some().then(|| Fold { unseen: Vec::new(), asked: Vec::new() });
    roles.folds.iter().enumerate().map(fold).chain(seeing_all).collect()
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

/// Whether some labels are 0 and the others run right down to it, as counts do. A price of 0 is a mistake instead.
fn zero_is_ordinary(labels: &[f64]) -> bool {
    let least_above = |bound: f64| labels.iter().copied().filter(|&label| label > bound).fold(f64::INFINITY, f64::min);
    let least = least_above(0.0);
    labels.contains(&0.0) && least_above(least) >= 1.5 * least
}
