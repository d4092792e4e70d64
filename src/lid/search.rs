//! Lazy Induction of Descriptions: from the empty term, add the query's best condition until the cases agree.
//!
//! Queries descend together for as long as they choose the same conditions, so each discriminatory set is scored once.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use rayon::prelude::*;

use super::candidates::{Candidate, candidates};
use super::case_base::Finding;
use super::case_base::{CaseBase, FEW_SYMBOLS};
use super::case_set::CaseSet;
use super::descriptions::Descriptions;
use super::settings::{Conditions, Grammar};
use super::step::Step;
use super::term::Test;
use crate::{Progress, Result};

/// The most conditions that the search adds. It bounds the time on classes that no short term tells apart.
pub const MAX_STEPS: usize = 256;

/// Less work than this, in queries and chunks of cases, is not worth offering to another thread.
const PARALLEL_WORK: usize = 64;

/// A term, with the places in the batch of the queries that reached it.
pub(super) type Reached = (Finding, Vec<u32>);

/// The term that each of the given queries reaches.
pub(super) fn solve(base: &CaseBase, grammar: Grammar, queries: &Descriptions, rows: &[u32]) -> Vec<Arc<Finding>> {
    let mut findings = vec![None; rows.len()];
    for (finding, places) in search(base, grammar, queries, rows) {
        let finding = Arc::new(finding);
        places.iter().for_each(|&place| findings[place as usize] = Some(finding.clone()));
    }
    findings.into_iter().flatten().collect()
}

/// The distinct terms that the given queries reach, sorted.
pub(super) fn search(base: &CaseBase, grammar: Grammar, queries: &Descriptions, rows: &[u32]) -> Vec<Reached> {
    Search::new(base, grammar, queries, rows).run()
}

/// The distinct terms that the given cases reach as queries, sorted. Each advances `progress` by one.
pub(super) fn search_cases(
    base: &CaseBase,
    grammar: Grammar,
    rows: &[u32],
    progress: &Progress,
) -> Result<Vec<Reached>> {
    let reached = Search { progress: Some(progress), ..Search::new(base, grammar, &base.index.cases, rows) }.run();
    progress.advance(0).map(|()| reached)
}

struct Search<'a> {
    base: &'a CaseBase,
    grammar: Grammar,
    /// If given, these rank the features, whatever the discriminatory set.
    feature_distances: Option<Vec<f64>>,
    queries: &'a Descriptions,
    rows: &'a [u32],
    /// Once this is stopped, the search ends with only some of its terms.
    progress: Option<&'a Progress>,
}

impl<'a> Search<'a> {
    fn new(base: &'a CaseBase, grammar: Grammar, queries: &'a Descriptions, rows: &'a [u32]) -> Self {
        let feature_distances = (grammar.conditions == Conditions::AllValues).then(|| all_values_distances(base));
        Search { base, grammar, feature_distances, queries, rows, progress: None }
    }

    fn run(&self) -> Vec<Reached> {
        self.descend(Vec::new(), &self.base.members, (0..self.rows.len() as u32).collect())
    }

    fn arrive(&self, steps: Vec<Step>, set: &CaseSet, places: Vec<u32>) -> Vec<Reached> {
        let _ = self.progress.map(|progress| progress.advance(places.len() as u64));
        vec![(self.base.finding(steps, set), places)]
    }

    fn descend(&self, steps: Vec<Step>, set: &CaseSet, places: Vec<u32>) -> Vec<Reached> {
        if self.progress.is_some_and(Progress::is_stopped) {
            return Vec::new();
        }
        if set.is_unanimous() || steps.len() == MAX_STEPS {
            return self.arrive(steps, set, places);
        }
        let choices = self.choose(&steps, set, &places);
        let groups: Vec<_> = choices.chunk_by(|one, next| one.0 == next.0).collect();
        let follow = |group: &[(Option<Step>, u32)]| {
            let places = group.iter().map(|&(_, place)| place).collect();
            match group[0].0 {
                Some(step) => self.descend([&steps[..], &[step]].concat(), &self.base.index.narrow(set, &step), places),
                None => self.arrive(steps.clone(), set, places),
            }
        };
        if groups.len() > 1 && places.len() + set.chunks().len() >= PARALLEL_WORK {
            groups.into_par_iter().flat_map_iter(follow).collect()
        } else {
            groups.into_iter().flat_map(follow).collect()
        }
    }

