//! Why a query got its interval.

use serde::Serialize;

use super::answers::Widening;
use super::{Prediction, Regressor};
use crate::cases::Table;
use crate::infer::{CaseBase, Estimate, Inference};
use crate::lid::{Term, shared_term};
use crate::measure::{ONE, Probe};
use crate::model::learning::RegressionMethod;
use crate::score::Reach;
use crate::{Progress, Result};

/// The cases that are listed by weight; the rest are summed.
const CARRIERS: usize = 8;
const PRECEDENTS: usize = 3;

/// The cases and sums behind one answer. With `log_target`, every sum is on the scale of the logarithm.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// How it was inferred.
    pub method: RegressionMethod,
    /// The answer.
    #[serde(flatten)]
    pub prediction: Prediction,
    /// Its level, if it is calibrated.
    pub confidence: Option<f64>,
    /// Whether the sums are logarithms.
    pub log_target: bool,
    /// The query's values, in the order of the model's attributes.
    pub values: Vec<Option<String>>,
    /// What the lower end is made of.
    pub lower: Sum,
    /// What the upper end is made of.
    pub upper: Sum,
    /// For CCBI, the case that sets the lower end and the one that sets the upper.
    pub bounding: Vec<Precedent>,
    /// For `weighted`, the cases with the most weight.
    pub carriers: Vec<Carrier>,
    /// The other cases that have any weight.
    pub other_carriers: usize,
    /// All that the query shares with the `bounding` cases or the `carriers`: their anti-unifier.
    pub shared_term: Term,
    /// The most similar cases.
    pub nearest: Vec<Precedent>,
}

/// The terms that add up to one end of an interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sum {
    /// The bounding case's label, or the weighted mean of the labels. A wild label counts as its stand-in.
    pub label: f64,
    /// The correction for how the query differs from those cases.
    pub adaptation: f64,
    /// The radius at the bounding case's similarity; negative for the lower end.
    pub radius: f64,
    /// What calibration adds to reach the confidence.
    pub calibration: f64,
    /// What keeps the ends from crossing, or from passing 0, 1 or 100 where no label does.
    pub limit: f64,
    /// Their sum.
    pub total: f64,
}

/// A case beside the query.
#[derive(Clone, Debug, Serialize)]
pub struct Precedent {
    /// Its row in [`Regressor::cases`].
    #[serde(skip)]
    pub row: usize,
    /// Its identifier, or its line in the file.
    pub id: String,
    /// Its label, in the target's units.
    pub label: f64,
    /// Its similarity to the query.
    pub similarity: f64,
    /// Its values, in the order of the model's attributes.
    pub values: Vec<Option<String>>,
    /// Each attribute's part of the similarity; they sum to it.
    pub shares: Vec<f64>,
}

/// A case that carries weight.
#[derive(Clone, Debug, Serialize)]
pub struct Carrier {
    /// Its share of all the weight.
    pub weight: f64,
    /// Its label, or the logarithm of that.
    pub working_label: f64,
    /// The case.
    #[serde(flatten)]
    pub case: Precedent,
}

struct Explainer<'a> {
    model: &'a Regressor,
    /// For each row of the case base, its row among all cases, and its place in the backend's order.
    rows: Vec<usize>,
    places: Vec<usize>,
    labels: &'a [f64],
    confidence: Option<f64>,
    progress: &'a Progress,
}

/// The cases behind an estimate, and for each end what they give to its sum.
#[derive(Default)]
struct Grounds {
    bounding: Vec<Precedent>,
    carriers: Vec<Carrier>,
    other_carriers: usize,
    labels: [f64; 2],
    adaptations: [f64; 2],
    radii: [f64; 2],
    trim: [f64; 2],
}

impl Regressor {
    /// Answers queries like [`Regressor::predict`], and says why.
    pub fn explain(&self, queries: &Table, confidence: Option<f64>) -> Result<Vec<Explanation>> {
        self.explanations(queries, confidence, &Progress::default())?.collect()
    }

    /// The same as a job that can be watched and stopped. Each explanation is made only when it is taken.
    pub(crate) fn explanations<'a>(
        &'a self,
        queries: &Table,
        confidence: Option<f64>,
        progress: &'a Progress,
    ) -> Result<impl Iterator<Item = Result<Explanation>> + use<'a>> {
        let confidence = self.level(confidence)?;
        let queries = queries.arranged_like(&self.cases().attributes)?;
        let mut places = vec![0; self.case_base().problem.size()];
        self.case_base().problem.rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        let explainer = Explainer {
            model: self,
            rows: self.base_rows(),
            labels: self.cases().target.numeric_labels()?,
            places,
            confidence,
            progress,
        };
        progress.expect(3 * self.pairs_for(queries.rows()));
        let estimates = self.inference.estimates(&queries, progress)?;
        let answers = self.answer(&queries, &estimates, confidence, progress)?.into_iter().enumerate();
        Ok(answers.map(move |(row, (prediction, widening))| {
            explainer.explain(&queries.select(&[row]), estimates[row], prediction, widening)
        }))
    }
}

