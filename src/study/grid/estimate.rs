//! Confidence intervals of means, and paired changes. NaN stands for a value that is undefined.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::study::statistics::{deviation, mean};

/// A value, and half the width of its 95% confidence interval. Either is NaN if there are too few values.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    /// The value.
    pub value: f64,
    /// What to add and subtract for the interval.
    pub margin: f64,
}

impl Estimate {
    /// The mean of independent values, with Student's interval.
    pub fn of_mean(values: &[f64]) -> Estimate {
        let (deviation, count) = deviation(values);
        let quantile = StudentsT::new(0.0, 1.0, count - 1.0).map_or(f64::NAN, |student| student.inverse_cdf(0.975));
        Estimate { value: mean(values.iter().copied()), margin: quantile * deviation / count.sqrt() }
    }
}

/// The ratio of two means less one, as a term for each pair: the terms have that change as their mean, and by the
/// delta method their spread gives its interval. Only pairs with both values count.
pub fn change_terms(values: &[f64], baseline: &[f64]) -> Vec<f64> {
    let whole = || values.iter().zip(baseline).filter(|(value, base)| !(*value + *base).is_nan());
    let base_mean = mean(whole().map(|(_, &base)| base));
    let ratio = mean(whole().map(|(&value, _)| value)) / base_mean;
    let term = |(value, base): (&f64, &f64)| ratio - 1.0 + (value - ratio * base) / base_mean;
    values.iter().zip(baseline).map(|pair| if ratio.is_finite() { term(pair) } else { f64::NAN }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_is_that_of_students_tables() {
        // The 97.5% quantile with 3 degrees of freedom is 3.182446, and the deviation is √(5/3).
        let estimate = Estimate::of_mean(&[1.0, 2.0, f64::NAN, 3.0, 4.0]);
        assert_eq!(estimate.value, 2.5);
        assert!((estimate.margin - 3.182446 * (5.0f64 / 3.0).sqrt() / 2.0).abs() < 1e-5);
        assert!(Estimate::of_mean(&[1.0]).margin.is_nan() && Estimate::of_mean(&[]).value.is_nan());
    }

    #[test]
    fn pairing_removes_what_both_sides_share() {
        let change = Estimate::of_mean(&change_terms(&[0.75, 7.5, 30.0, 5.0], &[1.0, 10.0, 40.0, f64::NAN]));
        assert_eq!((change.value, change.margin), (-0.25, 0.0));
        assert!(Estimate::of_mean(&change_terms(&[1.0, 2.0], &[0.0, 0.0])).value.is_nan());
    }
}
