//! The batch evaluator as its users drive it: measures go in, and errors come out.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::cpu::CaseShare;
use super::supplied::SuppliedMatrix;
use super::{Backend, Bins, CpuScorer, ErrorFunction, ErrorValue, Problem, Scorer, Summary, Wanted};
use crate::cases::{Cases, Labels};
use crate::error::refuse;
use crate::measure::{FixedMeasure, Measure, MeasureSource, Origin, SolutionSimilarity};
use crate::{Progress, Result};

/// What an [`Evaluator`] computes.
#[derive(Clone, Debug)]
pub struct ScoreSettings {
    /// The seven of CCBI by default; fewer are quicker.
    pub errors: Vec<ErrorFunction>,
    /// The bins of the profile.
    pub bins: Bins,
    /// How alike two labels are. Without it numbers are alike by their difference, and classes only if they are equal.
    pub solution_similarity: Option<SolutionSimilarity>,
    /// Whether to add each case's share of the counts.
    pub per_case: bool,
    /// How many batches like the first will come. The `auto` backend starts a GPU only for work that repays it.
    pub expected_batches: usize,
}

impl Default for ScoreSettings {
    fn default() -> ScoreSettings {
        ScoreSettings {
            errors: ErrorFunction::CCBI.to_vec(),
            bins: Bins::default(),
            solution_similarity: None,
            per_case: false,
            expected_batches: 1,
        }
    }
}

/// The result for one measure. It serialises to a line of `score --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// The errors that were asked for, in that order.
    #[serde(flatten)]
    pub errors: IndexMap<ErrorFunction, ErrorValue>,
    /// For each bin the least solution similarity of its pairs, or 1 if it is empty.
    pub profile: Vec<f64>,
    /// With `b2p`: for each bin the greatest solution similarity of its pairs, or 0 if it is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boundary: Option<Vec<f64>>,
    /// With [`ScoreSettings::per_case`]: one for each case, in their order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cases: Option<Vec<CaseShare>>,
}

/// Keeps cases on a backend, and computes the errors of whole batches of measures.
///
/// ```
/// use casebound::Progress;
/// use casebound::cases::{Cases, Column, Table};
/// use casebound::measure::{LocalFile, MeasureFile};
/// use casebound::score::{Backend, ErrorFunction, Evaluator, ScoreSettings};
///
/// let [size, noise] = [("size", [1.0, 2.0, 3.0, 4.0, 5.0]), ("noise", [3.0, 5.0, 1.0, 2.0, 4.0])]
///     .map(|(name, numbers)| Column::numbers(name, numbers.to_vec()));
/// let price = Column::numbers("price", vec![10.0, 21.0, 29.0, 42.0, 50.0]);
/// let cases = Cases::new(Table::new(vec![size, noise])?, price)?;
/// let mut evaluator = Evaluator::new(cases, ScoreSettings::default(), &Backend::default())?;
///
/// let only = |name| MeasureFile::from_iter([(name, LocalFile { weight: 1.0, ..LocalFile::default() })]).into();
/// let scores = evaluator.score(&[only("size"), only("noise")], &Progress::default())?;
/// assert!(scores[0].errors[&ErrorFunction::Width] < scores[1].errors[&ErrorFunction::Width]);
/// # Ok::<(), casebound::Error>(())
/// ```
#[derive(Debug)]
pub struct Evaluator {
    cases: Cases,
    labels: Labels,
    settings: ScoreSettings,
    backend: Backend,
    loaded: Option<Loaded>,
}

/// The cases on a backend, coded for the levels of `like`. They stay there while measures have those levels.
#[derive(Debug)]
struct Loaded {
    like: Option<Measure>,
    problem: Arc<Problem>,
    scorer: Box<dyn Scorer>,
}

