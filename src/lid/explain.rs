//! An answer with all that stands behind it, in names and plain numbers.

use indexmap::IndexMap;
use serde::Serialize;

use super::answer::{Answer, Reason};
use super::case_base::CaseBase;
use super::case_set::count;
use super::decision::Source;
use super::step::essential;
use crate::cases::{Cases, Table, cells_of};

/// The cases that an explanation shows, unless another number is asked for.
pub const COMPARABLES: usize = 6;

/// Why a query got its class.
#[derive(Clone, Debug, Serialize)]
pub struct ClassExplanation<'a> {
    /// How it was classified.
    pub method: String,
    /// The class, and the term that explains it.
    #[serde(flatten)]
    pub reason: Reason<'a>,
    /// See [`Answer::is_ambiguous`].
    pub ambiguous: bool,
    /// See [`Answer::status`].
    pub status: &'static str,
    /// The attributes in which the query lies outside the cases.
    pub outside: Vec<String>,
    /// See [`Answer::set`].
    pub set: Vec<&'a str>,
    /// See [`Answer::probabilities`].
    pub probabilities: IndexMap<&'a str, f64>,
    /// Whether held-out cases stand behind the set and the probabilities.
    pub calibrated: bool,
    /// See [`Answer::class_counts`].
    pub class_counts: IndexMap<&'a str, u32>,
    /// What each condition of the term leaves of the cases. Empty for a committee.
    pub narrowing: Vec<Narrowing>,
    /// The cases that the term subsumes. `None` for a committee, whose cases are private.
    pub discriminatory_set: Option<Vec<Member<'a>>>,
    /// Every term that had a say.
    pub votes: Vec<Reason<'a>>,
    /// What the query has for each attribute.
    pub query: IndexMap<String, Option<String>>,
    /// Under a learned measure, the nearest cases, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub voters: Vec<Voter<'a>>,
    /// For CCBI, one for each class that the set lacks, the likeliest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclusions: Option<Vec<Exclusion<'a>>>,
    /// Without one, the cases of the discriminatory set that are nearest to the query, with their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub precedents: Vec<Member<'a>>,
}

impl ClassExplanation<'_> {
    /// The same with so many `precedents`, given each row's distance from the query.
    pub(super) fn with_precedents(
        mut self,
        cases: &Cases,
        distances: impl Iterator<Item = (u32, f32)>,
        count: usize,
    ) -> Self {
        let mut by_row = vec![0.0; cases.rows()];
        distances.for_each(|(row, distance)| by_row[row as usize] = distance);
        let mut members: Vec<&Member> = self.discriminatory_set.iter().flatten().collect();
        members.sort_by(|a, b| f32::total_cmp(&by_row[a.row], &by_row[b.row]));
        let nearest = members.into_iter().take(count).map(|member| Member {
            values: cases.attributes.texts(member.row),
            kept: cases.kept_texts(member.row),
            ..member.clone()
        });
        self.precedents = nearest.collect();
        self
    }
}

/// A class that a credible set lacks, with the case that speaks most against it.
#[derive(Clone, Debug, Serialize)]
pub struct Exclusion<'a> {
    /// The class.
    pub class: &'a str,
    /// The cases whose label is less like it than the profile allows. With none, calibration left it out.
    pub excluding_cases: u32,
    /// The case's row of the model's cases.
    #[serde(skip)]
    pub row: usize,
    /// The case's identifier, or its line in the file.
    pub id: String,
    /// The case's class.
    pub case_class: &'a str,
    /// The case's similarity to the query.
    pub similarity: f64,
    /// How like the class is to the case's.
    pub solution_similarity: f64,
    /// The least solution similarity of the pairs of cases that are about as similar.
    pub profile: f64,
    /// The share of those pairs whose labels are no more alike than these two.
    pub share_of_pairs: f64,
    /// What the case has for each attribute.
    pub values: IndexMap<String, Option<String>>,
}

/// A case that had a say under a learned measure.
#[derive(Clone, Debug, Serialize)]
pub struct Voter<'a> {
    /// Its row of the model's cases.
    #[serde(skip)]
    pub row: usize,
    /// Its identifier, or its line in the file.
    pub id: String,
    /// Its class.
    pub class: &'a str,
    /// Its similarity to the query.
    pub similarity: f64,
    /// Its share of the vote.
    pub weight: f64,
    /// What it has for each attribute.
    pub values: IndexMap<String, Option<String>>,
    /// Its columns that are kept to be shown.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub kept: IndexMap<String, Option<String>>,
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
    /// Its row of the model's cases.
    #[serde(skip)]
    pub row: usize,
    /// Its identifier, or its line in the file.
    pub id: String,
    /// Its class.
    pub class: &'a str,
    /// Among the `precedents`, what it has for each attribute.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<String, Option<String>>,
    /// And in its columns that are kept to be shown.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub kept: IndexMap<String, Option<String>>,
}

/// Spells out the answer to a row of the `queries`. `base` has the `cases`.
pub(super) fn spell_out<'a>(
    method: String,
    base: &'a CaseBase,
    cases: &Cases,
    answer: &Answer,
    queries: &Table,
    row: usize,
) -> ClassExplanation<'a> {
    let index = &*base.index;
    let (decision, finding) = (&answer.decision, answer.finding());
    let is_private = matches!(decision.ballots[0].source, Source::Agent(_));
    let mut narrowing = Vec::new();
    let mut set = base.members.clone();
    for step in essential(&finding.steps, &answer.features).filter(|_| !is_private) {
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
    let member = |row: u32| Member {
        id: cases.ids.text(row as usize).unwrap_or_default(),
        class: &index.classes[index.labels[row as usize] as usize],
        row: row as usize,
        values: IndexMap::new(),
        kept: IndexMap::new(),
    };
    let reason = |ballot| Reason::new(ballot, &answer.features, &index.classes);
    ClassExplanation {
        method,
        reason: reason(&decision.ballots[decision.chosen]),
        ambiguous: answer.is_ambiguous(),
        status: answer.status(),
        outside: cases.attributes.names_at(&answer.verdict().outside),
        set: answer.verdict().set.iter().map(|&class| index.classes[class as usize].as_str()).collect(),
        probabilities: answer.probabilities_among(&index.classes).into_iter().collect(),
        class_counts: answer.counts_among(&index.classes).into_iter().collect(),
        narrowing,
        discriminatory_set: (!is_private).then(|| index.rows_of(&set).into_iter().map(member).collect()),
        votes: decision.ballots.iter().map(reason).collect(),
        query: queries.texts(row),
        voters: Vec::new(),
        exclusions: None,
        calibrated: true,
        precedents: Vec::new(),
    }
}
