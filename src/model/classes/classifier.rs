//! A trained model for classes with a learned measure, and what it can be asked.

use std::sync::{Arc, OnceLock};

use super::exclusions::exclusions;
use super::inference::ClassInference;
use super::stored::StoredClasses;
use crate::cases::{Cases, Table};
use crate::error::refuse;
use crate::infer::{Ballot, CaseBase, Cast, CredibleClasses, Referee, Scope, Verdict, cases_needed};
use crate::learn::lists::Classes;
use crate::learn::{Apart, Role, Upkeep};
use crate::lid::{Answer, ClassExplanation, SharedTerms, Voter, classes_of};
use crate::measure::{MeasureFile, ONE};
use crate::model::learning::RegressionSettings;
use crate::model::support::UsualMatches;
use crate::score::Backend;
use crate::{Progress, Result};

/// The queries whose evidence is held at once.
const BATCH: usize = 1 << 13;
/// The most cases that a term must share with its query.
const DECIDING_CASES: usize = 5;

/// Classifies queries under a learned measure, with calibrated probabilities: by a vote of the nearest cases, or by CCBI.
///
/// ```
/// use casebound::Progress;
/// use casebound::cases::{ReadOptions, read_cases};
/// use casebound::model::{LearnedClassifier, RegressionSettings};
/// use casebound::score::Backend;
///
/// let cases = read_cases("data/iris.csv", &ReadOptions::default())?.cases;
/// let progress = Progress::default();
/// let model = LearnedClassifier::train(&cases, &RegressionSettings::default(), &Backend::default(), &progress)?;
/// let answer = &model.classify(&cases.attributes.select(&[0]), None, &progress)?[0];
/// assert_eq!(answer.set(), ["Iris-setosa"]);
/// assert!(answer.probability() > 0.9);
/// # Ok::<(), casebound::Error>(())
/// ```
#[derive(Clone)]
pub struct LearnedClassifier {
    pub(in crate::model) stored: StoredClasses,
    classes: Vec<String>,
    labels: Arc<[u32]>,
    /// The row of each case that votes.
    rows: Vec<usize>,
    inference: ClassInference,
    referee: Arc<Referee<ClassInference>>,
    terms: Arc<OnceLock<SharedTerms>>,
}

impl LearnedClassifier {
    /// Checks the parts against each other, and puts the cases on a backend.
    pub(in crate::model) fn new(stored: StoredClasses, backend: &Backend) -> Result<LearnedClassifier> {
        let StoredClasses { settings, roles, calibration, cases, .. } = &stored;
        cases.check()?;
        cases.attributes.check_flat()?;
        if !roles.fit(cases.rows()) || roles.held_out.len() + roles.copies.len() + 2 > cases.rows() {
            refuse!("the parts of this model do not fit together"; "train it again");
        }
        let (classes, labels) = classes_of(&cases.target);
        let all = Classes { labels, count: classes.len() };
        let rows = roles.precedents(cases, None);
        let inference = ClassInference::new(&stored, &all, &rows, backend)?;
        let labels: Arc<[u32]> = all.labels.into();
        let scope = Scope::new(cases, settings.calibrate_by.as_deref(), settings.confidence)?
            .favouring_the_recent(cases, roles);
        let referee = Referee::new(
            cases,
            (labels.clone(), all.count),
            calibration.clone(),
            scope,
            inference.base().measure.weights(),
        )?
        .knowing_only(Upkeep::learned_symbols(stored.upkeep.as_ref()));
        Ok(LearnedClassifier {
            stored,
            classes,
            labels,
            rows,
            inference,
            referee: referee.into(),
            terms: Arc::default(),
        })
    }

    /// The level that is asked for, or else the model's own.
    pub(in crate::model) fn level(&self, asked: Option<f64>) -> Result<f64> {
        if asked.is_some() && self.settings().uncalibrated {
            refuse!("this model is uncalibrated, so it has no level of confidence"; "train it without " [uncalibrated]);
        }
        let level = asked.unwrap_or(self.settings().confidence);
        cases_needed(level).map(|_| level)
    }

