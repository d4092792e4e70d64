//! Training and asking a classifier.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::answer::{Answer, Ballot, Reason, Source};
use super::case_base::CaseBase;
use super::descriptions::Descriptions;
use super::search::search;
use super::settings::{ClassifierMethod, ClassifierSettings};
use super::solver::{AgentCases, Solver};
use crate::cases::{Cases, Table};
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
#[derive(Clone, Debug)]
pub struct Classifier {
    pub(super) settings: ClassifierSettings,
    pub(super) cases: Cases,
    pub(super) agents: Vec<AgentCases>,
    pub(super) base: CaseBase,
    pub(super) solver: Solver,
}

impl Classifier {
    /// Indexes the cases; `c-lid` also finds its patterns, and `committee` deals the cases out.
    pub fn train(cases: Cases, settings: &ClassifierSettings, progress: &Progress) -> Result<Classifier> {
        settings.check()?;
        let base = CaseBase::new(&cases)?;
        let (solver, agents) = Solver::train(&base, settings, progress)?;
        Ok(Classifier { settings: settings.clone(), cases, agents, base, solver })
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
        Ok(Classifier { solver: Solver::committee(&base, &agents), settings, cases, agents, base })
    }

    /// One answer for each query, which does not depend on the other queries.
    ///
    /// Columns, paths and symbols are matched by name. A table needs all the model's columns, while a path that nested
    /// queries lack is unknown. Queries in one call share their work, so a batch is much faster than a loop.
    pub fn classify(&self, queries: &Table) -> Result<Vec<Answer>> {
        self.classify_rows(self.arranged(queries)?.as_ref(), 0..queries.rows())
    }

    /// Flat queries get the columns, types and spelling of the cases, if those are flat too.
    pub(super) fn arranged<'a>(&self, queries: &'a Table) -> Result<Cow<'a, Table>> {
        let cases = &self.cases.attributes;
        if queries.is_nested() || cases.is_nested() {
            return Ok(Cow::Borrowed(queries));
        }
        queries.arranged_like(cases).map(Cow::Owned)
    }

    /// The answers for those of the given rows that there are.
    pub(super) fn classify_rows(&self, queries: &Table, rows: Range<usize>) -> Result<Vec<Answer>> {
        let queries = Descriptions::of_queries(&self.base.index.cases.features, queries)?;
        let rows: Vec<u32> = (rows.start..rows.end.min(queries.rows())).map(|row| row as u32).collect();
        Ok(self.solver.answer(&self.base, &self.settings, &queries, &rows))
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
                let reached = search(&self.base, self.settings.conditions, &index.cases, &rows);
                (Source::Lid, reached.into_iter().map(|(finding, _)| Arc::new(finding)).collect())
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

    /// The agents of a committee; none for the other methods.
    pub(crate) fn agents(&self) -> &[AgentCases] {
        &self.agents
    }
}
