//! Inference from weighted cases: the mean of the nearest cases' adjusted labels, with a learned spread.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::comparables::{Comparables, Precedents};
use super::spread::Spread;
use super::units::Units;
use super::{CaseBase, Estimate};
use crate::cases::Table;
use crate::error::refuse;
use crate::learn::lists::{Additive, Axis, LIST, Learner, Places, Rule, Taught, places, select};
use crate::score::{Neighbour, Reach};
use crate::{Progress, Result};

/// The queries whose lists are held at once.
const BATCH: usize = 1 << 15;

/// All that was learned besides the measure.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct WeightedFit {
    units: Units,
    axes: Vec<Axis>,
    rule: Rule,
    /// The distance that a similarity of 0 stands for.
    reach: f32,
    additive: Additive,
    spread: Spread,
}

impl WeightedFit {
    /// The fit for the mean `rule` of some members, and their estimates for their own folds, in that order.
    ///
    /// A member's measure and adjustments never saw its fold's labels. Each case of the fold is answered from all others.
    pub fn new(
        learner: &Learner,
        members: &[Taught],
        (rule, reach): (Rule, f32),
        units: Units,
        progress: &Progress,
    ) -> Result<(WeightedFit, Vec<Estimate>)> {
        let (places, labels) = (learner.places(), learner.labels());
        let mut rows = Vec::new();
        let mut answers = Vec::new();
        for Taught { rule, rendered, fitted, unseen, .. } in members {
            let offsets: Vec<f32> = fitted.iter().map(|fitted| rule.share * fitted).collect();
            let precedents = Precedents { rule, reach: rendered.reach, places, labels, offsets: &offsets };
            let (lists, _) = learner.lists(&rendered.measure, unseen, LIST, progress)?;
            answers.par_extend(unseen.par_iter().zip(lists).map(|(&query, list)| {
                let list = list.iter().map(|near| (near.case as usize, near.similarity));
                let comparables = precedents.compare(places, query, offsets[query], list);
                (comparables.estimate(), comparables.clues)
            }));
            rows.extend(*unseen);
        }
        let (centres, clues): (Vec<f32>, Vec<_>) = answers.into_iter().unzip();
        let errors: Vec<f32> =
            rows.iter().zip(&centres).map(|(&row, centre): (&usize, _)| labels[row] - centre).collect();
        let axes: Vec<&Axis> = learner.axes().iter().collect();
        let (spread, sides) = Spread::fit(&axes, select(places, &rows), &clues, &errors);
        let estimates =
            centres.into_iter().zip(sides).map(|(centre, sides)| estimate(units.label(centre), sides, units));
        let additive = Additive::mean(&members.iter().map(|member| member.additive).collect::<Vec<_>>());
        Ok((WeightedFit { units, axes: learner.axes().to_vec(), rule, reach, additive, spread }, estimates.collect()))
    }

    /// The additive adjustment's value at each of some rows.
    fn offsets(&self, places: &Places) -> Vec<f32> {
        (0..places[0].len()).map(|row| self.rule.share * self.additive.at(places, row)).collect()
    }
}

fn estimate(centre: f64, sides: [f32; 2], units: Units) -> Estimate {
    let [below, above] = sides.map(|side| units.unit * f64::from(side));
    Estimate { lower: centre, upper: centre, below, above }
}

/// A case's part in an answer, on the scale of the working labels.
pub struct Carried {
    pub row: usize,
    pub weight: f64,
    /// What is added to its label.
    pub adjustment: f64,
}

#[derive(Clone)]
pub struct Weighted {
    pub base: CaseBase,
    pub fit: WeightedFit,
    places: Places,
    labels: Vec<f32>,
    offsets: Vec<f32>,
}

impl Weighted {
    pub fn new(base: CaseBase, fit: WeightedFit) -> Result<Weighted> {
        let WeightedFit { units, axes, rule, additive, spread, .. } = &fit;
        let table = &base.known.table;
        let axes_fit = axes.len() == table.columns().len()
            && axes.iter().zip(table.columns()).all(|(axis, column)| axis.fits(column));
        if !(axes_fit && rule.fits(axes) && additive.fits(axes.iter()) && spread.fits(axes)) {
            refuse!("what this model learned does not fit its cases"; "train it again");
        }
        let places = places(axes, table, table);
        Ok(Weighted { labels: units.numbers(&base.known.labels), offsets: fit.offsets(&places), places, base, fit })
    }

    /// The result of `each` for every query's comparables, and the queries' places.
    fn compare<T: Send>(
        &self,
        queries: &Table,
        progress: &Progress,
        each: impl Fn(Comparables) -> T + Sync,
    ) -> Result<(Vec<T>, Places)> {
        let WeightedFit { axes, rule, reach, .. } = &self.fit;
        let precedents =
            Precedents { rule, reach: *reach, places: &self.places, labels: &self.labels, offsets: &self.offsets };
        let asked = places(axes, &self.base.known.table, queries);
        let offsets = self.fit.offsets(&asked);
        let lists = self.base.nearest(&self.base.probes(queries), Reach::Count(LIST), progress)?;
        let with_row = |near: &Neighbour| (self.base.problem.rows[near.case as usize], near.similarity);
        let answers = lists.par_iter().enumerate().with_min_len(16);
        let answers = answers
            .map(|(query, list)| each(precedents.compare(&asked, query, offsets[query], list.iter().map(with_row))));
        Ok((answers.collect(), asked))
    }

    /// Each query's weighted mean, with a spread for each side, so that a skewed target gets a skewed interval.
    pub fn estimates(&self, queries: &Table, progress: &Progress) -> Result<Vec<Estimate>> {
        let units = self.fit.units;
        let centre = |comparables: &Comparables| {
            comparables.each().map(|(_, weight, adjusted)| weight * units.label(adjusted)).sum::<f64>()
        };
        let mut estimates = Vec::with_capacity(queries.rows());
        for rows in (0..queries.rows()).collect::<Vec<_>>().chunks(BATCH) {
            let (answers, asked) =
                self.compare(&queries.select(rows), progress, |found| (centre(&found), found.clues))?;
            let (centres, clues): (Vec<f64>, Vec<_>) = answers.into_iter().unzip();
            let sides = self.fit.spread.sides(asked, &clues);
            estimates.extend(centres.into_iter().zip(sides).map(|(centre, sides)| estimate(centre, sides, units)));
        }
        Ok(estimates)
    }

    /// The cases behind the estimate for one query, nearest first.
    pub fn carriers(&self, query: &Table, progress: &Progress) -> Result<Vec<Carried>> {
        let carried = |(row, weight, adjusted)| Carried {
            row,
            weight,
            adjustment: self.fit.units.label(adjusted) - self.base.known.labels[row],
        };
        Ok(self.compare(query, progress, |found| found.each().map(carried).collect())?.0.remove(0))
    }
}
