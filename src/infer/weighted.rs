//! Inference from weighted cases: the mean of the nearest cases' adjusted labels, with a learned spread.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::comparables::{Comparables, Precedents, Term, complete_terms};
use super::market::Market;
use super::members::{answer_fold, folds_of_spread, horizons, pooled_additive, seen_masses};
use super::spread::Spread;
use super::units::Units;
use super::{CaseBase, Estimate};
use crate::cases::{Table, Values};
use crate::error::refuse;
use crate::learn::lists::{
    Additive, Axis, LIST, Learner, Numbers, Places, Rule, Taught, masses_of, pick, places, read, root_mean_square,
    select,
};
use crate::score::{Backend, Neighbour, Reach};
use crate::{Progress, Result};

/// The queries whose lists are held at once.
const BATCH: usize = 1 << 15;

/// A number that lies more than so many times the cases' range beyond it counts as lying just that far out.
const MAX_RANGES: f64 = 3.0;
/// A little less than the margin that a confidence of 90% usually needs.
const USUAL_MARGIN: f32 = 1.6;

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
    /// With a time: for each attribute, how far the tested cases rose above those that answered them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    horizons: Vec<f64>,
}

impl WeightedFit {
    /// The fit for the mean `rule` of some members, and their estimates for their own folds, in that order.
    ///
    /// A member's measure and adjustments never saw its fold's labels.
    pub fn new(
        learner: &Learner<Numbers>,
        members: &[Taught<Numbers>],
        (rule, reach): (Rule, f32),
        units: Units,
        backend: &Backend,
        progress: &Progress,
    ) -> Result<(WeightedFit, Vec<Estimate>)> {
        let (places, labels) = (learner.places(), &learner.target.0);
        let masses = seen_masses(learner, members);
        let rows: Vec<usize> = members.iter().flat_map(|member| &member.fold.asked).copied().collect();
        let mut answers = Vec::new();
        for (member, masses) in members.iter().zip(&masses).filter(|(member, _)| !member.fold.asked.is_empty()) {
            answers.extend(answer_fold(learner, member, masses, backend, progress)?);
        }
        let (centres, clues): (Vec<f32>, Vec<_>) = answers.into_iter().unzip();
        let errors: Vec<f32> =
            rows.iter().zip(&centres).map(|(&row, centre): (&usize, _)| labels[row] - centre).collect();
        let axes: Vec<&Axis> = learner.axes().iter().collect();
        let apart = learner.apart().select(&rows);
        let (spread, sides) = Spread::fit(
            &axes,
            select(places, &rows),
            &clues,
            &errors,
            &folds_of_spread(&apart, rows.len()),
            apart.groups.as_deref(),
        );
        let estimates =
            centres.into_iter().zip(sides).map(|(centre, sides)| estimate(units.label(centre), sides, units));
        let additive = pooled_additive(members, &masses, |trend| &trend.additive);
        Ok((
            WeightedFit {
                units,
                axes: learner.axes().to_vec(),
                rule,
                reach,
                additive,
                spread,
                horizons: horizons(learner, members),
            },
            estimates.collect(),
        ))
    }

    /// The additive adjustment's value at each of some rows.
    fn offsets(&self, places: &Places) -> Vec<f32> {
        (0..places[0].len()).map(|row| self.rule.share * self.additive.at(places, row)).collect()
    }

    /// Beyond the cases' range an estimate stands still. The label may follow its trend, so that side grows by as much.
    fn widen_beyond_the_cases(&self, queries: &Table, market: Option<&Market>, sides: &mut [[f32; 2]]) {
        for (attribute, (axis, column)) in self.axes.iter().zip(queries.columns()).enumerate() {
            let effect = &self.additive.effects[attribute];
            let (Axis::Knots(knots), Values::Numbers(numbers)) = (axis, &column.values) else { continue };
            let [first, .., last] = knots[..] else { continue };
            let end = knots.len() - 1;
            let slope = |from: usize, to: usize| f64::from(effect[to] - effect[from]) / (knots[to] - knots[from]);
            // The slope at an end, but no steeper than the whole.
            let steepest = slope(0, end).abs();
            let slopes = [slope(0, 1), slope(end - 1, end)].map(|slope| slope.min(steepest).max(-steepest));
            // In a long tail new numbers often lie a little farther out, and so do later times. Calibration has seen that.
            let tail = |piece: f64| (piece - (last - first) / end as f64).max(0.0);
            let low = first - tail(knots[1] - first);
            let followed = market.filter(|market| market.attribute == attribute).map_or(last, |market| market.latest);
            let high = followed + tail(last - knots[end - 1]).max(self.horizons.get(attribute).copied().unwrap_or(0.0));
            let farthest = MAX_RANGES * (last - first);
            for (sides, &number) in sides.iter_mut().zip(numbers).filter(|(_, number)| !number.is_nan()) {
                let beyond = (number - number.max(low).min(high)).clamp(-farthest, farthest);
                let trend = (beyond * slopes[usize::from(beyond > 0.0)]) as f32;
                sides[usize::from(trend > 0.0)] += trend.abs() / USUAL_MARGIN;
            }
        }
    }
}

fn estimate(centre: f64, sides: [f32; 2], units: Units) -> Estimate {
    let [below, above] = sides.map(|side| units.unit * f64::from(side));
    Estimate { lower: centre, upper: centre, below, above, point: None }
}

/// A case's part in an answer, on the scale of the working labels.
pub struct Carried {
    pub row: usize,
    pub weight: f64,
    /// What is added to its label.
    pub adjustment: f64,
    /// Each attribute's part of that. The rest is the local adjustment.
    pub terms: Vec<f64>,
}