    /// The result of `each` for every batch of queries, given their verdicts and the cases behind those.
    fn in_batches<T>(
        &self,
        queries: &Table,
        confidence: Option<f64>,
        progress: &Progress,
        each: impl Fn(&Table, Vec<Verdict>, Vec<Vec<Ballot>>) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let StoredClasses { cases, roles, settings, .. } = &self.stored;
        let level = self.level(confidence)?;
        let queries = queries.arranged_like(&cases.attributes)?;
        progress.expect(self.rows.len() as u64 * queries.rows() as u64);
        let cast = Cast { cases, roles, inference: &self.inference, progress };
        let mut found = Vec::with_capacity(queries.rows());
        for rows in (0..queries.rows()).collect::<Vec<_>>().chunks(BATCH) {
            let queries = queries.select(rows);
            let (evidence, ballots): (Vec<_>, Vec<_>) =
                self.inference.evidence_and_cases(&queries, progress)?.into_iter().unzip();
            let sets: Option<Vec<_>> =
                settings.uncalibrated.then(|| evidence.iter().map(CredibleClasses::credible_set).collect());
            let mut verdicts = self.referee.verdicts(&cast, &queries, evidence.into_iter().enumerate(), level)?;
            if let Some(sets) = sets {
                verdicts = verdicts.into_iter().zip(sets).map(|(verdict, set)| verdict.among(set)).collect();
            }
            found.extend(each(&queries, verdicts, ballots)?);
        }
        Ok(found)
    }

    /// Answers queries, whose columns are found by name, with sets at a level of confidence or else at the model's own.
    /// It finds no terms, which makes it quicker than [`LearnedClassifier::classify`].
    pub fn verdicts(&self, queries: &Table, confidence: Option<f64>, progress: &Progress) -> Result<Vec<Verdict>> {
        self.in_batches(queries, confidence, progress, |_, verdicts, _| Ok(verdicts))
    }

    /// The same answers, each with a short term that the query shares with the cases that decided it.
    pub fn classify(&self, queries: &Table, confidence: Option<f64>, progress: &Progress) -> Result<Vec<Answer>> {
        self.in_batches(queries, confidence, progress, |queries, verdicts, ballots| {
            self.with_terms(queries, verdicts, &ballots)
        })
    }

    fn terms(&self) -> Result<&SharedTerms> {
        if let Some(terms) = self.terms.get() {
            return Ok(terms);
        }
        let terms = SharedTerms::new(self.cases())?;
        Ok(self.terms.get_or_init(|| terms))
    }

    fn with_terms(&self, queries: &Table, verdicts: Vec<Verdict>, ballots: &[Vec<Ballot>]) -> Result<Vec<Answer>> {
        let deciding: Vec<Vec<usize>> =
            verdicts.iter().zip(ballots).map(|(verdict, ballots)| self.deciding(verdict.label, ballots)).collect();
        self.terms()?.answers(queries, verdicts, &deciding)
    }

    /// The rows of the nearest cases of a class, up to half of its weight.
    fn deciding(&self, class: u32, ballots: &[Ballot]) -> Vec<usize> {
        let own = || ballots.iter().filter(|ballot| self.labels[self.rows[ballot.row]] == class);
        let mut left = own().map(|ballot| ballot.weight).sum::<f32>() / 2.0;
        let mut rows = Vec::new();
        for ballot in own().take(DECIDING_CASES) {
            rows.push(self.rows[ballot.row]);
            left -= ballot.weight;
            if left <= 0.0 {
                break;
            }
        }
        rows
    }

