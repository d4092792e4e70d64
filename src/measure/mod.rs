//! Similarity measures: a weighted sum of one local similarity for each attribute.
//!
//! A [`MeasureFile`] names attributes and symbols, as its JSON does. Wherever one is taken, [`MeasureSource`] also
//! offers the two baselines.

// Inside the crate a measure has two more forms: `Measure` is bound to the columns of one table, and `FixedMeasure` is
// the integers that every backend evaluates.

mod binding;
mod coded;
mod curve;
mod exact;
mod file;
mod fixed;
mod mean;
mod quantise;
mod solution;
mod source;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use coded::{Coded, CodedColumn, Levels};
pub use curve::Curve;
pub use file::{LocalFile, MeasureFile};
pub(crate) use fixed::{Difference, FixedLocal, FixedMeasure, Form, ONE, Precision, Probe, Ramp, SymbolTable};
use serde::{Deserialize, Serialize};
pub use solution::SolutionSimilarity;
pub use source::MeasureSource;
pub(crate) use source::Origin;

use crate::cases::{Column, Table, Values, extent};

/// The local similarity of a missing value, unless a measure says otherwise.
pub(crate) const DEFAULT_MISSING: f64 = 0.5;

/// How local similarities make one similarity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Combine {
    /// Their weighted mean.
    #[default]
    Mean,
    /// One minus the root of the weighted mean of their squared shortfalls from one.
    Euclidean,
}

/// A similarity measure over the columns of one table.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Measure {
    pub locals: Vec<Local>,
    pub combine: Combine,
    /// Evaluate in 16 bits whatever that rounds away: a learned measure is defined by those integers.
    pub narrow: bool,
}

/// One attribute's part in a measure.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Local {
    pub weight: f64,
    pub missing: f64,
    pub shape: Shape,
    /// Whether learning leaves it alone.
    pub is_fixed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    /// A function of the case's position minus the query's.
    Function { axis: Axis, points: Curve },
    /// Similarities among the `listed` symbols, row by row with the query as the row; others compare by equality.
    Table { listed: Vec<u32>, similarities: Vec<f64> },
}

/// What gives a value its position.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Axis {
    /// A number moves to the nearest of `levels`, and then through `scale`.
    Numbers { levels: Option<Arc<[f64]>>, scale: Option<Curve> },
    /// The position of each symbol; an unknown one lies at zero.
    Symbols(Vec<f64>),
}

impl Axis {
    pub fn position_of_number(&self, number: f64) -> f64 {
        let Axis::Numbers { levels, scale } = self else { return 0.0 };
        let level = levels.as_ref().map_or(number, |levels| levels[nearest(levels, number)]);
        scale.as_ref().map_or(level, |scale| scale.at(level))
    }
}

/// The index of the nearest of some rising levels; a tie goes to the lower.
pub(crate) fn nearest(levels: &[f64], number: f64) -> usize {
    let above = levels.partition_point(|&level| level < number).min(levels.len() - 1);
    if above > 0 && number - levels[above - 1] <= levels[above] - number { above - 1 } else { above }
}

impl Local {
    pub fn levels(&self) -> Option<&Arc<[f64]>> {
        if let Shape::Function { axis: Axis::Numbers { levels, .. }, .. } = &self.shape {
            levels.as_ref()
        } else {
            None
        }
    }

    /// Falls linearly to zero over a number's range; equality for a symbol.
    pub fn knowledge_poor(column: &Column) -> Local {
        let shape = match &column.values {
            Values::Numbers(numbers) => {
                let (least, most) = extent(numbers);
                // With no range, any other value is as far away as can be.
                let range = if most > least { most - least } else { (least.abs() * 1e-9).max(1e-300) };
                let scale = Curve::through(vec![[least - range, -1.0], [least + 2.0 * range, 2.0]]);
                let points = Curve::through(vec![[-1.0, 0.0], [0.0, 1.0], [1.0, 0.0]]);
                Shape::Function { axis: Axis::Numbers { levels: None, scale: Some(scale) }, points }
            }
            Values::Symbols(_) => Shape::Table { listed: Vec::new(), similarities: Vec::new() },
        };
        Local { weight: 1.0, missing: DEFAULT_MISSING, shape, is_fixed: false }
    }
}

impl Measure {
    /// One minus the mean distance, where each attribute's distance runs from 0 to 1 over its range in `cases`.
    pub fn uniform(cases: &Table) -> Measure {
        Measure {
            locals: cases.columns().iter().map(Local::knowledge_poor).collect(),
            combine: Combine::Mean,
            narrow: false,
        }
    }

    /// One minus the root mean square of the distances of [`Measure::uniform`].
    pub fn euclidean(cases: &Table) -> Measure {
        Measure { combine: Combine::Euclidean, ..Measure::uniform(cases) }
    }

    /// Whether it moves numbers to the same `levels` as another, so that both can be scored on cases coded for one.
    pub fn has_levels_of(&self, other: &Measure) -> bool {
        self.locals.iter().zip(&other.locals).all(|(own, other)| own.levels() == other.levels())
    }

    /// The first of some measures, if all have its levels.
    pub fn with_common_levels(measures: &[Measure]) -> Option<&Measure> {
        measures.first().filter(|first| measures.iter().all(|other| other.has_levels_of(first)))
    }

    /// Gives each attribute that is fixed in `given` its function and its share of the weight back. The others share
    /// the rest as they did, unless they have no weight at all.
    pub fn with_fixed_parts_of(mut self, given: &Measure) -> Measure {
        if !given.locals.iter().any(|local| local.is_fixed) {
            return self;
        }
        let free_weight = |measure: &Measure| -> f64 {
            let locals = measure.locals.iter().zip(&given.locals);
            locals.filter(|(_, given)| !given.is_fixed).map(|(local, _)| local.weight).sum()
        };
        let factor = free_weight(given) / free_weight(&self);
        for (local, given) in self.locals.iter_mut().zip(&given.locals) {
            if given.is_fixed {
                local.clone_from(given);
            } else {
                local.weight = if factor.is_finite() { local.weight * factor } else { given.weight };
            }
        }
        self
    }

    /// Each attribute's weight, as a share of their sum.
    pub fn weights(&self) -> Vec<f64> {
        let total: f64 = self.locals.iter().map(|local| local.weight).sum();
        self.locals.iter().map(|local| local.weight / total).collect()
    }
}
