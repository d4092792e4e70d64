//! Means, their confidence intervals and paired changes. NaN stands for a value that is undefined.

use super::Task;

/// The mean of the values that are defined.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let defined = values.into_iter().filter(|value| !value.is_nan());
    let (sum, count) = defined.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The sample standard deviation of the values that are defined, and their number.
pub fn deviation(values: &[f64]) -> (f64, f64) {
    let (centre, count) = (mean(values.iter().copied()), values.iter().filter(|value| !value.is_nan()).count() as f64);
    ((mean(values.iter().map(|value| (value - centre).powi(2))) * count / (count - 1.0)).sqrt(), count)
}

/// For each metric, its value for each answer.
pub fn scores<'a, T: Task<Answer: 'a>>(
    task: &T,
    method: &T::Method,
    answers: impl IntoIterator<Item = (usize, &'a T::Answer)>,
) -> Vec<Vec<f64>> {
    let mut columns = vec![Vec::new(); T::METRICS.len()];
    for (row, answer) in answers {
        columns.iter_mut().zip(task.scores(method, row, answer)).for_each(|(column, score)| column.push(score));
    }
    columns
}
