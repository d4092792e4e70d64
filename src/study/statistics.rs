//! Means and deviations. NaN stands for a value that is undefined.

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

/// Wilson's 95% interval for a share of so many independent draws.
pub fn share_interval(share: f64, draws: usize) -> [f64; 2] {
    let pull = 1.96 * 1.96 / draws as f64;
    let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
    [-reach, reach].map(|reach| ((share + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0))
}
