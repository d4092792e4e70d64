//! Training and asking a classifier.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::answer::{Answer, Reason};
use super::calibration::{Calibration, Trial, Understudy};
use super::case_base::CaseBase;
use super::decision::{Ballot, Source};
use super::descriptions::Descriptions;
use super::distances::Distances;
use super::explain::{COMPARABLES, ClassExplanation, spell_out};
use super::settings::{ClassifierMethod, ClassifierSettings};
use super::solver::{AgentCases, Solver};
use crate::cases::{Cases, Table};
use crate::error::refuse;
use crate::infer::{Cast, Referee, Scope, cases_needed};
use crate::learn::{Roles, candidates};
use crate::{Progress, Result};

/// Classifies queries by the cases that it holds, and says why.
///
/// ```
/// use casebound::Progress;
/// use casebound::cases::{Cases, Column, Table};
/// use casebound::lid::{Classifier, ClassifierSettings};
///
/// let legs = Table::new(vec![Column::numbers("legs", vec![2.0, 2.0, 4.0, 6.0])])?;
/// let cases = Cases::new(legs, Column::symbols("kind", ["bird", "bird", "mammal", "insect"].map(Some)))?;
/// let classifier = Classifier::train(cases, &ClassifierSettings::default(), &Progress::default())?;
/// let answers = classifier.classify(&Table::new(vec![Column::numbers("legs", vec![2.0])])?)?;
/// assert_eq!(answers[0].class(), "bird");
/// assert_eq!(answers[0].term().to_string(), "legs ≤ 3");
/// assert_eq!(classifier.discriminatory_set(&answers[0]), Some(vec![0, 1]));
/// # Ok::<(), casebound::Error>(())
/// ```
#[derive(Clone)]
pub struct Classifier {
    pub(super) settings: ClassifierSettings,
    pub(super) cases: Cases,
    pub(super) agents: Vec<AgentCases>,
    pub(super) base: CaseBase,
    pub(super) solver: Solver,
    pub(super) calibration: Calibration,
    referee: Arc<Referee<Understudy>>,
    understudy: Arc<Understudy>,
}

/// Divides all of some cases for calibration.
pub(super) fn trial<'a>(
    cases: &'a Cases,
    base: &'a CaseBase,
    settings: &ClassifierSettings,
    progress: &'a Progress,
) -> Result<Trial<'a>> {
    Scope::new(cases, settings.calibrate_by.as_deref(), settings.confidence)?;
    let needed = cases_needed(settings.confidence)?;
    let (rows, copies) = candidates(cases, needed);
    Ok(Trial { cases, base, roles: Roles::for_terms(cases, rows, copies, settings.seed, needed), progress })
}

impl Classifier {
    /// Indexes the cases and calibrates on folds of them; `c-lid` also finds its patterns, and `committee` deals the cases out.
    pub fn train(cases: Cases, settings: &ClassifierSettings, progress: &Progress) -> Result<Classifier> {
        settings.check()?;
        let base = CaseBase::new(&cases)?;
        let trial = trial(&cases, &base, settings, progress)?;
        let settings = trial.with_support(settings)?;
        let calibration = trial.calibration(&settings)?;
        let solving = Solver::train(&base, &settings, progress)?;
        Classifier::new(settings, cases, base, solving, calibration)
    }

    pub(super) fn new(
        settings: ClassifierSettings,
        cases: Cases,
        base: CaseBase,
        (solver, agents): (Solver, Vec<AgentCases>),
        calibration: Calibration,
    ) -> Result<Classifier> {
        let Calibration { roles, importances, classes, .. } = &calibration;
        if !roles.fit(cases.rows()) {
            refuse!("the folds of this model do not fit its cases"; "train it again");
        }
        let scope = Scope::new(&cases, settings.calibrate_by.as_deref(), settings.confidence)?
            .favouring_the_recent(&cases, roles);
        let labels = (base.index.labels.as_slice().into(), base.index.classes.len());
        let referee = Referee::new(&cases, labels, classes.clone(), scope, importances.clone())?.into();
        let understudy = Understudy::new(&cases, &base, roles, &settings).into();
        Ok(Classifier { settings, cases, agents, base, solver, calibration, referee, understudy })
    }

    /// Makes a committee of named agents that each bring their own cases.
    pub fn of_agents(parts: &[(String, Cases)], settings: &ClassifierSettings) -> Result<Classifier> {
        let settings =
            ClassifierSettings { method: ClassifierMethod::Committee, agents: parts.len(), ..settings.clone() };
        settings.check()?;
        let cases = parts[0].1.followed_by(&parts[1..].iter().map(|(_, cases)| cases).collect::<Vec<_>>())?;
        let base = CaseBase::new(&cases)?;
        let mut rows = 0..;
        let own = |(name, cases): &(String, Cases)| AgentCases {
            name: name.clone(),
            rows: rows.by_ref().take(cases.rows()).collect(),
        };
        let agents: Vec<_> = parts.iter().map(own).collect();
        let progress = Progress::default();
        let trial = trial(&cases, &base, &settings, &progress)?;
        let settings = trial.with_support(&settings)?;
        let calibration = trial.calibration(&settings)?;
        let solver = Solver::committee(&base, &agents);
        Classifier::new(settings, cases, base, (solver, agents), calibration)
    }

    /// One answer for each query, which does not depend on the other queries.
    ///
    /// Columns, paths and symbols are matched by name. A table needs all the model's columns, while a path that nested
    /// queries lack is unknown. Queries in one call share their work, so a batch is much faster than a loop.
    pub fn classify(&self, queries: &Table) -> Result<Vec<Answer>> {
        self.classify_at(queries, None)
    }

