//! Checked settings: what each way to infer needs, and nothing that it does not.

use super::settings::{RegressionMethod, RegressionSettings};
use crate::Result;
use crate::cases::{Cases, LabelKind};
use crate::error::refuse;
use crate::infer::cases_needed;
use crate::learn::Breeding;
use crate::learn::lists::ListSettings;
use crate::limits::MAX_POPULATION;
use crate::measure::MeasureSource;
use crate::model::method::Method;
use crate::score::{Bins, ErrorFunction};

/// The defaults of `weighted`: its generations, and the queries of each.
const LIST_GENERATIONS: usize = 4;
const LIST_QUERIES: usize = 2400;
/// A class says less than a number.
const CLASS_GENERATIONS: usize = 6;

pub enum Recipe {
    Credible(CredibleRecipe),
    Weighted(WeightedRecipe),
}

#[derive(Clone, Debug)]
pub struct CredibleRecipe {
    /// `None` for the paper's inference, which is not calibrated.
    pub confidence: Option<f64>,
    /// `None` if validation chooses them.
    pub bins: Option<Bins>,
    pub adapt: bool,
    pub log_target: bool,
    pub breeding: Breeding,
    pub generations: Option<usize>,
    pub init: Option<MeasureSource>,
    pub sample: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct WeightedRecipe {
    pub confidence: f64,
    /// `None` if validation decides.
    pub log_target: Option<bool>,
    pub learning: ListSettings,
}

impl RegressionSettings {
    /// The same settings, with the method that `Auto` stands for.
    pub(crate) fn with_method(&self) -> RegressionSettings {
        let method = match (self.method, Method::choose(None, self, LabelKind::Numbers)) {
            (RegressionMethod::Auto, Ok(Method::Ccbi)) => RegressionMethod::Ccbi,
            (RegressionMethod::Auto, _) => RegressionMethod::Weighted,
            (named, _) => named,
        };
        RegressionSettings { method, ..self.clone() }
    }

    /// Like [`RegressionSettings::recipe`], and refuses what only classes have.
    pub(in crate::model) fn recipe_for_numbers(&self) -> Result<Recipe> {
        if self.solution_similarity.is_some() {
            refuse!(
                "labels that have a solution similarity are classes, and get sets in place of intervals";
                "train a classifier, with no " [adapt] " or " [log_target] ", or leave out " [solution_similarity]
            );
        }
        self.recipe()
    }

    /// Like [`RegressionSettings::recipe`], and refuses what only numbers have.
    pub(in crate::model) fn recipe_for_classes(&self) -> Result<Recipe> {
        if self.adapt || self.log_target {
            refuse!("classes are no numbers to adapt or to take logarithms of"; "leave out " [adapt] " and " [log_target]);
        }
        let is_weighted = self.with_method().method == RegressionMethod::Weighted;
        let generations = self.generations.or(is_weighted.then_some(CLASS_GENERATIONS));
        RegressionSettings { generations, ..self.clone() }.recipe()
    }

    /// Refuses settings that make no sense, whatever the cases.
    pub(in crate::model) fn recipe(&self) -> Result<Recipe> {
        let RegressionSettings {
            confidence,
            adapt,
            log_target,
            population,
            generations,
            mutation,
            weights_only,
            sample,
            seed,
            ..
        } = *self;
        cases_needed(confidence)?;
        if !(1..=MAX_POPULATION).contains(&population) {
            refuse!("the population must be from 1 to {MAX_POPULATION}, not {population}");
        }
        if !(mutation > 0.0 && mutation <= 10.0) {
            refuse!("the mutation must be above 0 and at most 10, not {mutation}");
        }
        if sample.is_some_and(|sample| sample < 2) {
            refuse!("a sample needs at least 2 cases");
        }
        if self.error == Some(ErrorFunction::WeightedLoo) {
            refuse!("weighted-loo is no error of ccbi"; "leave it out, and use " [method = Method::Weighted]);
        }
        if self.uncalibrated && self.calibrate_by.is_some() {
            refuse!("uncalibrated answers have no level"; "keep either " [uncalibrated] " or " [calibrate_by]);
        }
        let init = self.init.clone();
        if self.with_method().method == RegressionMethod::Ccbi {
            let error = self.error.unwrap_or_default();
            return Ok(Recipe::Credible(CredibleRecipe {
                confidence: (!self.uncalibrated).then_some(confidence),
                bins: self.bins.clone().or_else(|| self.uncalibrated.then(Bins::default)),
                adapt,
                log_target,
                breeding: Breeding { error, offspring: population, mutation, weights_only, seed },
                generations,
                init,
                sample,
            }));
        }
        Method::choose(Some(Method::Weighted), self, LabelKind::Numbers)?;
        let learning = ListSettings {
            generations: generations.unwrap_or(LIST_GENERATIONS),
            population,
            mutation: mutation as f32,
            sample: sample.unwrap_or(LIST_QUERIES),
            init,
            weights_only,
            adapts_fully: adapt,
            seed,
        };
        Ok(Recipe::Weighted(WeightedRecipe { confidence, log_target: log_target.then_some(true), learning }))
    }
}

/// The cases that calibration needs for a level, if there are so many.
pub fn calibration_cases(cases: &Cases, confidence: f64) -> Result<usize> {
    let needed = cases_needed(confidence)?;
    if cases.rows() < needed.max(3) {
        refuse!(
            "a confidence of {confidence} needs at least {} cases, and there are {}", needed.max(3), cases.rows();
            "add cases, lower " [confidence] ", or use " [uncalibrated] ", which promises nothing"
        );
    }
    Ok(needed)
}
