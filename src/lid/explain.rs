//! An answer with all that stands behind it, in names and plain numbers.

use std::ops::Range;

use indexmap::IndexMap;
use serde::Serialize;

use super::answer::{Answer, Reason};
use super::case_set::count;
use super::classifier::Classifier;
use super::settings::ClassifierMethod;
use super::step::essential;
use crate::Result;
use crate::cases::{Table, cells_of};

/// Why a query got its class.
#[derive(Clone, Debug, Serialize)]
pub struct ClassExplanation<'a> {
    /// How it was classified.
    pub method: ClassifierMethod,
    /// The class, and the term that explains it.
    #[serde(flatten)]
    pub reason: Reason<'a>,
    /// See [`Answer::is_ambiguous`].
    pub ambiguous: bool,
    /// See [`Answer::probabilities`].
    pub probabilities: IndexMap<&'a str, f64>,
    /// See [`Answer::class_counts`].
    pub class_counts: IndexMap<&'a str, u32>,
    /// What each condition of the term leaves of the cases. Empty for a committee.
    pub narrowing: Vec<Narrowing>,
    /// The cases that the term subsumes. `None` for a committee, whose cases are private.
    pub discriminatory_set: Option<Vec<Member<'a>>>,
    /// Every term that had a say.
    pub votes: Vec<Reason<'a>>,
}

/// The cases that satisfy a condition and all before it.
#[derive(Clone, Debug, Serialize)]
pub struct Narrowing {
    /// The condition.
    pub condition: String,
    /// What the query has for its feature.
    pub query: Vec<String>,
    /// The cases that are left.
    pub cases: u32,
    /// Those of them that have the answer's class.
    pub endorsing: u32,
}

/// A case of a discriminatory set.
#[derive(Clone, Debug, Serialize)]
pub struct Member<'a> {
    /// Its identifier, or its line in the file.
    pub id: String,
    /// Its class.
    pub class: &'a str,
}

impl Classifier {
    /// Answers some `rows` of the queries like [`classify`](Self::classify), and says why. An explanation may list all
    /// the cases, so each is made only when it is taken.
    pub fn explain<'a>(
        &'a self,
        queries: &'a Table,
        rows: Range<usize>,
    ) -> Result<impl Iterator<Item = ClassExplanation<'a>>> {
        let queries = self.arranged(queries)?;
        let answers = self.classify_rows(&queries, rows.clone())?;
        Ok(answers.into_iter().zip(rows).map(move |(answer, row)| self.spell_out(&answer, &queries, row)))
    }

    fn spell_out(&self, answer: &Answer, queries: &Table, row: usize) -> ClassExplanation<'_> {
        let index = &*self.base.index;
        let finding = answer.finding();
        let rows = self.discriminatory_set(answer);
        let mut narrowing = Vec::new();
        let mut set = self.base.members.clone();
        for step in essential(&finding.steps, &answer.features).filter(|_| rows.is_some()) {
            set = index.narrow(&set, step);
            let condition = step.named(&answer.features);
            let own = queries.features().filter(|(column, _)| column.name == condition.feature);
            narrowing.push(Narrowing {
                condition: condition.to_string(),
                query: own
                    .flat_map(|(column, owners)| cells_of(owners, row).filter_map(|cell| column.text(cell)))
                    .collect(),
                cases: count(set.chunks()),
                endorsing: set.count_of(finding.class),
            });
        }
        let member = |row: usize| Member {
            id: self.cases.ids.text(row).unwrap_or_default(),
            class: &index.classes[index.labels[row] as usize],
        };
        let reason = |ballot| Reason::new(ballot, &answer.features, &index.classes);
        ClassExplanation {
            method: self.settings.method,
            reason: reason(&answer.ballots[answer.chosen]),
            ambiguous: answer.is_ambiguous(),
            probabilities: answer.shares_among(&index.classes).into_iter().collect(),
            class_counts: answer.counts_among(&index.classes).into_iter().collect(),
            narrowing,
            discriminatory_set: rows.map(|rows| rows.into_iter().map(member).collect()),
            votes: answer.ballots.iter().map(reason).collect(),
        }
    }
}