#[derive(Clone)]
pub struct Weighted {
    pub base: CaseBase,
    pub fit: WeightedFit,
    /// The standard deviation of each attribute's term of the additive adjustment.
    pub effect_sizes: Vec<f64>,
    /// The cases that the axes were made for.
    table: Arc<Table>,
    complete_terms: Vec<Term>,
    places: Places,
    labels: Vec<f32>,
    offsets: Vec<f32>,
    ignorance: Additive,
    market: Option<Market>,
}

impl Weighted {
    pub fn new(base: CaseBase, fit: WeightedFit) -> Result<Weighted> {
        let WeightedFit { units, axes, rule, additive, spread, .. } = &fit;
        let table = &base.known.table;
        if !(Axis::all_fit(axes, table) && rule.fits(axes) && additive.fits(axes.iter()) && spread.fits(axes)) {
            refuse!("what this model learned does not fit its cases"; "train it again");
        }
        let places = places(axes, table, table);
        let masses = masses_of(axes, &places);
        let effects = additive.effects.iter().zip(&masses);
        Ok(Weighted {
            effect_sizes: effects.map(|(effect, masses)| root_mean_square(effect, masses).into()).collect(),
            table: table.clone(),
            complete_terms: complete_terms(additive, rule.share, &masses),
            labels: units.numbers(&base.known.labels),
            offsets: fit.offsets(&places),
            ignorance: additive.ignorance(axes, &masses),
            market: None,
            places,
            base,
            fit,
        })
    }

    /// The same, with labels adjusted for how they have moved with this attribute, the time, since the training.
    pub fn following_the_market(mut self, time: usize) -> Weighted {
        let Axis::Knots(knots) = &self.fit.axes[time] else { return self };
        let table = &self.base.known.table;
        let residuals: Vec<f64> =
            self.labels.iter().zip(&self.offsets).map(|(label, offset)| (label - offset).into()).collect();
        self.market = knots.last().and_then(|&last| Market::new(table, time, last, &residuals));
        self.offsets = self.offsets_of(table, &self.places);
        self
    }

    /// The global adjustment's value at each of some rows, which have these places.
    fn offsets_of(&self, rows: &Table, places: &Places) -> Vec<f32> {
        let mut offsets = self.fit.offsets(places);
        if let Some(market) = &self.market {
            offsets.iter_mut().zip(0..).for_each(|(offset, row)| *offset += market.level(rows, row));
        }
        offsets
    }

    /// The same, with only some rows of the cases as precedents.
    pub fn among(&self, rows: &[usize]) -> Result<Weighted> {
        Ok(Weighted {
            base: self.base.among(rows)?,
            fit: self.fit.clone(),
            effect_sizes: self.effect_sizes.clone(),
            table: self.table.clone(),
            complete_terms: self.complete_terms.clone(),
            places: select(&self.places, rows),
            labels: pick(&self.labels, rows),
            offsets: pick(&self.offsets, rows),
            ignorance: self.ignorance.clone(),
            market: self.market.clone(),
        })
    }

    fn precedents(&self) -> Precedents<'_> {
        let WeightedFit { rule, reach, .. } = &self.fit;
        let Weighted { places, labels, offsets, complete_terms, ignorance, .. } = self;
        Precedents { rule, reach: *reach, places, labels, offsets, complete_terms, ignorance }
    }

    /// The result of `each` for every query's comparables, and the queries' places.
    fn compare<T: Send>(
        &self,
        queries: &Table,
        progress: &Progress,
        each: impl Fn(Comparables) -> T + Sync,
    ) -> Result<(Vec<T>, Places)> {
        let precedents = self.precedents();
        let asked = places(&self.fit.axes, &self.table, queries);
        let offsets = self.offsets_of(queries, &asked);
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
            let queries = queries.select(rows);
            let (answers, asked) = self.compare(&queries, progress, |found| (centre(&found), found.clues))?;
            let (centres, clues): (Vec<f64>, Vec<_>) = answers.into_iter().unzip();
            let mut sides = self.fit.spread.sides(asked, &clues);
            self.fit.widen_beyond_the_cases(&queries, self.market.as_ref(), &mut sides);
            estimates.extend(centres.into_iter().zip(sides).map(|(centre, sides)| estimate(centre, sides, units)));
        }
        Ok(estimates)
    }

    /// The cases behind the estimate for one query, nearest first.
    pub fn carriers(&self, query: &Table, progress: &Progress) -> Result<Vec<Carried>> {
        let WeightedFit { units, rule, additive, .. } = &self.fit;
        let (found, asked) = self.compare(query, progress, |found| found)?;
        let found = &found[0];
        let terms_at = |rows: &Table, places: &Places, row: usize| {
            let effects = additive.effects.iter().zip(places);
            let mut terms: Vec<f32> = effects.map(|(effect, places)| rule.share * read(effect, places[row])).collect();
            if let Some(market) = &self.market {
                terms[market.attribute] += market.level(rows, row);
            }
            terms
        };
        let mut of_query = terms_at(query, &asked, 0);
        for (attribute, sum) in self.precedents().sums_for_blanks(&asked, 0, &found.rows) {
            of_query[attribute] += sum / found.rows.len() as f32;
        }
        let carried = |(row, weight, adjusted)| {
            let terms = of_query.iter().zip(terms_at(&self.base.known.table, &self.places, row));
            Carried {
                row,
                weight,
                adjustment: units.label(adjusted) - self.base.known.labels[row],
                terms: terms.map(|(of_query, of_case)| units.unit * f64::from(of_query - of_case)).collect(),
            }
        };
        Ok(found.each().map(carried).collect())
    }
}
