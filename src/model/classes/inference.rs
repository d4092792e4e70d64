//! Either way to infer classes under a measure.

use super::stored::{FittedClasses, StoredClasses};
use crate::cases::{Cases, Column, Labels, Table};
use crate::infer::{Answering, Ballot, CaseBase, CredibleClasses, Evidence, Known, Vote};
use crate::learn::lists::{Classes, LIST};
use crate::lid::classes_of;
use crate::measure::SolutionSimilarity;
use crate::score::{Backend, Bins, Neighbour, Reach};
use crate::{Progress, Result};

/// The cases' classes as solutions, in the order of a classifier.
pub fn solution_labels(cases: &Cases, similarity: Option<&SolutionSimilarity>) -> Result<Labels> {
    let (names, labels) = classes_of(&cases.target);
    let distinct = Column::symbols(&cases.target.name, names.iter().map(|name| Some(name.as_str())));
    let distinct = Column { notation: cases.target.notation.clone(), ..distinct };
    let solutions = similarity.unwrap_or(&SolutionSimilarity::default()).bind(&distinct)?;
    Ok(Labels::of_solutions(solutions.into(), labels))
}

impl StoredClasses {
    /// Some rows on a backend, with their classes as solutions.
    pub(super) fn solutions_at(&self, rows: &[usize], bins: &Bins, backend: &Backend) -> Result<CaseBase> {
        let labels = solution_labels(&self.cases, self.settings.solution_similarity.as_ref())?;
        CaseBase::of_solutions(self.attributes_of(rows), labels.select(rows), &self.measure, bins.clone(), backend)
    }
}

#[derive(Clone)]
pub enum ClassInference {
    Weighted(Vote),
    Credible(CredibleClasses),
}

impl ClassInference {
    /// Puts some `rows` of a model's cases on a backend. `classes` are those of all its cases.
    pub(super) fn new(stored: &StoredClasses, classes: &Classes, rows: &[usize], backend: &Backend) -> Result<Self> {
        match &stored.fitted {
            FittedClasses::Weighted(fit) => {
                let known = Known::unlabelled(stored.attributes_of(rows));
                let base = CaseBase::new(known, &stored.measure, Bins::default(), backend)?;
                Vote::new(base, classes.select(rows), fit.clone()).map(ClassInference::Weighted)
            }
            FittedClasses::Profile(profile) => {
                let base = stored.solutions_at(rows, &profile.bins, backend)?;
                CredibleClasses::new(base, profile.clone()).map(ClassInference::Credible)
            }
        }
    }

    pub fn base(&self) -> &CaseBase {
        match self {
            ClassInference::Weighted(vote) => &vote.base,
            ClassInference::Credible(credible) => &credible.base,
        }
    }

    /// Each query's evidence, and its nearest cases. In CCBI they do not vote, and only suggest a term.
    pub fn evidence_and_cases(&self, queries: &Table, progress: &Progress) -> Result<Vec<(Evidence, Vec<Ballot>)>> {
        let credible = match self {
            ClassInference::Weighted(vote) => return vote.votes(queries, progress),
            ClassInference::Credible(credible) => credible,
        };
        let base = &credible.base;
        let evidence = credible.evidence(queries, progress)?;
        let lists = base.nearest(&base.probes(queries), Reach::Count(LIST), &Progress::default())?;
        let ballots = |list: Vec<Neighbour>| {
            let weight = 1.0 / list.len() as f32;
            let row = |near: &Neighbour| base.problem.rows[near.case as usize];
            list.iter().map(|near| Ballot { row: row(near), similarity: near.similarity, weight }).collect()
        };
        Ok(evidence.into_iter().zip(lists.into_iter().map(ballots)).collect())
    }
}

impl Answering for ClassInference {
    type Answer = Evidence;

    fn among(&self, places: &[usize]) -> Result<ClassInference> {
        match self {
            ClassInference::Weighted(vote) => vote.among(places).map(ClassInference::Weighted),
            ClassInference::Credible(credible) => credible.among(places).map(ClassInference::Credible),
        }
    }

    fn answers(&self, queries: &Table, progress: &Progress) -> Result<Vec<Evidence>> {
        match self {
            ClassInference::Weighted(vote) => vote.answers(queries, progress),
            ClassInference::Credible(credible) => credible.answers(queries, progress),
        }
    }
}