    /// Each query's best condition, if it has any, sorted by condition.
    fn choose(&self, steps: &[Step], set: &CaseSet, places: &[u32]) -> Vec<(Option<Step>, u32)> {
        let mut candidates = candidates(&self.base.index, set, self.grammar);
        if self.feature_distances.is_some() {
            // A fixed ranking would cut its best number again and again, and never reach the next feature.
            candidates
                .retain(|new| new.step.test.is_symbolic() || steps.iter().all(|old| old.feature != new.step.feature));
        }
        let by_feature = candidates.chunk_by(|one, next| one.step.feature == next.step.feature);
        let mut offers: Vec<_> = by_feature.filter_map(|all| Some((self.best(all.iter())?, all))).collect();
        offers.sort_unstable_by(|one, other| self.rank(one.0, other.0));

        let choose_for = |&place: &u32| {
            let mut chosen: Option<&Candidate> = None;
            for &(best, all) in &offers {
                if chosen.is_some_and(|chosen| self.rank(chosen, best).is_lt()) {
                    break;
                }
                let values = self.queries.values(self.rows[place as usize], best.step.feature);
                let found = if values.satisfy(&best.step.test) {
                    Some(best)
                } else if all.len() <= 2 * FEW_SYMBOLS {
                    self.best(all.iter().filter(|candidate| values.satisfy(&candidate.step.test)))
                } else {
                    // So many candidates can only be = conditions, in order.
                    let steps = values.symbols().map(|symbol| Step { test: Test::Is(symbol), ..best.step });
                    self.best(
                        steps.filter_map(|step| Some(&all[all.binary_search_by_key(&step, |one| one.step).ok()?])),
                    )
                };
                chosen = self.best(chosen.into_iter().chain(found));
            }
            (chosen.map(|candidate| candidate.step), place)
        };
        let mut choices: Vec<_> = places.iter().map(choose_for).collect();
        choices.sort_unstable_by_key(|choice| choice.0);
        choices
    }

    fn best<'c>(&self, candidates: impl Iterator<Item = &'c Candidate>) -> Option<&'c Candidate> {
        candidates.min_by(|one, other| self.rank(one, other))
    }

    /// Better first: by distance, then by coverage, then by column.
    #[inline]
    fn rank(&self, one: &Candidate, other: &Candidate) -> Ordering {
        let by_feature = self.feature_distances.as_ref().map_or(Ordering::Equal, |distances| {
            distances[one.step.feature as usize].total_cmp(&distances[other.step.feature as usize])
        });
        by_feature
            .then(one.distance.total_cmp(&other.distance))
            .then_with(|| (Reverse(one.coverage), one.step).cmp(&(Reverse(other.coverage), other.step)))
    }
}

/// For each feature, the distance between the classes and the partition of the whole base by the feature's value.
/// Unknown is a block of its own, as is each distinct set. A numeric feature has the distance of its best cut.
fn all_values_distances(base: &CaseBase) -> Vec<f64> {
    let index = &*base.index;
    let mut distances = vec![f64::INFINITY; index.cases.features.len()];
    for Candidate { step, distance, .. } in
        candidates(index, &base.members, Grammar { conditions: Conditions::Equal, min_support: 1 })
    {
        distances[step.feature as usize] = distance.min(distances[step.feature as usize]);
    }
    let rows = index.rows_of(&base.members);
    let (cases, classes) = index.entropies.blocks(base.class_counts.iter().map(|&(_, count)| count));
    for (feature, _) in (0..).zip(index.cases.features.iter()).filter(|(_, feature)| feature.symbols.is_some()) {
        let cell = |&row: &u32| (index.cases.values(row, feature).atoms, index.labels[row as usize]);
        let mut cells: Vec<_> = rows.iter().map(cell).collect();
        cells.sort_unstable();
        let size = |block: &[_]| block.len() as u32;
        let (_, partition) = index.entropies.blocks(cells.chunk_by(|one, next| one.0 == next.0).map(size));
        let (_, joint) = index.entropies.blocks(cells.chunk_by(|one, next| one == next).map(size));
        distances[feature as usize] = index.entropies.distance(cases, partition, classes, joint);
    }
    distances
}
