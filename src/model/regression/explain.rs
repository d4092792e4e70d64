//! Why a query got its interval.

use super::adjusted::Working;
use super::answers::Widening;
use super::explanation::{Carrier, Explanation, Others, Precedent, Sum};
use super::{Prediction, Regressor};
use crate::cases::Table;
use crate::infer::{Carried, CaseBase, Credible, Estimate, Inference, Weighted};
use crate::learn::Apart;
use crate::lid::COMPARABLES;
use crate::model::comparison::{Comparison, telling_term};
use crate::model::support::{Grade, Support, UsualMatches};
use crate::score::Reach;
use crate::{Progress, Result};

/// The least ratio of a usual error to the comparables' mean distance from the answer, for fair and for good support.
const AGREEMENT: [f64; 2] = [0.35, 0.5];

struct Explainer<'a> {
    model: &'a Regressor,
    comparison: Comparison<'a>,
    labels: &'a [f64],
    importances: Vec<f64>,
    usual_matches: UsualMatches,
    /// The median error in calibration, on the scale of the working labels.
    usual_error: Option<f64>,
    confidence: Option<f64>,
    comparables: usize,
    progress: &'a Progress,
}

/// The cases behind an estimate, and for each end what they give to its sum.
#[derive(Default)]
struct Grounds {
    bounding: Vec<Precedent>,
    carriers: Vec<Carrier>,
    other_carriers: usize,
    others: Option<Others>,
    nearest: Vec<Precedent>,
    /// All the cases whose agreement counts, each after its weight.
    voices: Vec<(f64, Working)>,
    labels: [f64; 2],
    adaptations: [f64; 2],
    radii: [f64; 2],
    trim: [f64; 2],
}

impl Regressor {
    /// Answers queries like [`Regressor::predict`], and says why, with six comparables.
    /// [`explain_each`](crate::report::explain_each) takes any number.
    pub fn explain(&self, queries: &Table, confidence: Option<f64>) -> Result<Vec<Explanation>> {
        self.explanations(queries, confidence, COMPARABLES, &Progress::default())?.collect()
    }

