//! Training `weighted` for classes.

use super::classifier::LearnedClassifier;
use super::stored::{FittedClasses, StoredClasses};
use crate::cases::Cases;
use crate::infer::{ClassCalibration, VoteFit, priors};
use crate::learn::lists::{Classes, Rendered, Rule, Taught};
use crate::learn::{History, Roles};
use crate::lid::classes_of;
use crate::model::learning::{Finish, ListCourse, RegressionSettings, WeightedRecipe};
use crate::score::Backend;
use crate::{Progress, Result};

/// The class of every row.
pub struct ForClasses(Classes);

impl Finish for ForClasses {
    type Target = Classes;
    type Model = LearnedClassifier;

    fn unit(&self) -> f64 {
        1.0
    }

    fn model(
        course: &ListCourse<Self>,
        members: &[Taught<Classes>],
        (rule, rendered): (Rule, Rendered),
        history: History,
        settings: RegressionSettings,
        progress: &Progress,
    ) -> Result<LearnedClassifier> {
        let ListCourse { learner, backend, own: ForClasses(Classes { labels, count }), .. } = course;
        let (fit, evidence) = VoteFit::new(learner, members, (rule, rendered.reach), backend, progress)?;
        let answered: Vec<_> = course.tested(members).into_iter().zip(evidence).collect();
        let priors = priors(labels.iter().copied(), *count);
        let stored = StoredClasses {
            settings,
            measure: rendered.measure.to_file(learner.table()),
            fitted: FittedClasses::Weighted(fit.into()),
            history,
            roles: course.roles.clone(),
            calibration: ClassCalibration::fit(VoteFit::FIRST_ODDS, &answered, labels, &priors),
            upkeep: None,
            cases: course.cases.clone(),
        };
        LearnedClassifier::new(stored, backend)
    }
}

impl ForClasses {
    /// At least `needed` cases calibrate.
    pub fn course<'a>(
        cases: &'a Cases,
        recipe: WeightedRecipe,
        needed: usize,
        backend: &Backend,
    ) -> Result<ListCourse<'a, Self>> {
        let roles = Roles::for_lists(cases, recipe.learning.seed, needed)?;
        let rows = roles.precedents(cases, None);
        let (names, labels) = classes_of(&cases.target);
        let all = Classes { labels, count: names.len() };
        let known = (cases.attributes.select(&rows).into(), all.select(&rows));
        ListCourse::new(cases, (roles, rows), known, ForClasses(all), recipe.learning, backend)
    }
}
