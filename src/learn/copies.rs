//! Rows that only repeat others.
//!
//! A case whose twin is among its neighbours is predicted perfectly, and a new query is not. But where the attributes
//! have few values, cases meet by chance, and how often each label comes is then information. So the rows of one
//! problem are reduced to the fewest that keep the shares of its labels: labels a, a, a, a, b, b become a, a, b.
//! A problem that repeats much more often than the whole file does is simply common. Queries will repeat it too, so
//! its rows stay.

use std::hash::{BuildHasher, Hasher};

use crate::cases::{Cases, Column, Values};

/// So many equal rows are no accident: on their own they vouch for a confidence of 90%.
const COMMON: usize = 9;

/// A cell as an integer that is equal for equal values.
fn key(column: &Column, row: usize) -> u64 {
    match &column.values {
        Values::Numbers(numbers) if numbers[row].is_nan() => u64::MAX,
        Values::Numbers(numbers) => (numbers[row] + 0.0).to_bits(),
        Values::Symbols(symbols) => symbols.codes[row].into(),
    }
}

fn common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// The rows that can be left out, in rising order. Of equal rows, the earlier stay.
pub fn copies(cases: &Cases) -> Vec<usize> {
    let problem = |row: usize| cases.attributes.columns().iter().map(move |column| key(column, row));
    let label = |row: usize| key(&cases.target, row);
    let hash = |row: usize| {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        problem(row).for_each(|key| hasher.write_u64(key));
        hasher.finish()
    };
    let mut rows: Vec<(u64, usize)> = (0..cases.rows()).map(|row| (hash(row), row)).collect();
    let by_problem = |a: &(u64, usize), b: &(u64, usize)| a.0.cmp(&b.0).then_with(|| problem(a.1).cmp(problem(b.1)));
    rows.sort_unstable_by(|a, b| by_problem(a, b).then_with(|| (label(a.1), a.1).cmp(&(label(b.1), b.1))));

    let problems = || rows.chunk_by(|a, b| by_problem(a, b).is_eq());
    let same_label = |a: &(u64, usize), b: &(u64, usize)| label(a.1) == label(b.1);
    let times = |problem: &[(u64, usize)]| problem.chunk_by(same_label).map(<[_]>::len).fold(0, common_divisor);
    let times_of_file = problems().map(times).fold(0, common_divisor);
    let mut copies = Vec::new();
    for problem in problems() {
        let times = Some(times(problem)).filter(|&times| times < COMMON * times_of_file).unwrap_or(times_of_file);
        let by_label = problem.chunk_by(same_label);
        copies.extend(by_label.flat_map(|equal| &equal[equal.len() / times..]).map(|&(_, row)| row));
    }
    copies.sort_unstable();
    copies
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::Table;

    #[test]
    fn a_problem_keeps_the_shares_of_its_labels() {
        let problems =
            Column::numbers("x", vec![1.0, 1.0, 1.0, 1.0, 1.0, 1.0, f64::NAN, f64::NAN, 0.0, -0.0, 0.0, 2.0]);
        let labels = Column::numbers("y", vec![5.0, 5.0, 6.0, 5.0, 6.0, 5.0, 7.0, 7.0, 8.0, 9.0, 8.0, 5.0]);
        assert_eq!(copies(&Cases::new(Table::new(vec![problems]).unwrap(), labels).unwrap()), [3, 4, 5, 7]);
    }
}
