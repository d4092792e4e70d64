//! The start of a training for classes.

use super::classifier::LearnedClassifier;
use super::credible::ForSolutions;
use super::weighted::ForClasses;
use crate::cases::Cases;
use crate::error::refuse;
use crate::infer::{Scope, cases_needed};
use crate::learn::Roles;
use crate::lid::classes_of;
use crate::limits::{MAX_CELLS, MAX_LEARNED_CLASSES};
use crate::model::learning::{Course, Recipe, RegressionSettings, Training};
use crate::model::method::Method;
use crate::score::Backend;
use crate::{Progress, Result};

/// Fewer cases cannot be dealt into folds.
const LEAST_CASES: usize = 4;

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
    let recipe = settings.recipe_for_classes()?;
    if roles.is_some() {
        refuse!("its roles do not fit these cases and options");
    }
    LearnedClassifier::check_cases(cases)?;
    Scope::new(cases, settings.calibrate_by.as_deref(), settings.confidence)?;
    // With too few cases for the level, each set has all classes.
    let needed = cases_needed(settings.confidence)?.min(cases.rows() / 4).max(LEAST_CASES - 1);
    Ok(match recipe {
        Recipe::Weighted(recipe) => Box::new(ForClasses::course(cases, recipe, needed, backend)?),
        Recipe::Credible(recipe) => {
            Box::new(ForSolutions::course(cases, &recipe, settings.solution_similarity.as_ref(), needed, backend)?)
        }
    })
}
