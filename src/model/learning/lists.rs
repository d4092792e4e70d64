//! Training `weighted`: members that learn on short lists, their mean, and calibration on their folds.

use std::sync::Arc;

use super::course::{Course, State};
use super::settings::RegressionSettings;
use crate::cases::{Cases, Table};
use crate::infer::Effort;
use crate::learn::lists::{Fold, Learner, ListSettings, Rendered, Rule, Target, Taught};
use crate::learn::{Apart, History, Roles, all_but};
use crate::score::{Backend, ErrorValue, Plan};
use crate::{Progress, Result};

/// What one kind of target adds to a [`ListCourse`].
pub trait Finish: Send + Sync + Sized {
    type Target: Target;
    type Model;

    /// What an error of 1 is on the scale of the labels.
    fn unit(&self) -> f64;

    /// The model with a rule and its measure, calibrated by what the members make of their folds.
    fn model(
        course: &ListCourse<Self>,
        members: &[Taught<Self::Target>],
        mean: (Rule, Rendered),
        history: History,
        settings: RegressionSettings,
        progress: &Progress,
    ) -> Result<Self::Model>;
}

pub struct ListCourse<'a, F: Finish> {
    pub cases: &'a Cases,
    pub roles: Roles,
    /// The row of each case of the learner.
    pub rows: Vec<usize>,
    pub learner: Learner<F::Target>,
    pub backend: Backend,
    pub own: F,
}

impl<'a, F: Finish> ListCourse<'a, F> {
    /// `rows` are the precedents that the roles give, and `table` and `target` are theirs.
    pub fn new(
        cases: &'a Cases,
        (roles, rows): (Roles, Vec<usize>),
        (table, target): (Arc<Table>, F::Target),
        own: F,
        settings: ListSettings,
        backend: &Backend,
    ) -> Result<Self> {
        let apart = Apart::of(cases).select(&rows);
        let learner = Learner::new(table, target, folds(cases, &roles, &rows), apart, settings, backend)?;
        Ok(ListCourse { cases, roles, rows, learner, backend: backend.clone(), own })
    }

    /// The rows that the members are tested on, one member after another.
    pub fn tested(&self, members: &[Taught<F::Target>]) -> Vec<usize> {
        members.iter().flat_map(|member| &member.fold.asked).map(|&case| self.rows[case]).collect()
    }

    /// Each generation's mean error.
    fn errors(&self) -> impl Iterator<Item = ErrorValue> {
        self.learner.state().errors.iter().map(|&error| ErrorValue::Real(f64::from(error) * self.own.unit()))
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

impl<F: Finish> Course<F::Model> for ListCourse<'_, F> {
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
        self.roles.folds.iter().map(Vec::len).sum::<usize>() as u64 * self.rows.len() as u64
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

    fn finish(&self, settings: RegressionSettings, _: Effort, progress: &Progress) -> Result<F::Model> {
        let [mean, (_, first)] = self.learner.mean();
        let start = first.measure.to_file(self.learner.table());
        let history = History { start, curve: (1..).zip(self.errors()).collect(), uniform_error: None };
        F::model(self, &self.learner.taught(), mean, history, settings, progress)
    }
}