    /// The same as a job that can be watched and stopped. Each explanation is made only when it is taken.
    pub(crate) fn explanations<'a>(
        &'a self,
        queries: &Table,
        confidence: Option<f64>,
        comparables: usize,
        progress: &'a Progress,
    ) -> Result<impl Iterator<Item = Result<Explanation>> + use<'a>> {
        let confidence = self.level(confidence)?;
        let queries = queries.arranged_like(&self.cases().attributes)?;
        let rows = self.base_rows();
        progress.expect(3 * self.pairs_for(queries.rows()));
        let explainer = Explainer {
            model: self,
            usual_matches: UsualMatches::new(self.case_base(), &Apart::of(self.cases()).select(&rows), progress)?,
            usual_error: self.usual_error(),
            comparison: Comparison::new(self.case_base(), rows),
            labels: self.cases().target.numeric_labels()?,
            importances: self.inference.importances(),
            confidence,
            comparables,
            progress,
        };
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
        let grounds = match &model.inference {
            Inference::Credible(credible) => self.bounding_cases(credible, query)?,
            Inference::Weighted(weighted) => self.weighted_cases(weighted, query)?,
        };
        let [lower, upper] = self.sums(&grounds, estimate, widening);
        let support = self.support(&grounds, &prediction, estimate);
        let Grounds { bounding, carriers, other_carriers, others, nearest, .. } = grounds;
        let behind: Vec<_> =
            bounding.iter().chain(carriers.iter().map(|carrier| &carrier.case)).map(|case| case.row).collect();
        let parts = carriers.iter().map(|carrier| carrier.weight * carrier.case.adjusted.adjusted_label);
        let parts = parts.chain(others.iter().map(|others| others.weight * others.adjusted.adjusted_label));
        Ok(Explanation {
            method: model.settings().method,
            averaging: parts.reduce(|sum, part| sum + part).map_or(0.0, |mean| prediction.point - mean),
            prediction,
            confidence,
            log_target: model.log_target(),
            support,
            importances: self.importances.clone(),
            values: query.columns().iter().map(|column| column.text(0)).collect(),
            lower,
            upper,
            bounding,
            carriers,
            other_carriers,
            others,
            shared_term: telling_term(query, &model.cases().attributes, &behind, &self.importances)?,
            nearest,
        })
    }

    fn sums(&self, grounds: &Grounds, estimate: Estimate, widening: Option<Widening>) -> [Sum; 2] {
        let answers = &self.model.answers;
        let ends = [estimate.lower, estimate.upper];
        let margin = widening.map_or(0.0, |widening| widening.margin);
        let widened = answers.ends(&estimate, widening);
        [0, 1].map(|end| {
            let margin = match widening {
                Some(Widening { spans_labels: true, .. }) => widened[end] - ends[end],
                _ => margin * [-estimate.below, estimate.above][end],
            };
            let total = answers.limited(widened[end]);
            Sum {
                label: grounds.labels[end],
                adaptation: grounds.adaptations[end],
                radius: grounds.radii[end],
                calibration: grounds.trim[end] + margin,
                limit: total - (ends[end] + margin),
                total,
            }
        })
    }

    /// The local adjustment draws the labels together, so their agreement is judged before it.
    fn support(&self, grounds: &Grounds, prediction: &Prediction, estimate: Estimate) -> Support {
        let point = estimate.point.unwrap_or(estimate.centre());
        let scatter: f64 = grounds.voices.iter().map(|(weight, case)| weight * (case.adapted() - point).abs()).sum();
        let at_most = match self.usual_error {
            _ if !prediction.outside.is_empty() || prediction.interval.is_none() => Grade::Thin,
            Some(usual) if scatter > 0.0 => Grade::of(usual / scatter, AGREEMENT),
            _ => Grade::Good,
        };
        let disagreement = if self.model.log_target() { libm::expm1(scatter) } else { scatter };
        self.usual_matches.support(grounds.nearest[0].similarity, disagreement, at_most)
    }

    fn bounding_cases(&self, credible: &Credible, query: &Table) -> Result<Grounds> {
        let CaseBase { known, problem, .. } = &credible.base;
        let working = |row: usize| {
            let term = |attribute: usize| {
                let adaptation = known.adaptation.as_ref();
                adaptation.map_or(0.0, |own| own.effect(query, attribute, 0) - own.effect(&known.table, attribute, row))
            };
            Working { label: known.labels[row], terms: (0..query.columns().len()).map(term).collect(), local: 0.0 }
        };
        let precedent = |row: usize| self.precedent(query, row, &working(row));
        let similarities = credible.base.similarities(query, self.progress)?;
        let cases = credible.bounding_cases(&similarities);
        let rows = cases.map(|case| problem.rows[case]);
        let [lower, upper] = cases.map(|case| credible.radii()[problem.bins.of(similarities[case].into())]);
        let reach = Reach::Count(self.comparables.max(COMPARABLES));
        let nearest = credible.base.nearest(&credible.base.probes(query), reach, self.progress)?.remove(0);
        let nearest: Vec<usize> = nearest.iter().map(|near| problem.rows[near.case as usize]).collect();
        // The support must not depend on how many are shown.
        let voices = &nearest[..nearest.len().min(COMPARABLES)];
        Ok(Grounds {
            bounding: rows.map(precedent).into(),
            nearest: nearest.iter().copied().take(self.comparables).map(precedent).collect(),
            voices: voices.iter().map(|&row| (1.0 / voices.len() as f64, working(row))).collect(),
            labels: rows.map(|row| known.labels[row]),
            adaptations: rows.map(|row| working(row).terms.iter().sum()),
            radii: [-lower, upper],
            trim: credible.trim,
            ..Grounds::default()
        })
    }

    fn weighted_cases(&self, weighted: &Weighted, query: &Table) -> Result<Grounds> {
        let labels = &weighted.base.known.labels;
        let all = weighted.carriers(query, self.progress)?;
        let voice = |Carried { row, weight, adjustment, terms }: &Carried| {
            let local = adjustment - terms.iter().sum::<f64>();
            (*weight, Working { label: labels[*row], terms: terms.clone(), local })
        };
        let voices: Vec<(f64, Working)> = all.iter().map(voice).collect();
        let (listed, others) = voices.split_at(self.comparables.min(voices.len()));
        let carrier = |(one, (weight, working)): (&Carried, &(f64, Working))| Carrier {
            weight: *weight,
            working_label: working.label,
            case: self.precedent(query, one.row, working),
        };
        let carriers: Vec<Carrier> = all.iter().zip(listed).map(carrier).collect();
        Ok(Grounds {
            nearest: carriers.iter().map(|carrier| carrier.case.clone()).collect(),
            carriers,
            other_carriers: others.len(),
            others: (!others.is_empty()).then(|| Others {
                weight: others.iter().map(|(weight, _)| weight).sum(),
                adjusted: Working::mean(others).in_units(self.model.log_target()),
            }),
            labels: [all.iter().map(|one| one.weight * labels[one.row]).sum(); 2],
            adaptations: [all.iter().map(|one| one.weight * one.adjustment).sum(); 2],
            voices,
            ..Grounds::default()
        })
    }

    /// A row of the case base, beside the query.
    fn precedent(&self, query: &Table, base_row: usize, working: &Working) -> Precedent {
        let cases = self.model.cases();
        let row = self.comparison.rows[base_row];
        let (similarity, shares) = self.comparison.shares(query, base_row);
        Precedent {
            row,
            id: cases.ids.text(row).unwrap_or_default(),
            label: self.labels[row],
            similarity,
            values: cases.attributes.columns().iter().map(|column| column.text(row)).collect(),
            shares,
            kept: cases.kept_texts(row),
            adjusted: working.in_units(self.model.log_target()),
        }
    }
}