    /// Answers like [`LearnedClassifier::classify`], and says why. An explanation may list all the cases, so each is
    /// made only when it is taken.
    pub fn explain<'a>(
        &'a self,
        queries: &Table,
        confidence: Option<f64>,
        progress: &Progress,
    ) -> Result<impl Iterator<Item = ClassExplanation<'a>> + use<'a>> {
        let cases = self.cases();
        let queries = queries.arranged_like(&cases.attributes)?;
        let answers = self.in_batches(&queries, confidence, progress, |queries, verdicts, ballots| {
            let mut found = Vec::new();
            let answers = self.with_terms(queries, verdicts, &ballots)?;
            for (query, (answer, ballots)) in answers.into_iter().zip(ballots).enumerate() {
                progress.advance(0)?;
                found.push(match self.credible() {
                    Some(credible) => {
                        let own =
                            exclusions(credible, (cases, &self.rows), &queries.select(&[query]), answer.verdict())?;
                        (answer, Vec::new(), Some(own))
                    }
                    None => (answer, ballots, None),
                });
            }
            Ok(found)
        })?;
        let terms = self.terms()?;
        Ok(answers.into_iter().enumerate().map(move |(query, (answer, ballots, exclusions))| {
            let voter = |(ballot, row): (&Ballot, usize)| Voter {
                row,
                id: cases.ids.text(row).unwrap_or_default(),
                class: &self.classes[self.labels[row] as usize],
                similarity: f64::from(ballot.similarity) / f64::from(ONE),
                weight: ballot.weight.into(),
                values: cases.attributes.texts(row),
                kept: cases.kept_texts(row),
            };
            let voters = ballots.iter().map(|ballot| (ballot, self.rows[ballot.row])).map(voter).collect();
            let method = self.settings().method.to_string();
            let calibrated = !self.settings().uncalibrated;
            ClassExplanation {
                voters,
                exclusions,
                calibrated,
                ..terms.explanation(method, cases, &answer, &queries, query)
            }
        }))
    }

    /// The cases that it was trained on.
    pub fn cases(&self) -> &Cases {
        &self.stored.cases
    }

    /// The names of the classes, sorted.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The class of each training case, as an index into [`classes`](Self::classes).
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The settings that it was trained with, and the generations that were really done.
    pub fn settings(&self) -> &RegressionSettings {
        &self.stored.settings
    }

    /// Its similarity measure.
    pub fn measure(&self) -> &MeasureFile {
        &self.stored.measure
    }

    /// What a row of [`LearnedClassifier::cases`] did in the training.
    pub fn role(&self, row: usize) -> Role {
        Upkeep::role(self.upkeep(), &self.stored.roles, row)
    }

    /// What was added and taken out since the training, if anything was.
    pub(crate) fn upkeep(&self) -> Option<&Upkeep> {
        self.stored.upkeep.as_ref()
    }

    /// What a query's nearest case is compared with.
    pub(crate) fn usual_matches(&self, progress: &Progress) -> Result<UsualMatches> {
        UsualMatches::new(self.case_base(), &Apart::of(self.cases()).select(&self.rows), progress)
    }

    /// The cases that vote, under the measure.
    pub(crate) fn case_base(&self) -> &CaseBase {
        self.inference.base()
    }

    /// Whether it searched for a measure, and has the one that it started from all the same.
    pub(crate) fn kept_its_start(&self) -> bool {
        let StoredClasses { measure, history, .. } = &self.stored;
        !history.curve.is_empty() && *measure == history.start
    }

    /// For CCBI, the cases with their profile.
    pub(crate) fn credible(&self) -> Option<&CredibleClasses> {
        match &self.inference {
            ClassInference::Credible(credible) => Some(credible),
            ClassInference::Weighted(_) => None,
        }
    }

    pub(crate) fn referee(&self) -> &Referee<ClassInference> {
        &self.referee
    }
}

impl std::fmt::Debug for LearnedClassifier {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("LearnedClassifier")
            .field("settings", self.settings())
            .field("cases", &self.cases().rows())
            .finish_non_exhaustive()
    }
}
