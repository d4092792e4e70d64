//! Training `weighted` for classes.

use super::classifier::LearnedClassifier;
use super::stored::{FittedClasses, StoredClasses};
use crate::cases::Cases;
use crate::error::refuse;
use crate::infer::{ClassCalibration, Scope, VoteFit, cases_needed, priors};
use crate::learn::lists::{Classes, Rendered, Rule, Taught};
use crate::learn::{History, Roles};
use crate::lid::classes_of;
use crate::limits::{MAX_CELLS, MAX_LEARNED_CLASSES};
use crate::model::learning::{Course, Finish, ListCourse, Recipe, RegressionSettings, Training};
use crate::model::method::Method;
use crate::score::Backend;
use crate::{Progress, Result};

/// Fewer cases cannot be dealt into folds.
const LEAST_CASES: usize = 4;

/// The class of every row.
struct ForClasses(Classes);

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

impl LearnedClassifier {
    /// Trains a model from start to end. It takes any target as classes.
    pub fn train(
        cases: &Cases,
        settings: &RegressionSettings,
        backend: &Backend,
        progress: &Progress,
    ) -> Result<LearnedClassifier> {
        Training::of_classes(cases, settings, backend)?.complete(progress)
    }

    /// Refuses cases that only the LID family can take.
    pub(in crate::model) fn check_cases(cases: &Cases) -> Result<()> {
        let rows = cases.rows();
        let classes = classes_of(&cases.target).0.len();
        let problem = if cases.attributes.is_nested() {
            "a measure cannot compare nested cases".into()
        } else if rows < LEAST_CASES {
            format!("a measure needs at least {LEAST_CASES} cases, and there are {rows}")
        } else if classes > MAX_LEARNED_CLASSES.min(MAX_CELLS / rows) {
            let most = MAX_LEARNED_CLASSES.min(MAX_CELLS / rows);
            format!("there are {classes} classes, and for {rows} cases a measure can be learned for {most}")
        } else {
            return Ok(());
        };
        refuse!("{problem}"; "use " [method = Method::Lid])
    }
}

impl<'a> Training<'a, LearnedClassifier> {
    /// Like [`Training::new`], with any target taken as classes.
    pub fn of_classes(cases: &'a Cases, settings: &RegressionSettings, backend: &Backend) -> Result<Self> {
        Training::starting(cases, settings, backend, start)
    }
}

fn start<'a>(
    cases: &'a Cases,
    settings: &RegressionSettings,
    roles: Option<Roles>,
    backend: &Backend,
) -> Result<Box<dyn Course<LearnedClassifier> + 'a>> {
    let (Recipe::Weighted(recipe), None) = (settings.recipe_for_classes()?, roles) else {
        refuse!("classes need another method"; "use " [method = Method::Weighted]);
    };
    LearnedClassifier::check_cases(cases)?;
    Scope::new(cases, settings.calibrate_by.as_deref(), settings.confidence)?;
    // With too few cases for the level, each set has all classes.
    let needed = cases_needed(recipe.confidence)?.min(cases.rows() / 4).max(LEAST_CASES - 1);
    let roles = Roles::for_lists(cases, recipe.learning.seed, needed)?;
    let rows = roles.precedents(cases, None);
    let (names, labels) = classes_of(&cases.target);
    let all = Classes { labels, count: names.len() };
    let known = (cases.attributes.select(&rows).into(), all.select(&rows));
    Ok(Box::new(ListCourse::new(cases, (roles, rows), known, ForClasses(all), recipe.learning, backend)?))
}