    /// The same, with sets at a level of confidence or else at the model's own.
    pub fn classify_at(&self, queries: &Table, confidence: Option<f64>) -> Result<Vec<Answer>> {
        self.classify_rows(self.arranged(queries)?.as_ref(), 0..queries.rows(), confidence)
    }

    /// Answers some `rows` of the queries like [`classify`](Self::classify), and says why. An explanation may list all
    /// the cases, so each is made only when it is taken.
    pub fn explain<'a>(
        &'a self,
        queries: &'a Table,
        rows: Range<usize>,
    ) -> Result<impl Iterator<Item = ClassExplanation<'a>>> {
        self.explain_at(queries, rows, None, COMPARABLES)
    }

    pub(crate) fn explain_at<'a>(
        &'a self,
        queries: &'a Table,
        rows: Range<usize>,
        confidence: Option<f64>,
        comparables: usize,
    ) -> Result<impl Iterator<Item = ClassExplanation<'a>>> {
        let queries = self.arranged(queries)?;
        let answers = self.classify_rows(&queries, rows.clone(), confidence)?.into_iter().zip(rows);
        let method = self.settings.method;
        let described = Descriptions::of_queries(&self.base.index.cases.features, &queries)?;
        let distances = Distances::new(&self.base);
        Ok(answers.map(move |(answer, row)| {
            let why = spell_out(method.to_string(), &self.base, &self.cases, &answer, &queries, row);
            let to_each = distances.rows.iter().copied().zip(distances.of_query(&described, row as u32, 1.0));
            why.with_precedents(&self.cases, to_each, comparables)
        }))
    }

    /// Flat queries get the columns, types and spelling of the cases, if those are flat too.
    fn arranged<'a>(&self, queries: &'a Table) -> Result<Cow<'a, Table>> {
        let cases = &self.cases.attributes;
        if queries.is_nested() || cases.is_nested() {
            return Ok(Cow::Borrowed(queries));
        }
        queries.arranged_like(cases).map(Cow::Owned)
    }

    /// The answers for those of the given rows that there are.
    fn classify_rows(&self, queries: &Table, rows: Range<usize>, confidence: Option<f64>) -> Result<Vec<Answer>> {
        let Classifier { settings, cases, base, calibration, .. } = self;
        let described = Descriptions::of_queries(&base.index.cases.features, queries)?;
        let asked: Vec<u32> = (rows.start..rows.end.min(queries.rows())).map(|row| row as u32).collect();
        let decisions = self.solver.decide(base, settings, &described, &asked);
        let priors = base.priors();
        let distinct = 1.0 - calibration.roles.copies.len() as f64 / cases.rows() as f64;
        let evidence = rows.zip(decisions.iter().map(|decision| decision.evidence(&priors, distinct)));
        let cast =
            Cast { cases, roles: &calibration.roles, inference: &*self.understudy, progress: &Progress::default() };
        let verdicts = self.referee.verdicts(&cast, queries, evidence, confidence.unwrap_or(settings.confidence))?;
        Ok(decisions
            .into_iter()
            .zip(verdicts)
            .map(|(decision, verdict)| Answer::new(&base.index, decision, verdict))
            .collect())
    }

    /// The rows of [`cases`](Self::cases) that an answer's term subsumes.
    /// `None` for a committee, whose cases are private, and for another classifier's answer.
    pub fn discriminatory_set(&self, answer: &Answer) -> Option<Vec<usize>> {
        let is_ours = Arc::ptr_eq(&answer.features, &self.base.index.cases.features);
        let set = (is_ours && self.agents.is_empty()).then(|| self.base.subsumed(&answer.finding().steps))?;
        Some(self.base.index.rows_of(&set).into_iter().map(|row| row as usize).collect())
    }

    /// Best supported first: all of C-LID's patterns, or the terms that LID finds for its own cases, of which it asks
    /// at most `queries`, evenly spread. The other methods have no terms apart from a query.
    pub fn terms(&self, queries: usize) -> Vec<Reason<'_>> {
        let index = &*self.base.index;
        let (source, mut findings) = match &self.solver {
            Solver::CachingLid(patterns) => (Source::Pattern, patterns.0.clone()),
            Solver::Lid => {
                let rows: Vec<_> =
                    index.rows.iter().copied().step_by(index.rows.len().div_ceil(queries.max(1))).collect();
                let decisions = self.solver.decide(&self.base, &self.settings, &index.cases, &rows);
                let by_term = decisions.iter().map(|one| (&one.finding().steps, one.ballots[0].finding.clone()));
                (Source::Lid, BTreeMap::from_iter(by_term).into_values().collect())
            }
            Solver::Antiunify | Solver::Committee(_) => return Vec::new(),
        };
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.endorsing));
        let reason =
            |finding| Reason::new(&Ballot { source, finding, weight: 1.0 }, &index.cases.features, &index.classes);
        findings.into_iter().map(reason).collect()
    }

    /// The options that it was trained with.
    pub fn settings(&self) -> &ClassifierSettings {
        &self.settings
    }

    /// The training cases.
    pub fn cases(&self) -> &Cases {
        &self.cases
    }

    /// The names of the classes, sorted.
    pub fn classes(&self) -> &[String] {
        &self.base.index.classes
    }

    /// The class of each training case, as an index into [`classes`](Self::classes).
    pub fn labels(&self) -> &[u32] {
        &self.base.index.labels
    }

    pub(crate) fn referee(&self) -> &Referee<Understudy> {
        &self.referee
    }

    /// The agents of a committee; none for the other methods.
    pub(crate) fn agents(&self) -> &[AgentCases] {
        &self.agents
    }
}

impl std::fmt::Debug for Classifier {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Classifier")
            .field("settings", &self.settings)
            .field("cases", &self.cases.rows())
            .finish_non_exhaustive()
    }
}
