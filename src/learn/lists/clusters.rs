//! How much less some rows say than their number suggests, because those of one group are alike.

use indexmap::IndexSet;

use super::axis::mean;

/// Each row's group, counted from 0. It is empty if the rows are in no groups.
#[derive(Default)]
pub struct Clusters(Vec<usize>);

impl Clusters {
    /// For some rows of cases that may have group keys.
    pub fn new(keys: Option<&[u64]>, rows: &[usize]) -> Clusters {
        let Some(keys) = keys else { return Clusters::default() };
        let mut seen = IndexSet::new();
        Clusters(rows.iter().map(|&row| seen.insert_full(keys[row]).0).collect())
    }

    /// The mean number of other rows in a row's group.
    pub fn companions(&self) -> f32 {
        self.excess(|_| 1.0)
    }

    /// The correlation of a number between two rows of one group, or 0 if it is not positive.
    pub fn correlation(&self, numbers: &[f32]) -> f32 {
        if self.0.is_empty() {
            return 0.0;
        }
        let centre = mean(numbers.iter().copied());
        (self.excess(|row| numbers[row] - centre) / self.companions().max(1e-6)).min(1.0)
    }

    /// By what share the squares of the groups' sums exceed the squares of the rows.
    fn excess(&self, number: impl Fn(usize) -> f32) -> f32 {
        let mut sums = vec![0.0; self.0.len()];
        let mut squares = 0.0;
        for (row, &group) in self.0.iter().enumerate() {
            sums[group] += f64::from(number(row));
            squares += f64::from(number(row)).powi(2);
        }
        (sums.iter().map(|sum| sum * sum).sum::<f64>() / squares - 1.0).max(0.0) as f32
    }
}
