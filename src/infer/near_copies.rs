//! Finds out whether cases come in near copies or runs, as repeated measurements of one subject do.

use std::collections::BTreeSet;

use super::trend::trend;
use super::{CaseBase, Known};
use crate::learn::lists::typical_size;
use crate::learn::spread_evenly;
use crate::score::Reach;
use crate::{Progress, Result};

const QUERIES: usize = 300;
/// Fewer cases show such a pattern by chance.
const LEAST_CASES: usize = 60;
/// The ranks of the neighbours that the nearest is compared with.
const RANKS: [usize; 5] = [3, 6, 12, 24, 48];

/// Whether a case's nearest neighbour predicts it far better than the others do.
///
/// So it does for a smooth target with little noise. But there the misses keep growing with the rank of the neighbour,
/// and with near copies they jump and then level off.
pub fn has_near_copies(base: &CaseBase, progress: &Progress) -> Result<bool> {
    let size = base.problem.size();
    if size < LEAST_CASES {
        return Ok(false);
    }
    let cases = spread_evenly(&(0..size).collect::<Vec<_>>(), QUERIES);
    let ranks = || RANKS.into_iter().filter(|rank| 4 * rank < size / 2);
    let length = 4 * ranks().max().unwrap_or(1);
    let lists = base.nearest(&base.own_probes(cases.iter().copied()), Reach::Count(length), progress)?;

    // Without their trend, the labels of unrelated cases differ about as much at any distance.
    let Known { table, labels, .. } = &base.known;
    let listed = lists.iter().flatten().map(|near| near.case as usize).chain(cases.iter().copied());
    let rows = Vec::from_iter(BTreeSet::from_iter(listed.map(|case| base.problem.rows[case])));
    let expected = trend(table, |row| labels[row], &Vec::from_iter(0..size), &rows);
    let residual = |case: usize| {
        let row = base.problem.rows[case];
        labels[row] - expected[rows.partition_point(|&other| other < row)]
    };
    let miss = |rank: usize| {
        let misses =
            cases.iter().zip(&lists).map(|(&case, list)| residual(case) - residual(list[rank - 1].case as usize));
        typical_size(&misses.map(|miss| miss as f32).collect::<Vec<_>>())
    };
    Ok(ranks().any(|rank| miss(1) < 0.5 * miss(rank) && miss(4 * rank) < 1.25 * miss(rank)))
}
