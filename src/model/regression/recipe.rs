//! Checked settings, and what they decide for some cases: their roles, the searches, and how long to search.

use super::settings::{RegressionMethod, RegressionSettings};
use crate::Result;
use crate::cases::{Cases, LabelKind};
use crate::error::refuse;
use crate::infer::cases_needed;
use crate::learn::{Breeding, Evolution, Roles, usual_levels};
use crate::limits::MAX_POPULATION;
use crate::measure::MeasureSource;
use crate::model::method::Method;
use crate::score::{Bins, ErrorFunction};

/// With fewer cases than this, a fold's measure needs all that it can get, and searches are cheap.
const FEW: usize = 500;
/// The pair evaluations of a default training with up to eight attributes: under half a minute on two cores.
const BUDGET: f64 = 3.5e11;
const MIN_GENERATIONS: usize = 8;

/// How intervals are inferred, with the settings that only this way has.
#[derive(Clone, Debug)]
pub enum Way {
    /// CCBI on all cases, with no calibration.
    Paper {
        bins: Bins,
    },
    /// Calibrated CCBI. Unless the bins are given, validation chooses them.
    Credible {
        confidence: f64,
        bins: Option<Bins>,
    },
    Weighted {
        confidence: f64,
    },
}

/// Whether labels are corrected for how a case differs from the query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Adapt {
    Never,
    Always,
    /// Each fold is searched in both ways.
    Both,
}

impl Adapt {
    /// For each search of a fold, whether it adapts.
    pub fn searches(self) -> &'static [bool] {
        match self {
            Adapt::Never => &[false],
            Adapt::Always => &[true],
            Adapt::Both => &[false, true],
        }
    }
}

/// Settings that make sense together.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub way: Way,
    pub adapt: Adapt,
    breeding: Breeding,
    generations: Option<usize>,
    init: Option<MeasureSource>,
    sample: Option<usize>,
}

/// A recipe, applied to some cases.
pub struct Plan {
    pub roles: Roles,
    /// For each search, the fold that it must not see. The first search gives the model's first measure.
    pub folds: Vec<Option<usize>>,
    pub evolution: Evolution,
}

impl RegressionSettings {
    /// Refuses settings that make no sense, whatever the cases.
    pub(in crate::model) fn recipe(&self) -> Result<Recipe> {
        let RegressionSettings { confidence, population, mutation, weights_only, sample, seed, .. } = *self;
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
        let bins = self.bins.clone();
        let (method, way, unless_asked) = match self.method {
            RegressionMethod::Ccbi if self.uncalibrated => {
                (Method::Ccbi, Way::Paper { bins: bins.unwrap_or_default() }, Adapt::Never)
            }
            RegressionMethod::Ccbi => (Method::Ccbi, Way::Credible { confidence, bins }, Adapt::Never),
            RegressionMethod::Weighted => (Method::Weighted, Way::Weighted { confidence }, Adapt::Both),
        };
        Method::choose(Some(method), self, LabelKind::Numbers)?;
        Ok(Recipe {
            way,
            adapt: if self.adapt { Adapt::Always } else { unless_asked },
            breeding: Breeding { error: self.error_function(), offspring: population, mutation, weights_only, seed },
            generations: self.generations,
            init: self.init.clone(),
            sample,
        })
    }
}

impl Recipe {
    pub fn plan(&self, cases: &Cases) -> Result<Plan> {
        let roles = match self.way {
            Way::Paper { .. } => Roles::default(),
            Way::Credible { confidence, .. } => self.roles(cases, confidence, 5)?,
            Way::Weighted { confidence } => self.roles(cases, confidence, if cases.rows() < FEW { 10 } else { 5 })?,
        };
        let mut folds: Vec<Option<usize>> = (0..roles.folds.len()).map(Some).collect();
        // CCBI answers with one measure, so without held-out cases that is learned from all.
        if roles.held_out.is_empty() && !matches!(self.way, Way::Weighted { .. }) {
            folds.insert(0, None);
        }
        let known: Vec<usize> = folds.iter().map(|&fold| roles.known(cases.rows(), fold).len()).collect();
        let searched = |known: usize| known.min(self.sample.unwrap_or(usize::MAX));
        let measures = (self.adapt.searches().len() * self.breeding.offspring) as f64;
        let pairs = measures * known.iter().map(|&known| (searched(known) as f64).powi(2)).sum::<f64>();
        let affordable = BUDGET / (cases.attributes.columns().len().max(8) as f64 / 8.0) / pairs;

        // A long search fits the noise of a few cases, above all with the weighted mean's error.
        let root = searched(known[0]).isqrt();
        let credible = (affordable as usize).min(match (self.adapt, folds.len()) {
            (Adapt::Always, _) => root * 3,
            (_, 1) => root * 18,
            _ => root * 8,
        });
        let levels = usual_levels(&cases.attributes);
        let (bins, levels, generations) = match &self.way {
            Way::Paper { bins } | Way::Credible { bins: Some(bins), .. } => (bins.clone(), levels, credible),
            Way::Credible { bins: None, .. } => (Bins::equal(known[0].isqrt().clamp(4, 32))?, levels, credible),
            // Only the very nearest cases have weight, and the more cases there are the finer their differences.
            Way::Weighted { .. } => {
                (Bins::default(), levels.max(known[0] / 16), (root * 2 / 3).min((affordable / 2.0) as usize))
            }
        };
        let generations = self.generations.unwrap_or(generations.max(MIN_GENERATIONS));
        let evolution = Evolution {
            breeding: self.breeding,
            init: self.init.clone(),
            sample: self.sample,
            bins,
            levels,
            generations,
        };
        Ok(Plan { roles, folds, evolution })
    }

    fn roles(&self, cases: &Cases, confidence: f64, folds: usize) -> Result<Roles> {
        let needed = cases_needed(confidence)?;
        if cases.rows() < needed.max(3) {
            refuse!(
                "a confidence of {confidence} needs at least {} cases, and there are {}", needed.max(3), cases.rows();
                "add cases, lower " [confidence] ", or use " [uncalibrated] ", which promises nothing"
            );
        }
        Ok(Roles::assign(cases, self.breeding.seed, needed, folds))
    }
}
