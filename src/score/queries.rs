//! Queries, and what their similarities to the cases say about them.

use std::cmp::Reverse;

use super::Problem;
use crate::measure::{FixedMeasure, Probe};

/// Queries as the kernels see them.
#[derive(Clone, Debug)]
pub struct Probes {
    /// Attribute by attribute.
    pub columns: Vec<Vec<Probe>>,
    /// For each query the case that it leaves out; empty for outside queries.
    left_out: Vec<usize>,
}

/// A case near a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbour {
    /// Its place in the problem's order.
    pub case: u32,
    pub similarity: u16,
}

/// Which cases are near a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// So many of the most similar, best first. Among equals the earlier row of the table wins.
    Count(usize),
    /// Every case whose similarity is less than this far below the query's best, in the problem's order.
    Within(u32),
}

impl Probes {
    /// Queries that are not cases, from `Measure::probes`.
    pub fn outside(columns: Vec<Vec<Probe>>) -> Probes {
        Probes { columns, left_out: Vec::new() }
    }

    /// The cases at some places in the problem's order. Each leaves itself out.
    pub fn of_cases(problem: &Problem, measure: &FixedMeasure, cases: impl IntoIterator<Item = usize>) -> Probes {
        let left_out: Vec<usize> = cases.into_iter().collect();
        Probes { columns: measure.probes_of(&problem.cases, left_out.iter().copied()), left_out }
    }

    /// The number of queries.
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    pub(super) fn left_out(&self, query: usize) -> Option<usize> {
        self.left_out.get(query).copied()
    }

    /// A query's row of similarities, less the case that it leaves out.
    fn others(&self, query: usize, row: &[u16]) -> impl Iterator<Item = Neighbour> {
        let own = self.left_out(query).unwrap_or(row.len());
        let before = row[..own].iter().zip(0..);
        let after = row.get(own + 1..).unwrap_or_default().iter().zip(own as u32 + 1..);
        before.chain(after).map(|(&similarity, case)| Neighbour { case, similarity })
    }

    /// A query's nearest cases, from its row of similarities.
    pub(super) fn nearest(&self, query: usize, row: &[u16], problem: &Problem, reach: Reach) -> Vec<Neighbour> {
        let others = || self.others(query, row);
        match reach {
            Reach::Count(count) => {
                let keys = others().map(|near| (Reverse(near.similarity), problem.rows[near.case as usize], near.case));
                least(keys, count)
                    .into_iter()
                    .map(|(Reverse(similarity), _, case)| Neighbour { case, similarity })
                    .collect()
            }
            Reach::Within(limit) => {
                let best = others().map(|near| near.similarity).fold(0, u16::max);
                let floor = (u32::from(best) + 1).saturating_sub(limit) as u16;
                let near = row.iter().enumerate().filter(|&(_, &similarity)| similarity >= floor);
                let near = near.filter(|&(case, _)| Some(case) != self.left_out(query));
                near.map(|(case, &similarity)| Neighbour { case: case as u32, similarity }).collect()
            }
        }
    }

    /// A query's credible set, from its row of similarities.
    pub(super) fn credible_set(&self, query: usize, row: &[u16], problem: &Problem, radii: &[u32]) -> [i64; 2] {
        self.others(query, row).fold([i64::MIN, i64::MAX], |[lower, upper], other| {
            let label = i64::from(problem.ranks.labels[other.case as usize]);
            let radius = i64::from(radii[problem.bins.of(other.similarity.into())]);
            [lower.max(label - radius), upper.min(label + radius)]
        })
    }
}

/// The `count` least of some keys, least first, in time that is linear in the keys.
pub fn least<K: Ord + Copy>(keys: impl IntoIterator<Item = K>, count: usize) -> Vec<K> {
    let mut least = Least::new(count);
    keys.into_iter().for_each(|key| {
        if least.offer(key) {
            least.tighten();
        }
    });
    least.sorted()
}

/// The `count` least of the keys that it is offered.
pub(super) struct Least<K> {
    count: usize,
    kept: Vec<K>,
    /// The least key that was dropped.
    bound: Option<K>,
}

impl<K: Ord + Copy> Least<K> {
    pub fn new(count: usize) -> Least<K> {
        Least { count, kept: Vec::with_capacity(128), bound: None }
    }

    #[inline]
    pub fn admits(&self, key: K) -> bool {
        self.bound.is_none_or(|bound| key < bound)
    }

    /// Keeps a key if it may be among the least, and says whether it did.
    #[inline]
    pub fn offer(&mut self, key: K) -> bool {
        let is_admitted = self.admits(key);
        if is_admitted {
            self.kept.push(key);
        }
        is_admitted
    }

    /// Drops the surplus once it is large enough to repay that, and then gives the new bound on the keys.
    #[inline]
    pub fn tighten(&mut self) -> Option<K> {
        if self.kept.len().saturating_sub(self.count) <= self.count / 2 {
            return None;
        }
        self.bound = Some(*self.kept.select_nth_unstable(self.count).1);
        self.kept.truncate(self.count);
        self.bound
    }

    pub fn sorted(mut self) -> Vec<K> {
        self.kept.sort_unstable();
        self.kept.truncate(self.count);
        self.kept
    }
}
