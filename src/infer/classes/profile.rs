//! How alike the solutions of the pairs in each bin are. The paper's profile is the least of each bin; the rest says
//! how strongly a case speaks against a solution that it does not exclude.

use serde::{Deserialize, Serialize};

use crate::cases::{FULL_LENGTH, Solutions};
use crate::infer::{CaseBase, Effort};
use crate::learn::spread_evenly;
use crate::score::{Bins, Problem};
use crate::{Progress, Result};

/// In a hurry, only the pairs of so many queries are counted.
const HURRIED_QUERIES: usize = 5_000;
/// The most counts of tallies that are held at once.
const COUNTS_AT_ONCE: usize = 1 << 22;

/// The queries whose tallies are held at once.
pub fn tallies_at_once(problem: &Problem) -> usize {
    (COUNTS_AT_ONCE / problem.tally_size()).next_multiple_of(32)
}

/// As a model stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SolutionProfile {
    pub bins: Bins,
    /// For each bin, the lengths of its pairs' distances in rising order, each with the number of those pairs.
    pairs: Vec<Vec<(u64, u64)>>,
}

impl SolutionProfile {
    /// The cases that are asked as queries, of so many.
    pub fn queries(cases: usize, effort: Effort) -> usize {
        if effort == Effort::Hurried { cases.min(HURRIED_QUERIES) } else { cases }
    }

    /// Counts the pairs of cases whose labels are solutions.
    pub fn count(base: &CaseBase, solutions: &Solutions, effort: Effort, progress: &Progress) -> Result<Self> {
        let problem = &*base.problem;
        let bins = problem.bins.count();
        let cases: Vec<usize> = (0..problem.size()).collect();
        let mut by_distance = vec![0u64; solutions.distances() * bins];
        for cases in spread_evenly(&cases, Self::queries(cases.len(), effort)).chunks(tallies_at_once(problem)) {
            let tallies = base.scorer.tallies(&base.fixed, &base.own_probes(cases.iter().copied()), progress)?;
            for (&case, tally) in cases.iter().zip(tallies) {
                let distances = solutions.distances_from(problem.ranks.labels[case] as usize);
                for (&distance, counts) in distances.iter().zip(tally.chunks(bins)) {
                    let sums = &mut by_distance[distance as usize * bins..];
                    sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum += u64::from(count));
                }
            }
        }
        let of_bin = |bin: usize| {
            let counts = by_distance[bin..].iter().step_by(bins).zip(0..).filter(|&(&pairs, _)| pairs > 0);
            counts.map(|(&pairs, distance)| (solutions.length(distance), pairs)).collect()
        };
        Ok(SolutionProfile { bins: problem.bins.clone(), pairs: (0..bins).map(of_bin).collect() })
    }

    /// Whether what was read can be a profile.
    pub fn is_whole(&self) -> bool {
        let is_whole = |pairs: &Vec<(u64, u64)>| {
            pairs.is_sorted_by(|a, b| a.0 < b.0) && pairs.iter().all(|&(length, _)| length <= FULL_LENGTH)
        };
        self.pairs.len() == self.bins.count() && self.pairs.iter().all(is_whole)
    }

    /// For each bin the least solution similarity of its pairs, or 1 if it is empty.
    pub fn least(&self) -> Vec<f64> {
        let longest = self.pairs.iter().map(|pairs| pairs.last().map_or(0, |&(length, _)| length));
        longest.map(|length| (FULL_LENGTH - length) as f64 / FULL_LENGTH as f64).collect()
    }

    /// For each distance among some solutions, the pairs of a bin that are at least so far apart.
    pub fn pairs_from(&self, bin: usize, solutions: &Solutions) -> Vec<f64> {
        let mut farthest_first = self.pairs[bin].iter().rev().peekable();
        let mut sum = 0.0;
        let mut sums = vec![0.0; solutions.distances()];
        for distance in (0..sums.len()).rev() {
            while let Some(&(_, pairs)) = farthest_first.next_if(|pair| pair.0 >= solutions.length(distance as u32)) {
                sum += pairs as f64;
            }
            sums[distance] = sum;
        }
        sums
    }
}
