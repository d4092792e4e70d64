//! The errors of a population on short lists.

use rayon::prelude::*;

use super::Problem;
use super::weights::weight;
use crate::measure::FixedMeasure;

/// A case as a query, with some other cases. All are places in the problem's order.
#[derive(Clone, Debug)]
pub struct ShortList {
    pub query: usize,
    pub cases: Vec<usize>,
    /// How far each case's label lies from the query's, in steps of the caller's choice.
    pub misses: Vec<i16>,
}

/// An individual: for each attribute, the factor on its loss, in 256ths.
pub type Weighting = Vec<u16>;

/// For each individual, the summed size of the lists' weighted mean misses, in 256ths of a step.
pub fn list_errors(
    problem: &Problem,
    measure: &FixedMeasure,
    lists: &[ShortList],
    population: &[Weighting],
) -> Vec<u64> {
    let of_list = |list: &ShortList| {
        let losses_of = |attribute: usize| {
            let probe = |case: usize| measure.locals[attribute].probe(problem.cases.columns[attribute].codes[case]);
            let loss =
                |&case: &usize| measure.similarity_of_loss(measure.loss(attribute, probe(list.query), probe(case)));
            list.cases.iter().map(|case| (crate::measure::ONE - loss(case)) as u16).collect()
        };
        let losses: Vec<Vec<u16>> = (0..measure.locals.len()).map(losses_of).collect();
        population.iter().map(|weighting| error(&losses, weighting, &list.misses)).collect()
    };
    let add = |sums: Vec<u64>, more: Vec<u64>| sums.iter().zip(more).map(|(sum, more)| sum + more).collect();
    lists.par_iter().with_min_len(64).map(of_list).reduce(|| vec![0; population.len()], add)
}

fn error(losses: &[Vec<u16>], weighting: &[u16], misses: &[i16]) -> u64 {
    let mut totals = vec![0u32; misses.len()];
    for (losses, &factor) in losses.iter().zip(weighting) {
        totals.iter_mut().zip(losses).for_each(|(total, &loss)| *total += (u32::from(loss) * u32::from(factor)) >> 8);
    }
    let least = totals.iter().copied().min().unwrap_or(0);
    let (mut weights, mut weighted) = (0, 0);
    for (total, &miss) in totals.iter().zip(misses) {
        let weight = i64::from(weight(total - least));
        weights += weight;
        weighted += weight * i64::from(miss);
    }
    (256 * weighted / weights.max(1)).unsigned_abs()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::{Column, Labels, Table};
    use crate::measure::Measure;
    use crate::score::Bins;

    #[test]
    fn an_error_is_the_weighted_mean_miss_under_each_weighting() {
        // Case 1 differs from the query only in `a`, and case 2 only in `b`, each by half of all similarity.
        let columns =
            [("a", [0.0, 1.0, 0.0]), ("b", [0.0, 0.0, 1.0])].map(|(name, cells)| Column::numbers(name, cells.into()));
        let table = Table::new(columns.into()).unwrap();
        let problem = Problem::new(&table, Labels::on_grid(&[0.0; 3]), Bins::default(), None);
        let measure = Measure::uniform(&table).quantise(&problem.cases).unwrap();
        let lists = [ShortList { query: 0, cases: vec![1, 2], misses: vec![90, -30] }];
        // A factor of 8 on half the similarity is one 64th, which halves a weight.
        let population = [vec![256, 256], vec![256, 0], vec![0, 256], vec![8, 0]];
        assert_eq!(list_errors(&problem, &measure, &lists, &population), [30, 30, 90, 10].map(|error| 256 * error));
    }
}
