//! Training `weighted` for numbers: their scale, their wild labels, and the spread.

use std::collections::HashMap;

use super::regressor::Regressor;
use super::stored::{Trained, working_labels};
use crate::cases::Cases;
use crate::infer::{
    CaseBase, Estimate, Inference, Known, StandIn, Units, Weighted, WeightedFit, far_rows, logarithms_help, stand_ins,
};
use crate::learn::lists::{Numbers, Rendered, Rule, Taught};
use crate::learn::{History, Roles};
use crate::model::learning::{Finish, ListCourse, RegressionSettings, WeightedRecipe, calibration_cases};
use crate::score::{Backend, Bins};
use crate::{Progress, Result};

pub struct ForNumbers {
    /// The cases that are no copies.
    known: Known,
    log_target: bool,
    units: Units,
    stand_ins: Vec<StandIn>,
}

impl ForNumbers {
    pub fn course<'a>(cases: &'a Cases, recipe: WeightedRecipe, backend: &Backend) -> Result<ListCourse<'a, Self>> {
        let needed = calibration_cases(cases, recipe.confidence)?;
        let roles = Roles::for_lists(cases, recipe.learning.seed, needed.max(3))?;
        ForNumbers::with_roles(cases, roles, recipe, backend)
    }

    pub fn with_roles<'a>(
        cases: &'a Cases,
        roles: Roles,
        recipe: WeightedRecipe,
        backend: &Backend,
    ) -> Result<ListCourse<'a, Self>> {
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
        let learned = (known.table.clone(), Numbers(units.numbers(&known.labels)));
        let own = ForNumbers { known, log_target, units, stand_ins };
        ListCourse::new(cases, (roles, rows), learned, own, recipe.learning, backend)
    }
}

impl Finish for ForNumbers {
    type Target = Numbers;
    type Model = Regressor;

    fn unit(&self) -> f64 {
        self.units.unit
    }

    fn model(
        course: &ListCourse<Self>,
        members: &[Taught<Numbers>],
        (rule, rendered): (Rule, Rendered),
        history: History,
        settings: RegressionSettings,
        progress: &Progress,
    ) -> Result<Regressor> {
        let ListCourse { learner, roles, backend, own, .. } = course;
        let (fit, estimates) =
            WeightedFit::new(learner, members, (rule, rendered.reach), own.units, backend, progress)?;
        let by_row: HashMap<usize, Estimate> = course.tested(members).into_iter().zip(estimates).collect();
        let measure = rendered.measure.to_file(&own.known.table);
        let base = CaseBase::new(own.known.clone(), &measure, Bins::default(), backend)?;
        let trained = Trained {
            measure,
            log_target: own.log_target,
            inference: Inference::Weighted(Weighted::new(base, fit)?),
            history,
            roles: roles.clone(),
            stand_ins: own.stand_ins.clone(),
            estimates: roles.calibrating().iter().map(|row| by_row[row]).collect(),
        };
        Regressor::of(trained, settings, course.cases)
    }
}

/// Whether some labels are 0 and the others run right down to it, as counts do. A price of 0 is a mistake instead.
fn zero_is_ordinary(labels: &[f64]) -> bool {
    let least_above = |bound: f64| labels.iter().copied().filter(|&label| label > bound).fold(f64::INFINITY, f64::min);
    let least = least_above(0.0);
    labels.contains(&0.0) && least_above(least) >= 1.5 * least
}