impl Explainer<'_> {
    fn explain(
        &self,
        query: &Table,
        estimate: Estimate,
        prediction: Prediction,
        widening: Option<Widening>,
    ) -> Result<Explanation> {
        let Explainer { model, confidence, .. } = *self;
        let answers = &model.answers;
        let base = model.case_base();
        let probes = base.measure.probes(&base.fixed, &base.known.table, query);
        let precedent = |row: usize| self.precedent(&probes, row);
        let Grounds { bounding, carriers, other_carriers, labels, adaptations, radii, trim } =
            self.grounds(query, precedent)?;

        let ends = [estimate.lower, estimate.upper];
        let margin = widening.map_or(0.0, |widening| widening.margin);
        let widened = answers.ends(&estimate, widening);
        let [lower, upper] = [0, 1].map(|end| {
            let margin = match widening {
                Some(Widening { spans_labels: true, .. }) => widened[end] - ends[end],
                _ => margin * [-estimate.below, estimate.above][end],
            };
            let total = answers.limited(widened[end]);
            Sum {
                label: labels[end],
                adaptation: adaptations[end],
                radius: radii[end],
                calibration: trim[end] + margin,
                limit: total - (ends[end] + margin),
                total,
            }
        });
        let nearest = base.nearest(&base.probes(query), Reach::Count(PRECEDENTS), self.progress)?.remove(0);
        let behind: Vec<_> =
            bounding.iter().chain(carriers.iter().map(|carrier| &carrier.case)).map(|case| case.row).collect();
        Ok(Explanation {
            method: model.settings().method,
            prediction,
            confidence,
            log_target: answers.log_target,
            values: query.columns().iter().map(|column| column.text(0)).collect(),
            lower,
            upper,
            bounding,
            carriers,
            other_carriers,
            shared_term: shared_term(query, 0, &model.cases().attributes, &behind)?,
            nearest: nearest.iter().map(|near| precedent(base.problem.rows[near.case as usize])).collect(),
        })
    }

    fn grounds(&self, query: &Table, precedent: impl Fn(usize) -> Precedent) -> Result<Grounds> {
        let CaseBase { known, problem, .. } = self.model.case_base();
        match &self.model.inference {
            Inference::Credible(credible) => {
                let similarities = credible.base.similarities(query, self.progress)?;
                let cases = credible.bounding_cases(&similarities);
                let rows = cases.map(|case| problem.rows[case]);
                let [lower, upper] = cases.map(|case| credible.radii()[problem.bins.of(similarities[case].into())]);
                let own_offsets = known.offsets(&known.table.select(&rows));
                Ok(Grounds {
                    bounding: rows.map(precedent).into(),
                    labels: rows.map(|row| known.labels[row]),
                    adaptations: [0, 1].map(|end| known.offsets(query)[0] - own_offsets[end]),
                    radii: [-lower, upper],
                    trim: credible.trim,
                    ..Grounds::default()
                })
            }
            Inference::Weighted(weighted) => {
                let all = weighted.carriers(query, self.progress)?;
                let listed = all.iter().take(CARRIERS).map(|one| Carrier {
                    weight: one.weight,
                    working_label: known.labels[one.row],
                    case: precedent(one.row),
                });
                Ok(Grounds {
                    carriers: listed.collect(),
                    other_carriers: all.len().saturating_sub(CARRIERS),
                    labels: [all.iter().map(|one| one.weight * known.labels[one.row]).sum(); 2],
                    adaptations: [all.iter().map(|one| one.weight * one.adjustment).sum(); 2],
                    ..Grounds::default()
                })
            }
        }
    }

    /// A row of the case base, beside the query that has these probes.
    fn precedent(&self, query: &[Vec<Probe>], base_row: usize) -> Precedent {
        let CaseBase { fixed, problem, measure, .. } = self.model.case_base();
        let loss = |attribute: usize| {
            let probe = fixed.locals[attribute].probe(problem.cases.columns[attribute].codes[self.places[base_row]]);
            fixed.loss(attribute, query[attribute][0], probe)
        };
        let losses: Vec<u32> = (0..fixed.locals.len()).map(loss).collect();
        let total: u32 = losses.iter().sum();
        let similarity = f64::from(fixed.similarity_of_loss(total)) / f64::from(ONE);
        // An attribute's share is its weight, less its part of the shortfall from 1.
        let shortfall_per_loss = (1.0 - similarity) / f64::from(total.max(1));
        let shares = measure
            .weights()
            .into_iter()
            .zip(losses)
            .map(|(weight, loss)| weight - shortfall_per_loss * f64::from(loss));
        let cases = self.model.cases();
        let row = self.rows[base_row];
        Precedent {
            row,
            id: cases.ids.text(row).unwrap_or_default(),
            label: self.labels[row],
            similarity,
            values: cases.attributes.columns().iter().map(|column| column.text(row)).collect(),
            shares: shares.collect(),
        }
    }
}
