//! The start of a training for a numeric target.

use super::credible::ForIntervals;
use super::regressor::Regressor;
use super::stored::working_labels;
use super::weighted::ForNumbers;
use crate::cases::{Cases, Labels};
use crate::error::refuse;
use crate::infer::calibrating_attribute;
use crate::learn::Roles;
use crate::model::learning::{Course, Recipe, RegressionSettings, Training};
use crate::score::Backend;
use crate::{Progress, Result};

impl Regressor {
    /// Trains a model from start to end.
    pub fn train(
        cases: &Cases,
        settings: &RegressionSettings,
        backend: &Backend,
        progress: &Progress,
    ) -> Result<Regressor> {
        Training::new(cases, settings, backend)?.complete(progress)
    }
}

impl<'a> Training<'a, Regressor> {
    /// Checks the cases and settings, and prepares the first generation for a numeric target.
    pub fn new(cases: &'a Cases, settings: &RegressionSettings, backend: &Backend) -> Result<Self> {
        Training::starting(cases, settings, backend, start)
    }
}

fn start<'a>(
    cases: &'a Cases,
    settings: &RegressionSettings,
    roles: Option<Roles>,
    backend: &Backend,
) -> Result<Box<dyn Course<Regressor> + 'a>> {
    let recipe = settings.recipe_for_numbers()?;
    Labels::new(&cases.target.name, &working_labels(cases, &[], settings.log_target)?)?;
    calibrating_attribute(cases, settings.calibrate_by.as_deref(), settings.confidence)?;
    Ok(match (recipe, roles) {
        (Recipe::Credible(recipe), None) => Box::new(ForIntervals::course(cases, recipe, backend)?),
        (Recipe::Weighted(recipe), None) => Box::new(ForNumbers::course(cases, recipe, backend)?),
        (Recipe::Credible(recipe), Some(roles)) if roles.fit(cases.rows()) => {
            Box::new(ForIntervals::in_file_order(cases, roles, recipe, backend)?)
        }
        _ => refuse!("its roles do not fit these cases and options"),
    })
}