impl Loaded {
    fn suits(&self, like: Option<&Measure>) -> bool {
        match (&self.like, like) {
            (Some(own), Some(other)) => own.has_levels_of(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl Evaluator {
    /// Checks that the labels can be compared.
    pub fn new(cases: Cases, settings: ScoreSettings, backend: &Backend) -> Result<Evaluator> {
        if settings.errors.is_empty() {
            refuse!("there is no error to compute"; "name at least one, such as pci-loo");
        }
        let labels = cases.labels_under(settings.solution_similarity.as_ref())?;
        if labels.solutions().is_some() && settings.errors.contains(&ErrorFunction::WeightedLoo) {
            refuse!("weighted-loo takes means of the labels, which solutions do not have"; "leave that error out");
        }
        Ok(Evaluator { labels, cases, settings, backend: backend.clone(), loaded: None })
    }

    /// One result for each measure. The cases are loaded again only if a batch has other `levels` than the last.
    pub fn score(&mut self, measures: &[MeasureSource], progress: &Progress) -> Result<Vec<Scores>> {
        let mut all = Vec::with_capacity(measures.len());
        self.score_each(measures, None, progress, |scores| {
            all.push(scores);
            Ok(())
        })?;
        Ok(all)
    }

    /// Like [`Evaluator::score`] for the measures of a `file`, and hands each result on as it comes.
    pub(crate) fn score_each(
        &mut self,
        measures: &[MeasureSource],
        file: Option<&std::path::Path>,
        progress: &Progress,
        mut each: impl FnMut(Scores) -> Result<()>,
    ) -> Result<()> {
        let origin = Origin { file, measures: measures.len() };
        let measures = origin.bind(measures, &self.cases.attributes)?;
        let like = Measure::with_common_levels(&measures);
        // It is out of its place during the work, so a scorer that failed or was stopped is never used again.
        let mut loaded = match self.loaded.take().filter(|loaded| loaded.suits(like)) {
            Some(loaded) => loaded,
            None => {
                let problem =
                    Problem::new(&self.cases.attributes, self.labels.clone(), self.settings.bins.clone(), like);
                Loaded { like: like.cloned(), ..self.load(problem, measures.len())? }
            }
        };
        progress.expect(loaded.problem.pairs().saturating_mul(measures.len() as u64));
        let at_once = loaded.problem.measures_at_once();
        for (batch, first) in measures.chunks(at_once).zip((0..).step_by(at_once)) {
            let cases = &loaded.problem.cases;
            let fixed =
                origin.all(first, batch.par_iter().map(|measure| measure.quantise(cases)).collect::<Vec<_>>())?;
            for (measure, summary) in fixed.iter().zip(loaded.scorer.summarise(&fixed, self.wanted(), progress)?) {
                each(self.scores(&loaded.problem, measure, &summary))?;
            }
        }
        self.loaded = Some(loaded);
        Ok(())
    }

    /// The result for a ready matrix of similarities, which `cells` gives row by row, with the query as the row.
    pub fn score_matrix(&self, cells: impl IntoIterator<Item = Result<f64>>, progress: &Progress) -> Result<Scores> {
        let rows: Vec<usize> = (0..self.cases.rows()).collect();
        let matrix = SuppliedMatrix::new(rows.len(), self.settings.bins.clone(), cells)?;
        let problem = Problem::new(&matrix.cases(&rows)?, self.labels.clone(), matrix.bins.clone(), None);
        let measure = &*matrix.measure;
        let Loaded { problem, mut scorer, .. } = self.load(problem, 1)?;
        progress.expect(problem.pairs());
        let summaries = scorer.summarise(std::slice::from_ref(measure), self.wanted(), progress)?;
        Ok(self.scores(&problem, measure, &summaries[0]))
    }

    /// Every result has a profile, which is all that `str` asks for.
    fn wanted(&self) -> Wanted {
        Wanted::of(&[&self.settings.errors[..], &[ErrorFunction::Str]].concat())
    }

    fn load(&self, problem: Problem, measures: usize) -> Result<Loaded> {
        let (problem, evaluations) = (Arc::new(problem), measures.saturating_mul(self.settings.expected_batches));
        Ok(Loaded { like: None, scorer: self.backend.scorer(problem.clone(), self.wanted(), evaluations)?, problem })
    }

    fn scores(&self, problem: &Arc<Problem>, measure: &FixedMeasure, summary: &Summary) -> Scores {
        let ScoreSettings { errors, per_case, .. } = &self.settings;
        Scores {
            errors: errors.iter().map(|&error| (error, summary.error(error, problem))).collect(),
            profile: summary.profile(problem),
            boundary: errors.contains(&ErrorFunction::B2p).then(|| summary.boundary(problem)),
            cases: per_case.then(|| CpuScorer::new(problem.clone()).per_case(measure, summary, &self.cases.ids)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{RegressionSettings, Regressor};
    use crate::score::SimilarityMatrix;
    use crate::score::samples::Recipe;

    #[test]
    fn a_matrix_scores_like_its_measure() {
        let (cases, backend, progress) =
            (Recipe::continuous(40, 2).labelled(1), Backend::default(), Progress::default());
        let matrix = SimilarityMatrix::new(&cases.attributes, &MeasureSource::Uniform, &backend);
        let cells = matrix.unwrap().to_vec(&progress).unwrap();
        let evaluator =
            |errors| Evaluator::new(cases.clone(), ScoreSettings { errors, ..Default::default() }, &backend);
        let of_matrix = |errors| evaluator(errors)?.score_matrix(cells.iter().copied().map(Ok), &progress);
        for errors in [ErrorFunction::CCBI.to_vec(), vec![ErrorFunction::WeightedLoo]] {
            let direct = evaluator(errors.clone()).unwrap().score(&[MeasureSource::Uniform], &progress);
            assert_eq!(direct.unwrap(), [of_matrix(errors).unwrap()]);
        }
    }

    #[test]
    fn cases_whose_parts_were_changed_apart_are_refused() {
        let (whole, backend) = (Recipe::continuous(40, 2).labelled(1), Backend::default());
        let few = whole.select(&(0..20).collect::<Vec<_>>());
        for cases in [Cases { attributes: few.attributes, ..whole.clone() }, Cases { target: few.target, ..whole }] {
            let trained = Regressor::train(&cases, &RegressionSettings::default(), &backend, &Progress::default());
            for refusal in [trained.err(), Evaluator::new(cases, ScoreSettings::default(), &backend).err()] {
                assert!(refusal.unwrap().to_string().contains("column 'y' has"));
            }
        }
    }
}
