//! Rows that only repeat others.
//!
//! A case whose twin is among its neighbours is predicted perfectly, and a new query is not. But where the attributes
//! have few values, cases meet by chance, and how often each label comes is then information. So the rows of one
//! problem are reduced to the fewest that keep the shares of its labels: labels a, a, a, a, b, b become a, a, b.
//! A problem that repeats much more often than most do may simply be common. Queries would repeat it too, so its
//! rows stay.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::cases::Cases;

/// So many equal rows are no accident: on their own they vouch for a confidence of 90%.
const COMMON: usize = 9;

/// A row as digests of its problem and its label. Equal rows sort together, the earliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Digested {
    problem: u64,
    label: u64,
    row: usize,
}

fn mix(digest: u64, key: u64) -> u64 {
    xxh3_64_with_seed(&key.to_le_bytes(), digest)
}

fn sorted(cases: &Cases, rows: impl Iterator<Item = usize>) -> Vec<Digested> {
    let label = cases.target.keys();
    let mut digested: Vec<Digested> = rows.map(|row| Digested { problem: 0, label: label(row), row }).collect();
    for column in cases.attributes.columns() {
        let key = column.keys();
        digested.iter_mut().for_each(|one| one.problem = mix(one.problem, key(one.row)));
    }
    digested.sort_unstable();
    digested
}

/// Some rows in an order that looks random, and depends only on what they hold. Models rely on it staying the same.
pub fn in_mixed_order(cases: &Cases, rows: &[usize]) -> Vec<usize> {
    let mut digested = sorted(cases, rows.iter().copied());
    for problem in digested.chunk_by_mut(|a, b| a.problem == b.problem) {
        problem.iter_mut().zip(0..).for_each(|(one, occurrence)| one.problem = mix(one.problem, occurrence));
    }
    digested.sort_unstable();
    digested.iter().map(|one| one.row).collect()
}

fn common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// The equal rows among some cases.
#[derive(Default)]
pub struct Repeats {
    /// The rows that can be left out, in rising order, each with the earlier one that stands for it.
    pub copies: Vec<(usize, usize)>,
    /// The rows of common problems that have only one label.
    pub common: Vec<usize>,
}

impl Repeats {
    pub fn of(cases: &Cases) -> Repeats {
        let rows = sorted(cases, 0..cases.rows());
        let problems = || rows.chunk_by(|a, b| a.problem == b.problem);
        let same_label = |a: &Digested, b: &Digested| a.label == b.label;
        let times = |problem: &[Digested]| problem.chunk_by(same_label).map(<[_]>::len).fold(0, common_divisor);
        let mut all_times: Vec<usize> = problems().map(times).collect();
        all_times.sort_unstable();
        let usual_times = all_times.get(all_times.len() / 2).copied().unwrap_or(1);
        let times_of_file = all_times.into_iter().fold(0, common_divisor);
        let mut repeats = Repeats::default();
        for problem in problems() {
            let times = Some(times(problem)).filter(|&times| times < COMMON * usual_times).unwrap_or(times_of_file);
            for equal in problem.chunk_by(same_label) {
                let (kept, copies) = equal.split_at(equal.len() / times);
                repeats.copies.extend(copies.iter().zip(kept.iter().cycle()).map(|(copy, kept)| (copy.row, kept.row)));
                if kept.len() > 1 && equal.len() == problem.len() {
                    repeats.common.extend(kept.iter().map(|one| one.row));
                }
            }
        }
        repeats.copies.sort_unstable();
        repeats
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::{Column, Table};

    #[test]
    fn a_problem_keeps_the_shares_of_its_labels() {
        let problems =
            Column::numbers("x", vec![1.0, 1.0, 1.0, 1.0, 1.0, 1.0, f64::NAN, f64::NAN, 0.0, -0.0, 0.0, 2.0]);
        let labels = Column::numbers("y", vec![5.0, 5.0, 6.0, 5.0, 6.0, 5.0, 7.0, 7.0, 8.0, 9.0, 8.0, 5.0]);
        let repeats = Repeats::of(&Cases::new(Table::new(vec![problems]).unwrap(), labels).unwrap());
        assert_eq!(repeats.copies, [(3, 0), (4, 2), (5, 1), (7, 6)]);
    }
}
